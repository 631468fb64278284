"""Recall over threads."""

from talekeeper.cast.perspective import Perspective
from talekeeper.hit import Hit


def thread_hits(perspective: Perspective, query: str, limit: int) -> list[Hit]:
    return []
