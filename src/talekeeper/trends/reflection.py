"""Reading trends. This imports nothing that writes, and what it returns holds only values."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from datetime import UTC, datetime
from math import ceil
from typing import TypedDict

from talekeeper.cast.story_time import counted
from talekeeper.policy.trends import TrendPolicy
from talekeeper.trends.course import Course
from talekeeper.trends.measures import DAY, Direction, Volatility, faded, measured
from talekeeper.trends.signals import Dimension, Topic

_COMPARED = {
    Direction.UP: "higher than usual",
    Direction.DOWN: "lower than usual",
    Direction.STABLE: "about as usual",
    Direction.VOLATILE: "up and down",
}


class Window(TypedDict):
    start: str
    end: str


class SignalState(TypedDict):
    direction: Direction
    volatility: Volatility
    confidence: float
    observed_over_days: int
    window: Window
    last_episode_at: str
    last_updated_at: str


State = dict[str, dict[str, SignalState]]


@dataclass(frozen=True, slots=True)
class Trend:
    """One signal, as a run left it."""

    dimension: Dimension
    signal_key: str
    direction: Direction
    volatility: Volatility
    confidence: float
    slope: float
    episodes: int
    observed_over_days: int
    first_episode_at: datetime
    last_episode_at: datetime
    last_updated_at: datetime
    stale: bool
    """Whether it has gone without an episode for long enough to fade."""

    def line(self) -> str:
        """A sentence made of fixed words, which says how and never why."""
        return (
            f"{self.signal_key.replace('_', ' ').capitalize()} has been "
            f"{_COMPARED[self.direction]} over {counted(self.observed_over_days, 'day')}, "
            f"up to {self.last_episode_at.date()}."
        )


@dataclass(frozen=True, slots=True)
class Point:
    """One signal at one run, for a chart."""

    at: datetime
    direction: Direction
    volatility: Volatility
    confidence: float
    slope: float
    """The mean polarity of its episodes, from -1 to 1."""
    episodes: int
    stale: bool


@dataclass(frozen=True, slots=True)
class Reflection:
    """A subject's trends as of their last run."""

    subject: str
    as_of: datetime | None
    trends: tuple[Trend, ...]
    confident: tuple[Trend, ...]
    """The trends that are worth putting into words, surest first."""

    def lines(self) -> list[str]:
        return [trend.line() for trend in self.confident]

    def state(self) -> State:
        state: State = {}
        for trend in self.trends:
            start, end = trend.first_episode_at.isoformat(), trend.last_episode_at.isoformat()
            state.setdefault(trend.dimension.value, {})[trend.signal_key] = SignalState(
                direction=trend.direction,
                volatility=trend.volatility,
                confidence=trend.confidence,
                observed_over_days=trend.observed_over_days,
                window=Window(start=start, end=end),
                last_episode_at=end,
                last_updated_at=trend.last_updated_at.isoformat(),
            )
        return state


def reflect(subject: str, course: Course, policy: TrendPolicy) -> Reflection:
    topics = sorted(course.updates, key=lambda topic: ([*Dimension].index(topic[0]), topic[1]))
    trends = tuple(_trend(course, topic, len(course.runs) - 1, policy) for topic in topics)
    sure = (each for each in trends if each.confidence >= policy.confident and not each.stale)
    confident = tuple(sorted(sure, key=lambda trend: -trend.confidence))
    return Reflection(subject, course.runs[-1].as_of if course.runs else None, trends, confident)


def history(course: Course, topic: Topic, policy: TrendPolicy, last: int | None) -> list[Point]:
    """A point for each time at which there was a run, since the signal first counted."""
    if topic not in course.updates:
        return []
    since = range(course.updates[topic][0].run, len(course.runs))
    runs = [*{course.runs[run].as_of: run for run in since}.items()]
    points = []
    for at, run in runs if last is None else runs[-last:]:
        then = _trend(course, topic, run, policy)
        measures = (then.direction, then.volatility, then.confidence, then.slope)
        points.append(Point(at, *measures, then.episodes, then.stale))
    return points


def _trend(course: Course, topic: Topic, run: int, policy: TrendPolicy) -> Trend:
    updates = course.updates[topic]
    update = updates[bisect_right(updates, run, key=lambda each: each.run) - 1]
    first, last = update.evidence[0].seconds, update.evidence[-1].seconds
    profile = policy.named(course.runs[update.run].profile)
    measure = measured(update.evidence, profile, policy)
    idle_days = int((course.runs[run].as_of.timestamp() - last) // DAY)
    is_stale, written = idle_days > profile.fade_after_days, update.run
    if is_stale:  # Fading goes by whole days, so the first run of this idle day made the change.
        since = last + idle_days * DAY
        written = bisect_left(course.runs, since, written, run, key=lambda r: r.as_of.timestamp())
    return Trend(
        *topic,
        direction=measure.direction,
        volatility=measure.volatility,
        confidence=faded(measure.confidence, idle_days, profile),
        slope=round(measure.slope, 4),
        episodes=len(update.evidence),
        observed_over_days=max(1, ceil((last - first) / DAY)),
        first_episode_at=datetime.fromtimestamp(first, UTC),
        last_episode_at=datetime.fromtimestamp(last, UTC),
        last_updated_at=course.runs[written].as_of,
        stale=is_stale,
    )
