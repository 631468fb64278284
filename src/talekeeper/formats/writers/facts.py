"""A viewer's threads, in the form that a reader of a chronicle or a lorebook needs."""

from dataclasses import dataclass

from talekeeper.cast.perspective import Perspective


@dataclass(frozen=True)
class Fact:
    title: str
    text: str
    people: tuple[str, ...]
    places: tuple[str, ...]
    keywords: tuple[str, ...]
    known_to: tuple[str, ...] | None
    holds: bool
    is_open: bool
    is_constant: bool


def facts_of(perspective: Perspective) -> list[Fact]:
    return []
