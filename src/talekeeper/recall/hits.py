"""Turning ranked candidates into hits: the excerpt that matters, and why it was found."""

import numpy as np

from talekeeper.column import Floats, Ints
from talekeeper.hit import Hit
from talekeeper.recall.candidates import NEIGHBOURS, Candidates
from talekeeper.recall.signals import was_asked

_SHOWN_WHOLE = 480
_LEAST_EXCERPT = 300
_SHORT_ANSWER = 120
_WORDS_CITED = 4
_WORTH_CITING = 0.15


def hits_from(found: Candidates, chosen: Ints, marks: Floats) -> list[Hit]:
    if not len(chosen):
        return []
    perspective = found.perspective
    # The best hit scores by how much of the query it covers, and the rest by how far they trail it.
    coverage = float(found.nearby[chosen[0]] @ found.matches.weights)
    hit_scores = np.sqrt(max(coverage, 0.05)) * np.exp((marks - marks[0]) / 4)
    asked, wanted = was_asked(found), found.wanted_speaker(found.positions[chosen])
    turns = [perspective.turn(position) for position in found.positions[chosen].tolist()]
    whens = perspective.how_long_ago_each([turn.id for turn in turns])
    hits = []
    for at, turn, when, score, is_wanted in zip(
        chosen.tolist(), turns, whens, hit_scores.clip(0, 1).tolist(), wanted.tolist(), strict=True
    ):
        answers, sources = None, (turn.id,)
        if asked[at] and len(turn.text) <= _SHORT_ANSWER:
            question = perspective.turn(int(found.positions[at]) - 1)
            start, end = found.index.span.values[found.layout.passage.values[found.places[at] - 1]]
            answers = f"{question.speaker}: {question.text[start:end].strip()}"
            sources = (question.id, turn.id)  # type: ignore[assignment]
        text, why = _excerpt(found, at, turn.text), _why(found, at, is_wanted)
        hits.append(
            Hit(
                "turn",
                turn.id,
                turn.key,
                text,
                round(score, 4),
                why,
                turn.speaker,
                turn.session,
                when,
                sources,
                answers,
            )
        )
    return hits


def _excerpt(found: Candidates, at: int, text: str) -> str:
    """A long turn's best passage, widened towards whichever side matches better."""
    if len(text) <= _SHOWN_WHOLE:
        return text
    inside = np.flatnonzero(found.is_near[:, at] & (found.turns_away[:, at] == 0))
    spans = found.index.span.values[found.layout.passage.values[found.around[:, at]]].tolist()
    strength = (found.shares[:, at] @ found.matches.weights).tolist()
    first = last = NEIGHBOURS
    while spans[last][1] - spans[first][0] < _LEAST_EXCERPT:
        sides = [step for step in (last + 1, first - 1) if inside[0] <= step <= inside[-1]]
        if not sides:
            break
        step = max(sides, key=strength.__getitem__)
        first, last = min(first, step), max(last, step)
    start, end = spans[first][0], spans[last][1]
    return f"{'… ' * (start > 0)}{text[start:end].strip()}{' …' * (end < len(text))}"


def _why(found: Candidates, at: int, is_wanted_speaker: bool) -> str:
    in_turn, nearby = found.in_turn[at].tolist(), found.nearby[at].tolist()
    groups: dict[str, list[str]] = {"mentions": [], "has words like": [], "comes near": []}
    for word in np.argsort(-found.nearby[at] * found.matches.weights, kind="stable")[
        :_WORDS_CITED
    ].tolist():
        if nearby[word] >= _WORTH_CITING:
            how = (
                "mentions"
                if in_turn[word] == 1
                else "has words like"
                if in_turn[word] >= _WORTH_CITING
                else "comes near"
            )
            groups[how].append(f'"{found.query.words[word]}"')
    reasons = [f"{how} {', '.join(words)}" for how, words in groups.items() if words]
    if is_wanted_speaker:
        reasons.append("said by someone asked about")
    if found.query.period and found.in_period(found.positions[at : at + 1])[0] > 0.5:
        reasons.append("from the time asked about")
    return "; ".join(reasons) or "close in meaning or in time"
