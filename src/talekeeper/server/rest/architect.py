"""The model's work. Which model, and where, is the server's setting and never a request's."""

from dataclasses import dataclass
from typing import Literal

from talekeeper.architect.accounts import Enriched, Estimate, ModelStatus
from talekeeper.architect.departures import Departure
from talekeeper.context.summaries import Summary
from talekeeper.journal.failures import Failure
from talekeeper.server.rest.callers import AsGM, AsViewer
from talekeeper.server.rest.ledgers import Changed, Text
from talekeeper.server.rest.operations import Routes
from talekeeper.server.rest.paging import Page, Paging
from talekeeper.server.rest.reading_requests import Body, Id, Name

routes = Routes("Models and status")


class Enrichment(Body, frozen=True):
    """`limit` is the most jobs to do. A later call goes on from there."""

    limit: Id | None = None


class Stay(Body, frozen=True):
    """A departure's `name` and `turn`."""

    name: Name
    turn: Id


@dataclass(frozen=True)
class Health:
    """`failures` are the times that the proxy went on without this campaign's memory."""

    architect: ModelStatus
    searches_by_meaning: bool
    failures: list[Failure]


@routes("GET", "/status")
def get_status(campaign: AsGM) -> Health:
    """Say what the model has not read, what has failed, and what has been spent."""
    # One from before its campaign was known may be about any campaign, so it is the owner's.
    failures = [each for each in campaign.failures() if each.campaign is not None]
    return Health(campaign.architect.status(), campaign.vectors is not None, failures)


@routes("GET", "/enrich")
def estimate_enrichment(campaign: AsGM) -> Estimate:
    """Say what enriching would cost. This needs no model."""
    return campaign.architect.estimate()


@routes("POST", "/enrich")
def enrich(campaign: AsGM, body: Enrichment) -> Enriched:
    """Have the model read what it has not. The answer comes when it is done."""
    return campaign.enrich(limit=body.limit)


@routes("POST", "/retry", 202)
def retry_failed_jobs(campaign: AsGM) -> Enriched:
    """Try the model's failed jobs again, in the background."""
    return campaign.architect.retry(wait=False)


@routes("POST", "/rebuild")
def rebuild_ledgers(campaign: AsGM, body: Text) -> Changed:
    """Have the model write its ledger blocks afresh from a transcript. What people wrote stays."""
    return Changed(campaign.ledgers.rebuild_memory_from_history(body.text))


@routes("GET", "/departures")
def list_departures(campaign: AsGM, page: Paging) -> Page[Departure]:
    """List each time that the model read that a character left, oldest first."""
    return page.of(campaign.architect.departures())


@routes("POST", "/departures/overrule")
def overrule_departure(campaign: AsGM, body: Stay) -> None:
    """Say that a character stayed. They then know what the misreading made them miss."""
    campaign.architect.stayed(body.name, body.turn)


@routes("GET", "/summaries")
def list_summaries(
    seat: AsViewer, page: Paging, level: Literal["scene", "session"] | None = None
) -> Page[Summary]:
    """List the viewer's story so far, or else every summary of one level."""
    return page.of(seat.campaign.architect.summaries(seat.viewer, level))
