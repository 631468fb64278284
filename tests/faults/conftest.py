import os
import pickle
import shutil
import signal
import tempfile
import traceback
import warnings
from pathlib import Path

import pytest
from ready_store import store  # noqa: F401

NOBODY = 65534


@pytest.fixture(autouse=True)
def words_alone(own_settings, monkeypatch, tmp_path):
    monkeypatch.setenv("TALEKEEPER_VECTORS", "none")
    # Loading the system's certificates is half the cost of a model call, and loopback needs none.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))


@pytest.fixture
def in_child():
    """Gives a function's result from a forked process, whose limits and user are its own."""
    if not hasattr(os, "fork"):
        pytest.skip("this needs a POSIX system")

    def run(function):
        reading, writing = os.pipe()
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            child = os.fork()
        if not child:
            try:
                signal.alarm(60)
                try:
                    outcome = (function(), None)
                except BaseException:
                    outcome = (None, traceback.format_exc())
                with os.fdopen(writing, "wb") as pipe:
                    pickle.dump(outcome, pipe)
            finally:
                os._exit(0)
        os.close(writing)
        with os.fdopen(reading, "rb") as pipe:
            result, failure = pickle.load(pipe)
        os.waitpid(child, 0)
        assert failure is None, failure
        return result

    return run


@pytest.fixture
def unprivileged(in_child):
    """Like `in_child`, as a user whom permissions bind. It may be unable to import anything new."""

    def run(function):
        def as_nobody():
            if os.geteuid() == 0:
                os.setgid(NOBODY)
                os.setuid(NOBODY)
            return function()

        return in_child(as_nobody)

    return run


@pytest.fixture
def public_folder(monkeypatch):
    """A folder that any user can reach, unlike pytest's, with the default store in it."""
    folder = Path(tempfile.mkdtemp(prefix="talekeeper-")).resolve()
    folder.chmod(0o755)
    (folder / "settings.toml").touch()
    monkeypatch.setenv("TALEKEEPER_CONFIG", str(folder / "settings.toml"))
    monkeypatch.setenv("TALEKEEPER_STORE", str(folder / "games.db"))
    yield folder
    for each in (folder, *folder.rglob("*")):
        each.chmod(0o755)
    shutil.rmtree(folder)
