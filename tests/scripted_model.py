"""An OpenAI-compatible server on loopback that says what a test tells it to."""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from talekeeper import count_tokens


@dataclass
class Reply:
    """One answer. With an error `status`, `content` is the error's message."""

    content: str | dict | None = ""
    status: int = 200
    finish: str = "stop"
    refusal: str | None = None
    delay: float = 0
    gate: threading.Event | None = None
    """The answer waits until this is set."""
    headers: dict = field(default_factory=dict)

    @property
    def text(self):
        return json.dumps(self.content) if isinstance(self.content, dict) else self.content


def prompt_of(request):
    """A request's messages as one text."""
    contents = (message.get("content") or "" for message in request["messages"])
    return "\n".join(
        each if isinstance(each, str) else "".join(part.get("text", "") for part in each)
        for each in contents
    )


def tokens_in(request):
    """What a request costs, with the schema of the reply that it asks for."""
    schema = request.get("response_format") or request.get("tools")
    compact = json.dumps(schema, separators=(",", ":")) if schema else ""
    return count_tokens(prompt_of(request)) + count_tokens(compact)


class ScriptedModel:
    """Gives its replies in order, and then repeats the last.

    A reply is text, a dict to send as JSON, a `Reply`, or a function from the request to those.
    """

    def __init__(self, *replies):
        self.requests = []
        self.headers = []
        self.asked = threading.Event()
        self._closing = threading.Event()
        self._lock = threading.Lock()
        self.script(*replies)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def script(self, *replies):
        self._replies = list(replies) or [""]

    @property
    def prompts(self):
        return [prompt_of(request) for request in self.requests]

    def answer(self, request, headers):
        with self._lock:
            self.requests.append(request)
            self.headers.append(headers)
            reply = self._replies.pop(0) if len(self._replies) > 1 else self._replies[0]
        self.asked.set()
        reply = reply(request) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        self._closing.wait(reply.delay)
        while reply.gate and not reply.gate.wait(0.01) and not self._closing.is_set():
            pass
        return reply


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        models = {"object": "list", "data": [{"id": "scripted", "object": "model"}]}
        self._send(Reply(), "application/json", [json.dumps(models)])

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.model.answer(request, headers)
        if reply.status != 200:
            error = {"error": {"message": reply.text or "scripted failure", "type": "error"}}
            self._send(reply, "application/json", [json.dumps(error)])
        elif request.get("stream"):
            events = [*map(json.dumps, _chunks(request, reply)), "[DONE]"]
            self._send(reply, "text/event-stream", [f"data: {each}\n\n" for each in events])
        else:
            message = {"role": "assistant", "content": reply.text, "refusal": reply.refusal}
            choice = {"index": 0, "message": message, "finish_reason": reply.finish}
            body = _envelope(request, "chat.completion", [choice], usage=_usage(request, reply))
            self._send(reply, "application/json", [json.dumps(body)])

    def _send(self, reply, content_type, parts):
        with suppress(ConnectionError):  # A client that timed out has gone.
            self.send_response(reply.status)
            for name, value in {"Content-Type": content_type, **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            for part in parts:
                self.wfile.write(part.encode())


def _chunks(request, reply):
    words = re.findall(r"\s*\S+|\s+", reply.text or "")
    deltas = [{"role": "assistant", "content": ""}, *({"content": word} for word in words)]
    deltas += [{"refusal": reply.refusal}] if reply.refusal else []
    kind = "chat.completion.chunk"
    for delta, finish in [*((delta, None) for delta in deltas), ({}, reply.finish)]:
        yield _envelope(request, kind, [{"index": 0, "delta": delta, "finish_reason": finish}])
    if (request.get("stream_options") or {}).get("include_usage"):
        yield _envelope(request, kind, [], usage=_usage(request, reply))


def _envelope(request, kind, choices, **more):
    head = {"id": "scripted", "object": kind, "created": 1, "model": request.get("model", "")}
    return {**head, "choices": choices, **more}


def _usage(request, reply):
    asked, said = tokens_in(request), count_tokens(reply.text or "")
    return {"prompt_tokens": asked, "completion_tokens": said, "total_tokens": asked + said}
