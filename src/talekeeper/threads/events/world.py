"""Events in the world: facts, quests, deaths, consequences and factions."""

from typing import Literal

from talekeeper.errors import InvalidInputError
from talekeeper.policy.heat import HeatPolicy
from talekeeper.threads.draft import ThreadDraft, slot_of
from talekeeper.threads.events.event import Event, entities, people, sentence, standing
from talekeeper.threads.kinds import Category, EntityKind, Flag, Status, Subcategory, Weight

_OWN_CATEGORY = {"spouse": Category.RELATIONSHIPS, "holder": Category.CHARACTER_STATE}
_FACTION_NEWS = {
    "founded": "{faction} was founded.",
    "dissolved": "{faction} was dissolved.",
    "war": "{faction} and {other} are at war.",
    "alliance": "{faction} and {other} are allied.",
    "peace": "{faction} and {other} are at peace.",
    "gained": "{faction} gained control of {place}.",
    "lost": "{faction} lost control of {place}.",
    "leader": "{name} now leads {faction}.",
    "rank": "{name} is now {rank} in {faction}.",
}


class Foundation(Event, frozen=True):
    """A part of the premise, which never cools or changes."""

    text: str
    type: Literal["origin", "unique_ability", "world_foundation"] = "world_foundation"
    name: str | None = None

    def draft(self, policy: HeatPolicy) -> ThreadDraft:
        return self._thread(
            Category.CORE,
            self.type,
            self.text,
            entities=people(self.name),
            flags=[Flag.IMMUTABLE],
            weight=Weight.PROFOUND,
        )


class Fact(Event, frozen=True):
    """Something that has one value at a time, such as a spouse or the holder of a sword."""

    subject: str
    attribute: str
    value: str | int | float
    text: str | None = None

    def draft(self, policy: HeatPolicy) -> ThreadDraft:
        slot, value = slot_of(self.subject, self.attribute), str(self.value)
        attribute = slot.rpartition(": ")[2]
        kind = EntityKind.ITEM if attribute == "holder" else EntityKind.PERSON
        return self._thread(
            _OWN_CATEGORY.get(attribute, Category.WORLD_EVENTS),
            "fact",
            sentence(self.text or f"The {self.attribute} of {self.subject} is {value}"),
            entities=entities(kind, self.subject) + people(value if value[:1].isupper() else None),
            slot=slot,
            value=value,
        )


class Quest(Event, frozen=True):
    """A step of a quest. All its steps make one thread, however its name is spelt."""

    name: str
    step: Literal["accepted", "updated", "objective", "completed", "failed", "abandoned"] = (
        "accepted"
    )
    giver: str | None = None
    place: str | None = None

    def draft(self, policy: HeatPolicy) -> ThreadDraft:
        said = "objective met" if self.step == "objective" else self.step
        return self._thread(
            Category.QUESTS,
            Subcategory.QUEST,
            sentence(f"Quest {said}: {self.name}"),
            entities=entities(EntityKind.QUEST, self.name) + people(self.giver),
            status=Status.OPEN
            if self.step in ("accepted", "updated", "objective")
            else Status.CLOSED,
            place=self.place,
        )


class WorldEvent(Event, frozen=True):
    """A change in the world. A global one is known to all, and is never compressed."""

    text: str
    scope: Literal["local", "regional", "global"] = "local"
    irreversible: bool = False
    place: str | None = None
    people: tuple[str, ...] = ()
    items: tuple[str, ...] = ()

    def draft(self, policy: HeatPolicy) -> ThreadDraft:
        weights = {"local": Weight.MINOR, "regional": Weight.MODERATE, "global": Weight.PROFOUND}
        named = entities(EntityKind.PLACE, self.place) + people(*self.people)
        return self._thread(
            Category.WORLD_EVENTS,
            f"{self.scope}_event",
            sentence(self.text),
            entities=named + entities(EntityKind.ITEM, *self.items),
            place=self.place,
            flags=[Flag.MAJOR] * (self.scope == "global") + [Flag.IRREVERSIBLE] * self.irreversible,
            weight=weights[self.scope],
        )


class Death(Event, frozen=True):
    """Someone dies, or with `revived` lives again."""

    name: str
    revived: bool = False

    def draft(self, policy: HeatPolicy) -> ThreadDraft:
        return self._thread(
            Category.WORLD_EVENTS,
            Subcategory.REVIVAL if self.revived else Subcategory.DEATH,
            f"{self.name} is {'alive again' if self.revived else 'dead'}.",
            entities=people(self.name),
            slot=slot_of(self.name, "life"),
            value="alive" if self.revived else "dead",
            flags=[Flag.IRREVERSIBLE],
        )


class Consequence(Event, frozen=True):
    """What has come of something that the players did. It fades fast unless it comes up."""

    text: str
    action: str | None = None
    scope: Literal["personal", "local", "regional", "global"] = "local"
    place: str | None = None
    people: tuple[str, ...] = ()

    def draft(self, policy: HeatPolicy) -> ThreadDraft:
        cause = f" Cause: {sentence(self.action)}" if self.action else ""
        return self._thread(
            Category.CONSEQUENCES,
            "ripple",
            sentence(self.text) + cause,
            entities=people(*self.people) + entities(EntityKind.PLACE, self.place),
            place=self.place,
            flags=[Flag.MAJOR] * (self.scope == "global"),
        )


class Reputation(Event, frozen=True):
    """A faction's regard for `name`. Crossing a threshold is plot-critical."""

    faction: str
    score: float
    before: float | None = None
    name: str = "The party"

    def draft(self, policy: HeatPolicy) -> ThreadDraft:
        now, named = (
            standing(self.score, policy.reputation),
            entities(EntityKind.FACTION, self.faction),
        )
        moved = "is" if self.before is None else f"went from {self.before:g} to"
        figures = f"reputation with {self.faction} {moved} {self.score:g}."
        if self.before is not None and standing(self.before, policy.reputation) == now:
            return self._thread(
                Category.FACTION_DYNAMICS,
                "reputation_change",
                f"{self.name}'s {figures}",
                entities=named,
                weight=Weight.TRIVIAL,
            )
        return self._thread(
            Category.FACTION_DYNAMICS,
            "reputation_tier",
            f"{self.name} reached '{now}' with {self.faction}. Their {figures}",
            entities=named,
            slot=slot_of(self.faction, f"regard for {self.name}"),
            value=now,
            flags=[Flag.PLOT_CRITICAL],
            heat=75,
            floor=70,
        )


class Faction(Event, frozen=True):
    """A change in a faction. It needs `other`, `place`, `name` or `rank` where the change does."""

    faction: str
    change: Literal[
        "founded", "dissolved", "war", "alliance", "peace", "gained", "lost", "leader", "rank"
    ]
    other: str | None = None
    place: str | None = None
    name: str | None = None
    rank: str | None = None

    def draft(self, policy: HeatPolicy) -> ThreadDraft:
        news = _FACTION_NEWS[self.change]
        fields = {
            name: getattr(self, name) for name in ("faction", "other", "place", "name", "rank")
        }
        for name in (name for name, value in fields.items() if f"{{{name}}}" in news and not value):
            raise InvalidInputError(f'The faction change "{self.change}" needs "{name}".')
        slot, value = self._state()
        is_war, is_major = self.change == "war", self.change in ("war", "leader", "dissolved")
        return self._thread(
            Category.FACTION_DYNAMICS,
            f"faction_{self.change}",
            news.format(**fields),
            entities=entities(EntityKind.FACTION, self.faction, self.other) + people(self.name),
            place=self.place,
            slot=slot,
            value=value,
            flags=[Flag.MAJOR, Flag.IRREVERSIBLE] if is_war else [Flag.MAJOR] * is_major,
            **({"heat": 90, "floor": 85} if is_war else {}),
        )

    def _state(self) -> tuple[str, str | None]:
        if self.change in ("war", "alliance", "peace"):
            pair = sorted(slot_of(each or "", "")[:-2] for each in (self.faction, self.other))
            return slot_of(" and ".join(pair), "relations"), self.change
        if self.change in ("gained", "lost"):
            owner = self.faction if self.change == "gained" else f"not {self.faction}"
            return slot_of(self.place or "", "control"), owner
        if self.change == "rank":
            return slot_of(self.name or "", f"rank in {self.faction}"), self.rank
        if self.change == "leader":
            return slot_of(self.faction, "leader"), self.name
        return slot_of(self.faction, "existence"), self.change
