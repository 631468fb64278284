"""`FILE:` blocks, the party table and the text of a ledger."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import talekeeper as tk
from talekeeper.ledgers.replies import parse_reply

PARTY = """\
# Party

| User | Name | Class |
|------|------|-------|
| <@111222333> | **Ilse** | Ranger |
| @alice | Brann | Smith |
| @al | Tovik | Spy |

```character_sheet[char_name=Ilse]
| Name | User |
|------|------|
| Bow  | @bob |
HP: 20
```

```character_sheet[char_name=Brann]
HP: 31
```
"""


def fenced(name, text):
    return f"```FILE: {name}\n{text}```\n"


def test_no_ledgers_load_as_nothing(campaign):
    assert campaign.ledgers.load_memory() == ""
    assert campaign.ledgers.save_ledger_files("Only narration.") == 0
    assert campaign.ledgers.get_character_name("1", "al") is None
    assert campaign.ledgers.fetch_character_sheet("Ilse") is None


def test_both_spellings_are_saved_and_load_sorted(any_campaign):
    reply = "Done.\n```FILE: world\n- It rains.\n```\nAnd:\nFILE: npcs.ledger\n- Oda\n\n"
    reply += "FILE: Items.ledger\n- A key"

    assert any_campaign.ledgers.save_ledger_files(reply) == 3
    assert any_campaign.ledgers.load_memory() == (
        "--- CAMPAIGN LEDGER: Items.ledger ---\n- A key\n\n"
        "--- CAMPAIGN LEDGER: npcs.ledger ---\n- Oda\n\n"
        "--- CAMPAIGN LEDGER: world.ledger ---\n- It rains.\n"
    )


@pytest.mark.parametrize(
    "reply",
    [
        fenced("party.ledger", PARTY) + "The road goes on.",
        fenced("party", PARTY) + "Roll:\n```\n1d20\n```\n",
        f"````FILE: party\n{PARTY}````",
        f"```markdown\nFILE: party.ledger\n{PARTY}```",
        f"FILE: party.ledger\n{PARTY}",
        f"**FILE: party.ledger**\n```markdown\n{PARTY}```\n",
        f"FILE: party.ledger\n{PARTY}```MEMORY_UPDATE\n- Not part of it\n```",
    ],
)
def test_sheets_nested_in_a_file_block_are_saved_whole(campaign, reply):
    assert campaign.ledgers.save_ledger_files(reply) == 1
    assert campaign.ledgers.read("party") == PARTY
    assert campaign.ledgers.fetch_character_sheet("brann") == "HP: 31"
    assert campaign.ledgers.fetch_character_sheet("Ilse").endswith("| Bow  | @bob |\nHP: 20")


def test_a_bare_fence_nested_in_a_file_block_is_kept(campaign):
    text = "The map:\n```\n#..#\n```\n- The end\n"
    campaign.ledgers.save_ledger_files(fenced("world", text))
    assert campaign.ledgers.read("world") == text


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("```FILE: party\n| Name |", "cut off"),
        (fenced("party", PARTY)[:-4], "cut off"),
        (f"FILE: party.ledger\n{PARTY[:-4]}", "cut off"),
        ("```FILE: party\n- a\n" + fenced("npcs", "- b\n"), "cut off"),
        (fenced("../x", "- a\n"), "no path"),
        (fenced("/tmp/x.ledger", "- a\n"), "no path"),
        ("FILE: ..\\x.ledger\n- a", "no path"),
        (fenced("nul", "- a\n"), "cannot name"),
        (fenced("", "- a\n"), "blank"),
        (fenced("big", "x" * 1_000_001 + "\n"), "1 MB"),
    ],
    ids=range(10),
)
def test_a_bad_block_changes_nothing(campaign, bad, cause):
    campaign.ledgers.write("world", "- It rains.\n")
    before = campaign.ledgers.load_memory()

    with pytest.raises(tk.InvalidInputError, match=cause):
        campaign.ledgers.save_ledger_files(fenced("world", "- It snows.\n") + bad)
    assert campaign.ledgers.load_memory() == before


def test_blocks_leave_the_narration_even_when_broken():
    reply = parse_reply(
        "You enter.\n\n```memory_update\n- Gold: 40\n```\n\nIt is dark.\n"
        "```Feedback_Update\n- Slow down\n```\n```FILE: gm\nThe duke is a vamp"
    )
    assert reply.narration == "You enter.\n\nIt is dark."
    assert (reply.facts, reply.feedback, len(reply.problems)) == (["Gold: 40"], ["Slow down"], 1)


@pytest.mark.parametrize(
    ("user_id", "user_name", "character"),
    [
        ("111222333", "alice", "Ilse"),
        (111222333, "", "Ilse"),
        ("9", "Alice", "Brann"),
        ("9", "@al", "Tovik"),
        ("11122233", "ali", None),
        ("9", "111222333", None),
        ("9", "bob", None),
        ("", "", None),
    ],
)
def test_a_user_finds_their_character(campaign, user_id, user_name, character):
    campaign.ledgers.write("party", PARTY)
    assert campaign.ledgers.get_character_name(user_id, user_name) == character


def test_the_party_table_feeds_the_cast_but_for_secret_rows(campaign):
    hidden = "\n## Secrets\nName | Class | User\n--|--|--\nOda | Mole | @kim\n"
    campaign.ledgers.write("party", PARTY + hidden)
    players = {each.name: each.player for each in campaign.cast}
    assert players == {"Ilse": "111222333", "Brann": "alice", "Tovik": "al"}


def test_a_correction_survives_a_restart_and_a_failed_write_says_so(any_store):
    with tk.open("ashfall", any_store) as campaign:
        campaign.ledgers.save_ledger_files(fenced("npcs", "- Oda's age: 26\n"))
        campaign.ledgers.write("npcs", "- Oda's age: 62\n")
    with tk.open("ashfall", any_store) as campaign:
        assert campaign.ledgers.read("npcs") == "- Oda's age: 62\n"
        first, second = campaign.ledgers.history("npcs")
        assert (first.writer, second.writer) == ("file", "person")
        assert second.diff == "-- Oda's age: 26\n+- Oda's age: 62"
        with tk.Library(any_store) as library:
            library.delete("ashfall")
        with pytest.raises(tk.TalekeeperError, match="deleted"):
            campaign.ledgers.write("npcs", "- Oda's age: 63\n")


LINES = [
    *("", "  ", "\r", "# Title", "## Oda", "## Secrets", "Known to: Ilse", "===", "---", "```"),
    *("- Gold: 5", "- Gold: 6", "  more", "Plain words.", "HP: 3", "| a | b |", "|-|-|", "1. x"),
    "```character_sheet[char_name=Ilse]",
]


@settings(max_examples=40)
@given(texts=st.lists(st.lists(st.sampled_from(LINES), max_size=12).map("\n".join), max_size=5))
def test_any_text_round_trips_over_any_other(campaign, texts):
    name = f"ledger {len(campaign.ledgers.names())}"
    with campaign.transaction():
        for text in texts:
            campaign.ledgers.write(name, text)
            assert campaign.ledgers.read(name) == text
            assert campaign.ledgers.write(name, text) == 0


def test_the_command_writes_reads_and_shows_history(cli, tmp_path):
    file = tmp_path / "draft.md"
    for text in ("- Gold: 50\n", "- Gold: 40\n\n## Secrets\n- The duke lies.\n"):
        file.write_text(text, encoding="utf-8-sig")
        assert cli("ledger", "ashfall", "world", "--write", file).status == 0
    cli("add", "ashfall", "Ilse", "Hello.")

    assert cli("ledger", "ashfall", "world").out == text
    as_ilse = cli("ledger", "ashfall", "--as", "Ilse", "--json").json
    assert as_ilse == [{"name": "world.ledger", "text": "- Gold: 40\n"}]
    history = cli("ledger", "ashfall", "world", "--history", "--as", "Ilse").out
    assert "-- Gold: 50\n  +- Gold: 40" in history and "duke" not in history
    assert 'Did you mean "world.ledger"' in cli("ledger", "ashfall", "wrld").err

    secret = cli("ledger", "ashfall", "--blocks", "--json").json[-1]["id"]
    cli("ledger", "ashfall", "--reveal", secret, "--to", "Ilse")
    assert "The duke lies." in cli("ledger", "ashfall", "--as", "Ilse").out
