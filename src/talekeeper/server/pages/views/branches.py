"""Branches, rewinds, and the undoing of changes."""

from typing import Annotated

from fastapi import Form, Response

from talekeeper.server.pages.addresses import at
from talekeeper.server.pages.forms import Field
from talekeeper.server.pages.notices import Undo
from talekeeper.server.pages.routing import page_router
from talekeeper.server.pages.visit import Directing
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
    campaign = visit.campaign
    with campaign.transaction():
        before = campaign.head
        dropped = campaign.rewind(turn_id)
    if before == turn_id:
        return visit.done("That is already the last turn.", visit.url())
    notice = f"Rewound by {counted(len(dropped.turns), 'turn')}."
    if dropped.changes:
        notice += f" Also dropped: {'; '.join(dropped.changes)}."
    return visit.done(notice, visit.url(), Undo(campaign.name, campaign.current_branch, "redo"))


@router.post(at("redo"))
def redo(visit: Directing) -> Response:
    visit.campaign.redo()
    return visit.done("The rewind is undone.", visit.url())


@router.post(at("undo"))
def undo(visit: Directing, before: Number, after: Number) -> Response:
    visit.campaign.undo(before, after)
    return visit.done("Undone.")
