"""Reading one turn for all that it gives to threads."""

import re
from collections.abc import Iterator
from functools import reduce
from itertools import islice

from msgspec.structs import replace

from talekeeper.cast.entries import GM
from talekeeper.language.ooc import split_ooc
from talekeeper.language.words import words
from talekeeper.threads.capture import (
    drafting,
    feedback,
    meetings,
    obligations,
    requests,
    settlings,
)
from talekeeper.threads.capture.facts import fact_in
from talekeeper.threads.capture.finding import Finding
from talekeeper.threads.capture.prose import sentences, straightened
from talekeeper.threads.draft import ThreadDraft

_MOST_FINDINGS = 24
_LONGEST_REQUEST = 2_000
_COMPRESS = re.compile(r"(?i)\W*(?:meta\W+)?compress (?:the |my |our )?memor(?:y|ies)\W*$")
# Patterns cost far more than a look at the words, so each reader names the words that it needs.
_OF_THE_STORY = obligations.CUES | settlings.CUES | meetings.CUES


def findings_in(speaker: str, text: str, ooc: bool) -> list[Finding]:
    voices = split_ooc(text, ooc=ooc)
    played, found = voices.in_character, []
    if speaker != GM:
        for aside in voices.asides[:_MOST_FINDINGS]:
            found += _asked(aside, speaker, aside=True)
        opening = played.lstrip().partition("\n")[0]
        if opening.rstrip("* ").endswith(":"):
            opening = played
        if asked := _asked(opening, speaker, aside=False):
            found += asked
            kept = (each.draft.details for each in asked if each.draft)
            played = reduce(lambda text, part: text.replace(part, "", 1), kept, played)
    if cues := _OF_THE_STORY.intersection(words(played)):
        found += islice(_of_the_story(straightened(played), speaker, cues), _MOST_FINDINGS)
    if len(found) < 2:
        return found
    ordered = sorted(found, key=lambda finding: finding.draft is None)
    return [replace(finding, number=number) for number, finding in enumerate(ordered, 1)]


def _asked(text: str, speaker: str, *, aside: bool) -> list[Finding]:
    text = text[:_LONGEST_REQUEST]
    if _COMPRESS.match(text):
        return [Finding(compress=True, players_only=True)]
    return [Finding(draft, players_only=True) for draft in _requests(text, speaker, aside)]


def _requests(exact: str, by: str, aside: bool) -> Iterator[ThreadDraft]:
    text = straightened(exact)

    def as_typed(part: str) -> str:
        start = max(text.find(part), 0)
        return exact[start : start + len(part)]

    if requests.limit_in(text, aside=aside):
        yield drafting.limit(exact.strip(), by)
    elif note := requests.note_in(text, aside=aside):
        yield drafting.note(as_typed(note), by)
    elif (rule := requests.rule_in(text, aside=aside)) and not _is_feedback(rule[0]):
        wording, doubtful, is_retcon = rule
        # "Actually, Oda is 31" corrects a fact that play may change again, so it is no law.
        if fact_in(wording, by):
            yield drafting.note(as_typed(wording), by)
        else:
            yield drafting.rule(as_typed(wording), by, doubtful=doubtful, is_retcon=is_retcon)
    elif aside or rule or feedback.may_open_a_request(text):
        yield from _on_the_narration(sentences(rule[0] if rule else text), by, aside)


def _is_feedback(text: str) -> bool:
    """As in "From now on, keep replies short", which is no rule of the world."""
    return feedback.feedback_in(text, aside=False) is not None


def _on_the_narration(spoken: list[str], by: str, aside: bool) -> Iterator[ThreadDraft]:
    scales = set()
    for sentence in spoken:
        if calibration := feedback.calibration_in(sentence, aside=aside):
            if calibration.scale not in scales:
                yield drafting.calibration(sentence, by, *calibration)
            scales.add(calibration.scale)
        elif kind := feedback.feedback_in(sentence, aside=aside):
            yield drafting.feedback(sentence, by, kind)
        elif not aside:
            return


def _of_the_story(text: str, speaker: str, cues: frozenset[str]) -> Iterator[Finding]:
    spoken, narrated = sentences(text), speaker == GM
    settled = settlings.settlings(spoken, narrated=narrated) if cues & settlings.CUES else ()
    paid = {each.text: each for each in settled}
    if cues & obligations.CUES:
        owed = obligations.obligations(spoken, speaker)
        yield from (Finding(draft) for draft in owed if draft.details not in paid)
    if cues & meetings.CUES:
        yield from map(Finding, meetings.meetings(spoken, speaker, narrated=narrated))
    yield from (Finding(settling=each) for each in paid.values())
