"""Telling an echo from a coincidence.

Something always ranks first. But in a long story any few everyday words have met before, and a
brief that offers those meetings is noise. So a turn must share more with the cue than chance would.
"""

import math

import numpy as np

from talekeeper.column import Floats, Ints, Mask
from talekeeper.recall.candidates import Candidates

_ECHO = 1.3
"""How many rare words' worth an echo shares, in a story with the vocabulary below."""
_LARGE_VOCABULARY = 15_000
_LEADING = 10
_SHARED = 0.15
_UNUSUAL = 0.9
_LONG_WORD = 8


def worth_offering(found: Candidates, ranked: Ints, *, is_asked_for: bool) -> Mask:
    """Which of the ranked candidates belong in a brief. A caller's own cue is held to less."""
    query, layout = found.query, found.layout
    unusualness = _unusualness(found)
    shares = np.maximum(found.in_turn, 0.6 * found.nearby)[ranked]
    if is_asked_for and query.is_question:
        is_by_name = query.is_cast.all() and found.wanted_speaker(found.positions[ranked])
        return np.asarray((shares >= _SHARED / 2).any(axis=1) | is_by_name | bool(query.period))
    shares = shares * ~query.is_cast
    evidence = shares @ (layout.rarity(query.terms) / layout.top_rarity * unusualness)
    # The more different things a story has said, the more will match by chance.
    vocabulary = int(np.count_nonzero(layout.frequency.values))
    bar = _ECHO * min(1, math.log(vocabulary + 20, _LARGE_VOCABULARY)) ** 1.5
    is_telling = ((shares >= _SHARED).sum(axis=1) > 1) | (
        shares[:, unusualness >= _UNUSUAL] == 1
    ).any(axis=1)
    if not is_asked_for:
        is_own = (found.in_turn[ranked] >= _SHARED).any(axis=1)
        return np.asarray(
            is_telling & is_own & (evidence >= bar * (0.7 if query.is_question else 1))
        )
    has_echo = (is_telling & (evidence >= 0.85 * bar))[:_LEADING].any()
    return np.asarray(has_echo & is_telling & (evidence >= 0.35 * bar))


def _unusualness(found: Candidates) -> Floats:
    """For each query word, from 0.2 for an everyday one to 1.5 for a name. A short story has not
    yet shown which words are rare, but the model's vocabulary is in order of use."""
    query = found.query
    ranks = [sense.rank for sense in query.senses] or [None] * len(query.words)
    by_use = [
        (1.2 if len(word) >= _LONG_WORD or not word.isascii() else 0.6)
        if rank is None
        else min(1.2, max(0.2, 2.5 * math.log(rank + 1, 20_000) - 1.3))
        for word, rank in zip(query.words, ranks, strict=True)
    ]
    unusualness = np.where(found.layout.is_name(query.terms), 1.5, by_use)
    return np.asarray(unusualness * found.matches.burstiness)
