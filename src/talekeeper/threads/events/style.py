"""Events that change how the story is told."""

from talekeeper.policy.heat import HeatPolicy
from talekeeper.threads.draft import ThreadDraft, slot_of
from talekeeper.threads.events.event import Event, sentence
from talekeeper.threads.kinds import Category, Subcategory

Setting = bool | int | float | str


class Profile(Event, frozen=True):
    """A scale of the narration moves, such as comedy_vs_drama, or a trope is switched."""

    scale_changed: str
    new_value: Setting
    old_value: Setting | None = None
    reason: str | None = None

    def draft(self, policy: HeatPolicy) -> ThreadDraft:
        old, new = self.old_value, self.new_value
        heat = 75.0
        if isinstance(old, int | float) and isinstance(new, int | float) and type(new) is not bool:
            heat = min(90, max(70, 50 + 10 * abs(new - old)))
        return self._thread(
            Category.NARRATIVE_STYLE,
            Subcategory.PROFILE_ADJUSTMENT,
            _changed(self.scale_changed, old, new, self.reason),
            slot=slot_of("style", self.scale_changed),
            heat=heat,
            metadata={"applied": True},
        )


class Scaffolding(Event, frozen=True):
    """The game's machinery changes, such as its model of experience."""

    component: str
    new_value: Setting
    old_value: Setting | None = None
    reason: str | None = None
    cascades: tuple[str, ...] = ()

    def draft(self, policy: HeatPolicy) -> ThreadDraft:
        return self._thread(
            Category.NARRATIVE_STYLE,
            Subcategory.SCAFFOLDING_UPDATE,
            _changed(self.component, self.old_value, self.new_value, self.reason),
            slot=slot_of("scaffolding", self.component),
            heat=80,
            per_session=3,
        )


def _changed(name: str, old: Setting | None, new: Setting, reason: str | None) -> str:
    before, after = (("off", "on")[v] if isinstance(v, bool) else v for v in (old, new))
    text = f"{name.replace('_', ' ').capitalize()} is now {after}"
    text += "" if old is None else f" (it was {before})"
    return sentence(f"{text}: {reason}" if reason else text)
