from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

import talekeeper as tk

TEXTS = ["Tired.", "Not tired.", "Utterly exhausted.", "As tired as usual.", "Calm and focused."]
episodes = st.lists(st.tuples(st.integers(0, 60), st.sampled_from(TEXTS)), max_size=30)
run_days = st.lists(st.integers(0, 120), min_size=1, max_size=4).map(sorted)
profiles = st.sampled_from(["mvp", "full"])
briefly = settings(max_examples=12)


def lived(journals, episodes, days, profile="mvp"):
    journal = journals()
    with journal.campaign.transaction():
        journal.trends.enable("sam", profile=profile, in_brief=True)
        for day, text in episodes:
            journal.trends.observe("sam", text, at=journal.day(day))
        for day in days:
            journal.run(day, monthly=day % 2 == 0)
    return journal


@briefly
@given(episodes=episodes, days=run_days, profile=profiles)
def test_a_repeated_run_changes_nothing(journals, episodes, days, profile):
    journal = lived(journals, episodes, days, profile)
    before = journal.stored(), journal.trends.state("sam")
    for day in days:
        journal.run(day, monthly=day % 2 == 0)

    assert (journal.stored(), journal.trends.state("sam")) == before


@briefly
@given(episodes=episodes, days=run_days, random=st.randoms())
def test_the_order_and_repeats_of_episodes_change_nothing(journals, episodes, days, random):
    shuffled = random.sample(episodes * 2, 2 * len(episodes))

    one, other = (lived(journals, each, days).trends.state("sam") for each in (episodes, shuffled))

    assert one == other


@briefly
@given(episodes=episodes, days=run_days, profile=profiles, steady=st.integers(0, 60))
def test_confidence_stays_within_its_ceiling(journals, episodes, days, profile, steady):
    episodes += [(days[-1] - day / 2, "Calm.") for day in range(steady)]
    trends = lived(journals, episodes, days, profile).trends

    for trend in trends.reflection("sam").trends:
        for point in trends.history("sam", trend.dimension, trend.signal_key):
            assert 0 <= point.confidence <= {"mvp": 0.7, "full": 0.9}[profile]


@briefly
@given(secret=st.text("qxzjkv", min_size=10, max_size=20), text=st.sampled_from(TEXTS))
def test_no_text_or_key_reaches_the_state_or_the_store(journals, store, secret, text):
    journal = journals()
    journal.trends.observe("sam", f"{secret}. {text}", key=secret)
    journal.run(1)

    assert journal.trends.state("sam")
    assert secret not in repr(journal.trends.export("sam"))
    for file in Path(store).parent.glob("games.db*"):
        assert file.is_dir() or secret.encode() not in file.read_bytes()


@briefly
@given(episodes=episodes, days=run_days)
def test_reading_never_writes_and_a_new_process_reads_the_same(journals, store, episodes, days):
    journal = lived(journals, episodes, days)
    journal.now = journal.day(500)
    with journal.campaign.reading() as story:
        revision = story.journal.revision

    state = journal.trends.state("sam")
    journal.trends.reflection("sam").lines()
    journal.trends.history("sam", "body", "fatigue")
    journal.trends.export("sam")
    journal.campaign.context(tk.GM)

    with tk.open(journal.campaign.name, store, vectors="none") as again, again.reading() as story:
        assert (story.journal.revision, again.trends.state("sam")) == (revision, state)
