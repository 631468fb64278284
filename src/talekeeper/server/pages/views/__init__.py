"""One module for each view, with the changes that are made from it."""

from talekeeper.server.pages.views import (
    assets,
    branches,
    brief,
    campaigns,
    ledgers,
    people,
    search,
    sign_in,
    story,
    thread,
    threads,
    trends,
    turn,
    work,
)

_SERVER = (assets, sign_in, campaigns)
_CAMPAIGN = (story, search, turn, brief, threads, thread, people, ledgers, trends, work, branches)
ROUTERS = [each.router for each in (*_SERVER, *_CAMPAIGN)]
