"""Who knows everything in a brief, and so may read what a model writes with it in view."""

from collections.abc import Iterable

from talekeeper.cast.perspective import Perspective
from talekeeper.cast.story import Story
from talekeeper.hit import Hit
from talekeeper.ledgers import company
from talekeeper.ledgers.book import Book
from talekeeper.ledgers.lore import Shelf
from talekeeper.ledgers.markdown import Audience
from talekeeper.ledgers.writing import audience_of
from talekeeper.threads.compression import groups_about
from talekeeper.threads.memory import Memory


def who_knows_all(story: Story, hits: Iterable[Hit], reply: int) -> Audience:
    """Who knows all of the GM's brief, and the turn that came of it. None stands for everyone.

    What was said in the open shuts out only those who missed it. A secret shuts out all, and so
    does whatever cannot be traced, such as a real person's trend.
    """
    everyone, limit = story.roster.characters, company.audience_of_turn(story, reply)
    found = [(limit, story.said(reply).to is not None)]
    found += (_knowers(story, hit) for hit in hits)
    for known_to, is_secret in found:
        if is_secret and not set(company.listeners(story, known_to)).issuperset(everyone):
            return ()
        limit = company.narrowed(story, limit, known_to)
    return limit


def _knowers(story: Story, hit: Hit) -> tuple[Audience, bool]:
    """Who knows an item, and whether the others were kept from it or merely missed it."""
    gm, entries = story.perspective(), story.journal.entries
    if hit.kind in ("turn", "scene"):
        ids = [each for each in (int(hit.id), *hit.turns) if each]
        is_whisper = any(entries[each].to is not None for each in ids)
        return _audience(story, [c.name for c in story.audiences.knowers(ids)], is_whisper)
    if hit.kind == "ledger":
        ledger = str(hit.id).rpartition("#")[0]
        for block in (each for each in Book.of(gm).page(ledger) if each.id == hit.id):
            return audience_of(story, block.change), block.setting.audience is not None
    if hit.kind == "lore":
        for passages in Shelf.of(gm).passages.values():
            for passage in (each for each in passages if each.id == hit.id):
                return passage.entry.to, passage.entry.to is not None
    if hit.kind == "summary":
        names = (each.name for each in story.roster.characters)
        knowers = [name for name in names if story.perspective(name).known_notes[int(hit.id)]]
        return _audience(story, knowers, any(entries[each].to is not None for each in hit.turns))
    if hit.kind == "thread" and (indices := _threads(gm, str(hit.id))):
        memory = Memory.of(gm)
        first, *rest = memory.knowers(indices, story.roster.characters)
        records = map(memory.records.__getitem__, indices)
        is_hidden = any(r.hidden_at or entries[r.source.at].to is not None for r in records)
        return _audience(story, [n for n in first if all(n in each for each in rest)], is_hidden)
    return (), True


def _audience(story: Story, knowers: list[str], is_secret: bool) -> tuple[Audience, bool]:
    is_open = not is_secret and len(knowers) == len(story.roster.characters)
    return None if is_open else tuple(knowers), is_secret


def _threads(gm: Perspective, name: str) -> list[int]:
    """The thread with this id, or those of a compressed group."""
    memory = Memory.of(gm)
    if (index := memory.shelf.index_of.get(name)) is not None:
        return [index]
    groups = groups_about(memory, range(len(memory.records)))
    return [index for group in groups if group.id == name for index in group.indices]
