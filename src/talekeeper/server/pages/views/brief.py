"""The brief that the viewer would be given now, for a trial cue."""

from typing import Annotated, Literal

from fastapi import Query, Response
from pydantic import Field

from talekeeper.server.pages.addresses import at
from talekeeper.server.pages.routing import page_router
from talekeeper.server.pages.visit import Visiting

router = page_router()


@router.get(at("brief"))
def brief(
    visit: Visiting,
    cue: str = "",
    budget: Annotated[Annotated[int, Field(ge=0, le=1_000_000)] | Literal[""], Query()] = "",
) -> Response:
    tokens = visit.request.app.state.settings.budget if budget == "" else budget
    context = visit.campaign.context(visit.viewer, cue.strip() or None, tokens)
    return visit.show("brief", brief=context, cue=cue)
