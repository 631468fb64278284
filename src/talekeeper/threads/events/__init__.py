"""What a host game reports. Each kind of event knows the thread that it becomes."""

import math
from collections.abc import Mapping

import msgspec

from talekeeper.errors import InvalidInputError, suggestion
from talekeeper.policy.heat import HeatPolicy
from talekeeper.threads.draft import ThreadDraft, checked_draft
from talekeeper.threads.events import characters, style, world
from talekeeper.threads.events.event import Event

__all__ = ["EVENTS", "Event", "event_draft"]

EVENTS: dict[str, type[Event]] = {
    "foundation": world.Foundation,
    "level": characters.Level,
    "sheet": characters.SheetChange,
    "power_tier": characters.PowerTier,
    "op_mode": characters.OpMode,
    "narrative_scale": characters.NarrativeScale,
    "interaction": characters.Interaction,
    "affinity": characters.Affinity,
    "milestone": characters.Milestone,
    "obligation": characters.Obligation,
    "quest": world.Quest,
    "fact": world.Fact,
    "world": world.WorldEvent,
    "death": world.Death,
    "consequence": world.Consequence,
    "reputation": world.Reputation,
    "faction": world.Faction,
    "profile": style.Profile,
    "scaffolding": style.Scaffolding,
}


def event_kind(name: str) -> type[Event]:
    if kind := EVENTS.get(str(name).strip().lower().replace("-", "_")):
        return kind
    raise InvalidInputError(f'"{name}" is not a kind of event.{suggestion(str(name), EVENTS)}')


def event_draft(name: str, fields: Mapping[str, object], policy: HeatPolicy) -> ThreadDraft:
    """Text is taken for a number or a truth value where the field needs one."""
    kind = event_kind(name)
    for field in fields.keys() - kind.__struct_fields__:
        hint = suggestion(field, kind.__struct_fields__)
        raise InvalidInputError(f'A {name} event has no field "{field}".{hint}')
    try:
        event = msgspec.convert(fields, kind, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InvalidInputError(f"That is not a valid {name} event: {error}.") from None
    for field in (each.name for each in msgspec.structs.fields(kind) if each.required):
        if not str(getattr(event, field)).strip():
            raise InvalidInputError(f'The "{field}" of a {name} event cannot be blank.')
    for field, value in msgspec.structs.asdict(event).items():
        if isinstance(value, float) and not math.isfinite(value):
            raise InvalidInputError(f'The "{field}" of a {name} event must be a finite number.')
    return checked_draft(event.draft(policy))
