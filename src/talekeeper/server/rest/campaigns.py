"""The store: its campaigns and tokens."""

from dataclasses import dataclass
from typing import Literal

from talekeeper.cast.entries import GM
from talekeeper.errors import ConflictError
from talekeeper.journal.failures import Failure
from talekeeper.journal.tokens import Grant
from talekeeper.language.words import language_named
from talekeeper.server.access import Asking
from talekeeper.server.rest.callers import AsGM, AsOwner, AsViewer, CampaignName
from talekeeper.server.rest.operations import Routes
from talekeeper.server.rest.paging import Page, Paging
from talekeeper.server.rest.reading_requests import Body, Name

routes = Routes("Campaigns", prefix="")


class NewCampaign(Body, frozen=True):
    """`language` is a name or a two-letter code, by which words are stemmed."""

    name: Name
    language: Name | None = None


class NewName(Body, frozen=True):
    name: Name


class Language(Body, frozen=True):
    language: Name


class NextChapter(Body, frozen=True):
    campaign: Name


class NewToken(Body, frozen=True):
    """With no campaign, it opens the whole store."""

    campaign: Name | None = None
    viewer: Name = GM


@dataclass(frozen=True)
class Me:
    role: Literal["owner", "gm", "player"]
    campaign: str | None
    viewer: str


@dataclass(frozen=True)
class Named:
    name: str


@dataclass(frozen=True)
class Overview:
    """A campaign as one viewer knows it. Only the GM is told the branch."""

    name: str
    viewer: str
    branch: str | None
    turns: int
    session: int
    language: str


@dataclass(frozen=True)
class Chained:
    turns: int


@dataclass(frozen=True)
class Token:
    token: str


@routes("GET", "/me")
def get_me(caller: Asking) -> Me:
    """Say what this token opens."""
    if caller.is_owner:
        return Me("owner", None, caller.viewer)
    return Me("gm" if caller.is_gm else "player", caller.campaign, caller.viewer)


@routes("GET", "/campaigns")
def list_campaigns(caller: Asking, page: Paging) -> Page[Named]:
    """List the campaigns that this token opens."""
    return page.of([Named(name) for name in caller.campaigns()])


@routes("POST", "/campaigns", 201)
def create_campaign(library: AsOwner, body: NewCampaign) -> Named:
    """Start a campaign. No other route makes one, so a mistyped name is never a new story."""
    language = body.language and language_named(body.language).name
    if body.name in library:
        raise ConflictError(f'There is already a campaign called "{body.name}".')
    campaign = library.open(body.name)
    if language:
        campaign.language = language
    return Named(campaign.name)


@routes("GET", "/campaigns/{campaign}")
def get_campaign(seat: AsViewer) -> Overview:
    """Say where a campaign stands."""
    campaign = seat.campaign
    branch = campaign.current_branch if seat.caller.is_gm else None
    with campaign.viewing(seat.viewer) as seen:
        viewer, turns = seen.viewer.name, len(seen.turn_ids)
        return Overview(campaign.name, viewer, branch, turns, seen.session, campaign.language)


@routes("DELETE", "/campaigns/{campaign}")
def delete_campaign(library: AsOwner, campaign: CampaignName) -> None:
    """Delete a campaign for good, with its branches and tokens."""
    library.delete(campaign)


@routes("POST", "/campaigns/{campaign}/rename")
def rename_campaign(library: AsOwner, campaign: CampaignName, body: NewName) -> None:
    """Rename a campaign. Its tokens follow it."""
    library.rename(campaign, body.name)


@routes("PUT", "/campaigns/{campaign}/language")
def set_language(campaign: AsGM, body: Language) -> None:
    """Set the language by which words are stemmed."""
    campaign.language = body.language


@routes("POST", "/campaigns/{campaign}/chapters")
def add_chapter(library: AsOwner, campaign: CampaignName, body: NextChapter) -> Chained:
    """Move another campaign to the end of this one, as its next chapter. It is then gone."""
    return Chained(library.chain(campaign, body.campaign))


@routes("GET", "/tokens")
def list_tokens(library: AsOwner, page: Paging) -> Page[Grant]:
    """List the tokens by their ids."""
    return page.of(library.tokens())


@routes("POST", "/tokens", 201)
def create_token(library: AsOwner, body: NewToken) -> Token:
    """Make a token. It cannot be shown again."""
    return Token(library.new_token(body.campaign, body.viewer))


@routes("DELETE", "/tokens/{token_id}")
def revoke_token(library: AsOwner, token_id: str) -> None:
    """Revoke a token by its id."""
    library.revoke_token(token_id)


@routes("GET", "/failures")
def list_failures(library: AsOwner, page: Paging) -> Page[Failure]:
    """List the latest times that the proxy went on without memory, in any campaign."""
    return page.of(library.failures())
