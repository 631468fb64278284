"""Finding the changes that some facts name, and taking them back."""

import difflib
import re
from collections.abc import Iterable, Sequence

from talekeeper.cast.language import language_of
from talekeeper.cast.perspective import Perspective
from talekeeper.cast.story import Story
from talekeeper.language.words import Language, words
from talekeeper.ledgers.book import Book
from talekeeper.ledgers.changes import Change, Step
from talekeeper.ledgers.markdown import Audience
from talekeeper.ledgers.names import FEEDBACK, is_named
from talekeeper.ledgers.records import BlockChange, Writer
from talekeeper.ledgers.writing import Draft, audience_of

_NAMED_BY = 0.75
"""The share of a fact's words that a change must hold to be the one that the fact names."""
_COVERED = 0.5
"""The share of a block's words that a fact must hold, or else the block says more than the fact."""
_NEGATION = re.compile(r"\b(?:not|no|never)\b|n['’]t\b", re.I)


def reversible(book: Book) -> list[Change]:
    """The changes to the story's ledgers, made or proposed, and not yet undone, newest first."""
    steps = sorted(book.steps(), key=lambda pair: -pair[0])
    made = [step.change for _, step in steps if not is_named(step.change.source.ledger, FEEDBACK)]
    undone = {(change.what.block, change.what.undoes) for change in made}
    return [
        change
        for change in made
        if (change.what.block, change.key) not in undone
        if change.what.removed or change.form.is_content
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


def undo(story: Story, changes: Iterable[Change], writer: Writer, to: Audience = None) -> int:
    """Take changes back. Each block returns to what the journal held before, word for word."""
    drafts: dict[str, Draft] = {}
    for change in dict.fromkeys(changes):
        ledger = change.source.ledger
        draft = drafts[ledger] = drafts.get(ledger) or Draft(story, ledger, writer)
        draft.add(BlockChange(block=change.what.block, undoes=change.key), to)
    return sum(draft.commit() for draft in drafts.values())


def reverse(story: Story, changes: Sequence[Change]) -> int:
    """Undo changes by hand, even those that later changes to the same block were made on top of."""
    steps = [step for _, step in Book.of(story.perspective()).steps() if step.change in changes]
    count = undo(story, changes, Writer.PERSON)
    for step in reversed(steps):
        _restore_lines(story, step)
    return count


def _named_by(fact: str, changes: Sequence[Change], language: Language) -> list[Change]:
    """The latest change that a fact names, with any others that the same fact led to."""
    terms = set(language.terms(fact))
    numbers = {term for term in terms if term.isdigit()}

    def share(text: str, covered: float) -> float:
        if words(text) == words(fact):
            return 2
        theirs = set(language.terms(text))
        held = terms & theirs
        agrees = numbers <= held and bool(_NEGATION.search(text)) == bool(_NEGATION.search(fact))
        is_named = agrees and len(terms) > 1 and len(held) >= covered * len(theirs)
        return len(held) / len(terms) if is_named else 0

    def fit(change: Change) -> float:
        # A sheet mentions much that its last change did not touch.
        text = change.what.text or ""
        as_text = 0 if text.count("\n") > 1 else share(text, _COVERED)
        return max(share(change.what.reason, 0), as_text)

    best = max(changes, key=fit, default=None)
    if best is None or fit(best) < _NAMED_BY:
        return []
    cause = (best.rests_on, best.what.reason)
    same = (each for each in changes if (each.rests_on, each.what.reason) == cause)
    return list(same) if all(cause) else [best]


def _restore_lines(story: Story, undone: Step) -> None:
    """A later change to another line of a sheet has copied the undone lines. Put back the old."""
    old, new = (
        (each.what.text or "").split("\n") if each else [] for each in (undone.before, undone.after)
    )
    ledger, block_id = undone.change.source.ledger, undone.change.what.block
    page = Book.of(story.perspective()).page(ledger) if old and len(new) > 1 else []
    block = next((each for each in page if each.block == block_id), None)
    if block is None or block.change is undone.before:
        return
    text = f"\n{block.text}\n"
    for tag, start, end, at, stop in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            at, start = (at - 1, start - 1) if tag == "delete" and at else (at, start)
            made, was = (
                "".join(f"\n{line}" for line in lines) for lines in (new[at:stop], old[start:end])
            )
            text = text.replace(f"{made}\n", f"{was}\n", 1)
    if text[1:-1] != block.text:
        draft = Draft(story, ledger, block.change.writer)
        draft.change(block, text[1:-1], audience_of(story, block.change))
        draft.commit()
