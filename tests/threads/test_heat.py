"""How threads start, cool and warm again."""

import msgspec
import pytest

import talekeeper as tk
from talekeeper.policy.heat import HeatPolicy


def pass_sessions(campaign, count):
    for _ in range(count):
        campaign.start_session()
        campaign.add(tk.GM, "Rain falls.")


def heat(campaign, thread, viewer=tk.GM):
    return campaign.thread(thread.id, viewer).heat


@pytest.fixture
def campaign(campaign):
    campaign.start_session()
    return campaign


@pytest.mark.parametrize(
    ("category", "trivial", "profound", "rate"),
    [
        ("core", 100, 100, 0),
        ("character_state", 40, 80, 5),
        ("relationships", 30, 70, 2),
        ("quests", 50, 90, 5),
        ("world_events", 40, 95, 2),
        ("consequences", 20, 60, 10),
        ("narrative_style", 40, 90, 5),
        ("faction_dynamics", 40, 80, 2),
    ],
)
def test_each_category_has_its_range_and_rate(campaign, category, trivial, profound, rate):
    low = campaign.memory.add({"category": category, "summary": "Low", "weight": "trivial"})
    high = campaign.memory.add({"category": category, "summary": "High", "weight": "profound"})
    assert (low.heat, high.heat) == (min(100, trivial + 20), min(100, profound + 20))

    pass_sessions(campaign, 3)

    assert heat(campaign, low) == max(0.1, trivial - 3 * rate)
    assert heat(campaign, high) == profound - 3 * rate


@pytest.mark.parametrize(
    ("points", "tier", "band"),
    [
        (90, "active", "critical"),
        (70, "active", "high"),
        (69, "warm", "moderate"),
        (30, "warm", "low"),
        (10, "cool", "background"),
        (9, "archived", "cold"),
    ],
)
def test_tiers_and_bands(campaign, points, tier, band):
    thread = campaign.memory.add({"category": "quests", "summary": "A quest", "heat": points})

    assert (thread.heat, thread.tier, thread.band) == (points, tier, band)


def test_a_players_debt_is_still_there_ten_sessions_later(campaign):
    campaign.add("Ilse", "Remember I owe Marcus 500g for enchanted armor")
    (debt,) = campaign.threads("Ilse")
    assert (debt.heat, set(debt.flags)) == (90, {"player_initiated", "plot_critical"})

    pass_sessions(campaign, 10)
    campaign.add("Ilse", "Pay Marcus")

    assert "10 sessions ago) [Ilse]: I owe Marcus 500g" in campaign.context(tk.GM).text
    pass_sessions(campaign, 60)
    assert heat(campaign, debt) == 50


def test_the_boosts_of_creation(campaign):
    plain = {"category": "relationships", "weight": "trivial"}
    asked = campaign.memory.add({**plain, "summary": "Asked", "flags": ["player_initiated"]})
    critical = campaign.memory.add({**plain, "summary": "Critical", "flags": ["plot_critical"]})
    assert (asked.heat, critical.heat) == (30 + 25 + 20, 30 + 30 + 20)

    pass_sessions(campaign, 30)

    assert (heat(campaign, asked), heat(campaign, critical)) == (50, 30.1)


def test_a_mention_boosts_once_and_for_one_session(campaign):
    draft = {"category": "world_events", "summary": "The silver key opens the crypt.", "heat": 40}
    thread = campaign.memory.add(draft)

    for _ in range(3):
        campaign.add("Ilse", "I turn the silver key over in my hand.")
    assert heat(campaign, thread) == 55

    pass_sessions(campaign, 1)
    assert heat(campaign, thread) == 38


def test_presence_and_place_boost_only_while_they_last(campaign):
    campaign.scene(place="Mill", present=["Ilse"])
    thread = campaign.event("interaction", name="Oda", text="Oda mended the wheel")
    before = thread.heat

    campaign.scene(place="Road", present=["Ilse", "Oda"])
    assert heat(campaign, thread) == before + 10
    campaign.scene(place="the mill", present=["Ilse", "Oda"])
    assert heat(campaign, thread) == before + 20
    campaign.scene(place="Road", present=["Ilse"])
    assert heat(campaign, thread) == before


def test_reading_never_warms_but_a_kept_reply_does(campaign):
    thread = campaign.event("world", text="Wolves took the shepherd's flock")
    brief = campaign.context(tk.GM, cue="wolves")
    campaign.recall("wolves", tk.GM)
    assert heat(campaign, thread) == thread.heat

    ignoring = campaign.add(tk.GM, "The sun sets.")
    assert campaign.memory.used(brief, ignoring.id) == []
    reply = campaign.add(tk.GM, "Of the flock, the wolves left only wool.")
    assert campaign.memory.used(brief, reply.id) == [thread.id]
    assert heat(campaign, thread) == pytest.approx(thread.heat + 15)

    campaign.swipe("Night falls.")
    assert heat(campaign, thread) == thread.heat


def test_an_irreversible_event_keeps_its_floor_and_an_ordinary_one_cools_out(campaign):
    lasting = campaign.event("world", text="The dam burst", irreversible=True)
    passing = campaign.event("world", text="The harvest was late")

    pass_sessions(campaign, 40)

    assert (heat(campaign, lasting), heat(campaign, passing)) == (lasting.floor, 0.1)
    assert lasting.floor > 40
    assert campaign.recall("the late harvest", tk.GM, kinds=["thread"])[0].id == passing.id


def test_what_has_ended_cools_faster_and_loses_its_floor(campaign):
    quest = campaign.event("quest", name="The Bell")
    old = campaign.event("fact", subject="Ilse", attribute="spouse", value="Brann")
    dull = campaign.event("interaction", name="Oda", text="Oda sold us nails")
    pass_sessions(campaign, 1)
    campaign.event("quest", name="The Bell", step="completed")
    campaign.event("fact", subject="Ilse", attribute="spouse", value="Oda")
    campaign.memory.dismiss(dull.id)
    before = [heat(campaign, each) for each in (quest, old, dull)]

    pass_sessions(campaign, 2)

    after = [heat(campaign, each) for each in (quest, old, dull)]
    assert [b - a for b, a in zip(before, after, strict=True)] == [20, 10, 40]


def test_feedback_loses_a_point_a_turn_and_applies_until_the_session_ends(campaign):
    campaign.add("Ilse", "Stop over-explaining.")
    (feedback,) = campaign.threads(tk.GM)
    assert (feedback.heat, feedback.metadata["feedback_type"]) == (90, "detail_level")

    campaign.add_many({"speaker": tk.GM, "text": "Rain falls."} for _ in range(30))
    assert heat(campaign, feedback) == 60
    assert "Stop over-explaining." in campaign.context(tk.GM).text

    campaign.end_session()
    assert "apply this now" not in campaign.context(tk.GM).text


def test_a_calibration_fades_from_the_brief_and_stays_in_the_log(campaign):
    campaign.event("profile", scale_changed="comedy_vs_drama", new_value=6)
    campaign.add("Ilse", "((needs more comedy, too serious))")
    pass_sessions(campaign, 3)
    assert "How the story is told\n- [Ilse]: needs more comedy" in campaign.context(tk.GM).text

    pass_sessions(campaign, 1)

    assert "How the story is told" not in campaign.context(tk.GM).text
    change = campaign.memory.adjustments(tk.GM)[-1]
    assert (change.setting, change.old_value, change.new_value) == ("comedy_vs_drama", 6, 4)


def test_the_decimal_policy_cools_by_hundredths(store):
    policy = msgspec.structs.replace(tk.Policy(), heat=HeatPolicy(decay="decimal"))
    with tk.open("slow", store, policy=policy) as campaign:
        campaign.start_session()
        hot = campaign.memory.add({"category": "quests", "summary": "Hot", "heat": 80})
        mild = campaign.memory.add({"category": "quests", "summary": "Mild", "heat": 40})
        pass_sessions(campaign, 10)

        assert (heat(campaign, hot), heat(campaign, mild)) == (79.8, 39.5)


def test_the_curve_is_the_heat_that_each_session_really_ended_with(campaign):
    campaign.add(tk.GM, "A smith named Oda looks up from her anvil.")
    (thread,) = campaign.threads(tk.GM)
    seen = [(1, thread.heat)]
    for number in range(2, 12):
        campaign.start_session()
        campaign.add(tk.GM, "Oda waves." if number == 6 else "Rain falls.")
        if number == 9:
            campaign.memory.pin(thread.id)
        seen.append((number, heat(campaign, thread)))

    explanation = campaign.memory.explain(thread.id, tk.GM)

    assert explanation.curve == seen
    assert sum(explanation.parts.values()) == pytest.approx(100)
    assert campaign.memory.heat_map(tk.GM).heat == [[points for _, points in seen]]
