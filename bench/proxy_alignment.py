"""How often the recorded story is exactly the front end's, over random presets and random play.

python bench/proxy_alignment.py [--seeds 1000 1300] [--steps 20]
"""

import argparse
import sys
import tempfile
from pathlib import Path

import talekeeper as tk

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from front_end import FrontEnd, direct, faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=[1000, 1300])
    parser.add_argument("--steps", type=int, default=20)
    options = parser.parse_args()
    chats = wrong = requests = 0
    for seed in range(*options.seeds):
        with (
            tempfile.TemporaryDirectory() as folder,
            tk.Library(f"{folder}/games.db", vectors="none") as library,
        ):
            front_end = FrontEnd(seed, direct(library))
            front_end.play(options.steps)
            found = faults(front_end, library)
        chats, wrong = chats + len(front_end.chats), wrong + len(found)
        requests += front_end.requests
        for true, recorded in found:
            lost, extra = len({*true} - {*recorded}), len({*recorded} - {*true})
            print(f"seed {seed}: {lost} lost and {extra} extra, of {len(true)} turns")
    print(f"{chats - wrong} of {chats} chats are exact, over {requests:,} requests")


if __name__ == "__main__":
    main()
