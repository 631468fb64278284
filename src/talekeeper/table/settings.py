"""The `[table]` settings."""

from typing import Annotated

import msgspec


class TableSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    prompt_tokens: Annotated[int, msgspec.Meta(ge=1)] = 4_000
    """The most that one prompt may cost, instructions and brief together."""
    reply_tokens: Annotated[int, msgspec.Meta(ge=1)] = 2_000
    patience_seconds: Annotated[float, msgspec.Meta(gt=0)] = 120
    """How long a model may stay silent."""
    second_opinion: bool = False
    """Whether a model also judges each draft against the rules, for one more call a reply."""
    prompts: str | None = None
    """A folder whose files replace the prompts of the same name."""
