"""Commands that bring files in and take them out."""

from talekeeper.cli.options import BranchName, CampaignName, Json, Store, opened
from talekeeper.cli.output import print_json, progress_bar, say


def import_files(
    campaign: CampaignName,
    /,
    *files: str,
    as_json: Json = False,
    branch: BranchName = None,
    store: Store = None,
) -> None:
    """Bring in logs, chats, lore or an archive."""
    with opened(campaign, store, branch, create=True) as target, progress_bar("Importing") as bar:
        report = target.import_files(*files, progress=bar)
    if as_json:
        print_json(report)
    else:
        say(f"Added {report.added:,} of {report.turns:,} turns to {report.campaign}.")
