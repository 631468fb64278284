"""Long-term memory for AI game masters and characters."""

from talekeeper import trends
from talekeeper.architect.models import ModelError
from talekeeper.campaign import Campaign
from talekeeper.cast.entries import GM
from talekeeper.cast.perspective import Turn
from talekeeper.cast.roster import Character
from talekeeper.cast.undoing import Rewound
from talekeeper.context.brief import Context
from talekeeper.errors import (
    ConflictError,
    InvalidInputError,
    LimitError,
    NotFoundError,
    StoreError,
    TalekeeperError,
)
from talekeeper.hit import Hit
from talekeeper.language.tokens import count_tokens
from talekeeper.library import Library, open
from talekeeper.policy import Policy
from talekeeper.threads.draft import ThreadDraft
from talekeeper.threads.kinds import Category, Tier
from talekeeper.threads.thread import Thread

__all__ = [
    "GM",
    "Campaign",
    "Category",
    "Character",
    "ConflictError",
    "Context",
    "Hit",
    "InvalidInputError",
    "Library",
    "LimitError",
    "ModelError",
    "NotFoundError",
    "Policy",
    "Rewound",
    "StoreError",
    "TalekeeperError",
    "Thread",
    "ThreadDraft",
    "Tier",
    "Turn",
    "count_tokens",
    "open",
    "trends",
]
