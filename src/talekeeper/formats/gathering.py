"""From what a person names to the files in it: folders and zips are opened, in natural order."""

import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from talekeeper.errors import InvalidInputError
from talekeeper.formats.source import Source

Importable = str | os.PathLike[str] | Source

_ZIP = b"PK\x03\x04"


def gathered(
    named: Iterable[Importable], encoding: str | None, stack: ExitStack
) -> Iterator[tuple[Source, bool]]:
    """Each file, and whether it was named itself. Zips stay open until `stack` is closed."""
    for each in named:
        if isinstance(each, Source):
            source = each.in_encoding(encoding) if encoding else each
        elif Path(each).is_dir():
            yield from ((source, False) for source in _in_folder(Path(each), encoding))
            continue
        else:
            source = Source.at(each, encoding=encoding)
        if source.magic.startswith(_ZIP):
            yield from ((inner, False) for inner in _in_zip(source, stack))
        else:
            yield source, True


def natural_order(name: str) -> list[tuple[int, str]]:
    """Sorts "session 2" before "session 10"."""
    pairs = re.findall(r"(\d{0,18})(\D*)", name.casefold())
    return [(int(number or -1), re.sub(r"[ _-]", "", rest)) for number, rest in pairs]


def _in_folder(folder: Path, encoding: str | None) -> Iterator[Source]:
    found = (path for path in folder.rglob("*") if path.is_file())
    paths = [path for path in found if not _is_hidden(path.relative_to(folder).parts)]
    if not paths:
        raise InvalidInputError(f"{folder}: There are no files in this folder.")
    for path in sorted(paths, key=lambda path: natural_order(str(path.with_suffix("")))):
        source = Source.at(path, encoding=encoding)
        source.folders = (folder.resolve().name, *path.parent.relative_to(folder).parts)
        yield source


def _in_zip(source: Source, stack: ExitStack) -> list[Source]:
    if source.suffix in (".docx", ".xlsx", ".odt", ".ods", ".epub"):
        raise source.error("Save this as plain text or CSV, and import that.")
    try:
        archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(source.opened())))
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise source.error(f"The zip is cut short or damaged ({error}).") from None
    members = [
        each
        for each in archive.infolist()
        if not each.is_dir() and not _is_hidden(PurePosixPath(each.filename).parts)
    ]
    # An account's export and a CHARX card each have one file that matters, among many.
    wanted = [m for m in members if re.fullmatch(r"(conversations(-\d+)?|card)\.json", m.filename)]
    members = sorted(wanted or members, key=lambda each: natural_order(each.filename))
    source.require_within_limit(sum(each.file_size for each in members))
    found = []
    for each in members:
        opened = partial(_member, source, archive, each)
        found.append(Source(f"{source.name}/{each.filename}", opened, encoding=source.encoding))
        found[-1].folders = (source.stem, *PurePosixPath(each.filename).parent.parts)
    return found


def _member(source: Source, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(member)
    except (RuntimeError, ValueError, OSError):
        raise source.error("The zip is locked or cannot be read. Unpack it first.") from None


def _is_hidden(parts: Iterable[str]) -> bool:
    return any(part.startswith((".", "__MACOSX", "~$")) for part in parts)
