"""What a released version stored opens, whole, in this one. Never remake a file in `stores/`."""

import sqlite3
from contextlib import closing
from pathlib import Path

import talekeeper as tk


def test_a_store_of_format_0003_opens_whole(store):
    with closing(sqlite3.connect(store)) as database:
        database.executescript((Path(__file__).with_name("stores") / "0003.sql").read_text("utf-8"))

    with tk.open("ashfall", store, create=False) as c:
        tunnel = c.turns(tk.GM)[-1]
        threads = " ".join(thread.summary for thread in c.threads(tk.GM))

        assert (len(c.turns(tk.GM)), len(c.turns("the surveyor"))) == (52, 25)
        assert (tunnel.key, tunnel.text) == ("k1", "The tunnel starts under the wheel.")
        assert c.who_knows(tunnel.id) == ["Ilse", "Brann"]
        assert (c.cast.groups(), c.cast["Ilse"].player) == ({"Lanterns": ["Ilse"]}, "sam")
        assert c.on("break-the-door").turns(tk.GM)[-1].text.startswith("The door gives")
        assert all(part in threads for part in ("spare key", "Old Pell", "No harm to animals"))
        assert "Corvin sank the bell" in c.ledgers.load_memory()
        assert "Corvin sank the bell" not in c.ledgers.load_memory("Ilse")
        assert [lore.name for lore in c.ledgers.lore()] == ["Salamanders"]
        assert c.trends.state("sam")["body"]["fatigue"]["direction"] == "up"
        assert c.architect.summaries(tk.GM)

        c.redo()
        assert c.turns(tk.GM)[-1].text == "A dropped turn."
        assert c.add("Brann", "A slip of the tongue.", key="k2").text == ""
