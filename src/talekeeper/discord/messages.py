"""Between turns and Discord's messages."""

import re

import discord

from talekeeper import Turn

LONGEST_MESSAGE = 2_000
_MOST_MESSAGES = 5
_TABLE_TALK = "//"
_SPOKEN = (discord.MessageType.default, discord.MessageType.reply)
_LABELLED = re.compile(r"(?s)\*\*(.{1,400}?):\*\* (.+)")


def key_of(channel_id: int, message_id: int | str = "") -> str:
    return f"discord:{channel_id}:{message_id}"


def story_in(message: discord.Message) -> str:
    """Its text, with mentions as names, or nothing if it is not part of the story."""
    text = message.clean_content.strip()
    return text if message.type in _SPOKEN and not text.startswith(_TABLE_TALK) else ""


def is_by_proxy(message: discord.Message) -> bool:
    """People speak as their characters through webhooks. A bot's answer to a slash command comes
    through one too, which has its application's id."""
    return message.webhook_id not in (None, message.application_id)


def posts_for(speaker: str, text: str) -> list[str]:
    """Each names its speaker, so that `turn_in` can read any of them back."""
    label = f"**{discord.utils.escape_markdown(speaker)}:** "
    return [label + piece for piece in split(text, LONGEST_MESSAGE - _length(label))]


def posts_of(turn: Turn) -> list[str]:
    return posts_for(turn.speaker, f"(({turn.text}))" if turn.ooc else turn.text)


def turn_in(post: str) -> tuple[str, str] | None:
    """The speaker and text of one of the bot's own posts."""
    found = _LABELLED.fullmatch(post)
    return (re.sub(r"\\(.)", r"\1", found[1]), found[2]) if found else None


def answer_posts(text: str) -> list[str]:
    pieces = split(text[: (_MOST_MESSAGES + 1) * LONGEST_MESSAGE], LONGEST_MESSAGE)
    if len(pieces) <= _MOST_MESSAGES:
        return pieces
    return [*pieces[: _MOST_MESSAGES - 1], "… The rest is too long for Discord. Try /recall."]


def split(text: str, limit: int) -> list[str]:
    """Pieces that fit, cut at a paragraph, a line, a sentence or a word if one is near."""
    pieces, text = [], text.strip()
    while text:
        head = text[:limit].encode("utf-16-le")[: 2 * limit].decode("utf-16-le", "ignore")
        if len(head) < len(text):
            ends = (head.rfind(mark) + 1 for mark in ("\n\n", "\n", ". ", " "))
            head = head[: next((end for end in ends if end > len(head) // 2), len(head))]
        pieces.append(head.rstrip())
        text = text[len(head) :].lstrip()
    return pieces


def _length(text: str) -> int:
    """In UTF-16 units, the larger of the two ways to count an emoji."""
    return len(text.encode("utf-16-le")) // 2
