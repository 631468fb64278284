"""Search. The script shows the same results under the box as one types."""

from collections.abc import Sequence

from fastapi import Response

from talekeeper.hit import Hit
from talekeeper.server.pages.addresses import at
from talekeeper.server.pages.routing import page_router
from talekeeper.server.pages.visit import Visit, Visiting

router = page_router()

_HITS_SHOWN = 15


@router.get(at("search"))
def search(visit: Visiting, q: str = "") -> Response:
    wanted = visit.campaign.completed(q, visit.viewer).strip()
    hits = visit.campaign.recall(wanted, visit.viewer, limit=_HITS_SHOWN) if wanted else []
    return visit.show(
        "search", query=q.strip(), wanted=wanted, hits=hits, secrets=secrets_among(visit, hits)
    )


def secrets_among(visit: Visit, hits: Sequence[Hit]) -> dict[object, list[str]]:
    """Who heard each turn that not everyone did, so that a GM does not read a whisper aloud."""
    ids = [hit.turns[0] for hit in hits if hit.kind == "turn" and visit.is_gm]
    knowers = zip(ids, visit.campaign.who_knows_each(ids), strict=True)
    return {turn: names for turn, names in knowers if names != visit.characters}
