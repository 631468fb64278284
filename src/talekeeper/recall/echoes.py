"""Telling an echo from a coincidence.

Something always ranks first. But in a long story any few everyday words have met before, and a
brief that offers those meetings is noise. So a turn must share more with the cue than chance would.
"""

import math

import numpy as np

from talekeeper.column import Floats, Ints, Mask
from talekeeper.recall.candidates import Candidates

_ECHO = 1.0
"""How many rare words' worth an echo shares, in a story with the vocabulary below."""
_LARGE_VOCABULARY = 15_000
_ROUTINE = 3.0
"""The rarity of a word in one passage of twenty: the story's routine, and evidence of nothing."""
_LEADING = 5
_SHARED = 0.15
_EVERYDAY, _UNUSUAL = 0.35, 0.9
_LONG_WORD = 8


def worth_offering(found: Candidates, ranked: Ints, *, is_asked_for: bool) -> Mask:
    """Which of the ranked candidates belong in a brief. A caller's own cue is held to less."""
    query, layout = found.query, found.layout
    unusualness = _unusualness(found)
    shares = np.maximum(found.in_turn, 0.6 * found.nearby)[ranked]
    if is_asked_for and query.is_question:
        is_by_name = query.is_cast.all() and found.wanted_speaker(found.positions[ranked])
        return np.asarray((shares >= _SHARED / 2).any(axis=1) | is_by_name | bool(query.period))
    top = layout.top_rarity
    routine = max(0.3 * top, min(_ROUTINE, top - 1.2))
    rarity = (layout.rarity(query.terms) - routine).clip(0) / max(top - routine, 0.1)
    worth = rarity * unusualness * ~query.is_cast
    evidence, in_turn = (
        shares @ worth,
        found.in_turn[ranked] * ((worth >= 0.1) & (unusualness > _EVERYDAY)),
    )
    is_telling = (in_turn >= _SHARED).sum(axis=1) > 1
    is_telling |= (in_turn[:, unusualness >= _UNUSUAL] == 1).any(axis=1)
    # The more different things a story has said, the more will match by chance.
    vocabulary = int(np.count_nonzero(layout.frequency.values))
    bar = _ECHO * min(1, math.log(vocabulary + 20, _LARGE_VOCABULARY)) ** 1.2
    if not is_asked_for:
        return np.asarray(is_telling & (evidence >= bar * (0.7 if query.is_question else 1)))
    # A cue that echoes something gets all that is related. One that does not gets its very best.
    if (is_telling & (evidence >= 0.88 * bar))[:_LEADING].any():
        return np.asarray(evidence >= 0.27 * bar)
    is_leading = np.arange(len(ranked)) < _LEADING
    return np.asarray(is_leading & is_telling & (evidence >= 0.55 * bar))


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
