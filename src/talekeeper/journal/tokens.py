"""Access tokens. The store holds only their digests, so a copy of it opens no server."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime

import sqlalchemy as sa

from talekeeper.errors import NotFoundError
from talekeeper.journal.database import Database
from talekeeper.journal.schema import campaigns, metadata

PREFIX = "talekeeper_"
"""Marks a token as ours, so that even a revoked one is never passed on as an upstream's key."""

_tokens = sa.Table(
    "talekeeper_tokens",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("digest", sa.Text),
    sa.Column("campaign_id", sa.BigInteger),
    sa.Column("viewer", sa.Text),
    sa.Column("made", sa.Float),
)
_GRANTS = sa.select(_tokens.c.id, campaigns.c.name, _tokens.c.viewer, _tokens.c.made).outerjoin(
    campaigns, campaigns.c.id == _tokens.c.campaign_id
)


@dataclass(frozen=True)
class Grant:
    """What a token opens. With no campaign, that is the whole store."""

    id: str
    campaign: str | None
    viewer: str
    made: datetime


def issue(database: Database, campaign_id: int | None, viewer: str, now: datetime) -> str:
    token_id = secrets.token_hex(4)
    token = f"{PREFIX}{token_id}_{secrets.token_hex(24)}"
    row = {"id": token_id, "digest": _digest(token), "campaign_id": campaign_id, "viewer": viewer}
    with database.transaction() as connection:
        connection.execute(_tokens.insert().values(made=now.timestamp(), **row))
    return token


def grant_of(database: Database, token: str) -> Grant | None:
    return next(iter(_grants(database, _tokens.c.digest == _digest(token))), None)


def grants(database: Database) -> list[Grant]:
    return _grants(database, sa.true())


def revoke(database: Database, token_id: str) -> None:
    """`token_id` may also be the token itself."""
    is_meant = sa.or_(_tokens.c.id == token_id, _tokens.c.digest == _digest(token_id))
    with database.transaction() as connection:
        if not connection.execute(_tokens.delete().where(is_meant)).rowcount:
            raise NotFoundError("There is no such token. See their ids with: talekeeper token list")


def _grants(database: Database, condition: sa.ColumnElement[bool]) -> list[Grant]:
    with database.connect() as connection:
        rows = connection.execute(_GRANTS.where(condition).order_by(_tokens.c.made))
        return [Grant(r.id, r.name, r.viewer, datetime.fromtimestamp(r.made, UTC)) for r in rows]


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
