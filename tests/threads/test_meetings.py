import pytest

import talekeeper as tk

STORM = "While the rain hammers on the shutters and the fire gutters low"


@pytest.mark.parametrize(
    ("narration", "summary"),
    [
        (
            'A thin woman in furs sits down unasked. Her name is Oda Marsh. "Ours never fails."',
            "Oda Marsh: A thin woman in furs sits down unasked.",
        ),
        (
            'The door opens. "Call me Wren." She has bees in her hair.',
            "Wren: She has bees in her hair.",
        ),
        ("Rain drums on the slates. Her name is Oda.", "Her name is Oda."),
        (
            "The ferryman, Old Pell, will not take coin.",
            "The ferryman, Old Pell, will not take coin.",
        ),
        (
            f"{STORM}, a stooped dwarf named Harl Dunmore waves you over to his table.",
            "a stooped dwarf named Harl Dunmore waves you over to his table.",
        ),
    ],
)
def test_a_first_meeting_is_summed_up_in_whole_phrases_that_name_it_once(
    campaign, narration, summary
):
    campaign.add(tk.GM, narration)

    assert [each.summary for each in campaign.threads(tk.GM)] == [summary]
