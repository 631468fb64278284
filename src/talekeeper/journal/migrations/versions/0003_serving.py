"""Tables for serving: tokens, the index of chats, what replies were given, and failures."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _campaign_id(*, primary_key: bool = False) -> sa.Column[int]:
    owner = sa.ForeignKey("talekeeper_campaigns.id", ondelete="CASCADE")
    return sa.Column("campaign_id", sa.BigInteger, owner, primary_key=primary_key)


def upgrade() -> None:
    op.create_table(
        "talekeeper_tokens",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("digest", sa.Text, nullable=False, unique=True),
        _campaign_id(),
        sa.Column("viewer", sa.Text, nullable=False),
        sa.Column("made", sa.Float(53), nullable=False),
    )
    op.create_table(
        "talekeeper_fingerprints",
        _campaign_id(primary_key=True),
        sa.Column("fingerprint", sa.BigInteger, primary_key=True, autoincrement=False),
    )
    op.create_index("talekeeper_fingerprints_by_value", "talekeeper_fingerprints", ["fingerprint"])
    op.create_table(
        "talekeeper_fingerprinted",
        _campaign_id(primary_key=True),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("at", sa.Float(53), nullable=False),
    )
    op.create_table(
        "talekeeper_briefs",
        _campaign_id(primary_key=True),
        sa.Column("turn", sa.Text, primary_key=True),
        sa.Column("body", sa.Text, nullable=False),
    )
    op.create_table(
        "talekeeper_failures",
        sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
        _campaign_id(),
        sa.Column("at", sa.Float(53), nullable=False),
        sa.Column("message", sa.Text, nullable=False),
    )
    op.create_table(
        "talekeeper_lessons",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.BigInteger, nullable=False),
        sa.Column("until", sa.Float(53), nullable=False),
    )
