"""The session export: a host game's state with its threads. Also the import of either format."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec.structs import replace

from talekeeper.cast.perspective import Perspective
from talekeeper.cast.story import Story
from talekeeper.errors import InvalidInputError
from talekeeper.formats import thread_json
from talekeeper.formats.thread_json import SCHEMA_VERSION, Imported, converted, slug
from talekeeper.inputs import checked_time
from talekeeper.journal.entries import NOW, digest_of
from talekeeper.threads.draft import Entity, Heat, ThreadDraft, checked_draft, summarised
from talekeeper.threads.entries import GameStateKept, ThreadMade
from talekeeper.threads.kinds import Category, EntityKind, Flag, Status, Subcategory
from talekeeper.threads.memory import Memory
from talekeeper.threads.thread import Thread

_FULL_THREADS = "threads"
_GAME_OBJECTS: dict[str, Any] = {"character": {}, "world_state": {}, "npcs": []}
_CORE_TYPES = ("origin", "unique_ability", "world_foundation")
_OVER = ("completed", "failed", "abandoned")


class _Item(msgspec.Struct, kw_only=True):
    thread_id: str | None = None
    heat_index: Heat | None = None


class _Core(_Item):
    content: str
    type: Literal["origin", "unique_ability", "world_foundation"] = "world_foundation"
    priority: Annotated[int, msgspec.Meta(ge=1, le=10)] = 10
    created_at: str | None = None


class _State(_Item):
    content: str
    last_updated: str | None = None


class _Interaction(msgspec.Struct):
    summary: str
    timestamp: str | None = None


class _Relationship(_Item):
    npc_name: str
    interactions: tuple[_Interaction, ...] = ()


class _Step(msgspec.Struct):
    event: str
    timestamp: str | None = None


class _Quest(_Item):
    quest_name: str
    status: str = "active"
    events: tuple[_Step, ...] = ()


class _Event(_Item):
    event: str
    timestamp: str | None = None
    location: str | None = None


class _Described(msgspec.Struct):
    description: str
    timestamp: str | None = None


class _Consequence(_Item):
    original_action: _Described
    consequences: tuple[_Described, ...] = ()


class _Arrays(msgspec.Struct):
    core: tuple[_Core, ...] = ()
    character_state: tuple[_State, ...] = ()
    relationships: tuple[_Relationship, ...] = ()
    quests: tuple[_Quest, ...] = ()
    world_events: tuple[_Event, ...] = ()
    consequences: tuple[_Consequence, ...] = ()


class _Export(msgspec.Struct):
    memory_threads: _Arrays
    threads: list[Any] | None = None


def import_threads(story: Story, data: object) -> list[str]:
    """Add the threads of decoded JSON that the campaign lacks, and return their ids."""
    if not (isinstance(data, Mapping) and "memory_threads" in data):
        return _add(story, thread_json.read_threads(data))
    export = converted(data, _Export, "The session export")
    is_full = export.threads is not None
    found = thread_json.read_threads(export.threads) if is_full else [*_read(export.memory_threads)]
    objects = {name: data[name] for name in _GAME_OBJECTS if data.get(name)}
    if objects and objects != _game_state(story.perspective()):
        story.branch.append([GameStateKept(objects=objects, to=())])
    return _add(story, found)


def _add(story: Story, found: list[Imported]) -> list[str]:
    records = Memory.of(story.perspective()).records
    held = {_sameness(each.draft, *each.steps) for each in records if not each.gone}
    # Two files can use one id for different threads, so the key takes in the text as well.
    keys = {f.draft.key: f"{f.draft.key}@{digest_of(f.draft.text)}" for f in found if f.draft.key}
    beaten: dict[str | None, list[str]] = defaultdict(list)
    for each in found:
        if each.superseded_by and each.draft.key:
            beaten[each.superseded_by].append(keys[each.draft.key])
    entries = []
    for each in found:
        # A summary is worked out again from its originals, if they came too.
        is_derived = each.originals and all(original in keys for original in each.originals)
        if not is_derived and _sameness(each.draft) not in held:
            key = each.draft.key
            draft = replace(
                each.draft, key=keys.get(key or ""), replaces=tuple(beaten.get(key, ()))
            )
            entries.append(ThreadMade(draft=draft, to=each.to, at=each.at or NOW))
    return [f"t{entry.id}" for entry in story.branch.append(entries)]


def _sameness(draft: ThreadDraft, *steps: str) -> tuple[object, ...]:
    return draft.category, draft.summary, " ".join([draft.details or draft.summary, *steps])


def _read(arrays: _Arrays) -> Iterator[Imported]:
    for category in map(Category, _Arrays.__struct_fields__):
        for number, item in enumerate(getattr(arrays, category)):
            text, created, fields = _told(item)
            heat = None if category == Category.CORE else item.heat_index
            draft = ThreadDraft(
                category=category,
                summary=summarised(text),
                details=text,
                heat=heat,
                key=item.thread_id,
                **fields,
            )
            try:
                yield Imported(checked_draft(draft), checked_time(created) if created else None)
            except InvalidInputError as error:
                raise InvalidInputError(f"`memory_threads.{category}[{number}]`: {error}") from None


def _told(item: _Item) -> tuple[str, str | None, dict[str, Any]]:
    """An item's text, its date, and the other fields of its draft."""
    match item:
        case _Core():
            fields = {"subcategory": item.type, "metadata": {"priority": item.priority}}
            return item.content, item.created_at, {**fields, "flags": (Flag.IMMUTABLE,)}
        case _State():
            return item.content, item.last_updated, {}
        case _Relationship():
            told = "; ".join(each.summary for each in item.interactions)
            dates = (each.timestamp for each in item.interactions)
            text = f"{item.npc_name}: {told}" if told else item.npc_name
            return text, next(dates, None), {"entities": (Entity(item.npc_name),)}
        case _Quest():
            told = "; ".join(each.event for each in item.events)
            quest = {
                "subcategory": Subcategory.QUEST,
                "entities": (Entity(item.quest_name, EntityKind.QUEST),),
                "status": Status.CLOSED if item.status.lower() in _OVER else Status.OPEN,
            }
            text = f"{item.quest_name} ({item.status}). {told}".strip()
            return text, next((each.timestamp for each in item.events), None), quest
        case _Event():
            return item.event, item.timestamp, {"place": item.location}
    assert isinstance(item, _Consequence)
    told = " → ".join(each.description for each in (item.original_action, *item.consequences))
    return told, item.original_action.timestamp, {}


def write_session(perspective: Perspective, now: datetime) -> dict[str, Any]:
    threads = thread_json.exported(perspective)
    arrays: dict[str, list[dict[str, Any]]] = {name: [] for name in _Arrays.__struct_fields__}
    for thread, written in threads:
        # This shape has no flags, so it cannot say that a thread is unconfirmed or outdated.
        if not thread.compressed_into and (thread.status.holds or thread.status == Status.CLOSED):
            item = {"thread_id": written["thread_id"], "heat_index": thread.heat}
            arrays[written["category"]].append(item | _item(thread, written["category"]))
    name = perspective.journal.name
    return {
        "schema_version": SCHEMA_VERSION,
        "export_version": "1.0.0",
        "export_timestamp": now.isoformat(),
        "session_metadata": {
            "session_id": f"{slug(name)}_{perspective.session}",
            "campaign_name": name,
            "total_sessions": max(1, len(np.unique(perspective.sessions))),
            "total_playtime": _minutes_played(perspective),
        },
        **_GAME_OBJECTS,
        **_game_state(perspective),
        "memory_threads": arrays,
        _FULL_THREADS: [written for _, written in threads],
    }


def _item(thread: Thread, array: str) -> dict[str, Any]:
    at, text, facts = thread.at.isoformat(), thread.details, thread.metadata
    name = thread.entities[0].name if thread.entities else thread.by or thread.summary
    match array:
        case Category.CORE:
            kind = thread.subcategory if thread.subcategory in _CORE_TYPES else "world_foundation"
            core = {"type": str(kind), "priority": facts.get("priority", 10), "content": text}
            return {**core, "created_at": at, "heat_index": round(thread.heat / 100, 3)}
        case Category.CHARACTER_STATE:
            return {"content": text, "last_updated": at}
        case Category.RELATIONSHIPS:
            scores = [facts.get("score"), facts.get("before")]
            numbers = [each for each in scores if isinstance(each, int | float)]
            change = numbers[0] - numbers[1] if len(numbers) == 2 else 0
            interaction = {"summary": text, "affinity_change": change, "timestamp": at}
            return {"npc_id": slug(name), "npc_name": name, "interactions": [interaction]}
        case Category.QUESTS:
            outcome = facts["step"] if facts.get("step") in _OVER else "completed"
            status = outcome if thread.status == Status.CLOSED else "active"
            events = [{"event": each, "timestamp": at} for each in (text, *thread.steps)]
            return {"quest_id": slug(name), "quest_name": name, "status": status, "events": events}
        case Category.WORLD_EVENTS:
            return {"event": text, "timestamp": at, "location": thread.place or ""}
    return {
        "original_action": {"description": facts.get("action", thread.summary), "timestamp": at},
        "consequences": [{"description": text, "scope": facts.get("scope", "local")}],
    }


def _game_state(perspective: Perspective) -> dict[str, Any]:
    kept = perspective.entries(GameStateKept)
    return kept[-1].objects if kept else {}


def _minutes_played(perspective: Perspective) -> int:
    """The time between turns, without the breaks between sessions."""
    gaps = np.diff(perspective.audiences.register.seconds.values[perspective.turn_ids])
    in_play = (np.diff(perspective.sessions) == 0) & (gaps < perspective.policy.idle_hours * 3600)
    return round(float(gaps[in_play & (gaps > 0)].sum()) / 60)
