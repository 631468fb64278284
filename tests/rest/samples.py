"""A request that works for each operation. A new route fails the tests until it has one here."""

import json
from dataclasses import dataclass, field, replace
from functools import cache
from urllib.parse import quote

import talekeeper as tk
from talekeeper.cast.observations import Moved
from talekeeper.server.rest import description


@dataclass(frozen=True)
class Call:
    method: str
    template: str
    role: str
    parameters: tuple = field(repr=False)
    path: dict = field(default_factory=dict)
    query: dict = field(default_factory=dict)
    body: dict | bytes | None = None

    def but(self, where, **changes):
        return replace(self, **{where: {**getattr(self, where), **changes}})

    def send(self, client, **options):
        url = self.template.format(**{k: quote(str(v), safe="") for k, v in self.path.items()})
        body = {"content" if isinstance(self.body, bytes) else "json": self.body}
        return client.request(self.method, url, params=self.query, **body, **options)


@cache
def operations():
    paths = json.loads(description())["paths"]
    return {
        each["operationId"]: (method.upper(), path, each)
        for path, methods in paths.items()
        for method, each in methods.items()
    }


def sample(name, library, campaign):
    """Does to the campaign of `story.tell` whatever the request needs first."""
    method, template, described = operations()[name]
    given = _SAMPLES[name]
    given = given(library, campaign) if callable(given) else given
    parameters = tuple(described.get("parameters", ()))
    values = {"campaign": campaign.name, **_USUAL, **given}
    path, query = {}, {}
    for each in parameters:
        if each["name"] in (values if each["in"] == "path" else given):
            value = values[each["name"]]
            (path if each["in"] == "path" else query)[each["name"]] = (
                value(campaign) if callable(value) else value
            )
    return Call(method, template, described["x-role"], parameters, path, query, given.get("body"))


def _last(campaign):
    return campaign.turns(tk.GM, last=1)[0].id


def _new_turn(campaign):
    return campaign.add(tk.GM, "A door creaks.").id


def _fresh(campaign, word):
    with campaign.reading() as story:
        return f"{word}{len(story.journal.entries)}x{len(story.journal.heads)}"


def _note(campaign):
    return campaign.remember(f"The ferry is called {_fresh(campaign, 'Tern')}.").id


def _spare(library, campaign):
    spare = library.open(f"spare {len(library.campaigns())} {_fresh(campaign, '')}")
    spare.add("Ilse", "Years pass.")
    return spare.name


def _rewound(_, campaign):
    last = _last(campaign)
    _new_turn(campaign)
    campaign.rewind(last)
    return {}


def _briefed(_, campaign):
    campaign.keep_given(_last(campaign), campaign.context(tk.GM))
    return {}


def _departed(_, campaign):
    campaign.enter("Brann")
    turn = _new_turn(campaign)
    with campaign.writing() as story:
        grounds = {"anchor": turn, "read": (turn,), "cites": (turn,)}
        story.journal.add_note(Moved(name="Brann", left=True, **grounds))
    return _body(name="Brann", turn=turn)


def _opted_in(_, campaign):
    campaign.trends.enable("Ilse")
    return {"subject": "Ilse"}


def _first_block(campaign):
    return campaign.ledgers.blocks("party")[0].id


def _body(**fields):
    return {"body": fields}


def _with(prepare, **given):
    return lambda _, campaign: (prepare(campaign), given)[1]


_USUAL = {
    "turn_id": _last,
    "thread_id": lambda campaign: campaign.threads("Ilse", limit=1)[0].id,
    "block_id": _first_block,
    "ledger": "world",
    "subject": "sam",
    "character": "Brann",
    "proposal_id": "n1.1",
}
_READS = """get_me list_campaigns get_campaign list_tokens list_failures list_turns get_turn
    get_turn_audience get_context list_cast list_groups get_scene get_opening get_closing
    list_branches list_threads get_thread explain_heat get_heat_map list_subjects list_conflicts
    list_adjustments get_recap list_ledgers load_memory get_ledger list_revisions list_blocks
    get_block_audience get_sheet list_proposals list_lore list_trend_subjects get_trends
    export_trends get_status estimate_enrichment list_summaries list_departures"""
_EVENTS = {
    "foundation": {"text": "Magic is dying."},
    "level": {"name": "Ilse", "level": 4},
    "sheet": {"name": "Ilse", "what": "HP", "value": 12},
    "power_tier": {"name": "Ilse", "new_tier": "hero"},
    "op_mode": {"name": "Ilse"},
    "narrative_scale": {"name": "Ilse", "active_scale": "regional"},
    "interaction": {"name": "Oda", "text": "Oda shared her bread."},
    "affinity": {"name": "Oda", "toward": "Ilse", "score": 30},
    "milestone": {"name": "Oda", "text": "Oda trusts Ilse."},
    "obligation": {"name": "Ilse", "text": "Ilse owes Oda a favour."},
    "quest": {"name": "Find the bell"},
    "fact": {"subject": "the bell", "attribute": "holder", "value": "Brann"},
    "world": {"text": "The river floods."},
    "death": {"name": "Marcus", "to": ["Brann"]},
    "consequence": {"text": "The ford is closed."},
    "reputation": {"faction": "Millers", "score": 20},
    "faction": {"faction": "Millers", "change": "founded"},
    "profile": {"scale_changed": "gore", "new_value": 2},
    "scaffolding": {"component": "hints", "new_value": False},
}
_SAMPLES = {
    **{name: {} for name in _READS.split()},
    **{f"report_{kind}": _body(**fields) for kind, fields in _EVENTS.items()},
    "create_campaign": lambda library, _: _body(name=f"new {len(library.campaigns())}"),
    "delete_campaign": lambda library, c: {"campaign": _spare(library, c)},
    "rename_campaign": lambda library, c: {
        "campaign": (name := _spare(library, c)),
        **_body(name=f"renamed {name}"),
    },
    "set_language": _body(language="en"),
    "add_chapter": lambda library, c: _body(campaign=_spare(library, c)),
    "create_token": _body(),
    "revoke_token": lambda library, _: {"token_id": library.new_token()},
    "add_turn": _body(text="I light a torch."),
    "add_turns": _body(turns=[{"text": "Rain."}, {"speaker": "Ilse", "text": "I wait."}]),
    "reveal_turn": _body(to=["Brann"]),
    "get_given": _briefed,
    "recall": {"query": "who burned the mill, and what is the password?"},
    "add_character": _body(name="Tovik"),
    "rename_character": lambda _, c: {
        "character": c.cast.add(_fresh(c, "Stranger")).name,
        **_body(name=_fresh(c, "Wren")),
    },
    "change_group": _body(name="Party", add=["Ilse"]),
    "start_scene": _body(place="Ford", present=["Ilse", "Brann"]),
    "enter": _body(name="Tovik"),
    "leave": _with(lambda c: c.enter("Tovik"), **_body(name="Tovik")),
    "start_session": _body(),
    "end_session": {},
    "edit_turn": _body(text="Morning comes late."),
    "erase_turn": {"turn_id": _new_turn},
    "swipe": _with(_new_turn, **_body(text="A door slams.")),
    "take_back": _with(_new_turn),
    "rewind": lambda _, c: (_body(turn=_last(c)), _new_turn(c))[0],
    "redo": _rewound,
    "create_branch": lambda _, c: _body(name=_fresh(c, "fork")),
    "switch_branch": {"name": "main"},
    "list_slot_values": {"slot": "Oda: spouse"},
    "check": _body(draft="Oda waves to her husband Tovik."),
    "remember": _body(text="I owe Marcus 500 gold."),
    "add_threads": _body(threads=[{"category": "world_events", "summary": "Snow fell."}]),
    "edit_thread": {"thread_id": _note, **_body(text="The ferry has no name.")},
    "forget_thread": {"thread_id": _note},
    "mark_thread": {"thread_id": _note, **_body(action="pin")},
    "close_thread": {"thread_id": lambda c: c.event("quest", name=_fresh(c, "Quest")).id},
    "hide_thread": {"thread_id": _note},
    "reveal_thread": _body(to=["Brann"]),
    "erase_thread": {"thread_id": lambda c: c.remember(_fresh(c, "Xyzzy")).id},
    "compress": {},
    "report_use": _body(threads=["t1"]),
    "save_ledger_files": _body(text="FILE: npcs.ledger\n- Oda: miller\n"),
    "write_ledger": {"ledger": "items", **_body(text="- Bell: silver\n")},
    "delete_ledger": _with(lambda c: c.ledgers.write("old", "- Gone\n"), ledger="old"),
    "reveal_block": _body(to=["Brann"]),
    "update_ledgers": _body(text="The ferry is sunk."),
    "reverse_facts": _body(text="The ferry is sunk."),
    "record_feedback": _body(type="star", user="sam", message="Good fog.", interpretation="- Fog"),
    "find_character": {"user_name": "sam"},
    "confirm_proposal": {},
    "dismiss_proposal": {},
    "write_lore": {"name": "The Ford", **_body(text="It is shallow in summer.")},
    "remove_lore": _with(lambda c: c.ledgers.add_lore("a/b", "Old."), name="a/b"),
    "enable_trends": _body(in_brief=True),
    "disable_trends": _opted_in,
    "erase_trends": _opted_in,
    "observe": _body(text="Slept badly again."),
    "import_diary": {"filename": "diary.csv", "body": b"date,text\n2026-01-10,I feel tired.\n"},
    "list_trend_points": {"dimension": "body", "signal_key": "fatigue"},
    "run_trends": _body(),
    "run_due_trends": _body(),
    "register_trend_key": _body(dimension="body", signal_key="appetite"),
    "enrich": _body(limit=1),
    "retry_failed_jobs": {},
    "overrule_departure": _departed,
    "rebuild_ledgers": _body(text="GM: The key is lost."),
    "import_file": {"filename": "log.txt", "body": b"GM: Dusk falls.\nIlse: I make camp.\n"},
    "export": {"format": "jsonl"},
}
