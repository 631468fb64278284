"""Ledgers' names, which are also the names of their files."""

import re

from talekeeper.errors import InvalidInputError
from talekeeper.inputs import checked_name, folded

SUFFIX = ".ledger"
PARTY, WORLD, FEEDBACK = "party.ledger", "world.ledger", "feedback.ledger"

_LONGEST_BYTES = 200
_NOT_IN_A_FILE_NAME = re.compile(r'[/\\:*?"<>|`]|\.\.|^[.~]|[. ]$')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.I)


def ledger_name(name: object) -> str:
    """A plain file name that ends in `.ledger` and is safe on every system."""
    given = checked_name(name, "A ledger's name")
    stem = given[: -len(SUFFIX)] if given.lower().endswith(SUFFIX) else given
    is_plain = stem and not _NOT_IN_A_FILE_NAME.search(stem) and not _WINDOWS_DEVICE.fullmatch(stem)
    if not is_plain or len(stem.encode()) > _LONGEST_BYTES:
        raise InvalidInputError(
            f'"{given}" cannot name a ledger. Use a plain file name with no path, such as {WORLD}.'
        )
    return stem + SUFFIX


def is_named(ledger: str, *names: str) -> bool:
    return folded(ledger) in names


def is_gm_only(ledger: str) -> bool:
    return is_named(ledger, "gm.ledger", "secrets.ledger")
