"""The brief's sections on trends."""

from talekeeper.context.parts import Request, Section


def sections(request: Request) -> list[Section]:
    return []
