"""Single facts: putting one in a ledger, and taking one back."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from talekeeper.cast.language import language_of
from talekeeper.cast.perspective import Perspective
from talekeeper.cast.story import Story
from talekeeper.errors import LimitError
from talekeeper.inputs import MAX_TEXT_BYTES, folded
from talekeeper.journal.entries import digest_of
from talekeeper.language.words import Language, words
from talekeeper.ledgers.book import Book, Standing
from talekeeper.ledgers.changes import Change
from talekeeper.ledgers.markdown import MARKER, Audience, Shape, form_of
from talekeeper.ledgers.names import FEEDBACK, WORLD, is_named
from talekeeper.ledgers.records import LAST, BlockChange, Position, Writer, between
from talekeeper.ledgers.replies import listed, parse_reply
from talekeeper.ledgers.writing import Draft, audience_of

_NAMED_BY = 0.75
"""The share of a fact's words that a change must hold to be the one that the fact names."""
_NEGATION = re.compile(r"\b(?:not|no|never)\b|n['’]t\b", re.I)


def facts_in(text: str) -> list[str]:
    """The facts of a `MEMORY_UPDATE` block, or else the lines of plain text."""
    return parse_reply(text).facts or [line for line in listed(text) if not line.startswith("```")]


def fact_id(fact: str) -> str:
    """Facts on one subject share a block, so that the newer replaces the older for those who know
    both, even if its writer never saw the older."""
    return digest_of(" ".join(words(form_of(f"- {fact}").label or fact)) or fact)


class Subjects:
    """A book's blocks by what they are about."""

    def __init__(self, book: Book) -> None:
        self._names = [name for name in book.names if not is_named(name, FEEDBACK)]
        self._blocks: dict[tuple[str, str], list[Standing]] = defaultdict(list)
        for block in (b for name in self._names for b in book.page(name) if b.form.is_content):
            self._blocks[block.ledger, block.block].append(block)
            if block.form.label:
                self._blocks[block.ledger, block.form.label.casefold()].append(block)

    def updated_by(self, fact: str, ledger: str) -> Standing | None:
        """The one-line block that a fact brings up to date: in this ledger, or else in any."""
        keys = (fact_id(fact), form_of(f"- {fact}").label.casefold())
        for name in sorted(self._names, key=lambda name: folded(name) != folded(ledger)):
            found = [*{block for key in keys for block in self._blocks.get((name, key), ())}]
            # Several, such as an "Age:" under each character's heading, are about different things.
            if len(found) == 1 and "\n" not in found[0].text:
                return found[0]
        return None


def in_place_of(line: str, fact: str) -> str:
    """A fact with the indent and bullet of the line that it replaces."""
    marker = MARKER.match(line)
    return (marker[0] if marker else line[: len(line) - len(line.lstrip())]) + fact


class Margin:
    """Room for new facts: in a ledger's opening part, where no heading can mislabel them."""

    def __init__(self, whole: Book) -> None:
        """`whole` is the GM's book, so that a new block goes where no other is."""
        self._whole = whole
        self._room: dict[str, tuple[Position, Position]] = {}
        self._sizes: dict[str, int] = {}

    def fits(self, ledger: str, text: str) -> bool:
        """Whether the ledger stays within its limit with this much more."""
        if ledger not in self._sizes:
            self._sizes[ledger] = len(self._whole.text(ledger).encode())
        self._sizes[ledger] += len(text.encode()) + 2
        return self._sizes[ledger] <= MAX_TEXT_BYTES

    def place(self, ledger: str, fact: str, reason: str) -> BlockChange:
        before, after = self._room.get(ledger) or self._opening(ledger)
        position = between(before, after)
        self._room[ledger] = position, after
        return BlockChange(block=fact_id(fact), text=f"- {fact}", position=position, reason=reason)

    def _opening(self, ledger: str) -> tuple[Position, Position]:
        page = self._whole.page(ledger)
        has_title = page and page[0].form.level == 1 and page[0].setting.audience is None
        headings = (b for b in page[1 if has_title else 0 :] if b.form.shape is Shape.HEADING)
        after = next((block.position for block in headings), LAST)
        # Past every place ever taken, since one block can stand elsewhere for another viewer.
        changes = self._whole.changes
        ledger = changes.spelling(ledger)
        rows = (
            row for (name, _), rows in changes.by_block.items() if name == ledger for row in rows
        )
        taken = (changes.all[row].what.position for row in rows)
        return max((position for position in taken if position < after), default=()), after


def state(story: Story, facts: Iterable[str], to: Audience, writer: Writer) -> int:
    """Add each fact as it is worded, in place of the line on the same subject if there is one."""
    book = Book.of(story.perspective())
    subjects, margin = Subjects(book), Margin(book)
    drafts: dict[str, Draft] = {}
    subjects_met = set()
    for fact in dict.fromkeys(facts):
        # Facts that are stated together all hold, even two that both start with "Quest:".
        block_id = digest_of(fact) if fact_id(fact) in subjects_met else fact_id(fact)
        old = None if block_id != fact_id(fact) else subjects.updated_by(fact, WORLD)
        subjects_met.add(block_id)
        known_to = audience_of(story, old.change) if old else None
        is_theirs = known_to in (None, to)
        if old and not is_theirs and old.block != block_id:
            old = None  # Someone's secret on the same subject is another fact.
        if old and is_theirs and old.text == in_place_of(old.text, fact):
            continue
        ledger = old.ledger if old else book.changes.spelling(WORLD)
        if not margin.fits(ledger, fact):
            raise LimitError(f"{ledger} is at the limit of 1 MB. Move some of it elsewhere.")
        draft = drafts[ledger] = drafts.get(ledger) or Draft(story, ledger, writer)
        if old and is_theirs:
            draft.change(old, in_place_of(old.text, fact), to, reason=fact)
        else:
            draft.add(replace(margin.place(ledger, fact, reason=fact), block=block_id), to)
    return sum(draft.commit() for draft in drafts.values())


def reversible(book: Book) -> list[Change]:
    """The changes that were made to the story's ledgers and not yet undone, newest first."""
    steps = sorted(book.steps(), key=lambda pair: -pair[0])
    made = [step for _, step in steps if not is_named(step.change.source.ledger, FEEDBACK)]
    undone = {(step.change.what.block, step.change.what.undoes) for step in made}
    return [
        step.change
        for step in made
        if not step.is_held and (step.change.what.block, step.change.key) not in undone
        if step.change.what.removed or form_of(step.change.what.text or "").is_content
    ]


def named_changes(gm: Perspective, facts: Iterable[str]) -> tuple[list[Change], list[str]]:
    """The changes that the facts name, and the facts whose words name none."""
    changes, language = reversible(Book.of(gm)), language_of(gm.journal)
    found: list[Change] = []
    unplaced = []
    for fact in facts:
        named = _named_by(fact, [each for each in changes if each not in found], language)
        found += named
        unplaced += [] if named else [fact]
    return found, unplaced


def _named_by(fact: str, changes: Sequence[Change], language: Language) -> list[Change]:
    """The latest change that a fact names, with any others that the same fact led to."""
    terms = set(language.terms(fact))
    numbers = {term for term in terms if term.isdigit()}

    def share(text: str) -> float:
        if words(text) == words(fact):
            return 2
        held = terms.intersection(language.terms(text))
        agrees = numbers <= held and bool(_NEGATION.search(text)) == bool(_NEGATION.search(fact))
        return len(held) / len(terms) if agrees and len(terms) > 1 else 0

    def fit(change: Change) -> float:
        # A sheet mentions much that its last change did not touch.
        text = change.what.text or ""
        return max(share(change.what.reason), 0 if text.count("\n") > 1 else share(text))

    best = max(changes, key=fit, default=None)
    if best is None or fit(best) < _NAMED_BY:
        return []
    cause = (best.rests_on, best.what.reason)
    same = (each for each in changes if (each.rests_on, each.what.reason) == cause)
    return list(same) if all(cause) else [best]


def undo(story: Story, changes: Iterable[Change], writer: Writer, to: Audience = None) -> int:
    """Take changes back. Each block returns to what the journal held before, word for word."""
    drafts: dict[str, Draft] = {}
    for change in dict.fromkeys(changes):
        ledger = change.source.ledger
        draft = drafts[ledger] = drafts.get(ledger) or Draft(story, ledger, writer)
        draft.add(BlockChange(block=change.what.block, undoes=change.key), to)
    return sum(draft.commit() for draft in drafts.values())
