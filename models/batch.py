"""Posts as columns: the unit of work of every model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec.structs import astuple

from claimstream.models.compiled import Array
from claimstream.models.keys import Strings
from claimstream.models.post import Post, Profile
from claimstream.models.text.tokens import Tokens, tokenise

UNDATED = -(2**62)
"""The time of a post that has none, and the clock before it is set. Earlier than any real time."""

PROFILE_FIELDS = Profile.__struct_fields__


class Replaced(NamedTuple):
    """Post i is an edit of the posts with `keys[ends[i] : ends[i + 1]]`."""

    ends: Array
    keys: Array


class Texts(NamedTuple):
    """The distinct texts of a batch, so that one which is reposted many times is read once."""

    strings: list[str]
    tokens: Tokens
    which: Array  # by post: the place of its text


class Batch:
    """Posts in stream order. Each column is computed once, when a model first asks for it."""

    def __init__(self, posts: Sequence[Post]) -> None:
        self.posts = posts
        self._origin: tuple[Batch, Array] | None = None  # a batch whose texts it shares, and its positions in that

    def __len__(self) -> int:
        return len(self.posts)

    def take(self, positions: Array) -> "Batch":
        """Some of the posts, in that order, with the plain columns and the tokens that are already computed."""
        if len(positions) == len(self) and (positions == np.arange(len(self))).all():
            return self
        part = Batch(list(map(self.posts.__getitem__, positions.tolist())))
        vars(part).update(
            {name: column[positions] for name, column in vars(self).items() if type(column) is np.ndarray}
        )
        if "texts" in vars(self) or 2 * len(part) > len(self):  # tokenising the rest too then costs little
            part._origin = self, positions
        return part

    @cached_property
    def ids(self) -> list[str]:
        return [post.id for post in self.posts]

    @cached_property
    def keys(self) -> Array:
        return Strings(self.ids).keys

    @cached_property
    def authors(self) -> Array:
        """Author keys; `NO_KEY` where the author is unknown."""
        return Strings([post.author_id or "" for post in self.posts]).keys

    @cached_property
    def parents(self) -> Array:
        """The key of what each post reposts, replies to or quotes; `NO_KEY` for none."""
        return Strings([(p.repost_of if p.is_repost else p.reply_to or p.quote_of) or "" for p in self.posts]).keys

    @cached_property
    def original_authors(self) -> Array:
        return Strings([post.original_author_id or "" for post in self.posts]).keys

    @cached_property
    def _edits(self) -> list[int]:
        return [i for i, post in enumerate(self.posts) if post.replaces or post.edited_ms]

    @cached_property
    def edited_ms(self) -> Array:
        times = np.full(len(self), UNDATED)
        times[self._edits] = [self.posts[i].edited_ms or UNDATED for i in self._edits]
        return times

    @cached_property
    def replaced_ids(self) -> dict[int, list[str]]:
        """By position, the earlier ids of the edits that have a new one."""
        posts = self.posts
        return {i: ids for i in self._edits if (ids := [id_ for id_ in posts[i].replaces if id_ != posts[i].id])}

    @cached_property
    def replaced(self) -> Replaced:
        counts = np.zeros(len(self) + 1, np.int64)
        counts[1:][list(self.replaced_ids)] = list(map(len, self.replaced_ids.values()))
        return Replaced(counts.cumsum(), Strings([id_ for ids in self.replaced_ids.values() for id_ in ids]).keys)

    @cached_property
    def created_ms(self) -> Array:
        return np.array([UNDATED if post.created_ms is None else post.created_ms for post in self.posts], np.int64)

    @cached_property
    def deleted(self) -> Array:
        return np.array([post.deleted for post in self.posts], np.bool_)

    @cached_property
    def is_repost(self) -> Array:
        return np.array([post.is_repost for post in self.posts], np.bool_)

    @cached_property
    def texts(self) -> Texts:
        if self._origin:
            whole, positions = self._origin
            strings, tokens, places = whole.texts
            used, which = np.unique(places[positions], return_inverse=True)
            return Texts(list(map(strings.__getitem__, used.tolist())), tokens.take(used), which)
        numbers: dict[str, int] = {}
        which = np.array([numbers.setdefault(post.text, len(numbers)) for post in self.posts], np.int64)
        return Texts(list(numbers), tokenise(list(numbers)), which)

    @cached_property
    def tokens(self) -> Tokens:
        """By post."""
        _, tokens, which = self.texts
        return tokens if (which == np.arange(len(which))).all() else tokens.take(which)

    @cached_property
    def profiles(self) -> Array:
        """The profile of whoever wrote the text (on a repost, the original's author), in `PROFILE_FIELDS` order.

        NaN is unknown. A repost with no text has its own author's.
        """
        writers = [p.original_profile if p.is_repost and p.text else p.profile for p in self.posts]
        known = np.fromiter(map(bool, writers), np.bool_, len(writers))
        values = np.fromiter(chain.from_iterable(map(astuple, filter(None, writers))), np.float64)
        matrix = np.full((len(writers), len(PROFILE_FIELDS)), np.nan)
        matrix[known] = values.reshape(-1, len(PROFILE_FIELDS))
        return matrix


@dataclass(frozen=True, slots=True)
class Scored:
    """What the claims side learns of the scores: one row a scored post."""

    keys: Array  # uint64, as `Batch.keys`
    credibility: Array  # float32
    reasons: Array  # uint8[n, 4]: codes for `models.credibility.reasons.phrases`; 0 is none
