"""The same few moves and questions through each interface."""

import asyncio
import json

import msgspec

import talekeeper as tk

CAMPAIGN = "ashfall"


def as_text(*values):
    return msgspec.json.encode(values).decode()


class Python:
    def __init__(self, campaign):
        self.c = campaign

    def add(self, speaker, text, to):
        self.c.add(speaker, text, to=to)

    def scene(self, present):
        self.c.scene(present=present)

    def swipe(self, text):
        self.c.swipe(text)

    def take_back(self):
        self.c.take_back()

    def rewind(self, turn):
        self.c.rewind(turn)

    def edit(self, turn, text):
        self.c.edit(turn, text)

    def erase(self, turn):
        self.c.erase(turn)

    def reveal(self, turn, name):
        self.c.reveal(turn, to=[name])

    def remember(self, text, by):
        self.c.remember(text, by)

    def state(self, fact, to):
        asyncio.run(self.c.ledgers.update_ledgers_logic(fact, to=to))

    def brief(self, viewer, cue):
        return self.c.context(viewer, cue).text

    def read(self, viewer, query):
        c = self.c
        return as_text(
            c.turns(viewer),
            c.recall(query, viewer),
            c.context(viewer),
            c.threads(viewer),
            c.recap(viewer),
            c.ledgers.load_memory(viewer),
            c.architect.summaries(viewer),
        )


class CommandLine:
    """Each command loads the campaign afresh, so each is also a replay."""

    def __init__(self, cli):
        self._cli = cli

    def run(self, command, *arguments):
        ran = self._cli(command, CAMPAIGN, *arguments)
        assert ran.status == 0, ran.err
        return ran.out

    def add(self, speaker, text, to):
        self.run("add", speaker, text, *(f"--to={name}" for name in to or ()))

    def scene(self, present):
        self.run("scene", *(f"--present={name}" for name in present))

    def swipe(self, text):
        self.run("swipe", text)

    def rewind(self, turn):
        self.run("rewind", turn)

    def edit(self, turn, text):
        self.run("edit", turn, text)

    def erase(self, turn):
        self.run("erase", turn, "--yes")

    def reveal(self, turn, name):
        self.run("reveal", turn, "--to", name)

    def remember(self, text, by):
        self.run("remember", text, "--by", by)

    def brief(self, viewer, cue):
        return json.loads(self.run("context", "--cue", cue, "--as", viewer, "--json"))["text"]

    def read(self, viewer, query):
        commands = (["log"], ["recall", query], ["threads"], ["ledger"], ["recap"])
        return "".join(self.run(*each, "--as", viewer, "--json") for each in commands)


class Rest:
    """Characters speak and read with their own tokens."""

    def __init__(self, client, tokens):
        self._client, self._tokens = client, tokens

    def call(self, method, path, body=None, who=tk.GM, **params):
        response = self._client.request(
            method,
            f"/api/campaigns/{CAMPAIGN}/{path}",
            json=body,
            params=params,
            headers={"Authorization": f"Bearer {self._tokens[who]}"},
        )
        assert response.is_success, response.text
        return response

    def add(self, speaker, text, to):
        self.call("POST", "turns", {"text": text, "to": to}, speaker)

    def scene(self, present):
        self.call("POST", "scene", {"present": present})

    def swipe(self, text):
        self.call("POST", "swipe", {"text": text})

    def take_back(self):
        self.call("POST", "take-back", {})

    def rewind(self, turn):
        self.call("POST", "rewind", {"turn": turn})

    def edit(self, turn, text):
        self.call("PATCH", f"turns/{turn}", {"text": text})

    def erase(self, turn):
        self.call("POST", f"turns/{turn}/erase")

    def reveal(self, turn, name):
        self.call("POST", f"turns/{turn}/reveal", {"to": [name]})

    def remember(self, text, by):
        self.call("POST", "remember", {"text": text}, by)

    def state(self, fact, to):
        self.call("POST", "facts", {"text": fact, "to": to})

    def brief(self, viewer, cue):
        return self.call("GET", "context", who=viewer, cue=cue).json()["text"]

    def read(self, viewer, query):
        paths = ("turns", "threads", "blocks", "recap", "summaries", "subjects", "conflicts")
        asked = [(path, {}) for path in paths] + [("recall", {"query": query})]
        asked += [("export", {"format": each}) for each in ("lorebook", "session")]
        return "".join(self.call("GET", path, who=viewer, **params).text for path, params in asked)


class Mcp:
    """The official client, connected once with each viewer's token."""

    def __init__(self, portal, clients):
        self._portal, self._clients = portal, clients

    def use(self, tool, who=tk.GM, **arguments):
        result = self._portal.call(self._clients[who].call_tool, tool, arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    def add(self, speaker, text, to):
        self.use("record", speaker, turns=[{"text": text, "to": to}])

    def scene(self, present):
        self.use("set_scene", present=present)

    def take_back(self):
        self.use("undo")

    def reveal(self, turn, name):
        self.use("reveal", kind="turn", id=turn, to=[name])

    def remember(self, text, by):
        self.use("remember", by, text=text)

    def state(self, fact, to):
        self.use("update_ledgers", facts=[fact], to=to)

    def brief(self, viewer, cue):
        return self.use("brief", viewer, cue=cue)

    def read(self, viewer, query):
        client, call = self._clients[viewer], self._portal.call
        listed = call(client.list_resources).resources
        ledgers = [call(client.read_resource, each.uri).contents[0].text for each in listed]
        return as_text(self.use("recall", viewer, query=query), ledgers)


class Proxy:
    def __init__(self, client, upstream):
        self._client, self._upstream = client, upstream

    def reply(self, history, player, speaker, text):
        """Has the upstream answer a chat with `text`, and returns all that it was shown."""
        self._upstream.replies.append(text)
        messages = [{"role": role, "content": content} for role, content in history]
        hints = {"speaker": speaker, "player": player}
        body = {"model": "teller", "messages": messages, "talekeeper": hints}
        response = self._client.post(f"/c/{CAMPAIGN}/v1/chat/completions", json=body)
        assert response.json()["choices"][0]["message"]["content"] == text
        return self._upstream.received[-1].text
