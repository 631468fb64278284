"""Heat, as pure functions. They take arrays, so one call serves every thread or every session."""

from typing import NamedTuple

import numpy as np

from talekeeper.column import Floats, Mask
from talekeeper.policy.heat import HeatPolicy
from talekeeper.threads.draft import ThreadDraft
from talekeeper.threads.kinds import Category, Decay, Flag, Status, Subcategory, Weight

HOTTEST = 100.0

_DECAY = {
    Category.CORE: Decay.NONE,
    Category.CHARACTER_STATE: Decay.NORMAL,
    Category.RELATIONSHIPS: Decay.SLOW,
    Category.QUESTS: Decay.NORMAL,
    Category.WORLD_EVENTS: Decay.SLOW,
    Category.CONSEQUENCES: Decay.FAST,
    Category.NARRATIVE_STYLE: Decay.MODERATE,
    Category.FACTION_DYNAMICS: Decay.SLOW,
}
_HOLDS_ITS_HEAT = frozenset({Flag.IMMUTABLE, Flag.IRREVERSIBLE, Flag.MILESTONE})
_WEIGHT = {weight: rank / (len(Weight) - 1) for rank, weight in enumerate(Weight)}


class Profile(NamedTuple):
    """All that a thread itself gives to its heat."""

    start: float
    floor: float
    per_session: float
    per_turn: float
    plot_critical: float
    recent: float
    once_ended: float
    """Points lost each session after it is closed, superseded, contradicted or dismissed."""
    pinned: float


class Moment(NamedTuple):
    """Where threads stand in time and in the scene."""

    age: Floats
    idle: Floats
    """Sessions without use, up to now or to its end."""
    idle_turns: Floats
    ended_for: Floats
    holds: Mask
    referenced: Mask
    present: Mask
    same_place: Mask


def decay_of(draft: ThreadDraft) -> Decay:
    return draft.decay or _DECAY[draft.category]


def profile_of(draft: ThreadDraft, status: Status, policy: HeatPolicy) -> Profile:
    """A stated heat already includes the boosts of creation, so it gets none on top."""
    low, high = getattr(policy.starting, draft.category)
    base = low + (high - low) * _WEIGHT[draft.weight] if draft.heat is None else draft.heat
    boosted = draft.heat is None and draft.category != Category.CORE
    floor = _floor(draft, base, policy)
    rate = _rate(draft, base, policy)
    return Profile(
        start=base + policy.player_initiated * (boosted and Flag.PLAYER_INITIATED in draft.flags),
        floor=floor,
        per_session=rate,
        per_turn=draft.per_turn or 0,
        plot_critical=policy.plot_critical * (boosted and Flag.PLOT_CRITICAL in draft.flags),
        recent=policy.recent * boosted,
        once_ended=_rate_once_ended(status, rate, policy),
        pinned=HOTTEST * (Flag.PINNED in draft.flags),
    )


def _floor(draft: ThreadDraft, base: float, policy: HeatPolicy) -> float:
    if draft.floor is not None:
        return max(draft.floor, policy.least)
    if draft.status == Status.CANDIDATE:
        return policy.least
    if draft.category == Category.CORE or not _HOLDS_ITS_HEAT.isdisjoint(draft.flags):
        return base
    if Flag.PLAYER_INITIATED in draft.flags:
        return policy.note_floor
    if draft.status == Status.OPEN and draft.subcategory != Subcategory.THREAT:
        return base
    if Flag.PLOT_CRITICAL in draft.flags and draft.heat is not None:
        return min(base, policy.plot_critical)
    return policy.least


def _rate(draft: ThreadDraft, base: float, policy: HeatPolicy) -> float:
    decay = decay_of(draft)
    if draft.per_session is not None:
        return draft.per_session
    if decay == Decay.NONE:
        return 0
    if policy.decay == "decimal":
        return policy.decimal_hot if base >= 70 else policy.decimal_cold
    return float(getattr(policy, decay))


def _rate_once_ended(status: Status, rate: float, policy: HeatPolicy) -> float:
    if policy.decay == "decimal":
        return 2 * (rate or policy.decimal_hot)
    rates = {
        Status.CLOSED: policy.fast,
        Status.SUPERSEDED: policy.superseded,
        Status.CONTRADICTED: policy.contradicted,
        Status.IRRELEVANT: policy.irrelevant,
    }
    return max(rate, rates.get(status, 0))


def heat_parts(profiles: Floats, moment: Moment, policy: HeatPolicy) -> dict[str, Floats]:
    """The points that add up to heat. `profiles` has a row for each field of `Profile`.

    Cooling is computed from the last use each time, so replaying a session never cools twice.
    """
    start, floor, per_session, per_turn, critical, recent, once_ended, _ = profiles
    cooled = np.maximum(floor, start - per_session * moment.idle - per_turn * moment.idle_turns)
    fading = np.maximum(0, 1 - moment.age / max(policy.recent_sessions, 1))
    return {
        "starting heat": start,
        "cooling": cooled - start,
        "cooling since it ended": -once_ended * moment.ended_for,
        "recently made": recent * fading * moment.holds,
        "plot-critical": critical * moment.holds,
        "referred to this session": np.float32(policy.referenced) * moment.referenced,
        "someone in it is present": np.float32(policy.present) * moment.present,
        "back in its place": np.float32(policy.same_place) * moment.same_place,
    }


def heat_of(profiles: Floats, moment: Moment, policy: HeatPolicy) -> Floats:
    *own, present, same_place = heat_parts(profiles, moment, policy).values()
    total = np.maximum(sum(own[1:], own[0]), policy.least) + present + same_place
    return np.asarray(np.minimum(np.maximum(total, profiles[-1]), HOTTEST))
