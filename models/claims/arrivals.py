"""A batch, read into the rows that admission takes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from claimstream.models.batch import UNDATED, Batch, Replaced
from claimstream.models.compiled import Array
from claimstream.models.evidence import Role
from claimstream.models.keys import NO_KEY
from claimstream.models.stance.model import StanceModel
from claimstream.models.stance.roles import Stances, read_roles
from claimstream.models.statements.checkable import checkable
from claimstream.models.text.tokens import Tokens
from claimstream.models.threads.withdrawals import Screened
from claimstream.models.trust import platform_codes, source_handles
from claimstream.models.truth.standing import standing
from claimstream.models.window.strings import StringColumn
from claimstream.models.window.window import Window

LONGEST_TEXT = 2000
"""The characters that are kept and shown of a post, which keeps a claim far below Kafka's limit on a record."""

ARRIVAL = np.dtype(
    [
        ("key", np.uint64),
        ("author", np.uint64),
        ("parent_key", np.uint64),
        ("original_author", np.uint64),
        ("date_ms", np.int64),
        ("edited_ms", np.int64),
        ("clock_ms", np.int64),
        ("version", np.uint32),
        ("revision", np.uint32),  # the least that its assignment may have
        ("cues", np.uint32),
        ("standing", np.float32),
        ("checkable", np.uint8),
        ("own_role", np.int8),
        ("reply_role", np.int8),
        ("news", np.bool_),  # these three are `Screened`
        ("replaced", np.bool_),
        ("original_gone", np.bool_),
        ("repost", np.bool_),
        ("deleted", np.bool_),
        ("outside", np.bool_),  # an edit that does not belong to the theme: it only withdraws its earlier versions
        ("keyword", np.bool_),
    ],
    align=True,
)


class Arrivals(NamedTuple):
    posts: Array  # ARRIVAL
    replaced: Replaced
    tokens: Tokens


def in_255ths(probabilities: Array) -> Array:
    """As POST's `checkable`. A half stays a half or more, and 0 is kept for a post that was not judged."""
    return np.asarray(np.ceil(probabilities * 255).clip(1), np.uint8)


def read_arrivals(
    batch: Batch, dates: Array, clock: Array, screened: Screened, keyword: Sequence[int], stance: StanceModel
) -> Arrivals:
    """`keyword` are the positions of the posts that have one of the theme's keywords."""
    rows, (texts, tokens, which) = np.zeros(len(batch), ARRIVAL), batch.texts
    stances = Stances(*(column[which] for column in read_roles(tokens, stance)))
    rows["key"], rows["author"], rows["original_author"] = batch.keys, batch.authors, batch.original_authors
    rows["parent_key"] = np.where(batch.parents == batch.keys, 0, batch.parents)
    rows["date_ms"], rows["edited_ms"], rows["clock_ms"] = dates, batch.edited_ms, clock
    rows["version"] = np.where(batch.edited_ms == UNDATED, 0, batch.edited_ms // 1000 % 2**32)
    rows["own_role"], rows["reply_role"], rows["cues"] = stances.own, stances.reply, stances.cues
    rows["repost"], rows["deleted"], rows["keyword"][list(keyword)] = batch.is_repost, batch.deleted, True
    rows["standing"] = standing(batch.profiles, np.maximum(dates, clock))
    # Most replies state nothing, and they seldom start a claim.
    stating = np.flatnonzero((stances.own == Role.ASSERTS) | (batch.parents == NO_KEY) | batch.is_repost)
    judged, places = np.unique(which[stating], return_inverse=True)
    rows["checkable"][stating] = in_255ths(checkable(list(map(texts.__getitem__, judged.tolist()))))[places]
    for name, column in screened._asdict().items():
        rows[name] = column
    return Arrivals(rows, batch.replaced, batch.tokens)


def store_strings(window: Window, batch: Batch) -> None:
    """Give the rows that admission has just added their ids, texts and names."""
    strings, first_source = window.strings, len(window.strings["source_ids"])
    rows = window["posts"][len(strings["post_ids"]) :]
    origins = window.tables().links["arrival"][len(strings["post_ids"]) :][: len(rows)]
    posts = list(map(batch.posts.__getitem__, origins.tolist()))
    ids, texts = [post.id for post in posts], [post.text[:LONGEST_TEXT] for post in posts]
    for i in np.flatnonzero(~rows["has_text"]).tolist():
        texts[i] = ""
    # An original's row may have been marked as seen since, so it is known by its key.
    originals = rows["key"] != batch.keys[origins]
    for i in np.flatnonzero(originals).tolist():
        ids[i] = posts[i].repost_of or ""
    strings["post_ids"].extend(StringColumn.of(ids))
    strings["texts"].extend(StringColumn.of(texts))

    numbers, firsts = np.unique(rows["source"], return_index=True)
    firsts = firsts[numbers >= first_source]
    posts = list(map(posts.__getitem__, firsts.tolist()))
    ids, names = [post.author_id or "" for post in posts], [post.author_name or "" for post in posts]
    for i in np.flatnonzero(originals[firsts]).tolist():
        ids[i], names[i] = posts[i].original_author_id or "", posts[i].original_author_name or ""
    strings["source_ids"].extend(StringColumn.of(ids))
    strings["source_names"].extend(StringColumn.of(names))
    sources = window["sources"][first_source:]
    sources["handle"] = source_handles([post.platform for post in posts], names)
    sources["platform"] = platform_codes(posts)
