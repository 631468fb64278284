"""Whole games: a long one against a script, and a short one against a real model."""

import re
from random import Random

from real_model import NAME

import talekeeper as tk
from talekeeper.table import Table, TableSettings, events
from talekeeper.table.voice import Heard

ROUNDS, BUDGET = 300, 2_000
PARTY = ("Tovik", "Mira")
PLANTED = {
    5: ("A violet spiral is carved above the cistern.", 25, "A violet spiral marks the lintel."),
    40: ("The ferryman wears an obsidian locket.", 180, "An obsidian locket lies in the mud."),
    90: ("A brass nightingale sings at Karsk.", 295, "Somewhere a brass nightingale whirs."),
}
THINGS = "road hill river field wall gate bridge camp track wood ridge ford".split()  # noqa: SIM905


def secret(name, round_):
    return f"{name.lower()}word{round_}"


def test_300_rounds_stay_in_budget_call_back_and_keep_secrets(game):
    """The script stands in for the client too, since 900 calls through it take a long time."""
    chance, prompts, now = Random(3), [], {"round": 0}
    echoes = {later: (echo, plant) for plant, later, echo in PLANTED.values()}

    def reply(asked):
        prompt, round_ = f"{asked.instructions}\n{asked.material}", now["round"]
        playing = re.match(r"You play (\w+)", prompt)
        speaker = playing[1] if playing else "GM"
        prompts.append((round_, speaker, prompt, tk.count_tokens(prompt)))
        one, other = chance.sample(THINGS, 2)
        if speaker != "GM":
            plant = echoes.get(round_ - 1, ("", None))[1]
            return f"I remember! {plant}" if plant and speaker == "Mira" else f"I watch the {one}."
        text = f"You pass the {one} and come to the {other}."
        text = PLANTED[round_][0] if round_ in PLANTED else echoes.get(round_, [text])[0]
        if round_ % 7 == 0:
            name = PARTY[round_ % 2]
            word = secret(name, round_)
            text += f"\n```WHISPER: {name}\nBy the {one} you learn the word {word}.\n```"
            text += f"\n```MEMORY_UPDATE\n- {name}'s word: {word}\n```"
        return text

    game.table = Table(game.campaign, TableSettings(prompt_tokens=BUDGET))
    game.table.voice.listen = lambda asked, *_: Heard(reply(asked), is_cut_off=False)
    for name in PARTY:
        game.table.seat(name, model=True)
    for now["round"] in range(ROUNDS + 1):
        game.do("Ilse", "/go")

    assert len(prompts) == 1 + 3 * ROUNDS
    assert max(tokens for *_, tokens in prompts) <= BUDGET
    for round_, speaker, prompt, _ in prompts:
        for other in set(PARTY) - {speaker} if speaker != "GM" else ():
            assert f"{other.lower()}word" not in prompt
        if round_ % 7 == 1 and speaker in ("GM", PARTY[(round_ - 1) % 2]):
            assert secret(PARTY[(round_ - 1) % 2], round_ - 1) in prompt
        if round_ - 1 in echoes:
            assert echoes[round_ - 1][1] in prompt, (round_, speaker)
    marked = [(each.speaker, each.moment.text) for each in game.of(events.CalledBack)]
    assert marked == [("Mira", plant) for plant, *_ in PLANTED.values()]


def test_a_short_game_with_a_real_model(real_model, store):
    shown = []
    with tk.open("ashfall", store, model=NAME, model_url=real_model) as campaign:
        table = Table(campaign, TableSettings(reply_tokens=30))
        table.seat("Ilse", model=False)
        table.seat("Tovik", model=True, description="A gruff smith.")
        campaign.add("GM", "You stand before a ruined mill.")
        table.say("Ilse", "I push the door open.")
        for _ in range(4):  # So small a model sometimes says nothing that can be used.
            try:
                table.play(shown.append)
            except tk.ModelError as error:
                assert "no story" in str(error)

        speakers = [turn.speaker for turn in campaign.turns("GM")]
        assert [*dict.fromkeys(speakers[1:])] == ["Ilse", "Tovik", "GM"]
        assert any(isinstance(event, events.Words) for event in shown)
