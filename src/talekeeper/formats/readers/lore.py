"""What is not play: notes, ledgers, lorebooks and threads."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import msgspec

from talekeeper.cast.entries import GM
from talekeeper.cast.story import Story
from talekeeper.errors import LimitError
from talekeeper.formats.entries import LedgerImported
from talekeeper.formats.found import Found, ImportOptions, Material, Reader, Skipped
from talekeeper.formats.json_text import Document, mentions
from talekeeper.formats.ledger_text import marked_text
from talekeeper.formats.source import Source
from talekeeper.inputs import MAX_TEXT_BYTES, checked_name, checked_names, checked_text, folded
from talekeeper.journal.entries import digest_of
from talekeeper.ledgers.lore import Lore, lore_named, set_lore
from talekeeper.ledgers.names import SUFFIX, ledger_name
from talekeeper.ledgers.reading import names as ledger_names
from talekeeper.ledgers.records import Writer
from talekeeper.ledgers.writing import rewrite

_GM_ONLY = re.compile(
    r"^[\W\d_]*([gd]m|secrets?)[\W\d_]*$"
    r"|(?<![a-z])([gd]m|(game|dungeon) ?master)(['’]?s)?[ _-]?(only|notes?|secrets?|prep)(?![a-z])",
    re.IGNORECASE,
)
_MACRO = re.compile(r"\{\{(char|user)\}\}|<(bot|char|user)>", re.IGNORECASE)
_DECORATORS = re.compile(r"\A(?:@@.*\n)+")
_REGEX_KEY = re.compile(r"/.+/[a-z]*")
_AND_ANY, _AND_ALL = 0, 3


class _Filter(msgspec.Struct, rename="camel"):
    names: list[str] | None = None
    tags: list[Any] | None = None
    is_exclude: bool | None = None


class _Extensions(msgspec.Struct, rename="camel"):
    selective_logic: int | None = None


class BookEntry(msgspec.Struct):
    """World Info's own names for its fields, and those that a card's book has for the same."""

    content: str | None = None
    comment: str | None = None
    name: str | None = None
    key: list[str] | str | None = None
    keys: list[str] | str | None = None
    keysecondary: list[str] | str | None = None
    secondary_keys: list[str] | str | None = None
    disable: bool | None = None
    enabled: bool | None = None
    constant: bool | None = None
    selective: bool | None = None
    logic: int | None = msgspec.field(default=None, name="selectiveLogic")
    filter: _Filter | None = msgspec.field(default=None, name="characterFilter")
    extensions: _Extensions | None = None


class Book(msgspec.Struct):
    name: str | None = None
    entries: list[BookEntry] | dict[str, BookEntry] | None = None


class _BookFile(Book):
    data: Book | None = None


def is_for_the_gm(source: Source, options: ImportOptions) -> bool:
    return options.secret or any(map(_GM_ONLY.search, (source.stem, *source.folders)))


def read_notes(source: Source, options: ImportOptions) -> Iterator[Found]:
    if text := _whole(source).strip():
        lore = Lore(source.stem, text, () if is_for_the_gm(source, options) else None)
        yield Material("lore" if lore.to is None else "secret lore", partial(_add_notes, lore))


def read_ledger(source: Source, options: ImportOptions) -> Iterator[Found]:
    if (text := _whole(source)).strip():  # A file that failed to save must not wipe the ledger.
        yield Material("ledgers", partial(_add_ledger, source.stem, text))


def read_lorebook(source: Source, options: ImportOptions) -> Iterator[Found]:
    found = Document(source).read(_BookFile)
    book = found if found.entries is not None else found.data or found
    to = () if is_for_the_gm(source, options) else None
    yield from book_lore(book, book.name or source.stem, to, options)


def book_lore(
    book: Book,
    title: str,
    to: tuple[str, ...] | None,
    options: ImportOptions,
    character: str | None = None,
) -> Iterator[Found]:
    entries = book.entries.values() if isinstance(book.entries, dict) else book.entries or ()
    headings: Counter[str] = Counter()
    for entry in entries:
        extensions = entry.extensions or _Extensions()
        keys = _listed(entry.key or entry.keys)
        heading = " ".join((entry.comment or entry.name or "").split()) or next(iter(keys), "Entry")
        headings[folded(heading[:110])] += 1
        number = headings[folded(heading[:110])]
        name = f"{title[:70]}: {heading[:110]}" + (f" ({number})" if number > 1 else "")
        text = with_names(_DECORATORS.sub("", entry.content or ""), character, options)
        decorators = _DECORATORS.match(entry.content or "")
        is_off = decorators is not None and "@@dont_activate" in decorators[0].split()
        if entry.disable or entry.enabled is False or is_off or not text:
            yield Skipped("disabled entry" if text else "no text")
            yield Material("lore", partial(add_lore, Lore(name, "")))  # In case it was once on.
            continue
        also = _listed(entry.keysecondary or entry.secondary_keys) if entry.selective else []
        if also and (entry.logic or extensions.selective_logic or _AND_ANY) not in (
            _AND_ANY,
            _AND_ALL,
        ):
            also = []
            yield Skipped("rule on keys that must be absent (the entry is kept)")
        if patterns := sum(map(bool, map(_REGEX_KEY.fullmatch, [*keys, *also]))):
            yield Skipped("key that is a regular expression (the entry is kept)", count=patterns)
        keys, also = ([k for k in each if not _REGEX_KEY.fullmatch(k)] for each in (keys, also))
        # With no key it would be in every brief, where its author had it in none.
        keywords = tuple(with_names(key, character, options) for key in keys or [heading])
        audience = _audience(entry, options) if to is None else to
        lore = Lore(name, text, audience, keywords, tuple(also), bool(entry.constant))
        yield Material("lore", partial(add_lore, lore))


def with_names(text: str, character: str | None, options: ImportOptions) -> str:
    """Text with `{{char}}` and `{{user}}` filled in."""
    names = {"user": "the player", "char": "the character"}
    names |= {folded(name): each for name, each in options.speakers.items()}
    user, char = names["user"], character or names["char"]
    filled = _MACRO.sub(lambda found: user if "user" in found[0].lower() else char, text)
    return filled.replace("\r\n", "\n").strip()


def cast_as(name: str, options: ImportOptions) -> str:
    return next((to for each, to in options.speakers.items() if folded(each) == folded(name)), name)


def add_lore(lore: Lore, story: Story) -> int:
    name, text = checked_name(lore.name, "The name of lore"), checked_text(lore.text, "Lore")
    to = None if lore.to is None else checked_names([each for each in lore.to if each != GM])
    return set_lore(story, replace(lore, name=name, text=text, to=to))


def _add_ledger(stem: str, text: str, story: Story) -> int:
    name, digest = ledger_name(stem), digest_of(checked_text(text, "A ledger"))
    latest = {
        folded(each.ledger): each.digest for each in story.branch.path.entries(LedgerImported)
    }
    is_there = folded(name) in map(folded, ledger_names(story.perspective()))
    if is_there and (latest.get(folded(name)) == digest or text == marked_text(story, name)):
        return 0
    story.branch.append([LedgerImported(ledger=name, digest=digest, to=())])
    return rewrite(story, name, text, Writer.PERSON) > 0


def _add_notes(lore: Lore, story: Story) -> int:
    """Notes replace an earlier version of themselves, but not other notes of the same name."""
    words = set(lore.text.split())
    for number in count(1):
        name = lore.name[:190] + (f" ({number})" if number > 1 else "")
        earlier = {word for entry in lore_named(story, name) for word in entry.text.split()}
        if len(words & earlier) * 2 >= min(len(words), len(earlier)):
            break
    return add_lore(replace(lore, name=name), story)


def _audience(entry: BookEntry, options: ImportOptions) -> tuple[str, ...] | None:
    if entry.filter is None or not (entry.filter.names or entry.filter.tags):
        return None
    # "All but these" has no counterpart here, and to keep it from everyone leaks nothing.
    names = () if entry.filter.is_exclude else entry.filter.names or ()
    return tuple(cast_as(name, options) for name in names)


def _listed(keys: Sequence[str] | str | None) -> list[str]:
    given = keys.split(",") if isinstance(keys, str) else keys or ()
    return [key for each in given if (key := each.strip())]


def _whole(source: Source) -> str:
    text = ""
    for chunk in source.chunks():
        text += chunk
        if len(text) > MAX_TEXT_BYTES:
            message = "No line names a speaker, so these are notes, and the limit on notes is 1 MB."
            is_ledger = source.suffix == SUFFIX
            raise source.error(
                "The limit on a ledger is 1 MB." if is_ledger else message, 0, LimitError
            )
    return text


def _is_lorebook(source: Source) -> bool:
    has_keys = mentions(source, "key") or mentions(source, "keys") or len(source.head) < 200
    return mentions(source, "entries") and has_keys


NOTES = Reader("notes", lambda source: True, read_notes)
LEDGER = Reader("ledger", lambda source: source.suffix == SUFFIX, read_ledger)
LOREBOOK = Reader("lorebook", _is_lorebook, read_lorebook)
