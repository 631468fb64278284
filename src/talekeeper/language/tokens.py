"""Counting tokens without knowing the model's tokenizer."""

import re
from collections.abc import Callable

TokenCounter = Callable[[str], int]

_ASCII_PIECE = re.compile(r"[A-Z]?[a-z]{1,6}|[A-Z]{1,2}|[!-~\n\t]| {2,4}")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_WIDE = re.compile("[\u0900-\u1fff\u3040-\ud7ff]")


def count_tokens(text: str) -> int:
    """An estimate that errs high, since an undercount overflows the model's window.

    English is counted by short word pieces. Other scripts cost far more a character: one token for
    Cyrillic, Greek or an accented letter, two for CJK and Indic scripts, and three for an emoji.
    """
    tokens = len(_ASCII_PIECE.findall(text))
    if text.isascii():
        return tokens
    others = len(text) - len(text.encode("ascii", "ignore"))
    return tokens + others + len(_WIDE.findall(text)) + 2 * len(_ASTRAL.findall(text))


def clipped(text: str, tokens: int, count: TokenCounter) -> str:
    """The text if it fits. Otherwise its start and end, where a turn's point usually is."""
    length = min(len(text), max(tokens, 0) * 12)
    while True:
        head, tail = text[: length * 2 // 3], text[len(text) - length // 3 :]
        shortened = text if length == len(text) else _whole_words(head, tail)
        cost = count(shortened)
        if cost <= tokens or not length:
            return shortened
        length = max(0, min(length - 1, int(length * tokens / cost * 0.97)))


def _whole_words(head: str, tail: str) -> str:
    head = re.sub(r"\s+\S{0,20}$", "", head)
    tail = re.sub(r"^\S{0,20}\s+", "", tail)
    return f"{head} … {tail}".strip()
