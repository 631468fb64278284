"""Making threads, reporting a game's events, and changing threads by hand."""

from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from talekeeper.server.rest.callers import AsGM, AsPlayer
from talekeeper.server.rest.operations import Routes
from talekeeper.server.rest.paging import Page
from talekeeper.server.rest.reading_requests import Body, Name, To, Told, TurnId
from talekeeper.server.seat import Kept
from talekeeper.threads.draft import Entity, ThreadDraft
from talekeeper.threads.events import EVENTS
from talekeeper.threads.thread import Thread

routes = Routes("Threads")


class Note(Body, frozen=True):
    """A character's note is theirs and the GM's, and the GM's is known to those present.

    A `rule` holds for the world, and a `limit` is a safety limit. `feedback` corrects the narration
    for this session, and a `star` or a `wish` lasts until the next of its kind.
    """

    text: Name
    kind: Kept = "note"
    by: Name | None = None
    to: To = None


class NewEntity(Entity, frozen=True, forbid_unknown_fields=True):
    pass


class NewThread(ThreadDraft, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A thread of any kind."""

    entities: tuple[NewEntity, ...] = ()


class NewThreads(Body, frozen=True):
    threads: list[NewThread]
    to: To = None


class Rewording(Body, frozen=True):
    """Core threads need `retcon`, which logs the old words."""

    text: Name
    retcon: bool = False


class Settlement(Body, frozen=True):
    to: To = None


class Hiding(Body, frozen=True):
    known_to: tuple[Name, ...] = ()


class Marking(Body, frozen=True):
    """Pinning holds a thread at full heat, and dismissing cools it fast."""

    action: Literal["pin", "unpin", "confirm", "reopen", "dismiss"]


class Shown(Body, frozen=True):
    """The ids of the threads in the brief that a reply was written from."""

    threads: list[Name]


@dataclass(frozen=True)
class ThreadIds:
    ids: list[str]


@routes("POST", "/remember", 201)
def remember(seat: AsPlayer, body: Note) -> Thread:
    """Keep a note, a rule, a safety limit or feedback."""
    return seat.keep(body.kind, body.text, by=body.by, to=body.to)


@routes("POST", "/threads", 201)
def add_threads(campaign: AsGM, body: NewThreads) -> ThreadIds:
    """Add threads: all of them, or none. Repeats reinforce."""
    return ThreadIds(campaign.memory.add_many(body.threads, to=body.to))


@routes("PATCH", "/threads/{thread_id}")
def edit_thread(campaign: AsGM, thread_id: str, body: Rewording) -> Thread:
    """Reword a thread."""
    return campaign.memory.edit(thread_id, body.text, retcon=body.retcon)


@routes("DELETE", "/threads/{thread_id}")
def forget_thread(campaign: AsGM, thread_id: str) -> None:
    """Drop a thread, such as a mistaken capture or a candidate rule. Its turn stays."""
    campaign.memory.forget(thread_id)


@routes("POST", "/threads/{thread_id}/mark")
def mark_thread(campaign: AsGM, thread_id: str, body: Marking) -> Thread:
    """Pin, unpin, confirm, reopen or dismiss a thread."""
    thread: Thread = getattr(campaign.memory, body.action)(thread_id)
    return thread


@routes("POST", "/threads/{thread_id}/close")
def close_thread(campaign: AsGM, thread_id: str, body: Settlement) -> Thread:
    """Settle a promise, debt, threat or quest."""
    return campaign.memory.close(thread_id, to=body.to)


@routes("POST", "/threads/{thread_id}/hide")
def hide_thread(campaign: AsGM, thread_id: str, body: Hiding) -> Thread:
    """Take a thread from all but the GM and those named. Turns that they heard stay."""
    return campaign.memory.hide(thread_id, known_to=body.known_to)


@routes("POST", "/threads/{thread_id}/reveal")
def reveal_thread(campaign: AsGM, thread_id: str, body: Told) -> Thread:
    """Tell more characters a thread, but not the turn that it came from."""
    return campaign.memory.reveal(thread_id, to=body.to)


@routes("POST", "/threads/{thread_id}/erase")
def erase_thread(campaign: AsGM, thread_id: str) -> None:
    """Delete the text of a thread that was made by hand, for good and on every branch."""
    campaign.memory.erase(thread_id)


@routes("POST", "/compress")
def compress(campaign: AsGM) -> Page[Thread]:
    """Compress cold threads now, and list every summary."""
    return Page(campaign.memory.compress(), None)


@routes("POST", "/turns/{turn_id}/used")
def report_use(campaign: AsGM, turn_id: TurnId, body: Shown) -> ThreadIds:
    """Tell of a kept reply and its brief. The threads that it drew on grow warmer."""
    return ThreadIds(campaign.memory.used(body.threads, turn_id))


def _declare_event(kind: str, event: type[msgspec.Struct]) -> None:
    """A route for each kind, so that each has its own typed body."""
    fields: list[Any] = [("to", To, None)]
    shape = msgspec.defstruct(f"{event.__name__}Event", fields, bases=(event,), kw_only=True)

    def report(campaign: AsGM, body: msgspec.Struct) -> Thread:
        return campaign.event(kind, **msgspec.to_builtins(body))

    report.__name__, report.__doc__ = f"report_{kind}", event.__doc__
    report.__annotations__["body"] = shape
    events("POST", f"/events/{kind}", 201)(report)


events = Routes("Game events")
for _kind, _event in EVENTS.items():
    _declare_event(_kind, _event)
