"""Results as text for a model. Story text stays on one line, so it cannot pose as another item."""

from collections.abc import Sequence
from itertools import chain

from talekeeper.cast.entries import GM
from talekeeper.cast.perspective import Perspective, Turn
from talekeeper.context.parts import Item, one_line
from talekeeper.context.privacy import privacy_marks, secrecy_mark
from talekeeper.hit import Hit
from talekeeper.ledgers.lore import Shelf
from talekeeper.server.seat import Seat
from talekeeper.threads.checking import Checked
from talekeeper.threads.draft import summarised
from talekeeper.threads.recap import Closing, Opening
from talekeeper.threads.thread import Thread
from talekeeper.trends.reflection import Reflection
from talekeeper.trends.subjects import Subject

_LISTED = 12


def recorded(turn: Turn) -> str:
    privately = "" if turn.to is None else f", in private to {', '.join(turn.to) or 'the GM'}"
    return f"Recorded turn {turn.id} by {turn.speaker}{privately}."


def hits(seat: Seat, found: Sequence[Hit]) -> str:
    lines = []
    for hit in found:
        where = ", ".join(filter(None, [f"{hit.kind} {hit.id}", hit.when]))
        asked = f"(answering {hit.answers})" if hit.answers else ""
        item = Item(hit, f"({where})", f"{asked} {_mark(seat, hit)}", multiline="\n" in hit.text)
        lines.append(item.line())
    return "\n".join(lines)


def thread(each: Thread) -> str:
    mark = "" if each.known_to is None else _known_only_to(each.known_to)
    text = each.summary if each.by in (None, GM) else f"{each.by}: {each.summary}"
    return f"- (thread {each.id}, {each.status}) {one_line(text)} {mark}".rstrip()


def trends(subject: Subject, reflection: Reflection) -> str:
    who = f"{subject.name} ({'a character' if subject.character else 'the real person'}):"
    return "\n".join([who, *(f"- {line}" for line in reflection.lines() or ["No clear trend."])])


def scene(gm: Perspective) -> str:
    facts = {
        "Place": gm.scene and gm.scene.place,
        "Time": gm.story_time,
        "Present": ", ".join(each.name for each in gm.company) or "no one has been named",
    }
    return "\n".join(f"{name}: {value}" for name, value in facts.items() if value)


def opening(seat: Seat, number: int, start: Opening) -> str:
    recap = start.previously
    return _joined(
        f"Session {number} has started.",
        _threads("Previously", recap.threads),
        _listed("Moments", [hits(seat, [hit]) for hit in recap.moments]),
        _threads("Still open", start.open),
        _threads("Ask the players to confirm or reject", start.candidates),
        _listed("Conflicts", [f"- {one_line(each.message)}" for each in start.conflicts]),
    )


def closing(number: int, end: Closing) -> str:
    return _joined(
        f"Session {number} has ended.", _threads("New", end.made), _threads("Settled", end.ended)
    )


def checked(result: Checked) -> str:
    found = [f"- {one_line(each.message)} (thread {each.thread.id})" for each in result.conflicts]
    return _joined(
        _listed("Conflicts", found) or "No conflict was found.",
        f"Not checked: {'; '.join(result.not_judged)}." if result.not_judged else "",
    )


def dropped(turns: Sequence[Turn]) -> str:
    lines = [f"- (turn {t.id}) {one_line(f'{t.speaker}: {summarised(t.text)}')}" for t in turns]
    return _listed("Taken back", lines) or "Taken back."


def _mark(seat: Seat, hit: Hit) -> str:
    """What a brief would say beside it, since a model that is not warned will tell a secret."""
    campaign, name = seat.campaign, str(hit.id)
    with campaign.viewing(seat.viewer) as perspective:
        know: Sequence[str] | None
        if hit.kind == "turn":
            return privacy_marks(perspective, [int(name)])[0]
        if not perspective.viewer.is_gm:
            return ""
        if hit.kind == "lore":
            passages = chain.from_iterable(Shelf.of(perspective).passages.values())
            know = next(each.entry.to for each in passages if each.id == name)
        elif hit.kind == "thread":
            know = campaign.thread(name, seat.viewer).known_to
        else:
            know = campaign.ledgers.who_knows(name)
    return "" if know is None else _known_only_to(know)


def _known_only_to(names: Sequence[str]) -> str:
    return secrecy_mark(names, ["the others"], is_whisper=True)


def _threads(title: str, threads: Sequence[Thread]) -> str:
    return _listed(title, [thread(each) for each in threads])


def _listed(title: str, lines: Sequence[str]) -> str:
    more = [f"- and {len(lines) - _LISTED} more"] if len(lines) > _LISTED else []
    return "\n".join([f"{title}:", *lines[:_LISTED], *more]) if lines else ""


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
