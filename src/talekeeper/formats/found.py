"""What a reader is, and what it can find in a file."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

import msgspec

from talekeeper.formats.dates import DateOrder
from talekeeper.formats.source import Source


class Spoken(msgspec.Struct, gc=False):
    """A turn as its file has it. The importer checks it, and blames `line` if it is wrong."""

    speaker: str
    text: str
    line: int = 0
    at: datetime | str | float | None = None
    """In any spelling."""
    to: Sequence[str] | None = None
    session: int | None = None
    ooc: bool = False
    id: str | None = None
    """The file's own id for the turn, which need only be unique within its `Log`."""
    key: str | None = None
    """A key that is meant for the whole campaign."""


@dataclass(frozen=True)
class Log:
    """Starts a conversation. A reader need not yield one for a file that holds only one."""

    title: str = ""
    scope: str = ""
    """Where its turns' ids are unique, such as one channel. Never story text."""
    continues: str = ""
    """The title of the log that this one branches from."""


@dataclass(frozen=True)
class Role:
    """What a file says of a speaker."""

    name: str
    model: bool | None = None
    player: str | None = None


@dataclass(frozen=True)
class Skipped:
    """Something that was left out on purpose. The report counts these by reason."""

    reason: str
    line: int = 0


Found = Spoken | Log | Role | Skipped


@dataclass(frozen=True)
class ImportOptions:
    """What the person importing has said about their files."""

    format: str | None = None
    encoding: str | None = None
    speakers: Mapping[str, str] = field(default_factory=dict)
    """A name in the file, and the character that it stands for."""
    conversations: Sequence[str] = ()
    date_order: DateOrder | None = None
    timezone: str | None = None


@dataclass(frozen=True)
class Reader:
    """One format. `recognises` looks at a file's start, and `read` yields what is in it."""

    name: str
    recognises: Callable[[Source], bool]
    read: Callable[[Source, ImportOptions], Iterable[Found]]
