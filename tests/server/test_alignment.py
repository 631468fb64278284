"""The alignment by itself. A message is written `u:text`, and a stored turn that we saw the model
write is `r:text`."""

import pytest

from talekeeper.journal.fingerprints import fingerprint
from talekeeper.server.proxy.alignment import align
from talekeeper.server.proxy.intent import Kind, intent_of
from talekeeper.server.proxy.kept import Kept, Source
from talekeeper.server.proxy.layout import Role, layout_of
from talekeeper.server.proxy.lines import Known, read_chat
from talekeeper.server.proxy.request import chat_request

ROLES = {"u": Role.USER, "a": Role.ASSISTANT, "r": Role.ASSISTANT, "s": Role.SYSTEM}
STORY = "a:Hello|u:Yes.|r:A door|u:Open it|r:A crab|u:Yes.|r:It flees"


def aligned(stored, sent, opening="s:The card|s:[Once upon a time]|"):
    kept = [
        Kept(
            number + 1,
            Source.REPLY if each[0] == "r" else Source.HISTORY,
            ROLES[each[0]],
            "GM",
            each[2:],
            (fingerprint(each[2:]),),
            number,
        )
        for number, each in enumerate(filter(None, stored.split("|")))
    ]
    messages = [{"role": ROLES[e[0]], "content": e[2:]} for e in (opening + sent).split("|")]
    layout = layout_of(chat_request({"messages": messages, "stream": True}))
    chat = read_chat(layout, Known({turn.prints[0] for turn in kept}))
    return chat, align(chat, kept)


def changes(stored, sent, **options):
    _, alignment = aligned(stored, sent, **options)
    found = {
        "new": [line.text for line in alignment.new],
        "withdrawn": [turn.text for turn in alignment.withdrawn],
        "reworded": [(turn.text, line.text) for line, turn in alignment.reworded],
        "diverges": alignment.diverges_at and alignment.diverges_at.text,
    }
    return {name: value for name, value in found.items() if value}


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        ("a:A crab|u:Yes.|a:It flees|u:Yes.", {"new": ["Yes."]}),
        ("a:A crab|u:Yes.", {"withdrawn": ["It flees"]}),
        ("a:A crab|u:Yes.|a:Gone|u:Run", {"withdrawn": ["It flees"], "new": ["Gone", "Run"]}),
        ("a:A crab|u:Yes.|a:It flees north", {"reworded": [("It flees", "It flees north")]}),
        ("a:A door|u:Kick it|a:A crab|u:Yes.|a:It flees", {"reworded": [("Open it", "Kick it")]}),
        ("a:Hello|u:Yes.|a:A crab|u:Yes.|a:It flees|u:Run", {"new": ["Run"]}),
        ("a:Hello|u:Yes.|a:A door|u:Yes.", {"diverges": "Open it", "new": ["Yes."]}),
        ("a:A crab|u:Lore|u:Yes.|s:More lore|a:It flees|u:Run|s:Be brief", {"new": ["Run"]}),
    ],
    ids=["send", "swipe", "swipe back", "continue", "edit", "hide", "delete", "notes"],
)
def test_what_a_request_changes(sent, expected):
    assert changes(STORY, sent) == expected


@pytest.mark.parametrize("role", "usa")
def test_a_turn_that_moves_was_a_note(role):
    stored, sent = f"a:Hello|u:Go|{role}:Lore|r:A door", f"a:Hello|u:Go|a:A door|u:Run|{role}:Lore"

    assert changes(stored, sent) == {"withdrawn": ["Lore"], "new": ["Run"]}


def test_narration_that_has_kept_its_place_may_be_hidden():
    stored = "a:Hello|s:Rain|u:Go|r:A door|u:Run|r:A crab"

    assert changes(stored, "a:Hello|u:Go|a:A door|u:Run|a:A crab") == {}


def test_a_prefill_and_an_instruction_do_not_keep_a_chat_from_starting():
    chat, alignment = aligned("", "a:Hello|u:Go|a:Here is my reply.|s:Stay in character.")

    assert intent_of(chat, alignment, (), streams=False).kind is Kind.REPLY


def test_prompts_under_other_roles_are_no_story():
    opening = "s:Rules|u:The card|a:Understood|s:[Start a new Chat]|"

    assert changes("", "a:Hello|u:Go", opening=opening) == {"new": ["Hello", "Go"]}


@pytest.mark.parametrize(
    ("sent", "is_same"),
    [
        ("a:Hello|u:Yes.", False),
        ("a:Hello|u:No.", False),
        ("u:Yes.", False),
        ("a:Hello|u:Yes.|a:A door|u:No.", True),
        ("a:It flees|u:Run", True),
    ],
)
def test_a_shared_greeting_does_not_make_one_chat(sent, is_same):
    assert aligned(STORY, sent)[1].is_same_chat is is_same


@pytest.mark.parametrize(
    ("reply", "instruction", "kind"),
    [
        ("It holds", "|s:[Шла бы история дальше]", Kind.CONTINUATION),
        ("It flees.", "|s:[Please continue.]", Kind.CONTINUATION),
        ("It flees.", "|s:[Say something as Wren.]", Kind.ASIDE),
        ("It flees.", "", Kind.REPLY),
    ],
)
def test_what_is_asked_after_a_reply(reply, instruction, kind):
    chat, alignment = aligned(f"a:Hello|u:Go|r:{reply}", f"a:Hello|u:Go|a:{reply}{instruction}")

    assert intent_of(chat, alignment, (), streams=True).kind is kind
