"""Erasing a turn, or a thread that was made by hand. It cannot be undone, so it asks first."""

from typing import Annotated

from fastapi import Form, Response

from talekeeper.cast.entries import GM
from talekeeper.errors import InvalidInputError
from talekeeper.server.pages.addresses import at
from talekeeper.server.pages.forms import Field, Flag
from talekeeper.server.pages.routing import page_router
from talekeeper.server.pages.visit import Directing

router = page_router()


@router.get(at("erase"))
def ask(visit: Directing, turn: int = 0, thread: str = "") -> Response:
    if thread:
        return visit.show("erase", turn=None, thread=visit.campaign.thread(thread, GM))
    return visit.show("erase", turn=visit.campaign.turn(turn, GM), thread=None)


@router.post(at("erase"))
def erase(
    visit: Directing, turn: Annotated[int, Form()] = 0, thread: Field = "", sure: Flag = False
) -> Response:
    if not sure:
        raise InvalidInputError("Nothing was erased. Tick the box to say that you are sure.")
    if thread:
        visit.campaign.memory.erase(thread)
        return visit.done("The thread is erased for good.", visit.url("threads"))
    visit.campaign.erase(turn)
    return visit.done("The turn is erased for good.", visit.url(turn=turn))
