"""Text as the words that the lexicon is matched against."""

import re
from collections.abc import Container
from functools import lru_cache

SOMEONE = "someone"
"""Stands for a name."""

_TOKEN = re.compile(
    r"[^\W_]+(?:'[^\W_]+)*|:-?[()](?!\w)|\.\.+|[.!?\n,;:()]|(?<!\w)-|-(?!\w)|[—–…&/]"
    r"|[\u2600-\u27bf\U0001f300-\U0001faff]"
)
_SAYS = r"(?:said|says|told\ \w+|tells\ \w+|asked|asks|wrote|texted|replied|was\ like|goes)"
_QUOTED = r"""["“][^"“”\n]*+["”]"""
_REPORTED = re.compile(
    rf"(?<!\bI\ )\b{_SAYS}[,:]?\ {_QUOTED} | {_QUOTED},?\ (?!I\b)(?:\w+\ ){{1,2}}{_SAYS}\b", re.X
)
_QUOTED_LINE = re.compile(r"^>.*", re.MULTILINE)
_STRETCHED = re.compile(r"(.)\1\1+")
_NO_NAME = ("ing", "ally", "tly", "ely", "day", "ked", "ted", "ied", "yed", "hed", "ned", "ped")
_ENDINGS = {"m": "am", "re": "are", "s": "is", "ve": "have", "ll": "will", "d": "would"}
_NOT = re.compile(r"(\w+)n't|(do|does|did|is|was|were|are|has|have|had|could|would|should|ai)nt")
_SHORT = {
    **dict.fromkeys(("can't", "cant", "cannot"), "can not"),
    **dict.fromkeys(("won't", "wont"), "will not"),
    **dict.fromkeys(("ain't", "aint"), "am not"),
    **dict.fromkeys(("—", "–", "-", "…", ";", ":", "(", ")", "/"), ","),
    **dict.fromkeys(("!", "\n"), "."),
    "im": "i am",
    "ive": "i have",
    "its": "it is",
    "hes": "he is",
    "shes": "she is",
    "thats": "that is",
    "theyre": "they are",
    "youre": "you are",
    "&": "and",
    "kinda": "kind of",
    "sorta": "sort of",
    "gonna": "going to",
    "wanna": "want to",
    "alot": "a lot",
    "feelin": "feeling",
}


@lru_cache(maxsize=4096)
def _spelt_out(token: str) -> tuple[str, ...]:
    token = token.lower()
    if token in _SHORT:
        return tuple(_SHORT[token].split())
    if negative := _NOT.fullmatch(token):
        return negative[1] or negative[2], "not"
    stem, _, ending = token.rpartition("'")
    if stem and ending in _ENDINGS:
        return stem, _ENDINGS[ending]
    return ("," if token.startswith("..") else token,)


def plain_words(phrase: str) -> tuple[str, ...]:
    """A phrase of the lexicon, in the form that `words_of` gives to text."""
    return sum(map(_spelt_out, _TOKEN.findall(phrase.replace("’", "'"))), ())


def words_of(text: str, vocabulary: Container[str], own_names: Container[str]) -> list[str]:
    """Lower-case words and stops, without what is quoted from others.

    The writer's own name becomes "i", and any other becomes `SOMEONE`.
    """
    if ">" in text:
        text = _QUOTED_LINE.sub("", text)
    if '"' in text or "“" in text:
        text = _REPORTED.sub(".", text)
    words: list[str] = []
    for token in _TOKEN.findall(text.replace("’", "'")):
        if token in vocabulary:
            words.append(token)
            continue
        word, *rest = _spelt_out(token)
        if word not in vocabulary:
            if word in own_names and token[0].isupper():
                word = "i"
            elif _STRETCHED.search(word):
                twice = _STRETCHED.sub(r"\1\1", word)
                word = twice if twice in vocabulary else _STRETCHED.sub(r"\1", word)
            elif token[0].isupper() and not token.isupper() and not word.endswith(_NO_NAME):
                word = SOMEONE
        words += (word, *rest)
    return words
