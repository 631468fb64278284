"""One turn: who knows it, the brief that it was written from, and what can be done to it."""

from typing import Annotated

from fastapi import Form, Query, Response

from talekeeper.errors import InvalidInputError
from talekeeper.server.pages.addresses import at
from talekeeper.server.pages.forms import Field, Names, as_typed
from talekeeper.server.pages.routing import page_router
from talekeeper.server.pages.visit import Directing, Visiting
from talekeeper.server.pages.wording import listed

router = page_router()

InAddress = Annotated[int, Query(alias="id")]
InForm = Annotated[int, Form(alias="id")]
_CUE_CHARACTERS = 300


@router.get(at("turn"))
def turn(visit: Visiting, turn_id: InAddress) -> Response:
    campaign = visit.campaign
    shown = campaign.turn(turn_id, visit.viewer)
    earlier = campaign.turns(visit.viewer, before=turn_id, last=1)
    return visit.show(
        "turn",
        turn=shown,
        earlier=earlier,
        cue=(earlier or [shown])[0].text[-_CUE_CHARACTERS:],
        known_to=campaign.who_knows(turn_id) if visit.is_gm else None,
        given=campaign.given(turn_id) if visit.is_gm else None,
    )


@router.post(at("edit-turn"))
def edit(visit: Directing, turn_id: InForm, text: Field = "", speaker: Field = "") -> Response:
    if not text.strip():
        raise InvalidInputError("A turn cannot be edited to nothing. Erase it instead.")
    typed = as_typed(text, like=visit.campaign.turn(turn_id, visit.viewer).text)
    return visit.change(
        lambda: visit.campaign.edit(turn_id, typed, speaker=speaker or None), "The turn is edited."
    )


@router.post(at("reveal-turn"))
def reveal(visit: Directing, turn_id: InForm, names: Names) -> Response:
    return visit.change(
        lambda: visit.campaign.reveal(turn_id, to=names), f"Revealed to {listed(names)}."
    )
