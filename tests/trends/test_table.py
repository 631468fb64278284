"""Trends among players: whose words count, who may look, and what undo does."""

from pathlib import Path

import pytest

import talekeeper as tk


@pytest.fixture
def table(journal):
    journal.campaign.cast.add("Ilse", player="sam")
    journal.campaign.cast.add("Brann", player="kim")
    journal.campaign.cast.add("Tovik", model=True)
    journal.first = journal.campaign.add(tk.GM, "The cave is dark.")
    return journal


def keys(journal, who="sam"):
    return {key for dimension in journal.trends.state(who).values() for key in dimension}


def test_only_a_players_own_asides_count_for_them(table):
    table.campaign.add("Ilse", "I am terrified. ((so tired tonight))")
    table.campaign.add("Ilse", "I slept badly.", ooc=True)
    table.campaign.add("Brann", "OOC: I am furious")
    table.run(1)

    assert keys(table) == {"fatigue", "sleep_quality"}


def test_a_character_is_a_subject_of_their_own(table):
    assert table.trends.enable("Ilse").character
    table.campaign.add("Ilse", "Ilse is terrified. ((so tired tonight))")
    table.run(1)

    assert (keys(table, "Ilse"), keys(table)) == ({"anxiety"}, {"fatigue"})


def test_every_turn_counts_in_a_companion_chat_but_not_the_companions(journal):
    journal.trends.enable("sam", companion=True, in_brief=True)
    journal.campaign.cast.add("Mira", model=True)
    for day in range(0, 22, 3):
        journal.campaign.add("Sam", "I'm worn out.", at=journal.day(day))
        journal.campaign.add("Mira", "I am so sad.", at=journal.day(day))
    journal.run(22)

    assert keys(journal) == {"fatigue"}
    assert "Fatigue has been higher" in journal.campaign.context("Mira").text


def test_a_turn_counts_once_it_has_settled_and_only_once(table):
    table.campaign.add("Ilse", "((tired))")

    assert table.run(0.01) is None
    assert [table.run(day)["confidence"] for day in (1, 2)] == [0.15, 0.15]


def test_turns_are_found_once_their_player_is_named(journal):
    journal.campaign.add("Ilse", "((tired))")
    assert journal.run(1) is None
    journal.campaign.cast.add("Ilse", player="sam")

    assert journal.run(2)["direction"] == "up"


def test_an_edit_corrects_the_episode_at_the_next_run(table):
    turn = table.campaign.add("Ilse", "((tired))")
    table.run(1)
    table.campaign.edit(turn.id, "((not tired))")
    corrected = table.run(2)
    table.campaign.edit(turn.id, speaker="Brann")

    assert (corrected["direction"], corrected["confidence"]) == ("down", 0.15)
    assert table.run(3) is None


def test_a_persons_trends_outlive_a_rewind_and_pass_to_a_later_fork(table):
    table.campaign.add("Ilse", "((tired))")
    table.feel([1, 2])
    state = table.run(3)

    table.campaign.branch("what-if", at=table.first.id)
    assert table.run(4) == state
    table.campaign.switch("main")
    assert table.campaign.rewind(table.first.id).changes == []
    assert table.run(4) == state
    table.campaign.redo()
    assert table.run(5) == state


def test_a_settled_aside_outlives_a_rewind_before_any_run_and_a_fresh_one_does_not(table):
    table.campaign.add("Ilse", "((tired))")
    table.now = table.day(1)
    table.campaign.add("Ilse", "((furious))")
    table.campaign.rewind(table.first.id)
    table.run(2)

    assert keys(table) == {"fatigue"}


def test_a_characters_trends_are_undone_with_the_story(table):
    table.trends.enable("Ilse")
    kept = table.campaign.add("Ilse", "I am weary.")
    table.campaign.add("Ilse", "I am terrified.")
    table.run(1)

    table.campaign.swipe("I wait.")
    assert keys(table, "Ilse") == {"fatigue"}
    table.campaign.rewind(kept.id)
    assert keys(table, "Ilse") == set()


def test_other_players_cannot_tell_that_there_are_trends(table):
    def seen_by(viewer):
        with pytest.raises(tk.NotFoundError) as error:
            table.trends.state("lee", viewer=viewer)
        return str(error.value), table.trends.subjects(viewer=viewer)

    viewers = ("Brann", "kim", "Tovik")
    before = [*map(seen_by, viewers), *map(table.campaign.context, ("Brann", "Tovik"))]
    table.trends.enable("lee", in_brief=True)
    table.feel(range(0, 22, 3), who="lee")
    table.run(22)

    assert [*map(seen_by, viewers), *map(table.campaign.context, ("Brann", "Tovik"))] == before
    for read in (table.trends.export, table.trends.reflection):
        with pytest.raises(tk.NotFoundError):
            read("sam", viewer="Brann")
    assert [each.name for each in table.trends.subjects(viewer="Ilse")] == ["sam"]


def test_a_brief_has_confident_trends_only_with_leave(table):
    def lines(viewer):
        return [hit.text for hit in table.campaign.context(viewer).items if hit.kind == "trend"]

    table.feel(range(0, 22, 3))
    table.feel([20], key="focus")
    table.run(22)
    assert lines(tk.GM) == []

    table.trends.enable("sam", in_brief=True)
    assert lines(tk.GM) == lines("Ilse") == table.trends.reflection("sam").lines()
    assert len(lines(tk.GM)) == 1


def test_opting_out_holds_on_every_branch_and_what_is_said_meanwhile_never_counts(table):
    table.campaign.branch("what-if")
    table.trends.disable("sam")
    table.campaign.switch("main")
    table.campaign.add("Ilse", "((tired))")

    with pytest.raises(tk.NotFoundError, match="not opted in"):
        table.trends.observe("sam", "Tired.")
    assert table.trends.run(table.day(1)) == []
    table.trends.enable("sam")
    assert table.run(2) is None


@pytest.mark.parametrize("rewound", [False, True])
def test_erasing_a_turn_takes_its_episode_and_the_state_is_recomputed(table, rewound):
    table.feel([1])
    turn = table.campaign.add("Ilse", "((tired and furious))")
    table.run(2)
    if rewound:
        table.campaign.rewind(table.first.id)
    table.campaign.erase(turn.id)

    assert keys(table) == {"fatigue"}
    assert table.trends.state("sam")["body"]["fatigue"]["confidence"] == 0.15


def test_one_persons_data_is_exported_and_erased(journals, any_store):
    journal = journals(any_store)
    journal.trends.enable("Quillon")
    first = journal.campaign.add(tk.GM, "Begin.")
    journal.feel([0], key="focus", who="Quillon")
    journal.feel([0])
    state = journal.run(1)
    journal.campaign.branch("what-if", at=first.id)

    [signal] = journal.trends.export("quillon")["signals"]
    assert (signal["signal_key"], signal["episode_ts"]) == ("focus", "2027-01-04T00:00:00Z")
    journal.trends.erase("Quillon")

    assert "Quillon" not in repr(journal.stored())
    assert "://" in any_store or b"Quillon" not in Path(any_store).read_bytes()
    assert journal.run(1) == state
    journal.trends.enable("Quillon")
    assert journal.trends.state("Quillon") == {}


def test_a_player_is_not_taken_for_a_character_who_has_their_name(table):
    table.campaign.cast.add("Kim", player="sam")

    assert not table.trends.enable("kim").character
    table.campaign.add("Kim", "((tired))")
    table.run(1)
    assert (keys(table, "kim"), keys(table)) == (set(), {"fatigue"})
