"""The departures that a model read: showing them to a person, who can overrule one."""

from dataclasses import dataclass

from talekeeper.cast.observations import Stayed, noted_absences
from talekeeper.cast.story import Story
from talekeeper.errors import NotFoundError


@dataclass(frozen=True)
class Departure:
    """A character was read to have left in a turn, and so has missed some of those after it."""

    name: str
    turn: int
    text: str
    missed: int
    is_away: bool


def departures(story: Story) -> list[Departure]:
    """Oldest first."""
    gm, found = story.perspective(), []
    for character in story.roster.characters:
        left, back = noted_absences(story.audiences, character)
        for turn_id, end in zip(left.tolist(), back.tolist(), strict=True):
            at = gm.position(turn_id)
            later = gm.turn_ids[at + 1 : gm.turn_ids.searchsorted(end)].tolist()
            missed = sum(story.said(each).to is None for each in later)
            text, is_away = story.turn(story.said(turn_id)).text, end > story.branch.path.head
            found.append(Departure(character.name, turn_id, text, missed, is_away))
    return sorted(found, key=lambda each: each.turn)


def overrule(story: Story, name: str, turn_id: int) -> None:
    character = story.roster.character(name)
    left = noted_absences(story.audiences, character)[0].tolist()
    if turn_id not in left:
        others = f" It read that in turn {left[-1]}." if left else ""
        raise NotFoundError(
            f"The model did not read that {character.name} left in turn {turn_id}.{others}"
        )
    story.branch.append([Stayed(name=character.name, turn=turn_id, to=())])
