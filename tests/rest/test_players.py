import pytest
from rest.story import SECRETS

import talekeeper as tk

C = "/campaigns/ashfall"


def test_a_player_speaks_as_their_character_alone(ilse, library):
    campaign = library.open("ashfall")
    before = campaign.turns(tk.GM)
    for other in ("Brann", tk.GM, "Nobody"):
        assert ilse.post(f"{C}/turns", json={"text": "x", "speaker": other}).status_code == 403
        assert ilse.post(f"{C}/remember", json={"text": "x", "by": other}).status_code == 403
    for clock in ({"at": "2999-01-01"}, {"session": 900}):
        assert ilse.post(f"{C}/turns", json={"text": "x", **clock}).status_code == 403
    assert campaign.turns(tk.GM) == before

    turn = ilse.post(f"{C}/turns", json={"text": "Psst.", "to": ["brann"]}).json()
    assert (turn["speaker"], turn["to"]) == ("Ilse", ["Brann"])


@pytest.mark.parametrize("kind", ["note", "limit", "feedback", "star", "wish"])
def test_a_player_tells_the_gm_alone(ilse, library, kind):
    kept = ilse.post(f"{C}/remember", json={"text": "Fewer spiders.", "kind": kind, "to": []})
    campaign = library.open("ashfall")

    assert kept.status_code == 201, kept.text
    assert "spiders" in campaign.thread(kept.json()["id"], tk.GM).details
    assert [each for each in campaign.threads("Brann") if "spiders" in each.details] == []


def test_a_players_keys_are_their_own(ilse, library):
    turn = {"text": "I wait.", "key": "m7"}

    assert ilse.post(f"{C}/turns", json=turn).json() == ilse.post(f"{C}/turns", json=turn).json()
    assert ilse.post(f"{C}/turns", json={**turn, "text": "I go."}).status_code == 409
    assert library.open("ashfall").add(tk.GM, "The GM's own.", key="m7").text == "The GM's own."


def test_a_player_cannot_walk_into_a_scene_by_speaking(ilse, library):
    campaign = library.open("ashfall")
    campaign.scene(place=SECRETS.lair, present=[SECRETS.villain])

    assert ilse.post(f"{C}/turns", json={"text": "Hello?"}).status_code == 409
    assert ilse.post(f"{C}/turns", json={"text": "I look for them.", "to": []}).status_code == 201
    assert ilse.post(f"{C}/remember", json={"text": "No spiders.", "kind": "limit"}).is_success
    campaign.add(SECRETS.villain, "No one can hear us.")
    assert "hear us" not in ilse.get(f"{C}/context").text
    assert ilse.get(f"{C}/scene").json()["place"] == "Mill"


def test_a_player_whose_character_was_rewound_away_is_told_no_names(ilse, library):
    campaign = library.open("ashfall")
    last = campaign.add(tk.GM, "Later.")
    campaign.enter("Morvana")
    token = library.new_token("ashfall", "Morvana")
    campaign.rewind(last.id)
    answer = ilse.get(f"{C}/turns", headers={"Authorization": f"Bearer {token}"})

    assert answer.status_code == 403 and SECRETS.villain not in answer.text


def test_a_player_keeps_takes_and_erases_their_own_trends(ilse, library):
    trends = library.open("ashfall").trends

    assert [each["name"] for each in ilse.get(f"{C}/trends").json()["items"]] == ["sam"]
    assert ilse.get(f"{C}/trends/sam").json()["state"] == trends.state("sam") != {}
    observed = ilse.post(f"{C}/trends/sam/episodes", json={"text": "I am exhausted."}).json()
    assert observed["signals"][0]["signal_key"] == "fatigue"
    assert len(ilse.get(f"{C}/trends/sam/export").json()["signals"]) == 19
    assert ilse.post(f"{C}/trends/kim/erase").status_code == 403
    assert ilse.post(f"{C}/trends/sam/erase").status_code == 204
    assert [each.name for each in trends.subjects()] == ["kim"]


def test_a_character_named_like_another_player_does_not_reach_that_person(ilse, library):
    campaign = library.open("ashfall")
    campaign.cast.add("Kim", player="al")
    campaign.cast.add("Lee", player="bo")
    campaign.cast.add("Tovik", player="lee")
    kim, lee = ({"X-Talekeeper-Token": library.new_token("ashfall", n)} for n in ("Kim", "Lee"))

    assert ilse.get(f"{C}/trends/kim", headers=kim).status_code == 404
    assert ilse.post(f"{C}/trends/kim/erase", headers=kim).status_code == 403
    assert ilse.put(f"{C}/trends/lee", json={"character": False}, headers=lee).json()["character"]


@pytest.mark.parametrize(
    ("change", "status", "says"),
    [
        ({"dimension": "soul"}, 422, "dimension"),
        ({"polarity": "sideways"}, 422, "polarity"),
        ({"signal_key": "depression"}, 400, "depression"),
    ],
)
def test_a_bad_signal_is_refused(ilse, library, change, status, says):
    trends = library.open("ashfall").trends
    before = trends.export("sam")["signals"]
    signal = {"dimension": "body", "signal_key": "fatigue", "polarity": "up", **change}
    answer = ilse.post(f"{C}/trends/sam/episodes", json={"signals": [signal]})

    assert answer.status_code == status and says in answer.json()["error"]["message"]
    assert trends.export("sam")["signals"] == before
