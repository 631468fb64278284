"""A full disk, a read-only folder, a damaged cache and a failing upstream."""

import asyncio
import json
import random
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path

import httpx2
import pytest
from filler import filler
from scripted_model import Reply, ScriptedModel
from scripted_reader import reads_well
from serving import Upstream, running

import talekeeper as tk
from talekeeper.policy.architect import ArchitectPolicy
from talekeeper.server.app import create_app
from talekeeper.server.settings import ServerSettings


def story():
    with tk.open("ashfall", create=False) as c:
        return [turn.text for turn in c.turns(tk.GM)]


@contextmanager
def no_file_past(size):
    """As a full disk does, this fails a write midway. It binds the whole process."""
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_refuses_a_turn_and_play_goes_on_once_there_is_room(store, in_child):
    def fill():
        kept = []
        with tk.open("ashfall") as c:
            with no_file_past(300_000), pytest.raises(tk.StoreError) as refusal:
                for number in range(100):
                    kept.append(c.add(tk.GM, f"{number} " + "word " * 2_000).text)
            assert [turn.text for turn in c.turns(tk.GM)] == kept
            return [*kept, c.add(tk.GM, "There is room again.").text], str(refusal.value)

    kept, message = in_child(fill)

    assert len(kept) > 2
    assert story() == kept
    assert store in message and "disk is not full" in message


def test_an_import_or_export_that_does_not_fit_leaves_things_as_they_were(cli, tmp_path, in_child):
    log, backup = tmp_path / "log.jsonl", tmp_path / "backup.talekeeper"
    log.write_text("\n".join(map(json.dumps, filler(3_000))))
    cli("add", "ashfall", "GM", "It begins.")

    def cramped(*arguments):
        with no_file_past(100_000):
            ran = cli(*arguments)
        return ran.status, ran.err

    status, message = in_child(lambda: cramped("import", "ashfall", log))
    assert (status, story()) == (1, ["It begins."])
    assert "disk is not full" in message

    assert cli("export", "ashfall", "--output", backup).status == 0
    earlier, files = backup.read_bytes(), set(tmp_path.glob("*"))
    assert cli("import", "ashfall", log).status == 0
    status, message = in_child(lambda: cramped("export", "ashfall", "--output", backup, "--force"))
    assert (status, backup.read_bytes()) == (1, earlier)
    assert str(backup) in message
    assert all(each.name.startswith("games.db") for each in set(tmp_path.glob("*")) - files)


def test_an_erasure_with_no_room_to_finish_says_so_and_can_be_finished(store, in_child):
    with tk.open("ashfall") as c:
        secret = c.add("Ilse", "I live in Quillfeather Lane.").id
        c.ledgers.mirror(Path(store).with_name("notes"))
        asyncio.run(c.ledgers.update_ledgers_logic("Ilse's home: Quillfeather Lane"))
        c.add_many(filler(3_000))

    def erase():
        with tk.open("ashfall") as c, no_file_past(200_000), pytest.raises(tk.StoreError) as error:
            c.erase(secret)
        return str(error.value)

    assert "erase again" in in_child(erase)
    assert len(story()) == 3_000
    with tk.open("ashfall") as c:
        c.erase(secret)
        files = filter(Path.is_file, Path(store).parent.rglob("*"))
        assert not any(b"Quillfeather" in file.read_bytes() for file in files)


def test_a_read_only_folder_is_named_and_nothing_in_it_changes(public_folder, cli, unprivileged):
    cli("add", "ashfall", "GM", "It begins.")
    for each in (*public_folder.glob("*"), public_folder):
        each.chmod(0o555)
    before = {file: file.read_bytes() for file in public_folder.glob("*")}

    def add_to(store):
        ran = cli("add", "ashfall", "GM", "It goes on.", "--store", store)
        return ran.status, ran.err

    for store in (public_folder / name for name in ("games.db", "new.db", "deeper/new.db")):
        status, message = unprivileged(lambda store=store: add_to(store))
        assert status == 1
        assert str(store) in message and "permission" in message.lower()
    assert {file: file.read_bytes() for file in public_folder.glob("*")} == before


def test_a_read_only_mirror_or_cache_costs_no_turn(public_folder, unprivileged):
    def play():
        with tk.open("ashfall") as c:
            c.ledgers.write("world", f"The mill has stood for {len(c.turns(tk.GM))} turns.")
            c.add_many(filler(1_100))
            return c.recall("mill", tk.GM)[0].text, c.ledgers.sync().problems

    with tk.open("ashfall") as c:
        c.ledgers.mirror(public_folder / "notes")
    play()
    for each in (*public_folder.rglob("*"), public_folder):
        each.chmod(0o555 if each.is_dir() and each != public_folder else 0o777)

    found, problems = unprivileged(play)

    assert "1100 turns" in found
    assert "Permission denied" in problems[0]
    assert len(story()) == 2_200


def test_however_the_caches_are_damaged_the_answers_are_the_same(store):
    def answers():
        with tk.open("ashfall") as c:
            return c.recall("Who owes Marcus?", "Ilse"), c.context("Brann").text, c.threads(tk.GM)

    with tk.open("ashfall") as c:
        c.add("Ilse", "I owe Marcus 500 gold.")
        c.add_many(filler(1_100))
    sound, chance, folder = answers(), random.Random(0), Path(f"{store}-cache")
    saved = {file: file.read_bytes() for file in folder.rglob("*.npz")}
    assert len(saved) > 1

    def flipped(data):
        at = chance.randrange(len(data))
        return data[:at] + bytes([data[at] ^ 0xFF]) + data[at + 1 :]

    def swapped(data):
        return next(other for other in saved.values() if other != data)

    for damage in (lambda _: b"", lambda data: data[:-30], swapped, *[flipped] * 3):
        for file, data in saved.items():
            file.write_bytes(damage(data))
        assert answers() == sound
    shutil.rmtree(folder)
    folder.write_text("A file is in the folder's place.")
    assert answers() == sound


@contextmanager
def proxied():
    """A client of the proxy, and its upstream."""
    with (
        tk.Library() as library,
        Upstream() as upstream,
        running(create_app(library, ServerSettings(upstream=upstream.url))) as url,
        httpx2.Client(base_url=f"{url}/c/ashfall/v1", timeout=30) as client,
    ):
        yield client, upstream


def ask(client, stream=False):
    messages = [{"role": "user", "content": "I open the door."}]
    body = {"model": "teller", "messages": messages, "stream": stream}
    return client.post("/chat/completions", json=body)


def hang_up(handler):
    handler.close_connection = True


def break_off(handler):
    handler.start_stream()
    handler.event({"choices": [{"index": 0, "delta": {"content": "It creaks and"}}]})
    hang_up(handler)


@pytest.mark.parametrize(
    ("failure", "stream", "heard"), [(hang_up, False, []), (break_off, True, ["It creaks and"])]
)
def test_an_upstream_that_breaks_off_is_named_and_a_retry_doubles_nothing(
    store, failure, stream, heard
):
    with proxied() as (client, upstream):
        upstream.replies.extend([failure, "It opens."])

        assert (
            f"The upstream at {upstream.url.removesuffix('/v1')} failed" in ask(client, stream).text
        )
        assert story() == ["I open the door.", *heard]
        ask(client, stream)
    assert story() == ["I open the door.", "It opens."]


def test_an_upstream_that_hangs_is_given_up_on_and_holds_no_lock(store, monkeypatch):
    monkeypatch.setattr("talekeeper.server.proxy.upstream.SILENCE_SECONDS", 1.5)
    released = threading.Event()

    def hang(_):
        with tk.open("another") as c:
            c.add(tk.GM, "The store can be written meanwhile.")
        released.wait(60)

    with proxied() as (client, upstream):
        upstream.replies.extend([hang, "It opens."])
        response = ask(client)
        released.set()
        assert response.status_code == 504
        assert "stopped answering" in response.json()["error"]["message"]
        assert story() == ["I open the door."]
        ask(client)
    assert story() == ["I open the door.", "It opens."]
    with tk.open("another") as c:
        assert c.turns(tk.GM)


def test_a_model_that_hangs_fails_its_job_in_plain_words_and_can_be_retried(store):
    patience = ArchitectPolicy(background=False, attempts=1, timeout_seconds=0.3)
    with ScriptedModel(Reply(gate=threading.Event())) as model:
        options = {"model": "scripted", "model_url": model.url}
        with tk.open("ashfall", policy=tk.Policy(architect=patience), **options) as c:
            c.add(tk.GM, "The key is lost.")
            assert "did not answer in time" in c.enrich().failures[0].reason
        model.script(reads_well)
        with tk.open("ashfall", **options) as c:
            assert not c.architect.retry().failures
            assert "key: lost" in c.ledgers.load_memory()
