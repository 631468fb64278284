"""Recall over ledgers and lore."""

from talekeeper.cast.perspective import Perspective
from talekeeper.hit import Hit
from talekeeper.ledgers.book import Book, Standing
from talekeeper.ledgers.lore import Passage, Shelf
from talekeeper.ledgers.reading import turns
from talekeeper.ledgers.search import BlockIndex

_LEAST_SHARE = 0.15


def ledger_hits(perspective: Perspective, query: str, limit: int) -> list[Hit]:
    hits = [
        block_hit(perspective, block, score, f"shares words with the query, in {block.ledger}")
        for block, score in BlockIndex.of(Book.of(perspective)).best(query, limit)
    ]
    hits += [
        lore_hit(passage, score, f"shares words with the query, in {passage.entry.name}")
        for passage, score in Shelf.of(perspective).best(query, limit)
    ]
    return sorted((h for h in hits if h.score >= _LEAST_SHARE), key=lambda h: -h.score)[:limit]


def block_hit(perspective: Perspective, block: Standing, score: float, why: str) -> Hit:
    return Hit(
        "ledger", block.id, None, block.text, score, why, turns=turns(perspective, block.change)
    )


def lore_hit(passage: Passage, score: float, why: str) -> Hit:
    return Hit("lore", passage.id, None, passage.text, score, why)
