"""The geometry of charts. They are SVG with classes, since a page may hold no inline style."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

_HEAT_LEVELS = 10
_TICKS = 8


@dataclass(frozen=True)
class Run:
    """Neighbouring sessions in which a thread was about as hot."""

    start: int
    length: int
    level: int
    heat: float


def heat_level(heat: float) -> int:
    return min(int(heat * _HEAT_LEVELS / 100), _HEAT_LEVELS - 1)


def runs(row: Sequence[float | None]) -> list[Run]:
    """A row of a heat map in as few shapes as will show it."""
    cells = [(column, heat) for column, heat in enumerate(row) if heat is not None]
    groups = ((level, list(same)) for level, same in groupby(cells, lambda c: heat_level(c[1])))
    return [Run(same[0][0], len(same), level, same[-1][1]) for level, same in groups]


def ticks(count: int) -> range:
    """Which of so many columns get a label. The last always does."""
    step = max(1, -(-count // _TICKS))
    return range((count - 1) % step, count, step) if count else range(0)


def points(
    xs: Sequence[float], ys: Sequence[float], low: float, high: float
) -> list[tuple[float, float]]:
    """Places in a box of 100 by 100, from its top left. A lone point stands in the middle."""
    first, span = xs[0], xs[-1] - xs[0]
    return [
        (
            round((x - first) / span * 100 if span else 50, 2),
            round((high - y) / (high - low) * 100, 2),
        )
        for x, y in zip(xs, ys, strict=True)
    ]


def line(places: Sequence[tuple[float, float]]) -> str:
    return " ".join(f"{x},{y}" for x, y in places)


def area(places: Sequence[tuple[float, float]]) -> str:
    return line([(places[0][0], 100), *places, (places[-1][0], 100)])


def shares(sizes: Sequence[int], whole: int) -> list[tuple[float, float]]:
    """Where each part of a stacked bar starts, and how wide it is, in percent."""
    scale, start, parts = 100 / max(whole, sum(sizes), 1), 0, []
    for size in sizes:
        parts.append((round(start * scale, 2), round(size * scale, 2)))
        start += size
    return parts
