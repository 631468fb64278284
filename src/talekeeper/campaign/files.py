"""Files in and out. The readers and writers are loaded on first use, to start fast."""

import os

from talekeeper.campaign.handle import Handle
from talekeeper.campaign.playing import Playing
from talekeeper.formats.report import ImportReport
from talekeeper.journal.saved import Progress


class Filing(Playing, Handle):
    def import_files(
        self, *files: str | os.PathLike[str], progress: Progress | None = None
    ) -> ImportReport:
        """Record what is new in these files: all of it, or none."""
        from talekeeper.formats.importing import import_sources
        from talekeeper.formats.source import Source

        with self.writing() as story:
            reports = import_sources(story, [Source.at(each) for each in files])
        self.prepare(progress)
        turns, added = sum(each.turns for each in reports), sum(each.added for each in reports)
        return ImportReport(self.name, False, turns, added, tuple(reports))
