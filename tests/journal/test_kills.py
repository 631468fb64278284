"""A writer may die at any moment. `bench/kills.py` is the long form."""

import os
import uuid

import pytest
from killed_writers import Tally, kill_players, kill_upgraders

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="this needs a POSIX system")


def test_killed_writers_lose_nothing_double_nothing_and_leave_no_half_batch(any_store):
    kill_players(any_store, 8, tally := Tally())

    assert tally.acknowledged
    assert (tally.opens, tally.lost, tally.doubled, tally.torn) == (8, 0, 0, 0)


def test_a_store_opens_after_its_migration_was_killed(any_store, request):
    def new_store():
        name = f"test_{uuid.uuid4().hex}"
        if "://" in any_store:
            return request.getfixturevalue("postgres").new_database(name)
        return f"{any_store}.{name}"

    kill_upgraders(new_store, 6, tally := Tally())

    assert (tally.opens, tally.lost, tally.doubled, tally.torn) == (2, 0, 0, 0)
