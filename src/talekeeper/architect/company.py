"""The audience of a model call, which is shown only what all of them know."""

from collections.abc import Iterable, Sequence

import numpy as np

from talekeeper.cast.perspective import Perspective
from talekeeper.cast.roster import Character
from talekeeper.cast.story import Story

NEWCOMER = Character("\0")
"""Stands for whoever has yet to speak, and will then know all that was said in the open."""


def hearers(story: Story, turn_ids: Sequence[int]) -> list[Character]:
    audiences = story.audiences
    is_open = audiences.knows(NEWCOMER, np.array(turn_ids, np.int32)).all()
    return [*audiences.knowers(turn_ids), *[NEWCOMER] * bool(is_open)]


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
