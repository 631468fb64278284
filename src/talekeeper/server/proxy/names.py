"""Who is in a chat, as far as its request and the campaign's cast can tell."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from talekeeper.server.proxy.layout import Layout, Role, can_be_a_name, listed_names

_COLON = re.compile(r":[ \n]")
_LONGEST_PREFIX = 80


@dataclass(frozen=True)
class Names:
    characters: frozenset[str]
    """Those whom the model plays."""
    players: frozenset[str]
    members: tuple[str, ...]
    """The characters of a group chat. Otherwise there are none."""
    are_prefixed: bool
    """Whether each of the model's lines starts with its speaker's name."""


def names_in(layout: Layout, characters: Iterable[str], players: Iterable[str]) -> Names:
    hints = layout.request.hints
    known = {*characters, *filter(None, [hints.speaker])}
    people = {*players, *filter(None, [hints.player])}
    heads = {
        role: [prefixes(each.text) for each in layout.history if each.role is role]
        for role in (Role.USER, Role.ASSISTANT)
    }
    seen = {prefix for each in heads[Role.ASSISTANT] for prefix in each}
    listing = layout.marker.strip("[]<>. ").partition(": ")[2]
    members = listed_names(listing, {*known, *seen}) if ", " in listing else []
    if not (known | seen) & {*members} and "group" not in layout.marker.lower():
        members = []
    present = present_in(layout, {*known, *seen, *members})
    members = members or (present if len(present) > 1 else [])
    known |= {*members, *present}

    speakers = _prefixed_by(heads[Role.ASSISTANT], known, layout.opening)
    if len(typists := _prefixed_by(heads[Role.USER], people, layout.opening)) == 1:
        people |= {*typists} - known - {*speakers}
    if layout.is_one_message:
        speakers, people = _sides(layout, known, people, members)
    if not members and len(speakers) > 1:
        members = speakers
    if not members and len(fields := _name_fields(layout, known)) > 1:
        members = fields
    return Names(
        frozenset({*known, *speakers, *members}), frozenset(people), tuple(members), bool(speakers)
    )


def _name_fields(layout: Layout, known: Collection[str]) -> list[str]:
    """Those whom the model's messages name in a field, and not in their text."""
    replies = (each for each in layout.history if each.role is Role.ASSISTANT)
    fields = (layout.request.messages[each.message].get("name") for each in replies)
    distinct = dict.fromkeys(field for field in fields if isinstance(field, str))
    return list(dict.fromkeys(filter(None, (name_in_field(each, known) for each in distinct))))


def name_in_field(field: object, known: Collection[str]) -> str | None:
    """Front ends reduce a message's `name` to ASCII, so several names may have become one."""
    if not isinstance(field, str):
        return None
    fits = [e for e in known if field in (e, re.sub(r"[^\w-]", "_", e, flags=re.A))]
    if fits:
        return fits[0] if len(fits) == 1 else None
    name = " ".join(field.replace("_", " ").split())
    return name if can_be_a_name(name) else None


def present_in(layout: Layout, known: Collection[str]) -> list[str]:
    present = layout.request.hints.present or []
    return (
        listed_names(present, known)
        if isinstance(present, str)
        else [*filter(can_be_a_name, present)]
    )


def prefixes(text: str) -> list[str]:
    """Each start of a text that could be a name and a colon, shortest first."""
    head = text[:_LONGEST_PREFIX]
    if ":" not in head:
        return []
    starts = [head[: found.start()] for found in _COLON.finditer(head)]
    return [start for start in starts[:3] if "\n" not in start and can_be_a_name(start)]


def looks_like_a_name(text: str) -> bool:
    words = text.split()
    is_plain = all(word.strip(".").replace("'", "").replace("-", "").isalnum() for word in words)
    is_capitalised = not words[0][0].islower() and not words[-1][0].islower()
    return len(words) <= 4 and is_plain and is_capitalised and text.upper() not in ("OOC", "NOTE")


def mentions(text: str, names: Iterable[str]) -> list[str]:
    """Each time that a text names one of them, in order. "Anna Lee" is no mention of "Anna"."""
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    # Only a Latin or Cyrillic letter continues a name: other scripts put no spaces around one.
    letter = r"[0-9A-Za-z\u00c0-\u052f]"
    return re.findall(rf"(?<!{letter})(?:{choices})(?!{letter})", text) if choices else []


def _prefixed_by(heads: list[list[str]], known: Collection[str], opening: str) -> list[str]:
    """The speakers, if the lines start with names and at least one of those is borne out.

    A few may have none, since notes can take any role.
    """
    if 2 * sum(map(bool, heads)) <= len(heads):
        return []
    distinct = dict.fromkeys(map(tuple, filter(None, heads)))
    named = {
        each: [p for p in each if p in known] or [p for p in each if mentions(opening, [p])]
        for each in distinct
    }
    if not any(looks_like_a_name(p) or p in known for found in named.values() for p in found):
        return []
    chosen = (found[-1] if found else each[0] for each, found in named.items())
    return list(dict.fromkeys(chosen))


def _sides(
    layout: Layout, known: set[str], people: set[str], members: list[str]
) -> tuple[list[str], set[str]]:
    """With no roles to go by, whoever speaks last and is not a character is the player."""
    starts = (prefixes(part.text) for passage in layout.history for part in passage.parts())
    named = [each[0] for each in starts if each and mentions(layout.opening, each[:1])]
    people = people - known or {*[name for name in named if name not in known][-1:]}
    return members or list(dict.fromkeys(name for name in named if name not in people)), people
