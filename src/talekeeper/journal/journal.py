"""One campaign's entries, notes and branch heads, held in memory and kept level with the store.

Every use happens inside `reading()` or `writing()`. Both take the campaign's lock and first catch
up with other processes. A write shows in memory at once, so that later steps of one transaction
see it; if the transaction fails, memory is thrown away and loaded again.
"""

import json
import secrets
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import msgspec
import sqlalchemy as sa

from talekeeper.errors import NotFoundError, StoreError, TalekeeperError
from talekeeper.journal import schema
from talekeeper.journal.cache import Cache
from talekeeper.journal.codec import Record, decode, encode
from talekeeper.journal.database import Database
from talekeeper.journal.entries import Entry, Erased, ErasedNote, Note

View = TypeVar("View")

_THIS_CAMPAIGN = schema.campaigns.c.id == sa.bindparam("campaign")
_REVISION = sa.select(schema.campaigns.c.revision).where(_THIS_CAMPAIGN)
_CLAIM = (
    schema.campaigns.update()
    .where(_THIS_CAMPAIGN)
    .values(revision=schema.campaigns.c.revision + 1)
    .returning(schema.campaigns.c.revision)
)
_MOVE_HEAD = sa.text(
    f"INSERT INTO {schema.branches.name} VALUES (:campaign, :name, :head, :redo, :revision) "
    "ON CONFLICT (campaign_id, name) DO UPDATE "
    "SET head = excluded.head, redo = excluded.redo, revision = excluded.revision"
)


@dataclass(frozen=True)
class Head:
    """Where a branch stands, and the heads that its rewinds left, latest last."""

    entry: int
    redo: tuple[int, ...] = ()


@dataclass
class _Write:
    connection: sa.Connection
    first_entry: int
    first_note: int
    moved: dict[str, None] = field(default_factory=dict)
    changes: int = 0
    broken: bool = False


class Journal:
    """Shared by every handle on a campaign within one `Library`."""

    def __init__(self, database: Database, campaign_id: int) -> None:
        self.database = database
        self.campaign_id = campaign_id
        self.cache = Cache(database, campaign_id)
        self.name = ""
        self.lock = threading.RLock()
        self._depth = 0
        self._write: _Write | None = None
        self._forget()

    def _forget(self) -> None:
        self.revision = -1
        # Ids are positions in these lists. Nothing has id 0: it is the parent of a first entry.
        self.entries: list[Entry] = [Erased()]
        self.notes: list[Note] = [ErasedNote(anchor=0)]
        self.ids_by_kind: dict[type[Entry], list[int]] = defaultdict(list)
        self.copies: dict[int, list[int]] = defaultdict(list)
        self.erased: list[int] = []
        """Erased entries, in the order that this process learnt of them."""
        self.heads: dict[str, Head] = {}
        self.latest_branch = ""
        self.settings: dict[str, Any] = {}
        self._views: dict[object, Any] = {}

    def view(self, make: Callable[..., View], *arguments: object) -> View:
        """`make(journal, *arguments)`, made once and kept for as long as memory is valid."""
        key = (make, *arguments)
        if key not in self._views:
            self._views[key] = make(self, *arguments)
        view: View = self._views[key]
        return view

    def drop_views(self) -> None:
        self._views = {}

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self.lock:
            if not self._depth:
                self._refresh()
            self._depth += 1
            try:
                yield
            finally:
                self._depth -= 1

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction, or a part of the one that this thread has open."""
        with self.lock, self._joined_or_begun() as write:
            self._depth += 1
            try:
                yield write.connection
            finally:
                self._depth -= 1

    @property
    def in_transaction(self) -> bool:
        return self._write is not None

    def append(self, entries: Sequence[Entry]) -> None:
        """Add entries that already carry the next ids."""
        self._changing()
        self._absorb_entries(entries)

    def add_note(self, note: Note) -> Note:
        self._changing()
        self.notes.append(msgspec.structs.replace(note, id=len(self.notes)))
        return self.notes[-1]

    def move_head(self, branch: str, head: Head) -> None:
        moved = self._changing().moved
        moved.pop(branch, None)
        moved[branch] = None
        self.heads[branch] = head

    def configure(self, name: str, value: object) -> None:
        """Set one of the campaign's own settings, on every branch."""
        self.settings = {**self.settings, name: value}
        self._update_campaign(self._changing(), settings=json.dumps(self.settings))

    def overwrite(self, entries: Sequence[Entry], notes: Sequence[Note]) -> None:
        """Put tombstones in the place of stored records."""
        write = self._changing()
        for table, records in ((schema.entries, entries), (schema.notes, notes)):
            for record in records:
                write.connection.execute(
                    table.update()
                    .where(table.c.campaign_id == self.campaign_id, table.c.id == record.id)
                    .values(body=encode(record), revision=self.revision + 1)
                )
        self._absorb_entries(entries)
        self._absorb_notes(notes)

    def fingerprint(self, entry_count: int) -> str:
        """Names the stored history up to that many entries, as its erasures have left it."""
        table = schema.entries
        with self.database.connect() as connection:
            stamp = connection.scalar(
                sa.select(table.c.stamp).where(
                    table.c.campaign_id == self.campaign_id, table.c.id == entry_count - 1
                )
            )
        return f"{stamp}:{sorted(each for each in self.erased if each < entry_count)}"

    def erased_elsewhere(self) -> bool:
        """Whether another process has erased something that memory still holds."""
        table = schema.entries
        rewritten = self._news(table, table.c.id).where(table.c.id + 0 < len(self.entries))
        with self.database.connect() as connection:
            deleted = connection.scalar(_REVISION, {"campaign": self.campaign_id}) is None
            return deleted or connection.scalar(rewritten.limit(1)) is not None

    def _changing(self) -> _Write:
        assert self._write is not None, "the journal changes only inside writing()"
        self._write.changes += 1
        return self._write

    def _joined_or_begun(self) -> AbstractContextManager[_Write]:
        return self._part_of(self._write) if self._write else self._transaction()

    @contextmanager
    def _part_of(self, write: _Write) -> Iterator[_Write]:
        changes = write.changes
        try:
            yield write
        except BaseException:
            write.broken |= write.changes != changes
            raise

    @contextmanager
    def _transaction(self) -> Iterator[_Write]:
        write = None
        try:
            with self.database.transaction() as connection:
                # This locks the campaign's row. A head then moves only from the revision that
                # its writer has seen.
                claimed = connection.scalar(_CLAIM, {"campaign": self.campaign_id})
                if claimed is None:
                    raise self._deleted()
                if claimed != self.revision + 1:
                    self._fetch(connection, claimed - 1)
                write = self._write = _Write(connection, len(self.entries), len(self.notes))
                yield write
                self._flush(write)
            self.revision += 1
        except BaseException:
            if write and write.changes:
                self._forget()
            raise
        finally:
            self._write = None

    def _flush(self, write: _Write) -> None:
        if write.broken:
            raise TalekeeperError(
                "A step of this transaction failed midway, so none of it is kept."
            )
        revision = self.revision + 1
        shared = {
            "campaign_id": self.campaign_id,
            "revision": revision,
            "stamp": secrets.randbits(62),
        }
        added: list[tuple[sa.Table, Sequence[Entry | Note]]] = [
            (schema.entries, self.entries[write.first_entry :]),
            (schema.notes, self.notes[write.first_note :]),
        ]
        for table, records in added:
            for start in range(0, len(records), 5_000):
                rows = [
                    {"id": r.id, "body": encode(r), **shared}
                    for r in records[start : start + 5_000]
                ]
                write.connection.execute(table.insert(), rows)
        for name in write.moved:
            head = self.heads[name]
            row = {"name": name, "head": head.entry, "redo": json.dumps(head.redo)}
            write.connection.execute(
                _MOVE_HEAD, {"campaign": self.campaign_id, "revision": revision, **row}
            )
        latest = next(reversed(write.moved), self.latest_branch)
        if latest != self.latest_branch:
            self._update_campaign(write, latest_branch=latest)
            self.latest_branch = latest

    def _update_campaign(self, write: _Write, **values: str) -> None:
        update = schema.campaigns.update().where(_THIS_CAMPAIGN).values(**values)
        write.connection.execute(update, {"campaign": self.campaign_id})

    def _refresh(self) -> None:
        query = f"SELECT revision FROM {schema.campaigns.name} WHERE id = {self.campaign_id:d}"
        if self.database.number(query) == self.revision:
            return
        with self.database.snapshot() as connection:
            revision = connection.scalar(_REVISION, {"campaign": self.campaign_id})
            if revision is None:
                raise self._deleted()
            self._fetch(connection, revision)

    def _fetch(self, connection: sa.Connection, revision: int) -> None:
        if revision < self.revision:  # The store was restored from a backup.
            self._forget()
        try:
            campaign = connection.execute(
                schema.campaigns.select().where(_THIS_CAMPAIGN), {"campaign": self.campaign_id}
            ).one()
            self.name, self.latest_branch = campaign.name, campaign.latest_branch
            self.settings = json.loads(campaign.settings)
            for row in connection.execute(self._news(schema.branches, schema.branches)):
                self.heads[row.name] = Head(row.head, tuple(json.loads(row.redo)))
            entries = self._new_records(connection, schema.entries, Entry)
            if entries and entries[0].id < len(self.entries):
                self.cache.clear()  # An erasure, perhaps by a machine that cannot reach this cache.
            self._absorb_entries(entries)
            self._absorb_notes(self._new_records(connection, schema.notes, Note))
        except BaseException:
            self._forget()
            raise
        self.revision = revision

    def _news(self, table: sa.Table, what: sa.Table | sa.Column[Any]) -> sa.Select[Any]:
        return sa.select(what).where(
            table.c.campaign_id == self.campaign_id, table.c.revision > self.revision
        )

    def _new_records(
        self, connection: sa.Connection, table: sa.Table, family: type[Record]
    ) -> list[Record]:
        # Sorted here, because ORDER BY id tempts the planner into scanning the whole campaign.
        rows = connection.scalars(self._news(table, table.c.body))
        records = [record for part in rows.partitions(5_000) for record in decode(family, part)]
        return sorted(records, key=lambda record: record.id)

    def _absorb_entries(self, entries: Sequence[Entry]) -> None:
        known = len(self.entries)
        for entry in entries:
            if entry.erased:
                self.erased.append(entry.id)
            if entry.id < known:
                self.entries[entry.id] = entry
                continue
            if entry.id != len(self.entries):
                raise StoreError(
                    f"Entry {len(self.entries)} of {self.name} is missing from the store. "
                    "Restore a backup."
                )
            self.entries.append(entry)
            self.ids_by_kind[type(entry)].append(entry.id)
            if entry.origin:
                self.copies[entry.origin].append(entry.id)

    def _absorb_notes(self, notes: Sequence[Note]) -> None:
        for note in notes:
            self.notes[note.id : note.id + 1] = [note]

    def _deleted(self) -> NotFoundError:
        self._forget()
        return NotFoundError(f'The campaign "{self.name}" has been deleted.')
