"""Whether a sentence goes against a rule, as far as words alone can tell.

A rule is split into claims. A sentence clashes with one when it speaks of the same things, and one
of the two is denied while the other is not.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from talekeeper.language.words import Language, words

_CLAUSES = r"(?<=[.!?;])\s+|\n+|,\s+(?:and\s+|but\s+)?|\s+but\s+"
_DENIAL = (
    r"(?i)\b(?:not|no|never|cannot|cant|nobody|nothing|none|unable|impossible|forbidden|fails?)\b"
    r"|n['’]t\b"
)
_UNASSERTED = r"(?i)\?|\b(?:if|whether|unless|wish|tries|try|tried|attempts?|rumou?r|would|might)\b"
_FILLER = frozenset(
    ["never", "cannot", "cant", "ever", "always", "able", "unable", "allowed", "possible"]
) | {"impossible", "forbidden", "nobody", "nothing", "none", "one", "world", "exist", "exists"}
_FILLER |= {"thing", "really", "actually", "anyone", "use", "every", "back", "get"}
_ALIKE = {
    "leave": "leave leaves left leaving exit escape emerge",
    "fly": "fly soar",
    "resurrect": "resurrect resurrection revive",
    "speak": "speak talk",
    "harm": "harm hurt wound injure",
    "choose": "choose pick select",
}
_OUT_OF = (
    r"(?i)\b(?:step|come|came|pour|burst|crawl|walk|spill|charge|climb|run|ran|get"
    r"|got)\w* (?:out of|out from|outside)\b"
)


class Claim(NamedTuple):
    text: str
    terms: frozenset[str]
    numbers: frozenset[str]
    denied: bool


@lru_cache(maxsize=4_096)
def claims(text: str, language: Language) -> tuple[Claim, ...]:
    """What a text asserts, clause by clause."""
    alike = _alike(language)
    found = []
    for clause in re.split(_CLAUSES, text):
        spoken = words(re.sub(_OUT_OF, "leave", clause))
        kept = [w for w in spoken if w not in _FILLER and not language.is_common(w)]
        terms = frozenset(alike.get(t, t) for t in map(language.term, kept) if not t.isdigit())
        if terms and not re.search(_UNASSERTED, clause):
            numbers = frozenset(word for word in kept if word.isdigit())
            found.append(Claim(clause.strip(), terms, numbers, bool(re.search(_DENIAL, clause))))
    return tuple(found)


def clashing(rule: str, statement: str, language: Language, *, numbers: bool = True) -> str | None:
    """The part of a statement that goes against a rule, if words can show one."""
    for said in claims(statement, language):
        for ruled in claims(rule, language):
            # A long rule is seldom repeated word for word, but a short one has no word to spare.
            needed = len(ruled.terms) if len(ruled.terms) < 4 else 0.75 * len(ruled.terms)
            if len(said.terms & ruled.terms) < needed:
                continue
            other_number = ruled.numbers and said.numbers and ruled.numbers.isdisjoint(said.numbers)
            if numbers and other_number and not (said.denied or ruled.denied):
                return said.text
            if said.denied != ruled.denied and not other_number:
                return said.text
    return None


@lru_cache(maxsize=8)
def _alike(language: Language) -> dict[str, str]:
    return {language.term(word): sense for sense, text in _ALIKE.items() for word in text.split()}
