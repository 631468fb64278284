"""A campaign as one caller may use it.

The library trusts its caller: its errors suggest names, its keys are shared, and its writes answer
as the GM would see them. Whatever a player sends that could draw on those goes through here.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, Self
from urllib.parse import quote

import numpy as np

from talekeeper.campaign import Campaign
from talekeeper.cast.entries import GM
from talekeeper.cast.perspective import Turn
from talekeeper.cast.roster import Character
from talekeeper.errors import ConflictError, NotFoundError, suggestion
from talekeeper.inputs import checked_key, checked_name, checked_names, folded
from talekeeper.policy.trends import ProfileName
from talekeeper.server.access import Caller
from talekeeper.server.errors import ForbiddenError
from talekeeper.threads.thread import Thread
from talekeeper.trends.subjects import Subject, find_consent, is_own

Kept = Literal["note", "rule", "limit", "feedback", "star", "wish"]


@dataclass(frozen=True)
class Seat:
    """`viewer` is whom to read as: a player's own character, or anyone that the GM asks for."""

    caller: Caller
    campaign: Campaign
    viewer: str

    @classmethod
    def of(
        cls, caller: Caller, name: str, viewer: str | None = None, branch: str | None = None
    ) -> Self:
        campaign = caller.open(name, branch=branch)
        if not caller.is_gm and caller.viewer not in campaign.cast:
            raise ForbiddenError(f"{caller.viewer} is not in the story that is being played.")
        return cls(caller, campaign, caller.acting_as(campaign, viewer))

    def viewing_as(self, viewer: str | None) -> Self:
        return replace(self, viewer=self.caller.acting_as(self.campaign, viewer))

    def cast(self) -> list[Character]:
        """A character knows themselves, and those they have met but not who plays them."""
        with self.campaign.viewing(self.viewer) as perspective:
            me = perspective.viewer
            if me.is_gm:
                return perspective.roster.characters
            others = (each for each in perspective.acquaintances if each != me and not each.is_gm)
            return [me, *(Character(each.name, each.aliases) for each in others)]

    def add(
        self,
        text: str,
        *,
        speaker: str | None = None,
        to: Sequence[str] | None = None,
        key: str | None = None,
        ooc: bool = False,
        at: datetime | str | None = None,
        session: int | None = None,
    ) -> Turn:
        campaign = self.campaign
        speaker = self.caller.acting_as(campaign, speaker)
        if self.caller.is_gm:
            return campaign.add(speaker, text, to=to, key=key, ooc=ooc, at=at, session=session)
        if at is not None or session is not None:
            self.caller.require_gm("set a turn's time or session, since they age all memory")
        # In the shared space of keys, a clash would reveal a secret turn, or block the GM's next.
        key = None if key is None else f"{quote(speaker, safe='')}/{checked_key(key)}"
        with campaign.transaction():  # So that no one changes the scene after it is checked.
            to = self._listeners(to)
            if to is None:
                self._require_on_stage()
            return campaign.turn(campaign.add(speaker, text, to=to, key=key, ooc=ooc).id, speaker)

    def keep(
        self, kind: Kept, text: str, *, by: str | None = None, to: Sequence[str] | None = None
    ) -> Thread:
        """Keep a note, a rule of the world, a safety limit or feedback."""
        campaign, memory = self.campaign, self.campaign.memory
        by, to = self.caller.acting_as(campaign, by), self._listeners(to)
        if kind == "rule" and to is not None:
            raise ConflictError("A rule holds for everyone. Keep a secret as a note instead.")
        with campaign.writing() as story:
            match kind:
                case "note":
                    thread = campaign.remember(text, by, to=to)
                case "rule":
                    thread = memory.rule(text, by=by)
                case "limit":
                    thread = memory.limit(text, by=by, to=to)
                case _:
                    named = None if kind == "feedback" else kind
                    thread = memory.feedback(text, by=by, kind=named, to=to)
            # To the GM it may be a repeat of a secret, so a player gets it by its own entry.
            return thread if self.caller.is_gm else campaign.thread(str(story.branch.path.head), by)

    def own_subject(self, name: str) -> str:
        """Someone whose trends the caller may change. Anyone else is refused, opted in or not."""
        if self.caller.is_gm:
            return name
        with self.campaign.reading() as story:
            me = story.roster.character(self.caller.viewer)
            if folded(checked_name(name)) in (folded(me.name), folded(me.player or me.name)):
                held = find_consent(story.journal, story.roster, name)
                if held is None or is_own(held, me, story.roster):
                    return name
        raise ForbiddenError(f"This token changes only the trends of {me.name} and their player.")

    def enable_trends(
        self,
        name: str,
        *,
        in_brief: bool | None = None,
        companion: bool | None = None,
        profile: ProfileName | None = None,
        character: bool | None = None,
    ) -> Subject:
        name = self.own_subject(name)
        if not self.caller.is_gm:
            me = self.campaign.cast[self.caller.viewer]
            if me.player or me.model:  # Else a character's name could opt in a real namesake.
                character = folded(name) != folded(me.player or "")
        return self.campaign.trends.enable(
            name, in_brief=in_brief, companion=companion, profile=profile, character=character
        )

    def _listeners(self, to: Sequence[str] | None) -> Sequence[str] | None:
        """To a player, someone they have not met is the same as no one."""
        if self.caller.is_gm or not to:
            return to
        cast, groups = self.cast(), self.campaign.cast.groups()
        theirs = (group for group, members in groups.items() if cast[0].name in members)
        met = (name for each in cast for name in (each.name, *each.aliases))
        known = {folded(name): name for name in (GM, *met, *theirs)}
        for name in checked_names(to):
            if folded(name) not in known:
                hint = suggestion(name, known.values())
                raise NotFoundError(f'{self.viewer} knows no one called "{name}".{hint}')
        return to

    def _require_on_stage(self) -> None:
        """Speaking aloud brings a character in, and so would let a player listen to any scene."""
        with self.campaign.reading() as story:
            me, end = story.roster.character(self.viewer), np.array([len(story.journal.entries)])
            if not story.audiences.present(me, end)[0]:
                raise ConflictError(
                    f"{me.name} is not in the scene, and only the GM brings people in. "
                    'Send it with "to": [] to tell the GM alone.'
                )
