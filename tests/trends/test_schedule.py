from concurrent.futures import ThreadPoolExecutor

import pytest

import talekeeper as tk
from talekeeper.campaign.trends import run_due


def test_catching_up_is_the_same_as_never_having_stopped(journals):
    steady, late = journals(), journals()
    for journal in (steady, late):
        journal.trends.enable("sam", profile="full")
        journal.feel(range(0, 60, 2), "++-")
        journal.campaign.add("sam", "((tired))", at=journal.day(9))
    for day in range(0, 64, 3):
        steady.trends.catch_up(steady.day(day))
    reports = late.trends.catch_up(late.day(63))

    assert [f"{r.as_of:%m-%d}" for r in reports if r.monthly] == ["02-01", "03-01"]
    assert {r.as_of.weekday() for r in reports} == {0}
    assert len(reports) == 10
    assert steady.trends.history("sam", "body", "fatigue") == late.trends.history(
        "sam", "body", "fatigue"
    )


def test_a_replay_charts_an_old_diary_and_mends_a_run_made_too_far_ahead(journal):
    journal.run(9000)
    journal.feel(range(-70, -50))
    journal.trends.catch_up(replay=True)

    assert len(journal.trends.history("sam", "body", "fatigue")) == 11
    assert journal.trends.reflection("sam").as_of == journal.day(0)


def test_two_servers_make_each_due_run_once(journals, any_store):
    journal = journals(any_store)
    journal.feel([1])

    def serve(_):
        with tk.Library(any_store, vectors="none") as library:
            return run_due(library, journal.day(30)).reports.get("journal0", [])

    with ThreadPoolExecutor() as pool:
        assert sorted(map(len, pool.map(serve, range(2)))) == [0, 4]
    assert len(journal.trends.export("sam")["runs"]) == 4


def test_a_campaign_with_nothing_due_is_not_opened(journal, store):
    class Unopened(tk.Library):
        def open(self, name, **_):
            pytest.fail(f"{name} was opened")

    with tk.open("other", store, vectors="none") as other:
        other.add(tk.GM, "No one has opted in here.")
    with Unopened(store, vectors="none") as library:
        assert run_due(library, journal.day(6)).reports == {}
        journal.trends.disable("sam")
        assert run_due(library, journal.day(60)).reports == {}


def test_due_runs_follow_play_to_another_branch(journal, store):
    journal.campaign.branch("side")
    with tk.Library(store, vectors="none") as library:
        run_due(library, journal.day(7))
        journal.campaign.switch("main", remember=True)

        assert len(run_due(library, journal.day(8)).reports["journal0"]) == 1
        assert library.open("journal0").current_branch == "main"
