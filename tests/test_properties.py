"""The promises, over random histories."""

import itertools
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

import talekeeper as tk

CAST = ["Ilse", "Brann", "Tovik"]
START = datetime(2027, 1, 1, tzinfo=UTC)
WORDS = re.split(" ", "heron mill key spiral burned Marcus sword ключ 美咲 door the I he ? . \n")
QUERIES = [
    "Who burned the mill?",
    "What did Ilse say of Marcus last session?",
    "a carved spiral on the door, and a sword of gold",
]

names = st.sampled_from(CAST)
texts = st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join) | st.just(
    "The old mill creaks. " * 40
)
picks = st.integers(0, 99)
story_steps = st.one_of(
    *[st.tuples(st.just("add"), st.sampled_from([tk.GM, *CAST]), texts, st.integers(0, 9))] * 2,
    st.tuples(st.just("add"), names, texts, st.just(0)),
    st.tuples(st.just("whisper"), names, texts, st.sampled_from([*CAST, "Lanterns"])),
    st.tuples(st.just("scene"), st.lists(names, unique=True), st.integers(1, 50)),
    st.tuples(st.sampled_from(["enter", "leave", "join", "quit"]), names),
    st.tuples(st.just("edit"), picks, texts),
    st.tuples(st.just("reveal"), picks, names),
    st.tuples(st.just("session")),
)
undo_steps = st.tuples(
    st.sampled_from(["rewind", "swipe", "branch", "switch", "erase"]), picks, texts
)
stories = st.lists(story_steps, min_size=15, max_size=40)
_numbers = itertools.count()


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    with tk.Library(
        tmp_path_factory.mktemp("properties") / "games.db", clock=lambda: START
    ) as opened:
        yield opened


class Table:
    """Plays steps into a new campaign. Steps pick among its own turns, so a secret shifts none."""

    def __init__(self, library):
        self.c = library.open(f"story {next(_numbers)}")
        self.c.cast.group("Lanterns", ["Tovik"])
        for name in CAST:
            self.c.cast.add(name)
        self.now = START
        self.secrets = set()
        self.c.add(tk.GM, "It begins.")

    def pick(self, number):
        turns = [turn for turn in self.c.turns(tk.GM) if turn.id not in self.secrets]
        return turns[number % len(turns)].id

    def play(self, steps):
        c = self.c
        for step in steps:
            match step:
                case ("add", speaker, text, hours):
                    self.now += timedelta(hours=hours)
                    c.add(speaker, text, at=self.now)
                case ("whisper", speaker, text, listener):
                    c.add(speaker, text, to=[listener], at=self.now)
                case ("secret", speaker, text, hours):
                    at = self.now + timedelta(hours=hours)
                    self.secrets.add(c.add(speaker, text, to=["Ilse"], at=at).id)
                case ("scene", present, day):
                    c.scene(place=f"Room {day}", present=present, story_time=f"Day {day}")
                case ("enter" | "leave" as move, name):
                    getattr(c, move)(name)
                case ("join", name):
                    c.cast.group("Lanterns", [name])
                case ("quit", name):
                    c.cast.group("Lanterns", remove=[name])
                case ("edit", pick, text):
                    c.edit(self.pick(pick), text)
                case ("reveal", pick, name):
                    c.reveal(self.pick(pick), to=[name])
                case ("session",):
                    c.start_session(len(c.turns("Brann")))
                case ("rewind", pick, _):
                    c.rewind(self.pick(pick))
                case ("swipe", _, text):
                    c.swipe(text)
                case ("branch", pick, _):
                    c.branch(f"fork {next(_numbers)}", at=self.pick(pick))
                case ("switch", pick, _):
                    c.switch(c.branches()[pick % len(c.branches())])
                case ("erase", pick, _) if self.pick(pick) != self.pick(0):
                    c.erase(self.pick(pick))
        return self


def seen(campaign, viewers=(tk.GM, *CAST)):
    """All that the viewers can get, without ids, which count entries of every branch."""
    return [
        (
            [replace(turn, id=0) for turn in campaign.turns(viewer)],
            [
                [(h.text, h.score, h.why, h.when, h.answers) for h in campaign.recall(q, viewer)]
                for q in QUERIES
            ],
            campaign.context(viewer).text,
            campaign.context(viewer, cue=QUERIES[0], budget=500).text,
        )
        for viewer in viewers
    ]


@given(st.lists(story_steps | undo_steps, min_size=15, max_size=30))
def test_the_incremental_view_equals_a_replay(library, steps):
    table = Table(library)
    for step in steps:
        table.play([step]).c.recall(QUERIES[0], "Ilse")
        table.c.context(tk.GM)

    with tk.open(table.c.name, library.database.file, branch=table.c.current_branch) as replayed:
        assert seen(table.c) == seen(replayed)


@given(stories, stories, st.lists(story_steps, max_size=5))
def test_a_rewind_equals_never_having_happened(library, kept, dropped, after):
    kept = [*kept, ("add", tk.GM, "The last kept turn.", 0)]
    rewound = Table(library).play(kept)
    last, then = rewound.pick(-1), rewound.now
    seen(rewound.play(dropped).c)
    rewound.c.rewind(last)
    rewound.now = then

    assert seen(rewound.play(after).c) == seen(Table(library).play([*kept, *after]).c)


secrets = st.tuples(
    st.just("secret"), st.sampled_from([tk.GM, "Ilse", "Marcus"]), texts, st.integers(-9, 9)
)


@given(stories, st.lists(st.tuples(picks, secrets), min_size=1, max_size=6))
def test_a_secret_changes_nothing_for_anyone_else(library, steps, whispers):
    with_secrets = list(steps)
    for place, secret in whispers:
        with_secrets.insert(place % len(steps), secret)

    plain, secretive = Table(library).play(steps).c, Table(library).play(with_secrets).c

    assert seen(secretive, ["Brann", "Tovik"]) == seen(plain, ["Brann", "Tovik"])
    assert len(secretive.turns("Ilse")) == len(plain.turns("Ilse")) + len(whispers)


@given(stories, st.lists(st.integers(0, 900), min_size=4, max_size=4))
def test_a_brief_never_exceeds_its_budget(library, steps, budgets):
    campaign = Table(library).play(steps).c
    counters = [tk.count_tokens, len, lambda text: len(text) ** 2 // 900]

    for budget, viewer in zip(budgets, [tk.GM, *CAST], strict=True):
        for count, cue in itertools.product(counters, [None, QUERIES[0]]):
            brief = campaign.context(viewer, cue, budget, count_tokens=count)
            assert count(brief.text) == brief.tokens <= budget
            assert sum(count(message["content"]) for message in brief.messages) <= budget
            assert all(item.why for item in brief.items)
