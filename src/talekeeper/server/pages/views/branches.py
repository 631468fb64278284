"""Branches, rewinds, and the undoing of changes."""

from typing import Annotated, Literal

from fastapi import Form, Response

from talekeeper.server.pages.addresses import at
from talekeeper.server.pages.forms import Field
from talekeeper.server.pages.notices import Undo
from talekeeper.server.pages.routing import page_router
from talekeeper.server.pages.visit import PLAY_MOVED, Directing, Visit
from talekeeper.server.pages.wording import counted

router = page_router()

Number = Annotated[int, Form()]


@router.post(at("branch"))
def fork(
    visit: Directing, name: Field = "", turn_id: Annotated[int | None, Form(alias="id")] = None
) -> Response:
    campaign = visit.campaign
    undo = Undo(campaign.name, visit.caller.open(campaign.name).current_branch, "play")
    campaign.branch(name, at=turn_id)
    return visit.done(f'Play goes on in the branch "{campaign.current_branch}".', visit.url(), undo)


@router.post(at("play"))
def play(visit: Directing) -> Response:
    campaign = visit.campaign
    undo = Undo(campaign.name, visit.caller.open(campaign.name).current_branch, "play")
    campaign.switch(campaign.current_branch, remember=True)
    return visit.done(f'Play goes on in the branch "{campaign.current_branch}".', visit.url(), undo)


@router.post(at("rewind"))
def rewind(visit: Directing, turn_id: Annotated[int, Form(alias="id")]) -> Response:
    campaign, in_play = visit.campaign, visit.play_elsewhere()
    with campaign.transaction():
        before = campaign.head
        dropped = campaign.rewind(turn_id)
    if before == turn_id:
        return visit.done("That is already the last turn.", visit.url())
    notice = f"Rewound by {counted(len(dropped.turns), 'turn')}."
    if dropped.changes:
        notice += f" That also drops {counted(len(dropped.changes), 'other change')}."
    lines = [notice + PLAY_MOVED * bool(in_play), *reversed(dropped.changes)]
    undo = Undo(campaign.name, campaign.current_branch, "redo", in_play=in_play)
    return visit.done("\n".join(lines), visit.url(), undo)


@router.post(at("redo"))
def redo(visit: Directing, in_play: str = "") -> Response:
    with visit.campaign.transaction():
        visit.campaign.redo()
        branch = _return_play(visit, in_play)
    return visit.done("The rewind is undone.", visit.url(branch=branch))


@router.post(at("undo"))
def undo(
    visit: Directing,
    before: Number,
    after: Number,
    in_play: str = "",
    then: Literal["", "ledgers"] = "",
) -> Response:
    with visit.campaign.transaction():
        visit.campaign.undo(before, after)
        branch = _return_play(visit, in_play)
    return visit.done("Undone.", visit.url(then, branch=branch) if then else None)


def _return_play(visit: Visit, in_play: str) -> str | None:
    """Players' pages show the branch in play. Gives the branch that an address must now name."""
    if not in_play:
        return None
    visit.campaign.on(in_play).switch(in_play, remember=True)
    return visit.campaign.current_branch
