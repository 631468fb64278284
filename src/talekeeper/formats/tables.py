"""CSV as spreadsheets and people write it: any separator, any letter case, a title on top."""

import csv
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from talekeeper.errors import LimitError
from talekeeper.formats.source import Source
from talekeeper.inputs import MAX_TEXT_BYTES

Columns = Mapping[str, Collection[str]]
"""For each field, the headings that mean it, best first, in the form that `heading` gives."""

_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 30


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    cells: list[str]
    positions: dict[str, int]


@lru_cache(maxsize=1024)
def heading(text: str) -> str:
    """The form in which headings and field names are compared: "Created At" is "createdat"."""
    return re.sub(r"[\W_]+", "", text.casefold())


def positions_of(columns: Columns, names: Collection[str]) -> dict[str, int]:
    """Where each field is among some headings, for the fields that are there."""
    headings = [heading(name) for name in names]
    best = {f: next((h for h in columns[f] if h in headings), None) for f in columns}
    return {field: headings.index(found) for field, found in best.items() if found}


def find_header(source: Source, columns: Columns, required: Collection[str]) -> Header | None:
    for number, line in enumerate(source.head.split("\n")[:_LINES_ABOVE_HEADER], 1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[:4000]], delimiter=separator, skipinitialspace=True))
            positions = positions_of(columns, cells)
            if all(field in positions for field in required):
                return Header(number, separator, cells, positions)
    return None


def rows(
    source: Source, columns: Columns, required: Collection[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that is not blank, with the line that it starts on. Empty cells are left out."""
    header = find_header(source, columns, required)
    if header is None:
        wanted = " and ".join(f'"{field}"' for field in required)
        raise source.error(f"No row near the top names the columns. They must include {wanted}.", 1)
    # The limit is the whole process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    lines = (line for _, line in islice(source.lines(), header.line, None))
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    width, positions, line = len(header.cells), header.positions.items(), header.line + 1
    try:
        for cells in reader:
            if len(cells) != width:
                if "".join(cells[width:]).strip():
                    raise source.error(
                        f"The row has {len(cells)} cells, and the header has {width}. "
                        f"Put double quotes round text that holds {header.separator!r}.",
                        line,
                    )
                cells += [""] * (width - len(cells))
            row = {field: cell for field, at in positions if (cell := cells[at].strip())}
            if row and cells != header.cells:
                yield line, row
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            message = "A cell is over the limit of 1 MB, or its quote is never closed."
            raise source.error(message, line, LimitError) from None
        message = "A quote in this row is not closed, or is not doubled inside its cell."
        raise source.error(message, line) from None
