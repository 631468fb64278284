"""Commands that change the past."""

import sys
from typing import Annotated

from cyclopts import Parameter

from talekeeper.cast.entries import GM
from talekeeper.cast.story_time import counted
from talekeeper.cli.options import (
    BranchName,
    CampaignName,
    Json,
    Store,
    Text,
    Yes,
    confirm,
    opened,
    text_or_stdin,
)
from talekeeper.cli.output import print_json, print_turn, say
from talekeeper.errors import InvalidInputError

TurnId = Annotated[int, Parameter(help="The turn's id, as `log` shows it.")]


def edit(
    campaign: CampaignName,
    turn: TurnId,
    text: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    /,
    *,
    speaker: str | None = None,
    branch: BranchName = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Reword a turn.

    Parameters
    ----------
    text
        The new wording, or - to read it from standard input.
    speaker
        Who really said it.
    """
    with opened(campaign, store, branch) as handle:
        edited = handle.edit(turn, text and text_or_stdin(text), speaker=speaker)
    (print_json if as_json else print_turn)(edited)


def swipe(
    campaign: CampaignName,
    text: Text,
    /,
    *,
    branch: BranchName = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Replace the last turn with another take on it."""
    with opened(campaign, store, branch) as handle:
        turn = handle.swipe(text_or_stdin(text))
    (print_json if as_json else print_turn)(turn)


def rewind(
    campaign: CampaignName,
    turn: TurnId,
    /,
    *,
    branch: BranchName = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Make a turn the last, as if nothing had happened since."""
    with opened(campaign, store, branch) as handle:
        dropped = handle.rewind(turn)
    if as_json:
        print_json(dropped)
        return
    say(f"Dropped {counted(len(dropped.turns), 'turn')}. `talekeeper redo` brings them back.")
    for change in dropped.changes:
        say(f"Also dropped: {change}", indent=2)


def redo(campaign: CampaignName, /, *, branch: BranchName = None, store: Store = None) -> None:
    """Undo the last rewind."""
    with opened(campaign, store, branch) as handle:
        handle.redo()
        say("The story again ends at:")
        for turn in handle.turns(GM, last=1):
            print_turn(turn)


def branch(
    campaign: CampaignName,
    name: str | None = None,
    /,
    *,
    at: int | None = None,
    switch: bool = False,
    branch: BranchName = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """List the branches, fork a new one, or switch to one.

    Parameters
    ----------
    name
        The branch to make. Later commands use it, until you switch.
    at
        The turn to fork at. Default: the latest.
    switch
        Go on with the branch of that name, rather than making it.
    """
    if name is None and (switch or at is not None):
        raise InvalidInputError("Name the branch: talekeeper branch CAMPAIGN NAME …")
    with opened(campaign, store, branch) as handle:
        if name is not None and switch:
            handle.switch(name, remember=True)
        elif name is not None:
            handle.branch(name, at=at)
        names, current = handle.branches(), handle.current_branch
    if as_json:
        print_json({"current": current, "branches": names})
        return
    for each in names:
        say((f"* {each}", "bold") if each == current else f"  {each}")


def erase(
    campaign: CampaignName, turns: list[int], /, *, yes: Yes = False, store: Store = None
) -> None:
    """Delete turns for good, on every branch, with all that was made from them.

    Parameters
    ----------
    turns
        The turns' ids, as `log` shows them.
    """
    with opened(campaign, store) as handle:
        if not yes and sys.stdin.isatty():
            with handle.reading() as story:
                for each in turns:
                    print_turn(story.turn(story.said(each, anywhere=True)))
        confirm(f"Erase {counted(len(turns), 'turn')}? This cannot be undone.", yes=yes)
        handle.erase(*turns)
    say(f"Erased {counted(len(turns), 'turn')}.")
