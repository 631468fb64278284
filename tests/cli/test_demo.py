"""The first thing that a new user runs."""


def test_the_demo_shows_a_secret_a_callback_and_an_undo(cli):
    out = cli("demo").out
    brann, tovik = out.split("Old moments")[0].split("Brann remembers")[1].split("Tovik remembers")

    assert "my brother Corvin" in brann
    assert "Corvin" not in tovik
    assert "a spiral with three hooked arms" in out
    assert "has no trace of the bolt, and is word for word what it was" in out


def test_what_it_says_to_try_works_and_a_second_run_keeps_what_was_played(cli):
    first = cli("demo").out
    cli("add", "ashfall", "Ilse", "Heron.")

    assert cli("demo").out == first
    assert cli("log", "ashfall", "--json").json[-1]["text"] == "Heron."
    assert "heron" in cli("recall", "ashfall", "the password", "--as", "Ilse").out
    assert cli("branch", "ashfall", "--json").json["branches"] == ["break-the-door", "main"]
