"""Changing the past. All of it is the GM's."""

from dataclasses import dataclass

from talekeeper.cast.perspective import Turn
from talekeeper.cast.undoing import Rewound
from talekeeper.server.rest.callers import AsGM
from talekeeper.server.rest.operations import Routes
from talekeeper.server.rest.paging import Page, Paging
from talekeeper.server.rest.reading_requests import Body, Id, Name, TurnId

routes = Routes("Undo and branches")


class Correction(Body, frozen=True):
    text: str | None = None
    speaker: Name | None = None


class Swipe(Body, frozen=True):
    text: str
    key: Name | None = None


class TakeBack(Body, frozen=True):
    """By default, the last turn."""

    turn: Id | None = None


class Rewind(Body, frozen=True):
    turn: Id


class NewBranch(Body, frozen=True):
    """`at` is any turn, even a dropped one. By default it forks at the head."""

    name: Name
    at: Id | None = None


@dataclass(frozen=True)
class Branch:
    name: str
    current: bool


@routes("PATCH", "/turns/{turn_id}")
def edit_turn(campaign: AsGM, turn_id: TurnId, body: Correction) -> Turn:
    """Reword a turn, or correct its speaker. It keeps its id, place and audience."""
    return campaign.edit(turn_id, body.text, speaker=body.speaker)


@routes("POST", "/turns/{turn_id}/erase")
def erase_turn(campaign: AsGM, turn_id: TurnId) -> None:
    """Delete a turn's text for good, with all that was made from it, on every branch."""
    campaign.erase(turn_id)


@routes("POST", "/swipe", 201)
def swipe(campaign: AsGM, body: Swipe) -> Turn:
    """Replace the last turn with another take on it."""
    return campaign.swipe(body.text, key=body.key)


@routes("POST", "/take-back")
def take_back(campaign: AsGM, body: TakeBack) -> Rewound:
    """Drop a turn and those after it, and keep what was done by hand since."""
    return campaign.take_back(body.turn)


@routes("POST", "/rewind")
def rewind(campaign: AsGM, body: Rewind) -> Rewound:
    """Make a turn the last, as if nothing had happened since."""
    return campaign.rewind(body.turn)


@routes("POST", "/redo")
def redo(campaign: AsGM) -> None:
    """Undo the last rewind, unless play has gone on since."""
    campaign.redo()


@routes("GET", "/branches")
def list_branches(campaign: AsGM, page: Paging) -> Page[Branch]:
    """List the branches."""
    return page.of([Branch(name, name == campaign.current_branch) for name in campaign.branches()])


@routes("POST", "/branches", 201)
def create_branch(campaign: AsGM, body: NewBranch) -> Branch:
    """Fork the story, and play on the fork from now on."""
    campaign.branch(body.name, at=body.at)
    return Branch(campaign.current_branch, True)


@routes("POST", "/branches/{name}/switch")
def switch_branch(campaign: AsGM, name: str) -> Branch:
    """Play on another branch from now on."""
    campaign.switch(name, remember=True)
    return Branch(campaign.current_branch, True)
