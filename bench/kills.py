"""Kill writers at random moments, and count what is lost, doubled or half kept.

python bench/kills.py [--kills 200] [--only sqlite|postgresql]

It makes its own stores and PostgreSQL server, which it stops without warning midway.
"""

import argparse
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from killed_writers import WRITERS, Tally, kill_players, kill_upgraders
from postgres import PostgresServer


def measure(label, new_store, kills, midway=None):
    tally, start = Tally(), time.monotonic()
    upgrading = kills // 4 // WRITERS * WRITERS
    jobs = kill_players(new_store(), kills - upgrading, tally, midway)
    kill_upgraders(new_store, upgrading, tally)
    print(f"{label}: {tally.kills.total()} kills in {time.monotonic() - start:.0f} s")
    print("  during:", ", ".join(f"{kind} {n}" for kind, n in tally.kills.most_common()))
    writes = sum(not work.startswith("enrich") for work in tally.acknowledged)
    print(f"  {writes} writes acknowledged, {jobs} model jobs kept, {tally.refused} refusals")
    print(f"  opened {tally.opens} times: {tally.lost} lost, {tally.doubled} doubled, ", end="")
    print(f"{tally.torn} half kept", flush=True)
    return tally.lost + tally.doubled + tally.torn


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--only", choices=["sqlite", "postgresql"])
    options, faults = parser.parse_args(), 0
    names = (f"store_{number}" for number in count())
    if options.only != "postgresql":
        with tempfile.TemporaryDirectory() as folder:
            faults += measure("SQLite", lambda: f"{folder}/{next(names)}.db", options.kills)
    if options.only != "sqlite":
        with PostgresServer() as server:

            def restart():
                server.stop()
                server.start()

            faults += measure(
                "PostgreSQL", lambda: server.new_database(next(names)), options.kills, restart
            )
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
