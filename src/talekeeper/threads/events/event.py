"""What every event shares."""

from typing import Any

import msgspec

from talekeeper.policy.heat import HeatPolicy
from talekeeper.threads.draft import Entity, ThreadDraft, summarised
from talekeeper.threads.kinds import Category, EntityKind, Flag, Weight


class Event(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """`details` says more about any event."""

    details: str = ""
    weight: Weight | None = None
    plot_critical: bool = False

    def draft(self, policy: HeatPolicy) -> ThreadDraft:
        raise NotImplementedError

    def _thread(
        self, category: Category, subcategory: str, text: str, **fields: Any
    ) -> ThreadDraft:
        own = [name for name in self.__struct_fields__ if name not in Event.__struct_fields__]
        given = {name: value for name in own if (value := getattr(self, name)) not in (None, "")}
        flags = (*fields.pop("flags", ()), *[Flag.PLOT_CRITICAL] * self.plot_critical)
        weight = fields.pop("weight", Weight.MODERATE)
        return ThreadDraft(
            category=category,
            subcategory=subcategory,
            summary=summarised(text),
            details=f"{text} {self.details}".strip(),
            weight=self.weight or weight,
            flags=tuple(dict.fromkeys(flags)),
            metadata=given | fields.pop("metadata", {}),
            **fields,
        )


def entities(kind: EntityKind, *names: str | None) -> tuple[Entity, ...]:
    return tuple(Entity(name, kind) for name in names if name)


def people(*names: str | None) -> tuple[Entity, ...]:
    return entities(EntityKind.PERSON, *names)


def standing(score: float, thresholds: tuple[tuple[float, str], ...]) -> str:
    """The furthest threshold from zero that a score has reached."""
    reached = (each for each in thresholds if min(0, score) <= each[0] <= max(0, score))
    return max(reached, key=lambda each: abs(each[0]), default=(0, "neutral"))[1]


def sentence(text: str) -> str:
    return text if text.rstrip().endswith((".", "!", "?", '"', "…", "。")) else f"{text.rstrip()}."
