"""The first pass: a cheap score for every passage picks the few that the ranker looks at."""

import math
from functools import cached_property

import numpy as np

from talekeeper.cast.perspective import Perspective
from talekeeper.column import Floats, Ints, Mask
from talekeeper.recall.layout import Layout
from talekeeper.recall.matches import REACH, STRETCH, Matches
from talekeeper.recall.passages import ASKS
from talekeeper.recall.query import Intent, Query
from talekeeper.recall.vectors import UNIT, to_unit

NEIGHBOURS = 6
"""How many passages either side of a candidate are compared word by word."""
STEPS = np.arange(-NEIGHBOURS, NEIGHBOURS + 1)[:, None]
_SHORTLIST = 6
"""Passages compared by meaning for each candidate that is kept."""
_SCANNED_BY_MEANING = 1_500
"""In a story this short, every passage is compared by meaning, even with no word in common."""


class Candidates:
    """Up to `count` turns, each stood for by its best passage, and what lies around them.

    Arrays over neighbours have one row for each of `STEPS`, and one column for each candidate.
    """

    def __init__(
        self, query: Query, perspective: Perspective, layout: Layout, count: int, skip: Ints
    ) -> None:
        """`skip` holds sorted positions that are not wanted."""
        self.query, self.perspective, self.layout = query, perspective, layout
        self.index = layout.index
        position = layout.position.values
        is_tail = skip - np.arange(len(skip)) == len(perspective.turn_ids) - len(skip)
        self._horizon = int(
            np.searchsorted(position, np.int32(len(perspective.turn_ids) - is_tail.sum()))
        )
        self.matches = Matches(query, layout, self._horizon)
        self.places = self._best_places(count, skip[~is_tail])
        self.positions: Ints = position[self.places]
        self.passages: Ints = layout.passage.values[self.places]
        self.offsets: Ints = layout.offset.values[self.places]

        around = self.places + STEPS
        self.around: Ints = np.minimum(np.maximum(around, 0), len(layout) - 1)
        self.around_positions: Ints = position.take(self.around)
        self.around_passages: Ints = layout.passage.values.take(self.around)
        sessions = perspective.sessions[self.around_positions]
        self.is_near: Mask = (around == self.around) & (sessions == sessions[NEIGHBOURS])
        self.turns_away: Ints = self.around_positions - self.positions
        self.words_away: Floats = np.abs(layout.offset.values[self.around] - self.offsets).astype(
            np.float32
        )

    def __len__(self) -> int:
        return len(self.places)

    @cached_property
    def direction(self) -> Floats | None:
        """The query's meaning, leaving out the speakers whom it names."""
        if not self.query.senses:
            return None
        weights = self.matches.weights * ~self.query.is_cast * 100.0
        return to_unit(np.rint(weights) @ self.word_vectors).astype(np.float32)

    @cached_property
    def word_vectors(self) -> Floats:
        return np.array([sense.vector for sense in self.query.senses], np.float32)

    @cached_property
    def shares(self) -> Floats:
        """For each step, candidate and query word: the share of its best match in that passage."""
        slots = np.zeros(len(self.layout), np.int32)
        slots[self.around.ravel()] = np.arange(1, self.around.size + 1)
        best = self.matches.best_in(slots[self.matches.places], self.around.size + 1)
        best[0] = 0
        return np.asarray(best.take(slots.take(self.around) * self.is_near, axis=0))

    def best(self, closeness: Floats | Mask) -> Floats:
        """For each candidate and query word: its best match nearby, scaled by how close it is."""
        # Repeated rather than broadcast: NumPy is slow over a last axis as short as a query.
        scale = np.repeat(closeness.astype(np.float32), self.matches.word_count, axis=1)
        best = (self.shares.reshape(scale.shape) * scale).max(axis=0)
        return np.asarray(best.reshape(self.shares.shape[1:]))

    @cached_property
    def in_turn(self) -> Floats:
        return self.best(self.turns_away == 0)

    @cached_property
    def nearby(self) -> Floats:
        return self.best(np.exp(self.words_away / -50))

    @cached_property
    def meanings(self) -> Floats:
        return np.asarray(self.index.meaning.values.take(self.passages, axis=0), np.float32)

    def has(self, trait: int, step: int = 0) -> Mask:
        """Whether each candidate's passage, or the one so many steps from it, has a trait."""
        return np.asarray(self._traits[NEIGHBOURS + step] & trait > 0)

    @cached_property
    def _traits(self) -> Ints:
        return np.asarray(self.index.traits.values.take(self.around_passages) * self.is_near)

    @cached_property
    def is_reply(self) -> Mask:
        """Whether each candidate opens the reply to a question."""
        return np.asarray(self.has(ASKS, -1) & (self.turns_away[NEIGHBOURS - 1] == -1))

    @cached_property
    def is_wanted(self) -> Mask:
        """`wanted_speaker` for each step and candidate."""
        return self.wanted_speaker(self.around_positions)

    def wanted_speaker(self, positions: Ints) -> Mask:
        """Whether each turn is by someone whom the query names, or by the viewer if it says "I"."""
        wanted, viewer = list(self.query.named), self.perspective.viewer
        if Intent.OWN_WORDS in self.query.intent and Intent.OTHERS_WORDS not in self.query.intent:
            wanted += [] if viewer.is_gm else [viewer]
        spoken = np.zeros(positions.shape, np.bool_)
        for character in wanted:
            spoken |= self.perspective.spoken_by(character, positions)
        return spoken

    def in_period(self, positions: Ints | slice) -> Floats:
        """1 inside the period that the query names, falling away outside it."""
        period, perspective = self.query.period, self.perspective
        assert period is not None
        if period.in_sessions:
            when, earliness = perspective.sessions[positions], 1
        else:  # People tell of a thing after it happens, so too early is worse than too late.
            seconds = perspective.audiences.register.seconds.values
            when, earliness = seconds[perspective.turn_ids[positions]], 2
        outside = np.maximum((period.start - when) * earliness, when - period.end).clip(0)
        return np.asarray(np.exp(-outside / period.slack), np.float32)

    def _best_places(self, count: int, skip: Ints) -> Ints:
        position = self.layout.position.values[: self._horizon]
        scores = self._rough_scores()
        if len(skip):
            scores[np.isin(position, skip, kind="table")] = 0
        shortlist = _top(scores, _SHORTLIST * count)
        boosted = scores[shortlist] * (1 + 0.3 * self.wanted_speaker(position[shortlist]))
        if self.direction is not None:
            boosted += self.cosines(shortlist).clip(0) * self.layout.heft.values[shortlist]
        shortlist = shortlist[np.argsort(-boosted, kind="stable")]
        _, firsts = np.unique(position[shortlist], return_index=True)
        return np.asarray(shortlist[np.sort(firsts)[:count]])

    def cosines(self, places: Ints | slice) -> Floats:
        assert self.direction is not None
        meanings = self.index.meaning.values.take(self.layout.passage.values[places], axis=0)
        return np.asarray(np.vecdot(meanings.astype(np.float32), self.direction) / UNIT**2)

    def _rough_scores(self) -> Floats:
        matches, layout, size = self.matches, self.layout, self._horizon
        strengths = matches.shares * matches.weights[matches.words]
        own = np.bincount(matches.places, strengths * np.where(matches.is_exact, 1, 0.7), size)
        own = own.astype(np.float32)
        stretches = matches.by_stretch[REACH - 1 :]
        near = np.maximum(stretches[:-1], stretches[1:]) @ matches.weights
        scores = own + near.take((layout.offset.values[:size] + STRETCH // 2) // STRETCH)
        scores[1:] += 0.4 * own[:-1]
        scores[:-1] += 0.2 * own[1:]
        if (
            self.direction is not None
            and size <= _SCANNED_BY_MEANING
            and not matches.is_exact.any()
        ):
            # The best of so many unrelated directions would come about this close.
            by_chance = math.sqrt(2 * math.log(size + 1) / len(self.direction))
            scores += (self.cosines(slice(size)) - by_chance).clip(0)
        if self.query.period:
            scores += 0.3 * self.in_period(slice(None)).take(layout.position.values[:size]).round(2)
        elif self.query.named and not len(matches.places):
            scores += self.wanted_speaker(layout.position.values[:size])
        return np.asarray(scores * layout.heft.values[:size])


def _top(scores: Floats, count: int) -> Ints:
    """Where the highest scores above zero are, in order of place. Of equals, the first and last."""
    # A sample's threshold spares a partition of the whole array.
    sample = np.sort(scores[::64])[-count // 32 :] if len(scores) > 32 * count else [0]
    places = np.flatnonzero(scores >= max(sample[0], 1e-9))
    if len(places) <= count:
        return places
    least = np.partition(scores[places], -count)[-count]
    above, level = places[scores[places] > least], places[scores[places] == least]
    spare = count - len(above)
    ends = [level[: (spare + 1) // 2], level[len(level) - spare // 2 :]]
    return np.sort(np.concatenate([above, *ends]))
