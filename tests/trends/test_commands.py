def test_from_opting_in_to_erasure(cli, tmp_path):
    days = "".join(f"2020-01-{day:02},Worn out.\n" for day in range(1, 28))
    (tmp_path / "diary.csv").write_text(f"date,text\n{days}")

    assert "Briefs do not" in cli("trends", "enable", "journal", "sam").out
    assert (
        "Added 27 episodes" in cli("trends", "import", "journal", "sam", tmp_path / "diary.csv").out
    )
    assert "no run yet" in cli("trends", "journal").out
    assert "5 runs up to 2020-01-28" in cli("trends", "run", "journal", "--as-of", "2020-01-28").out
    assert "█████" in cli("trends", "journal").out
    assert cli("trends", "journal", "--json").json["sam"]["body"]["fatigue"]["direction"] == "up"

    assert "journal, sam:" in cli("trends", "run").out
    assert cli("trends", "run").out == ""
    assert "up, fading" in cli("trends", "journal", "sam").out
    assert len(cli("trends", "export", "journal", "sam").json["signals"]) == 27
    assert cli("trends", "erase", "journal", "sam").status == 0
    assert cli("trends", "journal", "--json").json == {}


def test_a_player_sees_only_their_own(cli, campaign):
    campaign.cast.add("Ilse", player="sam")
    campaign.cast.add("Brann", player="kim")
    cli("trends", "enable", "ashfall", "sam", "--in-brief")
    assert not cli("trends", "enable", "ashfall", "sam", "--no-in-brief", "--json").json["in_brief"]
    assert "fatigue: up" in cli("trends", "observe", "ashfall", "sam", "Tired.").out
    cli("trends", "run", "ashfall", "--as-of", "now")

    assert "fatigue" in cli("trends", "ashfall", "--as", "Ilse").out
    assert cli("trends", "ashfall", "--as", "Brann", "--json").json == {}
    assert cli("trends", "export", "ashfall", "sam", "--as", "Brann").status == 1
    assert "not opted in" in cli("trends", "observe", "ashfall", "kim", "Tired.").err
