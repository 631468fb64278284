"""Counting tokens without knowing the model's tokenizer."""

import re
from collections.abc import Callable

TokenCounter = Callable[[str], int]

_IN_ENGLISH = re.compile(r"[A-Z][a-z]{1,3}|[a-z]{1,6}|[A-Z]{1,2}| (?=[0-9])|[!-~\t]| {2,4}")
_IN_OTHERS = re.compile(r"[A-Z]?[a-z]{1,3}|[A-Z]| (?=[0-9])|[!-~\t]| {2,4}")
_ENGLISH_WORD = re.compile(r" (?:the|and|of|to|you|your|it|that|with|for|his|her|this|are|I)\b")
_DOUBLE = re.compile("[\u0590-\u05ff\u0900-\u1fff\u3040-\uabff]")
_TRIPLE = re.compile("[\u2190-\u2bff\uac00-\ud7ff\ufe0f\U00010000-\U0010ffff]")


def count_tokens(text: str) -> int:
    """An estimate that errs high, since an undercount overflows the model's window.

    English is counted in pieces of six letters, and other languages in pieces of three. Beyond
    ASCII a character is one token, two for CJK and Indic scripts, and three for Hangul and symbols.
    """
    return text.count("\n") + sum(map(_line_tokens, text.split("\n")))


def _line_tokens(line: str) -> int:
    is_english = 14 * len(_ENGLISH_WORD.findall(line)) >= line.count(" ") > 0
    tokens = len((_IN_ENGLISH if is_english else _IN_OTHERS).findall(line))
    if line.isascii():
        return tokens
    others = len(line) - len(line.encode("ascii", "ignore"))
    return tokens + others + len(_DOUBLE.findall(line)) + 2 * len(_TRIPLE.findall(line))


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
