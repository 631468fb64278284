"""Doing a campaign's jobs one at a time, under its lease."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Protocol

import numpy as np

from talekeeper.architect.asking import Asker
from talekeeper.architect.backlog import Backlog, Batch
from talekeeper.architect.compressing import compressions
from talekeeper.architect.jobs import Job
from talekeeper.architect.models import ModelError
from talekeeper.architect.notes import Failed
from talekeeper.architect.reading import Reading
from talekeeper.architect.rolling import session_roll_ups, story_roll_ups
from talekeeper.cast.roster import Character
from talekeeper.cast.story import Story
from talekeeper.context.privacy import watched
from talekeeper.journal.entries import ErasedNote
from talekeeper.journal.journal import Journal
from talekeeper.journal.leases import Lease, Spent, spend
from talekeeper.ledgers import company
from talekeeper.ledgers.book import Book
from talekeeper.ledgers.search import BlockIndex
from talekeeper.threads.memory import Memory

_LEASE_POLL_SECONDS = 0.2
_GIVE_WAY_SECONDS = 0.001
"""Locks are not fair. Without a pause, this thread would take it again before one that waits."""
_CHANGES_A_STEP = 400


class Keeper(Protocol):
    """A handle on a campaign."""

    def reading(self) -> AbstractContextManager[Story]: ...

    def writing(self, *, cause: int | None = None) -> AbstractContextManager[Story]: ...


class Scope(Enum):
    DUE = auto()
    """What play has made due, unless it has failed before."""
    FAILED = auto()
    ALL = auto()


@dataclass(frozen=True)
class Done:
    job: Job
    error: ModelError | None


class _LookedAt(dict[str, object]):
    """For each branch, how it stood when it last had no later jobs."""

    def __init__(self, journal: Journal) -> None:
        super().__init__()


def later_jobs(story: Story) -> Iterator[Job]:
    """The jobs that build on what has been read, each once."""
    gm = story.perspective()
    viewers = (
        [gm, *company.perspectives(story, gm.derived(watched))] if len(gm.journal.notes) > 1 else []
    )
    kinds = (session_roll_ups, story_roll_ups)
    seen = set()
    for job in (job for kind in kinds for viewer in viewers for job in kind(viewer)):
        if job.key not in seen:
            seen.add(job.key)
            yield job
    yield from compressions(gm)


class Work:
    """One run. It plans each job afresh, so it follows whatever is played meanwhile."""

    def __init__(self, keeper: Keeper, journal: Journal, asker: Asker, scope: Scope) -> None:
        self.keeper = keeper
        self._journal = journal
        self._asker = asker
        self._scope = scope
        with keeper.reading() as story:
            # Failures from before this run are tried again, unless it is the background's.
            self._first_note = 0 if scope is Scope.DUE else len(story.journal.notes)

    def run(self, is_wanted: Callable[[], bool] = lambda: True) -> Iterator[Done]:
        self._asker.is_wanted = is_wanted
        lease = Lease(self._journal)
        with self.keeper.reading() as story:
            if (first := self._next(story)) is None:
                return
            hearers = None
            if isinstance(first, Batch):
                turn_ids = story.perspective().turn_ids[first.positions]
                hearers = company.hearers(story, turn_ids.tolist())
        if hearers is not None:
            self._prepare(hearers)
        while is_wanted():
            time.sleep(_GIVE_WAY_SECONDS)
            with self.keeper.reading() as story:
                job, notes = self._planned(story), len(self._journal.notes)
            if job is None:
                return
            if not lease.take():
                time.sleep(_LEASE_POLL_SECONDS)
                continue
            with lease.kept():
                with self.keeper.reading() as story:
                    # Another worker may have done it just before giving up the lease.
                    job = job if len(self._journal.notes) == notes else self._planned(story)
                done = self._do(job, lease, is_wanted) if job else None
            if done:
                yield done

    def _prepare(self, hearers: list[Character]) -> None:
        """Build what a reading is shown, which is slow the first time in a long campaign. The
        campaign is let go between small steps, so that a turn never waits for the whole."""
        is_ready = False
        while not is_ready:
            time.sleep(_GIVE_WAY_SECONDS)
            with self.keeper.reading() as story:
                book, is_ready = Book.towards(company.perspectives(story, hearers), _CHANGES_A_STEP)
                BlockIndex.of(book)
        time.sleep(_GIVE_WAY_SECONDS)
        with self.keeper.reading() as story:
            Memory.of(company.perspectives(story, hearers)[0])

    def _planned(self, story: Story) -> Job | None:
        found = self._next(story)
        return Reading(story, found) if isinstance(found, Batch) else found

    def _next(self, story: Story) -> Batch | Job | None:
        gm = story.perspective()
        backlog = gm.derived(Backlog)
        failed_before = (backlog.failures > 0) & (backlog.failures < self._first_note)
        untried = backlog.unread & (backlog.failures == 0)
        wanted = failed_before | untried if self._scope is Scope.ALL else failed_before
        batches = (
            backlog.due() if self._scope is Scope.DUE else backlog.batches(np.flatnonzero(wanted))
        )
        if batch := next(batches, None):
            return batch
        # Looking for later jobs costs a view for each viewer, and a mere turn never makes one due.
        looked_at = self._journal.view(_LookedAt)
        state = (len(self._journal.notes), len(self._journal.erased), gm.session, backlog.closed)
        if self._scope is Scope.DUE and looked_at.get(story.branch.name) == state:
            return None
        failures = {note.key: note.id for note in gm.notes(Failed)}
        for job in later_jobs(story):
            if job.key in failures:
                if failures[job.key] < self._first_note:
                    return job
            elif self._scope is Scope.ALL or (self._scope is Scope.DUE and job.is_asked_for):
                return job
        if self._scope is Scope.DUE:
            looked_at[story.branch.name] = state
        return None

    def _do(self, job: Job, lease: Lease, is_wanted: Callable[[], bool]) -> Done | None:
        answer: Any = None
        error = None
        try:
            answer = self._asker.ask(job.question) if job.question else None
        except ModelError as raised:
            if not is_wanted():
                return None
            error = raised
        with self.keeper.writing() as story, self._journal.writing() as connection:
            if not lease.is_mine(connection) or not _still_stands(story, job):
                return None
            error = error or _stored(story, job, answer)
            if error:
                at = story.branch.clock().isoformat()
                self._journal.add_note(
                    Failed(
                        **job.grounds,
                        job=job.name,
                        key=job.key,
                        reason=str(error),
                        at=at,
                        covers=job.covers,
                    )
                )
        if job.dropped:
            spend(self._journal, Spent(dropped=job.dropped))
        return Done(job, error)


def _stored(story: Story, job: Job, answer: object) -> ModelError | None:
    try:
        job.store(story, answer)
    except ModelError as error:
        return error
    return None


def _still_stands(story: Story, job: Job) -> bool:
    """Whether what the model read was neither rewound nor erased while it thought."""
    journal, path, grounds = story.journal, story.branch.path, job.grounds
    refs = (grounds["anchor"], *grounds["read"])
    if not all(ref < len(journal.entries) and path.find(ref) for ref in refs):
        return False
    is_erased = any(journal.entries[ref].erased for ref in grounds["read"])
    return not is_erased and not any(
        isinstance(journal.notes[n], ErasedNote) for n in grounds["built_on"]
    )
