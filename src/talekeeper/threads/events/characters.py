"""Events that change a character, or what stands between two."""

from typing import Literal

from talekeeper.policy.heat import HeatPolicy
from talekeeper.threads.draft import ThreadDraft, slot_of
from talekeeper.threads.events.event import Event, people, sentence, standing
from talekeeper.threads.kinds import Category, Decay, Flag, Status, Weight

_STATE = Category.CHARACTER_STATE


class Level(Event, frozen=True):
    """A character reaches a level."""

    name: str
    level: int

    def draft(self, policy: HeatPolicy) -> ThreadDraft:
        return self._thread(
            _STATE,
            "level_up",
            f"{self.name} reached level {self.level}.",
            entities=people(self.name),
            slot=slot_of(self.name, "level"),
            value=str(self.level),
            flags=[Flag.FROM_SHEET],
        )


class SheetChange(Event, frozen=True):
    """A lasting change on a character's sheet: a skill, attribute, status, item or resource."""

    name: str
    what: str
    value: str | int | float
    part: Literal["skill", "attribute", "status", "equipment", "resource"] = "attribute"

    def draft(self, policy: HeatPolicy) -> ThreadDraft:
        return self._thread(
            _STATE,
            f"{self.part}_change",
            sentence(f"{self.name}'s {self.what} is {self.value}"),
            entities=people(self.name),
            slot=slot_of(self.name, self.what),
            value=str(self.value),
            flags=[Flag.FROM_SHEET],
            weight=Weight.MINOR,
        )


class PowerTier(Event, frozen=True):
    """A character moves to another tier of power. It is kept as a milestone."""

    name: str
    new_tier: str
    old_tier: str | None = None
    trigger: str | None = None
    narrative_scale_shift: str | None = None

    def draft(self, policy: HeatPolicy) -> ThreadDraft:
        text = (
            f"{self.name} went{f' from {self.old_tier}' * bool(self.old_tier)} to {self.new_tier}"
        )
        text += f" through {self.trigger}." if self.trigger else "."
        if self.narrative_scale_shift:
            text += f" Narrative scale: {self.narrative_scale_shift}."
        return self._thread(
            _STATE,
            "power_tier_change",
            text,
            entities=people(self.name),
            slot=slot_of(self.name, "power tier"),
            value=self.new_tier,
            flags=[Flag.FROM_SHEET, Flag.MILESTONE],
            heat=75,
            decay=Decay.SLOW,
        )


class OpMode(Event, frozen=True):
    """A protagonist is overpowered by design. Once set, it changes only with `consent`."""

    name: str
    enabled: bool = True
    archetype: str | None = None
    techniques: tuple[str, ...] = ()
    scale_preference: str | None = None
    consent: bool = False

    def draft(self, policy: HeatPolicy) -> ThreadDraft:
        style = ", ".join(filter(None, [self.archetype, self.scale_preference, *self.techniques]))
        value = "off" if not self.enabled else f"on ({style})" if style else "on"
        return self._thread(
            _STATE,
            "op_protagonist_mode",
            f"Overpowered protagonist mode for {self.name} is {value}.",
            entities=people(self.name),
            slot=slot_of(self.name, "overpowered mode"),
            value=value,
            flags=[Flag.IMMUTABLE, *[Flag.RETCON] * self.consent],
            heat=90,
            decay=Decay.NONE,
        )


class NarrativeScale(Event, frozen=True):
    """The scale at which a character's scenes are told. It holds its heat until it has `ended`."""

    name: str
    active_scale: str
    context_modifiers: dict[str, bool | float | str] | None = None
    effective_imbalance: float | None = None
    ended: bool = False

    def draft(self, policy: HeatPolicy) -> ThreadDraft:
        modifiers = ", ".join(self.context_modifiers or ()).replace("_", " ")
        told = "are no longer told" if self.ended else "are told"
        text = f"{self.name}'s scenes {told} at {self.active_scale} scale"
        return self._thread(
            _STATE,
            "narrative_scale_context",
            f"{text} ({modifiers})." if modifiers else f"{text}.",
            entities=people(self.name),
            slot=slot_of(self.name, "narrative scale"),
            heat=60,
            decay=Decay.NORMAL if self.ended else Decay.NONE,
        )


class Affinity(Event, frozen=True):
    """What `name` feels for `toward`, from -100 to 100. Crossing a threshold is a milestone."""

    name: str
    toward: str
    score: float
    before: float | None = None

    def draft(self, policy: HeatPolicy) -> ThreadDraft:
        now, both = standing(self.score, policy.affinity), people(self.name, self.toward)
        if self.before is not None and standing(self.before, policy.affinity) == now:
            text = (
                f"{self.name}'s affinity for {self.toward} went from {self.before:g} to "
                f"{self.score:g}."
            )
            return self._thread(
                Category.RELATIONSHIPS, "affinity_change", text, entities=both, weight=Weight.MINOR
            )
        return self._thread(
            Category.RELATIONSHIPS,
            "affinity_threshold",
            f"To {self.toward}, {self.name} is now {now}.",
            entities=both,
            slot=slot_of(self.name, f"affinity for {self.toward}"),
            value=now,
            flags=[Flag.MILESTONE],
            weight=Weight.SIGNIFICANT,
        )


class Interaction(Event, frozen=True):
    """Something that happened with someone: a favour, a quarrel, a shared danger."""

    name: str
    text: str
    others: tuple[str, ...] = ()

    def draft(self, policy: HeatPolicy) -> ThreadDraft:
        named = people(self.name, *self.others)
        return self._thread(
            Category.RELATIONSHIPS, "interaction", sentence(self.text), entities=named
        )


class Milestone(Interaction, frozen=True):
    """A turning point with someone, such as friendship, romance or enmity. It never fades."""

    def draft(self, policy: HeatPolicy) -> ThreadDraft:
        return self._thread(
            Category.RELATIONSHIPS,
            "milestone",
            sentence(self.text),
            entities=people(self.name, *self.others),
            flags=[Flag.MILESTONE],
            weight=Weight.PROFOUND,
        )


class Obligation(Event, frozen=True):
    """A promise, debt or threat that concerns `name`. It stays open until it is settled."""

    name: str
    text: str
    type: Literal["promise", "debt", "threat"] = "promise"
    by: str | None = None

    def draft(self, policy: HeatPolicy) -> ThreadDraft:
        return self._thread(
            Category.CONSEQUENCES if self.type == "threat" else Category.RELATIONSHIPS,
            self.type,
            sentence(self.text),
            entities=people(self.name),
            status=Status.OPEN,
            by=self.by,
        )
