"""Campaigns, branches, entries and notes."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _campaign_id() -> sa.Column[int]:
    owner = sa.ForeignKey("talekeeper_campaigns.id", ondelete="CASCADE")
    return sa.Column("campaign_id", sa.BigInteger, owner, primary_key=True)


def upgrade() -> None:
    op.create_table(
        "talekeeper_campaigns",
        sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("folded_name", sa.Text, nullable=False, unique=True),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("latest_branch", sa.Text, nullable=False),
        sa.Column("settings", sa.Text, nullable=False),
    )
    op.create_table(
        "talekeeper_branches",
        _campaign_id(),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("head", sa.Integer, nullable=False),
        sa.Column("redo", sa.Text, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
    )
    for table in ("talekeeper_entries", "talekeeper_notes"):
        op.create_table(
            table,
            _campaign_id(),
            sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
            sa.Column("revision", sa.BigInteger, nullable=False),
            sa.Column("stamp", sa.BigInteger, nullable=False),
            sa.Column("body", sa.Text, nullable=False),
        )
        op.create_index(f"{table}_by_revision", table, ["campaign_id", "revision"])
