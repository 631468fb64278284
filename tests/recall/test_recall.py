"""Finding the right old moment."""

import pytest
from filler import filler

import talekeeper as tk


def play(campaign, *moments):
    """Each (speaker, text) with ordinary play around it. Returns their ids."""
    ids = []
    for seed, (speaker, text) in enumerate(moments):
        campaign.add_many(filler(40, seed=seed))
        ids.append(campaign.add(speaker, text).id)
    campaign.add_many(filler(40, seed=99))
    return ids


def best(campaign, query, viewer=tk.GM, limit=1):
    return [hit.id for hit in campaign.recall(query, viewer, limit=limit, kinds=["turn"])]


def test_the_turn_that_holds_the_words_comes_first_and_says_why(campaign):
    ids = play(campaign, (tk.GM, "Oda hid the keys beneath the altar."), ("Ilse", "I pray."))

    first, *rest = campaign.recall("Where is the key hidden?", "Brann", kinds=["turn"])

    assert (first.id, first.kind, first.speaker) == (ids[0], "turn", "GM")
    assert '"key"' in first.why
    assert '"hidden"' in first.why
    assert all(1 >= first.score >= hit.score >= 0 for hit in rest)


def test_other_words_of_like_meaning_find_it(with_vectors):
    ids = play(
        with_vectors, (tk.GM, "The physician hands over a dagger."), ("Ilse", "I sing a song.")
    )

    assert best(with_vectors, "the doctor's knife") == ids[:1]


def test_one_curse_is_not_drowned_by_forty_swings(campaign):
    campaign.add_many(filler(30))
    for number in range(40):
        campaign.add("Brann", f"I swing Dawnbiter at the {['orc', 'wolf', 'bandit'][number % 3]}.")
        campaign.add_many(filler(6, seed=number))
        if number == 17:
            curse = campaign.add(
                tk.GM, "Dawnbiter is cursed: whoever wields it forgets a loved face."
            )

    assert curse.id in best(campaign, "What do we know about Dawnbiter?", limit=3)


def test_a_name_in_the_query_prefers_what_they_said_and_i_means_the_viewer(campaign):
    ids = play(
        campaign, ("Ilse", "My sister is a glassblower."), ("Brann", "My sister is a jailer.")
    )

    assert best(campaign, "What does Ilse's sister do?") == ids[:1]
    assert best(campaign, "What does my sister do?", viewer="Ilse") == ids[:1]
    assert best(campaign, "What does my sister do?", viewer="Brann") == ids[1:]


@pytest.mark.parametrize("called", ["Seraphine", "Sera", "Serahpine", "the Grey Lady"])
def test_nicknames_aliases_and_misspellings_mean_the_same_character(campaign, called):
    campaign.cast.add("Seraphine", aliases=["the Grey Lady"])
    ids = play(campaign, ("Seraphine", "I fear spiders."), ("Brann", "I fear heights."))

    assert best(campaign, f"What does {called} fear?") == ids[:1]


def test_a_misspelt_place_is_found(campaign):
    ids = play(campaign, (tk.GM, "The road ends at Varnholdt."))

    assert best(campaign, "Varnhold") == ids


def test_he_is_whoever_was_just_named(campaign):
    campaign.add_many(filler(40))
    campaign.add(tk.GM, "In walks Corvin.")
    his = campaign.add(tk.GM, "He wears a silver mask.")
    play(campaign, (tk.GM, "He wears a paper mask."))

    assert best(campaign, "What mask does Corvin wear?") == [his.id]


def test_first_and_latest_mentions(campaign):
    ids = play(
        campaign, *[(tk.GM, f"You see the comet over the {p}.") for p in ("sea", "hill", "town")]
    )

    assert best(campaign, "Where did we first see the comet?") == ids[:1]
    assert best(campaign, "Where did we last see the comet?") == ids[2:]


@pytest.mark.parametrize(
    ("when", "which"),
    [
        ("in March", 0),
        ("on 9 June 2026", 1),
        ("on 2026-06-09", 1),
        ("in session 1", 0),
        ("last session", 2),
        ("two weeks ago", 2),
    ],
)
def test_a_time_in_the_query_picks_among_like_moments(campaign, when, which):
    ids = []
    for day in ("2026-03-02", "2026-06-09", "2026-09-01", "2026-09-15"):
        campaign.add_many({**turn, "at": day} for turn in filler(20))
        ids.append(campaign.add(tk.GM, "A wyvern attacks the camp.", at=day).id)

    assert best(campaign, f"What attacked the camp {when}?") == [ids[which]]


def test_a_long_turn_gives_the_part_that_matters(campaign):
    padding = " ".join(turn["text"] for turn in filler(200))
    campaign.add(tk.GM, f"{padding} The amulet is sewn into the abbot's sleeve. {padding}")

    (hit,) = campaign.recall("Where is the amulet?", tk.GM, kinds=["turn"])

    assert "sewn into the abbot's sleeve" in hit.text
    assert len(hit.text) < 800


def test_a_short_answer_comes_with_its_question(campaign):
    campaign.add_many(filler(30))
    question = campaign.add("Ilse", "What is the ferry called?")
    answer = campaign.add(tk.GM, "The Patience.")
    campaign.add_many(filler(30))

    hits = {
        hit.id: hit for hit in campaign.recall("What is the name of the ferry?", "Ilse", limit=3)
    }

    assert hits[answer.id].answers == "Ilse: What is the ferry called?"
    assert hits[answer.id].turns == (question.id, answer.id)


@pytest.mark.parametrize(
    ("query", "which"),
    [
        ("Где спрятаны ключи?", 0),
        ("Чего боится Вера?", 1),
        ("鍵はどこに隠した？", 3),
        ("美咲は何が怖い？", 4),
        ("Où sont cachées les clés ?", 6),
        ("De quoi Eloise a-t-elle peur ?", 7),
    ],
)
def test_russian_japanese_and_french_turns_and_names_are_found(campaign, query, which):
    campaign.language = "fr"
    ids = play(
        campaign,
        (tk.GM, "Мельник спрятал ключ под камнем."),
        ("Вера", "Я боюсь темноты, и каждый боится."),
        ("Brann", "Я боюсь воды, и каждый боится."),
        (tk.GM, "粉屋は鍵を石の下に隠した。"),
        ("美咲", "私は蜘蛛が怖い。"),
        ("Brann", "私は海が怖い。"),
        (tk.GM, "Le meunier a caché la clé sous une pierre."),
        ("Éloïse", "J'ai peur du noir."),
        ("Brann", "J'ai peur des chevaux."),
    )

    assert best(campaign, query) == [ids[which]]


def test_the_language_is_kept_with_the_campaign(store):
    with tk.open("conte", store, language="French") as campaign:
        turn = campaign.add(tk.GM, "Les chevaux galopaient.")
    with tk.open("conte", store, vectors="none") as campaign:
        assert (campaign.language, best(campaign, "cheval")) == ("french", [turn.id])
        with pytest.raises(tk.InvalidInputError, match='Did you mean "french"'):
            campaign.language = "frenhc"


@pytest.mark.parametrize("query", ["", "?!", "the", "\x00", "of the " * 100_000, "in 0000-99-99"])
def test_a_query_with_nothing_to_look_for_finds_nothing(campaign, query):
    campaign.add(tk.GM, "A heron stands in the reeds.")

    assert campaign.recall(query, tk.GM) == []


def test_a_short_story_is_searched_by_meaning_alone_when_no_word_matches(with_vectors):
    carving = with_vectors.add(tk.GM, "A spiral is carved into the wall.")
    with_vectors.add(tk.GM, "The password is heron.")

    assert best(with_vectors, "that odd marking", limit=10) == [carving.id]
