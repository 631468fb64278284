"""What the model has left to read, what failed and why, and what it has cost."""

from fastapi import Response

from talekeeper.server.pages.addresses import at
from talekeeper.server.pages.routing import page_router
from talekeeper.server.pages.visit import Directing

router = page_router()

_FAILURES_SHOWN = 20


@router.get(at("work"))
def work(visit: Directing) -> Response:
    work = visit.campaign.architect.status()
    # A failure from before a chat's campaign was known may be another table's.
    lapses = [each for each in visit.campaign.failures() if each.campaign or visit.caller.is_owner]
    return visit.show(
        "work",
        work=work,
        failures=work.failures[::-1][:_FAILURES_SHOWN],
        lapses=lapses[:_FAILURES_SHOWN],
    )


@router.post(at("retry"))
def retry(visit: Directing) -> Response:
    visit.campaign.architect.retry(wait=False)
    return visit.done("Trying again, in the background.")
