"""Speed beside mem0 and SQLite FTS5, in one run: python bench/speed.py DATA [--mem0 PYTHON]

PYTHON is the interpreter of an environment that holds `mem0ai` and `fastembed`. Without it, the
rows that compare with mem0 are left out. Each side runs in a process of its own, one at a time.
"""

import argparse
import json
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from data import campaigns

HERE = Path(__file__).parent
CHARACTER = "Keyleth"


def timed(action, inputs):
    """The median milliseconds that an action takes."""
    seconds = []
    for each in inputs:
        start = time.perf_counter()
        action(each)
        seconds.append(time.perf_counter() - start)
    return 1000 * median(seconds)


def peak_megabytes():
    status = Path("/proc/self/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024


def workload(folder):
    chat, (table,) = campaigns(folder, "locomo")[1], campaigns(folder, "tabletop")
    return {
        "chat": chat["turns"],
        "chat_queries": [each["query"] for each in chat["questions"]],
        "table": table["turns"],
        "table_queries": [q["query"] for q in table["questions"] if q["kind"] != "summary"],
    }


def fts5(work, _scratch):
    database = sqlite3.connect(":memory:")
    start = time.perf_counter()
    database.execute("CREATE VIRTUAL TABLE turns USING fts5(text, tokenize=porter)")
    database.executemany("INSERT INTO turns VALUES (?)", [(t["text"],) for t in work["table"]])
    database.commit()
    load = len(work["table"]) / (time.perf_counter() - start)

    def search(query):
        terms = " OR ".join(f'"{w}"' for w in set(re.findall(r"[a-z]{4,}", query.lower())))
        sql = "SELECT rowid FROM turns WHERE turns MATCH ? ORDER BY rank LIMIT 10"
        database.execute(sql, [terms]).fetchall()

    return {"import": load, "recall_large": timed(search, work["table_queries"])}


def talekeeper(work, scratch):
    import talekeeper as tk

    results, queries = {}, work["table_queries"]
    with tk.open("chat", f"{scratch}/small.db") as c:
        c.add_many(work["chat"])
        results["recall_small"] = timed(lambda q: c.recall(q, tk.GM), work["chat_queries"])
        results["add"] = timed(lambda t: c.add(t["speaker"], t["text"]), work["chat"][:200])
    with tk.open("half", f"{scratch}/half.db") as c:
        c.add_many(work["table"][:50_000])
        results["recall_half"] = timed(lambda q: c.recall(q, CHARACTER), queries)
    with tk.open("table", f"{scratch}/large.db") as c:
        start = time.perf_counter()
        c.add_many(work["table"])
        c.recall(queries[0], CHARACTER)
        results["import"] = len(work["table"]) / (time.perf_counter() - start)
        results["recall_large"] = timed(lambda q: c.recall(q, CHARACTER), queries)
        last = c.turns(tk.GM, last=1)[0].id

        def add_rewind_brief(text):
            c.add(tk.GM, text)
            c.rewind(last)
            c.context(CHARACTER)

        def add_and_brief(text):
            c.add(tk.GM, text)
            c.context(tk.GM)

        results["cycle"] = timed(add_rewind_brief, queries[::4])
        results["turn"] = timed(add_and_brief, queries[::4])
        c.rewind(last)
    return results


def talekeeper_in_use(work, scratch):
    """Memory is measured apart, in a process that holds no copy of the data set."""
    import talekeeper as tk

    with tk.open("table", f"{scratch}/large.db") as c:
        for query in work["table_queries"][::5]:
            c.recall(query, CHARACTER)
            c.context(tk.GM, cue=query)
    return {"memory": peak_megabytes()}


def in_a_process(python, script, side, work, scratch):
    Path(scratch, "work.json").write_text(json.dumps(work))
    output = subprocess.check_output([python, HERE / script, "--side", side, scratch], text=True)
    return json.loads(output.splitlines()[-1])


def start_up(*command):
    return timed(lambda _: subprocess.run(command, check=True, capture_output=True), range(7))


def report(ours, fts, mem0):
    rows = [
        ("Recall, one chat (ms)", "recall_small", mem0, "mem0"),
        ("Recall as a character, 110,000 turns (ms)", "recall_large", fts, "FTS5"),
        ("Recall as a character, 50,000 turns (ms)", "recall_half", mem0, "mem0"),
        ("Import until searchable (turns/s)", "import", mem0, "mem0"),
        ("Import until searchable (turns/s)", "import", fts, "FTS5's load"),
        ("One durable add (ms)", "add", mem0, "mem0"),
        ("Add, rewind and a brief, 110,000 turns (ms)", "cycle", fts, "two FTS5 queries"),
        ("Add and the GM's brief, 110,000 turns (ms)", "turn", fts, "two FTS5 queries"),
        ("Cold command, 110,000 turns (ms)", "start", mem0, "mem0 on one chat"),
        ("Cold command, 110,000 turns (ms)", "start", fts, "import numpy, sqlalchemy"),
        ("Peak memory, 110,000 turns (MB)", "memory", mem0, "mem0 on one chat"),
    ]
    for label, key, other, name in rows:
        if other:
            ratio = ours[key] / other[key] if key == "import" else other[key] / ours[key]
            print(f"{label:45}{ours[key]:10,.1f}   {name:25}{other[key]:10,.1f}  {ratio:7.2f}x")


def main(folder, mem0_python, keep):
    work = workload(folder)
    queries = {name: work[name] for name in ("chat_queries", "table_queries")}
    with tempfile.TemporaryDirectory() as scratch:
        ours = in_a_process(sys.executable, "speed.py", "talekeeper", work, scratch)
        fts = in_a_process(sys.executable, "speed.py", "fts5", work, scratch)
        ours |= in_a_process(sys.executable, "speed.py", "talekeeper_in_use", queries, scratch)
        recall = ["recall", "table", work["table_queries"][0], "--store", f"{scratch}/large.db"]
        ours["start"] = start_up(sys.executable, "-m", "talekeeper", *recall, "--as", CHARACTER)
        fts["start"] = start_up(sys.executable, "-c", "import numpy, sqlalchemy")
        fts["cycle"] = fts["turn"] = 2 * fts["recall_large"]
        mem0 = {}
        if mem0_python:
            small = {**queries, "chat": work["chat"]}
            mem0 = in_a_process(mem0_python, "peer_mem0.py", "small", small, scratch)
            mem0["start"] = start_up(mem0_python, HERE / "peer_mem0.py", "--side", "cold", scratch)
            mem0 |= in_a_process(mem0_python, "peer_mem0.py", "large", work, keep or scratch)
    report(ours, fts, mem0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--mem0", metavar="PYTHON")
    parser.add_argument("--keep", metavar="FOLDER", help="keep mem0's large store between runs")
    parser.add_argument("--side", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.side:
        side = {each.__name__: each for each in (fts5, talekeeper, talekeeper_in_use)}[
            arguments.side
        ]
        print(
            json.dumps(
                side(json.loads(Path(arguments.data, "work.json").read_text()), arguments.data)
            )
        )
    else:
        main(arguments.data, arguments.mem0, arguments.keep)
