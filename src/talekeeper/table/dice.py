"""Dice, such as `2d6+3` and `4d6kh3`."""

import re
from random import Random

from talekeeper.errors import InvalidInputError, LimitError

MOST_DICE = 100
_TERM = r"(\d{0,6})d(\d{1,6}|%)(?:k([hl]?)(\d{1,6}))?|(\d{1,6})"
_SUM = rf"(?:{_TERM})(?: *[+-] *(?:{_TERM}))*"
_REQUEST = re.compile(rf"(?is)(?P<dice>[+-]?{_SUM})(?:[\s,:;]+(?P<purpose>.*))?")
_AMONG_WORDS = re.compile(rf"(?i)\b(?=\d*d[\d%]){_SUM}(?!\w)")
_SIGNED = re.compile(rf"([+-]?)(?:{_TERM})")


def request_in(line: str) -> str | None:
    """A model's call for dice, such as "Perception (1d20+3)", in the order that `roll` takes."""
    found = _AMONG_WORDS.search(line := line.replace("−", "-"))
    if not found:
        return None
    around = (line[: found.start()], line[found.end() :])
    return " ".join(filter(None, [found[0], *(each.strip(" \t:,.*+-()[]") for each in around)]))


def roll(request: str, chance: Random) -> str:
    """Roll dice that may be followed by their purpose, and tell the result with every die."""
    asked = _REQUEST.fullmatch(request.strip().replace("−", "-"))
    dice = asked["dice"].replace(" ", "").lower() if asked else ""
    if not asked or "d" not in dice:
        raise InvalidInputError(
            f'"{request:.60}" is not a roll. Write dice such as d20, 2d6+3 or 4d6kh3, and then '
            "what they are for."
        )
    terms = _SIGNED.findall(dice)
    if sum(int(count or 1) for _, count, *_ in terms) > MOST_DICE:
        raise LimitError(f"A roll is at most {MOST_DICE} dice.")
    total, shown = 0, []
    for sign, count, sides, end, keep, constant in terms:
        if constant:
            value, faces = int(constant), constant
        else:
            value, faces = _thrown(int(count or 1), sides, end, keep, chance)
        total += -value if sign == "-" else value
        shown.append(f"{sign} {faces}".strip())
    purpose = " ".join((asked["purpose"] or "").split())
    if purpose and not purpose.lower().startswith(("for ", "to ")):
        purpose = f"for {purpose}"
    return f"Rolled {dice} {purpose}".rstrip() + f": {' '.join(shown)} = {total}"


def _thrown(count: int, sides: str, end: str, keep: str, chance: Random) -> tuple[int, str]:
    size, kept = 100 if sides == "%" else int(sides), int(keep or count)
    if not (size and 0 < kept <= count):
        raise InvalidInputError("Roll at least one die with sides, and keep no more than you roll.")
    faces = [chance.randint(1, size) for _ in range(count)]
    return sum(sorted(faces, reverse=end != "l")[:kept]), str(faces)
