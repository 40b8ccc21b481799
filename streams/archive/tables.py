"""The archive's tables. docs/archive.md describes them, and a change here needs a migration."""

from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, MetaData, Table, Text, column, table, text

FOR_EVER = 2**62
RANKED = text("track_record >= 0.5")  # below that, a reliability is mostly the prior

metadata = MetaData()
_Number = BigInteger().with_variant(Integer, "sqlite")  # there only INTEGER is the row's own key


def _key(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names]


def _partial(name: str, *columns: str, where: Any) -> Index:
    return Index(name, *columns, sqlite_where=where, postgresql_where=where)


posts = Table(
    "posts",
    metadata,
    _key("number", _Number),
    *_required(Text, "post_id", "text"),
    *_optional(Text, "source_id", "source_name", "created_at", "platform", "url", "reply_to", "quote_of", "repost_of"),
    *_optional(BigInteger, "followers", "edited_ms"),
    *_required(BigInteger, "sent_ms"),
    Index("posts_by_id", "post_id", unique=True),
    Index("posts_by_source", "source_id", "number"),
    _partial("posts_by_original", "repost_of", where=text("repost_of IS NOT NULL")),
)
deleted_posts = Table("deleted_posts", metadata, _key("post_id"), sqlite_with_rowid=False)
takedowns = Table("takedowns", metadata, _key("source_id"), *_required(BigInteger, "until_ms", "all_ms", "sent_ms"))
scores = Table(
    "scores",
    metadata,
    _key("post_id"),
    *_required(Double, "credibility"),
    *_required(Text, "reasons"),
    *_required(BigInteger, "sent_ms"),
    sqlite_with_rowid=False,
)
# The last four columns repeat the post's, so that one index answers all that is asked about a claim's posts.
assignments = Table(
    "assignments",
    metadata,
    _key("post_id"),
    _key("theme"),
    *_optional(Text, "claim_id", "role", "reason"),
    *_required(BigInteger, "sent_ms"),
    *_optional(BigInteger, "post", "followers"),
    *_optional(Text, "source_id", "parent_id"),
    Index("assignments_by_post", "post", "theme", "role"),
    Index("assignments_by_claim", "claim_id", "role", "post", "followers", "source_id", "parent_id"),
    sqlite_with_rowid=False,
)
claims = Table(
    "claims",
    metadata,
    _key("number", _Number),
    *_required(Text, "claim_id", "theme", "story_id", "own_story_id"),
    *_optional(Text, "merged_into", "post_id"),
    *_required(BigInteger, "revision", "sent_ms"),
    *_required(Boolean, "retracted"),
    *_optional(BigInteger, "deleted_ms"),
    *_required(Text, "statement", "text"),
    *_optional(Text, "record", "published"),
    Index("claims_by_id", "claim_id", unique=True),
    Index("claims_by_story", "story_id"),
    Index("claims_by_post", "post_id"),
    _partial("claims_by_survivor", "merged_into", where=text("merged_into IS NOT NULL")),
    _partial("claims_deleted", "claim_id", where=text("deleted_ms IS NOT NULL")),
)

KINDS = ("theme", "status", "chatter", "active", "queued")
_FILTERS = (*KINDS, "last_ms", "status_ms")  # in each order's index, so that a filter visits no row that it rejects
_EVER_FLAGGED = text("status_ms IS NOT NULL")


def _standing() -> list[Column[Any]]:
    return [
        *_required(Text, "theme", "status"),
        *_required(Boolean, "chatter", "active", "queued"),
        *_optional(Text, "was"),
        *_optional(BigInteger, "status_ms"),
        *_required(BigInteger, "posts", "recent_posts", "first_ms", "last_ms"),
        *_required(Double, "top", "value", "dispute", "review"),
    ]


standings = Table(
    "standings",
    metadata,
    _key("claim", _Number),
    *_standing(),
    *_required(BigInteger, "kept_ms", "kept_posts"),
    Index("standings_by_top", "top", "claim", *_FILTERS, "posts"),
    *(Index(f"standings_by_{key}", key, "top", "claim", *_FILTERS) for key in ("value", "dispute", "review")),
    Index("standings_by_first", "first_ms", "top", "claim", *_FILTERS),
    _partial("standings_flagged", "top", "claim", *_FILTERS, "posts", where=_EVER_FLAGGED),
    Index("standings_by_last", "last_ms", "top", "claim", *KINDS),
)
history = Table(
    "history",
    metadata,
    _key("claim", BigInteger),
    _key("since_ms", BigInteger),
    *_required(BigInteger, "until_ms"),
    *_standing(),
    *_optional(Text, "figures"),
    Index("history_by_top", "top", "claim", "since_ms", "until_ms", *_FILTERS, "posts"),
    _partial("history_flagged", "top", "claim", "since_ms", "until_ms", *_FILTERS, "posts", where=_EVER_FLAGGED),
    Index("history_by_time", "since_ms", "top", "claim", "until_ms", *_FILTERS),
    _partial("history_changes", "status_ms", "claim", "theme", where=text("status_ms = since_ms")),
    sqlite_with_rowid=False,
)
claim_tallies = Table(
    "claim_tallies",
    metadata,
    *(_key(name, standings.c[name].type) for name in KINDS),
    *_required(BigInteger, "claims", "posts"),
)
stories = Table(
    "stories",
    metadata,
    _key("story_id"),
    *_required(Text, "theme"),
    *_optional(Text, "main_claim_id", "merged_into"),
    *_required(BigInteger, "sent_ms"),
    _partial("stories_by_survivor", "merged_into", where=text("merged_into IS NOT NULL")),
    sqlite_with_rowid=False,
)
sources = Table(
    "sources",
    metadata,
    _key("source_id"),
    _key("theme"),
    *_optional(Text, "name"),
    *_required(Double, "reliability", "awareness", "track_record"),
    *_required(BigInteger, "claims", "sent_ms"),
    *_required(Boolean, "trusted"),
    *_required(Text, "words"),
    Index("sources_by_record", "track_record", "claims", "source_id", "theme", "words"),
    Index("sources_by_activity", "claims", "source_id", "theme"),
    _partial("sources_by_reliability", "reliability", "source_id", "theme", where=RANKED),
    sqlite_with_rowid=False,
)
alerts = Table(
    "alerts",
    metadata,
    _key("alert_id"),
    *_required(Text, "kind", "theme", "claim_id", "text", "detail"),
    *_optional(Text, "at", "post_id"),
    *_required(BigInteger, "at_ms", "sent_ms"),
    *_optional(BigInteger, "published_ms"),
    Index("alerts_by_time", "at_ms", "alert_id", "theme", "kind", "claim_id"),
    Index("alerts_by_claim", "claim_id"),
    Index("alerts_by_post", "post_id"),
    Index("alerts_by_publication", "published_ms"),
)
audit = Table(
    "audit",
    metadata,
    _key("number", _Number),
    *_required(Text, "kind", "origin"),
    *_optional(Text, "theme", "claim_id", "correction_id", "undoes", "post_id", "text"),
    *_required(BigInteger, "sent_ms"),
    *_required(Text, "words", "record"),
    Index("audit_by_origin", "origin", unique=True),
    Index("audit_by_kind", "kind", "theme"),
    *(Index(f"audit_by_{name}", name) for name in ("claim_id", "correction_id", "undoes", "post_id")),
)
outcomes = Table(
    "outcomes",
    metadata,
    _key("correction_id"),
    *_required(Boolean, "applied"),
    *_required(Text, "detail"),
    *_optional(Text, "claim_id"),
    Index("outcomes_by_claim", "claim_id"),
)
themes = Table("themes", metadata, _key("theme"), *_required(BigInteger, "first_ms", "clock_ms"))
tallies = Table("tallies", metadata, _key("name"), _key("theme"), *_required(BigInteger, "count"))
positions = Table(
    "positions", metadata, _key("topic"), _key("part", Integer), *_required(BigInteger, "next_offset", "sent_ms")
)
facts = Table("facts", metadata, _key("name"), *_required(Text, "value"))

people = Table(
    "people",
    metadata,
    _key("name"),
    *_required(Text, "role"),
    *_optional(Text, "token_hash"),
    *_required(BigInteger, "made_ms"),
    Index("people_by_token", "token_hash", unique=True),
)
webhooks = Table(
    "webhooks", metadata, _key("name"), *_required(BigInteger, "since_ms", "due_ms"), *_optional(Text, "error")
)
deliveries = Table(
    "deliveries",
    metadata,
    _key("webhook"),
    _key("alert_id"),
    *_required(Text, "state"),
    *_required(Integer, "attempts"),
    *_required(BigInteger, "queued_ms", "due_ms"),
    *_optional(Text, "error"),
    Index("deliveries_due", "webhook", "state", "due_ms"),
)

# The full-text indexes, which each database makes in its own way. `rowid` is a post's or a claim's `number`.
post_words = table("post_words", column("rowid", BigInteger), column("words"))
claim_words = table("claim_words", column("rowid", BigInteger), column("words"))
WORD_INDEXES = (post_words, claim_words)
