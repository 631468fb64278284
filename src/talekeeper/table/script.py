"""Taking a model's reply apart into what is said aloud, and what directs the game.

Models spell blocks loosely and get cut off, and a block may hold a secret. So whatever might be
part of one is kept out of the narration.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from talekeeper import GM
from talekeeper.ledgers.replies import Reply, listed, parse_reply
from talekeeper.table.dice import request_in

_TRIM = r"[ \t*#>_~\[(<{-]*+"
_LOUD = r"(?:WHISPER|MEMORY[_ ]UPDATE|FEEDBACK[_ ]UPDATE)\b|(?:FILE|SCENE|ROLL)\**:"
_KINDS = r"whispers?|scene|roll|file|memory[_ ]update|feedback[_ ]update"
_IN_MID_LINE = re.compile(rf"(?<!`)`{{3,}}|[\[(<{{*]{{0,3}}\b(?:{_LOUD})")
_FENCED = re.compile(rf"(?i)\s*`{{3,}}\s*({_KINDS})\b(.*)")
_BARE = re.compile(
    rf"{_TRIM}(?=(?:{_LOUD})|SCENE\W*$|(?i:(?:memory|feedback)_update|(?:file|scene|roll)\**:"
    rf"|(?:memory|feedback) update(?:\W*$|\**:)|whispers?\**(?: to [^:.!?]{{1,80}}[:\])]|:)))"
    rf"((?i:{_KINDS}))(.*)"
)
_NAMES = r"(?-i:(?![a-z ]))[^:.!?()\]>]{1,80}?"
# Secrets in a model's own notation, such as "[Private to Ilse]" and "**GM note:**".
_HUSHED = re.compile(
    r"(?i)(?:^|[*_]{0,3}(?=[\[(<]))[ \t*#>_\[(<-]{0,12}+(?:"
    r"(?:whisper(?:s|ed|ing)?|secret(?:ly)?|private(?:ly)?|aside)\b[ ,*]*+"
    rf"(?:\((?:to |for )?|to[ =]|for |[—–-] ?)({_NAMES})(?: only)?"
    rf"|(?:to|for) ({_NAMES}) only|(?:secret|private)(?=\**:)|[gd]m(?:['’]s)? (?:notes?|only)"
    r")[*_]*[:\])>][ *_:\])]*"
)
_THINKING = re.compile(
    r"(?is)<(think|thinking|reasoning)>.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)|</(?:whisper|secret)>"
)
_ENDS_A_LEDGER = re.compile(
    rf"(?m)^(?=[ \t]*`{{3,}}[ \t]*(?i:whispers?|scene|roll)\b|{_TRIM}WHISPER\b)"
)
_NEXT_SPEAKER = re.compile(r"(?:- )?\[[^][]{1,200}\]:")
_MAY_OPEN = re.compile(
    rf"(?m)`|{_IN_MID_LINE.pattern}|\b(?:MEMORY|FEEDBACK)\b|^(?:- )?\["
    rf"|^[^\w\n]*+_*+(?i:scene|roll\b|file|memory|feedback)"
    r"|(?:^|[\[(<])[^\w\n]{0,12}+_*+"
    r"(?:(?i:whisper|secret|private|aside|[gd]m\b)|(?i:to|for)\b(?! [a-z]))"
)
# Chinese and Japanese have no spaces, so they stream a clause at a time.
_WORD = re.compile(r"[^\s。！？，、]++(?P<end>[。！？，、]|(?=\s))?")
_LISTENERS = re.compile(r"(?is)[\s:*(\[]*(?:to\b)?[\s:*]*([^:\])}>\n]*)[\s:*\])}>]*(.*)")
_SCENE_LINE = re.compile(r"(?i)\b(place|location|time|present|enters?|leaves?)\**\s*[:=]")


@dataclass(frozen=True)
class Narration:
    text: str


@dataclass(frozen=True)
class Whisper:
    to: tuple[str, ...]
    text: str


@dataclass(frozen=True)
class Roll:
    request: str


@dataclass(frozen=True)
class SceneChange:
    place: str | None
    time: str | None
    present: tuple[str, ...]
    enters: tuple[str, ...]
    leaves: tuple[str, ...]


Part = Narration | Whisper | Roll | SceneChange


@dataclass
class Script:
    """A reply's parts in order, its ledger blocks, and why anything else was left out."""

    parts: list[Part] = field(default_factory=list)
    records: Reply = field(default_factory=lambda: Reply(""))
    left_out: list[str] = field(default_factory=list)

    @property
    def spoken(self) -> str:
        return "\n".join(part.text for part in self.parts if isinstance(part, Narration | Whisper))


def safe_to_show(so_far: str, speaker: str) -> str:
    """The start of an unfinished reply that is narration, however the reply goes on."""
    so_far = _THINKING.sub("", so_far)
    if len(so_far.lstrip()) < len(speaker) + len("- **[]**: "):
        return ""
    text = _unlabelled(so_far, speaker)
    doubt = _MAY_OPEN.search(text)
    words = [*_WORD.finditer(text[: doubt.start()] if doubt else text)]
    whole = (w for w in reversed(words) if w["end"] is not None and any(map(str.isalnum, w[0])))
    return text[: next((word.end() for word in whole), 0)]


def read_script(reply: str, speaker: str) -> Script:
    script = Script()
    lines = _unlabelled(_THINKING.sub("", reply), speaker).split("\n")
    text = "\n".join(map(_with_openings_apart, lines))
    for stretch in _ENDS_A_LEDGER.split(text):
        records = parse_reply(stretch)
        _Reader(script).read(records.narration)
        script.records.files.update(records.files)
        for name in ("facts", "feedback", "problems"):
            getattr(script.records, name).extend(getattr(records, name))
        if records.problems:  # What follows may be the rest of a broken block.
            break
    return script


def names_in(text: str) -> tuple[str, ...]:
    text = re.sub(r"\([^()]*\)| only\b", "", text)  # As in "Ilse (wounded)".
    names = (name.strip(" \t*_.\"'@[]") for name in re.split(r"[,;&]|\band\b", text))
    return tuple(name for name in names if name.lower() not in ("", "none", "nobody", "no one"))


def _unlabelled(reply: str, speaker: str) -> str:
    label = rf"(?i)^\s*(?:(?:- )?\**\[?{re.escape(speaker)}\]?\**:\**\s*)*"
    return re.sub(label, "", reply.replace("\r\n", "\n").removeprefix("\ufeff"))


def _with_openings_apart(line: str) -> str:
    """Start a new line wherever a block opens or closes after other words."""
    starts = [0]
    for found in _IN_MID_LINE.finditer(line):
        before = line[starts[-1] : found.start()]
        if any(map(str.isalnum, before)) or (found[0][0] == "`" and before.strip()):
            starts.append(found.start())
    return "\n".join(line[start:end] for start, end in pairwise([*starts, len(line)]))


def _as_whisper(marker: re.Match[str]) -> str:
    return f"\nWHISPER: {marker[1] or marker[2] or GM}\n"


def _without_closing_bracket(text: str) -> str:
    """What is left of "*(Whisper to Ilse: run)*" ends in a bracket that it never opened."""
    return re.sub(r"^([^()\[\]]*)[)\]][*_]*", r"\1", text)


class _Reader:
    """Reads what is left of a reply once its well-formed ledger blocks are out."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._kind = "narration"
        self._lines: list[str] = []
        self._is_fenced = False

    def read(self, text: str) -> None:
        for line in self._lines_of(text):
            if fenced := _FENCED.match(line):
                self._start(fenced[1], fenced[2])
                self._is_fenced = True
            elif line.lstrip().startswith("```"):
                self._is_fenced = not self._is_fenced
                if not self._is_fenced:
                    self._start("narration", line.strip().lstrip("`"))
                elif self._kind == "narration":
                    self._start("unknown")
            elif self._may_open and (bare := _BARE.match(line)):
                self._start(bare[1], bare[2])
            elif self._kind == "narration" and _NEXT_SPEAKER.match(line):
                break  # It has gone on to speak for someone else.
            elif not self._is_fenced and self._has_ended(line):
                self._start("narration", line)
            else:
                self._lines.append(line)
        self._start("narration")

    @property
    def _may_open(self) -> bool:
        return not self._is_fenced or self._kind == "unknown"

    def _lines_of(self, text: str) -> Iterator[str]:
        """With each loosely marked secret as a whisper. Inside a block, its text is left alone."""
        for line in text.split("\n"):
            if self._may_open and not _FENCED.match(line):
                yield from _HUSHED.sub(_as_whisper, line).split("\n")
            else:
                yield line

    def _has_ended(self, line: str) -> bool:
        """Whether a block with no fence stops before this line. One that may be secret does not."""
        return self._kind == "roll" or (self._kind == "scene" and not _SCENE_LINE.search(line))

    def _start(self, kind: str, *lines: str) -> None:
        self._finish("\n".join(self._lines).strip())
        self._kind, self._lines = kind.lower().removesuffix("s").replace(" ", "_"), list(lines)

    def _finish(self, body: str) -> None:
        script = self._script
        match self._kind:
            case "narration":
                # Words after a roll were written without its result.
                if body and not any(isinstance(part, Roll) for part in script.parts):
                    script.parts.append(Narration(body))
            case "whisper":
                found = _LISTENERS.match(body)
                if found and (text := _without_closing_bracket(found[2].strip())):
                    script.parts.append(Whisper(names_in(found[1]), text))
                else:
                    script.left_out.append("A whisper needs its listeners, and then its words.")
            case "roll":
                requests = [*filter(None, map(request_in, body.splitlines()))]
                script.parts += map(Roll, requests)
                if not requests and (wanted := " ".join(body.strip(":*-] ").split())):
                    script.parts.append(Narration(f"Roll: {wanted}"))  # The player has the dice.
            case "scene":
                script.parts.append(_scene_change(body))
            case "memory_update" | "feedback_update":
                found_in = (
                    script.records.facts if "memory" in self._kind else script.records.feedback
                )
                found_in += listed(body.lstrip(":*]) "))
            case _:
                script.left_out.append("A block of an unknown kind was left out.")


def _scene_change(body: str) -> SceneChange:
    title, *rest = (piece.strip(" \t\n:*-,;|])") for piece in _SCENE_LINE.split(body))
    given = {k.lower().removesuffix("s"): v for k, v in zip(rest[::2], rest[1::2], strict=True)}
    present, enters, leaves = (names_in(given.get(k, "")) for k in ("present", "enter", "leave"))
    place = given.get("place") or given.get("location") or title or None
    return SceneChange(place, given.get("time") or None, present, enters, leaves)
