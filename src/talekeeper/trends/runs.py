"""Weekly and monthly runs. Each function here runs inside `journal.writing()`."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from talekeeper.cast.story import Story
from talekeeper.trends import schedule
from talekeeper.trends.course import course_of
from talekeeper.trends.entries import Consent, Run
from talekeeper.trends.schedule import Slot
from talekeeper.trends.subjects import consents
from talekeeper.trends.turns import unread_episodes


@dataclass(frozen=True)
class RunReport:
    """One run for one subject."""

    subject: str
    as_of: datetime
    monthly: bool
    updated: tuple[str, ...]
    """The signals that it wrote, such as `body.fatigue`. Those that only faded are not listed."""


def run(story: Story, as_of: datetime, *, monthly: bool) -> list[RunReport]:
    """One run for each subject. A subject whom a later run has reached is left as they are."""
    reports = []
    for subject in _active(story):
        consolidates = monthly and story.policy.trends.named(subject.profile).monthly
        reports += _make(story, subject, [Slot(as_of.astimezone(UTC), consolidates)])
    return reports


def catch_up(story: Story, now: datetime, *, replay: bool) -> list[RunReport]:
    """Every run that the calendar has called for. With `replay`, all since the first episode."""
    reports = []
    for subject in _active(story):
        slots = schedule.slots_due(story, subject, now, from_the_start=replay)
        reports += _make(story, subject, slots, restart=replay)
    return reports


def _active(story: Story) -> list[Consent]:
    return [each for each in consents(story.journal) if each.active]


def _make(
    story: Story, subject: Consent, slots: Sequence[Slot], *, restart: bool = False
) -> list[RunReport]:
    policy = story.policy.trends
    runs = course_of(story.branch.path, subject, policy).runs
    last = runs[-1] if runs and not restart else None
    if not slots or (last and slots[0].at < last.as_of):
        return []
    episodes = unread_episodes(story, subject, slots[0].at, slots[-1].at, afresh=restart)
    story.branch.append(episodes)
    course = course_of(story.branch.path, subject, policy)
    if last and last.as_of == slots[-1].at and last.monthly >= slots[-1].monthly:
        window_days = policy.named(subject.profile).window_days
        if not course.has_news(last.as_of.timestamp(), window_days):
            return []
    story.branch.append(
        Run(
            subject=subject.subject,
            character=subject.character,
            to=(),
            as_of=slot.at,
            profile=subject.profile,
            monthly=slot.monthly,
            restart=restart and slot is slots[0],
        )
        for slot in slots
    )
    course = course_of(story.branch.path, subject, policy)
    first = len(course.runs) - len(slots)
    updated: list[list[str]] = [[] for _ in slots]
    for topic, updates in sorted(course.updates.items()):
        for update in updates[-len(slots) :]:
            if update.run >= first:
                updated[update.run - first].append(".".join(topic))
    return [
        RunReport(subject.subject, slot.at, slot.monthly, tuple(names))
        for slot, names in zip(slots, updated, strict=True)
    ]
