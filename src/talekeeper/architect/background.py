"""The thread that reads along with play. It belongs to the campaign, and ends when idle."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

from talekeeper.architect.work import Scope, Work
from talekeeper.errors import TalekeeperError
from talekeeper.journal import failures
from talekeeper.journal.journal import Journal

_SETTLE_SECONDS = 0.1
"""Lets a burst of writes, or a command that adds one turn and exits, finish first."""

_log = logging.getLogger("talekeeper")
_changed = threading.Condition()
_queues: dict[Journal, dict[tuple[str, Scope], Callable[[], Work]]] = {}
"""For each campaign whose thread is running, the branches that it has yet to look at."""


def nudge(journal: Journal, branch: str, scope: Scope, work: Callable[[], Work]) -> None:
    """Have a branch looked at soon. This never waits for anything."""
    with _changed:
        if journal not in _queues:
            name = "talekeeper architect"
            threading.Thread(target=_serve, args=(journal,), name=name, daemon=True).start()
        _queues.setdefault(journal, {})[branch, scope] = work


def wait(journal: Journal, timeout: float | None) -> bool:
    with _changed:
        return _changed.wait_for(lambda: journal not in _queues, timeout)


def _serve(journal: Journal) -> None:
    def is_wanted() -> bool:
        return not journal.database.is_closed and threading.main_thread().is_alive()

    while True:
        time.sleep(_SETTLE_SECONDS)
        with _changed:
            queue = _queues[journal]
            if not queue or not is_wanted():
                if journal.database.is_closed:
                    journal.database.close()  # A call that was under way has connected again.
                del _queues[journal]
                _changed.notify_all()
                return
            work = queue.pop(next(iter(queue)))
        try:
            for done in work().run(is_wanted) if is_wanted() else ():
                if done.error:
                    _log.warning("%s See: talekeeper status %s", done.error, journal.name)
                    break
        except Exception as error:  # The edge of a thread. What it left unread stays pending.
            if is_wanted():
                _report(journal, error)


def _report(journal: Journal, error: Exception) -> None:
    is_expected = isinstance(error, TalekeeperError)
    message = f"The architect stopped: {error if is_expected else type(error).__name__}"
    _log.error("%s", message, exc_info=None if is_expected else error)
    with suppress(TalekeeperError):  # If the store is what failed, the log must do.
        failures.record(journal.database, journal.campaign_id, message, datetime.now(UTC))
