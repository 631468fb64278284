"""Commands that record play."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from cyclopts import Parameter

from talekeeper.campaign import Campaign
from talekeeper.cast.entries import GM
from talekeeper.cli.options import (
    BranchName,
    CampaignName,
    Json,
    Store,
    Text,
    opened,
    text_or_stdin,
)
from talekeeper.cli.output import print_json, print_table, print_turn, say
from talekeeper.cli.thread_output import print_closing, print_opening
from talekeeper.errors import InvalidInputError
from talekeeper.threads.recap import Opening

Names = Annotated[list[str], Parameter(consume_multiple=True)]
OptionalNames = Annotated[list[str] | None, Parameter(consume_multiple=True)]


def add(
    campaign: CampaignName,
    speaker: str,
    text: Text,
    /,
    *,
    to: OptionalNames = None,
    at: str | None = None,
    key: str | None = None,
    session: int | None = None,
    ooc: bool = False,
    branch: BranchName = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Record a turn.

    Parameters
    ----------
    speaker
        Who says it. A new name joins the cast.
    to
        Whisper it to these characters or groups.
    at
        When it was said, in ISO 8601. Default: now.
    key
        Your own id for it. Adding the same key again adds nothing.
    session
        The session's number.
    ooc
        It is said out of character.
    """
    text = text_or_stdin(text)
    with opened(campaign, store, branch, create=True) as handle:
        turn = handle.add(speaker, text, to=to, at=at, key=key, session=session, ooc=ooc)
    (print_json if as_json else print_turn)(turn)


def scene(
    campaign: CampaignName,
    /,
    *,
    place: str | None = None,
    present: OptionalNames = None,
    time: str | None = None,
    branch: BranchName = None,
    store: Store = None,
) -> None:
    """Start a scene.

    Parameters
    ----------
    place
        Where it is.
    present
        Who is there, separated by spaces. Only they hear what is said.
    time
        The time in the story, such as "Day 3".
    """
    with opened(campaign, store, branch, create=True) as handle, _reporting_presence(handle):
        handle.scene(place=place, present=present, story_time=time)


def enter(
    campaign: CampaignName, names: list[str], /, *, branch: BranchName = None, store: Store = None
) -> None:
    """Bring characters into the scene."""
    with opened(campaign, store, branch) as handle, _reporting_presence(handle):
        handle.enter(*names)


def leave(
    campaign: CampaignName, names: list[str], /, *, branch: BranchName = None, store: Store = None
) -> None:
    """Take characters out of the scene."""
    with opened(campaign, store, branch) as handle, _reporting_presence(handle):
        handle.leave(*names)


@contextmanager
def _reporting_presence(handle: Campaign) -> Iterator[None]:
    """A mistyped name makes a new character, so say who is new."""
    known = {each.name for each in handle.cast}
    yield
    names = [name if name in known else f"{name} (new)" for name in handle.present()]
    say(f"Present: {', '.join(names) or 'nobody'}.")


def reveal(
    campaign: CampaignName,
    turn: int,
    /,
    *,
    to: Names,
    branch: BranchName = None,
    store: Store = None,
) -> None:
    """Let more characters know a turn.

    Parameters
    ----------
    turn
        The turn's id, as `log` shows it.
    to
        The characters or groups who learn of it.
    """
    with opened(campaign, store, branch) as handle:
        handle.reveal(turn, to=to)
        say(f"Turn {turn} is now known to {', '.join(handle.who_knows(turn)) or 'the GM alone'}.")


def session(
    campaign: CampaignName,
    action: Literal["start", "end"],
    /,
    *,
    export: Path | None = None,
    branch: BranchName = None,
    store: Store = None,
) -> None:
    """Start a session with a recap, or end it with a report.

    Parameters
    ----------
    export
        Also write the session export, as JSON, to this file.
    """
    with opened(campaign, store, branch, create=action == "start") as handle, handle.transaction():
        number = handle.start_session() if action == "start" else handle.end_session()
        if export:
            export.write_bytes(msgspec.json.encode(handle.memory.export_session(GM)))
        report = handle.memory.opening(GM) if action == "start" else handle.memory.closing(GM)
    say(f"Session {number} has {action}ed.")
    if isinstance(report, Opening):
        print_opening(report)
    else:
        print_closing(report)


def language(campaign: CampaignName, name: str | None = None, /, *, store: Store = None) -> None:
    """Show or set the language by which a campaign's words are stemmed.

    Parameters
    ----------
    name
        Its English name or two-letter code, such as french or fr.
    """
    with opened(campaign, store) as handle:
        if name is not None:
            handle.language = name
        say(handle.language)


def cast(
    campaign: CampaignName,
    name: str | None = None,
    /,
    *,
    player: str | None = None,
    alias: list[str] | None = None,
    model: Annotated[bool | None, Parameter(negative="--human")] = None,
    rename: str | None = None,
    join: list[str] | None = None,
    quit: list[str] | None = None,
    branch: BranchName = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """List the cast, or add or change a character.

    Parameters
    ----------
    name
        The character to add or change.
    player
        The person who plays them.
    alias
        Another name that they go by. May be repeated.
    model
        They are played by a model, or by a person.
    rename
        Their new name, which applies to past turns too.
    join
        A group that they join. May be repeated.
    quit
        A group that they leave. May be repeated.
    """
    if name is None and any(
        each is not None for each in (player, alias, model, rename, join, quit)
    ):
        raise InvalidInputError("Name the character to change: talekeeper cast CAMPAIGN NAME …")
    with opened(campaign, store, branch, create=name is not None) as handle:
        if name is not None:
            with handle.transaction():
                if rename is not None:
                    handle.cast.rename(name, rename)
                for group in quit or ():
                    handle.cast.group(group, remove=[name])
                handle.cast.add(name, player=player, aliases=alias or (), model=model)
                for group in join or ():
                    handle.cast.group(group, [name])
        characters, groups = list(handle.cast), handle.cast.groups()
    if as_json:
        print_json({"characters": characters, "groups": groups})
        return
    print_table(
        ["Name", "Played by", "Also called", "Groups"],
        (
            [
                each.name,
                "a model" if each.model else each.player or "",
                ", ".join(each.aliases),
                ", ".join(group for group, members in groups.items() if each.name in members),
            ]
            for each in characters
        ),
    )
