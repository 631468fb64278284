import io
import signal
import sys
from pathlib import Path
from threading import Thread

import pytest
from trickling_model import BREAK, HOLD

import talekeeper as tk


@pytest.fixture
def play(cli, monkeypatch):
    def piped(lines, *flags):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
        return cli("play", "ashfall", *flags)

    return piped


def texts():
    with tk.open("ashfall") as campaign:
        return [turn.text for turn in campaign.turns("GM")]


def test_with_no_model_it_says_how_to_set_one_and_makes_nothing(play, store):
    Path(store).unlink()
    ran = play("Hello.\n", "--as", "Ilse")

    assert ran.status == 1 and "TALEKEEPER_MODEL" in ran.err and not Path(store).exists()


def test_a_piped_game_shows_only_what_the_player_hears(play, model):
    model.script(
        "A mill stands in fog.",
        "I follow.\n```WHISPER: GM\nI hide the heron.\n```",
        "It \x1b[2Jopens.\n```WHISPER: Ilse\nYou smell smoke.\n```\n```FILE: gm\n- heron\n```",
    )
    lines = "\ufeffI push.\r\n\r\n/recall mill\r\n/end\r\nNever read.\r\n"
    ran = play(lines, "--as", "Ilse", "--party", "Tovik: a smith", "--premise", "A haunted valley")

    assert ran.status == 0, ran.err
    assert ran.out.startswith(
        "GM: A mill stands in fog.\n\nIlse: I push.\n\nTovik: I follow.\n\n"
        "GM: It \ufffd[2Jopens.\n\nGM (to Ilse): You smell smoke.\n\n"
    )
    assert "heron" not in ran.out and "Session 1 is over." in ran.out
    assert "A haunted valley" in model.prompts[0] and len(model.requests) == 3


def test_it_resumes_with_a_recap_and_the_reply_that_was_owed(play, model):
    model.script("The miller Osric begs for help.", "One.", "Two.", f"Thr {BREAK} ee.", "Three.")
    failed = play("I promise to find the millstone.\nOn.\nOnward.\n", "--as", "Ilse")
    resumed = play("")

    assert failed.status == 1 and "broke off" in failed.err
    assert resumed.out.startswith("Previously:") and "millstone" in resumed.out
    assert texts()[-3:] == ["Two.", "Onward.", "Three."]


def test_mistakes_are_explained_and_play_goes_on(play, model):
    ran = play(
        "/recal x\n/roll high\n/whisper Bran: hi\n/rewind x\n/help\n/roll d1\n", "--as", "Al"
    )

    for advice in ('Did you mean "recall"?', "2d6+3", 'called "Bran"', "/rewind 2"):
        assert advice in ran.err
    assert "/stop [LIMIT]" in ran.out and "Al: Rolled d1: [1] = 1" in ran.out


def test_a_mistyped_name_is_not_a_new_character(play, model):
    play("", "--as", "Ilse")

    assert 'Did you mean "Ilse"?' in play("", "--as", "Ilsa").err


def test_watching_marks_callbacks_and_hides_whispers(play, model, campaign):
    campaign.cast.add("Tovik", model=True)
    campaign.add("GM", "A violet spiral is carved above the cistern.")
    campaign.add_many({"speaker": "GM", "text": f"You walk on, mile {n}."} for n in range(20))
    campaign.add("GM", "A violet spiral marks the lintel.")
    model.script("Like the spiral we saw at the cistern!", "So.\n```WHISPER: Tovik\nheron\n```")
    ran = play("", "--watch", "2")

    assert "↩ Callback, 22 turns ago: A violet spiral is carved above the cistern." in ran.out
    assert len(model.requests) == 4 and "heron" not in ran.out


def test_ctrl_c_in_mid_reply_loses_nothing(play, model, request):
    model.script("A mill.", f"The door creaks and {HOLD} opens.", "It opens.")
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job has none.
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    Thread(target=lambda: model.holding.wait(20) and signal.raise_signal(signal.SIGINT)).start()
    ran = play("I push.\n", "--as", "Ilse")

    assert ran.status == 130 and "Traceback" not in ran.err
    assert texts() == ["A mill.", "I push."]
    play("")
    assert texts() == ["A mill.", "I push.", "It opens."]
