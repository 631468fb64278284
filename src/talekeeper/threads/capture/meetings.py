"""People and places, at the moment when they are introduced by name."""

import re
from collections.abc import Iterator

from talekeeper.threads.capture.prose import NAME, UPPER, names_in, proper, substance, unquoted
from talekeeper.threads.draft import Entity, ThreadDraft, summarised
from talekeeper.threads.kinds import Category, EntityKind, Subcategory, Weight

_PEOPLE = """
    man woman boy girl child gentleman lady fellow stranger figure individual person youth elder
    dwarf elf gnome halfling human orc goblin tiefling giant dragon demon devil vampire witch wizard
    mage sorcerer sorceress warlock druid cleric priest priestess paladin monk bard ranger rogue knight
    warrior soldier guard captain merchant trader innkeeper barkeep bartender barmaid shopkeeper smith
    blacksmith ferryman farmer hunter sailor scholar thief assassin mercenary healer alchemist noble
    servant apprentice leader chief ruler king queen god goddess entity friend ally brother sister
    father mother son daughter uncle aunt cousin wife husband mentor contact owner proprietor pilot
    detective officer doctor engineer android scout guide spy herbalist hermit
"""
_PLACES = """
    city town village hamlet kingdom realm empire land port capital island isle province fortress
    citadel castle keep tavern inn temple forest valley mountain river lake district settlement
    outpost planet station ruins continent region shop mine swamp desert
"""
_FACTIONS = "guild order cult circle clan tribe band gang crew organization organisation faction"
_RANKS = """
    lord lady sir dame captain king queen prince princess duke duchess baron baroness count countess
    emperor empress general commander sergeant lieutenant admiral professor doctor mayor sheriff
    magister archmage warden chancellor abbot abbess father brother sister master mistress
    sovereign keeper judge bishop inquisitor governor marshal uncle aunt madam miss mister
"""
_LANDMARKS = """
    Tavern Inn Keep Castle Temple Tower Forest Woods Mountains Peaks Valley River Lake District Ward
    Citadel Fortress Abbey Harbor Harbour Marsh Swamp Desert Isle Mine Mines Academy Palace Manor
"""
CUES = f"named name called known call introduces introduce meet welcome am m arrive reach fort mount hall {_PEOPLE} {_PLACES} {_RANKS} {_LANDMARKS.lower()}"


def _any_of(listed: str) -> str:
    return f"(?:{'|'.join(listed.split())})"


_PERSON, _PLACE = _any_of(_PEOPLE), _any_of(_PLACES)
_CALLED = r"(?:named|called|known (?:only )?as|by the name of|who goes by)"
_IT = rf"\"?(?P<name>(?:the )?{NAME})"
_ANYONE_SAYS = {
    EntityKind.PERSON: [
        rf"\b{_PERSON}\b(?: [\w,]+){{0,5}}? {_CALLED} {_IT}",
        rf"\".*\b(?:his|her) name(?: is|'s) {_IT}",
        rf"\bintroduces (?:him|her|them|it)sel(?:f|ves) as {_IT}",
    ],
    EntityKind.PLACE: [rf"\b{_PLACE},? {_CALLED} {_IT}"],
}
_THE_NARRATOR_SAYS = {
    EntityKind.PERSON: [
        rf"\b(?:my|his|her) name(?: is|'s) {_IT}",
        rf"\b(?:an?|one) (?:[\w,-]+ ){{1,4}}named {_IT}",
        rf"(?:\"|^|[,.] )(?:I am|I'm|(?:you (?:may|can) |they |people |just )?call me|the name's|name's) {_IT}(?=[,.!\"]|$)",
        rf"\b(?:you meet|(?:may I|let me|allow me to) introduce|introduces you to) {_IT}(?!')",
        rf"\bthis is {_IT}, (?:my|our|the|an?) (?:[\w-]+ ){{0,2}}{_PERSON}\b",
        rf"\b(?:the|an?|your|his|her) (?:[\w-]+ ){{0,2}}{_PERSON}, {_IT},",
        rf"(?<![\w] )(?<!\w)(?P<name>{NAME}), (?:the|an?) (?:[\w-]+ ){{0,2}}{_PERSON}\b(?: (?:of|who|that|from)\b|[,.])",
        rf"\b(?P<name>(?=[A-Z])(?-i:{_any_of(_RANKS.title())}) {NAME})",
    ],
    EntityKind.PLACE: [
        rf"\b(?:{_PLACE.replace('|temple', '').replace('|shop', '')}) of {_IT}(?!'s)",
        rf"(?:\"[^\"]{{0,80}}\bwelcome to|\byou (?:\w+ )?(?:arrive (?:at|in)|reach)) {_IT}(?!'s)(?=[,.!\"]|$| (?:at|as|by|and|just)\b)",
        rf"\b(?P<name>the {NAME} (?-i:{_any_of(_LANDMARKS)}))\b",
        rf"\b(?P<name>(?-i:Castle|Fort|Mount|Lake|Port|(?:Temple|Tower|Hall|Isle) of(?: the)?) {NAME})",
    ],
    EntityKind.FACTION: [rf"\b{_any_of(_FACTIONS)}\b(?: [\w,]+){{0,4}}? {_CALLED} {_IT}"],
}
_PATTERNS = [
    (said is _THE_NARRATOR_SAYS, kind, re.compile(pattern, re.IGNORECASE))
    for said in (_ANYONE_SAYS, _THE_NARRATOR_SAYS)
    for kind, patterns in said.items()
    for pattern in patterns
]
_OF_THE_REAL_WORLD = re.compile(
    r"(?i)\b(?:dungeon master|game master|voice actor|episode|podcast|stream(?:ing)?|twitch|twitter"
    r"|youtube|sponsor\w*|charity|subscribers?|website|internet|everyone at home|tonight's|miniatures?"
    r"|d&d|soundtracks?|fans|artwork|gift card|video game|comic|movie|artist|chat ?room|I play|I'm playing)\b|\.com\b"
)
_OF_THE_RULES = re.compile(r"(?i)\b(?:'s turn|check|attacks?|damage|initiative|roll\w*)\b|'s turn")
_NAMES_OUTRIGHT = re.compile(r"(?i)name|call|known|introduc|I am|I'm|meet|welcome|arrive|reach|this is|,")
_HAS_A_NAME = re.compile(rf"[\w,] \"?[{UPPER}][^\W\d_]|^\W*{NAME}, (?:the|an?) ")
_CATEGORIES = {
    EntityKind.PERSON: Category.RELATIONSHIPS,
    EntityKind.PLACE: Category.WORLD_EVENTS,
    EntityKind.FACTION: Category.FACTION_DYNAMICS,
}
_THIN = 5
"""A sentence with fewer telling words than this is kept with its neighbours."""


def meetings(
    spoken: list[str], places: list[int], speaker: str, *, narrated: bool
) -> Iterator[ThreadDraft]:
    """The introductions in the sentences at those places."""
    met = {speaker}
    for at in places:
        sentence = spoken[at]
        if not _HAS_A_NAME.search(sentence):
            continue
        for needs_narrator, kind, pattern in _PATTERNS:
            for found in pattern.finditer(sentence) if narrated or not needs_narrator else ():
                name = proper(found["name"])
                if not name or any(_is_same(name, each) for each in met):
                    continue
                around = spoken[max(0, at - 1) : at + 2]
                is_thin = substance(sentence) < _THIN
                # A title or a landmark is only a hint, so it waits for a sentence that says more.
                if not _NAMES_OUTRIGHT.search(found[0]) and (is_thin or _OF_THE_RULES.search(sentence)):
                    continue
                if "?" not in sentence and not any(map(_OF_THE_REAL_WORLD.search, around)):
                    met.add(name)
                    text = " ".join(around) if is_thin else sentence
                    yield _draft(Entity(name, kind), unquoted(text))


def _is_same(name: str, other: str) -> bool:
    return f" {name} " in f" {other} " or f" {other} " in f" {name} "


def _draft(entity: Entity, text: str) -> ThreadDraft:
    is_place, is_person = entity.kind == EntityKind.PLACE, entity.kind == EntityKind.PERSON
    others = (each for each in names_in(text, 3) if each.name not in entity.name)
    return ThreadDraft(
        category=_CATEGORIES[entity.kind],
        subcategory=Subcategory.FIRST_VISIT if is_place else Subcategory.FIRST_MEETING,
        summary=summarised(text if text.startswith(entity.name) else f"{entity.name}: {text}"),
        details=text,
        weight=Weight.MINOR if is_person else Weight.TRIVIAL,
        entities=(entity, *others),
    )
