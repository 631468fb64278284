"""Secrecy and undo, through ledgers and summaries, over random stories."""

import asyncio
import random

import pytest

import talekeeper as tk

CAST = ["Ilse", "Brann", "Tovik"]
THINGS = ["key", "gate", "mill", "duke"]
SMALL = {"least_turns": 3, "batch_tokens": 1, "roll_up_tokens": 60}


def open_step(campaign, rng, n):
    thing, roll = rng.choice(THINGS), rng.random()
    if roll < 0.7:
        campaign.add(rng.choice([tk.GM, "Ilse", "Brann"]), f"The {thing} is plain{n}.")
    elif roll < 0.8:  # Not over a secret line: an edit of one stays secret, by design.
        campaign.ledgers.save_ledger_files(f"FILE: npcs.ledger\n- {thing} keeper: {n}\n- Oda: here")
    elif roll < 0.9:
        campaign.ledgers.write("rules", f"- Rule {n}\n")
    else:
        campaign.start_session()


def secret_step(campaign, rng, n):
    thing, roll = rng.choice(THINGS), rng.random()
    if roll < 0.6:
        campaign.add(tk.GM, f"The {thing} is hidden{n}.", to=rng.choice([[], ["Ilse"], ["Tovik"]]))
    elif roll < 0.8:
        campaign.ledgers.write("gm", f"- {thing}: hidden{n}\n")
    else:
        campaign.ledgers.add_lore(f"card {n}", f"The {thing} is hidden{n}.", to=["Ilse"])


def all_that_is_told(campaign, viewer):
    ledgers = campaign.ledgers
    return {
        "ledgers": ledgers.load_memory(viewer),
        "history": [[r.diff for r in ledgers.history(n, viewer)] for n in ledgers.names(viewer)],
        "summaries": [each.text for each in campaign.architect.summaries(viewer)],
        "briefs": [campaign.context(viewer, cue, 500).text for cue in (None, "key hidden")],
        "hits": [(h.text, h.score) for h in campaign.recall("key gate", viewer, kinds=["ledger"])],
    }


@pytest.mark.parametrize("seed", range(3))
def test_secrets_change_nothing_for_someone_outside_them(with_model, tmp_path, seed):
    told = []
    for has_secrets in (False, True):
        campaign = with_model(tmp_path / f"{has_secrets}.db", **SMALL)
        campaign.scene(present=CAST)
        story, secrets = random.Random(seed), random.Random(-seed)
        for n in range(18):
            open_step(campaign, story, n)
            if has_secrets and secrets.random() < 0.35:
                secret_step(campaign, secrets, n)
            if n % 9 == 8:
                assert campaign.enrich().failures == []
        told.append(all_that_is_told(campaign, "Brann"))

    assert "hidden" in str(all_that_is_told(campaign, tk.GM))
    assert told[0]["summaries"]
    assert told[0] == told[1]


@pytest.mark.parametrize("seed", range(3))
def test_a_rewind_leaves_everything_as_it_was(with_model, model, seed):
    campaign, rng = with_model(**SMALL), random.Random(seed)
    campaign.scene(present=CAST)
    for n in range(8):
        rng.choice([open_step, open_step, secret_step])(campaign, rng, n)
    last = campaign.add(tk.GM, "The key is safe.")
    campaign.enrich()
    before = [all_that_is_told(campaign, each) for each in (tk.GM, *CAST)]

    for n in range(8, 16):
        open_step(campaign, rng, n)
        campaign.add(tk.GM, f"The key is hidden{n}.", to=["Ilse"])
    asyncio.run(campaign.ledgers.reverse_ledgers_logic("key: safe"))
    campaign.enrich()
    assert all_that_is_told(campaign, tk.GM) != before[0]

    calls = len(model.requests)
    campaign.rewind(last.id)
    assert [all_that_is_told(campaign, each) for each in (tk.GM, *CAST)] == before
    assert len(model.requests) == calls
