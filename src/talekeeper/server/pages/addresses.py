"""Where the pages are.

A campaign's name may hold slashes, so a view is told by how its path ends: the story's with a
slash, and every other with the view's own name.
"""

from urllib.parse import quote, urlencode

from talekeeper.cast.entries import GM

_WORD_JOINER = "\u2060"


def at(view: str) -> str:
    """The route of one of a campaign's views or actions."""
    return f"/c/{{campaign:path}}/{view}"


def campaign_path(name: str, view: str = "") -> str:
    # Browsers drop a segment of dots, even encoded. Names match without their invisible marks.
    return f"/c/{quote(name + _WORD_JOINER * (name in ('.', '..')), safe='')}/{view}"


def with_query(path: str, query: dict[str, object]) -> str:
    """Leaves out what is empty, and the GM as viewer, since that is the default."""
    given = {k: v for k, v in query.items() if v not in (None, "") and (k, v) != ("as", GM)}
    return f"{path}?{urlencode(given)}" if given else path
