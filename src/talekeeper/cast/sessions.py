"""Which session each turn is in, and how far memories have aged by then.

Both are counted over the turns that one viewer knows. Otherwise a whisper in the middle of a long
pause would change what everyone else is told.
"""

import numpy as np

from talekeeper.cast.register import NO_SESSION
from talekeeper.column import Floats, Ints, joined
from talekeeper.policy import Policy


def session_numbers(seconds: Floats, stated: Ints, policy: Policy, first: int = 1) -> Ints:
    """The session of each turn. Pauses decide until a number is stated, and never after."""
    given = np.flatnonzero(stated != NO_SESSION)
    automatic = given[0] if len(given) else len(stated)
    numbers = np.full(len(stated), first, np.int32)
    if automatic:
        numbers[1:automatic] += np.cumsum(np.diff(seconds[:automatic]) >= policy.idle_hours * 3600)
    numbers[automatic:] = np.repeat(stated[given], np.diff(given, append=len(stated)))
    return numbers


def ages(numbers: Ints, automatic: int, policy: Policy) -> Ints:
    """Sessions' worth of ageing before each step, where the first `automatic` were not stated.

    A stated session always counts. One that a pause made counts only if it had enough turns, and
    a long one counts again every so many turns.
    """
    steps = np.maximum(np.diff(numbers, prepend=numbers[:1]), 0)
    if automatic < len(steps):
        steps[automatic] = min(steps[automatic], 1)
    starts = joined(0, np.flatnonzero(steps[:automatic]))
    lengths = np.diff(starts, append=automatic)
    steps[starts[1:]] = lengths[:-1] >= policy.turns_to_count
    for start, length in np.column_stack([starts, lengths])[lengths > policy.turns_per_age]:
        steps[start + policy.turns_per_age : start + length : policy.turns_per_age] = 1
    return np.cumsum(steps)
