"""Each reader's speed and memory, at the usual size and at ten times that.

    python bench/formats.py [TURNS]

Every format holds the same made-up turns. "read" is from bytes to checked turns, and "import" also
stores and indexes them. Times are CPU seconds, the best of three for reading.
"""

import csv
import io
import json
import random
import sys
import tempfile
import time
import tracemalloc
from datetime import UTC, datetime, timedelta
from pathlib import Path

import talekeeper as tk
from talekeeper.formats.found import ImportOptions
from talekeeper.formats.parsing import parsed
from talekeeper.formats.source import Source

START = datetime(2026, 3, 7, 20, tzinfo=UTC)


def story(count):
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 8))) for _ in range(9000)]
    for number in range(count):
        text = " ".join(chance.choices(words, k=chance.randint(4, 32))).capitalize() + "."
        speaker = ("GM", "Ilse", "GM", "Brann")[number % 4]
        yield number, speaker, text, START + timedelta(seconds=20 * number)


def lines(records):
    return "".join(f"{json.dumps(each)}\n" for each in records)


def table(rows):
    csv.writer(out := io.StringIO()).writerows(rows)
    return out.getvalue()


def clock(seconds):
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.000"


def chatgpt(turns):
    mapping = {}
    for n, who, text, at in turns:
        author = {"role": "assistant" if who == "GM" else "user"}
        message = {"author": author, "content": {"parts": [text]}, "create_time": at.timestamp()}
        mapping[f"n{n}"] = {"parent": f"n{n - 1}", "message": message}
    return json.dumps([{"mapping": mapping}])


def claude(turns):
    messages = [
        {"uuid": f"n{n}", "parent_message_uuid": f"n{n - 1}", "created_at": at.isoformat()}
        | {"sender": "assistant" if who == "GM" else "human"}
        | {"text": text, "content": [{"type": "text", "text": text}]}
        for n, who, text, at in turns
    ]
    return json.dumps([{"chat_messages": messages}])


def discord(turns):
    messages = [
        {"id": str(n), "timestamp": at.isoformat(), "content": text, "author": {"name": who}}
        for n, who, text, at in turns
    ]
    return json.dumps({"guild": {}, "messages": messages}, indent=2)


FORMATS = {
    "turns.jsonl": lambda turns: lines(
        {"speaker": who, "text": text, "at": at.isoformat()} for _, who, text, at in turns
    ),
    "turns.csv": lambda turns: table(
        [("at", "speaker", "text"), *((at.isoformat(), who, text) for _, who, text, at in turns)]
    ),
    "log.txt": lambda turns: "".join(f"{who}: {text}\n" for _, who, text, _ in turns),
    "log.md": lambda turns: "".join(f"**{who}:** {text}\n\n" for _, who, text, _ in turns),
    "agents.json": lambda turns: json.dumps(
        [
            {"turn": n, "timestamp": at.isoformat(), "agent": who, "content": f"[{who}]: {text}"}
            for n, who, text, at in turns
        ]
    ),
    "sillytavern.jsonl": lambda turns: lines(
        {"name": who, "is_user": who != "GM", "mes": text, "swipes": [text]}
        | {"send_date": f"{at:%B %d, %Y %I:%M%p}"}
        for _, who, text, at in turns
    ),
    "discord.json": discord,
    "discord.csv": lambda turns: table(
        [
            ("AuthorID", "Author", "Date", "Content", "Attachments", "Reactions"),
            *((1, who, at.isoformat(), text, "", "") for _, who, text, at in turns),
        ]
    ),
    "foundry.db": lambda turns: lines(
        {"_id": f"m{n}", "user": who, "timestamp": at.timestamp() * 1000, "whisper": []}
        | {"speaker": {"alias": who}, "content": f"<p>{text}</p>"}
        for n, who, text, at in turns
    ),
    "captions.vtt": lambda turns: (
        "WEBVTT\n\n"
        + "".join(
            f"{clock(n)} --> {clock(n + 1)}\n{who.upper()}: {text}\n\n" for n, who, text, _ in turns
        )
    ),
    "chatgpt.json": chatgpt,
    "claude.json": claude,
}


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(name, count):
    """Turns read a second, and the most memory that reading took for each."""
    content = FORMATS[name](story(count)).encode()

    def read():
        (batch,) = parsed([(Source(name, content), True)], ImportOptions(), START)
        assert len(batch.drafts) == count

    speed = count / min(seconds(read) for _ in range(3))
    tracemalloc.start()
    read()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return speed, peak / count


def whole_trip(count):
    with tempfile.TemporaryDirectory() as folder, tk.Library(Path(folder, "games.db")) as library:
        campaign, copy = library.open("first"), library.open("second")
        log = Source("log.txt", FORMATS["log.txt"](story(count)).encode())
        backup = Path(folder, "backup.talekeeper")
        steps = {
            "import, with the index": lambda: campaign.import_files(log),
            "import again": lambda: campaign.import_files(log),
            "export archive": lambda: campaign.export().save(backup),
            "restore, with the index": lambda: copy.import_files(backup),
            "export jsonl": lambda: campaign.export("jsonl"),
            "export chronicle": lambda: campaign.export("chronicle"),
        }
        for label, step in steps.items():
            print(f"{label:<26}{count / seconds(step):>10,.0f} turns/s")


def main(count=10_000):
    print(f"{'':<18}{'read/s':>9}{'at 10x':>9}{'of JSONL':>10}{'bytes/turn':>12}{'at 10x':>8}")
    baseline = None
    for name in FORMATS:
        (speed, size), (speed_10, size_10) = measure(name, count), measure(name, count * 10)
        baseline = baseline or speed_10
        print(
            f"{name:<18}{speed:>9,.0f}{speed_10:>9,.0f}{speed_10 / baseline:>10.2f}"
            f"{size:>12,.0f}{size_10:>8,.0f}"
        )
    whole_trip(count * 10)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
