"""Checks of a store and its campaigns."""

from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import sqlalchemy as sa

from talekeeper.cast.story import Story
from talekeeper.cast.story_time import counted
from talekeeper.cli.checkup import folders
from talekeeper.cli.checkup.finding import Finding, ok, problem, warning
from talekeeper.errors import NotFoundError, TalekeeperError
from talekeeper.journal import catalog, schema
from talekeeper.journal.branch import Branch
from talekeeper.journal.database import Database
from talekeeper.journal.journal import Journal
from talekeeper.journal.migrate import VERSIONS, is_current
from talekeeper.ledgers.mirror import SETTING
from talekeeper.policy import Policy

_RESTORE = "Keep a copy of the store as it is, and restore a backup."


def check_store(location: str) -> Iterator[Finding]:
    if "://" not in location:
        file = Path(location).expanduser().resolve()
        yield folders.check_permissions(file)
        yield folders.check_space(file)
    try:
        with closing(Database(location, create=False, upgrade=False)) as database:
            yield from _contents(database)
    except NotFoundError as error:
        yield warning("store", str(error))
    except TalekeeperError as error:
        yield problem("store", str(error))


def _contents(database: Database) -> Iterator[Finding]:
    with database.snapshot() as connection:
        if not is_current(connection, database.label):
            yield _not_current(connection, database.label)
            return
        yield ok("store", f"{database.label}, format {VERSIONS[-1]}")
        yield _integrity(connection) if database.file else _privileges(connection)
    names = catalog.campaign_names(database)
    loaded, caches = 0, []
    for name in names:
        journal = Journal(database, catalog.existing_campaign(database, name))
        if fault := _fault_in(journal):
            yield problem("campaigns", f"{name} does not load. {fault}")
        else:
            loaded += 1
        if folder := journal.settings.get(SETTING):
            yield folders.check_mirror(name, journal.campaign_id, Path(folder))
        caches.append(journal.cache.folder)
    if loaded == len(names):
        yield ok("campaigns", f"{counted(loaded, 'campaign')} read in full, on every branch.")
    yield from folders.check_caches(database, caches)


def _not_current(connection: sa.Connection, label: str) -> Finding:
    if not sa.inspect(connection).has_table(schema.campaigns.name):
        return warning("store", f"{label} is empty. Import or add a turn to begin.")
    return warning(
        "store",
        f"{label} has an older format, so its campaigns were not checked. Back it up: the next "
        "command upgrades it, and older versions of Talekeeper then cannot open it.",
    )


def _integrity(connection: sa.Connection) -> Finding:
    verdict = str(connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar())
    if verdict != "ok":
        return problem("integrity", f"SQLite found damage: {verdict.splitlines()[-1]}. {_RESTORE}")
    if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
        return problem("integrity", f"Some rows belong to no campaign. {_RESTORE}")
    return ok("integrity", "SQLite's own check passes.")


def _privileges(connection: sa.Connection) -> Finding:
    if connection.exec_driver_sql("SHOW transaction_read_only").scalar() == "on":
        return problem("permissions", "The database is read-only. Name its primary server.")
    # Only an owner may vacuum, and to anyone else PostgreSQL skips it with a mere warning.
    not_owned = sa.text(
        "SELECT relname FROM pg_class WHERE relname = ANY(:tables) AND pg_table_is_visible(oid) "
        "AND NOT pg_has_role(relowner, 'USAGE')"
    )
    if table := connection.scalar(not_owned, {"tables": list(schema.metadata.tables)}):
        return problem(
            "permissions",
            f"This user does not own {table}, which erasing and upgrading need. Connect as the "
            "owner of Talekeeper's tables.",
        )
    return ok("permissions", "This user owns Talekeeper's tables.")


def _fault_in(journal: Journal) -> str | None:
    try:
        with journal.reading():
            if any(note.id != place for place, note in enumerate(journal.notes)):
                return f"Some of its notes are missing. {_RESTORE}"
            for name in journal.heads:
                Story(Branch(journal, name, lambda: datetime.now(UTC)), Policy()).perspective()
    except TalekeeperError as error:
        return str(error)
    except Exception as error:  # Damage can surface as any type, and the others are yet to check.
        return f"Its records do not fit together ({type(error).__name__}). {_RESTORE}"
    return None
