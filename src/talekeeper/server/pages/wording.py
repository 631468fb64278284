"""How values read on a page. These are the templates' filters."""

import re
import shlex
import zlib
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup

from talekeeper.cast.entries import GM
from talekeeper.language.common_words import COMMON_WORDS
from talekeeper.ledgers.records import Writer

_VOICES = 8
_NAMES_LISTED = 6
_WORDS_MARKED = 12
_WRITERS = {
    Writer.PERSON: "By hand",
    Writer.FILE: "From a file",
    Writer.FACT: "A stated fact",
    Writer.TABLE: "By the model GM",
    Writer.ARCHITECT: "By the model",
}
# No HTML, and no picture, which would be fetched from wherever its writer liked.
_MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table")
_MARKDOWN.disable("image")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(names: Sequence[str]) -> str:
    if len(names) > _NAMES_LISTED:
        names = [*names[: _NAMES_LISTED - 1], f"{len(names) - _NAMES_LISTED + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def spaced(name: str) -> str:
    return name.replace("_", " ")


def voice(speaker: str) -> str:
    """A colour that depends on the name alone, so that it says nothing about who else exists."""
    return "voice-gm" if speaker == GM else f"voice-{zlib.crc32(speaker.encode()) % _VOICES}"


def day(at: datetime) -> str:
    return f"{at.day} {at:%b %Y}"


def moment(at: datetime) -> Markup:
    """In UTC, until the script puts it in the reader's own zone."""
    at = at.astimezone(UTC)
    html = Markup('<time datetime="{}">{}, {} UTC</time>')
    return html.format(at.isoformat(timespec="seconds"), day(at), f"{at:%H:%M}")


def marked(text: str, query: str) -> Markup:
    """The text, with the words that start as one of the query's does picked out."""
    words = [w for w in re.findall(r"\w{3,}", query.lower()) if w not in COMMON_WORDS["english"]]
    if not words:
        return Markup.escape(text)
    parts = re.split(rf"(?i)\b((?:{'|'.join(map(re.escape, words[:_WORDS_MARKED]))})\w*)", text)
    mark = Markup("<mark>{}</mark>")
    return Markup().join(mark.format(part) if at % 2 else part for at, part in enumerate(parts))


def markdown(text: str) -> Markup:
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        # A column's alignment comes as an inline style, which the content policy forbids.
        if style := token.attrs.pop("style", None):
            token.attrSet("class", str(style).replace("text-align:", "align-"))
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"  # The page has its own title.
    return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


FILTERS: dict[str, Callable[..., Any]] = {
    **{each.__name__: each for each in (counted, listed, spaced, voice, day, moment, marked)},
    "markdown": markdown,
    "written_by": _WRITERS.__getitem__,
    "number": "{:,}".format,
    "for_shell": shlex.quote,
}
