"""What a thread says, whoever made it: a turn, a person, a host game, a file or a model."""

import re
from typing import Annotated, Any

import msgspec

from talekeeper.errors import InvalidInputError
from talekeeper.inputs import checked_name, checked_text
from talekeeper.threads.kinds import Category, Decay, EntityKind, Flag, Status, Weight

SUMMARY_LENGTH = 100
_SAME_ATTRIBUTE = {"wife": "spouse", "husband": "spouse", "occupation": "job", "owner": "holder"}

Heat = Annotated[float, msgspec.Meta(ge=0, le=100)]


class Entity(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    kind: EntityKind = EntityKind.PERSON


class ThreadDraft(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Stored as it is, so add fields and never rename them."""

    category: Category
    summary: Annotated[str, msgspec.Meta(max_length=SUMMARY_LENGTH)]
    details: str = ""
    subcategory: str | None = None
    weight: Weight = Weight.MODERATE
    status: Status = Status.CURRENT
    flags: tuple[Flag, ...] = ()
    entities: tuple[Entity, ...] = ()
    """Whom and what it is about, the chief one first."""
    keywords: tuple[str, ...] = ()
    place: str | None = None
    by: str | None = None
    slot: str | None = None
    """What it gives the value of, such as "Ilse: spouse". A slot holds one thread at a time."""
    value: str | None = None
    heat: Heat | None = None
    """The heat that it starts with, boosts included. By default its category and weight decide."""
    floor: Heat | None = None
    decay: Decay | None = None
    per_session: Heat | None = None
    per_turn: Heat | None = None
    key: str | None = None
    """The caller's own id for it."""
    replaces: tuple[str, ...] = ()
    """The ids or keys of threads that it supersedes."""
    metadata: dict[str, Any] = {}

    @property
    def text(self) -> str:
        """All that it says, once."""
        quoted = self.summary.rstrip("….").split(": ", 1)[-1]
        if quoted in self.details or quoted in " ".join(self.details[:1_000].split()):
            return self.details
        stop = "" if self.summary.endswith((*'.!?…"”', "。")) or not self.details else "."
        return f"{self.summary}{stop} {self.details}".strip()


def summarised(text: str, length: int = SUMMARY_LENGTH) -> str:
    """Text on one line, cut at a word if it is too long."""
    line = " ".join(text[: length * 4].split())
    if len(line) <= length:
        return line
    return re.sub(r"[\s,;:]+\S{0,20}$", "", line[:length])[: length - 1] + "…"


def slot_of(subject: str, attribute: str) -> str:
    name = re.sub(r"(?i)^the ", "", subject.strip())
    return f"{name}: {_SAME_ATTRIBUTE.get(attribute.lower(), attribute)}"


def checked_draft(draft: object) -> ThreadDraft:
    """A draft, or a mapping of its fields, as it will read back from the store."""
    try:
        stored = msgspec.json.encode(draft)
        checked_text(stored.decode(), "A thread")
        valid = msgspec.json.decode(stored, type=ThreadDraft)
    except (msgspec.MsgspecError, TypeError, UnicodeError, RecursionError) as error:
        raise InvalidInputError(f"That is not a valid thread: {error}.") from None
    for name in draft.keys() - ThreadDraft.__struct_fields__ if isinstance(draft, dict) else ():
        raise InvalidInputError(f'A thread has no field "{name}".')
    if not valid.summary.strip():
        raise InvalidInputError("A thread's summary cannot be blank.")
    for entity in valid.entities:
        checked_name(entity.name, "The name of a thread's entity")
    return valid
