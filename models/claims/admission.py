"""The kernel that takes posts into the window, one after another.

It only composes the parts: threads say whether a post is new and what it follows, the matcher finds the claim of one
that follows nothing, and stance gives its role. What it decides depends on the posts, their order and the clock alone.
"""

from typing import Any, NamedTuple

import numpy as np

from claimstream.models.batch import UNDATED
from claimstream.models.claims.arrivals import Arrivals
from claimstream.models.claims.membership import add_wording, assign, derived_role, found_claim, merge, reassign, widen
from claimstream.models.claims.surges import count_post
from claimstream.models.compiled import Array, leaf
from claimstream.models.evidence import Role
from claimstream.models.keys import NO_KEY, combine, find, put
from claimstream.models.matching.copies import fingerprint
from claimstream.models.matching.lexicon import Lexicon
from claimstream.models.matching.matcher import is_copy, match
from claimstream.models.matching.statements import affirm, read_statement
from claimstream.models.stance.towards import compare_reply, read_reply, says_more, takes_side
from claimstream.models.text.tokens import Kind
from claimstream.models.threads.parents import adopt_orphans, await_parent, follow
from claimstream.models.threads.removal import remove_account, remove_post, remove_row, seen_row
from claimstream.models.window import expiry
from claimstream.models.window.tables import NO_ROLE, Authority, Fate, Moment, Tables, is_open, note, survivor
from claimstream.models.window.window import index_post

_FOUNDER_LIKENESS = 0.5


class Parts(NamedTuple):
    """What reads a text."""

    matcher: Any  # a `Matcher`
    lexicon: Lexicon
    statement: Array  # scratch: one STATEMENT


@leaf
def _source_key(author: Any, key: Any) -> Any:
    """A post with no author is its own source."""
    return author if author != NO_KEY else combine(key, key)


@leaf
def _add_row(tables: Tables, batch: Arrivals, i: int, key: Any, author: Any, time_ms: int) -> int:
    counts, arrival = tables.counts[0], batch.posts[i]
    source = find(tables.source_rows, _source_key(author, key))
    if source < 0:
        source = counts["sources"]
        counts["sources"] += 1
        new = tables.sources[source]
        new["key"], new["anonymous"], new["latest"] = _source_key(author, key), author == NO_KEY, -1
        put(tables.source_rows, new["key"], source)
    tables.sources[source]["taken_down"] = False

    row = counts["posts"]
    counts["posts"] += 1
    counts["serial"] += 1
    tables.links[row]["arrival"] = i
    post = tables.posts[row]
    post["key"], post["source"], post["time_ms"] = key, source, time_ms
    post["parent"] = post["wording"] = post["claim"] = -1
    post["cues"], post["standing"], post["keyword"] = arrival["cues"], arrival["standing"], arrival["keyword"]
    post["checkable"] = arrival["checkable"]
    post["own_role"], post["set_role"], post["credibility"] = arrival["own_role"], NO_ROLE, np.nan
    for t in range(batch.tokens.offsets[i], batch.tokens.offsets[i + 1]):
        post["hashtag"] |= batch.tokens.kind[t] == Kind.HASHTAG
    index_post(tables, row)
    return int(row)


@leaf
def _is_in_open_claim(tables: Tables, claim: int, moment: Moment) -> bool:
    return claim >= 0 and bool(is_open(tables.claims[survivor(tables.claims, claim)], moment))


@leaf
def _merge_converged(tables: Tables, postings: Array, one: int, other: int) -> int:
    """The smaller goes into the larger, unless one is judged or kept apart. Returns the claim that stands for `one`."""
    a, b = tables.claims[one], tables.claims[other]
    if a["judged"] or b["judged"] or max(a["merge_authority"], b["merge_authority"]) > Authority.ENGINE.value:
        return one
    keep, drop = (one, other) if (a["size"], other) > (b["size"], one) else (other, one)
    merge(tables, postings, drop, keep)
    return keep


@leaf
def _find_wording(tables: Tables, parts: Parts, batch: Arrivals, i: int, source_key: Any, moment: Moment) -> int:
    """The wording of a text, matched to a claim if it is new; -1 if it has no words to go by."""
    arrival, statement, postings = batch.posts[i], parts.statement[0], parts.matcher.terms.postings
    words, statement["size"] = fingerprint(batch.tokens, i), 0
    wording = int(find(tables.wording_rows, words))
    if wording >= 0 and _is_in_open_claim(tables, tables.wordings[wording]["claim"], moment):
        return wording
    read_statement(batch.tokens, i, parts.lexicon, statement)
    if not statement["size"]:
        return -1
    if arrival["own_role"] == Role.DENIES.value:
        affirm(statement)
    found = match(parts.matcher, tables.claims, tables.centroids, statement, moment)
    claim, likeness = found.claim, found.likeness
    if claim < 0:
        key = combine(tables.counts[0]["theme_key"], arrival["key"] + arrival["version"])
        claim, likeness = found_claim(tables, postings, key, statement, moment.time_ms), _FOUNDER_LIKENESS
    elif found.converged >= 0:
        claim = _merge_converged(tables, postings, claim, found.converged)
    if found.rival >= 0:
        tables.claims[claim]["rival"], tables.claims[found.rival]["rival"] = found.rival, claim
    wording = add_wording(tables, words, source_key, claim, likeness)
    tables.wordings[wording]["opposed"] = found.opposed
    return wording


@leaf
def _place(tables: Tables, parts: Parts, batch: Arrivals, i: int, row: int) -> None:
    """Give a row that has its wording its claim and role, as an echo if the words are not its author's own."""
    post, statement = tables.posts[row], parts.statement[0]
    wording, source_key = tables.wordings[post["wording"]], tables.sources[post["source"]]["key"]
    assign(tables, row)
    if not (post["repost"] and post["follows"]):
        role, post["has_text"] = derived_role(tables, row), True
        side = combine(tables.claims[post["claim"]]["key"], role) if takes_side(role) else NO_KEY
        reused = not post["follows"] and (wording["echo"] or wording["source_key"] != source_key)
        fresh = statement["size"] > 0
        if batch.posts[i]["repost"]:
            statement["size"] = 0
        post["echo"] = is_copy(parts.matcher, batch.tokens, i, side, source_key, reused, statement)
        wording["echo"] |= fresh and post["echo"]
    post["echo"] |= post["repost"]
    post["role"] = derived_role(tables, row)
    if not post["unseen"] and post["time_ms"] != UNDATED:
        count_post(tables, post["claim"], post["time_ms"])
    if adopt_orphans(tables, row):
        reassign(tables, row)


@leaf
def _add_original(tables: Tables, parts: Parts, batch: Arrivals, i: int, moment: Moment) -> int:
    """Add the post whose text a repost carries. Returns its row, or -1 if it has no words."""
    key, author = batch.posts[i]["parent_key"], batch.posts[i]["original_author"]
    wording = _find_wording(tables, parts, batch, i, _source_key(author, key), moment)
    if wording < 0:
        return -1
    row = _add_row(tables, batch, i, key, author, moment.time_ms)
    tables.posts[row]["wording"], tables.posts[row]["unseen"] = wording, True
    _place(tables, parts, batch, i, row)
    return row


@leaf
def _add_post(tables: Tables, batch: Arrivals, i: int, time_ms: int) -> int:
    arrival, known = batch.posts[i], seen_row(tables, batch.posts[i]["key"])
    row = _add_row(tables, batch, i, arrival["key"], arrival["author"], time_ms)
    post = tables.posts[row]
    post["parent_key"], post["repost"], post["version"] = arrival["parent_key"], arrival["repost"], arrival["version"]
    post["dated"], post["revision"] = UNDATED != time_ms == arrival["date_ms"], arrival["revision"]
    read_reply(post, arrival["reply_role"])
    if known >= 0 and tables.posts[known]["version"] == post["version"]:  # it was late, and has its score
        post["credibility"] = tables.posts[known]["credibility"]
        for k in range(len(post["reasons"])):
            post["reasons"][k] = tables.posts[known]["reasons"][k]
    note(tables, row)
    return row


@leaf
def _thread_or_match(tables: Tables, parts: Parts, batch: Arrivals, i: int, moment: Moment) -> None:
    arrival, statement = batch.posts[i], parts.statement[0]
    parent = int(find(tables.post_rows, arrival["parent_key"]))
    missing = arrival["parent_key"] != NO_KEY and (parent < 0 or tables.posts[parent]["claim"] < 0)
    if parent >= 0 and not _is_in_open_claim(tables, tables.posts[parent]["claim"], moment):
        parent = -1
    has_original = arrival["repost"] and arrival["parent_key"] != NO_KEY
    if parent < 0 and has_original and not arrival["original_gone"]:
        parent = _add_original(tables, parts, batch, i, moment)
    row = _add_post(tables, batch, i, moment.time_ms)
    post = tables.posts[row]
    if parent >= 0:
        follow(tables, row, parent)
        if not post["repost"] and says_more(post, arrival["reply_role"]):
            read_statement(batch.tokens, i, parts.lexicon, statement)
            centroid = tables.centroids[survivor(tables.claims, tables.posts[parent]["claim"])]
            compare_reply(post, arrival["reply_role"], statement, centroid)
        statement["size"] = 0
    else:
        if missing:
            await_parent(tables, row)
        if not has_original:
            post["wording"] = _find_wording(tables, parts, batch, i, tables.sources[post["source"]]["key"], moment)
    if post["wording"] >= 0:
        _place(tables, parts, batch, i, row)
    else:
        post["fate"] = Fate.NO_ORIGINAL.value if post["repost"] else Fate.NO_WORDS.value
        post["has_text"], post["echo"] = not post["repost"], post["repost"]


@leaf
def _reveal(tables: Tables, row: int, arrival: Any) -> None:
    """The original of earlier reposts has come."""
    post = tables.posts[row]
    post["unseen"], post["revision"] = False, arrival["revision"]
    if arrival["date_ms"] != UNDATED:
        post["time_ms"], post["dated"] = arrival["date_ms"], True
    claim = tables.claims[survivor(tables.claims, post["claim"])]
    claim["size"] += 1
    widen(claim, post["time_ms"], post["time_ms"], 0)
    note(tables, row)


@leaf
def _start_clock(tables: Tables, clock_ms: int) -> None:
    """Undated posts that came before there was a clock take its first reading."""
    for row in range(tables.counts[0]["posts"]):
        post = tables.posts[row]
        if post["time_ms"] == UNDATED:
            post["time_ms"] = clock_ms
            if post["claim"] >= 0:
                widen(tables.claims[survivor(tables.claims, post["claim"])], clock_ms, clock_ms, 0)


@leaf
def _time_of(counts: Any, arrival: Any) -> int:
    """A post with no date takes the clock's time, and an edit of one that is too old takes its own."""
    if arrival["date_ms"] == UNDATED:
        return int(counts["dated_ms"] if counts["clock_ms"] == UNDATED else counts["clock_ms"])
    counts["dated_ms"] = arrival["date_ms"]
    if arrival["date_ms"] < counts["clock_ms"] - counts["window_ms"] <= arrival["edited_ms"]:
        return int(min(arrival["edited_ms"], counts["clock_ms"]))
    return int(arrival["date_ms"])


@leaf
def _admit_post(tables: Tables, parts: Parts, batch: Arrivals, i: int) -> bool:
    """Returns False, having changed nothing else, if the post has made the clock fall."""
    counts, arrival = tables.counts[0], batch.posts[i]
    key, stamp_ms, window_ms = arrival["key"], arrival["clock_ms"], counts["window_ms"]
    known = seen_row(tables, key)
    repeated = known >= 0 and arrival["version"] <= tables.posts[known]["version"]
    if repeated and (tables.posts[known]["fate"] != Fate.LATE.value or arrival["date_ms"] < stamp_ms - window_ms):
        return True
    if stamp_ms > counts["clock_ms"]:
        if counts["clock_ms"] == UNDATED:
            _start_clock(tables, stamp_ms)
        expiry.raise_clock(counts, stamp_ms)
    time_ms, horizon_ms = _time_of(counts, arrival), counts["clock_ms"] - window_ms
    if stamp_ms - window_ms <= time_ms < horizon_ms:  # whoever stamped it has seen more of the stream
        expiry.lower_clock(counts, time_ms if stamp_ms == UNDATED else stamp_ms)
        return False

    for k in range(batch.replaced.ends[i], batch.replaced.ends[i + 1]):
        remove_post(tables, batch.replaced.keys[k], Fate.REPLACED.value)
    if arrival["version"]:
        remove_post(tables, key, Fate.DELETED.value if arrival["outside"] else Fate.EDITED.value)
    elif repeated:
        remove_row(tables, known, Fate.EDITED.value)
    if arrival["outside"]:
        return True
    if known >= 0:
        arrival["revision"] = tables.posts[known]["revision"]

    latest = int(find(tables.post_rows, key))
    if latest >= 0 and tables.posts[latest]["unseen"] and tables.posts[latest]["fate"] == Fate.ASSIGNED.value:
        _reveal(tables, latest, arrival)
    elif arrival["replaced"] or time_ms < horizon_ms:
        post = tables.posts[_add_post(tables, batch, i, time_ms)]
        post["fate"] = Fate.REPLACED.value if arrival["replaced"] else Fate.LATE.value
    else:
        latest_ms = time_ms + window_ms if time_ms != UNDATED else -UNDATED
        earliest_ms, earliest_serial = max(time_ms - window_ms, horizon_ms), counts["serial"] - counts["window_posts"]
        _thread_or_match(tables, parts, batch, i, Moment(time_ms, earliest_ms, latest_ms, earliest_serial))
    expiry.confirm(counts, 1)
    return True


@leaf
def admit(tables: Tables, parts: Parts, batch: Arrivals, start: int) -> int:
    """Take in the arrivals from `start` on. Returns where it stopped: early if an expiry is due or the clock fell."""
    for i in range(start, len(batch.posts)):
        arrival = batch.posts[i]
        if expiry.is_due(tables.counts[0]):
            return i
        if not arrival["news"]:
            continue
        if not arrival["deleted"]:
            if not _admit_post(tables, parts, batch, i):
                return i
        elif arrival["key"] != NO_KEY:
            remove_post(tables, arrival["key"], Fate.DELETED.value)
        else:
            remove_account(tables, arrival["author"], arrival["edited_ms"])
    return len(batch.posts)
