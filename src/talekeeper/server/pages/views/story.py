"""The story, a stretch at a time, by session and scene."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

from fastapi import Query, Response

from talekeeper.cast.perspective import Turn
from talekeeper.cast.scenes import SceneSeen
from talekeeper.server.pages.addresses import at
from talekeeper.server.pages.routing import page_router
from talekeeper.server.pages.visit import Visit, Visiting

router = page_router()

TURNS_SHOWN = 60
_LEAD_IN = 8
"""How many turns are shown ahead of one that a link points at."""
_SCENES_OUTLINED = 60
Id = Annotated[int | None, Query(ge=0, lt=2**31)]


@dataclass(frozen=True)
class Line:
    """A turn, and what changes at it."""

    turn: Turn
    starts_session: bool
    scene: SceneSeen | None
    known_to: list[str] | None
    """For the GM: given for a whisper, and wherever those who hear the story change."""


@router.get(at(""))
def story(visit: Visiting, turn: Id = None, start: Id = None, before: Id = None) -> Response:
    campaign, viewer = visit.campaign, visit.viewer
    if turn is not None:
        lead_in = campaign.turns(viewer, before=turn, last=_LEAD_IN)
        start = lead_in[0].id if lead_in else 0
    after = max((start or 0) - 1, 0)
    turns = [] if start is None else campaign.turns(viewer, after=after, first=TURNS_SHOWN)
    turns = turns or campaign.turns(viewer, before=before, last=TURNS_SHOWN)
    later = campaign.turns(viewer, after=turns[-1].id, first=1) if turns else []
    scenes, in_sight = campaign.scenes(viewer), {each.session for each in turns}
    is_short = len(scenes) <= _SCENES_OUTLINED
    outlined: dict[int, list[SceneSeen]] = {}
    for scene in scenes:
        if is_short or scene.session in in_sight:
            outlined.setdefault(scene.session, []).append(scene)
    return visit.show(
        "story",
        lines=list(_lines(visit, turns, scenes)),
        sessions=campaign.sessions(viewer),
        outlined=outlined,
        in_sight=in_sight,
        later=later[0].id if later else None,
        is_latest=not later and start is None and before is None,
        pointed_at=turn,
    )


def _lines(visit: Visit, turns: Sequence[Turn], scenes: Sequence[SceneSeen]) -> Iterator[Line]:
    ids, starts = [turn.id for turn in turns], [scene.id for scene in scenes]
    knowers = dict(zip(ids, visit.campaign.who_knows_each(ids), strict=True)) if visit.is_gm else {}
    session, last_scene, hearers = None, 0, visit.characters
    for turn in turns:
        scene, known_to = bisect_left(starts, turn.id), knowers.get(turn.id)
        if turn.to is None and known_to is not None:
            hearers, known_to = known_to, None if known_to == hearers else known_to
        opened = scenes[scene - 1] if scene != last_scene else None
        yield Line(turn, turn.session != session, opened, known_to)
        session, last_scene = turn.session, scene
