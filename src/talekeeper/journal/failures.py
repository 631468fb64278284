"""The times that a server went on without memory."""

import secrets
from dataclasses import dataclass
from datetime import UTC, datetime

import sqlalchemy as sa

from talekeeper.journal.database import Database
from talekeeper.journal.schema import campaigns, metadata

KEPT = 200

_failures = sa.Table(
    "talekeeper_failures",
    metadata,
    sa.Column("id", sa.BigInteger, primary_key=True),
    sa.Column("campaign_id", sa.BigInteger),
    sa.Column("at", sa.Float),
    sa.Column("message", sa.Text),
)


@dataclass(frozen=True)
class Failure:
    """`campaign` is None if it went wrong before the chat's campaign was known."""

    at: datetime
    campaign: str | None
    message: str


def record(database: Database, campaign_id: int | None, message: str, now: datetime) -> None:
    owner = sa.select(campaigns.c.id).where(campaigns.c.id == campaign_id).scalar_subquery()
    row = {"id": secrets.randbits(62), "campaign_id": owner, "message": message}
    latest = sa.select(_failures.c.id).order_by(_failures.c.at.desc()).limit(KEPT)
    with database.transaction() as connection:
        connection.execute(_failures.insert().values(at=now.timestamp(), **row))
        connection.execute(_failures.delete().where(_failures.c.id.not_in(latest)))


def latest(database: Database, campaign_id: int | None) -> list[Failure]:
    """Newest first. A campaign's include those that may have been its own."""
    query = (
        sa.select(_failures.c.at, campaigns.c.name, _failures.c.message)
        .outerjoin(campaigns, campaigns.c.id == _failures.c.campaign_id)
        .order_by(_failures.c.at.desc())
    )
    if campaign_id is not None:
        query = query.where(sa.func.coalesce(_failures.c.campaign_id, campaign_id) == campaign_id)
    with database.connect() as connection:
        rows = connection.execute(query)
        return [Failure(datetime.fromtimestamp(r.at, UTC), r.name, r.message) for r in rows]


def clear(connection: sa.Connection, campaign_id: int) -> None:
    is_its_own = sa.func.coalesce(_failures.c.campaign_id, campaign_id) == campaign_id
    connection.execute(_failures.delete().where(is_its_own))
