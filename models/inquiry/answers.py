"""Acting on the reader's answers. One about a post or an anchor that has changed since is dropped."""

from collections.abc import Sequence

import numpy as np

from claimstream.models.claims.reviser import BEST_OTHER, NEW, Reviser
from claimstream.models.compiled import Array
from claimstream.models.evidence import Role
from claimstream.models.inquiry.meanings import Meanings
from claimstream.models.inquiry.questions import APART, NEWS, Answer, Purpose, Subject
from claimstream.models.matching.statements import numbers_differ
from claimstream.models.reading.relations import Relation
from claimstream.models.stories.grouping import group
from claimstream.models.trust import Trust
from claimstream.models.window.tables import NO_ROLE, Authority, Fate, tags

SURE = {Relation.SAME: 0.7, Relation.DENIES: 0.85, Relation.UPDATES: 0.7}
"""The probability at which the reader overrules the fast lane. Denials are rare, so more of its readings are wrong."""

AGREES = 0.5
"""The probability at which it confirms what the fast lane found."""

PROOF = 0.95
"""The probability at which it confirms a trusted source's post, as that one reading can settle a status."""

_NEAR, _NEAR_TRUSTED = 0.6, 0.4  # how alike two claims must be in meaning to be read against each other
_NEIGHBOURS, _TRUSTED_NEIGHBOURS = 2, 4
_MOST_PAIRS = 20_000
_READER = Authority.READER


class Hearing:
    """One batch of answers."""

    def __init__(self, reviser: Reviser, meanings: Meanings, frequency: Array, trust: Trust) -> None:
        self._reviser, self._window, self._meanings = reviser, reviser.window, meanings
        self._frequency, self._trust = frequency, trust

    def take(self, answers: Sequence[Answer]) -> None:
        anchored: dict[int, Answer] = {}
        for answer in answers:
            subject = answer.subject
            self._meanings.pairs.pop(Subject(subject.purpose, subject.post_key, 0, subject.anchor_key), None)
            row, anchor = (
                self._row(subject.post_key, subject.post_tag),
                self._row(subject.anchor_key, subject.anchor_tag),
            )
            if row < 0 or anchor < 0:
                continue
            if subject.purpose == Purpose.ANCHOR:
                self._anchor(row, answer)
                anchored[self._claim(row)] = answer
            elif not self._is_anchor(anchor):
                continue
            elif subject.purpose <= Purpose.COVERED and self._claim(row) == self._claim(anchor):
                self._member(row, anchor, answer)
            elif subject.purpose >= Purpose.NEIGHBOUR and answer.readable and self._is_anchor(row) and row != anchor:
                self._neighbour(row, anchor, answer)
        self._reviser.finish()
        if anchored:
            self._learn_meanings(anchored)

    def _row(self, key: int, tag: int) -> int:
        row, posts = int(self._window.post_rows(np.array([key], np.uint64))[0]), self._window["posts"]
        return row if row >= 0 and posts[row]["fate"] == Fate.ASSIGNED and tags(posts[row : row + 1])[0] == tag else -1

    def _claim(self, row: int) -> int:
        return self._reviser.survivor(self._wording(row)["claim"])

    def _wording(self, row: int) -> np.void:
        return self._window["wordings"][self._window["posts"][row]["wording"]]  # type: ignore[no-any-return]

    def _is_anchor(self, row: int) -> bool:
        return bool(self._window["claims"][self._claim(row)]["anchor"] == row)

    def _are_trusted(self, rows: Array) -> Array:
        sources = self._window["sources"].take(self._window["posts"]["source"][rows])
        return self._trust.covers(sources["key"], sources["handle"], sources["platform"])

    def _is_trusted(self, row: int) -> bool:
        return bool(self._are_trusted(np.array([row]))[0])

    def _proves(self, row: int, chance: float) -> bool:
        return chance >= PROOF or not self._is_trusted(row)

    def _mark(self, row: int, anchor: int, confirmed: bool) -> None:
        posts = self._window["posts"]
        marked = posts[row] if posts[row]["follows"] else self._wording(row)
        marked["read_against"], marked["confirmed"] = tags(posts[anchor : anchor + 1])[0], confirmed

    def _anchor(self, row: int, answer: Answer) -> None:
        claim = self._window["claims"][self._claim(row)]
        claim["anchor"], claim["unreadable"] = row, not answer.readable
        claim["merge_authority"] = max(claim["merge_authority"], _READER)  # from now on the reader merges it
        self._mark(row, row, answer.readable and self._window["posts"][row]["role"] <= Role.REPEATS)

    def _chances(self, row: int, answer: Answer) -> list[float]:
        """A denial needs a second opinion: the reading the other way round or, if it is not trusted, the fast lane."""
        chances = list(answer.relations)
        seconded = self._window["posts"][row]["role"] == Role.DENIES and not self._is_trusted(row)
        if answer.denied_back < AGREES and not seconded:
            chances[Relation.DENIES] = min(chances[Relation.DENIES], answer.denied_back)
        return chances

    def _member(self, row: int, anchor: int, answer: Answer) -> None:
        post, reviser = self._window["posts"][row], self._reviser
        if (post if post["follows"] else self._wording(row))["read_against"] == answer.subject.anchor_tag:
            return
        self._mark(row, anchor, False)
        if not answer.readable:
            return
        same, denies, updates, _ = self._chances(row, answer)
        backs, role = post["role"] <= Role.REPEATS, post["role"]
        for side, chance, has_it in ((Role.ASSERTS, same, backs), (Role.DENIES, denies, role == Role.DENIES)):
            if chance >= (AGREES if has_it else SURE[Relation.SAME if side == Role.ASSERTS else Relation.DENIES]):
                # A reply that restates its parent has read it, and is no new witness.
                if not has_it and not post["follows"]:
                    reviser.set_wording_role(row, side, _READER)
                elif not has_it and (side == Role.DENIES or self._is_trusted(row)):
                    reviser.set_role(row, side, _READER)
                return self._mark(row, anchor, self._proves(row, chance))
        if post["follows"]:
            # A denial keeps its role: on real replies, overruling it lost more right denials than wrong ones.
            if role == Role.COMMENTS and max(same, denies) < APART and post["checkable"] >= NEWS:
                self._move(row, BEST_OTHER, updates)
        elif backs and same < APART <= denies and self._is_trusted(row):
            # It stays unconfirmed, so the claim is only disputed. To miss a trusted source's denial would cost more.
            reviser.set_wording_role(row, Role.DENIES, _READER)
            self._mark(row, anchor, False)
        elif role <= Role.DENIES and (same if backs else max(same, denies)) < APART:
            self._move(row, NEW if self._wording(row)["moved"] else BEST_OTHER, updates)

    def _move(self, row: int, to: int, updates: float) -> None:
        claim = self._claim(row)
        if self._reviser.move(row, to, NO_ROLE, _READER) and updates >= AGREES:
            self._reviser.supersede(claim, self._claim(row))

    def _is_lone(self, claim: int) -> bool:
        """Whether it has just the one wording."""
        return bool(self._window["centroids"][claim]["texts"] < 1.5)

    def _neighbour(self, row: int, anchor: int, answer: Answer) -> None:
        reviser, claims, centroids = self._reviser, self._window["claims"], self._window["centroids"]
        chances = self._chances(row, answer)
        claim, other, relation = self._claim(row), self._claim(anchor), Relation(int(np.argmax(chances)))
        judged, stated = claims[claim]["judged"], self._window["posts"][row]["role"] <= Role.REPEATS
        if relation not in SURE or chances[relation] < SURE[relation]:
            return
        if answer.subject.purpose == Purpose.MUTUAL:
            if relation == Relation.SAME and not judged and not claims[other]["judged"]:
                self._merge(row, anchor)
        elif relation == Relation.UPDATES:
            if stated and claims[claim]["first_ms"] >= claims[other]["first_ms"]:
                reviser.supersede(other, claim)
        elif self._is_lone(claim) and not judged and (relation == Relation.DENIES or self._is_trusted(row)):
            if reviser.move(row, other, Role.DENIES if relation == Relation.DENIES else Role.ASSERTS, _READER):
                self._mark(row, anchor, self._proves(row, chances[relation]))
        elif relation == Relation.DENIES and stated:
            claims[claim]["opponent"], claims[other]["opponent"] = other, claim
        elif relation == Relation.SAME and stated and not numbers_differ(centroids[claim], centroids[other]):
            self._meanings.pairs[self._subject(Purpose.MUTUAL, anchor, row)] = 1.0

    def _merge(self, *anchors: int) -> None:
        claims = self._window["claims"]
        smaller, larger = sorted(anchors, key=lambda row: (claims[self._claim(row)]["size"], -row))
        if self._reviser.merge(self._claim(smaller), self._claim(larger), _READER):
            self._mark(smaller, larger, True)

    def _subject(self, purpose: Purpose, row: int, anchor: int) -> Subject:
        """With no tags: the pair is read as it stands when it is asked."""
        post_key, anchor_key = self._window["posts"]["key"][[row, anchor]].tolist()
        return Subject(purpose, post_key, 0, anchor_key)

    def _learn_meanings(self, anchored: dict[int, Answer]) -> None:
        meanings, claims, posts = self._meanings, self._window["claims"], self._window["posts"]
        encoder = next(reversed(anchored.values())).encoder
        anchored = {claim: answer for claim, answer in anchored.items() if answer.encoder == encoder}
        vectors = np.array([np.frombuffer(answer.meaning, np.int8) for answer in anchored.values()])
        meanings.add(claims["key"][list(anchored)], vectors, encoder)
        rows = self._window.claim_rows(meanings.keys)
        anchors = np.where(rows >= 0, claims["anchor"][rows], -1)
        current = (anchors >= 0) & (posts["fate"][anchors] == Fate.ASSIGNED) & (claims["merged_into"][rows] < 0)
        current[current] = [self._is_anchor(row) for row in anchors[current].tolist()]
        meanings.keep(current)
        rows, anchors = rows[current], anchors[current]
        if len(fresh := np.flatnonzero(np.isin(rows, list(anchored)))):
            self._find_neighbours(rows, anchors, fresh)
            group(self._window, self._frequency, rows, meanings.unit_vectors(centred=True), fresh)
        live = set(posts["key"][anchors].tolist())
        pairs = [item for item in meanings.pairs.items() if item[0].post_key in live and item[0].anchor_key in live]
        meanings.pairs = dict(pairs[-_MOST_PAIRS:])

    def _find_neighbours(self, rows: Array, anchors: Array, fresh: Array) -> None:
        claims, vectors, trusted = (
            self._window["claims"][rows],
            self._meanings.unit_vectors(False),
            self._are_trusted(anchors),
        )
        states = self._window["posts"]["role"][anchors] <= Role.REPEATS
        readable = ~claims["unreadable"]
        for one, likeness in zip(fresh.tolist(), vectors[fresh] @ vectors.T * readable, strict=True):
            # A claim that has left the window may not have been freed yet. The same words later are a new claim.
            apart_ms = np.maximum(
                claims["first_ms"] - claims["last_ms"][one], claims["first_ms"][one] - claims["last_ms"]
            )
            likeness[apart_ms > self._window.counts["window_ms"]] = likeness[one] = 0
            order = np.argsort(-likeness)
            near = order[: _NEIGHBOURS if readable[one] else 0]
            near = near[likeness[near] >= _NEAR]
            wary = order[(trusted[order] | trusted[one]) & (likeness[order] >= _NEAR_TRUSTED)][:_TRUSTED_NEIGHBOURS]
            for other in np.union1d(near, wary if readable[one] else near).tolist():
                earlier, later = sorted((one, other), key=lambda n: (claims[n]["first_ms"], n))
                ordered = [(later, earlier)]
                if self._is_lone(rows[earlier]) and (trusted[earlier] or not states[earlier]):
                    ordered.append((earlier, later))
                for post, claim in ordered:
                    if states[claim]:
                        subject = self._subject(Purpose.NEIGHBOUR, anchors[post], anchors[claim])
                        self._meanings.pairs[subject] = float(likeness[other])
