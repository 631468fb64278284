"""Writers that are killed at random moments, and a check of what they leave.

A writer reports each piece of work as it begins and once it is acknowledged. Writers are forked,
so that their time goes on writing and not on starting Python.
"""

import json
import os
import random
import select
import signal
import tempfile
import time
import traceback
import warnings
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from unittest.mock import patch

from alembic import command
from alembic.config import Config
from scripted_model import ScriptedModel
from scripted_reader import shown

import talekeeper as tk
from talekeeper.journal import leases, migrate
from talekeeper.journal.database import Database
from talekeeper.policy.architect import ArchitectPolicy

WRITERS = 3
SIZES = {"add": 1, "batch": 8, "import": 12, "enrich": 0}
POLICY = tk.Policy(architect=ArchitectPolicy(background=False, retry_seconds=0, attempts=1))


def lines_of(work):
    """The turns of a piece of work, which is named like "batch w3 17"."""
    return [f"This is {work} part {part}." for part in range(SIZES[work.split()[0]])]


def sums_up(request):
    """A model whose summary of a batch is its first turn, so a job done twice would show."""
    lines = [line.partition(": ")[2] for line in shown(request, "Turns")]
    first = (lines or [line[2:200] for line in shown(request, "Summaries")])[0]
    return {"summary": [{"quote": first, "text": first}]}


class Writer:
    def __init__(self, work):
        self._reading, writing = os.pipe()
        self._heard = b""
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            self.id = os.fork()
        if not self.id:
            try:
                signal.alarm(300)
                work(lambda line: os.write(writing, f"{line}\n".encode()))
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(1)
        os.close(writing)

    def wait_for(self, start):
        """Returns when it next reports such a line."""
        while select.select([self._reading], [], [], 0)[0]:
            self._listen()
        since = len(self._heard)
        while start.encode() not in self._heard[since:]:
            self._listen()

    def kill(self):
        """Returns all that it reported."""
        os.kill(self.id, signal.SIGKILL)
        status = os.waitpid(self.id, 0)[1]
        with os.fdopen(self._reading, "rb") as pipe:
            reports = (self._heard + pipe.read()).decode().splitlines()
        assert os.WIFSIGNALED(status), "a writer failed by itself"
        return reports

    def _listen(self):
        self._heard += (more := os.read(self._reading, 65536))
        assert more, "a writer failed by itself"


@dataclass
class Tally:
    kills: Counter = field(default_factory=Counter)
    """By what the writer was doing."""
    acknowledged: set = field(default_factory=set)
    refused: int = 0
    opens: int = 0
    lost: int = 0
    doubled: int = 0
    torn: int = 0
    """Pieces of work of which only a part was kept."""

    def hear(self, reports):
        self.acknowledged |= {line[5:] for line in reports if line.startswith("done ")}
        self.refused += reports.count("refused")
        last = reports[-1].split() if reports else []
        self.kills[last[1] if last[:1] == ["begin"] else "between"] += 1

    def check(self, store, acknowledged):
        with tk.open("ashfall", store, vectors="none") as c:
            texts = Counter(turn.text for turn in c.turns(tk.GM))
        begun = {text.removeprefix("This is ").partition(" part")[0] for text in texts}
        self.opens += 1
        self.lost += sum(line not in texts for work in acknowledged for line in lines_of(work))
        self.doubled += texts.total() - len(texts)
        self.torn += sum(any(line not in texts for line in lines_of(work)) for work in begun)


def play(store, name, model_url, folder, report):
    """Each piece of work is done with a key or a file of its own, and is retried if refused."""
    leases.LEASE_SECONDS = 0.4  # A killed worker's lease would otherwise outlast the run.
    chance, c = random.Random(name), None
    options = {"vectors": "none", "model": "scripted", "model_url": model_url, "policy": POLICY}
    for number in count():
        work = f"{chance.choice([*SIZES])} {name} {number}"
        turns = [{"speaker": tk.GM, "text": line, "key": line} for line in lines_of(work)]
        while True:
            try:
                c = c or tk.open("ashfall", store, **options)
                report(f"begin {work}")
                do(c, work.split()[0], turns, folder / f"{work}.jsonl")
                break
            except tk.StoreError:
                if "://" not in store:  # Only a server has a right to be away.
                    raise
                report("refused")
                time.sleep(0.1)
        report(f"done {work}")
        time.sleep(chance.uniform(0, 0.02))


def do(c, kind, turns, file):
    match kind:
        case "add":
            c.add(**turns[0])
        case "batch":
            c.add_many(turns)
        case "import":
            file.write_text("\n".join(map(json.dumps, turns)))
            c.import_files(file)
        case "enrich":
            c.enrich(limit=1)


def kill_players(store, kills, tally, midway=None, seed=0):
    """Three writers share one campaign. Each in turn is killed during its work, and replaced."""
    chance, names = random.Random(seed), (f"w{number}" for number in count())
    with ScriptedModel(sums_up) as model, tempfile.TemporaryDirectory() as scratch:
        options = {"model": "scripted", "model_url": model.url, "policy": POLICY}
        folder, seconds = Path(scratch), {}
        with tk.open("rehearsal", store, vectors="none", **options) as c:
            for round_number in range(2):  # The first loads every module, and the second is timed.
                for kind in SIZES:
                    lines, start = lines_of(f"{kind} r {round_number}"), time.monotonic()
                    do(c, kind, [{"speaker": tk.GM, "text": t} for t in lines], folder / "r.jsonl")
                    seconds[kind] = time.monotonic() - start

        def new_writer():
            name = next(names)
            return Writer(lambda report: play(store, name, model.url, folder, report))

        writers = [new_writer() for _ in range(WRITERS)]
        try:
            for number in range(kills):
                if midway and number == kills // 2:
                    midway()
                kind = [*SIZES][number % len(SIZES)]
                writers[0].wait_for(f"begin {kind}")
                time.sleep(chance.uniform(0, seconds[kind]))
                tally.hear(writers.pop(0).kill())
                if number + WRITERS < kills:
                    writers.append(new_writer())
                tally.check(store, tally.acknowledged)
        finally:
            for writer in writers:
                writer.kill()
    with tk.open("ashfall", store, vectors="none") as c:
        summaries = [each.text for each in c.architect.summaries(tk.GM, "scene")]
    tally.doubled += len(summaries) - len(set(summaries))
    return len(summaries)


def kill_upgraders(new_store, kills, tally, seed=0):
    """Three writers open a store that is new or of the first format, and all are killed."""
    chance, start = random.Random(seed), time.monotonic()
    tk.Library(new_store(), vectors="none").close()
    seconds = time.monotonic() - start
    for number in range(kills // WRITERS):
        store, earlier = new_store(), [f"batch old {number}"] * (number % 2 == 0)
        if earlier:
            make_old_store(store, lines_of(earlier[0]))

        def upgrade(report, store=store):
            report("begin migration")
            tk.Library(store, vectors="none")
            report("opened")
            signal.pause()

        writers = [Writer(upgrade) for _ in range(WRITERS)]
        for writer in writers:
            time.sleep(chance.uniform(0, seconds * 0.6))
            tally.hear(writer.kill())
        tally.check(store, earlier)


def make_old_store(store, lines):
    with closing(Database(store, upgrade=False)) as database:
        if database.file:
            with database.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        with database.transaction() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option(
                "script_location", str(Path(migrate.__file__).parent / "migrations")
            )
            command.upgrade(config, migrate.VERSIONS[0])
    as_it_was = patch.object(migrate, "VERSIONS", migrate.VERSIONS[:1])
    with as_it_was, tk.open("ashfall", store, vectors="none") as c:
        c.add_many({"speaker": tk.GM, "text": line} for line in lines)
