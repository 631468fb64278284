"""When runs fall due: each Monday, and on the first of each month, at midnight UTC."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta
from itertools import takewhile
from typing import NamedTuple

import sqlalchemy as sa

from talekeeper.cast.story import Story
from talekeeper.journal.database import Database
from talekeeper.journal.schema import campaigns
from talekeeper.trends.course import course_of
from talekeeper.trends.entries import Consent
from talekeeper.trends.subjects import consents

_SETTING = "trends_due"
_FURTHEST_BACK = timedelta(days=30 * 365)
"""A mistyped year must not cost a hundred thousand runs."""


class Slot(NamedTuple):
    at: datetime
    monthly: bool


def slots_due(story: Story, subject: Consent, now: datetime, *, from_the_start: bool) -> list[Slot]:
    after = _covered_until(story, subject, from_the_start)
    if now - after > _FURTHEST_BACK:
        after = now - _FURTHEST_BACK
    return list(takewhile(lambda slot: slot.at <= now, _slots(story, subject, after)))


def note_next_run(story: Story) -> None:
    """Keep the time of the next run in the campaign's row, where it is read without the journal."""
    subjects = [each for each in consents(story.journal) if each.active]
    times = [next(_slots(story, each, _covered_until(story, each, False))).at for each in subjects]
    note = {"at": min(times).isoformat(), "branch": story.branch.name} if times else None
    if note != story.journal.settings.get(_SETTING):
        story.journal.configure(_SETTING, note)


def campaigns_due(database: Database, now: datetime) -> list[str]:
    """Those whose next run has come, or whose play has moved to a branch that may be behind."""
    query = sa.select(campaigns.c.name, campaigns.c.latest_branch, campaigns.c.settings).where(
        campaigns.c.settings.contains(_SETTING)
    )
    with database.connect() as connection:
        rows = connection.execute(query).all()
    return sorted(
        name
        for name, branch, settings in rows
        if (note := json.loads(settings).get(_SETTING))
        and (note["branch"] != branch or datetime.fromisoformat(note["at"]) <= now)
    )


def _covered_until(story: Story, subject: Consent, from_the_start: bool) -> datetime:
    course = course_of(story.branch.path, subject, story.policy.trends)
    if course.runs and not from_the_start:
        return course.runs[-1].as_of
    # Just before, so that an episode dated midnight on a Monday has that Monday's run.
    starts = [each.at - timedelta(seconds=1) for each in course.episodes.values()]
    return min(
        [subject.at, *starts, *(run.as_of - timedelta(seconds=1) for run in course.runs[:1])]
    )


def _slots(story: Story, subject: Consent, after: datetime) -> Iterator[Slot]:
    has_monthly = story.policy.trends.named(subject.profile).monthly
    day = datetime.combine(after.astimezone(UTC).date(), time(), UTC)
    while True:
        day += timedelta(days=1)
        is_monthly = has_monthly and day.day == 1
        if is_monthly or day.weekday() == 0:
            yield Slot(day, is_monthly)
