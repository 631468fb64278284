"""Promises, debts, threats and quests, as they are spoken or narrated."""

import re
from collections.abc import Iterator

from talekeeper.language.words import words
from talekeeper.threads.capture.prose import NAME, names_in, proper, substance, unquoted
from talekeeper.threads.draft import Entity, ThreadDraft, summarised
from talekeeper.threads.kinds import Category, EntityKind, Status, Subcategory, Weight

_CUES = """
    promise promises promised swear swears swore sworn vow vows vowed pledge pledges pledged word
    oath owe owes debt indebted borrow borrows borrowed lend lends lent loan loans repay regret
    revenge vengeance hunt pay kill burn destroy quest mission threatens honor honour heart
"""
CUES = frozenset(_CUES.split())

_WILL = r"(?:'ll|'d| will| shall| won't| would| (?:am|are) going to|'m going to|'re going to)"
_ROLE = r"the (?:(?:old|young|little|blind|dying) )?[a-z]{3,}"
_PARTY = rf"(?:you(?: all| both| this)?|him|her|them|{_ROLE}|{NAME})"
_SWORN_ON = r"(?:,? (?:on|by|upon|before) [\w' ]{3,40}?)?"
_SWEAR = r"(?:promise[sd]?|swears?|swore|vow(?:s|ed)?|pledge[sd]?)(?: an oath)?"
_GIVE_WORD = (
    rf"(?:gives?|gave) (?:{_PARTY} )?(?:my|our|his|her|their|your) (?:solemn )?(?:word|oath)"
)
_MAKE_VOW = r"(?:makes?|made|takes?|took) an? (?:solemn )?(?:promise|vow|oath)"
_SWEARER = rf"(?:I|we|he|she|they|and|{_ROLE}|{NAME})(?: (?:hereby|solemnly|do|have|has|also))*"
_PROMISES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?:{_SWEARER} (?:{_SWEAR}|{_GIVE_WORD}|{_MAKE_VOW})|you (?:promise|vow|pledge)d?"
        rf"|you have (?:my|our) (?:solemn )?(?:word|oath|promise)|on my (?:honou?r|oath))"
        rf"(?:,? (?:to )?(?P<party>{_PARTY}))?(?:, (?P<called>{NAME}|[a-z]{{4,}}),)?{_SWORN_ON}"
        rf"(?:[,:.;]? (?:that,? )?\"?(?:(?:when|(?<!swear )if|once|before|by|after|one day"
        rf"|someday)\b[^.]{{0,60}}? )?"
        rf"(?:I|we|he|she|they){_WILL}|,? (?:never |not )?to(?= (?-i:[a-z]))(?! (?:god|you|the"
        rf"|all|my)\b))"
        r" (?P<deed>.+)",
        rf"\b(?:I|we){_WILL} (?P<deed>.+?)[,.;!-]+\"? \"?(?:and )?(?:(?:that |this )?I (?:promise"
        rf"|swear|vow)"
        r"(?: you| it| that)?|you have my word|that's a promise|cross my heart|on my honou?r)"
        rf"(?:, (?P<called>{NAME}|[a-z]{{4,}}))?\W*$",
        rf"\b(?:I|we) (?:promise|pledge)d? (?P<party>{_ROLE}|{NAME}|you) "
        r"(?P<deed>(?:\d|half|an? |ten|twenty|fifty|double|my ).+)",
        rf"\b(?:I|we)(?:'ll| will) (?P<deed>(?:pay (?P<party>{_PARTY}) back|repay\b).*)",
    )
]
_DEBTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?:I|we|you|he|she|they|{_ROLE}|{NAME})(?: (?:still|now|do|all|both|also"
        rf"|really))* owes?"
        rf" (?P<party>me|us|{_PARTY}) (?P<deed>.+)",
        rf"\b(?:I|we|you|{NAME})(?: still| now)? owes? (?P<deed>.+?) to (?P<party>{_ROLE}|{NAME})",
        rf"\b(?:I|we)(?: still)? owe (?P<party>{NAME})(?P<deed>)\W*$",
        rf"\b(?:I|we|you|{NAME}) borrow(?:s|ed)? (?P<deed>.*?\b(?:gold|silver|coins?|crowns"
        rf"|\d+)\b.*?)"
        rf" from (?P<party>{_ROLE}|{NAME})",
        rf"\b(?P<party>{_ROLE}|{NAME}) (?:lends|lent|loans|loaned) (?:you|me|us) (?P<deed>.+)",
        r"\b(?:I am|I'm|we are|we're) (?:\w+ )?(?:in your debt|indebted to you)(?P<deed>.*)",
    )
]
_HARM = r"(?:kill|burn|destroy|gut|hang|ruin|hunt|come for|find and kill)"
_THREATS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?!I\b|we\b)(?:you|he|she|they|{NAME})(?:'ll| will| shall)(?: all)? "
        r"(?:pay (?:dearly )?for (?:this|that|what)\b(?! (?:round|drink|ale|one))"
        r"|(?:live to )?regret (?:this|crossing|the day))",
        rf"\b(?:I|we){_WILL} (?:hunt (?:you|{NAME}) down|have (?:my|our) (?:revenge|vengeance))",
        r"\b(?:swears?|swore|vows?|vowed) (?:\w+ )?(?:revenge|vengeance)",
        rf"\b(?:if (?:you|I) ever|unless you|next time (?:I see|we meet)|mark my words|cross me)"
        rf"\b.{{0,80}}?\b(?:I|we){_WILL} {_HARM}\b",
        rf"\bor (?:else )?(?:I|we)(?:'ll| will| shall) {_HARM}\b",
        rf"\b(?:{_ROLE}|{NAME}) threatens to {_HARM} (?:you|your|the)\b.* (?:if|unless)\b",
    )
]
_QUEST = re.compile(
    r"(?i)(?:\b(?:new quest|quest accepted):|\b(?:I|we) (?:accept|take|take on) (?:the|this|your"
    r"|his|her)"
    r" (?:quest|mission)(?::| to)|\b(?:your|our) (?:quest|mission) is(?: this:"
    r"| to)) (?P<goal>[^.!\"]+)"
)
_UNREAL = re.compile(
    r"(?i)\b(?:if|would|could|can't|cannot|can|don't|didn't|won't|never|not|no|whether|unless|maybe"
    r"|or|pretend|like|suppose|say that|should|might|wish|as though)\b(?:\W+\w+){0,2}\W*$"
)
_FLEETING = re.compile(
    r"(?i)\b(?:right back|be (?:very )?(?:quick|careful|good|brief|fine|gentle)|(?:a|one) (?:sec"
    r"|second|minute|moment)"
    r"|(?:this|next) (?:turn|round|week|episode|session)|roll\w*|dice|stream|won't (?:hurt"
    r"|take long)"
    r"|shut up|stop talking)\b"
)
_NO_DEBT = re.compile(
    r"(?i)^(?:nothing|no |anything|it\b|that\b|one\W*$)|\b(?:apolog\w+|explanation|thanks"
    r"|an answer)\b"
)
_ADDRESSED = re.compile(
    rf"(?i)\b(?:(?:tell|tells|told|assure|say to|turn to|whisper to|look at) (?P<role>{_ROLE})"
    r"|, (?!please|though|then|again|friend|right|okay|dear|darling|buddy|somehow|someday|tomorrow"
    r"|tonight|anyway|promise|eventually|either|too|\w+ly\b)(?P<called>[a-z]{4,})[.!,\"]+(?:$"
    r"| I\b))"
)
_PRONOUNS = re.compile(r"(?i)(?:you|him|her|them|me|us)\b")
_AFTERTHOUGHT = re.compile(
    r"(?i)\W*(?:(?:that |this )?I (?:promise|swear)(?: you| it)?|you have my word|that's a promise"
    r"|cross my heart)(?:, \w+)?\W*$"
)


def obligations(spoken: list[str], by: str) -> Iterator[ThreadDraft]:
    for sentence in _with_afterthoughts(spoken):
        if not CUES.isdisjoint(words(sentence)) and (draft := obligation(sentence, by)):
            yield draft


def obligation(sentence: str, by: str) -> ThreadDraft | None:
    if sentence.rstrip('"*) ').endswith(("?", "--")):
        return None
    if found := _asserted([_QUEST], sentence):
        goal = Entity(summarised(found["goal"]), EntityKind.QUEST)
        if substance(goal.name):
            return _draft(sentence, by, Subcategory.QUEST, [goal])
    if (found := _asserted(_DEBTS, sentence)) and not _NO_DEBT.search(found["deed"]):
        parties = _parties(found, sentence)
        if parties or substance(found["deed"]) or "debt" in found[0]:
            return _draft(sentence, by, Subcategory.DEBT, parties)
    if (found := _asserted(_PROMISES, sentence)) and not _FLEETING.search(found["deed"]):
        parties = _parties(found, sentence)
        is_about_a_return = bool(re.search(r"(?i)\b(?:come back|back for)\b", found["deed"]))
        # "I promise" after the fact, or before a comma, is mostly said to reassure.
        needed = 2 if re.search(r"(?i)(?:promise|swear)(?:,|\W*$)", sentence) else 1
        if substance(found["deed"]) + bool(parties) + 2 * is_about_a_return >= needed:
            return _draft(sentence, by, Subcategory.PROMISE, parties)
    if _asserted(_THREATS, sentence):
        return _draft(sentence, by, Subcategory.THREAT, [])
    return None


def _with_afterthoughts(spoken: list[str]) -> Iterator[str]:
    """A bare "I promise." belongs to the sentence before it, or else to the one after."""
    skip = False
    for sentence, following in zip(spoken, [*spoken[1:], ""], strict=True):
        if skip:
            skip = False
            continue
        commits = re.search(rf"\b(?:I|[Ww]e){_WILL}", sentence) and "?" not in sentence
        skip = bool(_AFTERTHOUGHT.match(sentence) or (commits and _AFTERTHOUGHT.match(following)))
        yield f"{sentence} {following}".strip() if skip else sentence


def _asserted(patterns: list[re.Pattern[str]], sentence: str) -> re.Match[str] | None:
    matches = (pattern.search(sentence) for pattern in patterns)
    return next((m for m in matches if m and not _UNREAL.search(sentence[: m.start()])), None)


def _parties(found: re.Match[str], sentence: str) -> list[Entity]:
    addressed = _ADDRESSED.search(sentence)
    named = [found.groupdict().get("party"), found.groupdict().get("called")]
    named += [addressed["role"], addressed["called"]] if addressed else []
    parties = (name for name in named if name and not _PRONOUNS.match(name) and substance(name))
    return [Entity(name if name.islower() else proper(name) or name) for name in parties][:1]


def _draft(sentence: str, by: str, kind: Subcategory, parties: list[Entity]) -> ThreadDraft:
    text = unquoted(sentence)
    entities = {each.name: each for each in (*parties, *names_in(text))}
    categories = {Subcategory.QUEST: Category.QUESTS, Subcategory.THREAT: Category.CONSEQUENCES}
    return ThreadDraft(
        category=categories.get(kind, Category.RELATIONSHIPS),
        subcategory=kind,
        summary=summarised(text),
        details=text,
        weight=Weight.SIGNIFICANT if kind == Subcategory.THREAT else Weight.MODERATE,
        status=Status.OPEN,
        entities=tuple(entities.values()),
        by=by,
    )
