"""A thread, as callers see it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from talekeeper.threads.draft import Entity
from talekeeper.threads.kinds import Band, Category, Decay, Flag, Status, Tier, Weight


@dataclass(frozen=True, slots=True)
class Thread:
    """Something worth remembering, as one viewer knows it now."""

    id: str
    category: Category
    subcategory: str | None
    summary: str
    details: str
    heat: float
    tier: Tier
    band: Band
    status: Status
    session: int
    when: str
    """How long ago it was made, as the viewer would put it."""
    at: datetime
    floor: float
    decay: Decay
    weight: Weight = Weight.MODERATE
    flags: tuple[Flag, ...] = ()
    entities: tuple[Entity, ...] = ()
    keywords: tuple[str, ...] = ()
    place: str | None = None
    by: str | None = None
    slot: str | None = None
    value: str | None = None
    turns: tuple[int, ...] = ()
    """The turns that it rests on."""
    steps: tuple[str, ...] = ()
    """What has happened to a quest or a promise since."""
    uses: int = 0
    superseded_by: str | None = None
    supersedes: tuple[str, ...] = ()
    originals: tuple[str, ...] = ()
    """For a summary, the threads that it stands for."""
    compressed_into: str | None = None
    known_to: tuple[str, ...] | None = None
    """For the GM, who knows it. None if everyone does."""
    metadata: dict[str, Any] = field(default_factory=dict)
