"""The command that reads and writes ledgers."""

import sys
from pathlib import Path
from typing import Literal

from talekeeper.campaign.ledgers import Ledgers
from talekeeper.cast.entries import GM
from talekeeper.cast.story_time import counted
from talekeeper.cli.options import BranchName, CampaignName, Json, Store, Viewer, opened
from talekeeper.cli.output import print_json, printable, say
from talekeeper.errors import InvalidInputError
from talekeeper.ledgers.mirror import MirrorReport
from talekeeper.ledgers.names import ledger_name
from talekeeper.ledgers.reading import Proposal, Revision


def ledger(
    campaign: CampaignName,
    name: str | None = None,
    /,
    *,
    history: bool = False,
    blocks: bool = False,
    proposals: bool = False,
    write: Path | None = None,
    delete: bool = False,
    confirm: str | None = None,
    dismiss: str | None = None,
    reveal: str | None = None,
    to: list[str] | None = None,
    rebuild: Path | None = None,
    mirror: Path | None = None,
    no_mirror: bool = False,
    keep: Literal["file", "journal"] | None = None,
    viewer: Viewer = GM,
    branch: BranchName = None,
    store: Store = None,
    as_json: Json = False,
) -> int:
    """Show or change what is true now.

    Parameters
    ----------
    name
        One ledger, such as party. Default: all of them.
    history
        Show each change to the ledger.
    blocks
        Show each block with its id, its writer and its turns.
    proposals
        Show models' changes to what people wrote, which wait for --confirm or --dismiss.
    write
        Replace the ledger with this file's text.
    delete
        Remove the ledger. Its history stays.
    confirm
        Accept the proposal with this id.
    dismiss
        Turn down the proposal with this id.
    reveal
        Tell the block with this id to those named by --to.
    to
        A character or group, for --reveal. Repeat it for more.
    rebuild
        Have the model write its blocks afresh from this transcript.
    mirror
        Keep the ledgers in FOLDER/memory, and read lore from FOLDER/knowledge.
    no_mirror
        Stop mirroring.
    keep
        Which side wins where a hand edit collides with a newer change.
    """
    if name is None and (history or write or delete):
        raise InvalidInputError("Name the ledger, as in: talekeeper ledger CAMPAIGN party …")
    with opened(campaign, store, branch, create=bool(write or mirror)) as handle:
        ledgers = handle.ledgers
        if mirror or no_mirror or keep:
            report = ledgers.mirror(mirror) if mirror or no_mirror else ledgers.sync(keep)
            print_json(_plain(report)) if as_json else _print_report(report)
            return int(bool(report.problems))
        if name and write:
            say(f"Changed {counted(ledgers.write(name, _text_of(write)), 'block')}.")
        elif name and delete:
            ledgers.delete(name)
            say(f"Removed {ledger_name(name)}. Its history stays.")
        elif confirm or dismiss:
            ledgers.confirm(confirm) if confirm else ledgers.dismiss(dismiss or "")
            say("Confirmed." if confirm else "Dismissed.")
        elif reveal:
            ledgers.reveal(reveal, to=to or [])
            say("Revealed.")
        elif rebuild:
            written = ledgers.rebuild_memory_from_history(_text_of(rebuild))
            say(f"Rebuilt {counted(written, 'ledger')}.")
        elif name and history:
            revisions = ledgers.history(name, viewer)
            print_json(revisions) if as_json else _print_history(revisions)
        elif proposals:
            if not handle.cast[viewer].is_gm:
                raise InvalidInputError("Proposals can hold secrets, so only the GM sees them.")
            print_json(ledgers.proposals()) if as_json else _print_proposals(ledgers.proposals())
        elif blocks:
            _print_blocks(ledgers, name, viewer, as_json=as_json)
        else:
            _print_text(ledgers, name, viewer, as_json=as_json)
    return 0


def _text_of(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidInputError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None


def _print_text(ledgers: Ledgers, name: str | None, viewer: str, *, as_json: bool) -> None:
    if as_json:
        names = ledgers.names(viewer) if name is None else [ledger_name(name)]
        print_json([{"name": each, "text": ledgers.read(each, viewer)} for each in names])
    elif name:  # Unwrapped, so that it can be redirected to a file, edited and written back.
        sys.stdout.write(printable(ledgers.read(name, viewer)))
    else:
        nothing = "No ledgers yet. Start one with: talekeeper ledger CAMPAIGN world --write FILE\n"
        sys.stdout.write(printable(ledgers.load_memory(viewer)) or nothing)


def _print_blocks(ledgers: Ledgers, name: str | None, viewer: str, *, as_json: bool) -> None:
    blocks = ledgers.blocks(name, viewer)
    if as_json:
        print_json(blocks)
        return
    for block in blocks:
        say((_caption(block.id, block.writer, block.turns), "dim"))
        say(block.text, indent=2)


def _print_history(revisions: list[Revision]) -> None:
    for each in revisions:
        say((_caption(f"{each.at:%Y-%m-%d %H:%M}", each.writer, each.turns, each.reason), "bold"))
        for line in each.diff.split("\n"):
            say((line, "green" if line.startswith("+") else "red"), indent=2)


def _print_proposals(proposals: list[Proposal]) -> None:
    for each in proposals:
        say((_caption(each.id, "", each.turns, each.reason), "bold"))
        say((f"-{each.before}", "red"), indent=2)
        say((f"+{each.after}" if each.after else "(remove it)", "green"), indent=2)
    if not proposals:
        say("No change is waiting to be confirmed.")


def _caption(title: str, writer: str, turns: tuple[int, ...], reason: str = "") -> str:
    cited = f"turn {', '.join(map(str, turns))}" if turns else ""
    return " · ".join(filter(None, [title, writer, cited, reason and f'"{reason}"']))


def _plain(report: MirrorReport) -> dict[str, object]:
    return {**vars(report), "folder": report.folder and str(report.folder)}


def _print_report(report: MirrorReport) -> None:
    """Its problems have been logged already."""
    say(f"Mirroring to {report.folder}." if report.folder else "The ledgers are not mirrored.")
    for label, names in (("Read in", report.taken), ("Written", report.written)):
        if names:
            say(f"{label}: {', '.join(names)}")
