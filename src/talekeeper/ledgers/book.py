"""The ledgers as one viewer knows them.

A book remembers which changes it has taken in. To bring it up to date is to compare that with the
viewer's mask and settle only the blocks that differ, which serves a new turn, a swipe, a reveal and
a late note alike.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from talekeeper.cast.perspective import Perspective
from talekeeper.column import Ints
from talekeeper.errors import NotFoundError, suggestion
from talekeeper.inputs import folded
from talekeeper.journal.journal import Journal
from talekeeper.ledgers.changes import Change, Changes, Step, steps
from talekeeper.ledgers.markdown import Form, Setting, Shape, settings, spacing
from talekeeper.ledgers.names import is_gm_only
from talekeeper.ledgers.records import END, LAST, Position


@dataclass(slots=True, eq=False)
class Standing:
    """A block as it stands."""

    ledger: str
    block: str
    text: str
    form: Form
    change: Change
    """The change that gave it this text."""
    moment: int
    born: int
    position: Position
    gap: str | None
    held: Change | None
    setting: Setting = field(default_factory=Setting)
    framed_by: tuple["Standing", ...] = ()
    """The blocks that its setting takes words from. Both are filled in as its page is laid out."""

    @property
    def id(self) -> str:
        return f"{self.ledger}#{self.block}"


class Book:
    def __init__(self, journal: Journal, reader: str) -> None:
        self.journal = journal
        self.version = 0
        """Goes up whenever a block changes."""
        self._start_over()

    def _start_over(self) -> None:
        self.changes = Changes.of(self.journal)
        self._all = self.changes.all
        self._moments: Ints = np.empty(0, np.int32)
        self._blocks: dict[str, dict[str, Standing]] = defaultdict(dict)
        self._pages: dict[str, list[Standing]] = {}
        self.version += 1

    @staticmethod
    def of(perspective: Perspective) -> "Book":
        moments = perspective.derived(_moments)
        return perspective.journal.view(Book, perspective.viewer.name)._at(moments)

    @staticmethod
    def shared_by(audience: Sequence[Perspective]) -> "Book":
        """The ledgers as made by the changes that all of these viewers know."""
        return audience[0].journal.view(Book, "")._at(_shared_moments(audience))

    @staticmethod
    def towards(audience: Sequence[Perspective], most: int) -> tuple["Book", bool]:
        """Take in up to `most` of the changes that `shared_by` would. Is that all of them?"""
        moments, book = _shared_moments(audience), audience[0].journal.view(Book, "")
        before = book._held_moments(len(moments))
        left = np.flatnonzero(before != moments)[most:]
        moments[left] = before[left]
        return book._at(moments), not len(left)

    @property
    def names(self) -> list[str]:
        return sorted((name for name, blocks in self._blocks.items() if blocks), key=folded)

    def page(self, ledger: str) -> list[Standing]:
        """A ledger's blocks in order. It is the same list for as long as none of them changes."""
        ledger = self.changes.spelling(ledger)
        if ledger not in self._pages:
            page = sorted(self._blocks[ledger].values(), key=lambda b: (b.position, b.born))
            found = settings(((b.text, b.form) for b in page), () if is_gm_only(ledger) else None)
            frames: dict[object, Standing] = {}
            for block, setting in zip(page, found, strict=True):
                if block.form.shape is Shape.HEADING:
                    frames[block.form.label] = block
                elif block.form.shape is Shape.TABLE_HEAD:
                    frames[setting.columns] = block
                block.setting = setting
                block.framed_by = tuple(
                    frames[k] for k in (setting.heading, setting.columns) if k in frames
                )
            self._pages[ledger] = page
        return self._pages[ledger]

    def text(self, ledger: str) -> str:
        page = self.page(ledger)
        parts: list[str] = []
        before = None
        for block in page:
            parts += [spacing(before, block.gap, block.form), block.text]
            before = block.form
        return "".join(parts) + "\n" * bool(before and before.shape is not Shape.NOTHING)

    def existing(self, ledger: str, among: list[str]) -> str:
        if (name := self.changes.spelling(ledger)) not in among:
            raise NotFoundError(f'There is no ledger called "{ledger}".{suggestion(ledger, among)}')
        return name

    def find(self, block_id: str) -> Standing:
        ledger, _, block = str(block_id).rpartition("#")
        for each in self.page(ledger):
            if each.block == block:
                return each
        raise NotFoundError(f'There is no block "{block_id}". It may have been changed since.')

    def steps(self, ledger: str | None = None) -> Iterator[tuple[int, Step]]:
        """Every step that the viewer knows of, with its moment, block by block."""
        wanted = ledger and self.changes.spelling(ledger)
        for key in self.changes.by_block:
            if wanted in (None, key[0]):
                moments = self._known(key)
                yield from ((moments[step.change], step) for step in steps(moments))

    def _at(self, moments: Ints) -> "Book":
        before = self._held_moments(len(moments))
        if moments is not self._moments:
            differing = map(self._all.__getitem__, np.flatnonzero(before != moments).tolist())
            keys = {(self.changes.spelling(c.source.ledger), c.what.block) for c in differing}
            self._moments = moments
            try:
                for key in keys:
                    self._settle(*key)
            except BaseException:  # Such as Ctrl-C: half an update must not pass for a whole one.
                self._start_over()
                raise
            self.version += bool(keys)
        return self

    def _held_moments(self, size: int) -> Ints:
        if Changes.of(self.journal).all is not self._all:
            self._start_over()
        missing = size - len(self._moments)
        return np.pad(self._moments, (0, missing)) if missing else self._moments

    def _known(self, key: tuple[str, str]) -> dict[Change, int]:
        """One block's known changes and their moments, in story order."""
        rows, moments = self.changes.by_block[key], self._moments.data
        ordered = sorted((moments[row], row) for row in rows if moments[row])
        return {self._all[row]: moment for moment, row in ordered}

    def _settle(self, ledger: str, block: str) -> None:
        moments = self._known((ledger, block))
        standing, held = None, list[Change]()
        born, position, gap = 0, LAST, None
        for step in steps(moments):
            what = step.change.what
            is_new = step.after and not step.before and not what.undoes
            is_move = what.text is None and not what.removed and not what.undoes
            if is_new or is_move:
                position, gap = LAST if block == END else what.position, what.gap
            born = moments[step.change] if is_new else born
            if step.is_held:
                held.append(step.change)
            elif step.after is not step.before:
                held.clear()
            held = [each for each in held if each.key != what.undoes]
            standing = step.after
        self._pages.pop(ledger, None)
        self._blocks[ledger].pop(block, None)
        if standing:
            text, moment = standing.what.text or "", moments[standing]
            latest = held[-1] if held else None
            self._blocks[ledger][block] = Standing(
                ledger, block, text, standing.form, standing, moment, born, position, gap, latest
            )


def _shared_moments(audience: Sequence[Perspective]) -> Ints:
    return np.asarray(np.min([each.derived(_moments) for each in audience], axis=0))


def _moments(perspective: Perspective) -> Ints:
    return Changes.of(perspective.journal).moments(perspective)
