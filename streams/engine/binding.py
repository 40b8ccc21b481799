"""Binding verdicts to the words that they judged, and keeping claims to those words."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from claimstream.models.claims.gist import gists
from claimstream.models.claims.reviser import Reviser
from claimstream.models.claims.stating import stated_by
from claimstream.models.claims.survey import REPRESENTATIVE, Survey
from claimstream.models.compiled import Array
from claimstream.models.evidence import Role
from claimstream.models.keys import Strings
from claimstream.models.memory.rulings import wordings_of
from claimstream.models.window.tables import Authority, Fate, survivors, tags
from claimstream.streams.engine.annotations import words_of
from claimstream.streams.engine.ledger import Judgement, Pin, gist_of
from claimstream.streams.engine.notes import Words
from claimstream.streams.engine.theme_state import ThemeState
from claimstream.streams.records import Claim
from claimstream.streams.records.times import iso_times

_MOST_CANDIDATES = 2000  # of a claim's posts, among which the judged words are looked for


def merged_with(state: ThemeState, key: int) -> list[int]:
    """The keys of a claim and of those that are one with it. None if the theme does not have it."""
    claims = state.window["claims"]
    if (row := state.window.claim_row(key)) < 0:
        return state.closed.merged_with(key)
    survivor = survivors(claims)[:-1]
    return list(claims["key"][survivor == survivor[row]].tolist())


class Binder:
    """For one moment of a theme. Call `finish` last."""

    def __init__(self, state: ThemeState) -> None:
        self._state, self._window, self._texts = state, state.window, state.window.strings["texts"]

    @cached_property
    def _survey(self) -> Survey:
        return self._state.survey()

    def _words(self, claim: int) -> Words:
        return words_of(self._survey, self._texts, self._state.statements, np.array([claim]))[0]

    def bind(self, judgements: Sequence[Judgement], as_shown: bool = False) -> None:
        """Bind those whose claims the theme has. `as_shown` takes a verdict with no words to be on its survivor's."""
        keys = np.array([one.home for one in judgements], np.uint64)
        rows = self._window.claim_rows(keys)
        closed = self._state.closed.get(keys[rows < 0].tolist(), as_shown)
        for one, row in zip(judgements, rows.tolist(), strict=True):
            if row >= 0 or one.home in closed:
                if row >= 0:
                    one = self._bound_in_window(one, int(self._survey.survivor[row]) if as_shown else row)
                else:
                    one = _bound_to_record(one, closed[one.home].claim)
                self._state.ledger.update(replace(one, theme=self._state.theme.name))
                self._state.unsettled.add(one.home)

    def _candidates(self, claim: int) -> Array:
        """The places of the posts that could state a survivor."""
        places, posts = self._survey.places_of(claim), self._survey.posts
        places = places[posts["has_text"][places] & ~posts["follows"][places]]
        firsts = np.sort(np.unique(posts["wording"][places], return_index=True)[1])
        return np.asarray(places[firsts[:_MOST_CANDIDATES]])

    def _judged_place(self, one: Judgement, row: int) -> int:
        """That of the post that was judged, or -1."""
        survey, verdict, claim = self._survey, one.verdict, int(self._survey.survivor[row])
        if verdict.post_id:
            named = (survey.posts["key"] == Strings([verdict.post_id]).keys[0]) & survey.posts["has_text"]
            if named.any():
                return int(named.argmax())
        own = int(survey.exhibits[row, REPRESENTATIVE])
        if not verdict.text or one.holds_for(self._words(row).gist):
            return own
        places = self._candidates(claim)
        equal = (gist == one.gist for gist in gists(stated_by(survey, self._texts, places)))
        return next((place for place, found in zip(places.tolist(), equal, strict=True) if found), -1)

    def _bound_in_window(self, one: Judgement, row: int) -> Judgement:
        survey, strings, given = self._survey, self._window.strings, one.verdict
        claim, place = int(survey.survivor[row]), self._judged_place(one, row)
        reworded = self._state.statements.get(one.home)
        if place >= 0:
            post, at = survey.posts[place], survey.rows[[place]]
            (statement,) = stated_by(survey, self._texts, np.array([place]))
            verdict = replace(given, text=given.text or reworded or statement or None)
            if verdict.text and verdict.text == reworded:  # a person's own words outlast any post
                verdict = replace(verdict, post_id=None)
            else:
                verdict = replace(verdict, post_id=strings["post_ids"].take(at)[0])
                one = replace(one, author_id=strings["source_ids"].take(np.array([post["source"]]))[0] or None)
            one = replace(one, verdict=verdict, gist=gist_of(verdict.text))
            if verdict.text == reworded or one.holds_for(gists([statement])[0]):
                one = replace(one, pin=Pin(int(post["key"]), int(tags(survey.posts[[place]])[0]), one.gist))
        if one.verdict.post_id and given.post_id and self._is_deleted(given.post_id):
            one = replace(one, verdict=replace(given, text=None), author_id=None)
        wordings = (
            wordings_of(survey, self._texts, claim, place if one.pin and not reworded else -1)
            if one.verdict.text
            else b""
        )
        if row != claim and not one.holds_for(self._words(claim).gist) and self._unmerge(row):
            claim = row
        (last_seen,) = iso_times(self._survey.last_ms[[claim]])
        return replace(one, last_seen=last_seen, wordings=wordings)

    def _is_deleted(self, post_id: str) -> bool:
        row = int(self._window.post_rows(Strings([post_id]).keys)[0])
        return row >= 0 and bool(self._window["posts"][row]["fate"] == Fate.DELETED)

    def _unmerge(self, row: int) -> bool:
        """The engine merged it after the person had looked. A person's merge stays."""
        reviser = Reviser(self._window, self._state.matcher)
        if parted := reviser.unmerge(row, Authority.READER):
            reviser.finish()
            del self._survey
        return parted

    def _heir(self, one: Judgement, claim: int, tag: int) -> Pin | None:
        """A post to take the place of the one with that tag: in the same words or, for a refutation, one read to be."""
        survey, places = self._survey, self._candidates(claim)
        places = places[survey.posts["role"][places] <= Role.REPEATS]
        wordings = survey.wordings[survey.posts["wording"][places]]
        read = (wordings["confirmed"] & (wordings["read_against"] == tag) & (not one.true)).tolist()
        ranked = [
            (one.holds_for(gist), len(gist & one.gist) / (len(gist | one.gist) or 1), -place, gist)
            for place, gist, same in zip(
                places.tolist(), gists(stated_by(survey, self._texts, places)), read, strict=True
            )
            if same or one.holds_for(gist)
        ]
        if not ranked:
            return None
        *_, place, gist = max(ranked, key=lambda rank: rank[:3])
        return Pin(int(survey.posts["key"][-place]), int(tags(survey.posts[[-place]])[0]), gist)

    def finish(self) -> None:
        """Bring the claims into line with the verdicts that are bound here."""
        state, window = self._state, self._window
        claims, posts = window["claims"], window["posts"]
        bound = [one for one in state.ledger.of(state.theme.name) if one.theme]
        homes = window.claim_rows(np.array([one.home for one in bound], np.uint64)).tolist()
        rows = window.post_rows(np.array([one.pin.key if one.pin else 0 for one in bound], np.uint64)).tolist()
        survivor, pinned = survivors(claims), dict[int, int]()
        for one, home, row in zip(bound, homes, rows, strict=True):
            if home < 0:
                continue
            if one.pin and row >= 0 and posts[row]["fate"] == Fate.ASSIGNED and tags(posts[[row]])[0] == one.pin.tag:
                moved = int(window["wordings"][posts[row]["wording"]]["claim"])
                if survivor[moved] != survivor[home]:  # a verdict follows its statement
                    home, one = moved, replace(one, home=int(claims[moved]["key"]))
                    state.ledger.update(one)
            elif one.pin:
                state.ledger.update(one := replace(one, pin=self._heir(one, int(survivor[home]), one.pin.tag)))
            claim = int(survivor[home])
            pinned[claim] = one.pin.key if one.pin else pinned.get(claim, 0)
        claims["judged"], claims["pinned"] = False, 0
        claims["judged"][list(pinned)], claims["pinned"][list(pinned)] = True, np.fromiter(pinned.values(), np.uint64)
        state.pinned = {one.pin.key for one in state.ledger.of(state.theme.name) if one.pin}
        state.settle()


def _bound_to_record(one: Judgement, claim: Claim) -> Judgement:
    """For a claim that has left the window."""
    verdict = one.verdict
    if verdict.post_id in (None, claim.post_id) and one.holds_for(gist_of(claim.statement)):
        own = claim.reworded and verdict.text in (None, claim.statement)
        verdict = replace(verdict, text=verdict.text or claim.statement or None, post_id=None if own else claim.post_id)
    shown = (post for post in (claim.first_post, *claim.supporting, *claim.denying) if post)
    author_id = next((post.source_id for post in shown if post.id == verdict.post_id), None)
    return replace(one, verdict=verdict, gist=gist_of(verdict.text), author_id=author_id, last_seen=claim.last_seen)
