"""The recorded story is the front end's own: in real recordings, and in simulated play."""

import json
from urllib.parse import unquote

import pytest
from front_end import FrontEnd, direct, faults

import talekeeper as tk

RECORDINGS = ["1-solo", "2-window", "3-group", "4-branch", "5-group-snippet", "6-strict"]
UNSEEN_EDIT = {
    "Osric whistles and the caravan leaves by the west gate of Tamar.": (
        "Osric clicks his tongue and the caravan lurches out through the east gate of Tamar."
    )
}


def recording(shared, name):
    lines = (shared / "captures" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def replayed(rows, send, library):
    """For each chat, the front end's story and the recorded turns."""
    ends = {}
    for row in rows:
        headers = send(row["request"], row["reply"])
        assert "X-Talekeeper-Error" not in headers
        if "X-Talekeeper-Campaign" in headers:
            ends[row["chat"]] = row["story"], headers
    for story, headers in ends.values():
        name, branch = (unquote(headers[f"X-Talekeeper-{h}"]) for h in ("Campaign", "Branch"))
        yield story, library.open(name, branch=branch).turns(tk.GM)


@pytest.mark.parametrize("name", RECORDINGS)
def test_a_recording_of_sillytavern_gives_its_own_story(name, shared, server, upstream, library):
    def send(body, reply):
        upstream.replies.append(reply)
        return server.post("/v1/chat/completions", json=body).headers

    for story, turns in replayed(recording(shared, name), send, library):
        assert [t.text for t in turns] == [UNSEEN_EDIT.get(s["text"], s["text"]) for s in story]


@pytest.mark.parametrize("has_hints", [True, False])
@pytest.mark.parametrize("name", ["messy/group", "messy/kinds"])
def test_side_requests_and_every_way_of_naming_and_merging(name, has_hints, shared, library):
    rows = recording(shared, name)
    for row in rows if not has_hints else ():
        del row["request"]["talekeeper"]

    for story, turns in replayed(rows, direct(library), library):
        assert [turn.text for turn in turns] == [said["text"] for said in story]
        if has_hints:
            speakers = [
                tk.GM if s["speaker"] in ("System", "Fate") else s["speaker"] for s in story
            ]
            assert [turn.speaker for turn in turns] == speakers
    assert len(library.campaigns()) == (2 if name == "messy/kinds" else 1)


def test_resent_wording_is_kept_and_rerolled_macros_are_not_chased(shared, library):
    [(story, turns)] = replayed(recording(shared, "messy/rewrites"), direct(library), library)

    true, recorded = {said["text"] for said in story}, {turn.text for turn in turns}
    assert recorded - true == {"A swan greets Sol and Sol and rolls 106.", "The sixth swan dives."}
    assert len(turns) == len(story) - 1  # A private comment is never sent.


def test_a_chat_file_that_is_imported_and_played_on_is_one_story(shared, library):
    [file] = (shared / "samples" / "sillytavern").glob("Maren Holt*")
    campaign = library.open("gull rock")
    campaign.import_files(file)
    last = recording(shared, "1-solo")[-1]
    said = [("assistant", last["reply"]), ("user", "Why, Pell?")]
    last["request"]["messages"] += [{"role": role, "content": text} for role, text in said]

    direct(library)(last["request"], "For the seals.")

    assert library.campaigns() == ["gull rock"]
    assert [(turn.speaker, turn.text) for turn in campaign.turns(tk.GM)] == [
        *((each["speaker"], each["text"]) for each in last["story"]),
        ("Wren", "Why, Pell?"),
        ("Maren Holt", "For the seals."),
    ]


@pytest.mark.parametrize("seed", range(10, 16))
def test_random_play_under_a_random_preset(seed, library):
    front_end = FrontEnd(seed, direct(library))

    front_end.play(14)

    assert faults(front_end, library) == []
