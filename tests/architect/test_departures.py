"""A model can misread a departure. It shows, it lapses, and a person can overrule it."""

import pytest

import talekeeper as tk


def misread(campaign, model, turns):
    campaign.scene(present=["Ilse", "Tovik"])
    glance = campaign.add(tk.GM, "Tovik glances towards the docks.")
    model.script({"moves": [{"quote": glance.text, "name": "Tovik", "left": True}]})
    campaign.enrich()
    for number in range(turns):
        campaign.add("Ilse", f"Step {number}.")
        campaign.add(tk.GM, "A whisper.", to=["Ilse"])
    return glance


def test_a_departure_lapses(with_model, model):
    campaign = with_model(away_turns=3)
    glance = misread(campaign, model, 5)

    assert [turn.text for turn in campaign.turns("Tovik")] == [glance.text, "Step 3.", "Step 4."]
    (departure,) = campaign.architect.departures()
    assert (departure.turn, departure.missed, departure.is_away) == (glance.id, 3, False)


def test_a_departure_shows_and_overruling_it_gives_back_what_was_missed(campaign, model, cli):
    glance = misread(campaign, model, 2)
    assert f"Tovik in turn {glance.id} (missed 2 turns, still away)" in cli("status", "ashfall").out
    assert "Tovik in turn" not in cli("status", "ashfall", "--as", "Ilse").out
    with pytest.raises(tk.NotFoundError, match=f"It read that in turn {glance.id}"):
        campaign.architect.stayed("Tovik", glance.id + 1)

    cli("enrich", "ashfall", "--stayed", "tovik", str(glance.id))
    campaign.swipe("Another whisper.")
    assert [turn.text for turn in campaign.turns("Tovik")] == [glance.text, "Step 0.", "Step 1."]
    assert campaign.architect.departures() == []
