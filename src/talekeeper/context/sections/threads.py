"""The brief's sections on threads."""

from talekeeper.context.parts import Item, Request, Section


def sections(request: Request) -> list[Section]:
    return []


def dormant_offers(request: Request) -> list[Item]:
    """Open promises, debts and threats to offer as callbacks, best first."""
    return []
