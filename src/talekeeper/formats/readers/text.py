"""Plain and Markdown logs, which includes the text that Foundry and Discord's exporter write."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from talekeeper.formats.found import Found, ImportOptions, Reader, Skipped, Spoken
from talekeeper.formats.readers.labels import Label, Style, label_on, speakers_among
from talekeeper.formats.source import Source
from talekeeper.formats.speakers import is_table_part
from talekeeper.inputs import folded

_SESSION = re.compile(
    r"(?P<mark>[#=*_\[~—-][#=*_\[~— -]{0,40})?"
    r"(?:session|episode) ?#?(?P<number>\d{1,6})\b(?P<rest>.{0,120})$",
    re.IGNORECASE,
)
_DAY = re.compile(
    r"\d{4}-\d\d?-\d\d?|\d\d?[/.]\d\d?[/.]\d{4}"
    r"|(?:\d\d?(?:st|nd|rd|th)? )?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
    r"(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
    r"(?: \d\d?(?:st|nd|rd|th)?)?,? (?:19|20)\d\d"
)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
"""A log that was saved from a terminal has these round its names."""
_RULE = re.compile(r"[-=*_]{3,}\s*$|Exported [\d,]+ message\(s\)$")
_WHISPER = re.compile(
    r"(?P<sure>whisper(?:s|ed|ing)?|private(?:ly)?|secret(?:ly)?)?,? ?(?:to (?P<names>.+))?", re.I
)


@dataclass
class _Survey:
    """A file's lines, sorted into speakers' labels, session headings and the rest."""

    lines: list[str] = field(default_factory=list)
    speakers: dict[int, Label] = field(default_factory=dict)
    sessions: dict[int, int] = field(default_factory=dict)
    paragraphs: int = 0

    @staticmethod
    def of(lines: Iterable[str], known: Iterable[str]) -> "_Survey":
        survey, labels, fence = _Survey(), dict[int, Label](), None
        for index, raw in enumerate(lines):
            line = (_COLOUR.sub("", raw) if "\x1b" in raw else raw).rstrip()
            survey.lines.append(line)
            if not line:
                continue
            survey.paragraphs += 1
            if line.startswith("```"):
                _forget(labels, fence)
                fence = index if fence is None and line.count("```") == 1 else None
            elif (number := _session_on(line)) is not None:
                survey.sessions[index] = number
            elif label := label_on(line):
                labels[index] = label
        if len(survey.lines) > 2 and survey.lines[0] == "---" and "---" in survey.lines[1:50]:
            _forget(labels, 0, survey.lines.index("---", 1))  # Front matter.
        survey.speakers = speakers_among(labels, known, survey.paragraphs)
        return survey

    @property
    def is_log(self) -> bool:
        """Notes have labels too, as in a list of people, but each comes once."""
        names = Counter(label.name for label in self.speakers.values())
        labelled, is_marked = names.total(), any(line.startswith("#") for line in self.lines)
        if any(label.style in (Style.HEADING, Style.STAMPED) for label in self.speakers.values()):
            return True
        if any(map(is_table_part, names)):
            return labelled > 1 or self.paragraphs < 10
        if len(names) == labelled:
            is_bare = not is_marked or bool(self.sessions)
            return 0 < labelled < 8 and is_bare and labelled * 2 >= self.paragraphs - 1
        return labelled * 10 > self.paragraphs or labelled > 5 * len(names)


def read(source: Source, options: ImportOptions) -> Iterator[Found]:
    survey = _Survey.of((line for _, line in source.lines()), [*options.cast, *options.speakers])
    if not survey.speakers:
        raise source.error('No line starts with a speaker, as in "Ilse: Hello."')
    names = {label.name for label in survey.speakers.values()}
    present = {folded(name) for name in (*names, *options.cast, *options.speakers, "GM")}
    starts = sorted([*survey.speakers, *survey.sessions])
    turns: list[Spoken] = []
    session, day = None, _day_in(survey.lines[: starts[0]])
    yield from _unspoken(survey.lines, 0, starts[0])
    for start, end in zip(starts, [*starts[1:], len(survey.lines)], strict=True):
        label = survey.speakers.get(start)
        if label is None:
            session, day = survey.sessions[start], _day_in(survey.lines[start:end], heading=True)
            yield from _unspoken(survey.lines, start + 1, end)
            continue
        last = end
        while last > start + 1 and _is_furniture(survey.lines[last - 1]):
            last -= 1
        text = label.rest
        if last > start + 1:
            text = "\n".join([text, *survey.lines[start + 1 : last]]).strip()
        turn = Spoken(label.name, text, start + 1, _time(label.stamp, day), session=session)
        if label.aside:
            _apply_aside(turn, label.aside, present)
        if text:
            turns.append(turn)
        else:
            yield Skipped("no text", start + 1)
        if last < end:
            day = _day_in(survey.lines[last:end]) or day
            yield from _unspoken(survey.lines, last, end)
    numbers = list(survey.sessions.values())
    if numbers == sorted(numbers, reverse=True):  # Newest first.
        turns.sort(key=lambda turn: -1 if turn.session is None else turn.session)
    yield from turns


def _forget(labels: dict[int, Label], start: int | None, end: int | None = None) -> None:
    """Forget the labels inside a block of code."""
    if start is None:
        return
    for index in range(start, next(reversed(labels), 0) + 1 if end is None else end):
        labels.pop(index, None)


def _session_on(line: str) -> int | None:
    found = _SESSION.match(line.replace("\xa0", " "))
    if found is None:
        return None
    is_heading = found["mark"] or not found["rest"] or re.match(r" ?[-–—:(,=]", found["rest"])
    return int(found["number"]) if is_heading and not line.startswith(("- ", "* ")) else None


def _is_furniture(line: str) -> bool:
    return not line or re.match("#+ ", line) is not None or _RULE.match(line) is not None


def _unspoken(lines: Sequence[str], start: int, end: int) -> Iterator[Skipped]:
    for index in range(start, end):
        if lines[index] and not _RULE.match(lines[index]):
            is_heading = lines[index].startswith("#")
            yield Skipped("heading" if is_heading else "line with no speaker", index + 1)


def _day_in(lines: Sequence[str], *, heading: bool = False) -> str | None:
    for index, line in enumerate(lines):
        if (heading and not index) or line.lower().lstrip("*").startswith(("#", "date")):
            found = _DAY.search(line[:200])
            if found and len(re.findall(r"\d+", found[0])) > 1:
                return found[0]
    return None


def _time(stamp: str | None, day: str | None) -> str | None:
    """A time with no day may be a place in a recording, so only the day is taken."""
    return stamp if stamp and re.search(r"\d{4}|\d[-/.]\d+[-/.]\d", stamp) else day


def _apply_aside(turn: Spoken, aside: str, present: set[str]) -> None:
    """What stands in brackets after a name: a whisper, out of character, or a stage direction."""
    whisper = _WHISPER.fullmatch(aside.strip())
    names = (
        re.split(r", (?:and )?| and | & ", whisper["names"]) if whisper and whisper["names"] else []
    )
    if whisper and names and (whisper["sure"] or all(folded(name) in present for name in names)):
        turn.to = names
    elif folded(aside) in ("private", "privately", "secret"):
        turn.to = []
    elif folded(aside) in ("ooc", "out of character"):
        turn.ooc = True
    elif aside[0].isupper() and not aside.endswith("."):
        turn.speaker = f"{turn.speaker} ({aside})"
    else:
        turn.text = f"({aside}) {turn.text}"


def _recognises(source: Source) -> bool:
    return _Survey.of(source.head.split("\n"), ()).is_log


READER = Reader("text", _recognises, read)
