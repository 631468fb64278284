"""Who knows an entry. Every other part of Talekeeper asks here."""

from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np

from talekeeper.cast.entries import Entered
from talekeeper.cast.observations import with_noted_absences
from talekeeper.cast.register import EVERYONE, THOSE_PRESENT, Register
from talekeeper.cast.roster import STILL_A_MEMBER, Character, Roster
from talekeeper.column import Column, Ints, Mask, joined
from talekeeper.journal.path import Path


class Audiences:
    """Knowledge on one path, as it stands at one moment."""

    def __init__(self, path: Path, roster: Roster) -> None:
        self.path = path
        self.roster = roster
        self.register = Register.of(path.journal)
        self.on_path = path.mask()
        self._recast = self.register.recast_on(path)
        self.numbers: Ints = self.register.audience.values
        """Each entry's audience, as in the register but with speakers as corrected on this path."""
        if self._recast:
            self.numbers = self.numbers.copy()
            self.numbers[[*self._recast]] = [each.audience for each in self._recast.values()]
        self._absences: dict[Character, Ints] = {}

    @cached_property
    def readable(self) -> Mask:
        """Entries that are on the path and not erased."""
        readable = self.on_path.copy()
        readable[self.path.journal.erased] = False
        return readable

    def knows(self, character: Character, ids: Ints) -> Mask:
        """For each entry, whether the character knows it."""
        known = self._told(character, ids)
        citations = self.register.citations.values
        if len(citations):
            citing, cited = citations[np.isin(citations[:, 0], ids[known], kind="table")].T
            if len(citing):
                unsourced = citing[~self.knows(character, self.placed(cited))]
                known &= ~np.isin(ids, unsourced, kind="table")
        reveals = self.register.reveals.values
        if len(reveals) and not character.is_gm:
            targets = self.placed(reveals[self._told(character, reveals[:, 0]), 1])
            known |= np.isin(ids, targets, kind="table") & self.readable[ids]
        return known

    def knowers(self, ids: Iterable[int]) -> list[Character]:
        """The characters, the GM aside, who know all of these entries."""
        wanted = self.placed(np.fromiter(ids, np.int32))
        return [each for each in self.roster.characters if self.knows(each, wanted).all()]

    def present(self, character: Character, ids: Ints) -> Mask:
        """For each entry, whether the character was there when it happened."""
        edges = self.absences(character)
        if not len(edges):
            return np.ones(len(ids), np.bool_)
        return np.asarray(np.searchsorted(edges, ids, side="right") & 1 == 0)

    def is_here(self, character: Character) -> bool:
        return bool(self.present(character, np.array([self.path.head]))[0])

    def absences(self, character: Character) -> Ints:
        """The entries at which the character went away, came back, went away, and so on."""
        if character not in self._absences:
            stated = self._find_absences(character)
            self._absences[character] = with_noted_absences(self, character, stated)
        return self._absences[character]

    def arrivals(self, character: Character) -> Ints:
        """The entries on the path that show the character to be there, oldest first."""
        ids = self._on_path(self.register.arrivals, character)
        if not self._recast:
            return ids
        names = character.folded_names
        theirs = [turn for turn, r in self._recast.items() if r.is_arrival and r.speaker in names]
        return np.union1d(np.setdiff1d(ids, [*self._recast]), np.array(theirs, np.int32))

    def placed(self, refs: Ints) -> Ints:
        """The ids under which entries, or copies of them, are on this path."""
        ids = refs.copy()
        copies = self.path.journal.copies
        if copies:
            for position in np.flatnonzero(~self.on_path[refs]).tolist():
                if (ref := int(refs[position])) in copies:
                    ids[position] = self.path.find(ref) or ref
        return ids

    def _told(self, character: Character, ids: Ints) -> Mask:
        """Whether each entry reached the character at the time, or has through a group since."""
        if character.is_gm:
            return self.readable[ids]
        known_until = np.zeros(self.register.audience_count, np.int32)
        known_until[EVERYONE] = STILL_A_MEMBER
        names = dict.fromkeys(character.folded_names, STILL_A_MEMBER)
        for name, until in (self.roster.memberships(character) | names).items():
            numbers = self.register.audiences_with.get(name, [])
            known_until[numbers] = np.maximum(known_until[numbers], until)
        audience = self.numbers[ids]
        witnessed = (audience == THOSE_PRESENT) & self.present(character, ids)
        if not character.folded_names.isdisjoint(self.register.asides):
            witnessed |= np.isin(ids, self._on_path(self.register.asides, character), kind="table")
        return np.asarray((witnessed | (ids < known_until[audience])) & self.readable[ids])

    def _find_absences(self, character: Character) -> Ints:
        """Sent away at 4, 6 and 12, and arriving at 2 and 9, gives 4, 9, 12 and no end."""
        if character.is_gm:
            return np.empty(0, np.int32)
        arrivals = self.arrivals(character)
        departures = self._on_path(self.register.departures, character)
        roll_calls = self.register.roll_calls.values
        away = np.concatenate([departures, roll_calls[self.on_path[roll_calls]]])
        starts_with_arrival = len(arrivals) and not (departures < arrivals[0]).any()
        if starts_with_arrival and isinstance(self.path.journal.entries[arrivals[0]], Entered):
            away = joined(away, 0)
        away = np.sort(away)
        # A scene that names them is both a roll call and their arrival, so it is no absence.
        back = joined(arrivals, STILL_A_MEMBER)[np.searchsorted(arrivals, away)]
        away, back = away[away != back], back[away != back]
        back, first = np.unique(back, return_index=True)
        return np.column_stack([away[first], back]).ravel()

    def _on_path(self, by_name: Mapping[str, Column], character: Character) -> Ints:
        columns = [by_name[name].values for name in character.folded_names if name in by_name]
        ids = np.concatenate([np.empty(0, np.int32), *columns])
        ids = ids[self.on_path[ids]]
        return np.sort(ids) if len(columns) > 1 else ids
