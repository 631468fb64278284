"""Trends. To a player, no one has any but they and their own character."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec
from msgspec.structs import asdict

from talekeeper.formats.dates import DateOrder
from talekeeper.policy.trends import ProfileName
from talekeeper.server.rest.callers import AsGM, AsPlayer, AsViewer
from talekeeper.server.rest.operations import Routes
from talekeeper.server.rest.paging import Page, Paging
from talekeeper.server.rest.reading_requests import Body, Name, Time, Upload
from talekeeper.trends.episodes import DiaryReport
from talekeeper.trends.reflection import Point, State
from talekeeper.trends.runs import RunReport
from talekeeper.trends.signals import Dimension, Intensity, Polarity, Signal
from talekeeper.trends.subjects import Subject

routes = Routes("Trends")


class Consent(Body, frozen=True):
    """What is left out stays as it was.

    `in_brief` lets the GM's brief, and their own, carry their confident trends. `companion` counts
    all their turns, and not only those out of character. `character` marks a figure in the story.
    """

    in_brief: bool | None = None
    companion: bool | None = None
    profile: ProfileName | None = None
    character: bool | None = None


class TrendKey(Body, frozen=True):
    dimension: Dimension
    signal_key: Name


class NewSignal(TrendKey, frozen=True):
    polarity: Polarity
    intensity: Intensity = Intensity.MEDIUM


class Episode(Body, frozen=True):
    """Either `text`, which is read and not kept, or `signals`. `key` makes a retry harmless."""

    text: str | None = None
    signals: list[NewSignal] | None = None
    at: Time | None = None
    key: Name | None = None


class Run(Body, frozen=True):
    as_of: Time | None = None
    monthly: bool = False


class CatchUp(Body, frozen=True):
    """`replay` makes every run again from the first episode, as after importing an old diary."""

    now: Time | None = None
    replay: bool = False


@dataclass(frozen=True)
class Trends:
    """`state` is by dimension and then by key. `lines` put the confident trends into words."""

    subject: str
    as_of: datetime | None
    state: State
    lines: list[str]


@dataclass(frozen=True)
class Observed:
    signals: list[Signal]


@dataclass(frozen=True)
class Runs:
    runs: list[RunReport]


@routes("GET", "/trends")
def list_trend_subjects(seat: AsViewer, page: Paging) -> Page[Subject]:
    """List those who have opted in, and their choices."""
    return page.of(seat.campaign.trends.subjects(viewer=seat.viewer))


@routes("GET", "/trends/{subject}")
def get_trends(seat: AsViewer, subject: str) -> Trends:
    """Read someone's trends as of the last run."""
    seen = seat.campaign.trends.reflection(subject, viewer=seat.viewer)
    return Trends(seen.subject, seen.as_of, seen.state(), seen.lines())


@routes("PUT", "/trends/{subject}")
def enable_trends(seat: AsPlayer, subject: str, body: Consent) -> Subject:
    """Record that someone has opted in, or change their choices."""
    return seat.enable_trends(subject, **asdict(body))


@routes("POST", "/trends/{subject}/disable")
def disable_trends(seat: AsPlayer, subject: str) -> None:
    """Stop reading, running and showing someone's trends. The data stays."""
    seat.campaign.trends.disable(seat.own_subject(subject))


@routes("POST", "/trends/{subject}/erase")
def erase_trends(seat: AsPlayer, subject: str) -> None:
    """Delete someone's trends and their opt-in for good, on every branch."""
    seat.campaign.trends.erase(seat.own_subject(subject))


@routes("POST", "/trends/{subject}/episodes", 201)
def observe(seat: AsPlayer, subject: str, body: Episode) -> Observed:
    """Keep an episode's signals for the next run."""
    fields = msgspec.to_builtins(body)
    return Observed(seat.campaign.trends.observe(seat.own_subject(subject), **fields))


@routes("POST", "/trends/{subject}/diary")
def import_diary(
    seat: AsPlayer,
    subject: str,
    file: Upload,
    writer: str | None = None,
    date_order: DateOrder | None = None,
    timezone: str | None = None,
) -> DiaryReport:
    """Observe each entry of a diary in CSV or JSON Lines, which is the request's body."""
    return seat.campaign.trends.import_diary(
        seat.own_subject(subject), file, writer=writer, date_order=date_order, timezone=timezone
    )


@routes("GET", "/trends/{subject}/history")
def list_trend_points(
    seat: AsViewer, subject: str, dimension: str, signal_key: str, page: Paging
) -> Page[Point]:
    """List one signal at each run, oldest first."""
    return page.of(seat.campaign.trends.history(subject, dimension, signal_key, viewer=seat.viewer))


@routes("GET", "/trends/{subject}/export")
def export_trends(seat: AsViewer, subject: str) -> dict[str, Any]:
    """Give all that is held on someone."""
    return seat.campaign.trends.export(subject, viewer=seat.viewer)


@routes("POST", "/trend-runs")
def run_trends(campaign: AsGM, body: Run) -> Runs:
    """Update everyone's trends as of a time, by default now."""
    return Runs(campaign.trends.run(**asdict(body)))


@routes("POST", "/trend-runs/due")
def run_due_trends(campaign: AsGM, body: CatchUp) -> Runs:
    """Make the weekly and monthly runs that are due. The server also does so by itself."""
    return Runs(campaign.trends.catch_up(**asdict(body)))


@routes("POST", "/trend-keys")
def register_trend_key(campaign: AsGM, body: TrendKey) -> None:
    """Accept a new key in episodes' signals."""
    campaign.trends.register(body.dimension, body.signal_key)
