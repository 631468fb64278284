from random import Random

import pytest
from ready_store import store  # noqa: F401
from trickling_model import TricklingModel, without_the_architect

import talekeeper as tk
from talekeeper.table import Caller, Table, command_called, events


class Sitting:
    """A table, and all that it has shown."""

    def __init__(self, table):
        self.table, self.campaign, self.events = table, table.campaign, []

    def play(self):
        self.table.play(self.events.append)

    def say(self, speaker, text):
        self.table.say(speaker, text)
        self.play()

    def do(self, name, line, **caller):
        command, _, text = line[1:].partition(" ")
        answer = command_called(command).run(self.table, Caller(name, **caller), text)
        if answer.plays:
            self.play()
        return answer.text

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def streamed(self):
        return "".join(event.text for event in self.of(events.Words))

    def story(self, viewer=tk.GM):
        return [(turn.speaker, turn.text) for turn in self.campaign.turns(viewer) if turn.text]


@pytest.fixture
def model(own_settings, tmp_path, monkeypatch):
    without_the_architect(tmp_path / "settings.toml")
    with TricklingModel("The wind drops.") as scripted:
        monkeypatch.setenv("TALEKEEPER_MODEL", "scripted")
        monkeypatch.setenv("TALEKEEPER_MODEL_URL", scripted.url)
        yield scripted


@pytest.fixture
def game(model, store):  # noqa: F811
    """Ilse and Brann, who are people, with a model as their GM."""
    with tk.open("ashfall", store) as campaign:
        table = Table(campaign, chance=Random(7))
        for name in ("Ilse", "Brann"):
            table.seat(name, model=False)
        yield Sitting(table)
