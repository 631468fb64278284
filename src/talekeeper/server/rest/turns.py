"""Recording turns, and reading them back."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

from fastapi import Query, Request
from msgspec.structs import asdict

from talekeeper.campaign.chats import Given
from talekeeper.cast.entries import GM
from talekeeper.cast.perspective import Turn
from talekeeper.context.brief import Context
from talekeeper.errors import NotFoundError
from talekeeper.hit import Hit
from talekeeper.server.rest.callers import AsGM, AsPlayer, AsViewer
from talekeeper.server.rest.operations import Routes
from talekeeper.server.rest.paging import Limit, Page, link
from talekeeper.server.rest.reading_requests import (
    Body,
    Count,
    Name,
    Number,
    Time,
    To,
    Told,
    TurnId,
)

routes = Routes("Turns and recall")


class NewTurn(Body, frozen=True):
    """The speaker defaults to the token's. `key` is your own id, and makes a retry harmless."""

    text: str
    speaker: Name | None = None
    to: To = None
    key: Name | None = None
    ooc: bool = False
    at: Time | None = None
    session: Count | None = None


class NewTurns(Body, frozen=True):
    turns: list[NewTurn]


@dataclass(frozen=True)
class Recorded:
    """The id of each turn that was sent, whether or not it was new."""

    ids: list[int]


@dataclass(frozen=True)
class Audience:
    """The GM always knows, and is not listed. Null is everyone, now and to come."""

    known_to: list[str] | None


@dataclass(frozen=True)
class Recalled:
    """Best first."""

    items: list[Hit]


@routes("GET", "/turns")
def list_turns(
    seat: AsViewer,
    request: Request,
    limit: Limit = 100,
    before: Number = None,
    after: Number = None,
    session: Number = None,
) -> Page[Turn]:
    """Read the story as the viewer knows it.

    A page is oldest first. It holds the latest turns, and `next` leads back in time. With `after`,
    a turn's id or 0, it holds those that follow, and `next` leads forward.
    """
    read = partial(seat.campaign.turns, seat.viewer, after=after, before=before, session=session)
    if after is not None:
        turns = read(first=limit + 1)
        return Page(turns[:limit], link(request, after=turns[-2].id) if turns[limit:] else None)
    turns = read(last=limit + 1)
    return Page(turns[-limit:], link(request, before=turns[1].id) if turns[limit:] else None)


@routes("POST", "/turns", 201)
def add_turn(seat: AsPlayer, body: NewTurn) -> Turn:
    """Record a turn."""
    return seat.add(**asdict(body))


@routes("POST", "/batch", 201)
def add_turns(campaign: AsGM, body: NewTurns) -> Recorded:
    """Record many turns: all of them, or none. A model reads them only on `enrich`."""
    turns = campaign.add_many(asdict(each) | {"speaker": each.speaker or GM} for each in body.turns)
    return Recorded([turn.id for turn in turns])


@routes("GET", "/turns/{turn_id}")
def get_turn(seat: AsViewer, turn_id: TurnId) -> Turn:
    """Read one turn. To a viewer who does not know it, it does not exist."""
    return seat.campaign.turn(turn_id, seat.viewer)


@routes("GET", "/turns/{turn_id}/audience")
def get_turn_audience(campaign: AsGM, turn_id: TurnId) -> Audience:
    """Say who knows a turn."""
    return Audience(campaign.who_knows(turn_id))


@routes("POST", "/turns/{turn_id}/reveal")
def reveal_turn(campaign: AsGM, turn_id: TurnId, body: Told) -> None:
    """Let more characters know a turn, and all that follows from it."""
    campaign.reveal(turn_id, to=body.to)


@routes("GET", "/turns/{turn_id}/given")
def get_given(campaign: AsGM, turn_id: TurnId) -> Given:
    """Show the brief that a reply through the proxy was written from."""
    if given := campaign.given(turn_id):
        return given
    raise NotFoundError(
        f"No brief is kept for turn {turn_id}. The proxy keeps its replies' briefs."
    )


@routes("GET", "/recall")
def recall(
    seat: AsViewer,
    query: Annotated[str, Query(description="A question, a few words, or a scene.")],
    limit: Limit = 10,
    kind: Annotated[list[Literal["turn", "thread", "ledger"]] | None, Query()] = None,
) -> Recalled:
    """Find what the viewer knows that best answers a question or echoes a scene."""
    return Recalled(seat.campaign.recall(query, seat.viewer, limit=limit, kinds=kind))


@routes("GET", "/context")
def get_context(
    seat: AsViewer,
    cue: Annotated[str | None, Query(description="Default: the latest turns.")] = None,
    budget: Annotated[int, Query(ge=0, le=1_000_000, description="In tokens.")] = 2000,
    without: Annotated[list[int] | None, Query(description="Turns in the prompt already.")] = None,
) -> Context:
    """Make the viewer's brief, to put in a prompt."""
    return seat.campaign.context(seat.viewer, cue, budget, without=without or ())
