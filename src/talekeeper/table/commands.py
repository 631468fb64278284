"""The commands of the table. Each face reads this list, and adds only what is its own."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from talekeeper import GM, InvalidInputError, ModelError, NotFoundError, Turn
from talekeeper.cast.story_time import counted
from talekeeper.errors import suggestion
from talekeeper.table import readings
from talekeeper.table.game import Table
from talekeeper.table.script import names_in
from talekeeper.table.staging import is_listener

UNHEARD_CLASH = "A reply in another scene goes against a rule."
RULINGS = "/ruling keep has it written again. /ruling allow lets it stand this once. "
RULINGS += "/ruling change NEW RULE rewords the rule."


@dataclass(frozen=True)
class Caller:
    name: str
    """Their character, or the GM."""
    is_host: bool = True
    """Whether they may use the GM's commands. That alone shows them no secret."""
    beside: Sequence[str] = ()
    """The other characters whose players will see the answer."""

    @property
    def viewers(self) -> list[str]:
        everyone = dict.fromkeys([*self.beside, self.name])
        return [name for name in everyone if name != GM] or [GM]


@dataclass(frozen=True)
class Answer:
    text: str = ""
    said: Turn | None = None
    dropped: Sequence[Turn] = ()
    plays: bool = False
    """Whether the face should now call `Table.play`."""
    ends: bool = False


class Seen(Enum):
    """Who sees a command's answer."""

    BY_CALLER = auto()
    BY_ALL = auto()
    AS_ASKED = auto()
    """By the caller, unless they choose to share it."""


@dataclass(frozen=True)
class Command:
    name: str
    argument: str
    """What it takes, in brackets if that is optional."""
    summary: str
    action: Callable[[Table, Caller, str], Answer]
    seen: Seen = Seen.BY_CALLER
    for_host: bool = False

    @property
    def usage(self) -> str:
        return f"/{self.name} {self.argument}".strip()

    @property
    def needs_text(self) -> bool:
        return self.argument[:1] not in ("", "[")

    def run(self, table: Table, caller: Caller, text: str = "") -> Answer:
        if self.for_host and not caller.is_host:
            raise InvalidInputError(f"/{self.name} needs the GM's role.")
        text = text.strip()
        if (self.needs_text and not text) or (text and not self.argument):
            raise InvalidInputError(f"Write it as: {self.usage}")
        return self.action(table, caller, text)


def command_called(name: str) -> Command:
    if found := COMMANDS.get(name.lower()):
        return found
    hint = suggestion(name, COMMANDS)
    raise NotFoundError(f"There is no /{name:.40}.{hint if '?' in hint else ''} /help lists them.")


def _listing(lines: Sequence[str], otherwise: str, gap: str = "\n") -> Answer:
    return Answer(gap.join(lines).strip() or otherwise)


def _recall(table: Table, caller: Caller, query: str) -> Answer:
    lines = readings.recalled(table.campaign, query, caller.viewers)
    return _listing([f"- {line}" for line in lines], "Nothing comes to mind.")


def _ask(table: Table, caller: Caller, question: str) -> Answer:
    if not table.campaign.architect.is_set:
        return _recall(table, caller, question)
    return _listing(readings.answer(table, question, caller.viewers), "Nothing comes to mind.")


def _recap(table: Table, caller: Caller, about: str) -> Answer:
    return _listing(readings.recap(table.campaign, about, caller.viewers), "Nothing to tell yet.")


def _sheet(table: Table, caller: Caller, name: str) -> Answer:
    lines = readings.sheet(table.campaign, name or caller.name, caller.viewers)
    return _listing(lines, f"There is no sheet for {name or caller.name} in the party ledger.")


def _ledger(table: Table, caller: Caller, name: str) -> Answer:
    return _listing(
        readings.ledger(table.campaign, name, caller.viewers), "Nothing is written yet."
    )


def _whispers(table: Table, caller: Caller, _: str) -> Answer:
    return _listing(readings.whispers(table.campaign, caller.name), "No whispers yet.", "\n\n")


def _remember(table: Table, caller: Caller, note: str) -> Answer:
    table.campaign.remember(note, by=caller.name, to=[])
    return Answer("Noted, for good." + " Only you and the GM know." * (caller.name != GM))


def _whisper(table: Table, caller: Caller, text: str) -> Answer:
    names, colon, words = text.partition(":")
    listeners = names_in(names[:1_000])
    if not colon or not listeners or not is_listener(table.campaign, listeners[0]):
        first, _, rest = text.partition(" ")
        if not colon or is_listener(table.campaign, first):
            listeners, words = names_in(first), rest
    if not listeners or not words.strip():
        raise InvalidInputError(f"Write it as: {COMMANDS['whisper'].usage}")
    for name in listeners:
        # The library's own error lists the cast, some of whom the caller may not have met.
        if not is_listener(table.campaign, name):
            hint = suggestion(name, [GM, *table.campaign.present()])
            raise NotFoundError(f'No one here is called "{name:.60}".{hint}')
    return Answer(said=table.say(caller.name, words.strip(), to=listeners), plays=True)


def _roll(table: Table, caller: Caller, request: str) -> Answer:
    return Answer(said=table.roll(caller.name, request), plays=True)


def _ooc(table: Table, caller: Caller, text: str) -> Answer:
    return Answer(said=table.say(caller.name, text, ooc=True), plays=True)


def _go(table: Table, caller: Caller, _: str) -> Answer:
    table.go_on()
    return Answer(plays=True)


def _retry(table: Table, caller: Caller, note: str) -> Answer:
    return Answer(dropped=table.retry(note), plays=True)


def _rewind(table: Table, caller: Caller, count: str) -> Answer:
    if not re.fullmatch(r"|[1-9][0-9]{0,5}", count):
        raise InvalidInputError("Say how many exchanges to take back, such as /rewind 2.")
    exchanges = int(count or 1)
    return Answer(f"Took back {counted(exchanges, 'exchange')}.", dropped=table.rewind(exchanges))


def _stop(table: Table, caller: Caller, limit: str) -> Answer:
    dropped = table.stop(limit)
    kept = f' From now on the story keeps clear of this: "{limit}"' * bool(limit)
    taken = ", and the last exchange is taken back" * bool(dropped)
    return Answer(f"Stopped{taken}.{kept}", dropped=dropped)


def _rule(table: Table, caller: Caller, text: str) -> Answer:
    rule = table.campaign.memory.rule(text, by=caller.name)
    if rule.status == "candidate":
        return Answer(
            "That goes against an earlier rule, so it waits. To put it in that one's place, run: "
            f'talekeeper thread confirm "{table.campaign.name}" {rule.id}'
        )
    return Answer(f'From now on this holds: "{text}"')


def _ruling(table: Table, caller: Caller, text: str) -> Answer:
    verdict, _, new_rule = text.partition(" ")
    verdict, new_rule, clash = verdict.lower(), new_rule.strip(), table.clash
    if verdict not in ("keep", "allow", "change") or (verdict == "change") != bool(new_rule):
        raise InvalidInputError(RULINGS)
    if verdict == "keep":
        table.keep_rule()
        return Answer("The rule holds.", plays=True)
    if clash and not caller.is_host and caller.name != clash.rule.by:
        raise InvalidInputError("Only the player who set the rule, or the GM's role, can bend it.")
    table.allow_draft(new_rule)
    return Answer(f'The rule is now: "{new_rule}"' if new_rule else "Just this once.", plays=True)


def _feedback(kind: str, table: Table, caller: Caller, text: str) -> Answer:
    ledgers = table.campaign.ledgers
    try:
        meaning, trouble = ledgers.get_feedback_interpretation(kind, text), ""
    except ModelError as error:
        meaning, trouble = "", f" It is kept in your own words. {error}"
    ledgers.record_feedback(kind, caller.name, text, meaning)
    return Answer(f"Thank you. That counts from the next reply.{trouble}")


def _seat(table: Table, caller: Caller, text: str) -> Answer:
    name, _, description = text.partition(":")
    return Answer(f"A model now plays {table.seat(name, model=True, description=description)}.")


def _scene(table: Table, caller: Caller, text: str) -> Answer:
    place, _, names = text.partition(":")
    present = [table.campaign.cast[name].name for name in names_in(names)]
    table.campaign.scene(place=place.strip() or None, present=present or None)
    return Answer(f"A new scene, with {', '.join(table.campaign.present()) or 'no one'}.")


def _end(table: Table, caller: Caller, _: str) -> Answer:
    is_gm_alone = caller.viewers == [GM]  # All see this answer, and the GM's recap holds secrets.
    lines = [] if is_gm_alone else readings.recap(table.campaign, "", caller.viewers)
    return Answer(
        "\n".join([f"Session {table.campaign.end_session()} is over.", *lines]), ends=True
    )


_ALL, _ASKED = Seen.BY_ALL, Seen.AS_ASKED
COMMANDS = {
    command.name: command
    for command in (
        Command("recall", "WORDS", "Search what you know", _recall, _ASKED),
        Command("ask", "QUESTION", "Have a question answered from what you know", _ask, _ASKED),
        Command("recap", "[NAME]", "The story so far, or of a person or place", _recap, _ASKED),
        Command("sheet", "[NAME]", "A character sheet", _sheet, _ASKED),
        Command("ledger", "[NAME]", "List the ledgers, or read one", _ledger, _ASKED),
        Command("remember", "NOTE", "Keep a private note for good", _remember),
        Command("whisper", "NAME: WORDS", "Speak in private to characters or the GM", _whisper),
        Command("whispers", "", "Your latest whispers", _whispers),
        Command("roll", "DICE", "Roll dice, such as 2d6+3 to climb", _roll, _ALL),
        Command("ooc", "WORDS", "Speak out of character", _ooc, _ALL),
        Command("go", "", "Let the story go on without you", _go, _ALL),
        Command("star", "WORDS", "Say what you loved", partial(_feedback, "star")),
        Command("wish", "WORDS", "Say what you want more of", partial(_feedback, "wish")),
        Command("rule", "RULE", "Set a rule of the world", _rule, _ALL),
        Command("ruling", "VERDICT", "Settle a clash: keep, allow or change", _ruling, _ALL),
        Command("stop", "[LIMIT]", "Safety stop: rewind, and keep a limit for good", _stop),
        Command("retry", "[NOTE]", "Have the last reply written again", _retry, _ALL, True),
        Command("rewind", "[COUNT]", "Take back the last exchanges", _rewind, _ALL, True),
        Command("seat", "NAME: ABOUT", "Have a model play a character", _seat, _ALL, True),
        Command("scene", "PLACE: NAMES", "Change the scene, and who is in it", _scene, _ALL, True),
        Command("end", "", "End the session", _end, _ALL, True),
    )
}
