"""The pages: a campaign's memory, to look at and to correct."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter, FastAPI

from talekeeper.server.pages.live import LatelyDrawn
from talekeeper.server.pages.views import ROUTERS


@asynccontextmanager
async def _following(app: FastAPI) -> AsyncIterator[None]:
    app.state.lately_drawn = LatelyDrawn()
    yield


router = APIRouter(lifespan=_following)
for _each in ROUTERS:
    router.include_router(_each)
