"""Turns as JSON Lines, with the fields that `add_many` takes."""

from datetime import datetime

import msgspec
import numpy as np

from talekeeper.cast.perspective import Perspective
from talekeeper.inputs import folded

_BATCH = 5_000


class _Line(msgspec.Struct, omit_defaults=True, gc=False):
    speaker: str
    text: str
    at: datetime
    session: int
    to: tuple[str, ...] | None = None
    known_to: list[str] | None = None
    key: str | None = None
    ooc: bool = False


def write_turns(perspective: Perspective) -> list[bytes]:
    known_to = _audiences(perspective) if perspective.viewer.is_gm else {}
    turns = map(perspective.turn, range(len(perspective.turn_ids)))
    lines = []
    for position, turn in enumerate(turns):
        knowers = known_to.get(position)
        if knowers is not None and turn.to is not None:
            named = {folded(name) for name in (*turn.to, turn.speaker)} - {"gm"}
            knowers = None if set(map(folded, knowers)) == named else knowers
        lines.append(
            _Line(
                turn.speaker, turn.text, turn.at, turn.session, turn.to, knowers, turn.key, turn.ooc
            )
        )
    encode = msgspec.json.Encoder().encode_lines
    return [encode(lines[at : at + _BATCH]) for at in range(0, len(lines), _BATCH)]


def _audiences(perspective: Perspective) -> dict[int, list[str]]:
    """Who knows each turn that not everyone heard, by position.

    Scenes, groups and reveals are not in this format. Without this, to import the file would tell
    everyone what was said while they were away.
    """
    characters, ids = perspective.roster.characters, perspective.turn_ids
    if not characters or not len(ids):
        return {}
    knows = np.array([perspective.audiences.knows(each, ids) for each in characters]).T
    entries, names = perspective.journal.entries, np.array([c.name for c in characters], object)
    is_whisper = np.array([entries[each].to is not None for each in ids.tolist()])
    limited = np.flatnonzero(is_whisper | ~knows.all(axis=1)).tolist()
    return {position: names[knows[position]].tolist() for position in limited}
