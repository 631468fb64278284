import pytest
from hypothesis import given
from hypothesis import strategies as st

import talekeeper as tk


def read(text, **options):
    return {s.signal_key: s.polarity for s in tk.trends.extract(text, **options)}


def expected(short):
    polarities = {"+": "up", "-": "down", "=": "neutral"}
    return {each[:-1]: polarities[each[-1]] for each in short.split()}


EVERY_KEY = [
    ("Absolutely knackered.", "fatigue+"),
    ("Slept badly again.", "sleep_quality-"),
    ("My knee is throbbing.", "physical_discomfort+"),
    ("Couldn't concentrate on anything.", "focus-"),
    ("My head feels clear for once.", "clarity+"),
    ("I keep replaying that call.", "rumination+"),
    ("On edge about Friday.", "anxiety+"),
    ("Feeling blue today.", "sadness+"),
    ("I am at peace.", "calm+"),
    ("Over the moon!", "joy+"),
    ("Fed up with the trains.", "frustration+"),
    ("My energy has been low.", "vitality-"),
    ("I'm burnt out.", "burnout_pressure+"),
    ("Work has been insane.", "workload_pressure+"),
    ("It all feels pointless.", "alignment-"),
    ("Took the day off to garden.", "recovery+"),
]
NEGATION = [
    ("I'm not tired.", "fatigue-"),
    ("I dont feel anxious at all", "anxiety-"),
    ("I didn’t sleep very well.", "sleep_quality-"),
    ("My sleep has not been great.", "sleep_quality-"),
    ("I don't think I slept well.", "sleep_quality-"),
    ("No, I slept well.", "sleep_quality+"),
    ("No longer worried.", "anxiety-"),
    ("Not sad or angry, just tired.", "sadness- frustration- fatigue+"),
    ("Neither calm nor happy.", "calm- joy-"),
    ("No work today and I am happy.", "joy+"),
    ("I can't stop worrying.", "anxiety+"),
    ("Not only tired but sad.", "fatigue+ sadness+"),
    ("I have never been so tired.", "fatigue+"),
    ("I couldn't be happier.", "joy+"),
    ("I don't have any energy.", "vitality-"),
    ("I have no energy.", "vitality-"),
    ("Nothing is worrying me.", "anxiety-"),
    ("The headache is finally gone.", "physical_discomfort-"),
    ("My anxiety is no better.", "anxiety+"),
    ("My back doesn't hurt any more.", "physical_discomfort-"),
    ("My anxiety levels are down.", "anxiety-"),
    ("Headaches are less frequent.", "physical_discomfort-"),
    ("I wouldn't say I'm anxious.", "anxiety-"),
    ("No headache today.", "physical_discomfort-"),
    ("It was hard to stay calm.", "calm-"),
]
COMPARISON = [
    ("Less tired than last week.", "fatigue-"),
    ("More anxious than yesterday.", "anxiety+"),
    ("Not as stressed as I was.", "anxiety-"),
    ("About as tired as usual.", "fatigue="),
    ("No more tired than usual.", "fatigue="),
    ("More sad than angry.", "sadness+"),
    ("Sleeping better than last month.", "sleep_quality+"),
    ("I have less energy than before.", "vitality-"),
    ("My anxiety is getting worse.", "anxiety+"),
    ("I was anxious at first, but now I'm not anxious.", "anxiety-"),
]
OTHER_PEOPLE = [
    ("My sister is so anxious.", ""),
    ("Tom slept badly and felt sad.", ""),
    ("She's exhausted, but I feel rested.", "fatigue-"),
    ("My wife's anxiety is back.", ""),
    ("His headache got worse.", ""),
    ("The innkeeper looks tired and sad.", ""),
    ("My boss was furious, and I was scared.", "anxiety+"),
    ("An angry customer came in.", ""),
    ("It made the kids happy.", ""),
    ('Dana said "I am so tired" at lunch.', ""),
    ('"I am so tired," she said.', ""),
    ("> I am so tired\nGo to bed.", ""),
    ("My boss is so annoying.", "frustration+"),
    ("He makes me anxious.", "anxiety+"),
    ("Walked with my sister and felt calm.", "calm+"),
    ("My brother and I are exhausted.", "fatigue+"),
    ("The kids are sick, feeling stressed.", "anxiety+"),
    ("My character is terrified.", ""),
    ("Everyone at work is stressed.", ""),
    ("You seem tired.", ""),
]
NOT_HAD = [
    ("I hope I sleep well.", ""),
    ("If I get tired I'll stop.", ""),
    ("I want to be happy.", ""),
    ("I will be exhausted tomorrow.", ""),
    ("I'll probably be tired.", ""),
    ("I used to be anxious.", ""),
    ("Anyone else tired?", ""),
    ("Why am I so tired?", "fatigue+"),
    ("I'm exhausted, can we stop early?", "fatigue+"),
    ("Happy birthday! We went down to the blue house.", ""),
    ("I'm afraid we have run out of rope.", ""),
    ("I am good at chess.", ""),
    ("The report is due and the content is fine.", ""),
    ("I'm tired of this.", "frustration+"),
    ("", ""),
]


@pytest.mark.parametrize(
    ("text", "signals"), [*EVERY_KEY, *NEGATION, *COMPARISON, *OTHER_PEOPLE, *NOT_HAD]
)
def test_text_is_read_as_its_writer_meant_it(text, signals):
    assert read(text) == expected(signals)


@pytest.mark.parametrize(
    ("text", "intensity"),
    [
        ("A bit tired.", "low"),
        ("Tired.", "medium"),
        ("I am extremely tired.", "high"),
        ("sooooo tireddd", "high"),
        ("Exhausted.", "high"),
        ("Not very tired.", "low"),
        ("I slept really badly.", "high"),
    ],
)
def test_intensity_follows_the_wording(text, intensity):
    assert [signal.intensity for signal in tk.trends.extract(text)] == [intensity]


WORDS = ["I", "not", "so", "tired", "sleep", "as", "gone", "is", "she", ",", "?", "my", "better"]


@given(st.lists(st.sampled_from(WORDS)))
def test_any_run_of_words_gives_one_signal_at_most_for_a_key(words):
    signals = tk.trends.extract(" ".join(words))

    assert len(signals) == len({signal.signal_key for signal in signals})


def test_a_users_lexicon_adds_phrases_and_keys_and_overrules_ours(tmp_path):
    lexicon = tmp_path / "mine.toml"
    lexicon.write_text(
        '[body.appetite]\nup = "hungry, (ate|eating) well"\n'
        '[body.fatigue]\nup_high = ["cream crackered"]\n[grammar]\nignored = "dread"'
    )

    assert read("Not eating very well. Cream crackered. We played Dread.", lexicon=lexicon) == {
        "appetite": "down",
        "fatigue": "up",
    }
    assert read("Cream crackered.") == {}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[mind.adhd]\nup = "x"', "diagnosis"),
        ('[soul.hope]\nup = "x"', "not a known dimension"),
        ('[body.thirst]\nupp = "x"', "upp"),
        ('[body.thirst]\nup = "<goood> drink"', 'Did you mean "good"'),
        ('[body.thirst]\nup = "(dry|parched"', "not closed"),
        ("[body", "mine.toml"),
    ],
)
def test_a_bad_lexicon_is_refused_with_the_reason(tmp_path, content, message):
    (tmp_path / "mine.toml").write_text(content)

    with pytest.raises(tk.InvalidInputError, match=message):
        tk.trends.extract("Tired.", lexicon=tmp_path / "mine.toml")
