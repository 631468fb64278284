import pytest
from ready_store import store  # noqa: F401
from scripted_model import ScriptedModel
from scripted_reader import reads_well

import talekeeper as tk
from talekeeper.policy.architect import ArchitectPolicy


@pytest.fixture
def model(monkeypatch, tmp_path):
    # Loading the system's certificates is half the cost of a call, and loopback needs none.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    with ScriptedModel(reads_well) as server:
        yield server


@pytest.fixture
def with_model(model, store):  # noqa: F811
    """Opens the campaign with the scripted model, which reads only when asked unless told to."""
    opened = []

    def open_campaign(store=store, **numbers):
        architect = ArchitectPolicy(**{"background": False, "retry_seconds": 0, **numbers})
        options = {"model": "scripted", "model_url": model.url, "vectors": "none"}
        opened.append(tk.open("ashfall", store, policy=tk.Policy(architect=architect), **options))
        return opened[-1]

    yield open_campaign
    for each in opened:
        each.close()


@pytest.fixture
def campaign(with_model):
    return with_model()
