"""The first parameter of every route: who may call it, and what it is then handed."""

from typing import Annotated

from fastapi import Depends, Path, Query

from talekeeper.campaign import Campaign
from talekeeper.library import Library
from talekeeper.server.access import Asking
from talekeeper.server.seat import Seat

CampaignName = Annotated[str, Path(description="Percent-encoded whole: a/b is a%2Fb.")]
Branch = Annotated[str | None, Query(description="Default: the branch last written to.")]
Viewer = Annotated[str | None, Query(description="Whose knowledge to use. Default: the token's.")]


def _library(caller: Asking) -> Library:
    caller.require_owner("do this")
    return caller.library


def _campaign(caller: Asking, campaign: CampaignName, branch: Branch = None) -> Campaign:
    # Before anything is looked up, so that the refusal is the same whatever exists.
    caller.require_gm("do this")
    return caller.open(campaign, branch=branch)


def _own_seat(caller: Asking, campaign: CampaignName, branch: Branch = None) -> Seat:
    return Seat.of(caller, campaign, None, branch)


def _seat(
    caller: Asking, campaign: CampaignName, viewer: Viewer = None, branch: Branch = None
) -> Seat:
    return Seat.of(caller, campaign, viewer, branch)


def _gms_seat(
    caller: Asking, campaign: CampaignName, viewer: Viewer = None, branch: Branch = None
) -> Seat:
    caller.require_gm("do this")
    return Seat.of(caller, campaign, viewer, branch)


AsOwner = Annotated[Library, Depends(_library)]
AsGM = Annotated[Campaign, Depends(_campaign)]
AsGMForViewer = Annotated[Seat, Depends(_gms_seat)]
AsPlayer = Annotated[Seat, Depends(_own_seat)]
"""For writes that a player may make. All that they send must go through the seat."""
AsViewer = Annotated[Seat, Depends(_seat)]
"""For reads. Every call on the campaign must be given the seat's viewer."""

ROLES: dict[object, str] = {
    AsOwner: "owner",
    AsGM: "gm",
    AsGMForViewer: "gm",
    AsPlayer: "player",
    AsViewer: "player",
    Asking: "player",
}
