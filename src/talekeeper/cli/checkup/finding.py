"""The result of one check."""

from dataclasses import dataclass
from enum import StrEnum, auto


class Verdict(StrEnum):
    OK = auto()
    WARNING = auto()
    """Play can go on."""
    PROBLEM = auto()


@dataclass(frozen=True)
class Finding:
    """Unless all is well, `message` says what to do."""

    check: str
    verdict: Verdict
    message: str


def ok(check: str, message: str) -> Finding:
    return Finding(check, Verdict.OK, message)


def warning(check: str, message: str) -> Finding:
    return Finding(check, Verdict.WARNING, message)


def problem(check: str, message: str) -> Finding:
    return Finding(check, Verdict.PROBLEM, message)
