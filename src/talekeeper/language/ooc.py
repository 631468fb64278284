"""Telling what a player says as themselves from what their character says and does."""

import re
from dataclasses import dataclass

_LABEL = r"[*_]{0,2}(?:ooc|out[ -]of[ -]character)"
# No body can run past the next opening mark, so a text full of unclosed marks is read in one pass.
_ASIDE = re.compile(
    rf"""
      \(\(\s*+(?:{_LABEL}\b[*_:,\s-]*+)? ((?:[^()]|\([^()]*+\)|\)(?!\)))*+) \)\)+
    | \[{_LABEL}\b[*_:,\s-]*+ (?!\])((?:[^][]|\[[^][]*+\])++) \]
    | \({_LABEL}\b[*_:,\s-]*+ (?!\))((?:[^()]|\([^()]*+\))++) \)
    | (?: (?<![\w*]) [\[(]?{_LABEL}[*_]{{0,2}}:[*_]{{0,2}}
        | [\[(]{_LABEL}[\])]:?
        | ^[ \t]*[*_]{{0,2}}ooc[ ]*[-–—,]
        | ^[ \t]*\(\((?=\s*+[^\W\d]) )
      (.*?) (?: [\[(]?\bIC[\])]?: | \[/?IC\] | \[/OOC\] | $ )
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Voices:
    """The two sides of one turn."""

    in_character: str
    """The turn without its asides."""
    asides: tuple[str, ...] = ()
    """Each out-of-character stretch, without its marks, in order."""

    @property
    def out_of_character(self) -> str:
        return "\n".join(self.asides)


def split_ooc(text: str, *, ooc: bool = False) -> Voices:
    """Split a turn at `((…))`, `[OOC: …]`, `(OOC: …)` and `OOC:`.

    A mark that is not closed holds to the end of its line, or to `IC:`. With `ooc`, the host's own
    flag, the whole turn is out of character and the marks are only dropped.
    """
    played: list[str] = []
    asides: list[str] = []
    start = 0
    if "((" in text or "ooc" in (lower := text.lower()) or "character" in lower:
        for found in _ASIDE.finditer(text):
            (asides if ooc else played).append(text[start : found.start()])
            asides.append(found[found.lastindex or 0])
            start = found.end()
    if not start and not ooc:
        return Voices(text)
    (asides if ooc else played).append(text[start:])
    return Voices(" ".join(_filled(played)), _filled(asides))


def _filled(parts: list[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, parts)))
