import talekeeper as tk


def people(campaign, viewer):
    return {each.name: each.count for each in campaign.memory.subjects(viewer)}


def test_a_first_name_is_the_one_person_known_to_bear_it(campaign):
    campaign.scene(present=["Ilse"])
    campaign.add(tk.GM, "Her name is Oda Marsh.")
    campaign.remember("Oda is lying.")
    assert people(campaign, tk.GM) == {"Oda Marsh": 2}

    campaign.add(tk.GM, "A spy named Oda Finch listens at the door.", to=[])

    assert people(campaign, tk.GM) == {"Oda Marsh": 1, "Oda Finch": 1, "Oda": 1}
    assert people(campaign, "Ilse") == {"Oda Marsh": 2}
