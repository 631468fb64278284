"""Search. The script shows the same results under the box as one types."""

from fastapi import Response

from talekeeper.server.pages.addresses import at
from talekeeper.server.pages.routing import page_router
from talekeeper.server.pages.visit import Visiting

router = page_router()

_HITS_SHOWN = 15


@router.get(at("search"))
def search(visit: Visiting, q: str = "") -> Response:
    wanted = visit.campaign.completed(q, visit.viewer).strip()
    hits = visit.campaign.recall(wanted, visit.viewer, limit=_HITS_SHOWN) if wanted else []
    return visit.show("search", query=q.strip(), wanted=wanted, hits=hits)
