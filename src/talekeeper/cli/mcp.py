"""Serving MCP."""

import contextlib
import sys
from collections.abc import Mapping
from typing import Annotated

from cyclopts import Parameter

from talekeeper.cast.entries import GM
from talekeeper.cli.options import Store
from talekeeper.cli.serve import listening_on
from talekeeper.errors import InvalidInputError
from talekeeper.inputs import checked_name, folded
from talekeeper.library import Library
from talekeeper.settings import load_settings

_PORT = 8421


def mcp(
    campaign: str | None = None,
    /,
    *,
    viewer: Annotated[str, Parameter(name="--as")] = GM,
    http: bool = False,
    host: str | None = None,
    port: int | None = None,
    token: str | None = None,
    allow_origin: list[str] | None = None,
    allow_host: list[str] | None = None,
    store: Store = None,
) -> None:
    """Serve tools to an MCP client, on standard input and output or over HTTP.

    Parameters
    ----------
    campaign
        The one campaign to open, which is made if it is new. Default: the model chooses.
    viewer
        Lock it to one character: it then reads and writes only as them.
    http
        Serve streamable HTTP at /mcp.
    host
        With --http, the address to listen on. Default: 127.0.0.1. Any but loopback needs a token.
    port
        With --http. Default: 8421.
    token
        With --http, a token that every request must carry. Or set TALEKEEPER_TOKEN.
    allow_origin
        With --http, a web page that may call the server. Can be repeated.
    allow_host
        With --http, another name that the server answers to. Can be repeated.
    """
    import anyio

    from talekeeper.mcp.desk import Desk
    from talekeeper.mcp.server import serve_stdio
    from talekeeper.server.access import Caller

    network = {
        "host": host,
        "port": port,
        "token": token,
        "allow_origins": allow_origin,
        "allow_hosts": allow_host,
    }
    if not http and any(value is not None for value in network.values()):
        raise InvalidInputError("An address, port or token is for serving over HTTP. Add --http.")
    locked = None if folded(viewer) == folded(GM) else checked_name(viewer)
    with Library(store, create=locked is None) as library, contextlib.suppress(KeyboardInterrupt):
        if campaign is not None:
            opened = library.open(campaign, create=locked is None)
            campaign, locked = opened.name, locked and opened.cast[locked].name
        if http:
            _serve_http(
                library, campaign, locked, network | {"port": _PORT if port is None else port}
            )
        else:
            anyio.run(serve_stdio, Desk.of(Caller(library), campaign, locked))


def _serve_http(
    library: Library, campaign: str | None, viewer: str | None, flags: Mapping[str, object]
) -> None:
    import uvicorn

    from talekeeper.mcp.http import create_app
    from talekeeper.server.settings import ServerSettings

    settings = load_settings(ServerSettings, "server", **flags)
    app = create_app(library, settings, campaign, viewer)
    config = uvicorn.Config(
        app, log_level="warning", server_header=False, timeout_graceful_shutdown=5
    )
    with listening_on(settings.host, settings.port) as listener:
        name = f"[{settings.host}]" if ":" in settings.host else settings.host
        url = f"http://{name}:{listener.getsockname()[1]}/mcp"
        print(f"Serving MCP at {url}", file=sys.stderr, flush=True)
        uvicorn.Server(config).run([listener])
