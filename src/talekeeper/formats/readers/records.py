"""Turns as records: rows of CSV, lines of JSON, or an agent transcript's array."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from talekeeper.errors import InvalidInputError
from talekeeper.formats.found import Found, ImportOptions, Reader, Skipped, Spoken
from talekeeper.formats.json_text import json_records, looks_like_json
from talekeeper.formats.source import Source
from talekeeper.formats.tables import find_header, heading, positions_of, rows

COLUMNS = {
    "speaker": ("speaker", "character", "agent", "name", "author", "from", "sender", "who", "role"),
    "text": ("text", "content", "message", "dialogue", "utterance", "line", "said", "body"),
    "to": ("to", "whisper", "whisperto", "audience", "recipient", "recipients"),
    "at": ("at", "timestamp", "datetime", "createdat", "sentat", "date", "when", "time"),
    "key": ("key",),
    "id": ("id", "messageid"),
    "session": ("session", "sessionnumber", "episode"),
    "ooc": ("ooc", "outofcharacter"),
}
REQUIRED = ("speaker", "text")
_NO = frozenset(["", "0", "false", "no", "n", "none"])


def read_json(source: Source, options: ImportOptions) -> Iterator[Found]:
    for line, record in json_records(source, dict[str, Any]):
        try:
            fields = {field: record[name] for field, name in _fields_among(tuple(record))}
            yield _spoken(fields, line)
        except InvalidInputError as error:
            raise source.error(str(error), line) from None


def read_csv(source: Source, options: ImportOptions) -> Iterator[Found]:
    for line, row in rows(source, COLUMNS, REQUIRED):
        try:
            yield _spoken(row, line)
        except InvalidInputError as error:
            raise source.error(str(error), line) from None


@lru_cache(maxsize=256)
def _fields_among(names: tuple[str, ...]) -> list[tuple[str, str]]:
    positions = positions_of(COLUMNS, names)
    for field in REQUIRED:
        if field not in positions:
            raise InvalidInputError(f'A turn needs a "{field}". This has: {", ".join(names):.200}.')
    for name in names:
        # Ignoring a misspelt "to" would make a secret public.
        if "to" not in positions and heading(name) in ("too", "tto", "ot", "t0", "tos"):
            raise InvalidInputError(f'A turn has no field "{name}". Did you mean "to"?')
    return [(field, names[position]) for field, position in positions.items()]


def _spoken(fields: Mapping[str, Any], line: int) -> Spoken | Skipped:
    speaker, text = fields.get("speaker"), fields.get("text")
    if text is None:
        return Skipped("no text", line)
    if speaker is None:
        raise InvalidInputError("This turn has no speaker.")
    to, session, ooc = fields.get("to"), fields.get("session"), fields.get("ooc")
    return Spoken(
        speaker,
        text,
        line,
        fields.get("at"),
        _names(to) if isinstance(to, str) else to,
        _session_number(session) if isinstance(session, str | float) else session,
        bool(ooc) and str(ooc).lower() not in _NO,
        fields.get("id"),
        fields.get("key"),
    )


def _names(cell: str) -> list[str] | None:
    names = [name.strip(" []\"'") for name in re.split("[,;|]", cell)]
    return list(filter(None, names)) if cell.strip() else None


def _session_number(cell: str | float) -> int | None:
    if number := re.fullmatch(r"\D{0,20}?(\d{1,9})([.,]0+)?\s*", str(cell)):
        return int(number[1])
    if cell == "":
        return None
    raise InvalidInputError(f'The session "{cell!s:.60}" is not a whole number.')


def _is_csv(source: Source) -> bool:
    return source.suffix in (".csv", ".tsv") or find_header(source, COLUMNS, REQUIRED) is not None


JSON = Reader("jsonl", looks_like_json, read_json)
CSV = Reader("csv", _is_csv, read_csv)
