"""Memory thread JSON, schema 2.0.0. Its short template and its flat examples are read too."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec.structs import replace

from talekeeper.cast.perspective import Perspective
from talekeeper.errors import InvalidInputError
from talekeeper.inputs import checked_time
from talekeeper.threads.draft import Entity, Heat, ThreadDraft, checked_draft, summarised
from talekeeper.threads.kinds import Category, Decay, EntityKind, Flag, Status, Subcategory, Weight
from talekeeper.threads.listing import Selection, select
from talekeeper.threads.memory import Memory
from talekeeper.threads.thread import Thread

SCHEMA_VERSION = "2.0.0"
OWN = "talekeeper"
"""The extra field that holds what the schema has no room for."""
Shape = TypeVar("Shape")

_WRITTEN_AS = {
    Category.NARRATIVE_STYLE: Category.CHARACTER_STATE,
    Category.FACTION_DYNAMICS: Category.WORLD_EVENTS,
}
_ENTITY_TYPES = {EntityKind.PERSON: "npc", EntityKind.PLACE: "location"}
_ENTITY_KINDS = {kind.value: kind for kind in EntityKind} | {"location": EntityKind.PLACE}
_SCHEMA_FLAGS = list(Flag)[:7]
_REQUIRED = (
    "thread_id",
    "content.details",
    "heat_index.current_score",
    "heat_index.base_score",
    "temporal_context.created_date",
    "metadata.version",
)
_READ_AFRESH = frozenset({"content", "heat_index", "flags", "relationships", "category", OWN})


class _Entity(msgspec.Struct):
    entity_type: str = "npc"
    entity_id: str = ""
    entity_name: str = ""


class _Content(msgspec.Struct):
    summary: Annotated[str, msgspec.Meta(min_length=1, max_length=100)]
    details: str = ""
    emotional_weight: Weight = Weight.MODERATE
    keywords: tuple[str, ...] = ()
    related_entities: tuple[_Entity, ...] = ()


class _HeatIndex(msgspec.Struct):
    current_score: Heat | None = None
    base_score: Heat | None = None
    decay_rate: Decay | None = None


class _When(msgspec.Struct):
    created_date: str | None = None
    session_number: float | None = None
    location: str | None = None


class _Links(msgspec.Struct):
    superseded_by: str | None = None


class _Compression(msgspec.Struct):
    original_threads: tuple[str, ...] = ()


class _Own(msgspec.Struct, omit_defaults=True):
    category: Category | None = None
    subcategory: str | None = None
    status: Status = Status.CURRENT
    flags: tuple[Flag, ...] = ()
    by: str | None = None
    slot: str | None = None
    value: str | None = None
    known_to: tuple[str, ...] | None = None
    metadata: dict[str, Any] = {}


class _Thread(msgspec.Struct):
    category: Category
    schema_version: Annotated[str, msgspec.Meta(pattern=r"^\d+\.\d+\.\d+$")] | None = None
    thread_id: Annotated[str, msgspec.Meta(pattern=r"^mem_[a-z0-9_]+_\d+$")] | None = None
    subcategory: str | None = None
    content: _Content | None = None
    heat_index: _HeatIndex = msgspec.field(default_factory=_HeatIndex)
    temporal_context: _When = msgspec.field(default_factory=_When)
    relationships: _Links = msgspec.field(default_factory=_Links)
    compression: _Compression = msgspec.field(default_factory=_Compression)
    flags: dict[str, Any] = {}
    metadata: dict[str, Any] = {}
    talekeeper: _Own = msgspec.field(default_factory=_Own)
    # The flat form.
    summary: str | None = None
    details: str = ""
    heat: Heat | None = None
    decay_rate: Annotated[float, msgspec.Meta(ge=-100, le=100)] | Decay | None = None


@dataclass(frozen=True)
class Imported:
    """A thread from a file. Its draft's key, and the ids here, are the file's own."""

    draft: ThreadDraft
    at: datetime | None = None
    to: tuple[str, ...] | None = None
    superseded_by: str | None = None
    originals: tuple[str, ...] = ()


def converted(data: object, shape: type[Shape], where: str) -> Shape:
    try:
        return msgspec.convert(data, shape)
    except (msgspec.ValidationError, UnicodeError) as error:
        problem = str(error).replace("`$.", "`").replace("`$", "`")
        raise InvalidInputError(f"{where}: {problem}. Nothing was imported.") from None


def read_threads(data: object) -> list[Imported]:
    items = data if isinstance(data, list) else [data]
    return [_read(item, f"Thread {number}") for number, item in enumerate(items, 1)]


def _read(raw: Any, where: str) -> Imported:
    given = converted(raw, _Thread, where)
    for path in _REQUIRED if given.schema_version else ():
        section, _, field = path.rpartition(".")
        is_optional = section == "temporal_context" and section not in raw
        if not is_optional and (raw.get(section, {}) if section else raw).get(field) is None:
            raise InvalidInputError(f"{where}: `{path}` is missing. Nothing was imported.")
    if given.content is None and given.thread_id and not given.summary:
        raise InvalidInputError(f"{where}: `content` is missing. Nothing was imported.")
    for flag in (flag for flag in Flag if not isinstance(given.flags.get(flag, False), bool)):
        raise InvalidInputError(f"{where}: `flags.{flag}` must be true or false.")
    own, created = given.talekeeper, given.temporal_context.created_date
    try:
        at = None if created is None else checked_time(created)
    except InvalidInputError as error:
        raise InvalidInputError(f"{where}: `temporal_context.created_date`: {error}") from None
    try:
        draft = checked_draft(_drafted(given, raw))
    except InvalidInputError as error:
        raise InvalidInputError(f"{where}: {error}") from None
    is_hidden = Flag.HIDDEN_FROM_PLAYER in draft.flags
    to = () if is_hidden and own.known_to is None else own.known_to
    later, originals = given.relationships.superseded_by, given.compression.original_threads
    return Imported(draft, at, to, later, originals)


def _drafted(given: _Thread, raw: dict[str, Any]) -> ThreadDraft:
    own, heat, rate = given.talekeeper, given.heat_index, given.decay_rate
    subcategory = own.subcategory or given.subcategory
    flat = {name: value for name, value in raw.items() if name not in _Thread.__struct_fields__}
    content = given.content or _flat_content(given, flat)
    kept = {name: value for name, value in raw.items() if name not in _READ_AFRESH}
    links = {k: v for k, v in raw.get("relationships", {}).items() if k != "superseded_by"}
    kept |= {"relationships": links} if links else {}
    draft = ThreadDraft(
        category=own.category or given.category,
        subcategory=subcategory,
        summary=content.summary,
        details=content.details,
        weight=content.emotional_weight,
        status=Status.SUPERSEDED if given.relationships.superseded_by else own.status,
        flags=tuple(flag for flag in Flag if given.flags.get(flag) or flag in own.flags),
        entities=tuple(
            Entity(name, _ENTITY_KINDS.get(each.entity_type, EntityKind.PERSON))
            for each in content.related_entities
            if (name := each.entity_name.strip() or each.entity_id.strip())
        ),
        keywords=content.keywords,
        place=given.temporal_context.location,
        by=own.by,
        slot=own.slot,
        value=own.value,
        heat=given.heat if heat.current_score is None else heat.current_score,
        floor=heat.base_score,
        decay=rate if isinstance(rate, Decay) else heat.decay_rate,
        key=given.thread_id,
        metadata={**own.metadata, "imported": kept} if given.content else flat,
    )
    is_passing = draft.metadata.get("persist_until") != "superseded"
    if subcategory == Subcategory.PLAYER_FEEDBACK and is_passing:
        return replace(draft, per_turn=abs(rate) if isinstance(rate, float) else 1)
    return replace(draft, per_session=abs(rate)) if isinstance(rate, float) else draft


def _flat_content(given: _Thread, flat: dict[str, Any]) -> _Content:
    """The flat form may have no text of its own, only the fields of its subcategory."""
    text = given.summary or flat.get("rule_text") or flat.get("correction")
    if not text and given.subcategory and flat:
        fields = "; ".join(f"{name}: {value}" for name, value in flat.items() if name != "session")
        text = f"{given.subcategory.capitalize()}. {fields}".replace("_", " ")
    if not isinstance(text, str):
        raise InvalidInputError("`content.summary` is missing. Nothing was imported.")
    return _Content(summarised(text), given.details or text)


def write_threads(perspective: Perspective) -> list[dict[str, Any]]:
    return [written for _, written in exported(perspective)]


def exported(perspective: Perspective) -> list[tuple[Thread, dict[str, Any]]]:
    """Every thread that a viewer knows, oldest first and summaries last, each with its JSON."""
    memory = Memory.of(perspective)
    threads = select(memory, Selection(originals=True))
    threads.sort(key=lambda each: memory.shelf.index_of.get(each.id, len(memory.records)))
    ids, live = _ids(threads), {memory.records[index].id for index in memory.live_feedback()}
    resting = dict(
        zip((each.id for each in memory.records), memory.resting_heat.tolist(), strict=True)
    )
    threads = [dataclasses.replace(t, heat=round(resting.get(t.id, t.heat), 1)) for t in threads]
    return [(thread, _written(thread, ids, thread.id in live)) for thread in threads]


def _ids(threads: Sequence[Thread]) -> dict[str, str]:
    """An imported thread keeps its id. The others are numbered, since entry ids betray secrets."""
    ids: dict[str, str] = {}
    taken: set[str] = set()
    for number, thread in enumerate(threads, 1):
        word = re.search(r"[a-z]{4,20}", (thread.subcategory or thread.summary).lower())
        name = _imported(thread).get("thread_id")
        name = name or f"mem_{thread.category}_{word[0] if word else 'thread'}_{number:03}"
        while name in taken:
            name += f"_{number}"
        taken.add(ids.setdefault(thread.id, name))
    return ids


def _imported(thread: Thread) -> dict[str, Any]:
    kept = thread.metadata.get("imported")
    return kept if isinstance(kept, dict) else {}


def _written(thread: Thread, ids: Mapping[str, str], is_live: bool) -> dict[str, Any]:
    kept, created = _imported(thread), thread.at.isoformat()
    has_lapsed = thread.subcategory == Subcategory.PLAYER_FEEDBACK and not is_live
    own = _Own(
        category=thread.category,
        subcategory=thread.subcategory,
        status=Status.CLOSED if has_lapsed and thread.status.holds else thread.status,
        flags=tuple(flag for flag in thread.flags if flag not in _SCHEMA_FLAGS),
        by=thread.by,
        slot=thread.slot,
        value=thread.value,
        known_to=thread.known_to,
        metadata={name: value for name, value in thread.metadata.items() if name != "imported"},
    )
    when = {"created_date": created, "session_number": thread.session}
    when |= {"location": thread.place} if thread.place else {}
    later = ids.get(thread.superseded_by or "")
    links = kept.get("relationships", {}) | ({"superseded_by": later} if later else {})
    written = kept | {
        "schema_version": SCHEMA_VERSION,
        "thread_id": ids[thread.id],
        "category": _WRITTEN_AS.get(thread.category, thread.category).value,
        "content": _content(thread),
        "heat_index": {
            "current_score": thread.heat,
            "base_score": thread.floor,
            "decay_rate": "normal" if thread.decay == Decay.MODERATE else thread.decay.value,
            "access_count": thread.uses,
        },
        "temporal_context": when | kept.get("temporal_context", {}),
        "relationships": links,
        "flags": {flag.value: flag in thread.flags for flag in _SCHEMA_FLAGS},
        "metadata": {"version": 1, "created_by": _creator(thread)} | kept.get("metadata", {}),
        OWN: msgspec.json.decode(msgspec.json.encode(own)),
    }
    if thread.originals:
        originals = [ids[each] for each in thread.originals]
        written["compression"] = {"compression_level": 1, "original_threads": originals}
    return written


def _creator(thread: Thread) -> Literal["player", "system"]:
    return "player" if Flag.PLAYER_INITIATED in thread.flags else "system"


def _content(thread: Thread) -> dict[str, Any]:
    return {
        "summary": thread.summary,
        "details": " ".join([thread.details, *thread.steps]),
        "emotional_weight": thread.weight.value,
        "keywords": list(thread.keywords),
        "related_entities": [
            {
                "entity_type": _ENTITY_TYPES.get(each.kind, each.kind.value),
                "entity_id": slug(each.name),
                "entity_name": each.name,
            }
            for each in thread.entities
        ],
    }


def slug(name: str) -> str:
    return re.sub(r"\W+", "_", name.lower()).strip("_")
