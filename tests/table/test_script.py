from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import talekeeper as tk
from talekeeper.table.dice import roll
from talekeeper.table.script import (
    Narration,
    Roll,
    SceneChange,
    Whisper,
    read_script,
    safe_to_show,
)

OPENING = "The old door swings open."
BLOCKS = [
    "\n```WHISPER: Ilse\nheron\n```",
    "\n```whisper to Ilse\nIt is\n\nheron.\n```\nRain falls.",
    " ```WHISPER: Ilse: heron``` Rain falls.",
    "\n```\nWHISPER: Ilse\nheron\n```",
    "\nWHISPER to Ilse: It is\n\nheron.",
    "\n**Whisper to Ilse:** heron",
    "\n*(whispers to Ilse)* heron",
    " [WHISPER: Ilse] heron",
    "\n~~~WHISPER: Ilse\nheron\n~~~",
    "\n```MEMORY_UPDATE\n- password: heron\n```",
    " ```memory_update\n- password: heron\n```",
    "\n**MEMORY_UPDATE**\n- password: heron",
    "\n### Memory update\n- password: heron",
    " MEMORY_UPDATE: password: heron",
    "\n```FILE: gm\nScene: the vault\n```character_sheet[char_name=Ilse]\nheron\n```\nheron\n```",
    "\n```FILE: gm\n- a\n```WHISPER: Ilse\nb\n```\nheron\n```",
    "\nFILE: gm.ledger\nheron\n\nheron",
    "\nFILE: gm\nheron",
    "\n```json\n{'secret': 'heron'}\n```",
    "\n```SCENE\nplace: heron\n```",
    "\n- [Ilse]: heron",
    "\n**Memory Update:** heron",
    "\n**GM note:** heron",
    "\nSecret: heron",
    " <!-- a heron -->",
    "\n<think>\nThe heron is secret.\n</think>",
]
LOOSE_WHISPERS = [
    '\n<whisper to="Ilse">heron</whisper>',
    "\n**Whisper (Ilse):** heron",
    "\n**Whisper — Ilse:** heron",
    "\n**Whispered to Ilse:** heron",
    " [Whisper to Ilse: heron]",
    " *(whisper to Ilse: heron)*",
    "\n**Secret (Ilse only):** heron",
    "\nTo Ilse only: heron",
    "\n[Private to Ilse] heron",
    "\n(Privately, to Ilse): heron",
    "\n```WHISPER: Ilse only\nSecret: heron\n```",
]
BLOCKS += LOOSE_WHISPERS


def aloud(reply):
    parts = read_script(reply, "GM").parts
    return "\n".join(part.text for part in parts if isinstance(part, Narration))


@pytest.mark.parametrize("block", BLOCKS)
def test_a_block_is_never_narration_wherever_the_reply_is_cut(block):
    reply = OPENING + block
    for end in range(len(reply) + 1):
        assert OPENING.startswith(safe_to_show(reply[:end], "GM"))
        assert "her" not in aloud(reply[:end])
    assert aloud(reply).startswith(OPENING)


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from([*BLOCKS, " Rain falls.", "\n\n\n- A list", "\n", " ", "GM: ", " *"]))
)
def test_what_was_streamed_is_always_the_start_of_what_is_stored(pieces):
    reply = "".join(pieces[:5])
    stored = "".join(aloud(reply).split())
    for end in range(0, len(reply) + 1, 3):
        assert stored.startswith("".join(safe_to_show(reply[:end], "GM").split()))


@pytest.mark.parametrize(
    "text",
    [
        "Roll for initiative!\nWhispers fill the hall.\nScenes of ruin, and a file: rusty.",
        "Memory fails you.\n\n~~~\n\n[The next morning]\nShe whispers to Ilse: run.",
        "(whispering) Stay down.\nTo the north: hills.\nSecret doors (for thieves only) abound.",
    ],
)
def test_prose_that_resembles_a_block_is_kept(text):
    assert read_script(text, "GM").parts == [Narration(text)]


@pytest.mark.parametrize("block", LOOSE_WHISPERS)
def test_a_loosely_marked_whisper_reaches_its_listener(block):
    _, whisper = read_script(OPENING + block, "GM").parts

    assert whisper.to == ("Ilse",) and whisper.text.removeprefix("Secret: ") == "heron"


def test_a_reply_streams_once_its_thinking_is_over():
    so_far = "<think>Hide the heron.</think>\n**GM:** The old door swings op"

    assert safe_to_show(so_far, "GM") == "The old door swings"


@pytest.mark.parametrize(
    ("block", "part"),
    [
        ("ROLL: Perception check (1d20+3)", Roll("1d20+3 Perception check")),
        ("```ROLL: d20 + 2, to climb\nDC: 13\n```", Roll("d20 + 2 to climb")),
        ("**Roll:** Dexterity save", Narration("Roll: Dexterity save")),
        (
            "```SCENE\nlocation: Mill\npresent: Ilse (wet, cold), Brann\n```",
            SceneChange("Mill", None, ("Ilse", "Brann"), (), ()),
        ),
    ],
)
def test_blocks_are_read_as_models_write_them(block, part):
    assert read_script(f"{OPENING}\n{block}", "GM").parts == [Narration(OPENING), part]


def test_text_without_spaces_streams_too():
    assert (
        safe_to_show("门慢慢地打开了，里面一片漆黑。你听见", "GM")
        == "门慢慢地打开了，里面一片漆黑。"
    )


def test_parts_keep_their_order_and_nothing_is_told_after_a_roll():
    reply = (
        "[GM]: You part.\n```SCENE\nplace: Mill\ntime: Day 2\npresent: Ilse and Brann\n```\nInside."
        "\n```WHISPER: Ilse, Brann\nPsst.\n```\n```ROLL: d20 to climb\n```\nYou succeed!"
    )
    assert read_script(reply, "GM").parts == [
        Narration("You part."),
        SceneChange("Mill", "Day 2", ("Ilse", "Brann"), (), ()),
        Narration("Inside."),
        Whisper(("Ilse", "Brann"), "Psst."),
        Roll("d20 to climb"),
    ]


def test_a_whisper_after_a_bare_ledger_does_not_go_into_it():
    script = read_script("Hm.\nFILE: world.ledger\n- rain\n```WHISPER: Ilse\nheron\n```", "GM")

    assert script.records.files == {"world.ledger": "- rain\n"}
    assert script.parts[-1] == Whisper(("Ilse",), "heron")


def test_dice_show_their_working():
    chance, same = Random(1), Random(1)
    faces = [same.randint(1, 6) for _ in range(4)]

    assert roll("4D6kh3 + 2 for strength", chance) == (
        f"Rolled 4d6kh3+2 for strength: {faces} + 2 = {sum(faces) - min(faces) + 2}"
    )
    assert {int(roll("d4-1", chance).split()[-1]) for _ in range(200)} == {0, 1, 2, 3}


@pytest.mark.parametrize(
    "request_", ["", "high", "7", "d0", "0d6", "2d6k3", "101d6", "2d6+", "d6x"]
)
def test_bad_dice_are_refused(request_):
    with pytest.raises(tk.InvalidInputError):
        roll(request_, Random(1))
