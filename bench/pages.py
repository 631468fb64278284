"""How long each view takes over HTTP, on the longest public campaign.

python bench/pages.py DATA_FOLDER [--store FILE]
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

import data
import httpx2

import talekeeper as tk
from talekeeper.server.app import create_app
from talekeeper.server.pages.addresses import campaign_path, with_query

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from serving import running

ROUNDS = 7
LEDGER_LINES = 500
DIARY_DAYS = 365


def furnish(campaign):
    """The data set has only turns, and the other views need something to show."""
    if campaign.ledgers.names():
        return
    lines = [f"- Fact {number}: the toll is {number} coins." for number in range(LEDGER_LINES)]
    for revision in range(30):
        lines[revision] += " It has gone up."
        campaign.ledgers.write("world", "\n".join(lines))
    campaign.trends.enable("sam")
    moods = ["Slept badly.", "I feel calm.", "I am exhausted.", "I feel anxious.", "Slept well."]
    with campaign.transaction():
        for day in range(DIARY_DAYS):
            at = time.strftime("%Y-%m-%d", time.gmtime(time.time() - (DIARY_DAYS - day) * 86400))
            campaign.trends.observe("sam", moods[day % len(moods)], at=at)
    campaign.trends.catch_up(replay=True)


def views(campaign, viewer, question):
    middle = campaign.sessions(viewer)[len(campaign.sessions(viewer)) // 2].first_turn
    thread = campaign.threads(viewer, limit=1)[0]
    shared = {
        "story": ("", {}),
        "story, at an old turn": ("", {"turn": middle}),
        "search": ("search", {"q": question}),
        "turn": ("turn", {"id": middle}),
        "brief": ("brief", {}),
        "brief, with a cue": ("brief", {"cue": question}),
        "threads": ("threads", {}),
        "all threads": ("thread-list", {}),
        "thread": ("thread", {"id": thread.id}),
        "people": ("people", {}),
        "one person": ("people", {"name": campaign.memory.subjects(viewer, limit=1)[0].name}),
        "ledger": ("ledgers", {"name": "world"}),
        "ledger history": ("ledger-history", {"name": "world"}),
        "trends": ("trends", {}),
    }
    for_the_gm = {
        "ledger editor": ("ledger-editor", {"name": "world"}),
        "ledger blocks": ("ledger-blocks", {"name": "world"}),
        "model work": ("work", {}),
    }
    return {
        title: with_query(campaign_path(campaign.name, view), {**query, "as": viewer})
        for title, (view, query) in (shared | for_the_gm if viewer == tk.GM else shared).items()
    }


def milliseconds(client, address, status=200, **options):
    """By the clock, and in this process's CPU time, which a busy machine disturbs less."""
    wall, cpu = time.perf_counter(), time.process_time()
    response = client.get(address, **options)
    assert response.status_code == status, (address, response.status_code)
    return (time.perf_counter() - wall) * 1000, (time.process_time() - cpu) * 1000


def medians(rounds):
    wall, cpu = map(statistics.median, zip(*rounds, strict=True))
    return f"{wall:.0f} ({cpu:.0f})".rjust(14)


def measure(client, campaign, viewer, question):
    print(f"\n{f'As {viewer}, ms (CPU)':22}{'warm':>14}{'after a turn':>14}{'unchanged':>14}")
    for title, address in views(campaign, viewer, question).items():
        known = {"If-None-Match": client.get(address).headers["etag"]}
        polls = [milliseconds(client, address, 304, headers=known) for _ in range(ROUNDS)]
        warm = [milliseconds(client, address) for _ in range(ROUNDS)]
        live = []
        for _ in range(ROUNDS):
            campaign.add(tk.GM, "The rain goes on, and the road gets worse.")
            live.append(milliseconds(client, address))
        print(f"{title:22}" + "".join(map(medians, (warm, live, polls))))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--store", help="A store to keep, so that the next run starts sooner.")
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        tk.Library(arguments.store or Path(scratch, "pages.db")) as library,
    ):
        for _, campaign, story in data.loaded(library, arguments.folder, ["tabletop"]):
            furnish(campaign)
            print(f"{len(story['turns']):,} turns, {len(campaign.threads(tk.GM)):,} threads")
            with (
                running(create_app(library)) as url,
                httpx2.Client(base_url=url, timeout=120) as client,
            ):
                print(
                    f"{'campaigns':22}{medians(milliseconds(client, '/') for _ in range(ROUNDS))}"
                )
                for viewer in (tk.GM, next(iter(campaign.cast)).name):
                    measure(client, campaign, viewer, story["questions"][0]["query"])


if __name__ == "__main__":
    main()
