"""Who speaks on a line of a plain or Markdown log.

One line cannot say: `**Inventory:** rope` may be a speaker or part of a reply. So every line that
could be a label is collected, and the file's own habits decide which are.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum, auto

import msgspec

from talekeeper.cast.entries import GM
from talekeeper.formats.speakers import could_be_extra, could_be_name, is_table_part, names_in
from talekeeper.inputs import folded


class Style(Enum):
    PLAIN = auto()  # Ilse: text
    BRACKETS = auto()  # [Ilse]: text, or <Ilse> text
    BOLD = auto()  # **Ilse:** text
    HEADING = auto()  # ## Ilse, or **Ilse**, above the text
    STAMPED = auto()  # [7/3/2026 19:00] Ilse, above the text
    PRIVATE = auto()  # GM notes: text, or (To Ilse): text, whatever the style of the rest


class Label(msgspec.Struct, gc=False):
    style: Style
    name: str
    rest: str
    stamp: str | None = None
    aside: str | None = None
    level: int = 0
    """Of a heading: its number of hashes, or 7 if it is only bold."""


_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[AaPp][Mm])?"
_DAY = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}"
_SIMPLE = re.compile(r"([^\W\d_][\w']{0,31}): +(?=\S)")
_LEAD = re.compile(
    rf"\s*(?:[-*>] +)?(?:[\[(]((?=[^\])]{{0,40}}\d[:/.-]\d)[^\])]{{4,40}})[\])]"
    rf"|((?:{_DAY},?[ T])?{_CLOCK}Z?)(?: -)?(?= ))?\s*"
)
_ASIDE = r"(?: ?[*_]?[(\[](?P<aside>[^()\[\]\n]{1,120})[)\]][*_]?)?"
_INLINE = [
    (
        Style.BOLD,
        re.compile(rf"(\*\*|__)\[*(?P<name>[^*\n\[\]]{{1,80}}?)\]*(?::\1|\1{_ASIDE}:)\s*"),
    ),
    (
        Style.BRACKETS,
        re.compile(rf"\[\[?(?P<name>[^\[\]\n]{{1,80}})\]\]?{_ASIDE}:(?!\s*<?https?:)\s*"),
    ),
    (Style.BRACKETS, re.compile(r"<[@+]?(?P<name>[^<>/=\n]{1,40})>(?P<aside>) +(?!.*</)")),
    (
        Style.PLAIN,
        re.compile(
            rf"(?P<name>[^:：()\n]{{1,80}}?){_ASIDE} ?(?:：\s*|:(?:\s+|$|(?=[^\W\d]|[\"“])))"
        ),
    ),
]
_HEADING = re.compile(
    r"#{1,6} +(?:\*\*)?([^*#\n]{1,80}?):?(?:\*\*)?[ #]*$|\*\*([^*\n]{1,80})\*\*\s*$"
)
_PASTED = re.compile(rf"([^\n—]{{1,60}}) — ((?:{_DAY},? |(?:Today|Yesterday) at )?{_CLOCK})\s*$")
_TRANSCRIBED = re.compile(r"(\w[^\n:]{0,60}?)(?:  +|\t)(\d\d?(?::\d\d){1,2})$")
_ASIDE_IN_NAME = re.compile(r"(.+?) ?(?:\(([^()]+)\)|(?:-?>|→) ?(.+)| (whisper(?:s|ed) to .+))$")
_ADDRESSED = re.compile(r"\((To|From) ([^()\n]{1,80})\)(?: ([^:()\n]{1,60}))?: *")
"""Roll20 names only the other side of a whisper, and it is the GM's log that has them all."""
_GM_NOTES = re.compile(
    r"(#+ )?[*_\[(]*[GD]M(?:['’]s)? (?i:notes?|only|secrets?)[*_\])]*(?::[*_]*\s*|$)"
)
_SAID = re.compile(r"(You|ChatGPT|Claude|Gemini) said$")


def label_on(line: str) -> Label | None:
    """The label that a line might start with."""
    if simple := _SIMPLE.match(line):
        return Label(Style.PLAIN, simple[1], line[simple.end() :])
    if private := _private_label_on(line):
        return private
    heading = _HEADING.match(line) if line.startswith(("#", "**")) else None
    if heading and not (heading[2] or "").endswith(":"):
        level = len(line) - len(line.lstrip("#")) or 7
        return _split(Label(Style.HEADING, heading[1] or heading[2], "", level=level))
    if ":" not in line and "：" not in line and "<" not in line:
        return None
    if pasted := _PASTED.match(line) or _TRANSCRIBED.match(line):
        return Label(Style.STAMPED, pasted[1], "", pasted[2])
    lead = _LEAD.match(line)
    assert lead is not None
    stamp = lead[1] or lead[2]
    for style, pattern in _INLINE:
        if found := pattern.match(line, lead.end()):
            return _split(Label(style, found["name"], line[found.end() :], stamp, found["aside"]))
    name = line[lead.end() :].strip()
    if lead[1] and 0 < len(name) <= 60 and re.search(r"\d{4}|" + _DAY, lead[1]):
        return Label(Style.STAMPED, name.removesuffix(" (pinned)"), "", stamp)
    return None


def _private_label_on(line: str) -> Label | None:
    if notes := _GM_NOTES.match(line):
        return Label(Style.PRIVATE, GM, line[notes.end() :], aside="secret")
    if found := _ADDRESSED.match(line):
        speaker, to = (found[3] or GM, found[2]) if found[1] == "To" else (found[2], GM)
        return Label(Style.PRIVATE, speaker, line[found.end() :], aside=f"whispers to {to}")
    return None


def _split(label: Label) -> Label:
    label.name = label.name.strip()
    if parts := _ASIDE_IN_NAME.match(label.name):
        label.name, label.aside = parts[1], parts[2] or parts[4] or f"whispers to {parts[3]}"
    elif said := _SAID.match(label.name):
        label.name = said[1]
    return label


def speakers_among(
    labels: Mapping[int, Label], known: Iterable[str], paragraphs: int
) -> dict[int, Label]:
    """The labels that name speakers, by line. `paragraphs` counts the lines that are not blank."""
    cast = {folded(name) for name in known}
    _join_names_with_colons([each for each in labels.values() if each.style is Style.PLAIN], cast)
    counts = Counter((label.style, label.name) for label in labels.values())

    def is_known(name: str) -> bool:
        return folded(name) in cast or is_table_part(name)

    if _part_names(labels.values(), {name for _, name in counts}, is_known):
        counts = Counter((label.style, label.name) for label in labels.values())
    by_style: dict[Style, Counter[str]] = defaultdict(Counter)
    for (style, name), count in counts.items():
        is_marked = style in (Style.BRACKETS, Style.STAMPED) and any(map(str.isalpha, name))
        is_habit = count >= max(3, paragraphs / 20) or len(labels) >= 0.9 * paragraphs
        if (
            is_marked
            or (is_habit and could_be_extra(name))
            or is_known(name)
            or all(map(could_be_name, name.split(": ")))
        ):
            by_style[style][name] = count
    by_style.pop(Style.PRIVATE, None)
    named = by_style.pop(Style.HEADING, Counter())
    inline = {name for names in by_style.values() for name in names if is_known(name)}
    headings = [label for label in labels.values() if label.style is Style.HEADING]
    speaking = _speaking_headings(headings, named, is_known)
    if speaking and not any(map(is_table_part, inline)):
        by_style = {Style.HEADING: speaking}
    elif Style.STAMPED in by_style and by_style[Style.STAMPED].total() * 20 > paragraphs:
        by_style = {Style.STAMPED: by_style[Style.STAMPED]}
    most = max((names.total() for names in by_style.values()), default=0)
    usual = {name for names in by_style.values() if names.total() * 2 >= most for name in names}
    return {
        number: label
        for number, label in labels.items()
        if label.style is Style.PRIVATE
        or (
            label.name in by_style.get(label.style, ())
            and (label.name in usual or label.name in inline)
        )
    }


def _part_names(labels: Iterable[Label], names: set[str], is_known: Callable[[str], bool]) -> bool:
    """Take "GM to Ilse" and "Ilse and Brann" apart, where each of them also speaks alone."""
    parted = {}
    for name in names:
        speaker, to, listeners = name.partition(" to ")
        first, *others = [speaker, *names_in(listeners)] if to else names_in(name) or [name]
        if (
            others
            and not is_known(name)
            and all(n in names or is_known(n) for n in (first, *others))
        ):
            parted[name] = first, f"{'to' if to else 'with'} {', '.join(others)}"
    for label in labels if parted else ():
        if label.name in parted and label.aside is None and label.style is not Style.HEADING:
            label.name, label.aside = parted[label.name]
    return bool(parted)


def _speaking_headings(
    headings: Sequence[Label], named: Counter[str], is_known: Callable[[str], bool]
) -> Counter[str]:
    """Notes have headings too, but not the same few over and over with none above them."""
    if not named:
        return named
    likeliest = max(named, key=lambda name: (is_table_part(name), named[name]))
    level = next(each.level for each in headings if each.name == likeliest)
    peers = Counter(each.name for each in headings if each.level == level)
    above = sum(each.level < level for each in headings)
    repeated = sum(count for name, count in peers.items() if count > 1 and name in named)
    take_turns = repeated >= max(2, 0.8 * (peers.total() - 1)) and above <= 1 + repeated / 20
    if len(peers) < 2 or not (take_turns or is_table_part(likeliest)):
        return Counter()
    return Counter(
        {name: count for name, count in peers.items() if name in named or is_known(name)}
    )


def _join_names_with_colons(labels: Sequence[Label], cast: set[str]) -> None:
    """The line "Unit 7: Moth: Hello." is said by "Unit 7: Moth" if "Unit 7" is never alone."""
    by_name: dict[str, list[Label]] = defaultdict(list)
    for label in labels:
        by_name[label.name].append(label)
    for name, theirs in by_name.items():
        more, colon, _ = theirs[0].rest.partition(": ")
        whole = f"{name}: {more}"
        is_likely = len(theirs) > 1 and could_be_name(more) and not is_table_part(name)
        if not colon or not (is_likely or folded(whole) in cast) or folded(name) in cast:
            continue
        if all(label.rest.startswith(f"{more}: ") for label in theirs):
            for label in theirs:
                label.name, label.rest = whole, label.rest[len(more) + 2 :]
