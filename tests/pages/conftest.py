from contextlib import ExitStack

import httpx2
import pytest
from pages.plain_browser import Page
from ready_store import store  # noqa: F401
from serving import running

import talekeeper as tk
from talekeeper.server.app import create_app
from talekeeper.server.settings import ServerSettings


@pytest.fixture
def library(store):  # noqa: F811
    with tk.Library(store) as opened:
        yield opened


@pytest.fixture
def serve(library):
    """Starts a server with some settings, and gives a client that behaves as a plain browser."""
    with ExitStack() as stack:

        def start(library=library, **settings):
            url = stack.enter_context(running(create_app(library, ServerSettings(**settings))))
            client = httpx2.Client(base_url=url, follow_redirects=True, timeout=30)
            return stack.enter_context(client)

        yield start


@pytest.fixture
def site(serve):
    return serve()


@pytest.fixture
def campaign(library):
    with library.open("ashfall") as opened:
        opened.scene(place="The mill", present=["Ilse", "Brann"], story_time="Day 1")
        yield opened


@pytest.fixture
def visit(site):
    """Opens an address as a browser with no script does."""
    return lambda address, **query: Page.at(site, address, **query)
