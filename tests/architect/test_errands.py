"""Calls that someone asks for and waits on."""

import asyncio

import pytest
from scripted_model import Reply
from scripted_reader import shown

import talekeeper as tk
from talekeeper.architect.models import ModelError


def test_facts_are_worked_in_and_none_is_lost(campaign, model):
    campaign.ledgers.save_ledger_files("FILE: party.ledger\n- Gold: 50\nFILE: gm.ledger\n- heron")
    model.script({"ledger": [{"quote": "spent 10 gold", "line": "Gold: 40", "replaces": 1}]})
    turn = campaign.add(tk.GM, "Sold.")
    facts = "- The party spent 10 gold\n- It is raining"

    assert asyncio.run(campaign.ledgers.update_ledgers_logic(facts, cause=turn.id)) == 2
    assert campaign.ledgers.read("party") == "- Gold: 40\n"
    assert campaign.ledgers.read("world") == "- It is raining\n"
    assert "heron" not in model.prompts[0]

    campaign.swipe("Not for sale.")
    assert campaign.ledgers.read("party") == "- Gold: 50\n"


def test_a_model_finds_the_change_and_the_journal_restores_the_value(campaign, model):
    for gold in (50, 40):
        campaign.ledgers.save_ledger_files(f"FILE: party.ledger\n- Gold: {gold}")
    model.script({"changes": [{"quote": "bought a rope", "number": n} for n in (1, 1, 7)]})

    assert asyncio.run(campaign.ledgers.reverse_ledgers_logic("They bought a rope")) == 1
    assert campaign.ledgers.read("party") == "- Gold: 50\n"


def test_a_failed_errand_raises_and_changes_nothing(campaign, model):
    model.script(Reply(status=503))
    with pytest.raises(ModelError, match="503"):
        asyncio.run(campaign.ledgers.update_ledgers_logic("Gold: 40"))
    assert campaign.ledgers.load_memory() == ""

    with campaign.transaction(), pytest.raises(tk.InvalidInputError, match="transaction"):
        asyncio.run(campaign.ledgers.update_ledgers_logic("Gold: 40"))


def test_a_rebuild_is_swapped_in_whole_and_keeps_what_people_wrote(with_model, model):
    campaign = with_model(batch_tokens=10)
    campaign.scene(present=["Ilse", "Brann"])
    campaign.ledgers.write("world", "- No resurrection, ever.\n")
    campaign.ledgers.record_feedback("star", "sam", "The ferry!", "")
    campaign.add(tk.GM, "The mill is whole.")
    campaign.add(tk.GM, "The password is heron.", to=["Ilse"])
    last = campaign.add(tk.GM, "The ferry is sunk.")
    campaign.enrich()
    before = campaign.ledgers.load_memory()
    history = "\n".join(f"{turn.speaker}: {turn.text}" for turn in campaign.turns(tk.GM))
    model.requests.clear()

    model.script({"ledger": [{"quote": "mill is whole", "line": "Mill: whole"}]}, Reply(status=500))
    with pytest.raises(ModelError):
        campaign.ledgers.rebuild_memory_from_history(history)
    assert campaign.ledgers.load_memory() == before

    model.script({"ledger": [{"quote": "ferry is sunk", "line": "Ferry: sunk"}]})
    assert campaign.ledgers.rebuild_memory_from_history(history) == 1
    assert campaign.ledgers.read("world", "Brann") == "- No resurrection, ever.\n- Ferry: sunk\n"
    assert "heron" in campaign.ledgers.read("world", "Ilse") and "heron" not in str(model.prompts)
    assert "The ferry!" in campaign.ledgers.read("feedback")

    campaign.rewind(last.id)
    assert campaign.ledgers.load_memory() == before


def test_a_rebuild_with_no_model_says_how_to_set_one(store):
    with tk.open("other", store) as campaign, pytest.raises(ModelError, match="TALEKEEPER_MODEL"):
        campaign.ledgers.rebuild_memory_from_history("GM: Hello.")


def test_feedback_is_interpreted_even_from_inside_a_coroutine(campaign, model):
    async def bot_command():
        return campaign.ledgers.get_feedback_interpretation("wish", "Too many fights")

    model.script({"points": ["Offer ways\n```round fights."]})
    assert asyncio.run(bot_command()) == "```FEEDBACK_UPDATE\n- Offer ways ```round fights.\n```"


def test_the_model_judges_a_draft_and_must_quote_it(campaign, model):
    campaign.remember("The ferryman cannot leave his boat.")
    claims = [("ferryman strolls to market", "He is bound to the boat."), ("He flies", "Invented.")]
    model.script({"contradictions": [{"quote": q, "number": 1, "reason": r} for q, r in claims]})

    checked = campaign.check("The ferryman strolls to market.")
    assert "cannot leave his boat" in shown(model.requests[0], "Memories")[0]
    assert "bound to the boat" in str(checked.conflicts) and "Invented" not in str(checked)

    model.script(Reply(status=500))
    assert "HTTP 500" in str(campaign.check("The ferryman strolls to market.").not_judged)


def test_facts_for_a_turn_that_is_swiped_meanwhile_change_nothing(campaign, model):
    campaign.ledgers.save_ledger_files("FILE: party.ledger\n- Gold: 50")
    campaign.add(tk.GM, "Ten gold.")
    answer = {"ledger": [{"quote": "Ilse has 40 gold", "line": "Gold: 40", "replaces": 1}]}

    def swiping(request):
        campaign.swipe("It is free.")
        return answer

    model.script(answer)
    assert asyncio.run(campaign.ledgers.update_ledgers_logic("Ilse has 40 gold")) == 1
    campaign.swipe("Ten gold, I say.")
    assert campaign.ledgers.read("party") == "- Gold: 50\n"

    model.script(swiping)
    assert asyncio.run(campaign.ledgers.update_ledgers_logic("Ilse has 40 gold")) == 0
    assert campaign.ledgers.read("party") == "- Gold: 50\n"
