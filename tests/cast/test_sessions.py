"""Which session a turn is in."""

import talekeeper as tk


def sessions(campaign, viewer=tk.GM):
    return [turn.session for turn in campaign.turns(viewer)]


def test_a_pause_of_six_hours_starts_a_session(campaign):
    times = ["2027-01-01T10:00", "2027-01-01T15:59", "2027-01-01T21:59", "2027-01-09T10:00"]

    assert [campaign.add(tk.GM, "Hm.", at=at).session for at in times] == [1, 1, 2, 3]
    assert sessions(campaign) == [1, 1, 2, 3]


def test_numbering_a_session_switches_the_pause_off(campaign):
    added = [campaign.add(tk.GM, "Hm.", at="2027-01-01")]
    assert campaign.start_session() == 2
    added += [campaign.add(tk.GM, "Hm.", at=at) for at in ("2027-01-02", "2027-02-01")]
    assert campaign.end_session() == campaign.end_session() == 2
    added.append(campaign.add(tk.GM, "Hm.", at="2027-02-01"))
    added.append(campaign.add(tk.GM, "Hm.", at="2027-02-01", session=7))
    added.append(campaign.add(tk.GM, "Hm.", at="2027-06-01"))

    assert sessions(campaign) == [turn.session for turn in added] == [1, 2, 2, 3, 7, 7]
    assert [turn.id for turn in campaign.turns(tk.GM, session=2)] == [added[1].id, added[2].id]


def test_a_whisper_in_a_long_pause_does_not_shorten_it_for_others(campaign):
    campaign.add("Brann", "Good night.", at="2027-01-01T22:00")
    campaign.add("Ilse", "I slip out.", to=[], at="2027-01-02T02:00")
    campaign.add("Brann", "Good morning.", at="2027-01-02T06:00")

    assert (sessions(campaign), sessions(campaign, "Brann")) == ([1, 1, 1], [1, 2])


def test_talk_between_sessions_does_not_add_one(campaign):
    campaign.start_session()
    campaign.end_session()
    campaign.add("Ilse", "Between us: I am the spy.", to=[])

    assert campaign.start_session() == 2
