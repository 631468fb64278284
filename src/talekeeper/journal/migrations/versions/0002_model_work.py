"""Who is calling a model for each campaign, and what the calls have cost."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    owner = sa.ForeignKey("talekeeper_campaigns.id", ondelete="CASCADE")
    op.create_table(
        "talekeeper_model_work",
        sa.Column("campaign_id", sa.BigInteger, owner, primary_key=True),
        sa.Column("holder", sa.Text, nullable=False, server_default=""),
        sa.Column("expires", sa.Double, nullable=False, server_default="0"),
        *(
            sa.Column(name, sa.BigInteger, nullable=False, server_default="0")
            for name in ("calls", "tokens_in", "tokens_out", "dropped")
        ),
    )
