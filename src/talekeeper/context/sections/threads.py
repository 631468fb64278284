"""The brief's sections on threads: what always holds, what is hot, and what the scene calls up."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from talekeeper.column import Mask
from talekeeper.context.parts import Item, Place, Request, Section
from talekeeper.context.privacy import secrecy_mark, watched
from talekeeper.recall.threads import thread_hit
from talekeeper.threads import tags
from talekeeper.threads.compression import groups_about, summary_of
from talekeeper.threads.kinds import INTRODUCTIONS, Category, Flag, Status, Subcategory
from talekeeper.threads.memory import Memory
from talekeeper.threads.retrieval import Triggers, dormant
from talekeeper.threads.shelf import Fact

_ALWAYS = (
    Section("limits", "Safety limits (never cross these)", (), Place.RULES, 0.5, priority=0),
    Section("rules", "Rules set by the players (these always hold)", (), Place.RULES, 0.3, 1, 0.5),
    Section("feedback", "The players ask (apply this now)", (), Place.THREADS, 0.15, 2, 0.25),
    Section("core", "Foundations of the story", (), Place.RULES, 0.08, priority=3, ceiling=0.12),
    Section("style", "How the story is told", (), Place.RULES, 0.06, priority=4, ceiling=0.1),
)
_PINNED = Section("pinned", "Keep in mind", (), Place.THREADS, 0.1, priority=20, ceiling=0.15)
_CALLED_UP = Section("threads", "Memories that bear on this", (), Place.THREADS, 0.15, 35, 0.25)
_CHARACTERS_A_TOKEN = 4
_LINE_COST = 30
"""Characters that a line takes besides its text."""
_REPORTED = 3
"""How many more than can fit are offered, so that the brief reports the best that it left out."""


def sections(request: Request) -> list[Section]:
    memory = Memory.of(request.perspective)
    if not memory.records:
        return []
    triggers = Triggers(memory, request.cue)
    holds = memory.where(Fact.HOLDS) & ~memory.mask([tags.in_status(Status.CANDIDATE)])
    pinned = holds & memory.where(Fact.OF_STORY) & (memory.heat >= memory.policy.always_loaded)
    pinned |= memory.mask([tags.of_kind(Flag.PINNED)])
    chosen: list[tuple[Section, dict[int, str]]] = []
    sure: list[int] = []
    for section, among in (*zip(_ALWAYS, _standing(memory, holds), strict=True), (_PINNED, pinned)):
        if section is _PINNED:
            among[[index for _, whys in chosen for index in whys]] = False
        offered = _within(request, section.ceiling, triggers, among, extra=_REPORTED)
        sure += _fitting(request, section.share, memory, offered)
        chosen.append((section, dict.fromkeys(offered, f"always loaded ({section.name})")))

    found = triggers.retrieve(without=[*sure, *_just_introduced(request, memory)])
    chosen.append((_CALLED_UP, {memory.current(each.index): each.why for each in found}))
    marks = _marks(memory, [index for _, whys in chosen for index in whys])
    built = [
        replace(
            section, items=[_item(memory, i, why, marks[i], section) for i, why in whys.items()]
        )
        for section, whys in chosen
    ]
    items = _with_summaries(
        memory, triggers, dict(zip(chosen[-1][1], built[-1].items, strict=True))
    )
    return [*built[:-1], replace(built[-1], items=items)]


def dormant_offers(request: Request) -> list[Item]:
    """Open promises, debts and threats to offer as callbacks, best first."""
    memory = Memory.of(request.perspective)
    if not memory.shelf.count(tags.in_status(Status.OPEN)):
        return []
    offers = dormant(memory, max(request.perspective.policy.callbacks // 2, 1))
    marks = _marks(memory, offers)
    return [
        _item(memory, i, "still open, and not mentioned lately", marks[i], None) for i in offers
    ]


def _standing(memory: Memory, holds: Mask) -> list[Mask]:
    """The threads of each section in `_ALWAYS`."""
    limits, rules, core, style = (
        holds & memory.mask([tags.of_kind(kind)])
        for kind in (
            Subcategory.SAFETY_LIMIT,
            Subcategory.PLAYER_ESTABLISHED_RULE,
            Category.CORE,
            Category.NARRATIVE_STYLE,
        )
    )
    feedback = np.zeros_like(holds)
    feedback[memory.live_feedback()] = True
    active = style & (memory.heat > memory.policy.style_applies_above)
    return [limits, rules, feedback & holds, core & ~limits & ~rules, active]


def _within(
    request: Request, part: float, triggers: Triggers, among: Mask, extra: int
) -> list[int]:
    """The threads worth offering for a part of the budget. If not all fit, relevance decides."""
    if not among.any():
        return []
    best = triggers.best(among, int(part * request.budget) // 10 + extra)
    return best[: len(_fitting(request, part, triggers.memory, best)) + extra]


def _fitting(request: Request, part: float, memory: Memory, indices: list[int]) -> list[int]:
    room = part * request.budget * _CHARACTERS_A_TOKEN
    for count, index in enumerate(indices):
        # One that is too long for the section is passed over, and takes no room.
        size = len(memory.records[index].text) + _LINE_COST
        if size <= part * request.budget * _CHARACTERS_A_TOKEN and (room := room - size) < 0:
            return indices[:count]
    return indices


def _just_introduced(request: Request, memory: Memory) -> Iterable[int]:
    """An introduction only quotes its turn, so it adds nothing while that turn is in sight."""
    first = request.recent[0].id if request.recent else 0
    is_new = memory.facts[Fact.MADE_AT] >= first
    return list(np.flatnonzero(is_new & memory.mask(map(tags.of_kind, INTRODUCTIONS))).tolist())


def _item(memory: Memory, index: int, why: str, mark: str, section: Section | None) -> Item:
    record, hit = memory.records[index], thread_hit(memory, index, why)
    if section in _ALWAYS:
        # With no age on the line, it stays the same from turn to turn, and prompt caches survive.
        kind = record.draft.metadata.get("feedback_type")
        before = f"({kind})" if kind in ("star", "wish") else ""
        return Item(hit, before, mark, order=index, whole=True)
    state = f"{record.draft.subcategory or 'matter'}, still open; " * (record.status == Status.OPEN)
    return Item(hit, f"({state}{hit.when})", f"{_before(memory, index)} {mark}", order=index)


def _before(memory: Memory, index: int) -> str:
    """What a changed fact replaced, so that the narrator can tell then from now."""
    record = memory.records[index]
    if not record.draft.slot or record.draft.subcategory == Subcategory.DEATH:
        return ""
    earlier = memory.shelf.gathered([tags.slotted(record.draft.slot)])[-4:].tolist()
    olds = [i for i in sorted(earlier) if memory.records[i].status == Status.SUPERSEDED]
    # The line's mark covers this thread alone, so it must not carry an older secret.
    told = [memory.records[i].draft for i, mark in _marks(memory, olds).items() if not mark]
    values = [draft.value or draft.summary for draft in told]
    return f"(before, no longer: {', then '.join(values)})" if values else ""


def _with_summaries(memory: Memory, triggers: Triggers, items: dict[int, Item]) -> list[Item]:
    """Several cold threads that only a name called up come as their one summary."""
    cold = [
        index
        for index in items
        if memory.heat[index] < memory.policy.compress_below and not triggers.shares_words(index)
    ]
    for group in groups_about(memory, cold) if len(cold) > 1 else ():
        held = [index for index in group.indices if index in cold]
        if len(held) > 1:
            first, text = items[held[0]], summary_of(memory, group)[1]
            hit = replace(first.hit, id=group.id, key=None, text=text, speaker=None)
            items = {i: item for i, item in items.items() if i not in held[1:]}
            items[held[0]] = Item(hit, after=_marks(memory, held[:1])[held[0]], order=first.order)
    return list(items.values())


def _marks(memory: Memory, indices: Sequence[int]) -> dict[int, str]:
    perspective = memory.perspective
    records = {index: memory.records[index] for index in indices}
    whispered = {
        index
        for index, record in records.items()
        if perspective.journal.entries[record.source.at].to is not None
    }
    if not perspective.viewer.is_gm:
        return {index: "(in private)" * (index in whispered) for index in records}
    marks = dict.fromkeys(records, "")
    open_to_all = (i for i, r in records.items() if r.source.for_everyone and not r.hidden_at)
    doubtful = sorted(records.keys() - {i for i in open_to_all if not records[i].progress})
    everyone = perspective.derived(watched) if doubtful else []
    for index, know in zip(
        doubtful, memory.knowers(doubtful, everyone) if doubtful else (), strict=True
    ):
        others = [each.name for each in everyone if each.name not in know]
        is_secret = index in whispered or bool(records[index].hidden_at)
        marks[index] = secrecy_mark(know, others, is_whisper=is_secret)
    return marks
