"""How much later the first token comes through the proxy than in a direct call.

    python bench/proxy_latency.py DATA/bench [--sizes 1000 110000] [--campaigns 300]

`talekeeper serve` runs as its own process on a SQLite file, and finds each chat by its history at
/v1. Each round plays one more turn, and sends the same request directly, in alternating order.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from http.client import HTTPConnection
from itertools import chain, count, cycle, islice
from pathlib import Path
from urllib.parse import urlsplit

from data import campaigns

import talekeeper as tk

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from serving import Upstream

OPENING = [
    {"role": "system", "content": text} for text in ("You are the GM.", "[Start a new Chat]")
]
WARM_UP = 5


def spoken_lines(folder):
    """Tabletop talk, joined into messages of a length that is usual in a chat."""
    texts = [turn["text"] for story in campaigns(folder, "tabletop") for turn in story["turns"]]
    return [" ".join(texts[start : start + 3]) for start in range(len(texts) - 3)][::3]


def first_token(connection, body):
    start = time.perf_counter()
    connection.request("POST", "/v1/chat/completions", body, {"Content-Type": "application/json"})
    response = connection.getresponse()
    first = response.read1()
    taken = time.perf_counter() - start
    assert b"delta" in first + response.read()
    assert not response.getheader("X-Talekeeper-Error"), response.getheader("X-Talekeeper-Error")
    return taken * 1000, response.getheader("X-Talekeeper-Campaign")


def filled(store, lines, size, others):
    """Makes the campaigns, and returns the history of the one that is played."""
    # Numbered past the end of the data, so that no stretch of the story repeats word for word.
    again = (f"{line} ({number})" for number in count(2) for line in lines)
    texts = list(islice(chain(lines, again), size))
    with tk.Library(store) as library:
        turns = [{"speaker": (tk.GM, "Wren")[n % 2], "text": text} for n, text in enumerate(texts)]
        library.open("played").add_many(turns[: size - 1 + size % 2])
        library.open("played").context(tk.GM)  # Builds the indexes, as play would have.
        for number in range(others):
            some = lines[number * 20 : number * 20 + 20]
            library.open(f"other {number}").add_many(
                {"speaker": tk.GM, "text": f"So. {t}"} for t in some
            )
    roles = cycle(["assistant", "user"])
    return [{"role": next(roles), "content": text} for text in texts[: size - 1 + size % 2]]


def measure(lines, size, options):
    with tempfile.TemporaryDirectory() as folder, Upstream() as upstream:
        store = f"{folder}/games.db"
        history = filled(store, lines, size, options.campaigns)
        serve = ["serve", "--store", store, "--port", "0", "--upstream", upstream.url]
        with subprocess.Popen(
            [sys.executable, "-m", "talekeeper", *serve], stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                address = urlsplit(server.stdout.readline().split()[-1])
                ports = {"proxy": address.port, "direct": upstream.server_port}
                connections = {
                    way: HTTPConnection("127.0.0.1", port) for way, port in ports.items()
                }
                times = play(connections, upstream, history, lines, options)
            finally:
                server.terminate()
    added = sorted(p - d for p, d in zip(times["proxy"], times["direct"], strict=True))
    direct, first = statistics.median(times["direct"]), times["first"]
    print(
        f"{size:>9,} turns: direct {direct:.1f} ms, added {statistics.median(added):.1f} ms "
        f"(90th percentile {added[len(added) * 9 // 10]:.1f}), first request {first:,.0f} ms, "
        f"{statistics.mean(times['briefed']):.0%} with a brief"
    )


def play(connections, upstream, history, lines, options):
    times, fresh = (
        {"proxy": [], "direct": [], "briefed": []},
        (f"{line} Indeed." for line in lines[7::13]),
    )
    for number in range(WARM_UP + options.rounds):
        history.append({"role": "user", "content": next(fresh)})
        messages, reply = OPENING + history[-options.messages :], next(fresh)
        body = json.dumps({"model": "m", "stream": True, "messages": messages})
        for way in sorted(connections, reverse=bool(number % 2)):
            upstream.replies.append(reply)
            taken, campaign = first_token(connections[way], body.encode())
            if way == "proxy":
                assert campaign == "played", campaign
                times["briefed"].append("<story_memory>" in upstream.received[-1].text)
                times.setdefault("first", taken)
            if number >= WARM_UP:
                times[way].append(taken)
        history.append({"role": "assistant", "content": reply})
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 110_000])
    parser.add_argument("--campaigns", type=int, default=300, help="other campaigns in the store")
    parser.add_argument("--messages", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=60)
    options = parser.parse_args()
    lines = spoken_lines(options.data)
    for size in options.sizes:
        measure(lines, size, options)


if __name__ == "__main__":
    main()
