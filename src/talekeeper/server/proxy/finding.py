"""Which campaign a chat belongs to, when its address does not say."""

import re
from dataclasses import replace
from itertools import count

from talekeeper.campaign import Campaign
from talekeeper.errors import NotFoundError
from talekeeper.journal import fingerprints
from talekeeper.journal.catalog import discard_if_unused
from talekeeper.library import Library
from talekeeper.server.proxy.alignment import align
from talekeeper.server.proxy.following import Followed, follow
from talekeeper.server.proxy.intent import intent_of, undisguised
from talekeeper.server.proxy.layout import Layout
from talekeeper.server.proxy.lines import Chat, Known, read_chat
from talekeeper.server.proxy.names import prefixes
from talekeeper.server.proxy.stored import Located, locate

_PASSAGES_LOOKED_UP = 24
_PRINTS_LOOKED_UP = 400
_CAMPAIGNS_TRIED = 3
_NAME_IN_A_SENTENCE = re.compile(r"(?<=[a-zа-я] )(?:[A-ZÀ-ÞА-Я][^\W\d_]+(?: |\b)){1,3}")


def find(library: Library, layout: Layout) -> tuple[Campaign, Located] | None:
    wanted, tried = _latest_prints(layout), set()
    # The index may be behind an import. Another thread may level it, so look again regardless.
    for is_second_look in (False, True) if wanted else ():
        if is_second_look:
            fingerprints.catch_up(library.database, library.now())
        for campaign_id in fingerprints.holders(library.database, wanted)[:_CAMPAIGNS_TRIED]:
            if campaign_id in tried:
                continue
            tried.add(campaign_id)
            try:
                campaign = library.open_by_id(campaign_id)
                located = locate(campaign, layout)
            except NotFoundError:  # Deleted this moment.
                continue
            if located.alignment.is_same_chat:
                return campaign, located
    return None


def starts_a_story(layout: Layout) -> bool:
    chat = read_chat(layout, Known())
    alignment = undisguised(chat, align(chat, []), ())
    return intent_of(chat, alignment, (), streams=False).is_story


def start(library: Library, layout: Layout) -> Followed:
    """Follow a chat into a new campaign, which no other chat can take in the same moment."""
    title = f"{_title(read_chat(layout, Known()))} {library.now():%Y-%m-%d}"
    for number in count(1):
        name = title if number == 1 else f"{title} ({number})"
        if name not in library:
            campaign = library.open(name)
            try:
                with campaign.writing() as story:
                    if not story.journal.revision:
                        return follow(campaign, locate(campaign, layout))
            except Exception:
                discard_if_unused(library.database, name)
                raise
    raise AssertionError


def _latest_prints(layout: Layout) -> list[int]:
    """Every reading of the latest lines, since without the campaign we cannot choose one."""
    latest = replace(layout, history=layout.history[-_PASSAGES_LOOKED_UP:])
    prints = []
    for line in reversed(read_chat(latest, Known()).lines):
        whole = line.place.text
        others = {whole, *(whole[len(prefix) + 1 :] for prefix in prefixes(whole))} - {line.text}
        prints += [line.print, *map(fingerprints.fingerprint, others)] if line.text else []
    if layout.is_glued:
        prints += (fingerprints.fingerprint(passage.text) for passage in latest.history)
    return prints[:_PRINTS_LOOKED_UP]


def _title(chat: Chat) -> str:
    """From the card and never from a turn, whose words must go everywhere if it is erased."""
    hints = chat.layout.request.hints
    found = map(str.strip, _NAME_IN_A_SENTENCE.findall(chat.layout.opening))
    likeliest = [name for name in found if name not in chat.layout.marker][:1]
    names = chat.names.members[:3] or ([hints.speaker] if hints.speaker else likeliest)
    title = "".join(c if c.isprintable() and c != "/" else " " for c in ", ".join(names))
    return " ".join(title[:80].split()) or "Story"
