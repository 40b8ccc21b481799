"""The layout of a window's tables. A change here changes the checkpoint format.

A post points to a wording, and a wording to a claim, which may point to the claim that it was merged into. No count
is stored for the rows in the window: every figure is counted from them, so any pointer can be changed.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from claimstream.models.batch import UNDATED
from claimstream.models.compiled import Array, leaf
from claimstream.models.evidence import CARRIED
from claimstream.models.keys import KeyTable

NO_ROLE = -1


class Fate(IntEnum):
    """What became of a post."""

    ASSIGNED = 0
    LATE = 1
    NO_WORDS = 2
    NO_ORIGINAL = 3
    REPLACED = 4  # by an edit with another id. From here on, it has been withdrawn
    DELETED = 5
    EDITED = 6  # a later row has its id


class Authority(IntEnum):
    """Who last decided something. A lower one cannot overrule a higher."""

    ENGINE = 0
    READER = 1
    PERSON = 2


POST = np.dtype(
    [
        ("key", np.uint64),
        ("parent_key", np.uint64),  # of what it reposts, replies to or quotes
        ("time_ms", np.int64),
        ("version", np.uint32),  # seconds of `edited_ms`
        ("parent", np.int32),  # the row that it follows; -1 if it follows none, or that row has left
        ("wording", np.int32),  # that of the post that starts its thread; -1 if it has no claim
        ("claim", np.int32),  # the one that its assignment names, before any later merge; -1 for none
        ("source", np.int32),
        ("cues", np.uint32),
        ("standing", np.float32),
        ("credibility", np.float32),  # NaN until its score comes
        ("reasons", np.uint8, 4),
        ("revision", np.uint32),  # of its assignment
        ("read_against", np.uint32),  # these two are for a reply what they are for a wording
        ("confirmed", np.bool_),
        ("checkable", np.uint8),  # the probability in 255ths; 0 for a reply that states nothing
        ("fate", np.int8),
        ("role", np.int8),  # towards its claim, as `models.stance.towards` derives it from the next three
        ("own_role", np.int8),
        ("reply_roles", np.int8, 3),
        ("set_role", np.int8),
        ("authority", np.int8),  # behind `set_role`
        ("follows", np.bool_),  # it has its claim through its parent, not through its words
        ("awaits", np.bool_),  # its parent has not come, or has no claim yet
        ("repost", np.bool_),
        ("echo", np.bool_),  # a repost or a pasted copy
        ("unseen", np.bool_),  # an original known only from its reposts: a witness, but not one of the claim's posts
        ("has_text", np.bool_),
        ("dated", np.bool_),
        ("hashtag", np.bool_),
        ("keyword", np.bool_),
    ],
    align=True,
)

LINKS = np.dtype([(name, np.int32) for name in ("same_key", "same_source", "child", "sibling", "noted", "arrival")])
"""By post: earlier rows and its thread, which follow from POST and are never stored; -1 for none.

The last two are its places in `Tables.noted`, and in the batch that it came with.
"""

WORDING = np.dtype(
    [
        ("fingerprint", np.uint64),
        ("source_key", np.uint64),  # of whoever used it first
        ("claim", np.int32),
        ("likeness", np.float32),  # to its claim when it joined
        ("read_against", np.uint32),  # the `tags` of the anchor that the reader last compared it with, or 0
        ("confirmed", np.bool_),  # and found that it has the role that it has
        ("moved", np.bool_),  # by the reader or a person
        ("opposed", np.bool_),  # it negates its claim
        ("echo", np.bool_),  # even its first use was a copy
        ("set_role", np.int8),
        ("authority", np.int8),  # behind `claim` and `set_role`
        ("depth", np.int8),  # how many threads in a row have been hung under it for having come early
    ],
    align=True,
)

CLAIM = np.dtype(
    [
        ("key", np.uint64),
        ("superseded_by", np.uint64),  # a claim's key
        ("story", np.uint64),  # the key of the claim that began its story; 0 while it stands alone
        ("pinned", np.uint64),  # the key of the post whose words were judged, which states it; 0 for none
        ("first_ms", np.int64),  # these four decide what may join it, and take in the claims merged into it
        ("last_ms", np.int64),
        ("last_serial", np.int64),
        ("size", np.int32),  # posts ever assigned
        ("merged_into", np.int32),  # -1 for none
        ("rival", np.int32),  # a claim that says the same with another number; -1 for none
        ("opponent", np.int32),  # a claim that the reader found to contradict it; -1 for none
        ("anchor", np.int32),  # the post that states it, against which the reader reads the others; -1 for none
        ("judged", np.bool_),  # a verdict is in force: its centroid stays as it is, and only a person merges it
        ("merge_authority", np.int8),  # behind its being merged, or its being kept apart
        ("unreadable", np.bool_),  # its anchor is in a language that the reader cannot read
        ("closed", np.bool_),  # for good: it had left a window that has since been made longer
    ],
    align=True,
)

SOURCE = np.dtype(
    [
        ("key", np.uint64),
        ("handle", np.uint64),  # `models.trust.source_handles`
        ("latest", np.int32),  # its last row
        ("platform", np.uint8),
        ("anonymous", np.bool_),
        ("withdrew", np.bool_),  # a post of its has been withdrawn
        ("taken_down", np.bool_),
    ],
    align=True,
)

TALLIES = POSTS, SOURCES, INDEPENDENT, DENIALS, QUESTIONS, SCORED, CREDIBILITY = range(7)

PAST = np.dtype(
    [
        ("first_ms", np.int64),
        ("last_ms", np.int64),
        ("tallies", np.float64, len(TALLIES)),
        ("carried", np.float32, CARRIED),
        ("relevance", np.float32),
        ("truth", np.float32),
        ("estimated", np.bool_),  # the two figures before this are set
        ("spanned", np.bool_),  # the two times are
    ],
    align=True,
)
"""By claim: the sums of its own posts that have left the window, and its estimates when they last did."""

PAST_STEP = np.dtype(
    [("time_ms", np.int64), ("claim", np.int32), ("posts", np.int32), ("denials", np.int32)], align=True
)
"""The posts of one step of a claim's timeline that have left the window."""

PULSE_MINUTES = 32
PULSE = np.dtype(
    [("quiet_until_ms", np.int64), ("minute", np.int16, PULSE_MINUTES), ("posts", np.uint16, PULSE_MINUTES)]
)
"""By claim: its posts in each of its latest minutes."""

SURGE = np.dtype([("start_ms", np.int64), ("claim", np.int32), ("posts", np.int32), ("before", np.int32)], align=True)

COUNTS = np.dtype(
    [
        *((table, np.int64) for table in ("posts", "wordings", "claims", "sources", "surges")),  # rows in use
        ("serial", np.int64),  # rows of posts ever added
        ("noted", np.int64),  # entries of `Tables.noted` in use
        ("clock_ms", np.int64),
        ("dated_ms", np.int64),  # the date of the last dated post, which stands in for the clock until there is one
        ("horizon_ms", np.int64),  # these four belong to `models.window.expiry`
        ("next_horizon_ms", np.int64),
        ("confirmations", np.int64),
        ("expired_serial", np.int64),
        ("window_ms", np.int64),
        ("window_posts", np.int64),
        ("theme_key", np.uint64),
    ]
)


class Tables(NamedTuple):
    """A window as kernels see it. The arrays have room to spare beyond `counts`."""

    counts: Array  # COUNTS, one row
    posts: Array
    links: Array
    wordings: Array
    claims: Array
    centroids: Array  # `models.matching.statements.STATEMENT` by claim
    pulses: Array
    surges: Array
    sources: Array
    post_rows: Array  # KeyTable slots: a key to its latest row
    wording_rows: Array
    source_rows: Array
    orphans: Array  # the key of a parent that is awaited, to the last row that awaits it
    noted: Array  # the rows whose assignments are new or have changed


class Moment(NamedTuple):
    """A post's time, and how far the window reaches from it."""

    time_ms: int
    earliest_ms: int
    latest_ms: int
    earliest_serial: int


@leaf
def is_open(claim: Any, moment: Moment) -> Any:
    """Whether a post at that moment may join it."""
    return (
        claim["merged_into"] < 0
        and (claim["last_ms"] >= moment.earliest_ms or claim["last_ms"] == UNDATED)
        and claim["first_ms"] <= moment.latest_ms
        and claim["last_serial"] >= moment.earliest_serial
        and not claim["closed"]
    )


@leaf
def survivor(claims: Array, claim: int) -> int:
    while claims[claim]["merged_into"] >= 0:
        claim = claims[claim]["merged_into"]
    return claim


def survivors(claims: Array) -> Array:
    """The `survivor` of every claim, and -1 in one more place, so that it maps -1 to -1."""
    found = np.append(claims["merged_into"], -1)
    found[:-1] = np.where(found[:-1] >= 0, found[:-1], np.arange(len(claims)))
    while not np.array_equal(higher := found[found], found):
        found = higher
    return found.astype(np.int32)


@leaf
def earlier(a_ms: int, b_ms: int) -> int:
    """The earlier of two times, either of which may be `UNDATED`."""
    return max(a_ms, b_ms) if UNDATED in (a_ms, b_ms) else min(a_ms, b_ms)


@leaf
def note(tables: Tables, row: int) -> None:
    """Have the row's assignment published."""
    if tables.links[row]["noted"] < 0:
        tables.links[row]["noted"] = tables.counts[0]["noted"]
        tables.noted[tables.counts[0]["noted"]] = row
        tables.counts[0]["noted"] += 1


def rows_of(claims: Array, keys: Array) -> Array:
    """The row of each key, or -1. It looks at every claim."""
    rows = np.flatnonzero(KeyTable(keys).rows(claims["key"]) >= 0) if len(keys) else np.zeros(0, np.int64)
    return KeyTable(claims["key"][rows], rows).rows(keys)


def story_keys(claims: Array) -> Array:
    return np.where(claims["story"], claims["story"], claims["key"])


def tags(posts: Array) -> Array:
    """For each post a number, never 0, that changes when it is edited."""
    return np.asarray((posts["key"].astype(np.uint32) + posts["version"]) | 1)


def new_numbers(kept: Array, size: int) -> Array:
    """Old row numbers to new ones; -1 for a freed row, and for -1."""
    numbers = np.full(size + 1, -1, np.int32)
    numbers[kept] = np.arange(len(kept))
    return numbers
