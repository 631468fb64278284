"""Who may reach a server, and as whom."""

import subprocess
import sys
from pathlib import Path

import httpx2
import pytest

import talekeeper as tk
from talekeeper.server.access import Access
from talekeeper.server.errors import ForbiddenError
from talekeeper.server.settings import ServerSettings

CHAT = {"messages": [{"role": "user", "content": "Hello."}]}


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.fixture
def table(library):
    campaign = library.open("ashfall")
    campaign.cast.add("Ilse", aliases=["the Grey Lady"])
    campaign.add("Brann", "I light a torch.")
    library.open("other").add(tk.GM, "Elsewhere.")
    return campaign


@pytest.mark.parametrize("flag", [("--host", "0.0.0.0"), ("--allow-host", "tales.example")])
def test_it_will_not_start_for_other_machines_without_a_token(cli, flag):
    ran = cli("serve", *flag)

    assert ran.status == 1
    assert "needs a token" in ran.err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--upstream", "localhost:8080"), "http://"),
        (("--allow-origin", "*"), "not an origin"),
        (("--port", "70000"), "port"),
    ],
)
def test_bad_settings_are_named(cli, flags, cause):
    assert cause in cli("serve", *flags).err


def test_a_port_in_use_is_named(cli, upstream):
    assert "--port" in cli("serve", "--port", upstream.server_port).err


def test_the_command_serves_on_loopback(upstream, library):
    command = [
        sys.executable,
        "-m",
        "talekeeper",
        "serve",
        "--port",
        "0",
        "--upstream",
        upstream.url,
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            assert httpx2.get(f"{url}/health", timeout=60).json() == {"status": "ok"}
            httpx2.post(f"{url}/c/ashfall/v1/chat/completions", json=CHAT, timeout=60)
        finally:
            process.terminate()

    assert len(library.open("ashfall").turns(tk.GM)) == 2


def test_with_a_token_set_every_request_needs_it_and_it_goes_no_further(serve, upstream):
    server = serve(token="sesame")

    for headers in ({}, bearer("sk-other"), {"X-Talekeeper-Token": "wrong"}):
        assert server.post("/v1/chat/completions", json=CHAT, headers=headers).status_code == 401
        assert server.get("/v1/models", headers=headers).status_code == 401
    assert upstream.received == []
    for headers in (
        {**bearer("sesame"), "X-Api-Key": "sesame"},
        {"Cookie": "talekeeper_token=sesame"},
        {"X-Talekeeper-Token": "sesame", **bearer("sk-mine")},
    ):
        assert server.post("/v1/chat/completions", json=CHAT, headers=headers).status_code == 200
    assert "sesame" not in str(upstream.received)
    assert upstream.received[-1].headers["authorization"] == "Bearer sk-mine"


def test_the_upstreams_key_can_be_set_on_the_server(serve, upstream, library, store):
    token = library.new_token()

    serve(upstream_key="sk-server").post("/v1/chat/completions", json=CHAT, headers=bearer(token))

    assert upstream.received[-1].headers["authorization"] == "Bearer sk-server"
    stored = b"".join(f.read_bytes() for f in Path(store).parent.rglob("*") if f.is_file())
    assert b"sk-server" not in stored
    assert token.encode() not in stored


def test_a_revoked_token_is_refused_at_once(cli, serve, upstream):
    token = cli("token").out.strip()
    server = serve(allow_hosts=["tales.example"])
    assert server.get("/v1/models").status_code == 401
    assert server.get("/v1/models", headers=bearer(token)).status_code == 200

    [listed] = cli("token", "list", "--json").json
    assert cli("token", "revoke", listed["id"]).status == 0

    assert server.get("/v1/models", headers=bearer(token)).status_code == 401
    assert len(upstream.received) == 1


def test_a_campaigns_token_opens_that_campaign_alone(table, server, library):
    headers = bearer(library.new_token("ashfall"))
    elsewhere = {**CHAT, "talekeeper": {"campaign": "other"}}

    own = server.post("/v1/chat/completions", json=CHAT, headers=headers)
    by_path = server.post("/c/other/v1/chat/completions", json=CHAT, headers=headers)
    by_hint = server.post("/v1/chat/completions", json=elsewhere, headers=headers)

    assert own.headers["X-Talekeeper-Campaign"] == "ashfall"
    assert (by_path.status_code, by_hint.status_code) == (403, 403)


def test_a_player_reads_and_writes_as_nobody_else(table, cli, server, library):
    token = cli("token", "ashfall", "--as", "ilse").out.strip()
    caller = Access(library, ServerSettings()).bearer_of(token)
    table.branch("what-if")

    assert caller.campaigns() == ["ashfall"]
    assert caller.acting_as(table) == caller.acting_as(table, "The Grey Lady") == "Ilse"
    for forbidden in (
        lambda: caller.acting_as(table, "Brann"),
        lambda: caller.acting_as(table, tk.GM),
        lambda: caller.open("other"),
        lambda: caller.open("ashfall", branch="main"),
        lambda: caller.require_gm("rewind"),
        lambda: caller.require_owner("delete"),
    ):
        with pytest.raises(ForbiddenError):
            forbidden()
    assert server.post("/v1/chat/completions", json=CHAT, headers=bearer(token)).status_code == 403
    assert 'Did you mean "Ilse"' in cli("token", "ashfall", "--as", "Ilsa").err


def test_a_token_follows_a_rename_and_ends_with_its_campaign(any_store):
    with tk.Library(any_store) as library:
        library.open("ashfall").add("Ilse", "Hello.")
        library.new_token("ashfall", "Ilse")

        library.rename("ashfall", "embers")
        assert [(g.campaign, g.viewer) for g in library.tokens()] == [("embers", "Ilse")]
        library.delete("embers")
        assert library.tokens() == []


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "pages.example"},
        {"Host": "localhost.pages.example:8420"},
        {"Origin": "https://pages.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_web_page_cannot_reach_a_local_server(server, upstream, headers):
    response = server.post("/v1/chat/completions", json=CHAT, headers=headers)

    assert response.status_code == 403
    assert "--allow-" in response.json()["error"]["message"]
    assert upstream.received == []


def test_a_page_on_the_allow_list_can(serve):
    server, origin = serve(allow_origins="https://risu.example/"), "https://risu.example"
    asking = {"Origin": origin, "Access-Control-Request-Method": "POST"}

    preflight = server.options("/v1/chat/completions", headers=asking)
    response = server.post("/v1/chat/completions", json=CHAT, headers={"Origin": origin})

    assert preflight.headers["Access-Control-Allow-Origin"] == origin
    assert response.headers["Access-Control-Allow-Origin"] == origin
    assert "X-Talekeeper-Campaign" in response.headers["Access-Control-Expose-Headers"]
    assert server.get("/health", headers={"Origin": str(server.base_url)}).status_code == 200
