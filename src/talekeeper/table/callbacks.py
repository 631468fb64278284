"""Noticing when a reply draws on an old moment that its brief offered."""

import re

from talekeeper import Campaign, Context, Hit
from talekeeper.language.words import language_named
from talekeeper.threads.vocabulary import telling_terms

_OF_THE_PAST = ("callbacks", "moments", "threads", "pinned")
_REMINISCING = re.compile(
    r"(?i)\b(?:remember\w*|remind\w*|recall\w*|earlier|back (?:in|at|when)|(?:we|I) saw"
    r"|the same|just like|last time|promised|swore)\b"
)


def callback_in(campaign: Campaign, reply: str, brief: Context) -> Hit | None:
    """The moment whose words the reply brings back. Words that the scene itself supplied show
    nothing on their own."""
    language = language_named(campaign.language)

    def terms(text: str) -> set[str]:
        return set(telling_terms(text, language))

    items = {section.name: section.items for section in brief.sections}
    recent = items.get("recent", [])
    in_sight, at_hand = {hit.id for hit in recent}, terms(" ".join(hit.text for hit in recent))
    said = terms(reply) - terms(" ".join(each.name for each in campaign.cast))
    hint = bool(_REMINISCING.search(reply))

    def evidence(hit: Hit) -> float:
        shared = terms(hit.text) & said
        fresh = len(shared - at_hand)
        return fresh + min(len(shared) - fresh, 2) / 2 + hint if fresh or hint else 0

    offered = (hit for name in _OF_THE_PAST for hit in items.get(name, []))
    best = max((h for h in offered if in_sight.isdisjoint(h.turns)), key=evidence, default=None)
    return best if best and evidence(best) >= 2 else None
