"""What the ranker weighs. Each signal is one number for each candidate, and has a reason."""

import numpy as np

from talekeeper.cast.entries import GM
from talekeeper.cast.perspective import Perspective
from talekeeper.column import Floats, Ints, Mask, joined
from talekeeper.recall import passages
from talekeeper.recall.candidates import NEIGHBOURS, STEPS, Candidates
from talekeeper.recall.matches import REACH, STRETCH
from talekeeper.recall.query import Intent
from talekeeper.recall.vectors import UNIT, dots

Signals = dict[str, Floats | Ints | Mask]

_STRETCH_STEPS = np.arange(-REACH, REACH + 1)[:, None]
_CHAPTER = 4_096
_LEADERS = 5
_CLOSE_ENOUGH = 0.5


def signals(found: Candidates) -> Signals:
    """A signal that does not apply to this query is left out, which is the same as all zeros."""
    close = _close_words(found)
    lead = close["in_turn"] + close["nearby"] + 0.3 * found.is_wanted[NEIGHBOURS]
    content = _Content(found)
    return {
        **close,
        **_far_words(found),
        **_session(found),
        **_speakers(found),
        **_answer_shape(found, lead),
        **content.signals(lead),
        **_meaning(found, content),
    }


def _close_words(found: Candidates) -> Signals:
    """How much of the query is in the passage, its turn and the hundred words around it."""
    weights, own = found.matches.weights, found.shares[NEIGHBOURS]
    earlier = found.best((STEPS < 0) * np.exp(found.words_away / -80))
    by_step = found.shares @ weights
    is_name = found.query.is_cast | found.layout.is_name(found.query.terms)
    return {
        "in_turn": found.in_turn @ weights,
        # A turn that brings a subject up says more of it than those that go along.
        "brings_up": (found.in_turn - earlier).clip(0) @ weights,
        "name_in_turn": found.in_turn @ (weights * (is_name & ~found.query.is_cast)),
        "nearby": found.nearby @ weights,
        # What is said of a thing mostly comes with or after its naming.
        "leading_up": np.maximum(earlier, own) @ weights,
        "previous_turn": (found.turns_away[NEIGHBOURS - 1] == -1) * by_step[NEIGHBOURS - 1],
        "question_before": found.is_reply * by_step[NEIGHBOURS - 1],
        "density": (by_step * np.exp(found.words_away / -80)).sum(axis=0),
        # "He" or "she", soon after a name that the query holds.
        "pronoun": found.has(passages.THIRD_PERSON)
        * ((earlier - own).clip(0) @ (weights * is_name)),
    }


def _far_words(found: Candidates) -> Signals:
    """How much of the query is within some hundreds, and some thousands, of words."""
    matches, weights = found.matches, found.matches.weights
    stretch = found.offsets // STRETCH + _STRETCH_STEPS
    shares = matches.by_stretch.take(stretch + REACH, axis=0)
    away = (
        (np.abs((stretch + 0.5) * STRETCH - found.offsets) - STRETCH / 2).clip(0).astype(np.float32)
    )
    wide = (shares * np.exp(away / -1200)[:, :, None]).max(axis=0)
    middle = slice(REACH - 4, REACH + 5)
    is_name = found.layout.is_name(found.query.terms) & ~found.query.is_cast
    offsets = found.layout.offset.values
    chapters = matches.best_in(offsets[matches.places] // _CHAPTER + 1, offsets[-1] // _CHAPTER + 3)
    chapter = (found.offsets + _CHAPTER // 2) // _CHAPTER
    return {
        "within_300": (shares[middle] * np.exp(away[middle] / -250)[:, :, None]).max(axis=0)
        @ weights,
        "within_1000": wide @ weights,
        "within_10000": np.maximum(chapters[chapter], chapters[chapter + 1]) @ weights,
        "name_around": wide @ (weights * is_name),
    }


def _session_starts(perspective: Perspective) -> Ints:
    return joined(0, np.flatnonzero(np.diff(perspective.sessions)) + 1).astype(np.int32)


def _session(found: Candidates) -> Signals:
    """The BM25 score of the whole session, and how near its start, where news is told."""
    matches, layout = found.matches, found.layout
    starts = found.perspective.derived(_session_starts)
    first_places = np.searchsorted(layout.position.values, starts)
    session_of = np.repeat(np.arange(len(starts)), np.diff(first_places, append=len(layout)))
    lengths = np.diff(joined(0, layout.offset.values)[joined(first_places, len(layout))])
    cells = session_of[matches.places] * matches.word_count + matches.words
    strengths = matches.shares * np.where(matches.is_exact, 1, 0.3)
    counts = np.bincount(cells, strengths, len(starts) * matches.word_count).reshape(
        len(starts), -1
    )
    rarity = np.log((len(starts) + 1) / ((counts >= 1).sum(axis=0) + 0.5)) * ~found.query.is_cast
    scores = counts / (counts + 1.5 * (0.25 + 0.75 * lengths / lengths.mean())[:, None]) @ rarity
    session = session_of[found.places]
    return {
        "session": scores[session] / max(scores.max(), 1e-6),
        "session_start": 1 / (1 + 0.3 * (found.positions - starts[session])),
    }


def _speakers(found: Candidates) -> Signals:
    query, perspective = found.query, found.perspective
    wanted = found.is_wanted & found.is_near
    speaks = wanted[NEIGHBOURS]
    result: Signals = {
        "speaker": speaks,
        "speaker_near": (wanted * np.exp(found.words_away / -60)).max(axis=0),
        "speaker_tells_of_self": speaks & found.has(passages.FIRST_PERSON),
        "tells_own_past": found.has(passages.OWN_PAST),
        "narration": perspective.spoken_by(perspective.roster.character(GM), found.positions),
    }
    if query.named:  # The first one named is usually whom the question is about.
        result["subject"] = perspective.spoken_by(query.named[0], found.positions)
    elif Intent.OTHERS_WORDS in query.intent:
        result["not_viewer"] = ~perspective.spoken_by(perspective.viewer, found.positions)
    else:
        result["viewer"] = speaks
    return result


def _answer_shape(found: Candidates, lead: Floats) -> Signals:
    """Whether the passage is the kind of thing that the query asks for."""
    intent = found.query.intent
    result: Signals = {
        "asks": found.has(passages.ASKS),
        "replies": found.is_reply,
        "quotes": found.has(passages.QUOTE),
        "first_person": found.has(passages.FIRST_PERSON),
        "third_person": found.has(passages.THIRD_PERSON),
    }
    if found.query.period:
        result["in_period"] = found.in_period(found.positions)
    if Intent.WHEN in intent:
        result["tells_when"] = found.has(passages.TIME)
    if Intent.AMOUNT in intent:
        result["tells_amount"] = found.has(passages.NUMBER)
    if (Intent.FIRST in intent) != (Intent.LATEST in intent):
        strong = np.flatnonzero(lead >= 0.75 * lead.max())
        strong = strong[np.argsort(found.places[strong] * (1 if Intent.FIRST in intent else -1))]
        result["first_or_latest"] = np.bincount(
            strong, 1 / (1 + np.arange(len(strong))), len(found)
        )
    return result


class _Content:
    """The candidates' own terms, one after another."""

    def __init__(self, found: Candidates) -> None:
        self.found = found
        self.where, self.counts = found.index.contents(found.passages)
        self.terms = found.index.passage_terms.values[self.where]
        self.owners = np.repeat(np.arange(len(found)), self.counts)
        self.rarity = found.layout.rarity(self.terms) / found.layout.top_rarity

    def total(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.owners, values, len(self.found)), np.float32)

    def greatest(self, values: Floats) -> Floats:
        best = np.zeros((len(self.found), *values.shape[1:]), np.float32)
        best[self.counts > 0] = np.maximum.reduceat(
            values, (np.cumsum(self.counts) - self.counts)[self.counts > 0]
        )
        return best

    def signals(self, lead: Floats) -> Signals:
        """How much each says that is rare or new, and what it shares with the best others."""
        found, terms, rarity = self.found, self.terms, self.rarity
        layout, query = found.layout, found.query
        word_of = np.full(len(layout.frequency), -2, np.int8)
        word_of[query.terms] = np.arange(len(query.terms))
        word_of[0] = -2
        word = word_of[terms]
        follows = joined(False, (word[1:] == word[:-1] + 1) & (np.diff(self.owners) == 0))
        other_names = rarity * found.index.is_proper.values[self.where] * (word < 0)

        leaders = np.argsort(-lead, kind="stable")[:_LEADERS]
        votes = np.zeros(len(found), np.float32)
        votes[leaders] = np.exp(2 * (lead[leaders] - lead.max()))
        own_votes = (votes / votes.sum())[self.owners]
        backing = np.bincount(terms, own_votes)[terms] - own_votes
        novelty = layout.novelty.values[found.around] * found.is_near
        result: Signals = {
            "phrase": self.total(follows * joined(found.matches.weights, [0, 0])[word]),
            "rarest_word": self.greatest(rarity),
            "substance": np.log1p(self.total(rarity)),
            "new_words": np.log1p(novelty[NEIGHBOURS], dtype=np.float32),
            "new_words_nearby": np.log1p((novelty * np.exp(found.words_away / -80)).sum(axis=0)),
            "turn_length": np.log((found.is_near & (found.turns_away == 0)).sum(axis=0)),
            "shares_with_best": np.log1p(8 * self.total(backing * rarity * (word < 0))),
            # The second hop: a name in the best hits leads to what else is said of it.
            "name_from_best": np.log1p(8 * self.total(backing * other_names)),
        }
        if Intent.NAME in query.intent:
            result["tells_name"] = np.log1p(8 * self.total(other_names))
        return result


def _meaning(found: Candidates, content: _Content) -> Signals:
    """Closeness by static vectors, which reaches further than each word's list of similar ones."""
    direction, index = found.direction, found.index
    topic = found.matches.weights * ~found.query.is_cast
    if direction is None:
        return {"closest_words": _CLOSE_ENOUGH * found.shares[NEIGHBOURS] @ topic}
    rows = slice(NEIGHBOURS - 2, NEIGHBOURS + 3)
    around = found.around_passages[rows]
    vectors = index.meaning.values.take(around, axis=0).astype(np.float32)
    size = np.sqrt(index.length.values[around], dtype=np.float32) * found.is_near[rows]
    blends = np.stack([size * (found.turns_away[rows] == 0), size]).transpose(
        2, 0, 1
    ) @ vectors.transpose(1, 0, 2)
    cosines = blends @ direction / UNIT / np.sqrt(np.einsum("cbd,cbd->cb", blends, blends)).clip(1)

    distinct, which = np.unique(content.terms, return_inverse=True)
    terms, words = (
        index.term_vectors.values.take(distinct, axis=0).astype(np.float32),
        found.word_vectors,
    )
    lengths = [np.sqrt(np.einsum("td,td->t", each, each)).clip(1) for each in (terms, words)]
    closest = content.greatest((dots(terms, words) / np.outer(*lengths)).take(which, axis=0))
    closest = np.maximum(closest, found.shares[NEIGHBOURS] == 1)
    return {
        "turn_meaning": cosines[:, 0],
        "passage_meaning": vectors[2] @ direction / UNIT**2,
        "surrounding_meaning": cosines[:, 1],
        "question_meaning": found.is_reply * (vectors[1] @ direction) / UNIT**2,
        "closest_words": closest.clip(0, _CLOSE_ENOUGH) @ topic,
    }
