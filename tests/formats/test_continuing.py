"""A chat that is imported and then continued through the proxy is one story."""

import httpx2
import pytest
from serving import Upstream, running

import talekeeper as tk
from talekeeper.server.app import create_app
from talekeeper.server.settings import ServerSettings

KEY = "The cellar key is under the third beehive."


def saved(history):
    return [
        {
            "name": name,
            "is_user": name == "Wren",
            "mes": text,
            "send_date": 1772910000123 + n * 9000,
        }
        for n, (name, text) in enumerate(history)
    ]


def sent(history, speaker, is_group):
    opening = (
        "[Start a new group chat. Group members: Oda, Pell]" if is_group else "[Start a new Chat]"
    )
    messages = [("system", f"You voice {speaker}."), ("system", opening)]
    for name, text in history:
        prefix = f"{name}: " if is_group and name != "Wren" else ""
        messages.append(("user" if name == "Wren" else "assistant", prefix + text))
    messages += [("system", f"[Write the next reply only as {speaker}.]")] * is_group
    return {
        "model": "teller",
        "messages": [{"role": role, "content": text} for role, text in messages],
    }


@pytest.mark.parametrize("base", ["/v1", "/c/ashfall/v1"])
@pytest.mark.parametrize("members", [["Oda"], ["Oda", "Pell"]])
def test_an_imported_chat_goes_on_through_the_proxy(store, write, base, members):
    history = [("Oda", "Mind the step."), ("Wren", "Any secrets?"), ("Oda", KEY)]
    for number in range(20):
        history += [("Wren", f"We walk to milestone {number}.")]
        history += [(name, f"{name} counts {number} crows there.") for name in members]
    with tk.Library(store) as library, Upstream() as upstream:
        campaign = library.open("ashfall")
        campaign.import_files(write("Oda.jsonl", saved(history)))

        history.append(("Wren", "Where was the cellar key?"))
        upstream.replies.append("Ask the bees.")
        with running(create_app(library, ServerSettings(upstream=upstream.url))) as url:
            body = sent(history[-10:], "Oda", len(members) > 1)
            httpx2.post(f"{url}{base}/chat/completions", json=body, timeout=30).raise_for_status()
        history.append(("Oda", "Ask the bees."))

        assert KEY in upstream.received[-1].text
        assert (library.campaigns(), campaign.branches()) == (["ashfall"], ["main"])
        assert [(turn.speaker, turn.text) for turn in campaign.turns("GM")] == history

        history.append(("Wren", "I do."))
        assert campaign.import_files(write("Oda.jsonl", saved(history))).added == 1
        assert [(turn.speaker, turn.text) for turn in campaign.turns("GM")] == history
