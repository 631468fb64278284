"""Plain logs."""

import re
from collections.abc import Iterator

from talekeeper.formats.found import Found, ImportOptions, Reader, Skipped, Spoken
from talekeeper.formats.source import Source

_LABEL = re.compile(r"([^\s:][^:]{0,59}):(?:\s+|$)")


def read(source: Source, options: ImportOptions) -> Iterator[Found]:
    turn = None
    for number, line in source.lines():
        if label := _LABEL.match(line):
            if turn:
                yield turn
            turn = Spoken(label[1], line[label.end() :].rstrip(), number)
        elif turn and line.strip():
            turn.text += f"\n{line.rstrip()}"
        elif line.strip():
            yield Skipped("text before the first speaker", number)
    if turn:
        yield turn


READER = Reader("text", lambda source: True, read)
