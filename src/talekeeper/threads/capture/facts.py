"""The slot that a short statement fills, so that a later one can supersede it."""

import re
from typing import NamedTuple

from talekeeper.threads.capture.prose import NAME, proper, straightened
from talekeeper.threads.draft import slot_of

_WHO = rf"(?P<who>I|{NAME})"
_NOW = r"(?: now| currently| still)?"
_THING = r"(?P<thing>the [\w' -]{2,40}?|(?-i:[A-Z])[\w'-]+)"
_ATTRIBUTES = (
    "age|name|spouse|wife|husband|rank|title|class|level|home|job|occupation|birthday|eyes|hair"
    "|alignment|patron|god|leader|ruler|captain|password|owner|price|favou?rite \\w+"
)
_FACTS = [
    (
        "spouse",
        rf"{_WHO}{_NOW} (?:(?:is|am){_NOW} married to|(?:has )?married|marries"
        rf"|weds?) (?P<value>{NAME})",
    ),
    ("spouse", rf"{_WHO} (?:has )?(?:divorced|divorces) {NAME}(?P<value>)"),
    (
        "life",
        rf"{_WHO} (?:is{_NOW} |has |was )?(?P<value>dead|died|dies|killed|slain|alive)(?: (?:in"
        rf"|at|by|on|after|again)\b.*)?",
    ),
    ("age", rf"{_WHO} (?:is|am){_NOW} (?P<value>\d+|[a-z-]+(?= years))(?: years old)?"),
    ("home", rf"{_WHO}{_NOW} (?:lives? (?:in|at)|(?:has )?moved to) (?P<value>[\w' -]{{2,60}}?)"),
    ("holder", rf"(?P<value>I|{NAME}){_NOW} (?:holds?|carry|carries|wields?|has|have) {_THING}"),
    (
        "holder",
        rf"(?:I|{NAME}) (?:gives?|gave|hands?|handed|pass(?:es|ed)?) {_THING} to (?P<value>{NAME})",
    ),
    (
        "holder",
        rf"{_THING} (?:is{_NOW} (?:held|carried) by|{_NOW.strip()} ?belongs to|pass(?:es"
        rf"|ed)(?: from {NAME})? to) (?P<value>{NAME})",
    ),
    (
        "place",
        rf"(?P<thing>the [\w' -]{{2,40}}?) is{_NOW} (?:hidden |kept |buried )?(?P<value>(?:in|at"
        rf"|under|behind) [\w' -]{{2,60}}?)",
    ),
    (
        "",
        rf"(?P<who>my|{NAME}|the [\w -]{{2,40}}?)(?:'s|(?<=my)) (?P<attribute>{_ATTRIBUTES}) "
        rf"(?:is|are){_NOW} (?P<value>[^.;]{{1,60}}?)",
    ),
]
_LONGEST = 160


class Fact(NamedTuple):
    subject: str
    attribute: str
    value: str

    @property
    def slot(self) -> str:
        return slot_of(self.subject, self.attribute)


def fact_in(statement: str, speaker: str) -> Fact | None:
    """The fact that a statement gives, if that is all that it says."""
    text = straightened(statement).strip()
    for attribute, pattern in _FACTS if len(text) <= _LONGEST else ():
        if not (found := re.fullmatch(rf"(?i){pattern}(?: now)?\W*", text)):
            continue
        parts = {k: speaker if v in ("I", "my", "My") else v for k, v in found.groupdict().items()}
        subject = parts.get("thing") or proper(parts.get("who") or "") or parts.get("who")
        value = parts["value"] or "nobody"
        if attribute == "life":
            value = "alive" if value.lower() == "alive" else "dead"
        if subject and not re.match(r"(?i)not\b|no longer\b", value):
            return Fact(subject, attribute or parts["attribute"].lower(), value)
    return None
