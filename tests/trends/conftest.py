from datetime import UTC, datetime, timedelta

import pytest
from ready_store import store  # noqa: F401

import talekeeper as tk


class Journal:
    """A campaign in which sam has opted in, with days counted from a Monday."""

    def __init__(self, store, name="journal", **options):  # noqa: F811
        self.now = self.day(0)
        self.campaign = tk.open(name, store, vectors="none", clock=lambda: self.now, **options)
        self.trends = self.campaign.trends
        self.trends.enable("sam")

    @staticmethod
    def day(number):
        return datetime(2027, 1, 4, tzinfo=UTC) + timedelta(days=number)

    def feel(self, days, polarities="+", intensities="m", key="fatigue", who="sam"):
        """The patterns repeat: "+-" alternates."""
        with self.campaign.transaction():
            for at, day in enumerate(days):
                signal = {
                    "dimension": "mind" if key == "focus" else "body",
                    "signal_key": key,
                    "polarity": {"+": "up", "-": "down", "=": "neutral"}[
                        polarities[at % len(polarities)]
                    ],
                    "intensity": {"l": "low", "m": "medium", "h": "high"}[
                        intensities[at % len(intensities)]
                    ],
                }
                self.trends.observe(who, signals=[signal], at=self.day(day))

    def run(self, day, who="sam", **options):
        """The state of fatigue after a run on that day, if there is any."""
        self.trends.run(self.day(day), **options)
        return self.trends.state(who).get("body", {}).get("fatigue")

    def stored(self):
        with self.campaign.reading() as story:
            return list(story.journal.entries), dict(story.journal.settings)


@pytest.fixture
def journals(store):  # noqa: F811
    made = []

    def make(store=store, **options):
        made.append(Journal(store, f"journal{len(made)}", **options))
        return made[-1]

    yield make
    for each in made:
        each.campaign.close()


@pytest.fixture
def journal(journals):
    return journals()
