"""After `erase`, the words are in no file that Talekeeper manages, and nothing brings them back."""

import asyncio
import io
import sys
import zipfile

import httpx2
import pytest
from filler import filler
from scripted_model import Reply, ScriptedModel
from scripted_reader import reads_well
from serving import Upstream, running

import talekeeper as tk
from talekeeper.formats.writers import FORMATS
from talekeeper.policy.architect import ArchitectPolicy
from talekeeper.server.app import create_app
from talekeeper.server.settings import ServerSettings

SECRET = "The hideout is Quillfeather Lane. I owe Marcus 40 gold for Quillfeather."
STEM = b"quillfeath"


def unpacked(data):
    if not data.startswith(b"PK\x03\x04"):
        return data
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return b"".join(name.encode() + archive.read(name) for name in archive.namelist())


def holds_it(data):
    """NumPy keeps text four bytes to a letter."""
    return STEM in unpacked(data).replace(b"\0", b"").lower()


def places_holding_it(campaign, folders):
    files = (file for folder in folders for file in folder.rglob("*") if file.is_file())
    places = {file.name: file.read_bytes() for file in files}
    places |= {f"export {each}": b"".join(campaign.export(each).chunks()) for each in FORMATS}
    given = [campaign.given(each) for each in campaign.briefed_turns()]
    places["briefs"] = repr(given).encode()
    places["failures"] = repr([campaign.failures(), campaign.architect.status()]).encode()
    return {name for name, data in places.items() if holds_it(data)}


@pytest.fixture
def folders(any_store, tmp_path, monkeypatch, request):
    """Every folder that Talekeeper writes to, the user's own included."""
    for name in ("HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "TALEKEEPER_CACHE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    if "://" not in any_store:
        return [tmp_path]
    with tk.Library() as library:
        number = library.database.number(
            "SELECT oid FROM pg_database WHERE datname = current_database()"
        )
    return [tmp_path, request.getfixturevalue("postgres").folder / "data" / "base" / str(number)]


def test_no_copy_is_left_by_any_part(folders, tmp_path, cli, monkeypatch):
    policy = tk.Policy(architect=ArchitectPolicy(background=False, attempts=1))
    with (
        ScriptedModel("The cook nods.") as model,
        tk.open("ashfall", model="scripted", model_url=model.url, policy=policy) as c,
        tk.Library() as servers,
        Upstream() as upstream,
        running(create_app(servers, ServerSettings(upstream=upstream.url))) as url,
    ):

        def chat(text):
            body = {"model": "teller", "messages": [{"role": "user", "content": text}]}
            httpx2.post(f"{url}/c/ashfall/v1/chat/completions", json=body).raise_for_status()
            return upstream.received[-1].text.encode()

        c.ledgers.mirror(tmp_path / "notes")
        c.scene(present=["Ilse", "Brann"])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SECRET.encode())))
        played = cli("play", "ashfall", "--as=Ilse", "--model=scripted", "--model-url", model.url)
        assert played.status == 0, played.err
        (secret,) = (turn.id for turn in c.turns(tk.GM) if turn.text == SECRET)
        c.edit(secret, f"{SECRET} Do visit.")
        with tk.open("ashfall") as plain:
            fact = "Ilse's home: Quillfeather Lane"
            asyncio.run(plain.ledgers.update_ledgers_logic(fact, cause=secret))
        model.script(reads_well)
        assert not c.enrich().failures
        c.add(tk.GM, "Where is the hideout?")
        model.script(Reply(f"Cannot read: {SECRET}", status=400))
        c.edit(secret, f"{SECRET} Do come.")
        assert c.enrich().failures
        servers.report_failure(f"Could not record: {SECRET}", "ashfall")
        c.branch("what-if")
        c.add_many(filler(1_100))
        assert holds_it(chat("Where is the hideout, and what is Marcus owed?"))
        exports = {f"export {each}" for each in FORMATS}
        assert places_holding_it(c, folders) >= {
            *("index.npz", "world.ledger", "briefs", "failures", *exports)
        }

        assert cli("erase", "ashfall", secret, "--yes").status == 0

        assert places_holding_it(c, folders) == set()
        assert not holds_it(chat("Tell me of the hideout and of Marcus once more."))
        c.switch("main", remember=True)
        model.script(reads_well)
        asked = len(model.requests)
        assert not c.enrich().failures
        assert not holds_it("".join(model.prompts[asked:]).encode())
        assert places_holding_it(c, folders) == set()
