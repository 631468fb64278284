"""Deaths and returns to life, where the narration states them as fact."""

import re
from collections.abc import Iterator

from talekeeper.language.words import words
from talekeeper.threads.capture.prose import NAME, compiled, proper, unquoted
from talekeeper.threads.draft import Entity, ThreadDraft, slot_of, summarised
from talekeeper.threads.kinds import Category, Flag, Subcategory

_CUES = """
    dead dies died slain killed murdered executed assassinated beheaded hanged perishes lifeless
    breathes breath alive lives life resurrected revived kill kills slay slays behead
"""
CUES = frozenset(_CUES.split())

# The name must open its clause: in "the light of Pelor dies" it is not Pelor who does.
_WHO = (
    r"(?:^\W*|[,;:.—] ?|\b(?:and|that|then|as|but|finally|with that) )"
    rf"(?P<name>{NAME})(?:, [\w' -]{{3,40}},)?"
)
_ENDS = r"(?=\W*$|[,;.—]| (?:and|in|at|on|by|before|from|of (?:his|her|their)|with|where|\w+ly)\b)"
_DEATH = (
    rf"{_WHO} (?:(?:is|lies|falls|drops|slumps|collapses|(?:is|was|has been) found)"
    r"(?: now| finally| already| over| down)?,? (?:dead|lifeless)(?: to the \w+)?"
    r"|(?:is|was|has been) (?:\w+ly )?(?:slain|killed|murdered|executed|assassinated|beheaded"
    r"|hanged)|(?:has |finally )?(?:dies|died|perishes)(?: last \w+| yesterday| alone)?"
    r"|(?:\w+s[\w', ]{0,50} and )?(?:breathes (?:his|her|their) last|(?:draws|takes) (?:his|her"
    r"|their) "
    rf"(?:last|final) breath|dies|falls dead)){_ENDS}"
)
_KILLING = (
    r"(?:^\W*|, |\band )(?:you (?:finally )?(?:kill|slay|behead|have (?:killed|slain))"
    r"|the \w+ (?:kills|slays)) "
    rf"(?P<name>{NAME})(?!'){_ENDS}"
)
_REVIVAL = (
    rf"{_WHO} (?:(?:is|was|has been) (?:still )?(?:alive(?: again)?|resurrected|revived"
    rf"|brought back to life)|(?:comes back|returns) to life|lives(?: again)?(?=\W*$)){_ENDS}"
)
_SPOKEN = re.compile(r'"[^"]*(?:"|$)')
_UNSURE = re.compile(
    r"(?i)\?|n't\b|\b(?:if|unless|until|when|whether|once|would|will|could|might|may|not|never"
    r"|nearly|almost|think\w*|thought|believ\w+|assum\w+|fear\w*|hop(?:e|es|ing)|pray\w*|dream\w*"
    r"|nightmare|vision|imagin\w+|pretend\w*|rumou?r\w*|claims?|suppos\w+|apparently|perhaps|maybe"
    r"|ago|inside|laugh\w*|embarrass\w+|(?:on|in) (?:his|her|their) (?:feet|tracks)|tonight)\b"
)
_NO_PERSON = re.compile(
    r"(?i)(?:hope|silence|magic|light|fire|laughter|conversation|chivalry|music|sound|power|love"
    r"|night|time|trust|wind|talk|half|dozens|hundreds|thousands|millions|men|women|\w+ing)$"
)


def deaths(text: str, spoken: list[str]) -> Iterator[ThreadDraft]:
    """What a character says of a death may be a lie, so only what is outside quotes counts."""
    told = _SPOKEN.sub("|", text)
    for sentence in spoken:
        if CUES.isdisjoint(words(sentence)) or _UNSURE.search(sentence):
            continue
        for pattern in (_DEATH, _KILLING, _REVIVAL):
            found = compiled(pattern).search(sentence)
            name = proper(found["name"]) if found and found[0].lstrip('"') in told else None
            if name and not _NO_PERSON.match(name):
                yield _draft(name, unquoted(sentence), is_dead=pattern is not _REVIVAL)


def _draft(name: str, text: str, *, is_dead: bool) -> ThreadDraft:
    return ThreadDraft(
        category=Category.WORLD_EVENTS,
        subcategory=Subcategory.DEATH if is_dead else Subcategory.REVIVAL,
        summary=summarised(text),
        details=text,
        entities=(Entity(name),),
        slot=slot_of(name, "life"),
        value="dead" if is_dead else "alive",
        flags=(Flag.IRREVERSIBLE,) * is_dead,
    )
