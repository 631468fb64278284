"""A seeded simulator of a chat front end, with a player who does everything that it allows.

It builds requests as SillyTavern does, under presets that reword and rearrange them, and it keeps
its own chats, which are the truth that the recorded stories are compared with.
"""

import random
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from talekeeper.server.proxy.exchange import Exchange
from talekeeper.server.proxy.request import chat_request
from talekeeper.server.settings import ServerSettings

_VOCABULARY = """
    amber anvil ash badger barley beacon bramble candle cellar chapel cinder copper crow dagger
    dusk ember falcon ferry fog garnet gate harbour hearth heron ivy kettle lantern ledger marsh
    mill moth oak orchard otter pewter quarry raven reed saddle salt shrine sparrow thistle tide
    tower vault willow wolf wren yarrow follows hides breaks finds guards carries wakes mends
"""
_WORDS = _VOCABULARY.split()
_COMMON_LINES = ("Yes.", "I attack.", "I look around.", "Go on.")
_WORDINGS = (
    {
        "marker": "[Start a new Chat]",
        "group": "[Start a new group chat. Group members: {members}]",
        "nudge": "[Write the next reply only as {char}.]",
        "continue": "[Continue your last message without repeating its original content.]",
        "draft": "[Write one reply from the point of view of {user}. Do not write as {char}.]",
    },
    {
        "marker": "[The tale opens here]",
        "group": "[The tale opens here, and in it are: {members}]",
        "nudge": "It is {char}'s turn.",
        "continue": "[Pick the thread up exactly where it was dropped.]",
        "draft": (
            "[You now hold the pen for {user} and for nobody else. Give us one line that they "
            "might say next, in their usual manner, and leave everything that {char} does alone.]"
        ),
    },
)


@dataclass(frozen=True)
class Message:
    speaker: str
    text: str
    role: str
    is_hidden: bool = False
    swipes: tuple = ()


@dataclass
class Chat:
    messages: list
    recorded_at: tuple | None = None
    """The campaign and branch that its last reply was recorded on."""


@dataclass
class Preset:
    members: list
    wording: dict
    window: int = 1000
    has_hints: bool = False
    streams: bool = True
    is_strict: bool = False
    notes: list = field(default_factory=list)
    """Each is a role, a text, a depth, and the chance that it is in a request."""
    last_words: list = field(default_factory=list)

    @classmethod
    def random(cls, dice):
        roles = ["system", "system", "user", "assistant"]
        notes = [
            (dice.choice(roles), text, dice.randrange(5), chance)
            for text, chance in (
                ("[Keep the weather in every reply.]", 1),
                ("The tone is wistful, and the pace is slow.", 1),
                ("The wells of this country belong to the Heron Guild.", 0.4),
            )
            if dice.random() < 0.4
        ]
        closing = (dice.choice(roles[:3]), "Stay in character, and never speak for the player.")
        return cls(
            dice.choice([["Maren"], ["Maren"], ["Dara O'Quill", "Unit 7: Moth", "Вера"]]),
            dice.choice(_WORDINGS),
            window=dice.choice([12, 20, 1000]),
            has_hints=dice.random() < 0.4,
            streams=dice.random() < 0.8,
            is_strict=dice.random() < 0.2,
            notes=notes,
            last_words=[closing] * (dice.random() < 0.3),
        )


def direct(library, campaign=None):
    """A way to send requests to the proxy's memory, with no network around it."""

    def send(body, reply):
        exchange = Exchange(library, ServerSettings(), chat_request(body), campaign, "simulator")
        exchange.finish(reply, exchange.begin())
        return exchange.headers

    return send


class FrontEnd:
    """`send(body, reply)` makes a request that gets that reply, and returns its headers."""

    player = "Wren"

    def __init__(self, seed, send, preset=None):
        self.dice, self._send = random.Random(seed), send
        self.preset = preset or Preset.random(self.dice)
        self.greetings = [Message(name, self._prose(), "assistant") for name in self.preset.members]
        self.chats, self.log = [], []
        self.requests = 0
        self.new_chat()

    def play(self, steps):
        weights = {
            self.send: 10,
            self.swipe: 3,
            self.regenerate: 1,
            self.go_on: 1,
            self.edit: 2,
            self.delete: 1,
            self.hide: 1,
            self.branch: 1,
            self.switch: 1,
            self.new_chat: 0.4,
            self.impersonate: 1,
            self.summarise: 1,
            self.narrate: 1,
            self.send_nothing: 0.5,
        }
        for action in self.dice.choices([*weights], [*weights.values()], k=steps):
            self.log.append(action.__name__)
            action()
        # A note shows itself only by moving, so each chat is played on a little before judging.
        self.preset.notes = [note for note in self.preset.notes if note[3] == 1]
        for chat in self.chats:
            self.chat = chat
            for _ in range(3):
                self.send()

    def new_chat(self):
        self.chat = Chat([*self.greetings])
        self.chats.append(self.chat)
        self.send(self._prose())

    def switch(self):
        self.chat = self.dice.choice(self.chats)

    def send(self, text=None):
        usual = self.dice.choice(_COMMON_LINES) if self.dice.random() < 0.3 else self._prose()
        self.chat.messages.append(Message(self.player, text or usual, "user"))
        self._round()

    def send_nothing(self):
        self._reply(self.dice.choice(self.preset.members))

    def narrate(self):
        self.chat.messages.append(Message("System", self._prose(), "system"))
        self.send()

    def swipe(self):
        old = self.chat.messages.pop()
        self._reply(old.speaker, "swipe")
        swipes = (*(old.swipes or [old.text]), self.chat.messages[-1].text)
        self.chat.messages[-1] = replace(old, text=self.dice.choice(swipes), swipes=swipes)

    def regenerate(self):
        while self.chat.messages[-1].role == "assistant":
            self.chat.messages.pop()
        self._round()

    def go_on(self):
        last, more = self.chat.messages[-1], self._prose()
        self._request(last.speaker, "continue", more, self.preset.wording["continue"])
        self.chat.messages[-1] = replace(last, text=f"{last.text} {more}", swipes=())

    def impersonate(self):
        char, draft = self.preset.members[0], self._prose()
        asked = self.preset.wording["draft"].format(user=self.player, char=char)
        self._request(char, "impersonate", draft, asked)
        if self.dice.random() < 0.5:
            self.send(draft)

    def summarise(self):
        self._request(self.preset.members[0], "quiet", self._prose(), "Sum up the story so far.")

    def edit(self):
        messages = self.chat.messages
        place = self.dice.randrange(max(0, len(messages) - 5), len(messages))
        old = messages[place]
        if not old.is_hidden and old.role != "system":
            slightly = f"{old.text[:-1]}, {self.dice.choice(_WORDS)}."
            messages[place] = replace(old, text=self.dice.choice([slightly, self._prose()]))
            self.send()

    def hide(self):
        messages = self.chat.messages
        if len(messages) > 16:
            place = self.dice.randrange(len(messages) - 14, len(messages) - 11)
            if messages[place].text not in _COMMON_LINES:
                messages[place] = replace(messages[place], is_hidden=True)

    def delete(self):
        if kept := self._earlier_end():
            del self.chat.messages[kept:]
            self.send()

    def branch(self):
        if kept := self._earlier_end():
            self.chat = Chat(self.chat.messages[:kept])
            self.chats.append(self.chat)
            self.send(self._prose())

    def _earlier_end(self):
        messages = self.chat.messages
        sizes = range(max(len(self.greetings) + 2, len(messages) - 6), len(messages))
        ends = [
            size
            for size in sizes
            if messages[size - 1].role == "assistant" and not messages[size - 1].is_hidden
        ]
        return self.dice.choice(ends) if ends else None

    def _round(self):
        members = self.preset.members
        for name in self.dice.sample(members, self.dice.randint(1, len(members))):
            self._reply(name)

    def _reply(self, speaker, kind="normal"):
        text = "\n\n".join(self._prose() for _ in range(self.dice.choice([1, 1, 2])))
        dressed = self.dice.choice([text, text, f"<think>Hm.</think>\n{text}", f"{text}  \n"])
        self._request(speaker, kind, dressed)
        self.chat.messages.append(Message(speaker, text, "assistant"))

    def _prose(self):
        return " ".join(self.dice.choices(_WORDS, k=self.dice.randint(5, 12))).capitalize() + "."

    def _request(self, speaker, kind, reply, instruction=None):
        preset = self.preset
        messages = self._messages(speaker, kind, instruction)
        body = {
            "model": "teller",
            "stream": preset.streams and kind != "quiet",
            "messages": strictly_merged(messages) if preset.is_strict else messages,
        }
        if preset.has_hints:
            present = ", ".join(preset.members)
            hints = {"speaker": speaker, "player": self.player, "present": present, "kind": kind}
            body["talekeeper"] = {**hints, "message": str(len(self.chat.messages) - 1)}
        self.log.append(body)
        self.requests += 1
        headers = self._send(body, reply)
        assert "X-Talekeeper-Error" not in headers, headers["X-Talekeeper-Error"]
        if kind in ("normal", "swipe") and "X-Talekeeper-Campaign" in headers:
            self.chat.recorded_at = headers["X-Talekeeper-Campaign"], headers["X-Talekeeper-Branch"]

    def _messages(self, speaker, kind, instruction):
        preset, wording, is_group = self.preset, self.preset.wording, len(self.preset.members) > 1
        shown = [message for message in self.chat.messages if not message.is_hidden]
        history = [
            (m.role, f"{m.speaker}: {m.text}" if is_group and m.role != "user" else m.text)
            for m in shown[-preset.window + self.dice.randrange(3) :]
        ]
        size = len(history)
        for role, text, depth, chance in sorted(preset.notes, key=lambda note: note[2]):
            if self.dice.random() < chance:
                history.insert(max(0, size - depth), (role, text))
        members = ", ".join(preset.members)
        opening = [
            f"You play {speaker} in a story with {self.player}.",
            f"{speaker} is weathered and wry.",
            wording["group"].format(members=members) if is_group else wording["marker"],
        ]
        nudge = [wording["nudge"].format(char=speaker)] * (is_group and kind != "impersonate")
        messages = [
            *(("system", text) for text in opening),
            *history,
            *(("system", text) for text in nudge),
            *preset.last_words,
            *([("system", instruction)] if instruction else []),
        ]
        return [{"role": role, "content": text} for role, text in messages]


def strictly_merged(messages):
    """One system message, and then the user and the assistant in strict turns."""
    merged = []
    for message in messages:
        is_late = message["role"] == "system" and len(merged) > 1
        role = "user" if is_late else message["role"]
        if len(merged) == 1 and role == "assistant":
            merged.append({"role": "user", "content": "[Start a new chat]"})
        if merged and merged[-1]["role"] == role:
            merged[-1]["content"] += f"\n\n{message['content']}"
        else:
            merged.append({"role": role, "content": message["content"]})
    return merged


def faults(front_end, library):
    """For each chat whose recorded story is not its own, both versions."""
    found = []
    for chat in front_end.chats:
        name, branch = map(unquote, chat.recorded_at)
        hidden = {message.text for message in chat.messages if message.is_hidden}
        turns = library.open(name, branch=branch).turns("GM")
        recorded = [turn.text for turn in turns if turn.text not in hidden]
        true = [message.text for message in chat.messages if message.text not in hidden]
        if front_end.preset.is_strict:  # Merging leaves no sign of where one turn ends.
            recorded, true = ("\n\n".join(texts).split("\n\n") for texts in (recorded, true))
        if recorded != true:
            found.append((true, recorded))
    return found
