"""How cost grows with a campaign: python bench/scale.py DATA [TURNS …]

The tabletop campaign is repeated to each length, in a process of its own. Its vocabulary stops
growing after one round, which makes every word's postings longer than a real story's would be.
"""

import json
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice

from speed import CHARACTER, peak_megabytes, timed, workload


def measure(folder, length):
    import talekeeper as tk

    work = workload(folder)
    turns = (
        {"speaker": t["speaker"], "text": t["text"]} for t in islice(cycle(work["table"]), length)
    )
    queries = work["table_queries"][::5]
    with tempfile.TemporaryDirectory() as scratch, tk.open("long", f"{scratch}/long.db") as c:
        c.cast.add(CHARACTER)
        start = time.perf_counter()
        c.add_many(turns)
        c.recall(queries[0], CHARACTER)
        return {
            "import (s)": time.perf_counter() - start,
            "recall (ms)": timed(lambda query: c.recall(query, CHARACTER), queries),
            "add (ms)": timed(lambda text: c.add(tk.GM, text), queries * 4),
            "add and brief (ms)": timed(lambda t: (c.add(tk.GM, t), c.context(CHARACTER)), queries),
            "peak memory (MB)": peak_megabytes(),
        }


if __name__ == "__main__":
    _, folder, *lengths = sys.argv
    if len(lengths) == 1:
        print(json.dumps({k: round(v, 1) for k, v in measure(folder, int(lengths[0])).items()}))
    else:
        for length in lengths or ["1000", "100000", "1000000"]:
            print(f"{int(length):>9,}", end=" ", flush=True)
            subprocess.run([sys.executable, __file__, folder, length], check=True)
