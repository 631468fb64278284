# ruff: noqa: E501
import pytest

import talekeeper as tk

DIARIES = {
    "plain.csv": "date,text\n2027-01-13 08:00,Tired.\n2027-01-14 08:00,Bought bread.\n",
    "sheet.csv": '\ufeffMy diary\r\nDate;Time;Entry\r\n13/01/2027;8:00 am;"Tired."\r\n;;\r\n14/01/2027;9:00;Tea\r\n',
    "lines.jsonl": '{"at": "2027-01-13T09:00+01:00", "text": "Tired."}\n\n{"Date": 1799913600, "body": "Tea"}',
    "shared.csv": "person,at,text\nSam,2027-01-13T08:00,Tired.\nkim,2027-01-13,Sad.\nsam,2027-01-14,Tea\n",
}  # fmt: skip


@pytest.mark.parametrize("name", DIARIES)
def test_a_diary_is_read_however_it_was_saved_and_only_once(journal, tmp_path, name):
    (tmp_path / name).write_bytes(DIARIES[name].encode())

    first, again = (journal.trends.import_diary("sam", tmp_path / name) for _ in range(2))

    assert (first.entries, first.added, first.without_signals) == (2, 1, 1)
    assert (again.added, again.known) == (0, 1)
    assert journal.run(14)["last_episode_at"] == "2027-01-13T08:00:00+00:00"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("date,text\n2027-01-04,Tired.\nsoon,Sad.", ':3: "soon"'),
        ("date,text\n2027-01-04,Tired.\n,Sad.", ':3: This entry has no "date"'),
        ("date,text\n01/02/2027,Tired.", "--date-order"),
        ("date,mood\n2027-01-04,3", '"date" and "text"'),
        ("date,text\n", "no entries"),
        ("", "The file is empty"),
        ("date,text,author\n2027-01-04,Tired.,ann\n2027-01-04,Sad.,bo", "--writer: ann, bo"),
        ('{"date": "2027-01-04", "text": 5}', ":1: An entry must be text"),
    ],
)
def test_a_bad_diary_names_the_fault_and_stores_nothing(journal, tmp_path, content, message):
    (tmp_path / "diary.txt").write_text(content)
    before = journal.stored()

    with pytest.raises(tk.InvalidInputError, match=message):
        journal.trends.import_diary("sam", tmp_path / "diary.txt")
    assert journal.stored() == before
