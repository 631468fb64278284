"""Cutting a turn into passages of a sentence or two, and what can be told from each alone."""

import re
from typing import NamedTuple

from talekeeper.language.words import Language, words

_WHOLE = 280
_PASSAGE = re.compile(
    r""".{120,360}?(?:[.!?…]['"”’)*]*\s+|[。！？]|\n\s*)(?=.{40}|\Z)|.{1,400}\Z|.{200,360}\s|.{1,360}""",
    re.DOTALL,
)
_MID_SENTENCE_CAPITAL = re.compile(r" ([A-ZÀ-ÞА-ЯЁΑ-Ω](?<=[^\W\d_A-ZА-Я] .|[,;] .)[^\W\d_A-Z]+)")

_TIME_WORDS = frozenset(
    words(
        """yesterday today tonight tomorrow ago last next recently since week weeks weekend month
        months year years monday tuesday wednesday thursday friday saturday sunday january february
        april june july august september october november december summer winter"""
    )
)
_NUMBER_WORDS = frozenset(
    words(
        """two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty
        fifty hundred thousand dozen twice couple half"""
    )
)
_FIRST_PERSON = frozenset(["i", "my", "we", "our", "я", "мой", "мы", "je", "ich", "yo"])
_PAST = re.compile(
    r"\b(?:I|[Ww]e)(?:'ve)? (?:\w+ )?"
    r"(?:\w\w+ed|got|had|went|made|took|saw|met|found|won|bought|was|were|been|did|gave|ran|lost)\b"
)
_THIRD_PERSON = frozenset(["he", "she", "him", "her", "his", "он", "она", "il", "elle"])


# Traits are plain bits, because arithmetic on an IntFlag would double the time to index.
ASKS, TIME, NUMBER, FIRST_PERSON, THIRD_PERSON, QUOTE, OWN_PAST = (1 << bit for bit in range(7))


class Passage(NamedTuple):
    terms: dict[str, str]
    """Its distinct terms in order, each with a word that gave it."""
    proper: list[str]
    """Its words that are capitalised in the middle of a sentence."""
    length: int
    traits: int


def spans(text: str) -> list[tuple[int, int]]:
    """Where each passage starts and ends. They cover the text, and a blank turn has none."""
    if len(text) <= _WHOLE:
        return [(0, len(text))] if text.strip() else []
    return [found.span() for found in _PASSAGE.finditer(text)]


def read_passage(text: str, language: Language) -> Passage:
    found, common, term = words(text), language.common, language.term
    proper = [word.casefold() for word in _MID_SENTENCE_CAPITAL.findall(text)]
    # A common word is kept when it is someone's name, as in "I saw Will".
    terms = {term(word): word for word in found if word not in common or word in proper}
    is_first_person = not _FIRST_PERSON.isdisjoint(found)
    traits = (
        ASKS * ("?" in text or "？" in text)
        | TIME * (not _TIME_WORDS.isdisjoint(found))
        | NUMBER * (not _NUMBER_WORDS.isdisjoint(found) or any(map(str.isdigit, found)))
        | FIRST_PERSON * is_first_person
        | THIRD_PERSON * (not _THIRD_PERSON.isdisjoint(found))
        | QUOTE * ('"' in text or "“" in text or "«" in text or "「" in text)
        | OWN_PAST * bool(is_first_person and _PAST.search(text))
    )
    return Passage(terms, proper, len(found), traits)
