"""Plain and Markdown logs, and notes."""

import pytest

import talekeeper as tk

EXCHANGE = [("GM", "The ferry is empty."), ("Ilse", "I check the rope."), ("GM", "It was cut.")]


@pytest.mark.parametrize(
    "layout",
    [
        "{}: {}\n",
        "{}:{}\n",
        "{}：{}\n",
        "{}:\n{}\n\n",
        "[{}]: {}\n",
        "<{}> {}\n",
        "[[{}]]: {}\n",
        "{}  0:15\n{}\n\n",
        "**[[{}]]**: {}\n",
        "{} — Today at 8:15 PM\n{}\n",
        "**{}:** {}\n\n",
        "**{}**: {}\n\n",
        "- **{}:** {}\n",
        "## {}\n\n{}\n\n",
        "### {}:\n{}\n",
        "**{}**\n{}\n\n---\n\n",
        "[20:15] {}: {}\n",
        "00:01:02 {}: {}\n",
        "[2026-03-07 20:15:00] <{}> {}\n",
        "[3/27/2026, 8:15:00 PM] {}\n{}\n---------------------------\n",
        "{} — 27/03/2026 20:15\n{}\n",
    ],
)
def test_each_way_of_naming_the_speaker_gives_the_same_turns(campaign, write, said, layout):
    log = "".join(layout.format(*turn) for turn in EXCHANGE)
    for title in ("", "# The Ferry\n\n", "Our Tuesday game\n\n"):
        assert campaign.import_files(write("log.txt", title + log)).turns == 3
        assert said() == EXCHANGE


def test_styles_can_be_mixed(read):
    log = "GM: The ferry is empty.\n[Ilse]: I check the rope.\n**Brann:** Wait.\n"
    assert [speaker for speaker, _ in read("log.md", log)] == ["GM", "Ilse", "Brann"]


def test_a_turn_keeps_its_paragraphs_and_the_colons_in_them(read):
    reply = (
        "You find a note.\n\nIt reads: come alone.\nHP: 12\nSession 12, you recall.\nhttps://example.org/map\n"
        "### The cellar\n```\nOda: not a speaker\n```\n**Lantern:** half full"
    )
    log = f"Ilse: I search.\nGM: {reply}\nIlse: I go.\nGM: It rains.\n"
    assert read("log.md", log)[1:3] == [("GM", reply), ("Ilse", "I go.")]


def test_a_name_may_hold_a_colon(read):
    log = "Unit 7: Moth: Query: all of it?\nIlse: Listen: yes.\nUnit 7: Moth: Noted.\nIlse: Good.\n"
    assert read("log.txt", log)[:2] == [
        ("Unit 7: Moth", "Query: all of it?"),
        ("Ilse", "Listen: yes."),
    ]


def test_names_in_other_scripts_and_of_several_words(read):
    names = [
        "GM",
        "Вера",
        "美咲",
        "the Grey Lady",
        "Dara O'Quill",
        "sam_92",
        "Player 2",
        "Dr. Voss",
    ]
    assert [name for name, _ in read("log.txt", "".join(f"{n}: Hi.\n" for n in names))] == names


def test_in_a_log_of_one_turn_a_line_an_extra_can_speak(read):
    log = "GM: A hut.\nOld man: Go away.\nGM: He shouts.\nThe sign reads: no bards.\n"
    assert [name for name, _ in read("log.txt", log)] == ["GM", "Old man", "GM"]


def test_a_terminals_colours_are_dropped(read):
    assert read("log.txt", "\x1b[1;32mGM\x1b[0m: Dusk.\n") == [("GM", "Dusk.")]


def test_sessions_that_run_newest_first_are_put_in_order(campaign, write):
    log = (
        "# Session 2 (2026-03-14)\nGM: Dawn.\nIlse: We ride.\n\n"
        "# Session 1: The Ferry, March 7, 2026\nGM: Dusk.\nIlse: We camp.\n"
    )
    campaign.import_files(write("log.md", log))
    assert [(t.text, t.session, t.at.day) for t in campaign.turns("GM")] == [
        ("Dusk.", 1, 7),
        ("We camp.", 1, 7),
        ("Dawn.", 2, 14),
        ("We ride.", 2, 14),
    ]


def test_whispers_and_asides(campaign, read, said):
    log = (
        "Brann (laughing): Fine.\nGM (to Ilse): The word is heron.\n"
        "Ilse (to the guard): Let us by.\nIlse (OOC): Pizza?\nGM -> Brann: She lies.\n"
    )
    read("log.txt", log)
    assert said("Brann") == [
        ("Brann", "(laughing) Fine."),
        ("Ilse", "(to the guard) Let us by."),
        ("Ilse", "Pizza?"),
        ("GM", "She lies."),
    ]
    assert [turn.ooc for turn in campaign.turns("Ilse")] == [False, False, False, True]


@pytest.mark.parametrize(
    "notes",
    [
        "# Saltmarsh\n\nA town on stilts.\n\nPopulation: 300\nMayor: Oda\n",
        "# People\n- **Oda:** the ferrywoman\n- **Pell:** her son\n- **Voss:** a debt\n",
        "## Oda\n### Looks\nTall.\n### Wants\nOut.\n## Pell\n### Looks\nSmall.\n### Wants\nPie.\n",
        "---\nauthor: Sam\nedition: Second\n---\nThe marsh floods at each new moon.\n",
        "The marsh floods at each new moon.\n",
        "[[Oda]] runs the ferry.\n",
        "[ ] Draw the marsh.\n",
        "[1492-03-07] The mill burned\n[1492-05-01] The ferry sank\n",
    ],
)
def test_notes_with_no_speakers_are_lore(campaign, write, notes):
    report = campaign.import_files(write("Saltmarsh.md", notes))
    assert (report.files[0].format, report.turns, list(campaign.cast)) == ("notes", 0, [])
    assert [lore.text for lore in campaign.ledgers.lore()] == [notes.strip()]


def test_the_format_can_be_forced(campaign, write):
    report = campaign.import_files(write("play.txt", "GM: Hi.\nIlse: Hello.\n"), format="notes")
    assert (report.turns, report.files[0].other) == (0, {"lore": 1})
    with pytest.raises(tk.InvalidInputError, match="No line starts with a speaker"):
        campaign.import_files(write("prose.txt", "Only prose.\n"), format="text")


def test_what_is_left_out_is_reported(campaign, write):
    report = campaign.import_files(
        write("log.md", "# Ferry\nBy Sam\n\nGM: Dusk.\nIlse:\nGM: Hm.\n")
    )
    assert [(each.reason, each.count, each.line) for each in report.files[0].skipped] == [
        ("heading", 1, 1),
        ("line with no speaker", 1, 2),
        ("no text", 1, 5),
    ]


@pytest.mark.parametrize(
    "label",
    [
        "GM whispers to Ilse:",
        "GM to Ilse:",
        "GM > Ilse:",
        "GM [to Ilse]:",
        "GM (whisper Ilse):",
        "GM (aside to Ilse):",
        "GM (DM to Ilse):",
        "GM (to Ilse only):",
        "GM (to Ilse, whispering):",
        "GM (to Ilse and Tovik):",
        "**GM** *(to Ilse)*:",
        "(To Ilse) GM:",
        "(To Ilse):",
        "(From Ilse):",
    ],
)
def test_each_way_of_marking_a_whisper_keeps_it_from_the_others(read, said, label):
    read("log.txt", f"Ilse: Hello.\nBrann: Evening.\n{label} Heron.\nGM: Dusk.\n")
    assert [text for _, text in said("Brann")] == ["Hello.", "Evening.", "Dusk."]
    assert said("Ilse")[2][1] == "Heron."


@pytest.mark.parametrize("mark", ["## GM notes\n\n", "**DM only:** ", "GM note: "])
def test_the_gms_notes_in_a_log_are_not_part_of_the_turn_above(read, said, mark):
    story = read("log.md", f"GM: Dusk.\nIlse: Hello.\n\n{mark}Oda is a spy.\n\nGM: Dawn.\n")
    assert story[2] == ("GM", "Oda is a spy.")
    assert said("Ilse") == [("GM", "Dusk."), ("Ilse", "Hello."), ("GM", "Dawn.")]


def test_brackets_and_company_do_not_make_new_people(read):
    log = "Marta (GM): Dusk.\nIlse: Hm.\nBrann: Ho.\nIlse (Laughing): No.\nIlse, Brann: Run!\n"
    assert read("log.txt", log) == [
        ("GM", "Dusk."),
        ("Ilse", "Hm."),
        ("Brann", "Ho."),
        ("Ilse", "(Laughing) No."),
        ("Ilse", "(with Brann) Run!"),
    ]


def test_voices_of_the_gm_keep_their_names(read):
    log = "Oda (GM): Fare.\nIlse: Here.\nPell (GM): Pie?\nIlse: No.\n"
    assert [name for name, _ in read("log.txt", log)] == ["Oda", "Ilse", "Pell", "Ilse"]


@pytest.mark.parametrize("reply", ["```status\nHP 3\n```", "Cut off.\n```\nHP"])
def test_two_blocks_of_code_do_not_swallow_the_turns_between_them(read, reply):
    turns = [("GM", reply), ("Ilse", "On."), ("GM", "So.\n```\nOda: no\n```"), ("Ilse", "Off.")]
    assert read("log.md", "".join(f"{name}: {text}\n" for name, text in turns)) == turns


def test_what_discords_exporter_adds_to_a_text_file_is_not_speech(read):
    messages = ["Dusk.\n\n{Reactions}\n👍 (2)", "Pinned a message.", "\n{Attachments}\nmap.png"]
    log = "".join(f"[3/27/2026 8:15 PM] marta\n{each}\n\n\n" for each in messages)
    assert read("log.txt", log) == [("marta", "Dusk.")]


@pytest.mark.parametrize(
    "name", ["GM notes/People/Oda.md", "DM's Notes - Act 2.md", "02 Secrets/Oda.txt"]
)
@pytest.mark.parametrize("text", ["Oda is a spy.", "Oda: a spy\nPell: her runner"])
def test_the_gms_files_are_secret_however_deep_they_lie(campaign, write, tmp_path, name, text):
    campaign.cast.add("Ilse")
    write(f"dm/vault/{name}", text)
    write("dm/vault/Town.md", "A town on stilts.")
    campaign.import_files(tmp_path / "files" / "dm" / "vault")
    assert [lore.text for lore in campaign.ledgers.lore("Ilse")] == ["A town on stilts."]
    assert (len(campaign.ledgers.lore()), campaign.turns("GM")) == (2, [])
