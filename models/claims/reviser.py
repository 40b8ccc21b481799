"""Changing what the rows of a window point to. Corrections and the reader's answers both come down to these."""

from typing import Any

import numpy as np

from claimstream.models.batch import UNDATED
from claimstream.models.claims import membership
from claimstream.models.compiled import Array, leaf
from claimstream.models.evidence import Role
from claimstream.models.keys import NO_KEY, Strings, combine
from claimstream.models.matching.index import post_claim
from claimstream.models.matching.lexicon import lexicon
from claimstream.models.matching.matcher import Matcher, is_copy, match
from claimstream.models.matching.statements import (
    STATEMENT,
    add_statement,
    affirm,
    contradicts,
    read_statement,
    remove_statement,
)
from claimstream.models.text.tokens import Tokens, tokenise
from claimstream.models.window.tables import NO_ROLE, Authority, Moment, Tables, note, survivor, survivors
from claimstream.models.window.window import Window

NEW, BEST_OTHER = -1, -2
"""As the target of a move: a claim of its own, or whichever other claim the matcher finds, failing that its own."""


@leaf
def _reassign_all(tables: Tables, tops: Array) -> None:
    for top in tops:
        membership.reassign(tables, top)


@leaf
def _match_elsewhere(tables: Tables, matcher: Any, statement: Any, time_ms: int, shunned: int) -> tuple[int, bool]:
    counts, claim = tables.counts[0], tables.claims[shunned]
    latest_ms = time_ms + counts["window_ms"] if time_ms != UNDATED else -UNDATED
    moment = Moment(time_ms, time_ms - counts["window_ms"], latest_ms, counts["serial"] - counts["window_posts"])
    closed, claim["closed"] = claim["closed"], True
    found = match(matcher, tables.claims, tables.centroids, statement, moment)
    claim["closed"] = closed
    return found.claim, found.opposed


@leaf
def _review_copy(tables: Tables, matcher: Any, tokens: Tokens, row: int, no_statement: Array) -> None:
    """Whether words are a copy depends on the side that they take: a denial may restate what it denies."""
    post = tables.posts[row]
    wording = tables.wordings[post["wording"]]
    side = combine(tables.claims[survivor(tables.claims, wording["claim"])]["key"], wording["set_role"])
    wording["echo"] = is_copy(matcher, tokens, 0, side, wording["source_key"], False, no_statement[0])
    post["echo"] = wording["echo"] or post["repost"] or tables.sources[post["source"]]["key"] != wording["source_key"]


def _take_over(row: np.void, column: str, authority: Authority) -> bool:
    """Record the authority there, unless a higher one stands."""
    allowed = bool(authority >= row[column])
    row[column] = max(row[column], authority)
    return allowed


class Reviser:
    """Posts and claims go by their rows. Each method says whether it took effect. Call `finish` after the last."""

    def __init__(self, window: Window, matcher: Matcher) -> None:
        self.window, self._matcher, self._postings = window, matcher, matcher.terms.postings
        self.tables = window.tables()
        self._restated: list[int] = []  # wordings whose posts may have other roles now
        self._parted = False

    def survivor(self, claim: int) -> int:
        return claim if claim < 0 else survivor(self.tables.claims, int(claim))

    def original(self, row: int) -> int:
        """The post whose words these are."""
        while self.tables.posts[row]["repost"] and self.tables.posts[row]["parent"] >= 0:
            row = int(self.tables.posts[row]["parent"])
        return row

    def finish(self) -> None:
        """Assign again the posts whose wordings have changed, or are no longer in the claim that they name."""
        if not (self._restated or self._parted):
            return
        window, survivor = self.window, survivors(self.window["claims"])
        posts, claims = window["posts"], np.append(window["wordings"]["claim"], -1)
        stale = survivor[claims[posts["wording"]]] != survivor[posts["claim"]]
        rows = np.flatnonzero(stale | np.isin(posts["wording"], self._restated))
        _reassign_all(window.tables(), rows[~np.isin(posts["parent"][rows], rows)])

    def set_role(self, row: int, role: int, authority: Authority) -> bool:
        if not _take_over(self.tables.posts[row], "authority", authority):
            return False
        self.tables.posts[row]["set_role"] = role
        _reassign_all(self.tables, np.array([row]))
        return True

    def set_wording_role(self, row: int, role: int, authority: Authority) -> bool:
        """For every post with the words of this one, which starts a thread."""
        wording = int(self.tables.posts[row]["wording"])
        if not _take_over(self.tables.wordings[wording], "authority", authority):
            return False
        self.tables.wordings[wording]["set_role"] = role
        if role in (Role.ASSERTS, Role.DENIES):
            _review_copy(self.tables, self._matcher, self._tokens(row), row, np.zeros(1, STATEMENT))
        # The thread changes now, or a later revision of one of its posts would find the old wording.
        _reassign_all(self.tables, np.array([row]))
        self._restated.append(wording)
        return True

    def move(self, row: int, target: int, role: int, authority: Authority) -> bool:
        self.tables = tables = self.window.tables(1)
        row = self.original(row)
        post, statement = tables.posts[row], self._statement(row)
        claim = self.survivor(tables.wordings[post["wording"]]["claim"])
        if post["follows"]:
            if authority < post["authority"]:
                return False
            source_key = tables.sources[post["source"]]["key"] if post["source"] >= 0 else NO_KEY
            post["wording"] = membership.add_wording(tables, NO_KEY, source_key, claim, 0.5)
            post["parent"], post["follows"], post["set_role"] = -1, False, NO_ROLE
        elif authority < tables.wordings[post["wording"]]["authority"]:
            return False
        elif not (tables.wordings[post["wording"]]["opposed"] or tables.claims[claim]["judged"]):
            remove_statement(tables.centroids[claim], statement)

        opposed = False
        if target == BEST_OTHER:
            target, opposed = _match_elsewhere(tables, self._matcher, statement, post["time_ms"], claim)
        elif target >= 0:
            opposed = role == Role.DENIES or contradicts(statement, tables.centroids[target])
            if not (opposed or tables.claims[target]["judged"]):
                add_statement(tables.centroids[target], statement)
                post_claim(self._postings, statement, target)
        counts, wording = tables.counts[0], tables.wordings[post["wording"]]
        if target < 0:
            (key,) = Strings(
                ["/".join(map(str, (counts["theme_key"], post["key"], post["time_ms"], post["revision"])))]
            ).keys
            target = membership.found_claim(tables, self._postings, key, statement, post["time_ms"])
            tables.claims[target]["merge_authority"] = authority
        wording["claim"], wording["opposed"], wording["moved"] = target, opposed, True
        return self.set_wording_role(row, role, authority)

    def rejoin(self, row: int) -> bool:
        """Put a reply that was moved out of its thread back under its parent."""
        window, post = self.window, self.tables.posts[row]
        if (parent := int(window.post_rows(post["parent_key"][None])[0])) < 0:
            return False
        if self.tables.posts[parent]["wording"] < 0:
            return False
        post["parent"], post["follows"] = parent, True
        noted = window.take_noted()
        window.index()
        self.tables = window.tables()
        for again in noted.tolist():
            note(self.tables, again)
        _reassign_all(self.tables, np.array([row]))
        return True

    def _tokens(self, row: int) -> Tokens:
        return tokenise(self.window.strings["texts"].take(np.array([row])))

    def _statement(self, row: int) -> np.void:
        statement: np.void = np.zeros(1, STATEMENT)[0]
        read_statement(self._tokens(row), 0, lexicon(), statement)
        if self.tables.posts[row]["own_role"] == Role.DENIES:
            affirm(statement)
        return statement

    def merge(self, claim: int, into: int, authority: Authority) -> bool:
        """Both are survivors."""
        if claim == into or not _take_over(self.tables.claims[claim], "merge_authority", authority):
            return False
        membership.merge(self.tables, self._postings, claim, into)
        return True

    def unmerge(self, row: int, authority: Authority) -> bool:
        tables, claim, left = self.tables, self.tables.claims[row], self.survivor(row)
        if left == row or not _take_over(claim, "merge_authority", authority):
            return False
        claim["merged_into"] = -1
        self._parted = True
        tables.claims[left]["size"] -= claim["size"]
        remove_statement(tables.centroids[left], tables.centroids[row])
        post_claim(self._postings, tables.centroids[row], row)
        return True

    def supersede(self, claim: int, later: int) -> None:
        if claim != later:
            self.tables.claims[claim]["superseded_by"] = self.tables.claims[later]["key"]
