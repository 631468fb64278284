"""Signs that text in a history is the front end's own, where its place does not show it. Pure."""

import re
from collections.abc import Sequence

from talekeeper.journal.fingerprints import fingerprint
from talekeeper.server.proxy.layout import Role
from talekeeper.server.proxy.lines import Chat, Line
from talekeeper.server.proxy.names import prefixes

TYPED_BY_CHANCE = 30
"""The length of a line that a player may well type twice."""
_LONGEST_PREAMBLE = 12
_CASTS_THE_MODEL = re.compile(r"\W*(?:you are|you will|you're|act as)\b", re.I)


def preamble(chat: Chat, lines: Sequence[Line]) -> Sequence[Line]:
    """Prompts that open a chat's first request under the story's roles, with no marker after them.

    They start as the user, and end with a system message that the greeting follows.
    """
    if not lines or lines[0].role is not Role.USER or chat.names.are_prefixed:
        return []
    last_spoken, has_replied = Role.USER, False
    for place, line in enumerate(lines[1:_LONGEST_PREAMBLE], 1):
        # A greeting answers nobody. Before an answer, a system message is a note in the story.
        is_greeting = last_spoken is Role.ASSISTANT or not (has_replied or chat.layout.marker)
        if line.role is Role.ASSISTANT and lines[place - 1].role is Role.SYSTEM and is_greeting:
            return lines[:place]
        has_replied |= line.role is Role.ASSISTANT
        last_spoken = last_spoken if line.role is Role.SYSTEM else line.role
    is_card = not chat.layout.opening and len(lines) > 1 and _CASTS_THE_MODEL.match(lines[0].text)
    return lines[:1] if is_card else []


def heading_of(text: str) -> set[int]:
    """What stays the same in a note that is filled in anew each time, such as "Past events:"."""
    return {fingerprint(f"{start}:") for start in prefixes(text)[:1]}


def wrapping_of(before: str, now: str) -> set[int]:
    """What a front end put around a message, and has now taken off again."""
    head, found, tail = before.partition(now)
    is_set_off = found and head[-1:] in ("", "\n") and tail[:1] in ("", "\n")
    return {fingerprint(t) for t in (head, tail) if is_set_off and len(t) > TYPED_BY_CHANCE}
