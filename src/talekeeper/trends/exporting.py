"""All that is held on one subject, for them to take away."""

from typing import Any

import msgspec

from talekeeper.cast.story import Story
from talekeeper.trends.consenting import held_on
from talekeeper.trends.course import course_of
from talekeeper.trends.entries import Consent, Episode, Run
from talekeeper.trends.reflection import reflect
from talekeeper.trends.subjects import subject_from


def exported(story: Story, subject: Consent) -> dict[str, Any]:
    """The episodes and runs of every branch, and the state on this one, as JSON's own types."""
    policy = story.policy.trends
    held = {entry.ref: entry for entry in held_on(story.journal, subject)}.values()
    course = course_of(story.branch.path, subject, policy)
    document = {
        "subject": subject_from(subject),
        "choices": [
            {"at": each.at, **msgspec.to_builtins(subject_from(each))}
            for each in held
            if isinstance(each, Consent)
        ],
        "signals": [
            {**msgspec.to_builtins(signal), "episode_ts": each.at, "entry_id": each.key}
            for each in held
            if isinstance(each, Episode)
            for signal in each.signals
        ],
        "runs": [
            {"as_of": each.as_of, "profile": each.profile, "monthly": each.monthly}
            for each in held
            if isinstance(each, Run)
        ],
        "state": reflect(subject.subject, course, policy).state(),
    }
    plain: dict[str, Any] = msgspec.to_builtins(document)
    return plain
