"""A small real model on loopback. Import `real_model` into a test module to use it."""

import os
import socket
import subprocess
import time
from pathlib import Path

import httpx2
import pytest

NAME = "smol"
_HOME = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "talekeeper-test-model"
_SERVE = Path(__file__).parents[1] / ".ci" / "serve-model"
_START_SECONDS = 90


@pytest.fixture(scope="session")
def real_model():
    """The address, ending in /v1, of a server that has the model `NAME`."""
    if not (_HOME / "135M.gguf").exists() or not (_HOME / "llama/bin/llama-server").exists():
        pytest.skip("the test model is not installed; run .ci/serve-model install")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    quiet = subprocess.DEVNULL
    with subprocess.Popen([_SERVE, str(port)], stdout=quiet, stderr=quiet) as server:
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not _is_ready(port):
                assert server.poll() is None, "the model's server stopped as it started"
                assert time.monotonic() < deadline, "the model's server did not start in time"
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _is_ready(port):
    try:
        return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    except httpx2.TransportError:
        return False
