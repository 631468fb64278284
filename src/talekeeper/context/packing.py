"""Choosing what fits in the budget."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from talekeeper.context.parts import Item, Section
from talekeeper.language.tokens import TokenCounter, clipped

_LEAST_USEFUL = 16
"""Tokens. An item cut shorter than this says nothing."""
_MISSES_ALLOWED = 8


@dataclass
class Filling:
    """A section, and what it has been given so far."""

    section: Section
    chosen: dict[int, Item] = field(default_factory=dict)
    tokens: int = 0

    @property
    def items(self) -> list[Item]:
        ranked = sorted(self.chosen.items(), key=lambda pair: (pair[1].order, pair[0]))
        return [item for _, item in ranked]


def heading(title: str) -> str:
    return f"\n## {title}"


def line_cost(line: str, count: TokenCounter) -> int:
    return count(line + "\n")


def shortened(item: Item, tokens: int, count: TokenCounter) -> tuple[Item, int] | None:
    """The item within so many tokens, and its cost, or None if it cannot usefully be."""
    # No tokenizer fits 20 characters in a token, so a huge turn need not be counted.
    if len(item.hit.text) <= 20 * tokens and (cost := line_cost(item.line(), count)) <= tokens:
        return item, cost
    room = tokens - line_cost(_with_text(item, "").line(), count)
    while not item.whole and room >= _LEAST_USEFUL:
        cut = _with_text(item, clipped(item.hit.text, room, count))
        if (cost := line_cost(cut.line(), count)) <= tokens:
            return cut, cost
        room -= cost - tokens
    return None


def pack(
    sections: Sequence[Section], room: int, budget: int, count: TokenCounter, shown: set[object]
) -> list[Filling]:
    """Fill `room` tokens: first each section's share in order of priority, then what is left.

    `shown` holds the (kind, id) of what the brief has already, so that nothing appears twice.
    """
    fillings = [Filling(each) for each in sorted(sections, key=lambda each: each.priority)]
    for is_first_round in (True, False):
        for filling in fillings:
            part = filling.section.share if is_first_round else filling.section.ceiling
            allowed = min(room, int(part * budget) - filling.tokens)
            room -= _fill(filling, allowed, max(budget // 8, 60), count, shown)
    return fillings


def _fill(
    filling: Filling, room: int, longest: int, count: TokenCounter, shown: set[object]
) -> int:
    section, before, misses = filling.section, filling.tokens, 0
    for rank, item in enumerate(section.items):
        if len(filling.chosen) == section.limit or misses == _MISSES_ALLOWED:
            break
        if (item.hit.kind, item.hit.id) in shown:
            continue
        title = 0 if filling.chosen else line_cost(heading(section.title), count)
        left = room - (filling.tokens - before) - title
        is_cut_to_fit = not filling.chosen and rank == 0
        # Only the best item is cut to the room left. The rest wait for the second round.
        most = left if item.whole else min(longest, left) if is_cut_to_fit else longest
        fitted = shortened(item, most, count) if left > 0 else None
        if fitted is None or fitted[1] > left:
            misses += 1
            continue
        filling.chosen[rank] = fitted[0]
        filling.tokens += title + fitted[1]
        shown.add((item.hit.kind, item.hit.id))
    return filling.tokens - before


def pack_recent(items: Sequence[Item], room: int, count: TokenCounter) -> list[tuple[Item, int]]:
    """The latest turns and their costs. The longest are cut first, and the oldest dropped last."""
    whole = [shortened(item, room, count) for item in items]
    costs = [fitted[1] if fitted else room + 1 for fitted in whole]
    for start in range(len(items)):
        left, kept = room, {}
        by_cost = sorted(range(start, len(items)), key=costs.__getitem__)
        for done, at in enumerate(by_cost):
            fair = left // (len(by_cost) - done)
            fitted = whole[at] if costs[at] <= fair else shortened(items[at], fair, count)
            if fitted is None:
                break
            kept[at] = fitted
            left -= fitted[1]
        else:
            return [kept[at] for at in sorted(kept)]
    return []


def _with_text(item: Item, text: str) -> Item:
    return replace(item, hit=replace(item.hit, text=text))
