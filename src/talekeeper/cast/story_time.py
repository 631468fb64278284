"""How much time has passed in the story, where its labels can be read as numbers."""

import re
from datetime import date

_DAYS_IN = {"year": 365, "month": 30, "week": 7, "day": 1, "night": 1}
_UNITS = "|".join(_DAYS_IN)
_COUNTED = re.compile(rf"\b({_UNITS})\s*#?(\d[\d,]*)|\b(\d+)(?:st|nd|rd|th)\s+({_UNITS})\b", re.I)
_ISO_DATE = re.compile(r"\b\d{4}-\d\d-\d\d")
_MONTH_NAME = re.compile(r"\bof\s+(?!(?:the|year)\b)(\w+)", re.I)


def elapsed(then: str, now: str) -> str | None:
    """Such as "197 days ago", or None if the two labels cannot be compared."""
    before, after = _counts(then), _counts(now)
    if not before or not after:
        return None
    differences = {unit: after.get(unit, 0) - before.get(unit, 0) for unit in _DAYS_IN}
    # "Day 3 of Frostfall" and "Day 9 of Thaw" count from different starts.
    if before.keys() != after.keys() or _MONTH_NAME.findall(then) != _MONTH_NAME.findall(now):
        return None
    days = sum(_DAYS_IN[unit] * count for unit, count in differences.items())
    unit = min(after, key=_DAYS_IN.__getitem__)
    if days < 0:
        return None
    if days == 0:
        return "earlier today" if unit == "day" else f"earlier this {unit}"
    if days >= 2 * 365 and "year" in after:
        unit = "year"
    return f"{counted(round(days / _DAYS_IN[unit]), unit)} ago"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _counts(label: str) -> dict[str, int]:
    if written := _ISO_DATE.search(label):
        try:
            return {"day": date.fromisoformat(written[0]).toordinal()}
        except ValueError:
            return {}
    return {
        (unit or unit_after).lower().replace("night", "day"): int((n or ordinal).replace(",", ""))
        for unit, n, ordinal, unit_after in _COUNTED.findall(label)
    }
