"""From the settings to a model, and from a model's errors to a sentence."""

import os
from typing import TYPE_CHECKING

from talekeeper.errors import TalekeeperError

if TYPE_CHECKING:
    from pydantic_ai.models import Model

KEY_VARIABLE = "TALEKEEPER_MODEL_KEY"
_LONGEST_DETAIL = 200


class ModelError(TalekeeperError):
    """No model is set, or it could not be reached, or its answer could not be used."""

    def __init__(self, message: str, *, is_lasting: bool = False) -> None:
        super().__init__(message)
        self.is_lasting = is_lasting
        """Whether every call will fail so until someone changes a setting."""


def no_model() -> ModelError:
    return ModelError(
        "This needs a model. Set TALEKEEPER_MODEL, such as anthropic:NAME, openai:NAME or "
        "google:NAME. For a local server, set it to the model's name and TALEKEEPER_MODEL_URL to "
        "the address that ends in /v1.",
        is_lasting=True,
    )


def chat_model(name: str | None, url: str | None) -> "Model":
    """The model that the settings name. Use it in `async with`, which closes its connections."""
    if not name:
        raise no_model()
    from pydantic_ai.exceptions import UserError
    from pydantic_ai.models import infer_model

    if url:
        return _compatible(name, url)
    if ":" not in name:
        raise ModelError(
            f'The model "{name}" needs its provider, as in openai:{name}, or the address of its '
            "server in TALEKEEPER_MODEL_URL.",
            is_lasting=True,
        )
    try:
        return infer_model(name)
    except (UserError, ImportError) as error:
        # What follows the variable's name is advice for programmers.
        cause = str(error).partition(" or pass it")[0].rstrip(".")
        raise ModelError(f'Cannot use the model "{name}". {cause}.', is_lasting=True) from None


def _compatible(name: str, url: str) -> "Model":
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    if not url.startswith(("http://", "https://")):
        raise ModelError(
            "TALEKEEPER_MODEL_URL must start with http:// or https://.", is_lasting=True
        )
    # Always given, so that a key meant for OpenAI is never sent to another server.
    key = os.environ.get(KEY_VARIABLE) or "none"
    provider = OpenAICompatibleProvider("compatible", base_url=url, api_key=key)
    return OpenAIChatModel(name, provider=provider)


def explained(error: BaseException) -> str:
    """What went wrong with a call, in words that are safe to store and show."""
    return str(as_model_error(error))


def as_model_error(error: BaseException) -> ModelError:
    from pydantic_ai import exceptions as raised

    if isinstance(error, ModelError):
        return error
    # The more particular kinds come first. Some servers echo a bad key, so that has no detail.
    causes: list[tuple[type[BaseException] | tuple[type[BaseException], ...], str, bool]] = [
        ((TimeoutError, raised.ModelTimeoutError), "The model did not answer in time.", False),
        (raised.ModelConnectionError, "The model's server could not be reached.", False),
        (raised.ModelAuthenticationError, "The model's server refused the key.", True),
        (raised.ModelQuotaExceededError, "The model's quota is used up.{}", True),
        (raised.ModelRateLimitError, "The model's rate limit was reached.{}", False),
        (raised.ModelNotFoundError, "Check the model's name and address.{}", True),
        (
            raised.ModelContextWindowExceededError,
            "The prompt is too long for the model. Lower batch_tokens and most_tokens.",
            False,
        ),
        (raised.ContentFilterError, "The model refused.", False),
        (BaseException, "The model call failed.{}", False),
    ]
    text, is_lasting = next(rest for kind, *rest in causes if isinstance(error, kind))
    return ModelError(str(text).format(_detail(error)), is_lasting=bool(is_lasting))


def _detail(error: BaseException) -> str:
    body = getattr(error, "body", None)
    body = body.get("error", body) if isinstance(body, dict) else body
    said = str((body.get("message") if isinstance(body, dict) else body) or error)
    for name, value in os.environ.items():
        if name.endswith(("_KEY", "_TOKEN")) and len(value) > 3:
            said = said.replace(value, "…")
    status = getattr(error, "status_code", None)
    return f" ({f'HTTP {status}: ' if status else ''}{' '.join(said.split())[:_LONGEST_DETAIL]})"
