"""Making one campaign the next chapter of another."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from msgspec.structs import asdict, replace

from talekeeper.campaign.chats import ChapterStarted
from talekeeper.cast.entries import Entered, SessionEnded, SessionStarted
from talekeeper.cast.recording import Keys
from talekeeper.cast.story import Story
from talekeeper.errors import ConflictError
from talekeeper.journal.entries import Entry, Said
from talekeeper.ledgers.records import LedgerChanged

# Field names are the stored format, so these hold for every kind of entry.
_HOLD_ENTRY_IDS = ("cites", "cause", "target", "quotes", "dated", "sources", "turn")
_HOLD_THREAD_IDS = ("threads", "stands_for")
_NAMED_ID = re.compile(r"(t|entry |n|note )(\d+)")


@dataclass(frozen=True)
class Chapter:
    """One branch of a campaign, read out so that its lock need not be held."""

    campaign_id: int
    name: str
    entries: Sequence[Entry]
    there_at_first: Sequence[str]

    @staticmethod
    def of(story: Story) -> "Chapter":
        there = (c for c in story.roster.characters if story.audiences.present(c, np.array([0]))[0])
        entries = [*story.branch.path.backwards()][::-1]
        journal = story.journal
        return Chapter(journal.campaign_id, journal.name, entries, [each.name for each in there])


def append_chapter(story: Story, chapter: Chapter) -> int:
    """Copy a chapter to the end of a story. Returns how many turns it had."""
    if any(m.campaign == chapter.campaign_id for m in story.branch.path.entries(ChapterStarted)):
        raise ConflictError(f'"{chapter.name}" is already a chapter of "{story.journal.name}".')
    end = np.array([len(story.journal.entries)])
    known = filter(None, map(story.roster.find, chapter.there_at_first))
    away = [each.name for each in known if not story.audiences.present(each, end)[0]]
    sessions = story.perspective().session
    story.branch.append([ChapterStarted(campaign=chapter.campaign_id)])
    story.branch.append([Entered(name=name) for name in away])
    story.branch.append(list(_copies(story, chapter.entries, sessions)))
    return sum(isinstance(entry, Said) and not entry.erased for entry in chapter.entries)


def _copies(story: Story, entries: Sequence[Entry], sessions: int) -> Iterator[Entry]:
    new_ids = {
        old: new
        for new, entry in enumerate(entries, len(story.journal.entries))
        for old in (entry.id, entry.ref)
    }
    keys = story.journal.view(Keys).caught_up()
    for entry in entries:
        fields = asdict(entry)
        changes = {
            name: _renumbered(fields[name], new_ids)
            for name in (*_HOLD_ENTRY_IDS, *_HOLD_THREAD_IDS)
            if fields.get(name)
        }
        if isinstance(entry, Said):
            # Marked as bulk, so that a model reads it again only if someone asks.
            changes |= {"session": entry.session + sessions, "in_bulk": True}
            if entry.key and keys.on_branch(story, entry.key):
                others = (f"{entry.key}+{number}" for number in count(2))
                changes["key"] = next(key for key in others if not keys.on_branch(story, key))
        elif isinstance(entry, SessionStarted | SessionEnded):
            changes["number"] = entry.number + sessions
        elif isinstance(entry, LedgerChanged):
            changes["changes"] = tuple(
                replace(each, undoes=_renumbered(each.undoes, new_ids)) for each in entry.changes
            )
        yield replace(entry, origin=0, **changes)


def _renumbered(value: Any, new_ids: dict[int, int]) -> Any:
    """What is left behind, on another branch or in a model's note, is then referred to as 0."""
    if isinstance(value, tuple):
        return tuple(_renumbered(each, new_ids) for each in value)
    if isinstance(value, int):
        return new_ids.get(value, 0)
    if not (found := _NAMED_ID.match(value)):
        return value
    number = 0 if found[1].startswith("n") else new_ids.get(int(found[2]), 0)
    return f"{found[1]}{number}{value[found.end() :]}"
