"""The first tables."""

import sqlalchemy as sa
from alembic import op

from claimstream.streams.archive.dialects import create_word_index

revision, down_revision = "0001", None


def upgrade() -> None:
    op.create_table(
        "alerts",
        sa.Column("alert_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("theme", sa.Text(), nullable=False),
        sa.Column("claim_id", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("at", sa.Text()),
        sa.Column("post_id", sa.Text()),
        sa.Column("at_ms", sa.BigInteger(), nullable=False),
        sa.Column("sent_ms", sa.BigInteger(), nullable=False),
        sa.Column("published_ms", sa.BigInteger()),
        sa.PrimaryKeyConstraint("alert_id"),
    )
    op.create_index("alerts_by_claim", "alerts", ["claim_id"])
    op.create_index("alerts_by_post", "alerts", ["post_id"])
    op.create_index("alerts_by_publication", "alerts", ["published_ms"])
    op.create_index("alerts_by_time", "alerts", ["at_ms", "alert_id", "theme", "kind", "claim_id"])
    op.create_table(
        "assignments",
        sa.Column("post_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("theme", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("claim_id", sa.Text()),
        sa.Column("role", sa.Text()),
        sa.Column("reason", sa.Text()),
        sa.Column("sent_ms", sa.BigInteger(), nullable=False),
        sa.Column("post", sa.BigInteger()),
        sa.Column("followers", sa.BigInteger()),
        sa.Column("source_id", sa.Text()),
        sa.Column("parent_id", sa.Text()),
        sa.PrimaryKeyConstraint("post_id", "theme"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "assignments_by_claim", "assignments", ["claim_id", "role", "post", "followers", "source_id", "parent_id"]
    )
    op.create_index("assignments_by_post", "assignments", ["post", "theme", "role"])
    op.create_table(
        "audit",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), autoincrement=False, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("theme", sa.Text()),
        sa.Column("claim_id", sa.Text()),
        sa.Column("correction_id", sa.Text()),
        sa.Column("undoes", sa.Text()),
        sa.Column("post_id", sa.Text()),
        sa.Column("text", sa.Text()),
        sa.Column("sent_ms", sa.BigInteger(), nullable=False),
        sa.Column("words", sa.Text(), nullable=False),
        sa.Column("record", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_index("audit_by_claim_id", "audit", ["claim_id"])
    op.create_index("audit_by_correction_id", "audit", ["correction_id"])
    op.create_index("audit_by_kind", "audit", ["kind", "theme"])
    op.create_index("audit_by_origin", "audit", ["origin"], unique=True)
    op.create_index("audit_by_post_id", "audit", ["post_id"])
    op.create_index("audit_by_undoes", "audit", ["undoes"])
    op.create_table(
        "claim_tallies",
        sa.Column("theme", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("status", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("chatter", sa.Boolean(), autoincrement=False, nullable=False),
        sa.Column("active", sa.Boolean(), autoincrement=False, nullable=False),
        sa.Column("queued", sa.Boolean(), autoincrement=False, nullable=False),
        sa.Column("claims", sa.BigInteger(), nullable=False),
        sa.Column("posts", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("theme", "status", "chatter", "active", "queued"),
    )
    op.create_table(
        "claims",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), autoincrement=False, nullable=False),
        sa.Column("claim_id", sa.Text(), nullable=False),
        sa.Column("theme", sa.Text(), nullable=False),
        sa.Column("story_id", sa.Text(), nullable=False),
        sa.Column("own_story_id", sa.Text(), nullable=False),
        sa.Column("merged_into", sa.Text()),
        sa.Column("post_id", sa.Text()),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("sent_ms", sa.BigInteger(), nullable=False),
        sa.Column("retracted", sa.Boolean(), nullable=False),
        sa.Column("deleted_ms", sa.BigInteger()),
        sa.Column("statement", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("record", sa.Text()),
        sa.Column("published", sa.Text()),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_index("claims_by_id", "claims", ["claim_id"], unique=True)
    op.create_index("claims_by_post", "claims", ["post_id"])
    op.create_index("claims_by_story", "claims", ["story_id"])
    op.create_index(
        "claims_by_survivor",
        "claims",
        ["merged_into"],
        sqlite_where=sa.text("merged_into IS NOT NULL"),
        postgresql_where=sa.text("merged_into IS NOT NULL"),
    )
    op.create_index(
        "claims_deleted",
        "claims",
        ["claim_id"],
        sqlite_where=sa.text("deleted_ms IS NOT NULL"),
        postgresql_where=sa.text("deleted_ms IS NOT NULL"),
    )
    op.create_table(
        "deleted_posts",
        sa.Column("post_id", sa.Text(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("post_id"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "deliveries",
        sa.Column("webhook", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("alert_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("queued_ms", sa.BigInteger(), nullable=False),
        sa.Column("due_ms", sa.BigInteger(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.PrimaryKeyConstraint("webhook", "alert_id"),
    )
    op.create_index("deliveries_due", "deliveries", ["webhook", "state", "due_ms"])
    op.create_table(
        "facts",
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "history",
        sa.Column("claim", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("since_ms", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("until_ms", sa.BigInteger(), nullable=False),
        sa.Column("theme", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("chatter", sa.Boolean(), nullable=False),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("queued", sa.Boolean(), nullable=False),
        sa.Column("was", sa.Text()),
        sa.Column("status_ms", sa.BigInteger()),
        sa.Column("posts", sa.BigInteger(), nullable=False),
        sa.Column("recent_posts", sa.BigInteger(), nullable=False),
        sa.Column("first_ms", sa.BigInteger(), nullable=False),
        sa.Column("last_ms", sa.BigInteger(), nullable=False),
        sa.Column("top", sa.Double(), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
        sa.Column("dispute", sa.Double(), nullable=False),
        sa.Column("review", sa.Double(), nullable=False),
        sa.Column("figures", sa.Text()),
        sa.PrimaryKeyConstraint("claim", "since_ms"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "history_by_time",
        "history",
        [
            "since_ms",
            "top",
            "claim",
            "until_ms",
            "theme",
            "status",
            "chatter",
            "active",
            "queued",
            "last_ms",
            "status_ms",
        ],
    )
    op.create_index(
        "history_by_top",
        "history",
        [
            "top",
            "claim",
            "since_ms",
            "until_ms",
            "theme",
            "status",
            "chatter",
            "active",
            "queued",
            "last_ms",
            "status_ms",
            "posts",
        ],
    )
    op.create_index(
        "history_changes",
        "history",
        ["status_ms", "claim", "theme"],
        sqlite_where=sa.text("status_ms = since_ms"),
        postgresql_where=sa.text("status_ms = since_ms"),
    )
    op.create_index(
        "history_flagged",
        "history",
        [
            "top",
            "claim",
            "since_ms",
            "until_ms",
            "theme",
            "status",
            "chatter",
            "active",
            "queued",
            "last_ms",
            "status_ms",
            "posts",
        ],
        sqlite_where=sa.text("status_ms IS NOT NULL"),
        postgresql_where=sa.text("status_ms IS NOT NULL"),
    )
    op.create_table(
        "outcomes",
        sa.Column("correction_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("applied", sa.Boolean(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("claim_id", sa.Text()),
        sa.PrimaryKeyConstraint("correction_id"),
    )
    op.create_index("outcomes_by_claim", "outcomes", ["claim_id"])
    op.create_table(
        "people",
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("token_hash", sa.Text()),
        sa.Column("made_ms", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_index("people_by_token", "people", ["token_hash"], unique=True)
    op.create_table(
        "positions",
        sa.Column("topic", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("part", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("next_offset", sa.BigInteger(), nullable=False),
        sa.Column("sent_ms", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("topic", "part"),
    )
    op.create_table(
        "posts",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), autoincrement=False, nullable=False),
        sa.Column("post_id", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("source_id", sa.Text()),
        sa.Column("source_name", sa.Text()),
        sa.Column("created_at", sa.Text()),
        sa.Column("platform", sa.Text()),
        sa.Column("url", sa.Text()),
        sa.Column("reply_to", sa.Text()),
        sa.Column("quote_of", sa.Text()),
        sa.Column("repost_of", sa.Text()),
        sa.Column("followers", sa.BigInteger()),
        sa.Column("edited_ms", sa.BigInteger()),
        sa.Column("sent_ms", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_index("posts_by_id", "posts", ["post_id"], unique=True)
    op.create_index(
        "posts_by_original",
        "posts",
        ["repost_of"],
        sqlite_where=sa.text("repost_of IS NOT NULL"),
        postgresql_where=sa.text("repost_of IS NOT NULL"),
    )
    op.create_index("posts_by_source", "posts", ["source_id", "number"])
    op.create_table(
        "scores",
        sa.Column("post_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("credibility", sa.Double(), nullable=False),
        sa.Column("reasons", sa.Text(), nullable=False),
        sa.Column("sent_ms", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("post_id"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "sources",
        sa.Column("source_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("theme", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text()),
        sa.Column("reliability", sa.Double(), nullable=False),
        sa.Column("awareness", sa.Double(), nullable=False),
        sa.Column("track_record", sa.Double(), nullable=False),
        sa.Column("claims", sa.BigInteger(), nullable=False),
        sa.Column("sent_ms", sa.BigInteger(), nullable=False),
        sa.Column("trusted", sa.Boolean(), nullable=False),
        sa.Column("words", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("source_id", "theme"),
        sqlite_with_rowid=False,
    )
    op.create_index("sources_by_activity", "sources", ["claims", "source_id", "theme"])
    op.create_index("sources_by_record", "sources", ["track_record", "claims", "source_id", "theme", "words"])
    op.create_index(
        "sources_by_reliability",
        "sources",
        ["reliability", "source_id", "theme"],
        sqlite_where=sa.text("track_record >= 0.5"),
        postgresql_where=sa.text("track_record >= 0.5"),
    )
    op.create_table(
        "standings",
        sa.Column("claim", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), autoincrement=False, nullable=False),
        sa.Column("theme", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("chatter", sa.Boolean(), nullable=False),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("queued", sa.Boolean(), nullable=False),
        sa.Column("was", sa.Text()),
        sa.Column("status_ms", sa.BigInteger()),
        sa.Column("posts", sa.BigInteger(), nullable=False),
        sa.Column("recent_posts", sa.BigInteger(), nullable=False),
        sa.Column("first_ms", sa.BigInteger(), nullable=False),
        sa.Column("last_ms", sa.BigInteger(), nullable=False),
        sa.Column("top", sa.Double(), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
        sa.Column("dispute", sa.Double(), nullable=False),
        sa.Column("review", sa.Double(), nullable=False),
        sa.Column("kept_ms", sa.BigInteger(), nullable=False),
        sa.Column("kept_posts", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("claim"),
    )
    op.create_index(
        "standings_by_dispute",
        "standings",
        ["dispute", "top", "claim", "theme", "status", "chatter", "active", "queued", "last_ms", "status_ms"],
    )
    op.create_index(
        "standings_by_first",
        "standings",
        ["first_ms", "top", "claim", "theme", "status", "chatter", "active", "queued", "last_ms", "status_ms"],
    )
    op.create_index(
        "standings_by_last", "standings", ["last_ms", "top", "claim", "theme", "status", "chatter", "active", "queued"]
    )
    op.create_index(
        "standings_by_review",
        "standings",
        ["review", "top", "claim", "theme", "status", "chatter", "active", "queued", "last_ms", "status_ms"],
    )
    op.create_index(
        "standings_by_top",
        "standings",
        ["top", "claim", "theme", "status", "chatter", "active", "queued", "last_ms", "status_ms", "posts"],
    )
    op.create_index(
        "standings_by_value",
        "standings",
        ["value", "top", "claim", "theme", "status", "chatter", "active", "queued", "last_ms", "status_ms"],
    )
    op.create_index(
        "standings_flagged",
        "standings",
        ["top", "claim", "theme", "status", "chatter", "active", "queued", "last_ms", "status_ms", "posts"],
        sqlite_where=sa.text("status_ms IS NOT NULL"),
        postgresql_where=sa.text("status_ms IS NOT NULL"),
    )
    op.create_table(
        "stories",
        sa.Column("story_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("theme", sa.Text(), nullable=False),
        sa.Column("main_claim_id", sa.Text()),
        sa.Column("merged_into", sa.Text()),
        sa.Column("sent_ms", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("story_id"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "stories_by_survivor",
        "stories",
        ["merged_into"],
        sqlite_where=sa.text("merged_into IS NOT NULL"),
        postgresql_where=sa.text("merged_into IS NOT NULL"),
    )
    op.create_table(
        "tallies",
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("theme", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("count", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name", "theme"),
    )
    op.create_table(
        "themes",
        sa.Column("theme", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("first_ms", sa.BigInteger(), nullable=False),
        sa.Column("clock_ms", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("theme"),
    )
    op.create_table(
        "webhooks",
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("since_ms", sa.BigInteger(), nullable=False),
        sa.Column("due_ms", sa.BigInteger(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.PrimaryKeyConstraint("name"),
    )
    for name in ("post_words", "claim_words"):
        create_word_index(op.get_bind(), name)
