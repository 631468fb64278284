"""The brief's sections on ledgers."""

from talekeeper.context.parts import Request, Section


def sections(request: Request) -> list[Section]:
    return []
