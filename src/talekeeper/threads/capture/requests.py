"""What a player asks the game to keep: a rule of the world, a note, or a safety limit.

Out of character, many wordings count. In a plain turn the same words are usually dialogue or table
talk, so only an unmistakable opening does.
"""

import re

from talekeeper.threads.capture.prose import names_in, sentences, substance

_LEAD = (
    r"^[\s*_]*(?:(?:hey|ok|okay|oh|also|and|btw|fyi|gm|dm|narrator|please|pls|quick|just a|one|a"
    r"|small|important|anyway|no no|so|wait|psst|heads up|by the way|friendly|side|mental"
    r"|another)\b[,:!]? )*"
)
_RULE_LABEL = re.compile(
    rf"(?i){_LEAD}(?:clarification|(?:new |house |world |setting |table |ground )?rule|(?:world "
    rf"|setting )?canon"
    r"|(?:lore|world|setting|worldbuilding|canon) (?:note|fact|detail|drop|update)|lore|homebrew"
    r"(?: rule)?|worldbuilding|ruling|(?P<retcon>retcon)|correction"
    r"|(?:just )?to (?:be clear|clarify)|for (?:clarity|future reference))[*_]*\s*(?::| -+ "
    r"|—)[*_]*\s*"
)
_THIS_WORLD = (
    r"in (?:this|our|my) (?:world|setting|universe|campaign|story|game|rp|roleplay|au|lore|canon)"
)
_WORLD_OPENING = re.compile(rf"(?i){_LEAD}(?={_THIS_WORLD}\b)")
_WORLD_ANYWHERE = re.compile(
    rf"(?i)\b{_THIS_WORLD}\b|^(?:this|our|my|the) (?:world|setting) (?:has|lacks|doesn't have)\b"
    r"|, (?:as )?we(?:'ve)? (?:already )?established\b"
)
_INSISTING = re.compile(
    rf"(?i){_LEAD}(?:no,? )?(?:(?P<weak>actually)|(?:just )?to (?:be clear|clarify)"
    rf"|let me (?:clarify|be clear)"
    r"|(?:as |like )?I (?:just |already )?(?:told you|said|mentioned)(?: before| earlier)?"
    r"|from now on"
    r"|going forward|for the record(?=, (?:[a-z]+s|magic|only|nobody)\b)|(?:we|I)(?:'ve"
    r"| have)?(?: already)? established|let's (?:say|establish|agree)"
    r"|it's canon|no(?=, (?-i:[A-Z][a-z]+) (?:is|was|has)\b)|just so you know|that's (?:wrong"
    r"|not right|not how it works))(?: that)?[,:.!]? "
)
_LAWLIKE = re.compile(
    r"(?i)^(?:only \w+|(?:nobody|no one|nothing) (?:can|may)\b|there (?:is|are) no \w+"
    r"|(?:the (?=\w+ (?:can ?not|can't|never|only \w+s\b)))?(?!(?:I|we|you|he|she|it|they|this"
    r"|that|there|my|your|our|his|her|the"
    r"|sorry|dice)\b)(?:(?:all|no|every) )?[\w-]+(?: [\w-]+)?"
    r" (?:can ?not|can't|can (?:only|never)|never|always|must|(?:don't|doesn't|do not"
    r"|does not) (?:exist|work)"
    r"|(?:are|is|(?:have|has) been) (?:immune|unable|extinct|illegal|forbidden|impossible|banned"
    r"|outlawed|vulnerable)|requires?|costs?|only \w+s|only work|(?<=s )only|(?:(?<=[a-z]s )"
    r"|(?<=s here ))(?:don't|do not|deal|take"
    r"|need))\b(?!.*\b(?:me|my|lol|today|tonight|forever)\W*$))"
)
_OF_THE_MOMENT = re.compile(
    r"(?i)^(?:I|we|you|let's|let me|wait|no|never ?mind|nvm|scratch|ignore|forget|that|it|this"
    r"|yes|yeah"
    r"|sorry|hold|give|make|go|do|don't|can|could|my (?:bad|mistake|turn))\b(?! (?:one|\w+ (?:can"
    r"|may|is))\b)"
)
_DOUBT = re.compile(
    r"(?i)\b(?:maybe|perhaps|probably|might|I think|I guess|I feel like|not sure|what if)\b"
)
_TRANSIENT = re.compile(
    r"(?i)\b(?:(?:dis)?advantage|hit points|hp|initiative|bonus action|saving throw|damage"
    r"|roll(?:s|ed)?"
    r"|(?:this|next|my|your|last) (?:turn|round)|right now|at the moment|brb|afk|dinner|bedtime"
    r"|typo)\b"
)
_NOTE_LABEL = re.compile(
    rf"(?i){_LEAD}(?:(?:can|could|will|would) you (?:please )?)?(?:"
    r"(?:remember(?: this| that)?(?: for later)?|note(?: to self| for later| this| down)?"
    r"|reminder|memo|for the record|for later|for (?:the|my|our|your) notes"
    r"|(?:don't|do not|never) forget(?: this)?|keep (?:this )?in mind|(?:write|jot) this down"
    r"|(?:save|log|record) this)[*_]*\s*(?::| -+ |—)"
    r"|remember this(?: for later)?[,.!]|note to self[,.]"
    r"|(?:make|take) (?:a )?(?:mental )?note(?: of this)?(?: that\b|[:,.!]| -+ )"
    r"|(?:write|jot|note) down that\b|add (?:this )?to (?:my|our|the|your) (?:notes|journal"
    r"|memory)(?: that\b|:)"
    r")[*_]*\s*"
)
_NOTE_OPENING = re.compile(
    rf"(?i){_LEAD}(?:(?P<asks>(?:can|could|will|would) you (?:please )?)|I (?:want|need) you to )?"
    r"(?:remember|(?:don't|do not) forget|(?:keep|bear) in mind|note|for the record|reminder"
    r"|for later"
    r"|keep track of(?: the fact)?)"
    r"(?P<joint> that |, | )(?!(?:when|how|what|who|why|where|if|me|us|him|it|to|last|back|those"
    r"|these)\b)"
)
_NOTE_CLOSING = re.compile(
    r"(?i)(?<=[.!])\s+(?:please )?(?:remember (?:this|that)|make a note(?: of (?:this|that|it))?"
    r"|(?:write|jot|note) (?:this|that) down)(?: for later)?(?:,? please)?[.!]*\s*$"
)
_OF_MY_CHARACTER = re.compile(
    rf"(?i){_LEAD}(?P<fact>my (?:character|char|oc|pc)(?:'s \w+ (?:is|are)| (?:is(?! (?:\w+ing"
    rf"|gonna"
    r"|about|so|such|not|still|just|in|at|on)\b)|has an?|can't|cannot|never|always|goes by"
    r"|uses)))\b"
)
_LONGEST_CLOSING = 60
_STATES = re.compile(
    r"(?i)^(?!you\b|it\b|that\b|this\b|they\b|he\b|she\b|there\b)(?:[\w'-]+ ){1,5}?(?:still |now "
    r"|never |always )?"
    r"(?:owes?|promised|swore|hid|left|buried|gave|lent|stole|keeps?|carry|carries|holds?|lives?"
    r"|hates?|fears?"
    r"|knows?|opens?|wears?|speaks?|belongs?|works?|married|died|killed|is|are|am|has|have|can't"
    r"|cannot)\b \S"
    r"|^I'm (?:allergic|afraid|wanted|married|sworn|cursed)\b"
)
_TABLE_TALK = re.compile(r"(?i)^we (?:\w+ )?(?:have|are)\b(?! (?:sworn|promised))|\breal life\b")
_OF_THE_SCHEDULE = re.compile(
    r"(?i)\b(?:(?:no|next|the) session|next week|\d ?[ap]m|snacks|I(?:'m|'ll be) (?:away|out"
    r"|late))\b"
)
_LIMIT_LABEL = re.compile(
    rf"(?i){_LEAD}(?:(?:hard |safety |content |soft )limit|(?:hard )?line|veil|lines and veils"
    rf"|x-?card|safety note"
    r"|off[- ]limits|boundary|trigger warning)[*_]*\s*(?::| -+ |—)\s*\S"
    rf"|{_LEAD}(?:hard (?:no|limit) on|(?:I'm )?(?:tapping|using|playing) the x-?card|x-?card on)\b"
)
_LIMIT = re.compile(
    r"(?i)\b(?:x-?card|off[- ]limits|hard (?:no|limit|line)|fade to black|can we (?:please )?"
    r"(?:avoid|leave out)|(?:arachno|\b)phobia"
    r"|triggers? me|triggering|is a (?:\w+ )?(?:trigger|line|veil) for me|off[- ]?screen"
    r"|(?:not |un)comfortable (?:with|reading|playing)|makes? me (?:\w+ )?(?:uncomfortable|sick"
    r"|anxious)"
    r"|(?:no|never|avoid|without|skip|(?:don't|do not|didn't|rather not) (?:include|describe|show"
    r"|write"
    r"|want|go into|get into|see|have))(?: \w+){0,3}"
    r" (?:gore|torture|sexual|sex|smut|nsfw|erp|non-?con|incest|rape|self-harm|suicide|slavery"
    r"|body horror|(?:harm|violence"
    r"|cruelty) (?:to|against|towards?)"
    r"|(?:animal|child) (?:abuse|cruelty|harm|deaths?))|keep it (?:pg|sfw|family[- ]friendly)"
    r"|(?:keep|leave) [\w -]{3,30} out of (?:this|the|our) (?:story|game|rp|campaign))\b"
)


_LATER_LABEL = re.compile(
    r"(?i)(?:(?<=[.!?*\"] )|(?<=\n))(?:note to self|remember this|(?:make a|mental) note|hard limit"
    r"|x-?card|(?:house|new|world) rule|clarification):.+"
)


def later_requests(text: str) -> list[str]:
    """Requests under a plain label, such as "Note to self:", that follow a turn's action."""
    found = _LATER_LABEL.finditer(text) if ":" in text else ()
    return [each[0] for each in found if text.count('"', 0, each.start()) % 2 == 0]


def limit_in(text: str, *, aside: bool) -> bool:
    return bool(_LIMIT_LABEL.match(text) or (aside and _LIMIT.search(text)))


def rule_in(text: str, *, aside: bool) -> tuple[str, bool, bool] | None:
    """A rule's exact words, whether it is doubtful, and whether it is a retcon."""
    label = _RULE_LABEL.match(text)
    insisting = _INSISTING.match(text)
    opening = label or _WORLD_OPENING.match(text) or insisting
    if not (opening or aside):
        return None
    rule = text[opening.end() if opening else 0 :].strip()
    first = next(iter(sentences(rule)), "")
    if not substance(_WORLD_ANYWHERE.sub("", rule)) or first.endswith("?"):
        return None
    is_law = bool(_LAWLIKE.match(first) or _WORLD_ANYWHERE.search(first))
    is_passing = not is_law and bool(_OF_THE_MOMENT.match(first) or _TRANSIENT.search(first))
    is_passing &= not (first.lower().startswith("it was ") and names_in(first))
    doubtful = bool(_DOUBT.search(first))
    if label:
        is_named_a_rule = re.search(r"(?i)rule|canon|retcon", label[0])
        is_rule = is_named_a_rule or not re.match(r"(?i)(?:I|we)\b", first) or is_law
        return (rule, doubtful, bool(label["retcon"])) if is_rule else None
    if opening and opening is not insisting:
        return rule, doubtful, False
    if insisting and aside and not is_passing and substance(rule) >= 2:
        return rule, doubtful, False
    is_decreed = insisting and re.search(r"(?i)from now on|going forward", insisting[0])
    is_marked = insisting and (not insisting["weak"] or _WORLD_OPENING.match(first))
    if insisting and is_marked and is_law and (is_decreed or not _TRANSIENT.search(first)):
        return rule, doubtful or "told you" not in insisting[0], False
    if insisting and re.search(r"told you[,:]", insisting[0]) and not is_passing:
        return (rule, True, False) if substance(first) >= 2 else None
    if aside and is_law and substance(first) >= 2 and not _TRANSIENT.search(first):
        return rule, doubtful or not _WORLD_ANYWHERE.search(first), False
    return None


def note_in(text: str, *, aside: bool) -> str | None:
    """What a player asks to have remembered."""
    if label := _NOTE_LABEL.match(text):
        note = text[label.end() :].strip()
        return note if substance(note) else None
    if opening := _NOTE_OPENING.match(text):
        rest = text[opening.end() :].strip()
        note = rest if aside else next(iter(sentences(rest)), "")
        if aside and _WORLD_ANYWHERE.search(note):
            return None  # It is a rule.
        if opening["asks"]:
            note = note.removesuffix("?")
        if (
            "?" in note
            or _TRANSIENT.search(note)
            or _OF_THE_SCHEDULE.search(note)
            or substance(note) < 1 + (opening["joint"] != " that ")
        ):
            return None
        is_particular = opening["joint"] != ", " or names_in(note) or " owe" in note
        is_particular = is_particular and not _TABLE_TALK.search(note)
        return note if aside or (_STATES.match(note) and is_particular) else None
    if aside and (own := _OF_MY_CHARACTER.match(text)) and not _TRANSIENT.search(text):
        return None if "?" in text else text[own.start("fact") :].strip()
    if closing := _NOTE_CLOSING.search(text, max(0, len(text) - _LONGEST_CLOSING)):
        note = sentences(text[: closing.start()])[-1]
        is_meant = aside or _STATES.match(note) or " note" in closing[0]
        return note if substance(note) >= 2 and is_meant else None
    return None
