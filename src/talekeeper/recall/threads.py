"""Recall over threads. Heat does not filter and barely ranks: a cold memory still answers."""

import numpy as np

from talekeeper.cast.perspective import Perspective
from talekeeper.hit import Hit
from talekeeper.threads import tags
from talekeeper.threads.kinds import Status
from talekeeper.threads.memory import Memory
from talekeeper.threads.retrieval import overlap, top
from talekeeper.threads.shelf import Fact
from talekeeper.threads.vocabulary import telling_terms

_LEAST_SHARE = 0.3
_OF_HEAT = 0.02
_OUTDATED = 0.85
_LABELS = {
    Status.CLOSED: "Settled",
    Status.SUPERSEDED: "No longer so",
    Status.CONTRADICTED: "Contradicted",
    Status.CANDIDATE: "Not confirmed",
}


def thread_hits(perspective: Perspective, query: str, limit: int) -> list[Hit]:
    memory = Memory.of(perspective)
    terms = dict.fromkeys(telling_terms(query, memory.language) or memory.language.terms(query))
    if not any(map(memory.shelf.count, terms)):
        return []
    held, whole = overlap(memory, terms)
    share = held / whole
    if not (matches := share >= _LEAST_SHARE).any():
        return []
    outdated = memory.mask(map(tags.in_status, (Status.SUPERSEDED, Status.CONTRADICTED)))
    scores = share * np.where(outdated, _OUTDATED, 1) * (1 - _OF_HEAT * (1 - memory.heat / 100))
    return [
        thread_hit(memory, index, f"shares {share[index]:.0%} of the query", float(scores[index]))
        for index in top(scores, matches, limit)
    ]


def thread_hit(memory: Memory, index: int, why: str, score: float = 1.0) -> Hit:
    record, perspective = memory.records[index], memory.perspective
    label, by = _LABELS.get(record.status), record.draft.by
    speaker = by and perspective.roster.find(by)
    return Hit(
        kind="thread",
        id=record.id,
        key=record.draft.key,
        text=f"{label}: {record.text}" if label else record.text,
        score=round(min(score, 1.0), 4),
        why=f"{why}; heat {memory.heat[index]:.0f}",
        speaker=speaker.name if speaker else by,
        session=int(perspective.sessions_at(memory.facts[Fact.MADE_AT, index : index + 1])[0]),
        when=perspective.how_long_ago(record.made_at),
        turns=tuple(turn for turn in record.source.turns if perspective.known[turn]),
    )
