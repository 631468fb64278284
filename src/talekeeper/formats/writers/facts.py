"""A viewer's threads, in the form that a chronicle and a lorebook need."""

from dataclasses import dataclass

from talekeeper.cast.perspective import Perspective
from talekeeper.threads.kinds import (
    FOR_THE_TABLE,
    INTRODUCTIONS,
    LASTING,
    Category,
    EntityKind,
    Flag,
    Status,
)
from talekeeper.threads.listing import Selection, select
from talekeeper.threads.memory import Memory
from talekeeper.threads.thread import Thread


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
    """Oldest first. Safety limits and feedback are the players' own, and stay out of the story."""
    threads = select(Memory.of(perspective), Selection(originals=True))
    return [
        _fact(thread)
        for thread in sorted(threads, key=lambda thread: (thread.session, thread.at))
        if thread.status not in (Status.CANDIDATE, Status.IRRELEVANT)
        and thread.subcategory not in LASTING | INTRODUCTIONS
        and not thread.originals
    ]


def _fact(thread: Thread) -> Fact:
    def named(kind: EntityKind, also: str | None) -> tuple[str, ...]:
        names = (each.name for each in thread.entities if each.kind == kind)
        return tuple(dict.fromkeys(filter(None, (*names, also))))

    is_repeated = thread.details.startswith(thread.summary.rstrip("….")) or not thread.details
    text = (
        (thread.details or thread.summary) if is_repeated else f"{thread.summary} {thread.details}"
    )
    is_rule = thread.category == Category.CORE or thread.subcategory in FOR_THE_TABLE
    return Fact(
        title=thread.summary,
        # A captured thread is in its speaker's own words, so "I" needs its owner.
        text=text if thread.by is None or text.startswith(thread.by) else f"{thread.by}: {text}",
        people=named(EntityKind.PERSON, thread.by),
        places=named(EntityKind.PLACE, thread.place),
        keywords=tuple(dict.fromkeys([*(each.name for each in thread.entities), *thread.keywords])),
        known_to=thread.known_to,
        holds=thread.status.holds,
        is_open=thread.status == Status.OPEN,
        is_constant=is_rule or Flag.PINNED in thread.flags,
    )
