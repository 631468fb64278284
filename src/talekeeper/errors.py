"""Every error that Talekeeper raises on purpose. Each names its cause and the way out."""

import difflib
from collections.abc import Iterable


class TalekeeperError(Exception):
    """The base of all Talekeeper's errors."""


class InvalidInputError(TalekeeperError):
    """The caller passed something that cannot be used. Nothing was stored."""


class LimitError(InvalidInputError):
    """The input is past a documented limit. Nothing was stored."""


class NotFoundError(InvalidInputError):
    """No campaign, branch, turn or character goes by that name or id."""


class ConflictError(InvalidInputError):
    """The request clashes with what is already recorded. Nothing was stored."""


class StoreError(TalekeeperError):
    """The store could not be opened, read or written."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known name nearest to a mistyped one, or else lists a few."""
    by_lower = {each.casefold(): each for each in known}
    wanted = name.casefold()
    nearest = difflib.get_close_matches(wanted, by_lower, n=1) or [
        each for each in by_lower if len(wanted) > 2 and wanted in each
    ]
    if nearest:
        return f' Did you mean "{by_lower[nearest[0]]}"?'
    if not by_lower:
        return ""
    names = list(by_lower.values())
    return f" Known: {', '.join(names[:8])}{', …' if len(names) > 8 else '.'}"
