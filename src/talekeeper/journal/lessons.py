"""Numbers that a server has learnt about its clients and its upstream, shared with the others.

Each expires, since the program that it describes can be set up anew at any time.
"""

from datetime import datetime, timedelta

import sqlalchemy as sa

from talekeeper.journal.database import Database
from talekeeper.journal.schema import metadata

LIFETIME = timedelta(days=1)

_lessons = sa.Table(
    "talekeeper_lessons",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.BigInteger),
    sa.Column("until", sa.Float),
)
_RECALL = sa.text(f"SELECT value FROM {_lessons.name} WHERE name = :name AND until > :now")
_LEARN = sa.text(
    f"INSERT INTO {_lessons.name} VALUES (:name, :value, :until) "
    "ON CONFLICT (name) DO UPDATE SET value = excluded.value, until = excluded.until"
)


def recall(database: Database, name: str, now: datetime) -> int | None:
    with database.connect() as connection:
        value: int | None = connection.scalar(_RECALL, {"name": name, "now": now.timestamp()})
    return value


def learn(database: Database, name: str, value: int, now: datetime) -> None:
    until = (now + LIFETIME).timestamp()
    with database.transaction() as connection:
        connection.execute(_lessons.delete().where(_lessons.c.until <= now.timestamp()))
        connection.execute(_LEARN, {"name": name, "value": value, "until": until})
