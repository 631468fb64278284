"""The options that commands share, and opening a campaign from them."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from cyclopts import Parameter

from talekeeper.campaign import Campaign
from talekeeper.errors import InvalidInputError
from talekeeper.inputs import MAX_TEXT_BYTES, checked_name
from talekeeper.journal.catalog import discard_if_unused
from talekeeper.library import Library

CampaignName = Annotated[str, Parameter(help="The campaign's name.")]
Store = Annotated[
    str | None,
    Parameter(
        help="A SQLite file or postgresql:// URL. Default: TALEKEEPER_STORE, or your data folder."
    ),
]
BranchName = Annotated[str | None, Parameter(help="Default: the branch last written to.")]
Viewer = Annotated[str, Parameter(name="--as", help="Whose knowledge to use. Default: GM.")]
Json = Annotated[bool, Parameter(name="--json", help="Print JSON.")]
Yes = Annotated[bool, Parameter(name=["--yes", "-y"], help="Do not ask first.")]
Text = Annotated[
    str, Parameter(allow_leading_hyphen=True, help="The text, or - to read it from standard input.")
]


@contextmanager
def opened(
    name: str, store: str | None, branch: str | None = None, *, create: bool = False
) -> Iterator[Campaign]:
    """A campaign for one command. One that it makes is not left behind if the command fails."""
    checked_name(name, "A campaign's name")
    with Library(store, create=create) as library:
        is_new = create and name not in library
        try:
            with library.open(name, branch=branch, create=create) as campaign:
                yield campaign
        finally:
            if is_new:
                discard_if_unused(library.database, name)


def text_or_stdin(text: str) -> str:
    if text != "-":
        return text
    try:
        return sys.stdin.buffer.read(MAX_TEXT_BYTES + 5).decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise InvalidInputError("Standard input must be UTF-8 text of at most 1 MB.") from None


def confirm(question: str, *, yes: bool) -> None:
    """Ask a person at a terminal before something that cannot be undone. A script is not asked."""
    if not yes and sys.stdin.isatty() and input(f"{question} [y/N] ").strip().lower()[:1] != "y":
        raise InvalidInputError("Nothing was changed.")
