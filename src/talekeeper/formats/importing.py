"""Reading files and recording them."""

from collections import Counter
from collections.abc import Sequence

from talekeeper.cast.recording import drafted, record
from talekeeper.cast.story import Story
from talekeeper.errors import InvalidInputError
from talekeeper.formats.dates import read_times
from talekeeper.formats.found import ImportOptions, Spoken
from talekeeper.formats.readers import reader_for
from talekeeper.formats.report import FileReport
from talekeeper.formats.source import Source


def import_sources(story: Story, sources: Sequence[Source]) -> list[FileReport]:
    reports, now = [], story.branch.clock()
    for source in sources:
        reader = reader_for(source)
        assert reader
        turns = [each for each in reader.read(source, ImportOptions()) if isinstance(each, Spoken)]
        times, drafts = read_times(source, [(turn.line, turn.at) for turn in turns]), []
        for turn, at in zip(turns, times, strict=True):
            fields = {
                n: getattr(turn, n) for n in ("speaker", "text", "to", "key", "session", "ooc")
            }
            try:
                drafts.append(drafted({**fields, "at": at}, now))
            except InvalidInputError as error:
                raise source.error(str(error), turn.line, type(error)) from None
        before = len(story.journal.entries)
        record(story, drafts, in_bulk=True)
        added, speakers = len(story.journal.entries) - before, Counter(d.speaker for d in drafts)
        reports.append(
            FileReport(source.name, reader.name, turns=len(turns), added=added, speakers=speakers)
        )
    return reports
