"""Trends as charts, for those who opted in and whom the viewer may see."""

from dataclasses import dataclass

from fastapi import Response

from talekeeper.server.pages import charts
from talekeeper.server.pages.addresses import at
from talekeeper.server.pages.routing import page_router
from talekeeper.server.pages.visit import Visit, Visiting
from talekeeper.trends.reflection import Point, Trend

router = page_router()

_RUNS_CHARTED = 52


@dataclass(frozen=True)
class Chart:
    trend: Trend
    points: list[Point]
    slope: list[tuple[float, float]]
    confidence: list[tuple[float, float]]


@router.get(at("trends"))
def trends(visit: Visiting) -> Response:
    shown = []
    for subject in visit.campaign.trends.subjects(viewer=visit.viewer):
        if subject.active:
            reflection = visit.campaign.trends.reflection(subject.name, viewer=visit.viewer)
            surest = sorted(reflection.trends, key=lambda trend: -trend.confidence)
            shown.append((subject, reflection, [_chart(visit, subject.name, t) for t in surest]))
    return visit.show("trends", subjects=shown)


def _chart(visit: Visit, name: str, trend: Trend) -> Chart:
    points = visit.campaign.trends.history(
        name, trend.dimension, trend.signal_key, viewer=visit.viewer, last=_RUNS_CHARTED
    )
    times = [point.at.timestamp() for point in points]
    slope = charts.points(times, [point.slope for point in points], -1, 1)
    return Chart(trend, points, slope, charts.points(times, [p.confidence for p in points], 0, 1))
