"""The few ways in which posts and claims come together. Admission and revisions both work through these."""

from typing import Any

from claimstream.models.claims.surges import add_pulse
from claimstream.models.compiled import Array, leaf
from claimstream.models.keys import NO_KEY, find, put
from claimstream.models.matching.index import post_claim
from claimstream.models.matching.statements import add_statement
from claimstream.models.stance.towards import role_of
from claimstream.models.threads.parents import adopt_orphans, next_in_thread
from claimstream.models.window.tables import NO_ROLE, Fate, Tables, earlier, note, survivor


@leaf
def found_claim(tables: Tables, postings: Array, key: Any, statement: Any, time_ms: int) -> int:
    counts = tables.counts[0]
    row = counts["claims"]
    counts["claims"] += 1
    claim = tables.claims[row]
    claim["key"] = key
    claim["merged_into"] = claim["rival"] = claim["opponent"] = claim["anchor"] = -1
    claim["first_ms"] = claim["last_ms"] = time_ms
    add_statement(tables.centroids[row], statement)
    post_claim(postings, statement, row)
    return int(row)


@leaf
def add_wording(tables: Tables, fingerprint: Any, source_key: Any, claim: int, likeness: float) -> int:
    counts = tables.counts[0]
    row = counts["wordings"]
    counts["wordings"] += 1
    wording = tables.wordings[row]
    wording["fingerprint"], wording["source_key"], wording["set_role"] = fingerprint, source_key, NO_ROLE
    wording["claim"], wording["likeness"] = claim, likeness
    if fingerprint != NO_KEY:
        earlier_use = find(tables.wording_rows, fingerprint)
        if earlier_use >= 0:  # or it would come back when this one is freed
            tables.wordings[earlier_use]["fingerprint"] = NO_KEY
        put(tables.wording_rows, fingerprint, row)
    return int(row)


@leaf
def widen(claim: Any, first_ms: int, last_ms: int, serial: int) -> None:
    claim["first_ms"], claim["last_ms"] = earlier(claim["first_ms"], first_ms), max(claim["last_ms"], last_ms)
    claim["last_serial"] = max(claim["last_serial"], serial)


@leaf
def merge(tables: Tables, postings: Array, row: int, into: int) -> None:
    """Both are survivors. The merged claim keeps its own rows and sums, so that the merge can be undone."""
    dropped, kept = tables.claims[row], tables.claims[into]
    dropped["merged_into"] = into
    add_statement(tables.centroids[into], tables.centroids[row])
    post_claim(postings, tables.centroids[row], into)
    add_pulse(tables.pulses[into], tables.pulses[row])
    widen(kept, dropped["first_ms"], dropped["last_ms"], dropped["last_serial"])
    kept["size"] += dropped["size"]


@leaf
def derived_role(tables: Tables, row: int) -> int:
    post = tables.posts[row]
    parent_role = tables.posts[post["parent"]]["role"] if post["parent"] >= 0 else NO_ROLE
    return role_of(post, tables.wordings[post["wording"]], parent_role)


@leaf
def assign(tables: Tables, row: int) -> None:
    """Put a post in its wording's claim."""
    post = tables.posts[row]
    post["claim"] = survivor(tables.claims, tables.wordings[post["wording"]]["claim"])
    claim = tables.claims[post["claim"]]
    claim["size"] += not post["unseen"]
    widen(claim, post["time_ms"], post["time_ms"], tables.counts[0]["serial"] - 1)


@leaf
def reassign(tables: Tables, top: int) -> None:
    """Bring a post that has a wording, and all that follows it, into line with what they point to."""
    row = top
    while row >= 0:
        post = tables.posts[row]
        if post["parent"] >= 0:
            post["wording"] = tables.posts[post["parent"]]["wording"]
        role, claim = derived_role(tables, row), survivor(tables.claims, tables.wordings[post["wording"]]["claim"])
        moved = post["claim"] < 0 or survivor(tables.claims, post["claim"]) != claim
        if moved:
            assign(tables, row)
        if (moved or role != post["role"]) and post["fate"] == Fate.ASSIGNED.value:
            post["revision"] += 1
            note(tables, row)
        post["role"] = role
        adopt_orphans(tables, row)
        row = next_in_thread(tables, row, top)
