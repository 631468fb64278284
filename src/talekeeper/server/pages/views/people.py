"""People, places and things: what is true of each now, what was before, and who knows."""

from fastapi import Response

from talekeeper.hit import Hit
from talekeeper.language.common_words import COMMON_WORDS
from talekeeper.language.words import words
from talekeeper.server.pages.addresses import at
from talekeeper.server.pages.routing import page_router
from talekeeper.server.pages.views.search import secrets_among
from talekeeper.server.pages.visit import Visiting
from talekeeper.threads.kinds import EntityKind, Status

router = page_router()

_SUBJECTS_SHOWN = 48
_PLACES_SHOWN = 24
_THREADS_SHOWN = 60
_MOMENTS_SHOWN = 8
_TITLES = {
    EntityKind.PERSON: "People",
    EntityKind.PLACE: "Places",
    EntityKind.FACTION: "Factions",
    EntityKind.ITEM: "Things",
    EntityKind.QUEST: "Quests",
}


@router.get(at("people"))
def people(visit: Visiting, name: str = "") -> Response:
    campaign, viewer = visit.campaign, visit.viewer
    if not (name := name.strip()):
        subjects = campaign.memory.subjects(viewer, limit=_SUBJECTS_SHOWN)
        places = dict.fromkeys(each.place for each in campaign.scenes(viewer)[::-1] if each.place)
        return visit.show(
            "people",
            places=list(places)[:_PLACES_SHOWN],
            kinds={
                title: [s for s in subjects if s.kind == kind] for kind, title in _TITLES.items()
            },
            is_cut=len(subjects) == _SUBJECTS_SHOWN,
        )
    threads = campaign.threads(viewer, about=name, limit=_THREADS_SHOWN, originals=True)
    threads = [each for each in threads if each.status != Status.CANDIDATE and not each.originals]
    found = campaign.recall(name, viewer, limit=2 * _MOMENTS_SHOWN, kinds=["turn", "ledger"])
    moments = [hit for hit in found if _names(hit, name)][:_MOMENTS_SHOWN]
    return visit.show(
        "subject",
        name=name,
        now=[each for each in threads if each.status.holds],
        then=sorted((e for e in threads if not e.status.holds), key=lambda each: -each.session),
        moments=moments,
        secrets=secrets_among(visit, moments),
    )


def _names(hit: Hit, name: str) -> bool:
    """Recall also finds what is only nearby or alike, which would pass here for facts about it."""
    parts = set(words(name))
    telling = parts - COMMON_WORDS["english"] or parts
    return not telling.isdisjoint(words(f"{hit.speaker or ''} {hit.text}"))
