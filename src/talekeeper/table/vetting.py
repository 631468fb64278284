"""Holding a draft to the players' rules and safety limits, before anyone reads it."""

import re
from dataclasses import dataclass

from talekeeper import Campaign
from talekeeper.table.script import Narration, safe_to_show
from talekeeper.table.staging import Draft
from talekeeper.threads.kinds import Subcategory
from talekeeper.threads.thread import Thread

_GUARDED = (Subcategory.SAFETY_LIMIT, Subcategory.PLAYER_ESTABLISHED_RULE)
_WHOLE_SENTENCES = re.compile(r"""(?s).*(?:[.!?…。！？]["'”’*)]*(?=\s|$)|\S(?=[ \t]*\n))""")


@dataclass(frozen=True)
class Clash:
    draft: Draft
    rule: Thread
    quote: str
    is_for_players: bool
    """Whether they may be asked. A limit is not up for debate, and a secret cannot be quoted."""

    @property
    def question(self) -> str:
        owner = f"{self.rule.by}'s rule" if self.rule.by else "the rule"
        return (
            f'{self.draft.cue.speaker} was about to say: "{self.quote}" '
            f'That goes against {owner}: "{self.rule.details}"'
        )


class Gate:
    """Lets narration through as it arrives: by the word, or by the checked sentence if there are
    rules to keep."""

    def __init__(self, campaign: Campaign, speaker: str) -> None:
        self._campaign = campaign
        self._speaker = speaker
        self._has_rules = any(campaign.threads(speaker, subcategory=k, limit=1) for k in _GUARDED)
        self._is_shut = False
        self.shown = ""

    def more(self, so_far: str) -> str:
        if self._is_shut:
            return ""
        safe = safe_to_show(so_far, self._speaker)
        if self._has_rules:
            whole = _WHOLE_SENTENCES.match(safe)
            safe = whole[0] if whole else ""
        new = safe[len(self.shown) :]
        if new and self._has_rules and _broken(self._campaign, self._speaker, new, judged=False):
            self._is_shut = True
            return ""
        self.shown += new
        return new

    def rest_of(self, text: str) -> str:
        """What follows the shown words in the stored text, whose spacing may have been tidied."""
        count = len("".join(self.shown.split()))
        shown = re.match(rf"(?:\s*\S){{{count}}}", text)
        return text[shown.end() :] if shown else ""


def clash_in(campaign: Campaign, draft: Draft, *, judged: bool) -> Clash | None:
    broken = _broken(campaign, draft.cue.speaker, draft.script.spoken, judged=judged)
    if not broken:
        return None
    rule, quote = min(broken, key=lambda pair: pair[0].subcategory != Subcategory.SAFETY_LIMIT)
    # Only the opening narration is sure to be for everyone here.
    opening = " ".join(p.text for p in draft.script.parts[:1] if isinstance(p, Narration))
    is_aloud = draft.cue.to is None and _letters(quote) in _letters(opening)
    is_open_rule = rule.subcategory != Subcategory.SAFETY_LIMIT and not rule.known_to
    return Clash(draft, rule, quote, is_aloud and is_open_rule and rule.known_to is None)


def _broken(
    campaign: Campaign, speaker: str, text: str, *, judged: bool
) -> list[tuple[Thread, str]]:
    if not text.strip():
        return []
    checked = campaign.check(text, speaker, judge=None if judged else lambda *_: ())
    return [(c.thread, c.quote) for c in checked.conflicts if c.thread.subcategory in _GUARDED]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
