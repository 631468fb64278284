"""What is stored for trends. The trends themselves are a view, worked out from these."""

from datetime import datetime

from talekeeper.journal.entries import Entry
from talekeeper.policy.trends import ProfileName
from talekeeper.trends.signals import Signal


class About(Entry, frozen=True, kw_only=True, tag="trend"):
    """An entry about one subject. Write it with `to=()`, so that no character knows it."""

    subject: str
    character: bool = False
    """A character's trends are part of the story, and a real person's are not."""

    @property
    def lasting(self) -> bool:
        return not self.character

    def describe(self) -> str:
        return f"trends of {self.subject}"


class Consent(About, frozen=True, kw_only=True, tag="trend_consent"):
    """A subject's choices, in full. The latest holds, whichever branch it was made on."""

    profile: ProfileName
    active: bool = True
    in_brief: bool = False
    companion: bool = False

    @property
    def lasting(self) -> bool:
        return True


class Episode(About, frozen=True, kw_only=True, tag="trend_episode"):
    """The signals of one moment, at `at`. A later episode with the same key corrects it."""

    key: str
    """A digest, since a caller's own key could be prose."""
    signals: tuple[Signal, ...] = ()
    turn: int = 0
    """The turn that it was read from. A person's episode outlives it, and so cannot cite it."""


class Run(About, frozen=True, kw_only=True, tag="trend_run"):
    """Brings the episodes before it into the subject's trends. Nothing else changes those."""

    as_of: datetime
    profile: ProfileName
    monthly: bool = False
    restart: bool = False
    """Whether the runs before this one are set aside."""
