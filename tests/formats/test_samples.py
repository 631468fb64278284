"""Files that the real programs wrote."""

import pytest


@pytest.mark.parametrize(
    ("name", "turns", "speakers"),
    [
        ("chatgpt.json", 4, {"Player": 2, "GM": 2}),
        ("discord.json", 3, {"Narrator": 1, "Ilse": 1, "Brann": 1}),
        ("foundry-messages.db", 3, {"Ilse": 1, "Brann": 1, "GM": 1}),
        ("episode.vtt", 509, {"MATT": 141, "TALIESIN": 86, "LAURA": 51}),
        ("sillytavern/Bell a5.jsonl", 26, {"Unit 7: Moth": 7, "Wren: d'Арк": 6, "GM": 1}),
    ],
)
def test_turns_and_speakers(campaign, shared, name, turns, speakers):
    (report,) = campaign.import_files(shared / "samples" / name).files
    assert report.turns == len(campaign.turns("GM")) == turns
    assert speakers.items() <= report.speakers.items()
    assert campaign.import_files(shared / "samples" / name).added == 0


def test_a_folder_of_chats_with_a_branch(campaign, shared):
    folder = shared / "samples" / "sillytavern"
    report = campaign.import_files(folder)
    assert (report.turns, report.added, len(campaign.branches())) == (160, 155, 2)
    assert campaign.import_files(folder).added == 0


def test_claude_with_tool_blocks(campaign, shared):
    report = campaign.import_files(shared / "samples" / "claude.json", conversations=["all"])
    assert report.files[0].speakers == {"GM": 3, "Player": 1}
    assert not any("File written" in turn.text for turn in campaign.turns("GM"))


def test_a_card_and_a_lorebook(campaign, shared):
    campaign.import_files(shared / "samples" / "card.png", shared / "samples" / "lorebook.json")
    campaign.cast.add("Ilse")
    assert (len(campaign.ledgers.lore("Flux the Cat")), len(campaign.ledgers.lore("Ilse"))) == (
        5,
        4,
    )
    assert not any("{{" in each.text for each in campaign.ledgers.lore())
