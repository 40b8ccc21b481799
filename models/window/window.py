"""One theme's window: the arrays that the kernels work on, and their growth, freeing and checkpoints."""

from typing import NamedTuple

import numpy as np

from claimstream.models.batch import UNDATED
from claimstream.models.compiled import Array, State, converted, grown, leaf, prefixed, under
from claimstream.models.keys import NO_KEY, KeyTable, Strings, find, put
from claimstream.models.matching.statements import STATEMENT
from claimstream.models.window import expiry
from claimstream.models.window.strings import StringColumn
from claimstream.models.window.tables import (
    CLAIM,
    COUNTS,
    LINKS,
    PAST,
    PAST_STEP,
    POST,
    PULSE,
    SOURCE,
    SURGE,
    WORDING,
    Fate,
    Tables,
    new_numbers,
    rows_of,
)

_ARRAYS = {  # each with the count that says how many of its rows are in use
    "posts": (POST, "posts"),
    "wordings": (WORDING, "wordings"),
    "claims": (CLAIM, "claims"),
    "centroids": (STATEMENT, "claims"),
    "pulses": (PULSE, "claims"),
    "past": (PAST, "claims"),
    "sources": (SOURCE, "sources"),
    "surges": (SURGE, "surges"),
}
_STRINGS = {"post_ids": "posts", "texts": "posts", "source_ids": "sources", "source_names": "sources"}
_POINTERS = {
    ("posts", "parent"): "posts",
    ("posts", "wording"): "wordings",
    ("posts", "claim"): "claims",
    ("posts", "source"): "sources",
    ("wordings", "claim"): "claims",
    ("claims", "merged_into"): "claims",
    ("claims", "rival"): "claims",
    ("claims", "opponent"): "claims",
    ("claims", "anchor"): "posts",
    ("surges", "claim"): "claims",
}


class Kept(NamedTuple):
    """The former numbers of the rows that stay."""

    posts: Array
    wordings: Array
    claims: Array
    sources: Array
    surges: Array


@leaf
def index_post(tables: Tables, row: int) -> None:
    """Make the row the latest under its key and its source."""
    post, links = tables.posts[row], tables.links[row]
    if post["key"] != NO_KEY:
        links["same_key"] = find(tables.post_rows, post["key"])
        put(tables.post_rows, post["key"], row)
    if post["source"] >= 0:
        source = tables.sources[post["source"]]
        links["same_source"], source["latest"] = source["latest"], row


@leaf
def link_post(tables: Tables, row: int) -> None:
    """List the row under its parent, or under the key of the parent that it awaits."""
    post, links = tables.posts[row], tables.links
    if post["parent"] >= 0:
        links[row]["sibling"], links[post["parent"]]["child"] = links[post["parent"]]["child"], row
    elif post["awaits"]:
        links[row]["sibling"] = find(tables.orphans, post["parent_key"])
        put(tables.orphans, post["parent_key"], row)


@leaf
def _index_posts(tables: Tables) -> None:
    for row in range(tables.counts[0]["posts"]):
        index_post(tables, row)
        link_post(tables, row)


class Window:
    """`window["posts"]` and so on are views of the rows in use.

    Rows keep their places until `keep`, so a refresh on another thread can refer to them by number.
    """

    _links: Array
    _noted: Array

    def __init__(self, theme: str, window_ms: int, window_posts: int) -> None:
        self._counts = np.zeros(1, COUNTS)
        self.counts = self._counts[0]
        self.counts["theme_key"] = Strings([theme]).keys[0]
        self.counts["clock_ms"] = self.counts["dated_ms"] = self.counts["horizon_ms"] = UNDATED
        self.counts["window_ms"], self.counts["window_posts"] = window_ms, window_posts
        self._arrays = {name: np.zeros(0, dtype) for name, (dtype, _) in _ARRAYS.items()}
        self.strings = {name: StringColumn() for name in _STRINGS}
        self.past_steps = np.zeros(0, PAST_STEP)
        self.index()

    def __getitem__(self, name: str) -> Array:
        return self._arrays[name][: self.counts[_ARRAYS[name][1]]]

    def tables(self, arrivals: int = 0) -> Tables:
        """With room for all that so many posts can add. It is good until the next call."""
        rows = 2 * arrivals  # a post, and the unseen original that it reposts
        for name, (_, count) in _ARRAYS.items():
            more = rows if count in ("posts", "sources") else arrivals
            self._arrays[name] = grown(self._arrays[name], self.counts[count] + more)
        arrays, linked = self._arrays, len(self._links)
        if linked < (needed := self.counts["posts"] + rows):
            self._links, self._noted = grown(self._links, needed), grown(self._noted, needed)
            self._links[linked:].view(np.int32)[:] = -1
        for table in self._lookups:
            table.reserve(rows)
        named = (arrays[name] for name in ("wordings", "claims", "centroids", "pulses", "surges", "sources"))
        slots = (table.slots for table in self._lookups)
        return Tables._make((self._counts, arrays["posts"], self._links, *named, *slots, self._noted))

    def post_rows(self, keys: Array) -> Array:
        """The latest row of each key, or -1."""
        return self._lookups[0].rows(keys)

    def source_rows(self, keys: Array) -> Array:
        return self._lookups[2].rows(keys)

    def claim_rows(self, keys: Array) -> Array:
        return rows_of(self["claims"], keys)

    def claim_row(self, key: int) -> int:
        return int(self.claim_rows(np.array([key], np.uint64))[0])

    def take_noted(self) -> Array:
        """The rows whose assignments are new or have changed since the last call."""
        rows = self._noted[: self.counts["noted"]].copy()
        self._links["noted"][rows], self.counts["noted"] = -1, 0
        return rows

    def erase_withdrawn(self) -> None:
        """No refresh may be reading meanwhile."""
        posts = self["posts"]
        rows = np.flatnonzero(posts["fate"] >= Fate.REPLACED)
        self.strings["texts"].erase(rows[posts["has_text"][rows]])
        posts["has_text"][rows] = False

    def keep(self, posts: Array, claims: Array) -> Kept:
        """Free all but these rows, which are ascending, and whatever they point to."""

        def named(column: str, table: str) -> Array:
            return np.flatnonzero(np.bincount(self["posts"][column][posts] + 1, minlength=len(self[table]) + 1)[1:])

        surges = np.flatnonzero(np.isin(self["surges"]["claim"], claims))
        kept = Kept(posts, named("wording", "wordings"), claims, named("source", "sources"), surges)
        numbers = {count: new_numbers(rows, self.counts[count]) for count, rows in kept._asdict().items()}
        for name, (_, count) in _ARRAYS.items():
            self._arrays[name] = self[name].take(getattr(kept, count))
        for count, rows in kept._asdict().items():
            self.counts[count] = len(rows)
        for (name, column), target in _POINTERS.items():
            self[name][column] = numbers[target][self[name][column]]
        self.past_steps["claim"] = numbers["claims"][self.past_steps["claim"]]
        self.past_steps = self.past_steps[self.past_steps["claim"] >= 0]
        self.strings = {name: self.strings[name].only(getattr(kept, count)) for name, count in _STRINGS.items()}
        self.index()
        return kept

    def index(self) -> None:
        """Make the lookups and links afresh. It forgets what was noted."""
        posts, orphans = KeyTable(), KeyTable()
        posts.reserve(len(self["posts"]))
        orphans.reserve(int(np.count_nonzero(self["posts"]["awaits"])))
        self._lookups = posts, KeyTable(self["wordings"]["fingerprint"]), KeyTable(self["sources"]["key"]), orphans
        self._links, self._noted = np.zeros(0, LINKS), np.zeros(0, np.int32)
        self["sources"]["latest"] = -1
        if len(self["posts"]):
            _index_posts(self.tables())

    def state(self) -> State:
        """Views of the live arrays."""
        state = {name: self[name] for name in _ARRAYS} | {"counts": self._counts, "past_steps": self.past_steps}
        for name, column in self.strings.items():
            state |= prefixed(f"{name}.", column.state())
        return state

    def restore(self, state: State) -> None:
        """Carry on from `state`, with this window's own length. A longer one does not reopen what had closed."""
        stored, limits = converted(state["counts"], COUNTS)[0], self.counts[["window_ms", "window_posts"]].item()
        self._counts[0] = stored
        self.counts["window_ms"], self.counts["window_posts"] = limits
        # A stored type has lost its mark of being aligned, for which Numba would compile every kernel again.
        self._arrays = {name: converted(state[name], dtype) for name, (dtype, _) in _ARRAYS.items()}
        self.past_steps = state["past_steps"].astype(PAST_STEP)
        self.strings = {
            name: StringColumn(**{part: array.copy() for part, array in under(state, f"{name}.").items()})
            for name in _STRINGS
        }
        if limits != (stored["window_ms"], stored["window_posts"]):
            horizon_ms = stored["clock_ms"] - stored["window_ms"]
            self["claims"]["closed"] = expiry.past_claims(self["claims"], stored, horizon_ms)
            expiry.lower_clock(self.counts, self.counts["clock_ms"])
        self.index()
