"""How long each REST route and MCP tool takes, warm, over loopback.

    python bench/api.py DATA/bench [--sizes 1000 110000] [--rounds 5] [--only PATTERN]

Every call comes straight after a new turn, as in play, so nothing is answered from the last call's
work. Client and server share this process, so its CPU time holds both. Routes that wait for a model
are left out.
"""

import argparse
import re
import statistics
import sys
import tempfile
import time
from functools import partial
from itertools import chain, islice
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from data import campaigns
from mcp import Client

import talekeeper as tk
from talekeeper.mcp.http import create_app
from talekeeper.server.settings import ServerSettings

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from rest.samples import operations, sample
from rest.story import served, tell
from serving import running

NEED_A_MODEL = "enrich retry_failed_jobs rebuild_ledgers confirm_proposal dismiss_proposal"
TOOLS = {
    "brief": lambda c: {},
    "record": lambda c: {"turns": [{"speaker": "Ilse", "text": "I knock."}, {"text": "It opens."}]},
    "recall": lambda c: {"query": "what did the dragon want from us?"},
    "remember": lambda c: {"text": "The ferry leaves at dawn."},
    "trends": lambda c: {},
    "set_scene": lambda c: {"place": "Ford", "present": ["Ilse", "Brann"]},
    "session": lambda c: {"action": "start"},
    "reveal": lambda c: {"kind": "turn", "id": c.turns(tk.GM, last=1)[0].id, "to": ["Brann"]},
    "settle": lambda c: {"thread": c.event("quest", name=str(time.time())).id, "action": "close"},
    "update_ledgers": lambda c: {"facts": [f"Ilse's gold: {time.time():.0f}"]},
    "check": lambda c: {"draft": "Oda waves to her husband Tovik."},
    "undo": lambda c: {},
}


def timed(library, prepare, rounds):
    """The median milliseconds of wall and CPU time, after one call to warm up."""
    times = []
    for _ in range(rounds + 1):
        campaign = library.open("bench")
        call = prepare(campaign)
        wall, cpu = time.perf_counter(), time.process_time()
        call()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return [1000 * statistics.median(each) for each in zip(*times[1:], strict=True)]


def route(name, library, client, campaign):
    campaign.add(tk.GM, "The wheel turns.")
    call = sample(name, library, campaign)
    if call.method == "GET":
        campaign.add(tk.GM, "The wheel turns again.")
    return lambda: call.send(client).raise_for_status()


def tool(name, portal, client, campaign):
    campaign.add(tk.GM, "The wheel turns.")
    arguments = TOOLS[name](campaign)

    def call():
        result = portal.call(client.call_tool, name, arguments)
        assert not result.is_error, result.content

    return call


def measure(turns, rounds, only):
    with tempfile.TemporaryDirectory() as folder, tk.Library(Path(folder, "api.db")) as library:
        library.open("bench").add_many(turns)
        tell(library.open("bench"))
        with (
            served(library) as rest,
            running(create_app(library, ServerSettings(), "bench")) as url,
            start_blocking_portal() as portal,
            portal.wrap_async_context_manager(Client(f"{url}/mcp")) as mcp,
        ):
            calls = {f"mcp {name}": partial(tool, name, portal, mcp) for name in TOOLS}
            for name in (each for each in operations() if each not in NEED_A_MODEL.split()):
                calls[name] = partial(route, name, library, rest)
            for name, prepare in calls.items():
                if re.search(only, name):
                    wall, cpu = timed(library, prepare, rounds)
                    print(f"{len(turns):>7,}  {name:26} {wall:8.1f} {cpu:8.1f}", flush=True)
                    yield name, wall, cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 110_000])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    stories = campaigns(options.data, "tabletop")
    print(f"{'turns':>7}  {'':26} {'wall ms':>8} {'CPU ms':>8}")
    for size in options.sizes:
        turns = list(islice(chain.from_iterable(each["turns"] for each in stories), size))
        results = list(measure(turns, options.rounds, options.only))
        slow = [f"{name} {cpu:.0f}" for name, _, cpu in results if cpu > 200]
        print(f"Median CPU ms: {statistics.median(cpu for _, _, cpu in results):.1f}")
        print(f"Over 200 ms of CPU: {', '.join(slow) or 'none'}\n")


if __name__ == "__main__":
    main()
