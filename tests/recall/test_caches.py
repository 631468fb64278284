"""What is kept on disk for speed never changes an answer, and vectors are optional."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from filler import filler
from postgres import free_port
from safetensors.numpy import save_file

import talekeeper as tk


def answers(store):
    with tk.open("ashfall", store) as c:
        return c.recall("Who hid the heron's egg?", "Ilse"), c.context("Brann").text


def record(store, ending):
    with tk.open("ashfall", store) as c:
        c.add_many([*filler(1_200), {"speaker": "Ilse", "text": ending}, *filler(30)])


@pytest.fixture
def index_file(store):
    record(store, "I hid the heron's egg.")
    (file,) = Path(f"{store}-cache").rglob("index.npz")
    return file


def flip_a_byte(file):
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 0x40
    file.write_bytes(data)


@pytest.mark.parametrize(
    "damage",
    [
        Path.unlink,
        flip_a_byte,
        lambda f: f.write_bytes(f.read_bytes()[:999]),
        lambda f: f.write_text(""),
    ],
    ids=["missing", "flipped", "cut", "empty"],
)
def test_a_missing_or_damaged_cache_is_rebuilt(store, index_file, damage):
    before, whole = answers(store), index_file.stat().st_size
    damage(index_file)

    assert answers(store) == before
    assert index_file.stat().st_size == whole


def test_a_cache_that_is_behind_is_extended(store, index_file):
    with tk.open("ashfall", store) as c:
        c.add("Brann", "No, I hid the heron's egg, and I ate it.")
    extended = answers(store)
    index_file.unlink()

    assert answers(store) == extended
    assert "I ate it" in str(extended[0])


def test_a_cache_from_before_a_backup_was_restored_is_not_believed(store, tmp_path):
    tk.open("ashfall", store).close()
    shutil.copy(store, tmp_path / "backup.db")
    record(store, "I hid the heron's egg.")
    shutil.copytree(f"{store}-cache", tmp_path / "old-cache")
    shutil.copy(tmp_path / "backup.db", store)
    record(store, "I sold the crooked lute.")
    shutil.copytree(tmp_path / "old-cache", f"{store}-cache", dirs_exist_ok=True)

    with tk.open("ashfall", store) as c:
        assert c.recall("lute", "Ilse")[0].text == "I sold the crooked lute."


def test_with_no_network_and_no_vectors_it_works_on_words_and_says_so_once(tmp_path):
    script = """
import talekeeper as tk
for name in ("one", "two"):
    with tk.open(name) as c:
        c.add("GM", "The herons are nesting.")
        print(c.vectors, c.recall("heron", "GM")[0].text)
"""
    nowhere = {
        "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "TALEKEEPER_CACHE": str(tmp_path / "cache"),
    }
    ran = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | nowhere,
        capture_output=True,
        text=True,
        timeout=60,
    )

    assert ran.stdout == "None The herons are nesting.\n" * 2
    assert len(ran.stderr.splitlines()) == 1
    assert "words alone" in ran.stderr


def test_a_model2vec_folder_gives_the_meanings(store, tmp_path, monkeypatch):
    monkeypatch.setenv("TALEKEEPER_CACHE", str(tmp_path / "cache"))
    tokens = ["[UNK]", "wyrm", "dragon", "turnip", "boat", "cloak"]
    table = np.eye(6, 8, dtype=np.float32)
    table[2] = table[1]
    model = {
        "type": "WordLevel",
        "vocab": {t: i for i, t in enumerate(tokens)},
        "unk_token": "[UNK]",
    }
    tokenizer = {"version": "1.0", "model": model, "pre_tokenizer": {"type": "Whitespace"}}
    (tmp_path / "tokenizer.json").write_text(json.dumps({**tokenizer, "added_tokens": []}))
    save_file({"embeddings": table}, tmp_path / "model.safetensors")

    with tk.open("ashfall", store, vectors=str(tmp_path)) as c:
        c.add_many({"speaker": "GM", "text": f"A {thing}."} for thing in ("boat", "wyrm", "cloak"))

        assert c.vectors == str(tmp_path)
        assert c.recall("dragon", tk.GM)[0].text == "A wyrm."
