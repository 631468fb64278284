"""The campaigns in a store."""

import secrets

import sqlalchemy as sa

from talekeeper.errors import ConflictError, NotFoundError, suggestion
from talekeeper.inputs import checked_name, folded
from talekeeper.journal.cache import Cache
from talekeeper.journal.database import Database
from talekeeper.journal.schema import branches, campaigns

FIRST_BRANCH = "main"


def campaign_names(database: Database) -> list[str]:
    with database.connect() as connection:
        return sorted(connection.scalars(sa.select(campaigns.c.name)), key=folded)


def find_campaign(database: Database, name: str) -> int | None:
    wanted = folded(checked_name(name, "A campaign's name"))
    query = sa.select(campaigns.c.id).where(campaigns.c.folded_name == wanted)
    with database.connect() as connection:
        found: int | None = connection.scalar(query)
    return found


def existing_campaign(database: Database, name: str) -> int:
    found = find_campaign(database, name)
    if found is None:
        hint = suggestion(name, campaign_names(database))
        raise NotFoundError(f'There is no campaign called "{name}" in {database.label}.{hint}')
    return found


def ensured_campaign(database: Database, name: str) -> int:
    """The id of the campaign with this name, which is made if there is none."""
    found = find_campaign(database, name)
    if found is not None:
        return found
    name = checked_name(name)
    # Random, so that a deleted campaign's handles and caches can never be taken for a new one's.
    new = secrets.randbits(62)
    with database.transaction() as connection:
        made = connection.scalar(
            sa.text(
                f"INSERT INTO {campaigns.name} VALUES (:id, :name, :folded, 0, :branch, '{{}}') "
                "ON CONFLICT DO NOTHING RETURNING id"
            ),
            {"id": new, "name": name, "folded": folded(name), "branch": FIRST_BRANCH},
        )
        if made:
            first = {"name": FIRST_BRANCH, "head": 0, "redo": "[]", "revision": 0}
            connection.execute(branches.insert().values(campaign_id=new, **first))
    return new if made else existing_campaign(database, name)


def rename_campaign(database: Database, name: str, new_name: str) -> None:
    campaign_id = existing_campaign(database, name)
    if find_campaign(database, new_name) not in (None, campaign_id):
        raise ConflictError(
            f'There is already a campaign called "{new_name}". Choose another name.'
        )
    new_name = checked_name(new_name)
    with database.transaction() as connection:
        connection.execute(
            campaigns.update()
            .where(campaigns.c.id == campaign_id)
            .values(name=new_name, folded_name=folded(new_name), revision=campaigns.c.revision + 1)
        )


def delete_campaign(database: Database, name: str) -> None:
    campaign_id = existing_campaign(database, name)
    with database.transaction() as connection:
        connection.execute(campaigns.delete().where(campaigns.c.id == campaign_id))
    Cache(database, campaign_id).clear()
    database.scrub()


def discard_if_unused(database: Database, name: str) -> None:
    """Remove a campaign that nothing was ever written to."""
    with database.transaction() as connection:
        is_unused = sa.and_(campaigns.c.folded_name == folded(name), campaigns.c.revision == 0)
        connection.execute(campaigns.delete().where(is_unused))
