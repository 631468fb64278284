"""What a section of the brief is given, and what it gives back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from talekeeper.cast.perspective import Perspective, Turn
from talekeeper.hit import Hit
from talekeeper.recall.search import Searcher

_POSES_AS_SPEAKER = re.compile(
    r"[\[［]([^\[\]［］]{1,200})[\]］]([\s\u200b-\u200f\u2060\ufeff]*[:：])"
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f]")


class Place(IntEnum):
    """Where a section stands. What changes least comes first, so that prompt caches survive."""

    RULES = 0
    LORE = 1
    STORY_SO_FAR = 2
    TRENDS = 3
    LEDGERS = 4
    THREADS = 5
    SCENE = 6
    SECRETS = 7
    MOMENTS = 8
    CALLBACKS = 9


@dataclass(frozen=True)
class Request:
    """One call for a brief."""

    perspective: Perspective
    searcher: Searcher
    cue: str
    cue_is_given: bool
    recent: Sequence[Turn]
    """The viewer's latest turns, oldest first, without blanks."""
    held: frozenset[int]
    """Turns that the speaker will see anyway: recent ones shown whole, and any the caller sends."""
    budget: int


@dataclass(frozen=True)
class Item:
    """One line of a brief: `before`, the hit's text and `after`. All three are made inert."""

    hit: Hit
    before: str = ""
    after: str = ""
    order: float = 0
    """Chosen items are shown in this order. Ties keep the order in which they were offered."""
    whole: bool = False
    """Whether to leave it out rather than shorten it."""
    multiline: bool = False
    """Whether its line breaks matter, as in a table. Its lines are then shown as a quotation."""

    def line(self) -> str:
        before = one_line(self.before)
        speaker = f"[{re.sub(r'[][]', '', self.hit.speaker)}]:" if self.hit.speaker else ""
        if self.multiline:
            quoted = (f"> {one_line(line)}" for line in self.hit.text.splitlines() if line.strip())
            heading = " ".join(filter(None, [before, speaker, one_line(self.after)]))
            return "\n".join([f"- {heading}", *quoted] if heading else quoted)
        parts = ("-", before, speaker, one_line(self.hit.text), one_line(self.after))
        return " ".join(filter(None, parts))


@dataclass(frozen=True)
class Section:
    """Offers items, best first. The budget decides how many get in."""

    name: str
    title: str
    items: Sequence[Item]
    place: Place
    share: float
    """The part of the budget that it may take before the sections after it have had theirs."""
    priority: int
    """Lower numbers choose first. Rules are below 10, the scene is 10, old moments are 40."""
    ceiling: float = 1.0
    """The part of the budget that it may grow to, when others leave room."""
    limit: int | None = None


def one_line(text: str) -> str:
    """Story text that cannot start a line of its own, or pass for another speaker's."""
    return _POSES_AS_SPEAKER.sub(r"(\1)\2", " ".join(_CONTROL.sub("", text).split()))


def turn_hit(turn: Turn, why: str, when: str | None = None) -> Hit:
    return Hit(
        "turn", turn.id, turn.key, turn.text, 1.0, why, turn.speaker, turn.session, when, (turn.id,)
    )
