"""What `talekeeper doctor` checks. No check writes, fetches, or calls a model."""

import os

from talekeeper.cli.checkup.finding import Finding
from talekeeper.cli.checkup.settings import check_model, check_settings, check_vectors
from talekeeper.cli.checkup.store import check_store
from talekeeper.errors import InvalidInputError
from talekeeper.settings import Settings, default_store, load_settings


def check_up(store: str | None) -> list[Finding]:
    findings = list(check_settings())
    try:
        settings = load_settings(Settings, store=store)
    except InvalidInputError:  # It is among the findings. Only a store named elsewhere is certain.
        named = store or os.environ.get("TALEKEEPER_STORE")
        return [*findings, *(check_store(named) if named else ())]
    return [
        *findings,
        *check_store(settings.store or str(default_store())),
        check_vectors(settings.vectors),
        check_model(settings),
    ]
