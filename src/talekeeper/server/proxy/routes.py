"""The proxy's addresses."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

import httpx2
from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from talekeeper.inputs import checked_name
from talekeeper.server.access import Access, Caller
from talekeeper.server.proxy.exchange import Exchange
from talekeeper.server.proxy.relay import Relay, passed_on, read_whole, unreachable
from talekeeper.server.proxy.request import parsed
from talekeeper.server.proxy.upstream import Upstream

_PARSED_IN_PLACE = 200_000
"""Up to this many bytes, reading a request holds up others for about as long as a thread would."""


@asynccontextmanager
async def _connected(app: FastAPI) -> AsyncIterator[None]:
    settings = app.state.settings
    app.state.upstream = None
    if settings.upstream is None:
        yield
        return
    app.state.upstream = Upstream(settings.upstream, settings.upstream_key, app.state.access)
    async with aclosing(app.state.upstream):
        yield


router = APIRouter(lifespan=_connected, include_in_schema=False)


@router.get("/v1/models")
@router.get("/c/{campaign:path}/v1/models")
async def models(request: Request) -> Response:
    await _admitted(request)
    upstream = _upstream(request)
    try:
        response = await upstream.send("/models", request.headers)
        await read_whole(response)
    except httpx2.HTTPError as error:
        return unreachable(upstream, error)
    return passed_on(response)


@router.post("/v1/chat/completions")
@router.post("/c/{campaign:path}/v1/chat/completions")
async def chat_completions(request: Request) -> Response:
    caller = await _admitted(request)
    upstream = _upstream(request)
    try:
        body = await request.body()
    except ClientDisconnect:
        return Response(status_code=400)
    return Relay(await _prepared(request, caller, body), upstream)


async def _admitted(request: Request) -> Caller:
    access: Access = request.app.state.access
    if access.reads_the_store(request):
        caller = await run_in_threadpool(access.caller, request)
    else:
        caller = access.caller(request)
    # A chat's history speaks for every character, and a reply can be made to repeat its brief.
    caller.require_gm("chat through the proxy, where one request speaks for everyone")
    if (name := request.path_params.get("campaign")) is not None:
        caller.require_campaign(checked_name(name, "A campaign's name"))
    return caller


def _upstream(request: Request) -> Upstream:
    upstream: Upstream | None = request.app.state.upstream
    if upstream is None:
        raise HTTPException(
            503, "This server has no model behind it. Start it with --upstream URL."
        )
    return upstream


async def _prepared(request: Request, caller: Caller, body: bytes) -> Exchange:
    if len(body) <= _PARSED_IN_PLACE:
        return _exchange(request, caller, body)
    return await run_in_threadpool(_exchange, request, caller, body)


def _exchange(request: Request, caller: Caller, body: bytes) -> Exchange:
    chat = parsed(body)
    name = request.path_params.get("campaign") or chat.hints.campaign or caller.campaign
    if name is not None:
        caller.require_campaign(name)
    client = request.headers.get("user-agent", "")
    return Exchange(caller.library, request.app.state.settings, chat, name, client)
