"""Recall over ledgers."""

from talekeeper.cast.perspective import Perspective
from talekeeper.hit import Hit


def ledger_hits(perspective: Perspective, query: str, limit: int) -> list[Hit]:
    return []
