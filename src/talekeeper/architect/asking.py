"""One question to the model, with bounded retries, and its cost counted."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic

import msgspec

from talekeeper.architect.answers import Answer, parsed, schema_of
from talekeeper.architect.models import ModelError, as_model_error, chat_model
from talekeeper.architect.prompts import prompt
from talekeeper.errors import InvalidInputError, StoreError
from talekeeper.journal.journal import Journal
from talekeeper.journal.leases import Spent, spend
from talekeeper.language.tokens import count_tokens
from talekeeper.policy.architect import ArchitectPolicy
from talekeeper.settings import Settings

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelResponse

_LONGEST_WAIT = 60


@dataclass(frozen=True)
class Question(Generic[Answer]):
    task: str
    """The name of a prompt."""
    material: str
    shape: type[Answer]
    persona: str | None = "architect_persona"

    def instructions(self, policy: ArchitectPolicy) -> str:
        return "\n\n".join(prompt(name, policy) for name in (self.persona, self.task) if name)

    def tokens(self, policy: ArchitectPolicy) -> int:
        schema = msgspec.json.encode(schema_of(self.shape)).decode()
        return sum(map(count_tokens, (self.instructions(policy), self.material, schema)))


class Asker:
    """Its calls block. It is made for one run of work, and remembers what the server refused."""

    def __init__(self, journal: Journal, settings: Settings, policy: ArchitectPolicy) -> None:
        self._journal = journal
        self._settings = settings
        self._policy = policy
        self._takes_schemas = True
        self.calls = 0
        self.is_wanted: Callable[[], bool] = lambda: True
        """Asked before each retry."""

    def require_free(self) -> None:
        """Refuse to hold a transaction open across a call."""
        with self._journal.lock:
            if self._journal.in_transaction:
                raise InvalidInputError("A model call is slow, so make it outside a transaction.")

    def ask(self, question: Question[Answer]) -> Answer:
        from pydantic_ai.exceptions import ModelRequestRejectedError

        self.require_free()
        instructions, attempt = question.instructions(self._policy), 0
        while True:
            attempt += 1
            try:
                return self._attempt(instructions, question)
            except StoreError:
                raise
            except Exception as cause:  # A server that answers nonsense raises any kind at all.
                error = as_model_error(cause)
                is_rejected = isinstance(cause, ModelRequestRejectedError)
                is_hopeless = error.is_lasting or (is_rejected and not self._takes_schemas)
                if is_hopeless or attempt >= self._policy.attempts:
                    raise error from None
                # Some compatible servers reject a schema, and manage if the prompt holds it.
                self._takes_schemas &= not is_rejected
                wait = self._policy.retry_seconds * 2 ** (attempt - 1) * (not is_rejected)
                time.sleep(min(max(wait, getattr(cause, "retry_after", 0) or 0), _LONGEST_WAIT))
                if not self.is_wanted():
                    raise error from None

    def _attempt(self, instructions: str, question: Question[Answer]) -> Answer:
        response = self._blocking_request(instructions, question)
        usage = response.usage
        self.calls += 1
        spend(self._journal, Spent(1, usage.input_tokens, usage.output_tokens))
        if response.finish_reason == "length":
            raise ModelError("The model's answer was cut off. Raise reply_tokens, or its context.")
        if response.finish_reason == "content_filter":
            raise ModelError("The model refused.")
        if not (text := response.text or "").strip():
            raise ModelError("The model returned nothing.")
        return parsed(text, question.shape)

    def _blocking_request(self, instructions: str, question: Question[Answer]) -> "ModelResponse":
        import asyncio
        from concurrent.futures import ThreadPoolExecutor

        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:  # A plain call from inside a coroutine, whose thread cannot run a second loop.
            with ThreadPoolExecutor(1) as pool:
                return pool.submit(self._blocking_request, instructions, question).result()
        return asyncio.run(self._request(instructions, question))

    async def _request(self, instructions: str, question: Question[Answer]) -> "ModelResponse":
        import asyncio

        from pydantic_ai.direct import model_request
        from pydantic_ai.messages import ModelRequest
        from pydantic_ai.models import ModelRequestParameters
        from pydantic_ai.output import OutputObjectDefinition

        settings, policy = self._settings, self._policy
        async with chat_model(settings.model, settings.model_url) as model:
            has_schemas = settings.model_url or model.profile.get("supports_json_schema_output")
            output = OutputObjectDefinition(schema_of(question.shape), question.task, strict=True)
            async with asyncio.timeout(policy.timeout_seconds):
                return await model_request(
                    model,
                    [ModelRequest.user_text_prompt(question.material, instructions=instructions)],
                    model_settings={"max_tokens": policy.reply_tokens, "max_retries": 0},
                    model_request_parameters=ModelRequestParameters(
                        output_mode="native" if has_schemas and self._takes_schemas else "prompted",
                        output_object=output,
                    ),
                    instrument=False,
                )
