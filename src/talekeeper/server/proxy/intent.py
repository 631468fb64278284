"""What a request asks for, and of whom. Pure.

When in doubt, a reply is not recorded. If it was story after all, the next request brings it.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import Enum, auto

from talekeeper.journal.fingerprints import fingerprint
from talekeeper.server.proxy.alignment import Alignment
from talekeeper.server.proxy.layout import Layout, Role
from talekeeper.server.proxy.lines import Chat, Line
from talekeeper.server.proxy.names import mentions

# These two only choose among things that structure has already shown to be out of the ordinary.
_ASKS_TO_CONTINUE = re.compile(
    r"\b(?:continu|resume\b|(?:carry|go) on\b|keep (?:going|writ))", re.I
)
_ASKS_FOR_A_DRAFT = re.compile(r"\b(?:point of view|perspective of|impersonat)", re.I)
_LONGEST_NUDGE = 160


class Kind(Enum):
    REPLY = auto()
    CONTINUATION = auto()
    DRAFT = auto()
    """The model writes for the player, who may or may not use it."""
    ASIDE = auto()
    """A summary or other job on the side."""


_HINTED = {
    **dict.fromkeys(("normal", "swipe", "regenerate"), Kind.REPLY),
    "continue": Kind.CONTINUATION,
    "impersonate": Kind.DRAFT,
    "quiet": Kind.ASIDE,
}


@dataclass(frozen=True)
class Intent:
    kind: Kind
    speaker: str | None
    routine: frozenset[int] = frozenset()
    """Fingerprints of instructions that have proved to come with ordinary replies."""

    @property
    def is_story(self) -> bool:
        return self.kind in (Kind.REPLY, Kind.CONTINUATION)


def intent_of(chat: Chat, alignment: Alignment, notes: Collection[int], streams: bool) -> Intent:
    """`streams` is whether this chat's replies are usually streamed."""
    request, last = chat.layout.request, alignment.last_line
    instructions = alignment.instructions
    nudge, nudged = _nudge(chat, instructions)
    speaker = request.hints.speaker or nudged or _card_owner(chat)
    forms = {line: _form(line.text, chat) for line in instructions}
    unusual = [e for e in instructions if e is not nudge and {e.print, forms[e]}.isdisjoint(notes)]
    kind = _HINTED.get(request.hints.kind or "") or _kind(chat, alignment, unusual, streams)
    if last is None:
        is_a_chat = chat.layout.marker or any(line.is_ours for line in chat.lines)
        kind = Kind.REPLY if kind is Kind.REPLY and is_a_chat else Kind.ASIDE
    elif kind is Kind.CONTINUATION:
        speaker = last.speaker or speaker
    is_ordinary = kind is Kind.REPLY and last is not None and last.role is Role.USER
    routine = {*forms.values(), *(line.print for line in instructions)} if is_ordinary else set()
    return Intent(kind, speaker, frozenset(routine))


def undisguised(chat: Chat, alignment: Alignment, notes: Collection[int]) -> Alignment:
    """Merging gives the last instruction the user's role. This takes it out of the new lines."""
    last = alignment.last_line
    if not (chat.layout.is_glued and alignment.new and last and last.role is Role.USER):
        return alignment
    is_hinted = _HINTED.get(chat.layout.request.hints.kind or "", Kind.REPLY) is not Kind.REPLY
    form = _form(last.text, chat)
    # What was taken for a line, and has come back with another member's name in it, is a nudge.
    is_known = form in notes or any(_form(t.text, chat) == form for t in alignment.withdrawn)
    if not (last.looks_like_a_note or is_known or (is_hinted and not alignment.instructions)):
        return alignment
    return replace(
        alignment,
        new=alignment.new[:-1],
        instructions=[last, *alignment.instructions],
        notes=alignment.notes | ({form} if is_known else set()),
    )


def is_bare_job(layout: Layout, marks_chats: bool) -> bool:
    """Whether this is no chat at all, but a front end's own call for a title or the like."""
    request = layout.request
    if layout.history and layout.history[-1].text.startswith("### Task:"):
        return True
    if request.is_streamed or layout.marker:
        return False
    is_far_along = (request.hints.message or 0) >= max(len(layout.history), 1)
    has_replies = any(passage.role is Role.ASSISTANT for passage in layout.history)
    return not has_replies and (marks_chats or is_far_along)


def _kind(chat: Chat, alignment: Alignment, unusual: list[Line], streams: bool) -> Kind:
    request, last = chat.layout.request, alignment.last_line
    if last is None or request.messages[-1]["role"] in ("tool", "function"):
        return Kind.REPLY
    has_moved_on = any(line.role is Role.ASSISTANT for line in alignment.new)
    may_be_a_job = unusual or (chat.layout.is_glued and not has_moved_on)
    if may_be_a_job and streams and not request.is_streamed:
        return Kind.ASIDE
    asked = " ".join(line.text for line in unusual)
    is_new = bool(alignment.new)
    if last.role is not Role.ASSISTANT and is_new:
        return Kind.REPLY
    if _ASKS_FOR_A_DRAFT.search(asked):
        return Kind.DRAFT
    # After a new line of the player's, a last line under the assistant's role may be a prefill,
    # which comes with every request. Waiting for one without it would mean never recording.
    if last.role is not Role.ASSISTANT or any(e.role is Role.USER for e in alignment.new[-3:]):
        return Kind.REPLY
    breaks_off = last.text[-1].isalnum() or last.text[-1] in ",;"
    if not unusual:
        is_prefilled = breaks_off and not is_new and not alignment.instructions
        return Kind.CONTINUATION if is_prefilled else Kind.REPLY
    quotes_it = len(last.text) > 20 and last.text[-60:] in asked
    if quotes_it or _ASKS_TO_CONTINUE.search(asked[:200]):
        return Kind.CONTINUATION
    return Kind.CONTINUATION if breaks_off and request.is_streamed else Kind.ASIDE


def _nudge(chat: Chat, instructions: list[Line]) -> tuple[Line | None, str | None]:
    """The instruction that tells a group who speaks next, and that member."""
    candidates = chat.names.members or (chat.names.characters if chat.names.are_prefixed else ())
    named = [(line, mentions(line.text, candidates)) for line in reversed(instructions)]
    for line, names in named:
        is_brief = len(line.text) <= _LONGEST_NUDGE and not _ASKS_FOR_A_DRAFT.search(line.text)
        if len({*names}) == 1 and is_brief and chat.names.members:
            return line, names[0]
    return None, next((names[0] for _, names in named if len({*names}) == 1), None)


def _card_owner(chat: Chat) -> str | None:
    """A group's prompt changes with each speaker, and names that one first."""
    layout = chat.layout
    return next(iter(mentions(layout.opening.replace(layout.marker, ""), chat.names.members)), None)


def _form(text: str, chat: Chat) -> int:
    """A fingerprint that is the same whichever member of a group an instruction names."""
    for name in mentions(text, chat.names.members):
        text = text.replace(name, "")
    return fingerprint(text)
