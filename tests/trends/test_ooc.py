import pytest

from talekeeper.language.ooc import split_ooc


@pytest.mark.parametrize(
    ("text", "in_character", "asides"),
    [
        ("I draw my sword.", "I draw my sword.", ()),
        ("I bow. ((so tired)) I sit.", "I bow. I sit.", ("so tired",)),
        ("((one)) Hi. (( OOC: two ))", "Hi.", ("one", "two")),
        ("((late (again)))", "", ("late (again)",)),
        ("((two\nlines))", "", ("two\nlines",)),
        ("Hi. [OOC: no spiders [please]]", "Hi.", ("no spiders [please]",)),
        ("(ooc - back soon) I wait.", "I wait.", ("back soon",)),
        ("OOC: long day\nI tremble.", "I tremble.", ("long day",)),
        ("I nod. **OOC:** long day IC: I run.", "I nod. I run.", ("long day",)),
        ("[OOC] long day", "", ("long day",)),
        ("[OOC: never closed\nI run.", "I run.", ("never closed",)),
        ("((never closed\nI run.", "I run.", ("never closed",)),
        ("I roll ((2d6+3)*2) damage.", "I roll ((2d6+3)*2) damage.", ()),
        ("The mooc: a beast.", "The mooc: a beast.", ()),
        ("That is out of character for him.", "That is out of character for him.", ()),
    ],
)
def test_a_turn_is_split_at_its_marks(text, in_character, asides):
    voices = split_ooc(text)

    assert (voices.in_character, voices.asides) == (in_character, asides)


def test_the_hosts_flag_makes_all_of_a_turn_an_aside():
    voices = split_ooc("Long day. ((sorry))", ooc=True)

    assert (voices.in_character, voices.out_of_character) == ("", "Long day.\nsorry")
