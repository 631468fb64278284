"""The right to do a campaign's model work, and the count of what that work has cost.

Both are kept beside the journal, since no rewind or erasure gives the money back.
"""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, fields

import sqlalchemy as sa

from talekeeper.errors import StoreError
from talekeeper.journal import schema
from talekeeper.journal.journal import Journal

LEASE_SECONDS = 20.0
"""How long a worker that has died keeps the others waiting."""


@dataclass(frozen=True)
class Spent:
    calls: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    dropped: int = 0
    """Claims that did not pass the checks."""


model_work = sa.Table(
    "talekeeper_model_work",
    schema.metadata,
    sa.Column("campaign_id", sa.BigInteger, primary_key=True),
    sa.Column("holder", sa.Text),
    sa.Column("expires", sa.Double),
    *(sa.Column(each.name, sa.BigInteger) for each in fields(Spent)),
)
_ENSURE_ROW = sa.text(
    f"INSERT INTO {model_work.name} (campaign_id) SELECT id FROM {schema.campaigns.name} "
    "WHERE id = :campaign ON CONFLICT DO NOTHING"
)


def spend(journal: Journal, cost: Spent) -> None:
    sums = {name: model_work.c[name] + more for name, more in asdict(cost).items()}
    with journal.database.transaction() as connection:
        connection.execute(_ENSURE_ROW, {"campaign": journal.campaign_id})
        connection.execute(_update(journal).values(sums))


def spent(journal: Journal) -> tuple[Spent, bool]:
    """The cost so far, and whether anyone is working now."""
    query = model_work.select().where(model_work.c.campaign_id == journal.campaign_id)
    with journal.database.connect() as connection:
        row = connection.execute(query).first()
    if row is None:
        return Spent(), False
    return Spent(row.calls, row.tokens_in, row.tokens_out, row.dropped), row.expires > time.time()


class Lease:
    """Saves two workers from paying for one job. `is_mine` keeps both from storing it."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._holder = secrets.token_hex(8)
        self._mine = _update(journal).where(model_work.c.holder == self._holder)

    def take(self) -> bool:
        now = time.time()
        free = _update(self._journal).where(model_work.c.expires <= now)
        with self._journal.database.transaction() as connection:
            connection.execute(_ENSURE_ROW, {"campaign": self._journal.campaign_id})
            taken = connection.execute(
                free.values(holder=self._holder, expires=now + LEASE_SECONDS)
            )
            return bool(taken.rowcount)

    def is_mine(self, connection: sa.Connection) -> bool:
        """Renew the lease. If this holds, no one can take it before the transaction ends."""
        return bool(
            connection.execute(self._mine.values(expires=time.time() + LEASE_SECONDS)).rowcount
        )

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Keep a lease that has been taken alive through a slow call, and then give it up."""
        done = threading.Event()
        renewing = threading.Thread(target=self._renew_until, args=(done,), daemon=True)
        renewing.start()
        try:
            yield
        finally:
            done.set()
            renewing.join()
            with self._journal.database.transaction() as connection:
                connection.execute(self._mine.values(expires=0))

    def _renew_until(self, done: threading.Event) -> None:
        while not done.wait(LEASE_SECONDS / 4):
            # A store that is down fails the job itself, which reports it.
            with suppress(StoreError), self._journal.database.transaction() as connection:
                self.is_mine(connection)


def _update(journal: Journal) -> sa.Update:
    return model_work.update().where(model_work.c.campaign_id == journal.campaign_id)
