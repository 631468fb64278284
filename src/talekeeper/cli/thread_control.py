"""`talekeeper thread …`: controlling threads by hand, and moving them in and out."""

from collections.abc import Callable
from pathlib import Path

from cyclopts import App

from talekeeper.campaign.thread_keeper import ThreadKeeper
from talekeeper.cast.entries import GM
from talekeeper.cli.options import (
    BranchName,
    CampaignName,
    Json,
    Store,
    Text,
    Viewer,
    Yes,
    confirm,
    opened,
    text_or_stdin,
)
from talekeeper.cli.output import print_json, print_table, say
from talekeeper.cli.thread_output import (
    print_conflict,
    print_explanation,
    print_thread,
    print_threads,
)
from talekeeper.threads.thread import Thread

thread = App(name="thread", help="Pin, edit, hide, settle or forget threads, and more.")


def _command(change: Callable[[ThreadKeeper, str], Thread | None], help: str) -> None:
    """Add a command that takes nothing but a thread's id."""

    def command(
        campaign: CampaignName,
        id: str,
        /,
        *,
        branch: BranchName = None,
        store: Store = None,
        as_json: Json = False,
    ) -> None:
        with opened(campaign, store, branch) as handle:
            changed = change(handle.memory, id)
        if as_json:
            print_json(changed)
        elif changed:
            print_thread(changed)
        else:
            say(f"Thread {id} is forgotten.")

    thread.command(command, name=change.__name__, help=help)


_command(ThreadKeeper.pin, "Hold a thread at full heat.")
_command(ThreadKeeper.unpin, "Let a pinned thread cool.")
_command(ThreadKeeper.confirm, "Accept a candidate rule, or a contradicted fact.")
_command(ThreadKeeper.reject, "Refuse a candidate rule, or a contradicted fact.")
_command(ThreadKeeper.close, "Settle a promise, debt, threat or quest.")
_command(ThreadKeeper.reopen, "Open a settled thread again.")
_command(ThreadKeeper.dismiss, "Mark a thread as irrelevant, so that it cools fast.")
_command(ThreadKeeper.forget, "Drop a thread. Its turn stays.")


@thread.command
def edit(
    campaign: CampaignName,
    id: str,
    text: Text,
    /,
    *,
    retcon: bool = False,
    branch: BranchName = None,
    store: Store = None,
) -> None:
    """Reword a thread. A core thread needs --retcon, which is logged."""
    text = text_or_stdin(text)
    with opened(campaign, store, branch) as handle:
        print_thread(handle.memory.edit(id, text, retcon=retcon))


@thread.command
def hide(
    campaign: CampaignName,
    id: str,
    /,
    *,
    known_to: list[str] | None = None,
    branch: BranchName = None,
    store: Store = None,
) -> None:
    """Take a thread from all but the GM, and anyone named with --known-to."""
    with opened(campaign, store, branch) as handle:
        hidden = handle.memory.hide(id, known_to=known_to or ())
    print_thread(hidden)
    if hidden.turns:
        say(("Those who heard the turns that it came from can still recall them.", "yellow"))


@thread.command
def reveal(
    campaign: CampaignName,
    id: str,
    /,
    *,
    to: list[str],
    branch: BranchName = None,
    store: Store = None,
) -> None:
    """Tell a thread to the characters or groups named with --to."""
    with opened(campaign, store, branch) as handle:
        print_thread(handle.memory.reveal(id, to=to))


@thread.command
def erase(
    campaign: CampaignName,
    id: str,
    /,
    *,
    yes: Yes = False,
    branch: BranchName = None,
    store: Store = None,
) -> None:
    """Delete the text of a thread that was made by hand, for good."""
    with opened(campaign, store, branch) as handle:
        print_thread(handle.thread(id, GM))
        confirm("Erase it for good, on every branch?", yes=yes)
        handle.memory.erase(id)
    say(f"Thread {id} is erased.")


@thread.command
def compress(
    campaign: CampaignName,
    /,
    *,
    branch: BranchName = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Fold cold threads into summaries now. The originals stay searchable."""
    with opened(campaign, store, branch) as handle:
        summaries = handle.memory.compress()
    if summaries or as_json:
        (print_json if as_json else print_threads)(summaries)
    else:
        say("Nothing is old and cold enough to compress.")


@thread.command
def explain(
    campaign: CampaignName,
    id: str,
    /,
    *,
    viewer: Viewer = GM,
    branch: BranchName = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Show what a thread's heat is made of, and how it has moved."""
    with opened(campaign, store, branch) as handle:
        explanation = handle.memory.explain(id, viewer)
    (print_json if as_json else print_explanation)(explanation)


@thread.command
def conflicts(
    campaign: CampaignName,
    /,
    *,
    viewer: Viewer = GM,
    branch: BranchName = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """List the threads that clash, and which wins."""
    with opened(campaign, store, branch) as handle:
        found = handle.memory.conflicts(viewer)
    if as_json:
        print_json(found)
        return
    for conflict in found:
        print_conflict(conflict)
    if not found:
        say("No threads clash.")


@thread.command
def adjustments(
    campaign: CampaignName,
    /,
    *,
    viewer: Viewer = GM,
    branch: BranchName = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """List every change to how the story is told."""
    with opened(campaign, store, branch) as handle:
        log = handle.memory.adjustments(viewer)
    if as_json:
        print_json(log)
        return
    rows = ((a.session, a.setting, a.old_value, a.new_value, a.reason) for a in log)
    print_table(
        ["Session", "Setting", "From", "To", "Why"],
        (["" if cell is None else str(cell) for cell in row] for row in rows),
    )


@thread.command(name="import")
def import_file(
    campaign: CampaignName, file: Path, /, *, branch: BranchName = None, store: Store = None
) -> None:
    """Add the threads in a file of thread JSON, or in a session export."""
    from talekeeper.formats.json_text import Document
    from talekeeper.formats.source import Source

    data = Document(Source.at(file)).read(object)
    with opened(campaign, store, branch, create=True) as handle:
        say(f"New threads: {len(handle.memory.import_json(data))}.")


@thread.command
def export(
    campaign: CampaignName,
    /,
    *,
    session: bool = False,
    viewer: Viewer = GM,
    branch: BranchName = None,
    store: Store = None,
) -> None:
    """Print the threads as thread JSON, or with --session as a session export."""
    with opened(campaign, store, branch) as handle:
        print_json((handle.memory.export_session if session else handle.memory.export_json)(viewer))
