"""The policy's numbers for heat."""

from typing import Literal

import msgspec

Range = tuple[float, float]


class StartingHeat(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """For each category, the heat of a trivial thread and of a profound one."""

    core: Range = (100, 100)
    character_state: Range = (40, 80)
    relationships: Range = (30, 70)
    quests: Range = (50, 90)
    world_events: Range = (40, 95)
    consequences: Range = (20, 60)
    narrative_style: Range = (40, 90)
    faction_dynamics: Range = (40, 80)


class HeatPolicy(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    starting: StartingHeat = StartingHeat()

    decay: Literal["points", "decimal"] = "points"
    """Whether threads cool by the points below, or by the far slower decimal rates."""
    slow: float = 2
    moderate: float = 5
    normal: float = 5
    fast: float = 10
    superseded: float = 5
    contradicted: float = 10
    irrelevant: float = 20
    decimal_hot: float = 0.02
    decimal_cold: float = 0.05

    least: float = 0.1
    note_heat: float = 90
    note_floor: float = 50
    feedback_heat: float = 90
    feedback_per_turn: float = 1

    referenced: float = 15
    player_initiated: float = 25
    plot_critical: float = 30
    recent: float = 20
    recent_sessions: int = 3
    present: float = 10
    same_place: float = 10

    always_loaded: float = 90
    style_applies_above: float = 60
    fewest_retrieved: int = 5
    most_retrieved: int = 10
    dormant_turns: int = 20
    """How long an open promise lies unmentioned before it is offered as a callback."""

    compress_below: float = 20
    compress_after: int = 5
    compress_on_command_below: float = 30
    never_compress_before: int = 3
    crowded: int = 100
    smallest_group: int = 3
    largest_group: int = 10

    reputation: tuple[tuple[float, str], ...] = (
        (-700, "Hated"),
        (-300, "Disliked"),
        (0, "Neutral"),
        (300, "Liked"),
        (700, "Honored"),
    )
    """Each standing holds from its number outwards, away from zero."""
    affinity: tuple[tuple[float, str], ...] = (
        (-60, "an enemy"),
        (-30, "hostile"),
        (0, "neutral"),
        (30, "friendly"),
        (60, "a trusted ally"),
        (90, "devoted"),
    )
