"""The one real deletion."""

from collections.abc import Iterable

from talekeeper.journal.entries import ErasedNote, Said
from talekeeper.journal.journal import Journal


def erase(journal: Journal, refs: Iterable[int]) -> frozenset[int]:
    """Replace entries, and all that derives from them, with tombstones on every branch.

    Runs inside `journal.writing()`. Once that has committed, the caller scrubs the store.
    Returns the ids of all that is now erased with them.
    """
    doomed = set(refs)
    # The same turn, sent again on another branch, is the same text under another id.
    named = (journal.entries[ref] for ref in doomed)
    keyed = {(each.key, each.text) for each in named if isinstance(each, Said) and each.key}
    tombstones = []
    for entry in journal.entries[1:]:
        if isinstance(entry, Said):
            is_doomed = entry.id in doomed or (entry.key, entry.text) in keyed
        else:
            is_doomed = entry.ref in doomed or not doomed.isdisjoint(entry.needs)
        if is_doomed:
            doomed |= {entry.id, entry.ref}
            if not entry.erased and (tombstone := entry.tombstone()) is not entry:
                tombstones.append(tombstone)

    doomed_notes: set[int] = set()
    for note in journal.notes[1:]:
        has_read = not doomed.isdisjoint((*note.read, *note.cites))
        if has_read or not doomed_notes.isdisjoint(note.built_on):
            doomed_notes.add(note.id)
    journal.overwrite(tombstones, [ErasedNote(id=each, anchor=0) for each in sorted(doomed_notes)])
    return frozenset(doomed)
