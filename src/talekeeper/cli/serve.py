"""Running the server, and its tokens."""

import contextlib
import os
import socket
from typing import Annotated

from cyclopts import App, Parameter

from talekeeper.cast.entries import GM
from talekeeper.cli.options import Json, Store
from talekeeper.cli.output import print_json, print_table, say
from talekeeper.errors import InvalidInputError
from talekeeper.library import Library
from talekeeper.settings import load_settings

token = App(name="token", help="Make, list and revoke tokens for the server.")


def serve(
    *,
    upstream: str | None = None,
    upstream_key: str | None = None,
    host: str | None = None,
    port: int | None = None,
    token: str | None = None,
    budget: int | None = None,
    allow_origin: list[str] | None = None,
    allow_host: list[str] | None = None,
    store: Store = None,
) -> None:
    """Serve the proxy, the REST API and the pages.

    Parameters
    ----------
    upstream
        The OpenAI-compatible server that writes the replies, such as http://127.0.0.1:8080/v1.
    upstream_key
        Its key, in place of the client's. TALEKEEPER_UPSTREAM_KEY keeps it out of process lists.
    host
        The address to listen on. Default: 127.0.0.1. Any but loopback needs a token.
    port
        Default: 8420.
    token
        A token of your own choice that every request must carry. Or set TALEKEEPER_TOKEN.
    budget
        The most tokens that a brief may take. Default: 1200.
    allow_origin
        A web page that may call the server, such as https://risuai.xyz. Can be repeated.
    allow_host
        Another name that the server answers to, as behind a reverse proxy. Can be repeated.
    """
    import uvicorn

    from talekeeper.server.app import create_app
    from talekeeper.server.settings import ServerSettings

    settings = load_settings(
        ServerSettings,
        "server",
        upstream=upstream,
        upstream_key=upstream_key,
        host=host,
        port=port,
        token=token,
        budget=budget,
        allow_origins=allow_origin,
        allow_hosts=allow_host,
    )
    with Library(store) as library:
        config = uvicorn.Config(
            create_app(library, settings),
            log_level="warning",
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        with listening_on(settings.host, settings.port) as listener:
            name = f"[{settings.host}]" if ":" in settings.host else settings.host
            url = f"http://{name}:{listener.getsockname()[1]}"
            advice = (
                f"Give your front end {url}/v1" if settings.upstream else "No --upstream is set"
            )
            print(f"Serving {library.database.label} at {url}\n{advice}", flush=True)
            with contextlib.suppress(KeyboardInterrupt):
                uvicorn.Server(config).run([listener])


def listening_on(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise InvalidInputError(
            f"Cannot listen on {host}:{port}: {reason}. Choose another --port or --host."
        ) from None
    # Connections inherit this. Without it, a reply's first token waits for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@token.default
def new(
    campaign: str | None = None,
    /,
    *,
    viewer: Annotated[str, Parameter(name="--as")] = GM,
    store: Store = None,
) -> None:
    """Make a token and print it. It cannot be shown again.

    Parameters
    ----------
    campaign
        The one campaign that it opens. Default: the whole store.
    viewer
        The one character that it reads and writes as. Default: the GM.
    """
    with Library(store, create=campaign is None) as library:
        say(library.new_token(campaign, viewer))


token.command(new, name="new")


@token.command(name="list")
def list_tokens(*, store: Store = None, as_json: Json = False) -> None:
    """List the tokens by their ids."""
    with Library(store, create=False) as library:
        grants = library.tokens()
    if as_json:
        print_json(grants)
    elif grants:
        rows = [(g.id, g.campaign or "(all)", g.viewer, f"{g.made:%Y-%m-%d}") for g in grants]
        print_table(["Id", "Campaign", "As", "Made"], rows)
    else:
        say("No tokens yet. Make one with: talekeeper token")


@token.command
def revoke(token_id: str, /, *, store: Store = None) -> None:
    """Revoke a token, by its id or itself. Running servers refuse it at once."""
    with Library(store, create=False) as library:
        library.revoke_token(token_id)
    say("Revoked.")
