"""The public sets that the benchmarks read, from a folder that the caller names."""

import gzip
import json
from pathlib import Path

RECALL_SETS = ("locomo", "longmemeval", "tabletop")


def campaigns(folder, name):
    """Each has a `name`, `turns` ready for `add_many`, and `questions` with their evidence."""
    with gzip.open(Path(folder) / f"{name}.jsonl.gz", "rt", encoding="utf-8") as file:
        return [{**json.loads(line), "number": number} for number, line in enumerate(file)]


def loaded(library, folder, names=RECALL_SETS):
    """Yields each set's name, an open campaign that holds one of its stories, and that story."""
    for name in names:
        for story in campaigns(folder, name):
            title = f"{name} {story['name']}"
            is_new = title not in library
            with library.open(title) as campaign:
                if is_new:
                    campaign.add_many(story["turns"])
                yield name, campaign, story


def measure_of(set_name, question):
    """The row of the results that a question counts towards."""
    return f"tabletop {question['kind']}" if set_name == "tabletop" else set_name


def fold_of(set_name, story, question, sessions, folds):
    """Chats are held out whole. The one long campaign is held out by the evidence's session."""
    if set_name == "tabletop":
        return sessions[question["evidence"][0]] % folds
    return story["number"] % folds
