"""Threads from the command line."""


def test_a_note_is_kept_listed_explained_and_settled(cli):
    note = cli("remember", "ashfall", "I owe Marcus 500 gold.", "--by", "Ilse", "--json").json
    for session in (1, 6):
        cli("add", "ashfall", "GM", "Rain falls.", "--session", session)

    assert "Ilse: I owe Marcus 500 gold." in cli("threads", "ashfall").out
    assert cli("threads", "ashfall", "--as", "Ilse", "--json").json[0]["heat"] == 80
    assert "-10.0  cooling" in cli("threads", "ashfall", note["id"]).out
    assert "500 gold" in cli("recap", "ashfall", "Marcus").out
    assert cli("thread", "close", "ashfall", note["id"], "--json").json["status"] == "closed"
    assert "is closed, not open" in cli("thread", "close", "ashfall", note["id"]).err
    assert "forgotten" in cli("thread", "forget", "ashfall", note["id"]).out
    assert "knows no thread" in cli("thread", "pin", "ashfall", note["id"]).err


def test_events_are_reported_and_drafts_checked(cli):
    assert "power_tier" in cli("event", "ashfall").out
    cli("event", "ashfall", "death", "name=Marcus")
    cli("event", "ashfall", "profile", "scale_changed=absurd", "old_value=8", "new_value=5")

    ran = cli("check", "ashfall", "Marcus waves.")

    assert (ran.status, "Marcus is dead" in ran.out, "Not judged" in ran.out) == (3, True, True)
    assert cli("check", "ashfall", "Oda waves.").status == 0
    assert cli("thread", "adjustments", "ashfall", "--json").json[0]["new_value"] == 5
    assert "name=value" in cli("event", "ashfall", "death", "Marcus").err


def test_threads_are_hidden_revealed_and_reworded(cli):
    cli("add", "ashfall", "Ilse", "Hello.")
    thread = cli("remember", "ashfall", "Oda is the heir.", "--json").json["id"]

    cli("thread", "hide", "ashfall", thread)
    assert cli("threads", "ashfall", "--as", "Ilse", "--json").json == []
    cli("thread", "edit", "ashfall", thread, "Oda is the lost heir.")
    cli("thread", "reveal", "ashfall", thread, "--to", "Ilse")

    assert "lost heir" in cli("threads", "ashfall", "--as", "Ilse").out


def test_threads_move_between_campaigns_and_a_bad_file_leaves_none_behind(cli, tmp_path):
    cli("remember", "ashfall", "Iron burns the fae.", "--rule")
    file = tmp_path / "threads.json"
    file.write_text(cli("thread", "export", "ashfall", "--session").out, encoding="utf-8-sig")

    assert "New threads: 1" in cli("thread", "import", "copy", file).out

    file.write_text('{"category": "gossip", "summary": "x"}')
    assert "category" in cli("thread", "import", "bad", file).err
    assert "bad" not in cli("campaigns").out
