"""Thread JSON and the session export, in and out."""

import copy
import json
import re

import pytest

import talekeeper as tk

FULL = {
    "schema_version": "2.0.0",
    "thread_id": "mem_relationships_kaito_001",
    "category": "relationships",
    "content": {
        "summary": "Kaito trained us",
        "details": "Kaito trained us for a winter.",
        "emotional_weight": "significant",
        "keywords": ["dojo"],
        "related_entities": [{"entity_type": "npc", "entity_id": "kaito", "entity_name": "Kaito"}],
    },
    "heat_index": {"current_score": 62, "base_score": 40, "decay_rate": "slow"},
    "temporal_context": {"created_date": "2026-03-01T10:00:00Z", "session_number": 3},
    "metadata": {"version": 2, "source": "dojo log"},
    "mood": "wistful",
}


def played(campaign):
    campaign.scene(present=["Ilse", "Brann"])
    campaign.start_session(1)
    campaign.memory.rule("Iron burns the fae.")
    campaign.remember("I owe Marcus 500 gold.", by="Ilse")
    for level in (1, 2):
        campaign.event("level", name="Ilse", level=level)
    for n in range(3):
        campaign.event("consequence", text=f"Rumour {n} spread")
    campaign.start_session(8)
    campaign.event("quest", name="The Bell")
    campaign.event("profile", scale_changed="absurd", new_value=8)
    campaign.event("faction", faction="Vanguard", change="war", other="Serpents")


def essence(threads):
    return sorted(
        (t.category, t.details, t.heat, t.floor, t.status, t.known_to, bool(t.superseded_by))
        for t in threads
        if not t.originals
    )


def test_a_full_thread_keeps_its_floor_and_its_extra_fields(campaign):
    assert len(campaign.memory.import_json(FULL)) == 1
    (written,) = campaign.memory.export_json(tk.GM)
    for field in ("thread_id", "content", "temporal_context", "mood"):
        assert written[field] == FULL[field]
    assert written["metadata"]["source"] == "dojo log"

    campaign.start_session(1)
    campaign.start_session(50)

    assert campaign.threads(tk.GM)[0].heat == 40
    assert "Kaito trained us" in campaign.context(tk.GM, cue="The dojo").text


def test_the_short_template_and_the_flat_forms_are_read(campaign):
    campaign.start_session(1)
    campaign.memory.import_json(
        [
            {k: FULL[k] for k in ("thread_id", "category", "content", "heat_index")},
            {
                "category": "core",
                "subcategory": "player_established_rule",
                "heat": 100,
                "decay_rate": 0,
                "rule_text": "Gates hold.",
            },
            {
                "category": "relationships",
                "subcategory": "player_feedback",
                "heat": 90,
                "decay_rate": -1,
                "correction": "Be brief.",
            },
            {
                "category": "narrative_style",
                "subcategory": "scaffolding_update",
                "heat": 80,
                "decay_rate": -3,
                "component": "xp_model",
                "new_value": "High",
            },
            {
                "category": "faction_dynamics",
                "summary": "At war",
                "heat_index": {"current_score": 90, "base_score": 85, "decay_rate": "slow"},
                "flags": {"immutable": True},
            },
        ]
    )
    assert "Gates hold." in campaign.context(tk.GM).text

    campaign.add(tk.GM, "Rain falls.", session=4)

    assert [t.heat for t in campaign.threads(tk.GM)] == [100, 85, 83, 71, 56]
    assert campaign.memory.adjustments(tk.GM)[0].new_value == "High"


@pytest.mark.parametrize("write", ["export_json", "export_session"])
def test_an_export_reads_back_the_same_and_only_once(campaign, store, write):
    played(campaign)
    data = json.loads(json.dumps(getattr(campaign.memory, write)(tk.GM)))

    with tk.open("copy", store) as other:
        other.scene(present=["Ilse", "Brann"])
        other.memory.import_json(data)

        assert essence(other.threads(tk.GM)) == essence(campaign.threads(tk.GM, originals=True))
        assert other.memory.import_json(data) == campaign.memory.import_json(data) == []


def test_an_export_keeps_to_the_schema_and_to_its_viewer(campaign):
    played(campaign)

    export = campaign.memory.export_session("Brann")

    assert "Marcus" not in json.dumps(export)
    assert export["memory_threads"]["core"][0]["heat_index"] == 1
    for thread in export["threads"]:
        assert re.fullmatch(r"mem_[a-z0-9_]+_\d+", thread["thread_id"])
        assert thread["category"] in export["memory_threads"]
    assert len(export["memory_threads"]) == 6


def test_another_programs_session_export_is_read_and_its_game_state_passed_through(campaign):
    export = {
        "character": {"name": "Ilse", "hp": [3, 9]},
        "npcs": [{"id": "oda"}],
        "memory_threads": {
            "core": [
                {
                    "thread_id": "c1",
                    "type": "origin",
                    "content": "Raised by wolves",
                    "heat_index": 1,
                }
            ],
            "character_state": [{"content": "Lost an eye", "heat_index": 55}],
            "relationships": [
                {"npc_name": "Oda", "interactions": [{"summary": "Shared bread"}], "heat_index": 44}
            ],
            "quests": [{"quest_name": "The Bell", "status": "active", "heat_index": 80}],
            "world_events": [{"event": "The dam burst", "location": "Highmoor", "heat_index": 33}],
            "consequences": [
                {"original_action": {"description": "Burned the mill"}, "heat_index": 22}
            ],
        },
    }

    campaign.memory.import_json(export)

    assert [t.heat for t in campaign.threads(tk.GM)] == [100, 80, 55, 44, 33, 22]
    written = campaign.memory.export_session(tk.GM)
    assert (written["character"], written["npcs"]) == (export["character"], export["npcs"])


def test_a_thread_hidden_from_the_player_is_imported_as_the_gms(campaign):
    campaign.cast.add("Ilse")

    campaign.memory.import_json({**FULL, "flags": {"hidden_from_player": True}})

    assert (len(campaign.threads(tk.GM)), campaign.threads("Ilse")) == (1, [])


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("category", "gossip"),
        ("category", None),
        ("thread_id", "Thread One"),
        ("thread_id", None),
        ("content", None),
        ("content.summary", "x" * 101),
        ("content.summary", None),
        ("content.details", None),
        ("content.emotional_weight", "heavy"),
        ("heat_index", None),
        ("heat_index.current_score", 140),
        ("heat_index.current_score", "hot"),
        ("heat_index.decay_rate", "glacial"),
        ("temporal_context.created_date", "last week"),
        ("flags.immutable", "yes"),
        ("metadata.version", None),
    ],
)
def test_malformed_json_names_the_field_and_imports_nothing(campaign, path, value):
    bad = copy.deepcopy(FULL)
    section, _, field = path.rpartition(".")
    holder = bad.setdefault(section, {}) if section else bad
    holder[field] = value
    if value is None:
        del holder[field]

    with pytest.raises(tk.InvalidInputError, match=f"Thread 2: .*{field}"):
        campaign.memory.import_json([FULL, bad])

    assert campaign.threads(tk.GM) == []
