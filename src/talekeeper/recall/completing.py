"""Finishing a half-typed word, from the words that the viewer has heard."""

import re

from talekeeper.language.words import unaccented
from talekeeper.recall.layout import Layout

_HALF_TYPED = re.compile(r"(?<!\w)[^\W\d_]{2,40}\Z")
_LEAST_STEM = 4


def completed(text: str, layout: Layout) -> str:
    """The text, with a last word that the viewer has not heard grown into the likeliest one."""
    index, last = layout.index, _HALF_TYPED.search(text)
    if last is None:
        return text

    def frequency(term: str) -> int:
        return int(layout.frequency.values[at]) if (at := index.term_ids.get(term)) else 0

    word = last[0].casefold()
    if index.language.is_common(word) or frequency(index.language.term(word)):
        return text
    typed = unaccented(word)
    # Terms are stems, so a word can also be typed past its term, as "burnin" is past "burn".
    stems = [typed[:-cut] for cut in (1, 2) if len(typed) - cut >= _LEAST_STEM]
    begun = [*(term for term in index.by_initial(typed[0]) if term.startswith(typed)), *stems]
    heard = filter(frequency, begun)
    best = min(heard, key=lambda t: (not t.startswith(typed), -frequency(t), t), default=last[0])
    return text[: last.start()] + best
