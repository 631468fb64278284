"""What a table tells its face as play goes on.

`heard_by` names the characters who may be shown something. The GM always may.
"""

from collections.abc import Callable
from dataclasses import dataclass

from talekeeper import Hit, Turn


@dataclass(frozen=True)
class Started:
    """A model has been asked for a reply. `Words` follow, and then `Spoke` or `Withdrawn`."""

    speaker: str
    heard_by: frozenset[str]
    to: tuple[str, ...] | None


@dataclass(frozen=True)
class Words:
    """More of the reply that was started."""

    text: str


@dataclass(frozen=True)
class Spoke:
    """A turn of a model's reply has been stored. `rest` is what `Words` have not yet given."""

    turn: Turn
    heard_by: frozenset[str]
    rest: str


@dataclass(frozen=True)
class Withdrawn:
    """The reply that was started will not be stored."""


@dataclass(frozen=True)
class CalledBack:
    """The reply drew on an old moment."""

    speaker: str
    moment: Hit
    heard_by: frozenset[str]


@dataclass(frozen=True)
class Asked:
    """A draft goes against a player's rule, and waits for a ruling."""

    question: str
    heard_by: frozenset[str]
    """Who would have heard the draft, which the question quotes."""


@dataclass(frozen=True)
class Refused:
    """Part of a reply could not be used. The reason may name a secret."""

    reason: str


Event = Started | Words | Spoke | Withdrawn | CalledBack | Asked | Refused
Show = Callable[[Event], None]
