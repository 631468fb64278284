"""Heat over time, and how facts and settings came to be what they are."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from talekeeper.cast.perspective import Perspective
from talekeeper.column import Floats, Ints, joined
from talekeeper.inputs import folded
from talekeeper.language.words import Language
from talekeeper.threads import tags
from talekeeper.threads.draft import Entity
from talekeeper.threads.heat import Moment, heat_of, heat_parts, profile_of
from talekeeper.threads.kinds import Category, EntityKind, Flag, Status
from talekeeper.threads.listing import thread_at, threads_at
from talekeeper.threads.memory import Memory
from talekeeper.threads.retrieval import top
from talekeeper.threads.shelf import Fact
from talekeeper.threads.thread import Thread
from talekeeper.threads.vocabulary import name_forms

_MIDDLE_OF_A_SCALE, _TOP_OF_A_SCALE = 5, 10
_THREADS_A_SUBJECT = 12


@dataclass(frozen=True)
class Explanation:
    thread: Thread
    parts: dict[str, float]
    """The points that add up to its heat."""
    curve: list[tuple[int, float]]
    """Its heat as each session closed, and last its heat now."""


@dataclass(frozen=True)
class HeatMap:
    sessions: list[int]
    threads: list[Thread]
    heat: list[list[float | None]]
    """A row for each thread and a column for each session. None is before the thread was made."""


@dataclass(frozen=True)
class Subject:
    """A person, place or thing, with the hottest of what holds and the latest of what once did."""

    name: str
    kind: EntityKind
    heat: float
    count: int
    now: list[Thread]
    then: list[Thread]


@dataclass(frozen=True)
class Adjustment:
    """A change to how the story is told. It stays in the log after its thread has cooled."""

    session: int
    setting: str
    old_value: object
    new_value: object
    reason: str
    thread: str


def explain(memory: Memory, index: int) -> Explanation:
    thread = thread_at(memory, index)
    every = heat_parts(memory.profiles, memory.moment, memory.policy)
    parts = {name: points for name, row in every.items() if (points := round(float(row[index]), 1))}
    if abs(rest := round(thread.heat - sum(parts.values()), 1)) > 0.1:
        parts["pinned" if Flag.PINNED in thread.flags else "kept within 0.1 to 100"] = rest
    sessions, ends = _session_ends(memory.perspective)
    curve = zip(sessions, _curves(memory, [index], ends)[0], strict=True)
    return Explanation(thread, parts, [(n, heat) for n, heat in curve if heat is not None])


def heat_map(memory: Memory, limit: int) -> HeatMap:
    """The threads that are hot now or began hottest, oldest first."""
    indices = sorted(top(memory.heat + memory.profiles[0], memory.where(Fact.EXISTS), limit))
    sessions, ends = _session_ends(memory.perspective)
    return HeatMap(sessions, threads_at(memory, indices), _curves(memory, indices, ends))


def subjects(memory: Memory, limit: int) -> list[Subject]:
    about: dict[str, list[int]] = defaultdict(list)
    entities: dict[str, Entity] = {}
    for index in np.flatnonzero(memory.where(Fact.OF_STORY)).tolist():
        for entity in memory.records[index].draft.entities:
            about[key := folded(entity.name).removeprefix("the ")].append(index)
            entities.setdefault(key, entity)
    for short, full in _full_names(entities, memory.language).items():
        about[full] = sorted({*about[full], *about.pop(short)})
    heat, holds, chosen = memory.heat.tolist(), memory.moment.holds.tolist(), {}
    hottest = {key: max(map(heat.__getitem__, indices)) for key, indices in about.items()}
    for key in sorted(about, key=lambda key: (-hottest[key], -len(about[key])))[:limit]:
        now = sorted((i for i in about[key] if holds[i]), key=lambda i: -heat[i])
        then = [i for i in about[key] if not holds[i]]
        chosen[key] = (now[:_THREADS_A_SUBJECT], then[-_THREADS_A_SUBJECT:])
    shown = sorted({index for now, then in chosen.values() for index in (*now, *then)})
    thread = dict(zip(shown, threads_at(memory, shown), strict=True))
    return [
        Subject(
            entities[key].name,
            entities[key].kind,
            round(hottest[key], 1),
            len(about[key]),
            [thread[index] for index in now],
            [thread[index] for index in then],
        )
        for key, (now, then) in chosen.items()
    ]


def _full_names(entities: dict[str, Entity], language: Language) -> dict[str, str]:
    """Takes "Oda" for "Oda Marsh", unless the viewer knows of another Oda."""
    people = {key: each.name for key, each in entities.items() if each.kind == EntityKind.PERSON}
    bearers = defaultdict(set)
    for key, name in people.items():
        for form in name_forms(name, language, is_person=True)[1:]:
            bearers[form].add(key)
    found = {key: bearers["".join(name_forms(key, language))] - {key} for key in people}
    return {key: min(full) for key, full in found.items() if len(full) == 1 and " " not in key}


def slot_history(memory: Memory, slot: str) -> list[Thread]:
    indices = memory.shelf.under(tags.slotted(slot))
    return threads_at(memory, sorted(indices, key=lambda index: memory.records[index].made_at))


def adjustments(memory: Memory) -> list[Adjustment]:
    """A request such as "more comedy" moves its scale from where it last stood, or from 5."""
    log, settings = [], dict[str, object]()
    for thread in threads_at(memory, memory.shelf.under(tags.of_kind(Category.NARRATIVE_STYLE))):
        facts = thread.metadata
        setting = facts.get("scale_changed") or facts.get("component")
        if not isinstance(setting, str) or thread.status == Status.CANDIDATE:
            continue
        old, new = facts.get("old_value", settings.get(setting)), facts.get("new_value")
        if isinstance(step := facts.get("step"), int):
            old = old if isinstance(old, int | float) else _MIDDLE_OF_A_SCALE
            new = min(_TOP_OF_A_SCALE, max(0, old + step))
        settings[setting] = new
        reason = str(facts.get("reason", ""))
        log.append(Adjustment(thread.session, setting, old, new, reason, thread.id))
    return log


def _session_ends(perspective: Perspective) -> tuple[list[int], Ints]:
    """Each session's number, and the last entry in it."""
    ids = joined(0, np.flatnonzero(perspective.known))
    numbers = perspective.sessions_at(ids)
    last = np.flatnonzero(np.diff(numbers, append=-1))
    last = last[(numbers[last] <= perspective.session) & ((last > 0) | (len(ids) == 1))]
    if not len(last):
        return [perspective.session], ids[-1:]
    return numbers[last].tolist(), ids[last]


def _curves(memory: Memory, indices: list[int], points: Ints) -> list[list[float | None]]:
    """The last point stands for now."""
    turns, keys = memory.shelf.mentions.known(memory.perspective)
    rows = []
    for index in indices:
        watched = memory.facts[Fact.FIRST_KEY :, index]
        heat = _curve(memory, index, points, np.sort(turns[np.isin(keys, watched[watched > 0])]))
        made = memory.records[index].made_at
        row = [
            round(h, 1) if at >= made else None for at, h in zip(points, heat.tolist(), strict=True)
        ]
        rows.append([*row[:-1], round(float(memory.heat[index]), 1)])
    return rows


def _curve(memory: Memory, index: int, points: Ints, mentions: Ints) -> Floats:
    perspective = memory.perspective
    versions = [*memory.records[index].versions()][::-1]
    which = np.searchsorted([each.changed_at for each in versions], points, side="right") - 1
    then = [versions[at] for at in np.maximum(which, 0).tolist()]
    profiles = {id(v): v for v in then}
    rows = {key: profile_of(v.draft, v.status, memory.policy) for key, v in profiles.items()}
    made, used, ended = np.array([(v.made_at, v.used_at, v.ended_at) for v in then]).T
    holds = ended == 0
    mentioned = joined(0, mentions)[np.searchsorted(mentions, points, side="right")]
    used = np.where(holds, np.maximum(used, mentioned), used)

    def since(entry_ids: Ints) -> Floats:
        return (perspective.ages_at(points) - perspective.ages_at(entry_ids)).astype(np.float32)

    ended_for, absent = since(ended) * ~holds, np.zeros(len(points), np.bool_)
    moment = Moment(
        age=since(made),
        idle=np.maximum(since(used) - ended_for, 0),
        idle_turns=(memory.turns_since(used) - memory.turns_since(points)).astype(np.float32),
        ended_for=ended_for,
        holds=holds,
        referenced=holds & (used != made) & (since(used) == 0),
        present=absent,
        same_place=absent,
    )
    return heat_of(np.array([rows[id(v)] for v in then]).T, moment, memory.policy)
