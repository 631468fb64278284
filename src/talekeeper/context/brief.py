"""Putting a brief together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from talekeeper.cast.perspective import Perspective, Turn
from talekeeper.context.packing import Filling, heading, line_cost, pack, pack_recent
from talekeeper.context.parts import Item, Place, Request, Section, one_line, turn_hit
from talekeeper.context.privacy import privacy_marks
from talekeeper.context.sections import BUILDERS
from talekeeper.hit import Hit
from talekeeper.language.tokens import TokenCounter
from talekeeper.recall.search import Searcher

_RECENT = Section("recent", "Recent turns", (), Place.CALLBACKS, share=0.5, priority=5)
_CUE_TURNS = 3
_CUE_CHARACTERS = 1_500


@dataclass(frozen=True)
class ContextSection:
    """What one section holds and cost, and the best of what it offered that did not fit."""

    name: str
    title: str
    tokens: int
    items: list[Hit]
    left_out: list[Hit]


@dataclass(frozen=True)
class Context:
    """A brief. `text` and `messages` say the same thing, and `tokens` is the cost of `text`."""

    viewer: str
    text: str
    tokens: int
    budget: int
    items: list[Hit]
    messages: list[dict[str, str]]
    sections: list[ContextSection]


def brief(
    perspective: Perspective,
    searcher: Searcher,
    cue: str | None,
    budget: int,
    count: TokenCounter,
    without: Iterable[int],
) -> Context:
    sent = frozenset(without)
    recent = _recent_turns(perspective)
    latest = _recent_items(perspective, [turn for turn in recent if turn.id not in sent])
    reserve = _reserve(perspective, latest, budget, count)
    # What had to be cut from a long recent turn must stay within reach of recall.
    held = sent | {int(item.hit.id) for item, _ in reserve if item in latest}
    scene = "\n".join(turn.text[-_CUE_CHARACTERS:] for turn in recent[-_CUE_TURNS:])
    request = Request(perspective, searcher, cue or scene, bool(cue), recent, held, budget)
    sections = [section for build in BUILDERS for section in build(request) if section.items]

    room = budget
    while True:
        fillings = _filled(request, sections, latest, reserve, room, count)
        context = _assembled(request, fillings, count)
        # A tokenizer can charge more for the whole than for its lines.
        if context.tokens <= budget or room <= 0:
            return context
        room -= context.tokens - budget
        reserve = _reserve(perspective, latest, room, count)


def _recent_turns(perspective: Perspective) -> list[Turn]:
    positions = reversed(range(len(perspective.turn_ids)))
    spoken = (each for each in positions if perspective.wording(each).text.strip())
    return [*map(perspective.turn, islice(spoken, perspective.policy.recent_turns))][::-1]


def _recent_items(perspective: Perspective, turns: Sequence[Turn]) -> list[Item]:
    marks = privacy_marks(perspective, [turn.id for turn in turns])
    return [
        Item(turn_hit(turn, "one of the latest turns"), "(out of character)" * turn.ooc, mark)
        for turn, mark in zip(turns, marks, strict=True)
    ]


def _reserve(
    perspective: Perspective, latest: list[Item], room: int, count: TokenCounter
) -> list[tuple[Item, int]]:
    """The recent turns within their share, which they get before any section."""
    room -= line_cost(_opening(perspective), count)
    return pack_recent(latest, int(room * _RECENT.share), count)


def _filled(
    request: Request,
    sections: list[Section],
    latest: list[Item],
    reserve: list[tuple[Item, int]],
    room: int,
    count: TokenCounter,
) -> list[Filling]:
    """The sections in order. The recent turns come last, and take up what the others leave."""
    room -= line_cost(_opening(request.perspective), count)
    title = line_cost(heading(_RECENT.title), count) if latest else 0
    reserved = title + sum(cost for _, cost in reserve) if reserve else 0
    shown: set[object] = {("turn", item.hit.id) for item in latest if item.hit.id in request.held}
    fillings = pack(sections, room - reserved, request.budget, count, shown)
    left = room - title - sum(filling.tokens for filling in fillings)
    fitted = (
        reserve if [item for item, _ in reserve] == latest else pack_recent(latest, left, count)
    )
    offered = Section(_RECENT.name, _RECENT.title, latest, _RECENT.place, 0, 0)
    chosen = {rank: item for rank, (item, _) in enumerate(fitted, len(latest) - len(fitted))}
    tokens = title + sum(cost for _, cost in fitted) if fitted else 0
    # Sections of one place keep the order in which they were built.
    fillings.sort(key=lambda filling: (filling.section.place, sections.index(filling.section)))
    return [*fillings, Filling(offered, chosen, tokens)]


def _opening(perspective: Perspective) -> str:
    if perspective.viewer.is_gm:
        return "# The GM's memory of the story"
    return f"# All that {one_line(perspective.viewer.name)} knows of the story"


def _assembled(request: Request, fillings: list[Filling], count: TokenCounter) -> Context:
    viewer = request.perspective.viewer.name
    *memory, recent = fillings
    opening = [_opening(request.perspective)] if any(each.chosen for each in fillings) else []
    lines = [*opening, *(line for filling in memory for line in _lines(filling))]
    text = "\n".join([*lines, *_lines(recent)])
    messages = [{"role": "system", "content": "\n".join(lines)}] if lines else []
    messages += [
        {"role": "assistant" if item.hit.speaker == viewer else "user", "content": item.line()[2:]}
        for item in recent.items
    ]
    items = [item.hit for filling in fillings for item in filling.items]
    included = {(hit.kind, hit.id) for hit in items}
    sections = [
        ContextSection(
            filling.section.name,
            filling.section.title,
            filling.tokens,
            [item.hit for item in filling.items],
            [i.hit for i in filling.section.items if (i.hit.kind, i.hit.id) not in included],
        )
        for filling in fillings
        if filling.section.items
    ]
    return Context(
        viewer, text, count(text) if text else 0, request.budget, items, messages, sections
    )


def _lines(filling: Filling) -> list[str]:
    lines = [item.line() for item in filling.items]
    return [heading(filling.section.title), *lines] if lines else []
