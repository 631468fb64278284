"""One linear ranker, with a set of weights for questions and another for scenes."""

import json
from functools import cache
from importlib.resources import files

import numpy as np

from talekeeper.column import Floats, Ints
from talekeeper.recall.candidates import Candidates
from talekeeper.recall.signals import Signals
from talekeeper.recall.vectors import UNIT, dots

Weights = dict[str, dict[str, float]]
"""For "question" and for "scene", the weight of each signal."""

_SAME_MOMENT, _SAME_WORDS = 0.5, 1.5
"""What a passage loses for lying beside a better one, and for saying the same."""
_ALIKE = 0.8
"""The cosine above which two passages begin to count as saying the same."""


@cache
def fitted_weights() -> Weights:
    """As `bench/fit.py` wrote them."""
    weights: Weights = json.loads(files(__package__).joinpath("weights.json").read_bytes())
    return weights


def scores(signals: Signals, weights: dict[str, float]) -> Floats:
    by_signal = np.array([weights.get(name, 0) for name in signals], np.float32)
    return np.asarray(by_signal @ np.array([*signals.values()], np.float32))


def varied(found: Candidates, scores: Floats, limit: int) -> tuple[Ints, Floats]:
    """The best candidates in order, and their scores once each is marked down for repeating one
    before it. Forty swings of a sword should not crowd out its curse."""
    pool = np.lexsort((-found.places, -scores))[: 3 * limit + 30]
    offsets, left = found.offsets[pool], scores[pool]
    repeats = np.exp(np.abs(offsets[:, None] - offsets) / -300, dtype=np.float32)
    repeats *= 0 if found.query.is_question else _SAME_MOMENT
    if found.direction is not None:
        meanings = found.meanings[pool]
        repeats += _SAME_WORDS * (
            (dots(meanings, meanings) / UNIT**2 - _ALIKE) / (1 - _ALIKE)
        ).clip(0)
    chosen, marks = [], []
    for _ in range(min(limit, len(pool))):
        best = int(left.argmax())
        chosen.append(best)
        marks.append(left[best])
        left -= repeats[best]
        left[best] = -np.inf
    return pool[chosen], np.array(marks, np.float32)
