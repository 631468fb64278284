"""One remembered thing, as `recall` returns it and a brief lists it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Hit:
    """`text` is the part that matters, which for a long turn is an excerpt."""

    kind: str
    id: int | str
    key: str | None
    text: str
    score: float
    """From 0 to 1: how well it answers the query. What a brief holds regardless scores 1."""
    why: str
    speaker: str | None = None
    session: int | None = None
    when: str | None = None
    """How long ago, as the viewer would put it."""
    turns: tuple[int, ...] = ()
    """The turns that it rests on."""
    answers: str | None = None
    """For a short answer, the line that it answers, as `Speaker: text`."""
