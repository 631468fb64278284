"""Claims about aliases, comings and goings, and story time."""

from collections.abc import Collection, Iterator, Mapping

from talekeeper.architect.answers import Findings, MoveClaim
from talekeeper.architect.evidence import Evidence
from talekeeper.cast.entries import GM
from talekeeper.cast.language import language_of
from talekeeper.cast.observations import Aliased, Moved, Timed
from talekeeper.cast.perspective import Turn
from talekeeper.cast.roster import Character
from talekeeper.cast.story import Story
from talekeeper.context.parts import one_line
from talekeeper.journal.entries import Note
from talekeeper.language.names import NameFinder

_LONGEST_NAME = 60


def cast_notes(
    story: Story,
    answer: Findings,
    evidence: Evidence,
    turns: Mapping[int, Turn],
    hearers: Collection[Character],
) -> Iterator[Note]:
    roster, language = story.roster, language_of(story.journal)

    def mentions(turn: Turn, *names: str) -> bool:
        return bool(NameFinder(((name, name) for name in names), language).find(turn.text))

    def is_about(turn: Turn, character: Character) -> bool:
        return turn.speaker == character.name or mentions(turn, character.name, *character.aliases)

    def may_move(turn: Turn, character: Character, claim: MoveClaim) -> bool:
        # One player's word must not shut another out, and a whisper must change nothing for others.
        has_the_say = turn.to is None and turn.speaker in (GM, character.name)
        is_possible = character in hearers or not claim.left
        return has_the_say and is_possible and is_about(turn, character)

    for named in answer.aliases:
        if (source := evidence.source(named.quote)) is not None:
            character, alias = roster.find(named.name), one_line(named.alias)
            is_new = (
                len(alias) <= _LONGEST_NAME and language.terms(alias) and not roster.find(alias)
            )
            if character and not character.is_gm and is_new and mentions(turns[source], alias):
                yield Aliased(anchor=0, cites=(source,), name=character.name, alias=alias)
            else:
                evidence.dropped += 1
    for move in answer.moves if story.policy.architect.departures else ():
        if (source := evidence.source(move.quote)) is not None:
            character = roster.find(move.name)
            if character and not character.is_gm and may_move(turns[source], character, move):
                lasts = story.policy.architect.away_turns
                yield Moved(
                    anchor=0, cites=(source,), name=character.name, left=move.left, lasts=lasts
                )
            else:
                evidence.dropped += 1
    for when in answer.time:
        text = one_line(when.text)
        if 0 < len(text) <= _LONGEST_NAME and (source := evidence.source(when.quote, text)):
            yield Timed(anchor=0, cites=(source,), story_time=text)
