"""One small reader for each format, and the choice between them."""

from talekeeper.errors import InvalidInputError, suggestion
from talekeeper.formats.found import Reader
from talekeeper.formats.readers import records, text
from talekeeper.formats.source import Source

# The more particular a format, the earlier it is asked.
_readers = [records.JSON, records.CSV, text.READER]


def register_reader(reader: Reader) -> None:
    """Add a format. It is asked before the others, and replaces one of the same name."""
    _readers[:] = [reader, *(each for each in _readers if each.name != reader.name)]


def reader_named(name: str) -> Reader:
    by_name = {each.name: each for each in _readers}
    if name not in by_name:
        raise InvalidInputError(f'There is no format called "{name}".{suggestion(name, by_name)}')
    return by_name[name]


def reader_for(source: Source) -> Reader | None:
    return next((each for each in _readers if each.recognises(source)), None)
