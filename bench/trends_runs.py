"""What a week's run costs after a month of history, and after ten years.

    python bench/trends_runs.py

Each day has one diary entry and ten turns, of which one has an aside. Times are medians.
"""

import random
import statistics
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import talekeeper as tk
from talekeeper.campaign.trends import run_due

MONDAY = datetime(2027, 1, 4, tzinfo=UTC)
WEEKS = 12
REMARKS = [
    *("Slept badly.", "Slept well.", "Tired.", "Not tired.", "A bit anxious.", "Calm.", "Happy."),
    *("Cannot focus.", "Swamped at work.", "My back hurts.", "Full of energy.", "Fed up."),
]


def live(campaign, days, chance):
    with campaign.transaction():
        turns = []
        for day in days:
            at = MONDAY + timedelta(days=day, hours=9)
            campaign.trends.observe("sam", " ".join(chance.sample(REMARKS, 3)), at=at)
            lines = [*["I search the room."] * 9, f"(({chance.choice(REMARKS)}))"]
            turns += [{"speaker": "sam", "text": line, "at": at} for line in lines]
        campaign.add_many(turns)


def timed(call, *arguments):
    start = time.perf_counter()
    call(*arguments)
    return (time.perf_counter() - start) * 1000


def reopened_run(store, as_of):
    with tk.open("journal", store, vectors="none") as campaign:
        campaign.trends.run(as_of)


def main(folder):
    chance, campaigns = random.Random(1), {}
    for days in (30, 3650):
        campaign = campaigns[days] = tk.open("journal", folder / f"{days}.db", vectors="none")
        campaign.trends.enable("sam", in_brief=True)
        live(campaign, range(-days, 0), chance)
        print(f"Catching up on {days} days: {timed(campaign.trends.catch_up, MONDAY):.0f} ms")

    times = {}
    for week in range(2 * WEEKS):
        as_of = MONDAY + timedelta(weeks=week + 1)
        for days, campaign in campaigns.items():
            live(campaign, range(7 * week, 7 * week + 7), chance)
            measures = {"Reading the state": timed(campaign.trends.state, "sam")}
            if week < WEEKS:
                measures["A week's run"] = timed(campaign.trends.run, as_of)
            else:
                measures["Opening, then a run"] = timed(reopened_run, folder / f"{days}.db", as_of)
            with tk.Library(folder / f"{days}.db", vectors="none") as library:
                measures["Finding nothing due"] = timed(run_due, library, as_of)
            for name, taken in measures.items():
                times.setdefault(name, {}).setdefault(days, []).append(taken)
    for name, by_days in times.items():
        month, decade = map(statistics.median, by_days.values())
        print(f"{name}: {month:.1f} ms after a month, {decade:.1f} ms after ten years", end="")
        print(f" ({decade / month:.2f}x)")
    for campaign in campaigns.values():
        campaign.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
