"""The numbers behind Talekeeper's rules, in one object that users can override."""

import msgspec

from talekeeper.errors import InvalidInputError
from talekeeper.policy.architect import ArchitectPolicy
from talekeeper.policy.heat import HeatPolicy
from talekeeper.policy.trends import TrendPolicy


class Policy(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Pass to `open(policy=…)`, or set the same names under `[policy]` in the settings file."""

    recent_turns: int = 10
    """How many of the viewer's latest turns end the brief."""
    callbacks: int = 5
    """The most callbacks that one brief offers."""
    private_turns: int = 3
    """How much of each character's private knowledge the GM's brief lists."""
    idle_hours: float = 6
    """The pause that starts a session, until a caller numbers the sessions."""
    turns_to_count: int = 20
    """The turns that such a session needs in order to age memories."""
    turns_per_age: int = 200
    """A chat with no breaks ages by one session after this many turns."""
    heat: HeatPolicy = msgspec.field(default_factory=HeatPolicy)
    trends: TrendPolicy = msgspec.field(default_factory=TrendPolicy)
    architect: ArchitectPolicy = msgspec.field(default_factory=ArchitectPolicy)

    def __post_init__(self) -> None:
        may_be_zero = (self.recent_turns, self.callbacks, self.private_turns, self.turns_to_count)
        if min(may_be_zero) < 0 or min(self.idle_hours, self.turns_per_age) <= 0:
            raise InvalidInputError(
                "A policy's numbers cannot be negative, nor idle_hours or turns_per_age zero."
            )
