"""Reading one turn for all that it gives to threads."""

import re
from collections.abc import Iterator
from functools import reduce
from itertools import chain, islice

from msgspec.structs import replace

from talekeeper.cast.entries import GM
from talekeeper.language.ooc import split_ooc
from talekeeper.language.words import words
from talekeeper.threads.capture import (
    deaths,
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
_LONGEST_TURN = 10_000
_COMPRESS = re.compile(r"(?i)\W*(?:meta\W+)?compress (?:the |my |our )?memor(?:y|ies)\W*$")
# Patterns cost far more than a look at the words, so each reader names the words that it needs.
_OF_THE_STORY = obligations.CUES | settlings.CUES | meetings.CUES | deaths.CUES
# Chat players also step aside with a line of `//`, or with a note to the model in brackets.
_STAGE_NOTE = re.compile(
    r"(?im)(?:\A|(?<=[.!?*\"])\s+)//+ *(?!ooc)(.+)\Z|[\[({](?:a/n|author's note|system(?: note)?"
    r"|meta|to the (?:gm|dm"
    r"|ai)) ?: *([^][(){}]+)[])}]"
)
_PROSE = re.compile(
    r'(?m)(?:^|(?<=[.!?,"] ))\*(?:\w+ [a-z]|[a-z])[^*\n]{3,600}\*(?!\*)'
    r'|[,!?]" (?:s?he|they|the \w+|[A-Z]\w+) (?:say|said|ask|repl|whisper|mutter|murmur|add|call)'
)
_BRACKETED = re.compile(r"(?m)\[([^][\n]{12,})\](?!\()|(?:^|(?<=[.!?*\"] ))\(([^()\n]{12,})\) *$")


def findings_in(speaker: str, text: str, ooc: bool) -> list[Finding]:
    voices = split_ooc(text, ooc=ooc)
    played, found = voices.in_character, []
    if speaker != GM:
        for aside in [*voices.asides, *_enclosed(_STAGE_NOTE, played)][:_MOST_FINDINGS]:
            found += _asked_aside(aside, speaker)
        opening = played.lstrip().partition("\n")[0]
        if opening.rstrip("* ").endswith(":"):
            opening = played
        asked = _asked(opening, speaker, aside=False)
        for part in () if asked else _set_apart(played[:_LONGEST_TURN]):
            asked += _asked(part, speaker, aside=False)
        if asked:
            found += asked
            kept = (each.draft.details for each in asked if each.draft)
            played = reduce(lambda text, part: text.replace(part, "", 1), kept, played)
    if cues := _OF_THE_STORY.intersection(words(played)):
        found += islice(_of_the_story(straightened(played), speaker, cues), _MOST_FINDINGS)
    if len(found) < 2:
        return found
    ordered = sorted(found, key=lambda finding: finding.draft is None)
    return [replace(finding, number=number) for number, finding in enumerate(ordered, 1)]


def _enclosed(marks: re.Pattern[str], text: str) -> list[str]:
    if "[" not in text and "(" not in text and "{" not in text and "//" not in text:
        return []
    return [each[each.lastindex or 0] for each in marks.finditer(text[:_LONGEST_TURN])]


def _set_apart(text: str) -> list[str]:
    """The parts of a turn, besides its opening, with which a plain request can start."""
    return [*_enclosed(_BRACKETED, text), *requests.later_requests(text)][:_MOST_FINDINGS]


def _asked_aside(text: str, speaker: str) -> list[Finding]:
    """The request may follow a sentence or two of chat."""
    spoken = sentences(text[:_LONGEST_REQUEST])
    tails = (" ".join(spoken[start:]) for start in range(1, min(len(spoken), 4)))
    attempts = (_asked(each, speaker, aside=True) for each in chain([text], tails))
    return next(filter(None, attempts), [])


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
    # A character who writes prose narrates too. Chat has no *actions* and no speech tags.
    tells = narrated or bool(_PROSE.search(text))
    if cues & meetings.CUES:
        yield from map(Finding, meetings.meetings(spoken, speaker, narrated=tells))
    if cues & deaths.CUES and tells:
        yield from map(Finding, deaths.deaths(text, spoken))
    yield from (Finding(settling=each) for each in paid.values())
