"""Whose turn it is.

That is worked out from the story alone, so a game that failed or was stopped resumes exactly. The
key of a model's reply names the last turn that it answered. A turn that arrived while it was being
written stands before it in the story, and is still owed an answer.
"""

import re
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby, pairwise

from talekeeper import GM, Turn

_MOST_ROLLS_IN_A_ROW = 3
_KEY = re.compile(r"table/(?P<kind>reply|aside|more|dice)/(?P<answered>\d{1,10})/\w+")


class Occasion(StrEnum):
    """Each is the name of a prompt."""

    OPENING = "opening"
    TURN = "turn"
    ASIDE = "aside"
    DICE = "dice"


class Kind(StrEnum):
    """What a turn that the table made is. Keys store these."""

    REPLY = "reply"
    ASIDE = "aside"
    """A reply that is all in private."""
    MORE = "more"
    """A later turn of the same reply."""
    DICE = "dice"


@dataclass(frozen=True)
class Cue:
    """A call for a model to speak."""

    speaker: str
    answers: int
    """The id of the last turn that it is to answer, or 0."""
    occasion: Occasion = Occasion.TURN
    to: tuple[str, ...] | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Seats:
    models: frozenset[str]
    """Everyone whom a model plays, the GM included."""
    party: Sequence[str]
    """The model's characters who are in the scene."""


def new_key(kind: Kind, answered: int = 0) -> str:
    return f"table/{kind}/{answered}/{uuid.uuid4().hex[:12]}"


def kind_of(turn: Turn) -> Kind | None:
    found = _KEY.fullmatch(turn.key or "")
    return Kind(found["kind"]) if found else None


def next_cue(turns: Sequence[Turn], seats: Seats) -> Cue | None:
    """Who owes a reply: whispers are answered first, then the party acts, and then the GM."""
    if not turns:
        return None
    return _after_dice(turns, seats) or _aside(turns, seats) or _in_the_open(turns, seats)


def unprompted_cue(turns: Sequence[Turn], seats: Seats) -> Cue | None:
    """Who starts a round in which no person acts."""
    if not any(turn.to is None for turn in turns) and GM in seats.models:
        return Cue(GM, turns[-1].id if turns else 0, Occasion.OPENING)
    speakers = [*sorted(seats.party, key=lambda name: _answered(turns, name)), *seats.models & {GM}]
    return Cue(speakers[0], turns[-1].id if turns else 0) if speakers else None


def reply_start(turns: Sequence[Turn]) -> int:
    """The position at which the last reply begins."""
    at = len(turns) - 1
    while at and kind_of(turns[at]) in (Kind.MORE, Kind.DICE):
        if turns[at - 1].speaker != turns[at].speaker:
            break
        at -= 1
    return at


def exchange_starts(turns: Sequence[Turn], *, gm_leads: bool) -> list[Turn]:
    """The first turn of each exchange: what the party did and the GM's answer, or, where the GM
    leads, the GM's turn and what the party did about it."""
    starts = list(turns[:1])
    for before, turn in pairwise(turns):
        if turn.speaker != GM:
            is_start = before.speaker == GM and not gm_leads
        elif before.speaker != GM:
            is_start = gm_leads
        else:
            is_start = kind_of(turn) not in (Kind.MORE, Kind.DICE) and kind_of(before) != Kind.DICE
        starts += [turn] * is_start
    return starts


def _answered(turns: Sequence[Turn], speaker: str, *, in_private: bool = False) -> int:
    """The last turn that a speaker has dealt with."""
    latest = 0
    for turn in turns:
        if turn.speaker != speaker:
            continue
        found = _KEY.fullmatch(turn.key or "")
        if not found and not turn.ooc and (in_private or turn.to is None):
            latest = turn.id
        elif found and found["kind"] in (Kind.REPLY, *[Kind.ASIDE] * in_private):
            latest = max(latest, min(int(found["answered"]), turn.id))
    return latest


def _after_dice(turns: Sequence[Turn], seats: Seats) -> Cue | None:
    if GM not in seats.models or turns[-1].speaker != GM:
        return None
    start = reply_start(turns)
    dice = [turn for turn in turns[start:] if kind_of(turn) is Kind.DICE]
    rest, in_a_row = turns, 0
    while rest and rest[-1].speaker == GM:
        start = reply_start(rest)
        if not any(kind_of(turn) is Kind.DICE for turn in rest[start:]):
            break
        rest, in_a_row = rest[:start], in_a_row + 1
    if not dice or in_a_row > _MOST_ROLLS_IN_A_ROW:
        return None
    # It tells the result, and so deals with nothing new.
    answers = _answered(turns, GM, in_private=dice[-1].to is not None)
    return Cue(GM, answers, Occasion.DICE, dice[-1].to)


def _aside(turns: Sequence[Turn], seats: Seats) -> Cue | None:
    whispers = [t for t in turns if t.to is not None and t.speaker not in seats.models]
    # One reply answers all that a person has whispered in a row.
    for (speaker, to), run in groupby(whispers, lambda turn: (turn.speaker, turn.to or (GM,))):
        *_, last = run
        for listener in to:
            if listener in seats.models and _answered(turns, listener, in_private=True) < last.id:
                return Cue(listener, last.id, Occasion.ASIDE, (speaker,))
    return None


def _in_the_open(turns: Sequence[Turn], seats: Seats) -> Cue | None:
    latest, aloud = turns[-1].id, [turn for turn in turns if turn.to is None]
    told = max((turn.id for turn in aloud if turn.speaker == GM), default=0)
    if GM not in seats.models:
        led = max((t.id for t in aloud if t.speaker == GM and not t.ooc), default=0)
        waiting = (name for name in seats.party if _answered(turns, name) < led)
        return next((Cue(name, latest) for name in waiting), None)
    answered = _answered(turns, GM)
    news = [turn for turn in aloud if turn.id > answered and turn.speaker != GM]
    if any(not turn.ooc and kind_of(turn) is not Kind.DICE for turn in news):
        acted = {turn.speaker for turn in aloud if turn.id > told}
        for name in seats.party:
            if name not in acted:
                return Cue(name, latest)
    return Cue(GM, latest) if news else None
