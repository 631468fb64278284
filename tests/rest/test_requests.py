import io
import json
import zipfile
from urllib.parse import quote

import pytest

import talekeeper as tk

C = "/campaigns/ashfall"


def message(answer, status):
    assert answer.status_code == status, answer.text
    return answer.json()["error"]["message"]


def texts(page):
    return [each["text"] for each in page["items"]]


def walk(client, url):
    while url:
        page = client.get(client.base_url.join(url)).json()
        yield page
        url = page["next"]


def test_a_game_is_played_and_undone(any_store, serve):
    with tk.Library(any_store, vectors="none") as library:
        api = serve(library)
        api.post("/campaigns", json={"name": "ashfall"})
        api.post(f"{C}/scene", json={"place": "Cave", "present": ["Ilse", "Brann"]})
        secret = api.post(f"{C}/turns", json={"text": "The password is heron.", "to": ["Ilse"]})
        api.post(f"{C}/turns", json={"speaker": "Brann", "text": "I light a torch."})

        def brief(viewer):
            return api.get(f"{C}/context", params={"viewer": viewer}).json()["text"]

        assert "heron" in brief("Ilse") and "heron" not in brief("Brann")
        api.post(f"{C}/turns/{secret.json()['id']}/reveal", json={"to": ["Brann"]})
        assert "heron" in brief("Brann")
        dropped = api.post(f"{C}/rewind", json={"turn": secret.json()["id"]}).json()
        assert [turn["text"] for turn in dropped["turns"]] == ["I light a torch."]
        assert "heron" not in brief("Brann")
        api.post(f"{C}/turns/{secret.json()['id']}/erase")
        assert "heron" not in brief(tk.GM)


@pytest.mark.parametrize("name", ["a/b", "a%2Fb", "x/turns", "竜の 物語?#", "../etc", "100%"])
def test_a_campaign_can_be_called_anything(api, library, name):
    url = f"/campaigns/{quote(name, safe='')}"
    api.post("/campaigns", json={"name": name})
    api.post(f"{url}/batch", json={"turns": [{"text": "One."}, {"text": "Two."}]})

    assert api.get(url).json()["name"] == name
    assert [*map(texts, walk(api, f"/api{url}/turns?limit=1"))] == [["Two."], ["One."]]
    assert set(library.campaigns()) == {"ashfall", name}


def test_a_mistyped_campaign_is_not_made(api, library):
    answer = api.post("/campaigns/ashfal/turns", json={"text": "Hello."})

    assert 'Did you mean "ashfall"' in message(answer, 404)
    assert library.campaigns() == ["ashfall"]
    assert "already" in message(api.post("/campaigns", json={"name": "ASHFALL"}), 409)


def test_turns_page_both_ways_and_new_turns_do_not_shift_the_pages(api, library):
    campaign = library.open("ashfall")
    campaign.add_many({"speaker": "GM", "text": str(number)} for number in range(5))
    back = walk(api, f"/api{C}/turns?limit=2")

    assert texts(next(back)) == ["3", "4"]
    campaign.add(tk.GM, "5")
    assert [*map(texts, back)] == [["1", "2"], ["0"]]
    forward = walk(api, f"/api{C}/turns?limit=3&after=0")
    assert [*map(texts, forward)] == [["0", "1", "2"], ["3", "4", "5"]]


def test_other_lists_page_and_keep_their_filters(api, library):
    campaign = library.open("ashfall")
    for name in ("Bell", "Crown", "Ferry", "Well", "Tower"):
        campaign.event("quest", name=name)
    campaign.remember("Oda is the miller.")
    pages = [*walk(api, f"/api{C}/threads?category=quests&limit=2")]

    assert [len(page["items"]) for page in pages] == [2, 2, 1]
    assert [t["id"] for page in pages for t in page["items"]] == [
        each.id for each in campaign.threads(tk.GM, category="quests")
    ]


@pytest.mark.parametrize(
    ("path", "body", "status", "says"),
    [
        ("turns", b'{"text": "x", "too": ["Ilse"]}', 422, "unknown field `too`"),
        ("turns", b'{"text": 7}', 422, "$.text"),
        ("turns", b"", 422, "missing required field `text`"),
        ("turns", b'{"text": ', 400, "not JSON"),
        ("turns", b'{"text": "\xff"}', 400, "UTF-8"),
        ("turns", b'{"text": "\\ud83d"}', 400, "not JSON"),
        ("turns", b'{"text": "x", "at": "soon"}', 400, "ISO 8601"),
        ("turns", b'{"text": "%s"}' % (b"x" * 1_000_001), 413, "1 MB"),
        ("turns?viewer=Ilse", b'{"text": "x"}', 422, 'no parameter "viewer"'),
        ("batch", b'{"turns": [{"text": "x"}, {"text": "y", "to": ["No"]}]}', 404, '"No"'),
        ("events/death", b'{"name": "Oda", "too": []}', 422, "unknown field `too`"),
        ("threads", b'{"threads": [{"category": "core", "summary": "x", "to": []}]}', 422, "`to`"),
        ("remember", b'{"text": "No magic.", "kind": "rule", "to": []}', 409, "everyone"),
        ("enrich", b'{"model_url": "x"}', 422, "unknown field `model_url`"),
        ("enrich", b"", 503, "TALEKEEPER_MODEL"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_request_says_why_and_stores_nothing(api, library, path, body, status, says):
    assert says in message(api.post(f"{C}/{path}", content=body), status)
    with library.open("ashfall").reading() as story:
        assert len(story.journal.entries) == 1


def test_a_misspelt_or_repeated_viewer_is_not_answered_as_the_gm(api):
    assert 'Did you mean "viewer"' in message(api.get(f"{C}/context?veiwer=Ilse"), 422)
    assert "more than once" in message(api.get(f"{C}/context?viewer=Ilse&viewer=GM"), 422)
    assert "blank" in message(api.get(f"{C}/context?viewer="), 400)
    assert api.get(f"{C}/recall?query=x&kind=turn&kind=thread").status_code == 200


@pytest.mark.parametrize(("depth", "status"), [(200, 201), (201, 413), (100_000, 413)])
def test_json_nests_to_the_limit(api, depth, status):
    inner = "[" * (depth - 4) + "]" * (depth - 4)
    thread = f'{{"category": "quests", "summary": "{"[" * 99}", "metadata": {{"a": {inner}}}}}'

    assert api.post(f"{C}/threads", content=f'{{"threads": [{thread}]}}').status_code == status
    assert api.get(f"{C}/threads").status_code == 200


def test_json_is_read_as_a_shell_or_an_editor_sends_it(api):
    form = {"content-type": "application/x-www-form-urlencoded"}
    answer = api.post(f"{C}/turns", content='\ufeff{"text": "Ça va."}'.encode(), headers=form)

    assert answer.json()["text"] == "Ça va."


def test_a_whole_number_may_be_written_with_a_point(api):
    assert api.post(f"{C}/session/start", content='{"number": 3.0}').json() == {"number": 3}
    for number in ("3.5", "1e999", "true", '"3"'):
        assert api.post(f"{C}/session/start", content=f'{{"number": {number}}}').status_code == 422


def test_a_wrong_method_is_told_the_right_ones(api):
    assert api.put(f"{C}/turns").headers["allow"] == "GET, POST"


def test_a_branch_is_read_without_moving_play_to_it(api):
    first = api.post(f"{C}/turns", json={"text": "One."}).json()
    api.post(f"{C}/turns", json={"text": "Two."})
    api.post(f"{C}/branches", json={"name": "what/if", "at": first["id"]})

    assert texts(api.get(f"{C}/turns?branch=main").json()) == ["One.", "Two."]
    assert texts(api.get(f"{C}/turns").json()) == ["One."]
    api.post(f"{C}/branches/main/switch")
    assert api.get(C).json()["branch"] == "main"


def test_an_archive_goes_out_and_comes_back(api):
    log = b"MATT: A door.\nSam: I knock.\nMATT: It opens.\n"
    asked = {"filename": "s1.txt", "gm": "Matt", "speaker": "Sam=Ilse"}
    assert api.post(f"{C}/import", params=asked, content=log).json()["added"] == 3
    archive = api.get(f"{C}/export")
    api.post("/campaigns", json={"name": "copy"})
    api.post("/campaigns/copy/import?filename=backup", content=archive.content)

    assert "ashfall.talekeeper" in archive.headers["content-disposition"]
    copied = api.get("/campaigns/copy/turns").json()
    assert copied == api.get(f"{C}/turns").json()
    assert [turn["speaker"] for turn in copied["items"]] == ["GM", "Ilse", "GM"]
    chronicle = api.get(f"{C}/export?format=chronicle").content
    assert zipfile.ZipFile(io.BytesIO(chronicle)).namelist()


def test_no_request_chooses_a_file_on_the_server(api, library, tmp_path):
    (on_disk := tmp_path / "log.txt").write_text("GM: From the disk.\nIlse: Yes.\n")
    api.post(f"{C}/import", params={"filename": str(on_disk)}, content=b"GM: Sent.\nIlse: No.\n")
    assert texts(api.get(f"{C}/turns").json()) == ["Sent.", "No."]

    assert "plain file name" in message(api.put(f"{C}/ledgers/..%2Fx", json={"text": "x"}), 400)

    folder = tmp_path / "chosen"
    lines = [json.loads(line) for line in api.get(f"{C}/export").text.splitlines()]
    lines[0]["settings"] = {"ledger_folder": str(folder)}
    api.post("/campaigns", json={"name": "copy"})
    archive = "".join(json.dumps(line) + "\n" for line in lines)
    api.post("/campaigns/copy/import?filename=a", content=archive)
    api.put("/campaigns/copy/ledgers/world", json={"text": "- Mill: whole\n"})
    assert library.open("copy").ledgers.sync().folder is None and not folder.exists()


def test_a_models_change_to_a_persons_line_waits_to_be_confirmed(library_with_model, model, serve):
    api, campaign = serve(library_with_model), library_with_model.open("ashfall")
    campaign.ledgers.write("npcs", "- Oda's age: 25\n")
    claim = {"quote": "Oda turns 26", "line": "Oda's age: 26", "replaces": 1}
    model.script({"summary": [], "ledger": [claim]})
    for method, action, age in [("DELETE", "", 25), ("POST", "/confirm", 26)]:
        campaign.add(tk.GM, "Oda turns 26 today, which is a fine age.")
        assert api.get(f"{C}/enrich").json()["turns"] == 1
        api.post(f"{C}/enrich")
        [proposal] = api.get(f"{C}/proposals").json()["items"]
        api.request(method, f"{C}/proposals/{quote(proposal['id'], safe='')}{action}")

        assert api.get(f"{C}/proposals").json()["items"] == []
        assert api.get(f"{C}/ledgers/npcs").json()["text"] == f"- Oda's age: {age}\n"
