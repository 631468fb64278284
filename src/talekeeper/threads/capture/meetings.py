"""People and places, at the moment when they are introduced by name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from talekeeper.language.words import words
from talekeeper.threads.capture.prose import (
    NAME,
    UPPER,
    compiled,
    names_in,
    proper,
    substance,
    unquoted,
)
from talekeeper.threads.draft import SUMMARY_LENGTH, Entity, ThreadDraft, summarised
from talekeeper.threads.kinds import Category, EntityKind, Subcategory, Weight

_PEOPLE = """
    man woman boy girl child gentleman lady fellow stranger figure individual person youth elder
    dwarf elf gnome halfling human orc goblin tiefling giant dragon demon devil vampire witch wizard
    mage sorcerer sorceress warlock druid cleric priest priestess paladin monk bard ranger rogue
    knight warrior soldier guard captain merchant trader innkeeper barkeep bartender barmaid
    shopkeeper smith blacksmith ferryman farmer hunter sailor scholar thief assassin mercenary
    healer alchemist noble servant apprentice leader chief ruler king queen god goddess entity
    friend ally brother sister father mother son daughter uncle aunt cousin wife husband mentor
    contact owner proprietor pilot detective officer doctor engineer android scout guide spy
    herbalist hermit fisherman guardsman watchman huntsman swordsman nobleman noblewoman maid butler
    waitress waiter clerk librarian tavernkeeper landlord landlady mayor sheriff steward herald
    courier smuggler pirate bandit beggar urchin widow nun acolyte necromancer shaman seer oracle
    stablehand squire commander lieutenant sergeant medic mechanic hacker fixer scientist professor
    teacher student nurse bouncer quartermaster navigator apothecary dragonborn kobold drow
    archmage deity philosopher harbormaster
"""
_SETTLEMENTS = """
    city town village hamlet kingdom empire land port capital island isle province fortress citadel
    settlement outpost ruins continent
"""
_PLACES = f"""
    {_SETTLEMENTS} realm castle keep tavern inn temple forest valley mountain river lake district
    planet station region shop mine swamp desert bar pub alehouse monastery academy library
    mountains
"""
_THINGS = "artifact artefact relic item sword blade dagger axe bow staff amulet ring tome ship"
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


def _any_of(listed: str) -> str:
    return f"(?:{'|'.join(listed.split())})"


_PERSON, _PLACE = _any_of(_PEOPLE), _any_of(_PLACES)
_CALLED = r"(?:named|called|referred to as|known (?:only )?as|by the name of|who goes by)"
_IT = rf"\"?(?P<name>(?:the )?{NAME})"
_THERE = rf"\"?(?P<name>(?:the )?{NAME}(?:'s? {NAME})?)"
_A_PERSON = rf"(?:[\w-]+ ){{0,2}}{_PERSON}\b"
_OPENS = (
    r"(?:^|(?<=[,\"]) ?|\b(?:see|is|was|sits|stands|lies|sprawls|that|and|to|of|by|with|into) )"
)
_NAMING = "named called known name goes referred"


class _Way(NamedTuple):
    """One way to introduce something. A sentence must hold one of `cues` to be tried."""

    kind: EntityKind
    cues: frozenset[str]
    pattern: str
    anyone: bool
    """Whether it counts from a player too."""
    hint: bool
    """Whether it shows only that a name is one, and not that it is being introduced."""


def _way(kind: str, cues: str, pattern: str, *, anyone: bool = False, hint: bool = False) -> _Way:
    return _Way(EntityKind(kind), frozenset(cues.lower().split()), pattern, anyone, hint)


_WAYS = (
    _way("person", _NAMING, rf"\b{_PERSON}\b(?: [\w,]+){{0,5}}?,? {_CALLED} {_IT}", anyone=True),
    _way("person", "name", rf"\".*\b(?:his|her) name(?: is|'s) {_IT}", anyone=True),
    _way(
        "person",
        "introduces introduced identifies",
        rf"\b(?:introduce[sd]|identifies) \w+sel(?:f|ves) as {_IT}",
        anyone=True,
    ),
    _way("place", _NAMING, rf"\b{_PLACE},? {_CALLED} {_THERE}", anyone=True),
    _way("faction", _NAMING, rf"\b{_any_of(_FACTIONS)}\b(?: [\w,]+){{0,4}}? {_CALLED} {_THERE}"),
    _way("person", "name", rf"\b(?:my|his|her) name(?: is|'s) (?!No\b){_IT}"),
    _way("person", "name", rf"\b(?:gives|gave) (?:his|her|their) name as {_IT}"),
    _way("person", _NAMING, rf"\bI (?:am|was) (?:once )?(?:known as|called) {_IT}"),
    _way(
        "person",
        f"who {_PEOPLE}",
        rf"\bthis is {_IT}, (?:who (?:is|runs|leads|owns)|the {_A_PERSON})\b",
    ),
    _way("person", "named", rf"\b(?:an?|one) (?:[\w,-]+ ){{1,4}}named {_IT}"),
    _way("person", "name goes", rf"\b(?:by the name of|(?:s?he|who) goes by(?: the name)?) {_IT}"),
    _way(
        "person",
        "service pleasure pleased nice charmed introduces introducing",
        rf"^\W*\"(?P<name>{NAME})(?:[,.] at your service|\. (?:a pleasure|pleased to|nice to"
        r"|charmed)|,\" [\w ]+ (?:introduces|by way of))",
    ),
    _way(
        "person",
        "extending offering holding sticking bow curtsy",
        rf"^\W*\"(?P<name>{NAME}),\" (?:s?he|the [\w ]+) \w+,? (?:(?:extend|offer|holding out"
        r"|sticking out)\w* [\w ]*hand|with an? [\w ]*(?:bow|curtsy))\b",
    ),
    _way(
        "person",
        "am m call calls name",
        rf"(?:\"|^|[,.] |\b(?:and|but) )(?:I am(?: called| known as)?|I'm|(?:you (?:may|can) |they "
        rf"|people |folks (?:\w+ here )?|everyone |(?:my )?friends |most |just )?calls? me"
        rf"|(?:the )?name's|the name is) {_IT}"
        r"(?=[,.!\"]|$| and I\b)",
    ),
    _way(
        "person",
        "meet introduce introduces",
        rf"\b(?:you meet|(?<=\")meet|(?:may I|let me|allow me to) introduce"
        rf"|introduces you to) {_IT}(?!['\w])",
    ),
    _way("person", _PEOPLE, rf"\bthis is {_IT}, (?:my|our|the|an?) {_A_PERSON}"),
    _way("person", _PEOPLE, rf"\b(?:the|an?|your|his|her) {_A_PERSON}(?:, | ?— ?){_IT}(?:,| ?—)"),
    _way(
        "person",
        _PEOPLE,
        rf"{_OPENS}(?P<name>{NAME}), (?:the|an?) {_A_PERSON}(?: (?:of(?! mine| yours)|who|that"
        rf"|from|with|whose)\b|[,.])",
    ),
    _way(
        "person",
        _PEOPLE,
        rf"{_OPENS}(?P<name>{NAME})(?:, who)? (?:is|was) (?:the|an?) {_A_PERSON}(?!')",
    ),
    _way(
        "place",
        _PLACES,
        rf"(?:{_OPENS}|\b(?:enter|reach|at|in|from|towards?) )(?:the )?(?!(?:north|south|east"
        rf"|west) of)"
        rf"(?P<name>{NAME}(?:'s {NAME})?)(?:,|(?:, which)? is) (?:the"
        rf"|an?) (?:[\w-]+,? ){{0,3}}{_PLACE}\b(?! (?:guard|elder|keeper|owner|priest))",
    ),
    _way("person", _PEOPLE, rf"\b(?:their|our|my) {_A_PERSON}, {_IT}[,.]"),
    _way(
        "place", _PLACES, rf"\b(?:the|an?) (?:[\w-]+ ){{0,2}}{_any_of(_SETTLEMENTS)}, {_THERE}[,.]"
    ),
    _way("place", _NAMING, rf"\b{_PLACE}\b(?: [\w,]+){{1,4}}? {_CALLED} {_THERE}"),
    _way(
        "place",
        _NAMING,
        rf"\b(?:place|district|{_PLACE})\b[^.]{{0,60}}? {_CALLED} (?=the ){_THERE}",
    ),
    _way("place", _NAMING, rf"\ba place {_CALLED} {_THERE}"),
    _way("item", _NAMING, rf"\b{_any_of(_THINGS)}s?,? {_CALLED} {_THERE}"),
    _way("item", _NAMING, rf"\b(?:it|this) is {_CALLED} (?=the ){_THERE}"),
    _way("person", _RANKS, rf"\b(?P<name>(?-i:{_any_of(_RANKS.title())}) {NAME})", hint=True),
    _way("place", _SETTLEMENTS, rf"\b{_any_of(_SETTLEMENTS)} of {_THERE}"),
    _way(
        "place",
        "welcome arrive arrives reach reaches ride rides dock docks gates spires walls "
        "towers streets",
        rf"(?:\"[^\"]{{0,80}}\bwelcome to|^welcome to(?= the .*\"$)|\b(?:you"
        rf"|the party) (?:\w+ )?(?:arrives? (?:at|in)"
        rf"|reach(?:es)?|rides? into|docks? (?:at|in))|\b(?:gates|spires|walls|towers"
        rf"|streets) of) {_THERE}"
        rf"(?=[,.!\"]|$| (?:at|as (?:the|night|dusk|dawn)|by|just (?:before|after)|before|after"
        rf"|(?:rise|loom)s?)\b)",
    ),
    _way("place", _LANDMARKS, rf"\b(?P<name>the {NAME} (?-i:{_any_of(_LANDMARKS)}))\b", hint=True),
    _way(
        "place",
        "castle fort mount lake port temple tower hall isle",
        rf"\b(?P<name>(?-i:Castle|Fort|Mount|Lake|Port|(?:Temple|Tower|Hall"
        rf"|Isle) of(?: the)?) {NAME}(?:'s? {NAME})?)",
        hint=True,
    ),
)
CUES = frozenset().union(*(way.cues for way in _WAYS))
_OF_THE_REAL_WORLD = re.compile(
    r"(?i)\b(?:dungeon master|game master|voice actor|episode|podcast|stream(?:ing)?|twitch|twitter"
    r"|youtube|sponsor\w*|charity|subscribers?|website|internet|everyone at home|tonight's"
    r"|miniatures?"
    r"|rpgs?|I voice|used to play|d&d|soundtracks?|fans|artwork|gift card|video game|comic|movie"
    r"|artist|company|convention|app|sent us|chat ?room|I play|I'm playing|joining us|scheduling"
    r"|lord of the rings|(?:from|in) the (?:film|show|book))\b|\.com\b"
)
_OF_A_FIGHT = re.compile(
    r"(?i)\b(?:turn|check|attacks?|damage|initiative|roll\w*|dodges?|going to)\b"
)
_PRESENTS = re.compile(
    r"(?i)\b(?:enter|reach|arrive (?:at|in)|(?:doors?|gates?|sign) of|see|meet|sits|stands"
    r"|(?:this|you|there) is|(?:step|walk)s? into) $"
)
_DESCRIBES = re.compile(
    r", (?:who|whose|where|an?|the)\b|(?:, which)? (?:is (?:an?|the)|has)\b"
    r"| (?!as\b|is\b|was\b|\w+selves)\w+s\b"
)
_HAS_A_NAME = re.compile(rf"[\w,] \"?[{UPPER}][^\W\d_]|^\W*{NAME}[,.]|—[{UPPER}]")
_A_PORTRAIT = re.compile(rf"(?i)^\*?(?:(?:an?|the) (?:[\w,-]+ ){{0,3}}{_PERSON}|s?he (?:is|has)) ")
_A_CLAUSE, _AN_ARTICLE = re.compile(r"[,;] (?=\w+ \w+ )"), re.compile(r" (?=(?:an?|the) )")
_CATEGORIES = {
    EntityKind.PERSON: Category.RELATIONSHIPS,
    EntityKind.PLACE: Category.WORLD_EVENTS,
    EntityKind.ITEM: Category.WORLD_EVENTS,
    EntityKind.FACTION: Category.FACTION_DYNAMICS,
}
_LEAD_IN = 50
_THIN = 5
"""A sentence with fewer telling words than this is kept with its neighbours."""


def meetings(spoken: list[str], speaker: str, *, narrated: bool) -> Iterator[ThreadDraft]:
    met = {speaker}
    for at, sentence in enumerate(spoken):
        around = spoken[max(0, at - 1) : at + 2]
        for entity in _introduced(sentence, narrated):
            is_new = not any(_is_same(entity.name, each) for each in met)
            if is_new and not any(map(_OF_THE_REAL_WORLD.search, around)):
                met.add(entity.name)
                yield _draft(entity, sentence, around if substance(sentence) < _THIN else [])


def _introduced(sentence: str, narrated: bool) -> Iterator[Entity]:
    if "?" in sentence or sentence.endswith("--") or not _HAS_A_NAME.search(sentence):
        return
    held = CUES.intersection(words(sentence))
    for way in _WAYS if held else ():
        if (narrated or way.anyone) and not way.cues.isdisjoint(held):
            for found in compiled(way.pattern).finditer(sentence):
                if (name := proper(found["name"])) and (not way.hint or _is_introduced(found)):
                    yield Entity(name, way.kind)


def _is_introduced(found: re.Match[str]) -> bool:
    """A title or a landmark is only a hint, so it waits for a sentence that tells of it."""
    sentence = found.string
    if _OF_A_FIGHT.search(sentence):
        return False
    is_described = substance(sentence) >= _THIN and _DESCRIBES.match(sentence, found.end())
    return bool(is_described or _PRESENTS.search(sentence[: found.start()]))


def _is_same(name: str, other: str) -> bool:
    return f" {name} " in f" {other} " or f" {other} " in f" {name} "


def _summary(entity: Entity, sentence: str, around: list[str]) -> str:
    """A sentence that only gives a name says less than a neighbour that shows who bears it."""
    if entity.kind == EntityKind.PERSON and not _A_PORTRAIT.search(sentence):
        for each in around:
            if each != sentence and _A_PORTRAIT.search(each):
                return summarised(f"{entity.name}: {unquoted(each)}")
    text = unquoted(" ".join(around[around.index(sentence) :]) if around else sentence)
    return summarised(_from_near(entity.name, text))


def _from_near(name: str, text: str) -> str:
    """Narration can run long before it comes to the name, so start at a whole phrase near it."""
    at = text.find(name)
    if len(text) <= SUMMARY_LENGTH or at <= _LEAD_IN:
        return text
    start = min(at - _LEAD_IN, len(text) - SUMMARY_LENGTH)
    phrase = _A_CLAUSE.search(text, start, at) or _AN_ARTICLE.search(text, start, at)
    return text[phrase.end() if phrase else at :]


def _draft(entity: Entity, sentence: str, around: list[str]) -> ThreadDraft:
    text = unquoted(" ".join(around) or sentence)
    is_place, is_person = entity.kind == EntityKind.PLACE, entity.kind == EntityKind.PERSON
    others = (each for each in names_in(text, 3) if each.name not in entity.name)
    return ThreadDraft(
        category=_CATEGORIES[entity.kind],
        subcategory=Subcategory.FIRST_VISIT if is_place else Subcategory.FIRST_MEETING,
        summary=_summary(entity, sentence, around),
        details=text,
        weight=Weight.MINOR if is_person else Weight.TRIVIAL,
        entities=(entity, *others),
    )
