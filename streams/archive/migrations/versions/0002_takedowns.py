"""Accounts that have been taken down."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0002", "0001"


def upgrade() -> None:
    times = (sa.Column(name, sa.BigInteger(), nullable=False) for name in ("until_ms", "all_ms", "sent_ms"))
    op.create_table("takedowns", sa.Column("source_id", sa.Text(), primary_key=True, autoincrement=False), *times)
