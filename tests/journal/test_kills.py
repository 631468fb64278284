"""A writer may die at any moment."""

import os
import random
import subprocess
import sys
import time

import talekeeper as tk

KILLS = int(os.environ.get("KILLS", "3"))
WRITER = """
import itertools, sys
import talekeeper as tk

name = sys.argv[1]
print("ready", flush=True)
with tk.open("ashfall", vectors="none") as c:
    for number in itertools.count():
        batch = [f"{name} {number} {part}" for part in range(1 + 40 * (number % 3 == 0))]
        c.add_many({"speaker": "GM", "text": text} for text in batch)
        print(name, number, flush=True)
"""


def test_killed_writers_lose_nothing_that_was_acknowledged_and_leave_no_half_batch(any_store):
    chance, acknowledged = random.Random(0), set()
    for first in range(0, KILLS, 3):
        commands = ([sys.executable, "-c", WRITER, f"w{first + n}"] for n in range(3))
        writers = [subprocess.Popen(each, stdout=subprocess.PIPE, text=True) for each in commands]
        for writer in writers:
            writer.stdout.readline()
        # One has got going, and the others may still be waiting on it or on the migration.
        acknowledged.add(writers[0].stdout.readline().strip())
        for writer in writers:
            time.sleep(chance.uniform(0, 0.15))
            assert writer.poll() is None
            writer.kill()
            acknowledged |= set(writer.communicate()[0].split("\n")[:-1])

    with tk.open("ashfall", any_store, vectors="none") as c:
        texts = [turn.text for turn in c.turns(tk.GM)]
    batches = [text.rpartition(" ")[0] for text in texts]
    whole = {f"{b} {n}" for b in set(batches) for n in range(1 + 40 * (int(b.split()[1]) % 3 == 0))}
    assert acknowledged <= set(batches)
    assert sorted(texts) == sorted(whole)
