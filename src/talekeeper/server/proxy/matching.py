"""The items that two sequences share, in order, allowing gaps in both."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence

_COMMON = 8


def matches(
    sent: Sequence[Hashable], stored: Sequence[Collection[Hashable]], weights: Sequence[float]
) -> list[tuple[int, int]]:
    """Pairs of positions. A stored item goes by several keys, and counts for its weight.

    Like difflib, this takes the best unbroken run and then looks to either side of it, so that
    "Yes." is matched by its neighbours. Unlike difflib it has weights, and of equal runs it takes
    the latest stored and the earliest sent, since a chat grows at its end.
    """
    places: dict[Hashable, list[int]] = defaultdict(list)
    for place, keys in enumerate(stored):
        for key in set(keys):
            places[key].append(place)

    def best_run(lines: range, turns: range) -> tuple[int, int, int]:
        seeds = {}
        for line in lines:
            found = places.get(sent[line], [])
            if found := found[bisect_left(found, turns.start) : bisect_left(found, turns.stop)]:
                seeds[line] = found
        rare = {line: found for line, found in seeds.items() if len(found) <= _COMMON}
        best, reached = (0.0, 0, 0, 0), dict[int, int]()
        for line, found in (rare or seeds).items():
            for offset in (turn - line for turn in found):
                if reached.get(offset, -1) > line:
                    continue
                start, stop = line, line + 1
                lowest = max(lines.start, turns.start - offset)
                highest = min(lines.stop, turns.stop - offset)
                while start > lowest and sent[start - 1] in stored[start - 1 + offset]:
                    start -= 1
                while stop < highest and sent[stop] in stored[stop + offset]:
                    stop += 1
                reached[offset] = stop
                weight = sum(weights[start + offset : stop + offset])
                best = max(best, (weight, start + offset, -start, stop - start))
        return -best[2], best[1], best[3]

    pairs: list[tuple[int, int]] = []
    pending = [(range(len(sent)), range(len(stored)))]
    while pending:
        lines, turns = pending.pop()
        line, turn, size = best_run(lines, turns)
        if size:
            pairs += zip(range(line, line + size), range(turn, turn + size), strict=True)
            pending.append((range(lines.start, line), range(turns.start, turn)))
            pending.append((range(line + size, lines.stop), range(turn + size, turns.stop)))
    return sorted(pairs)
