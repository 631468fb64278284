"""A `store` that is made already, since making one is most of what a short test costs."""

import functools
import tempfile
from pathlib import Path

import pytest

from talekeeper.library import Library


@functools.cache
def empty_store():
    with tempfile.TemporaryDirectory() as folder:
        Library(Path(folder, "empty.db"), vectors="none").close()
        return Path(folder, "empty.db").read_bytes()


@pytest.fixture
def store(tmp_path):
    (tmp_path / "games.db").write_bytes(empty_store())
    return str(tmp_path / "games.db")
