"""The audience of a model call or of a fact, and what all of them know."""

from collections.abc import Iterable, Sequence

import numpy as np

from talekeeper.cast.perspective import Perspective
from talekeeper.cast.roster import Character
from talekeeper.cast.story import Story
from talekeeper.ledgers.markdown import Audience

NEWCOMER = Character("\0")
"""Stands for whoever has yet to speak, and will then know all that was said in the open."""


def hearers(story: Story, turn_ids: Sequence[int]) -> list[Character]:
    audiences = story.audiences
    is_open = audiences.knows(NEWCOMER, np.array(turn_ids, np.int32)).all()
    return [*audiences.knowers(turn_ids), *[NEWCOMER] * bool(is_open)]


def listeners(story: Story, to: Audience) -> list[Character]:
    """The characters in an audience, which may name groups, and people who have yet to appear."""
    roster = story.roster
    if to is None:
        return roster.characters or [NEWCOMER]
    names = (
        n for name in to for n in (roster.members(name) if roster.find_group(name) else [name])
    )
    return [each for each in map(roster.find, names) if each and not each.is_gm]


def narrowed(story: Story, to: Audience, limit: Audience) -> Audience:
    """Those in `to` who are also in `limit`."""
    if to is None or limit is None:
        return limit if to is None else to
    allowed = listeners(story, limit)
    return tuple(dict.fromkeys(each.name for each in listeners(story, to) if each in allowed))


def audience_of_turn(story: Story, turn_id: int) -> Audience:
    """Who knows a turn, or None if it was said in the open and no one missed it."""
    said, knowers = story.said(turn_id), story.audiences.knowers([turn_id])
    is_open = said.to is None and knowers == story.roster.characters
    return None if is_open else tuple(each.name for each in knowers)


def perspectives(story: Story, characters: Iterable[Character]) -> list[Perspective]:
    """One for each different state of knowledge among them, or the GM's if there is no one.

    A long campaign has many speakers who were never whispered to, and they all know the same.
    """
    audiences, distinct = story.audiences, dict[object, Character]()
    for each in characters:
        is_named = not each.folded_names.isdisjoint(audiences.register.audiences_with)
        is_particular = is_named or story.roster.memberships(each)
        distinct.setdefault(each if is_particular else audiences.absences(each).tobytes(), each)
    found = [
        story.perspective(each.name)
        if each in story.roster.characters
        else Perspective(audiences, each, story.policy)
        for each in distinct.values()
    ]
    return found or [story.perspective()]
