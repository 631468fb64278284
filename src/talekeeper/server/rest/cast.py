"""Who is in the story, who is in the scene, and sessions."""

from dataclasses import dataclass

from msgspec.structs import asdict

from talekeeper.cast.roster import Character
from talekeeper.server.rest.callers import AsGM, AsViewer
from talekeeper.server.rest.campaigns import NewName
from talekeeper.server.rest.operations import Routes
from talekeeper.server.rest.paging import Page, Paging
from talekeeper.server.rest.reading_requests import Body, Count, Name
from talekeeper.threads.recap import Closing, Opening

routes = Routes("Cast and scenes")


class NewCharacter(Body, frozen=True):
    """`player` is the person behind them, and `model` marks them as played by a model."""

    name: Name
    player: Name | None = None
    aliases: tuple[Name, ...] = ()
    model: bool | None = None


class GroupChange(Body, frozen=True):
    name: Name
    add: tuple[Name, ...] = ()
    remove: tuple[Name, ...] = ()


class NewScene(Body, frozen=True):
    """What is left out carries over from the last scene."""

    place: Name | None = None
    present: list[Name] | None = None
    story_time: Name | None = None


class Movement(Body, frozen=True):
    name: Name


class NewSession(Body, frozen=True):
    number: Count | None = None


@dataclass(frozen=True)
class Group:
    name: str
    members: list[str]


@dataclass(frozen=True)
class Scene:
    place: str | None
    story_time: str | None
    present: list[str]


@dataclass(frozen=True)
class Session:
    number: int


@routes("GET", "/cast")
def list_cast(seat: AsViewer, page: Paging) -> Page[Character]:
    """List the characters. A character knows those they have met, and not who plays them."""
    return page.of(seat.cast())


@routes("POST", "/cast")
def add_character(campaign: AsGM, body: NewCharacter) -> Character:
    """Introduce a character, or add to one."""
    return campaign.cast.add(**asdict(body))


@routes("POST", "/cast/{character}/rename")
def rename_character(campaign: AsGM, character: str, body: NewName) -> Character:
    """Rename a character, in past turns too. The old name stays as an alias."""
    return campaign.cast.rename(character, body.name)


@routes("GET", "/groups")
def list_groups(campaign: AsGM, page: Paging) -> Page[Group]:
    """List the groups, which can be whispered to as one."""
    return page.of([Group(*each) for each in campaign.cast.groups().items()])


@routes("POST", "/groups")
def change_group(campaign: AsGM, body: GroupChange) -> Group:
    """Make or change a group. Who joins learns all that it was told."""
    return Group(body.name, campaign.cast.group(**asdict(body)))


@routes("GET", "/scene")
def get_scene(seat: AsViewer) -> Scene:
    """Describe the last scene that the viewer was in."""
    with seat.campaign.viewing(seat.viewer) as seen:
        present = [each.name for each in seen.company]
        return Scene(seen.scene.place if seen.scene else None, seen.story_time, present)


@routes("POST", "/scene")
def start_scene(campaign: AsGM, body: NewScene) -> None:
    """Start a scene. From here on, only those present hear what is said aloud."""
    campaign.scene(**asdict(body))


@routes("POST", "/scene/enter")
def enter(campaign: AsGM, body: Movement) -> None:
    """Bring a character or a group into the scene."""
    campaign.enter(body.name)


@routes("POST", "/scene/leave")
def leave(campaign: AsGM, body: Movement) -> None:
    """Take a character or a group out of the scene."""
    campaign.leave(body.name)


@routes("POST", "/session/start")
def start_session(campaign: AsGM, body: NewSession) -> Session:
    """Start the next session. Pauses then no longer start sessions."""
    return Session(campaign.start_session(body.number))


@routes("POST", "/session/end")
def end_session(campaign: AsGM) -> Session:
    """End the session."""
    return Session(campaign.end_session())


@routes("GET", "/session/opening")
def get_opening(seat: AsViewer) -> Opening:
    """Say what to have in mind as a session starts."""
    return seat.campaign.memory.opening(seat.viewer)


@routes("GET", "/session/closing")
def get_closing(seat: AsViewer) -> Closing:
    """Say what the session has left behind."""
    return seat.campaign.memory.closing(seat.viewer)
