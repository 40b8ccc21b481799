"""The last record of a claim that has left the window, and how it is amended without a new estimate."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import compress

import numpy as np

from claimstream.models.claims.gist import carries, gists
from claimstream.models.claims.past_posts import Loss
from claimstream.models.claims.stating import stated
from claimstream.models.evidence import Role, Status
from claimstream.models.keys import Strings
from claimstream.models.memory.checks import Check
from claimstream.models.memory.recall import Recalled
from claimstream.models.truth.status import LEAST_WITNESSES, Grounds, Reason, explain
from claimstream.models.truth.tallies import GROUNDS
from claimstream.models.window.tables import DENIALS, INDEPENDENT, POSTS, QUESTIONS, SOURCES
from claimstream.streams.engine.claim_records import basis, statements_of
from claimstream.streams.engine.columns import DECIMALS, STATUSES
from claimstream.streams.engine.notes import Notes, Words
from claimstream.streams.records import Claim, Exhibit

CLOSED = np.dtype(
    [
        ("key", np.uint64),
        ("survivor", np.uint64),  # of the claim that it was merged into
        ("story", np.uint64),
        ("text_key", np.uint64),  # of the post that gives its text
        ("date_ms", np.int64),  # when it left, on the wall clock
        ("scored", np.float32),
        ("credibility", np.float64),  # the sum of that many scores
        ("truth", np.float32),  # these three are what holds without verdicts and precedents
        ("status", np.int8),
        ("grounds", np.int32, len(Grounds._fields)),
    ]
)

_COUNTS = {
    POSTS: "posts",
    SOURCES: "sources",
    INDEPENDENT: "independent_sources",
    DENIALS: "denials",
    QUESTIONS: "questions",
}


@dataclass
class ClosedClaim:
    row: np.void
    claim: Claim

    def exhibits(self) -> list[Exhibit]:
        """Best first."""
        claim = self.claim
        return [*claim.supporting, *filter(None, [claim.first_post]), *claim.denying]

    def text_post(self) -> Exhibit | None:
        return next((shown for shown in self.exhibits() if shown.text == self.claim.text), None)

    def words(self) -> Words:
        post, statement = self.text_post(), self.claim.statement
        return Words(statement, gists([statement])[0], post.text if post and post.role == "denies" else None)

    def reword(self, statement: str | None) -> None:
        """None gives the statement back to its post."""
        claim, post = self.claim, self.text_post()
        own = stated([claim.text], [bool(post and post.role == "denies")])[0]
        claim.statement, claim.reworded = statement or own, bool(statement)

    def _heir(self) -> Exhibit | None:
        """The next post to stand for it. Under a ruling, only one that says the same will do."""
        posts, ruled = self.exhibits(), self.claim.verdict or Notes.of(self.claim).decisive
        if ruled and not self.claim.reworded:
            was, true = self.words().gist, self.claim.truth > 0.5
            posts = list(compress(posts, (carries(was, gist, true) for gist in gists(statements_of(posts)))))
        return next(iter(posts), None)

    def repeat(self, check: Check) -> bool:
        return any((one.id, one.relation) == (check.id, "same") for one in self.claim.precedents)

    def contest(self, check: Check, _: Sequence[Recalled]) -> bool:
        """Its posts have gone, so for a new precedent every witness counts as fresh."""
        if (decisive := Notes.of(self.claim).decisive) and (decisive.id, decisive.ruling) == (check.id, check.ruling):
            return self.claim.review == "precedent"
        return self._is_backed(true=check.ruling == "false")

    def _is_backed(self, true: bool) -> bool:
        grounds = Grounds(*self.row["grounds"])
        trusted = grounds.reasons & (Reason.TRUSTED_FOR if true else Reason.TRUSTED_AGAINST)
        return bool(trusted or (grounds.established if true else grounds.deniers) >= LEAST_WITNESSES)

    def lose(self, loss: Loss) -> None:
        claim, row, post = self.claim, self.row, loss.post
        for column, name in _COUNTS.items():
            setattr(claim, name, max(getattr(claim, name) - int(loss.tallies[column]), 0))
        claim.supporting = tuple(shown for shown in claim.supporting if shown.id != loss.post_id)
        claim.denying = tuple(shown for shown in claim.denying if shown.id != loss.post_id)
        if claim.first_post and claim.first_post.id == loss.post_id:
            claim.first_post = None
        if row["text_key"] == post["key"]:
            text_post = self._heir()
            claim.text, row["text_key"] = (text_post.text, Strings([text_post.id]).keys[0]) if text_post else ("", 0)
            claim.post_id = text_post.id if text_post else None
            self.reword(claim.statement if claim.reworded else None)
        if (line := claim.timeline) and line.start and not post["unseen"]:
            step = int(post["time_ms"] / 1000 - datetime.fromisoformat(line.start).timestamp()) // line.step_seconds
            if 0 <= step < len(line.posts) and line.posts[step]:
                line.posts[step] -= 1
                line.denials[step] -= bool(post["role"] == Role.DENIES and line.denials[step])
        row["grounds"][:-1] = np.maximum(row["grounds"][:-1] - loss.carried[GROUNDS], 0)
        if row["status"] != Status.UNVERIFIED and post["report"]["decides"] and not self._still_holds(post):
            row["truth"], row["status"], row["grounds"][-1] = 0.5, Status.UNVERIFIED, Reason.OUTDATED
        self.restate()

    def _still_holds(self, lost: np.void) -> bool:
        """It cannot be estimated again, so its status stands only while the loss is one voice among several."""
        backed = self.row["status"] == Status.LIKELY_TRUE
        if lost["role"] > Role.DENIES or backed == (lost["role"] == Role.DENIES):
            return True
        return not lost["trusted"] and self._is_backed(bool(backed))

    def restate(self) -> None:
        claim, row = self.claim, self.row
        notes = Notes.of(claim)
        status, truth = notes.overrule(int(row["status"]), round(float(row["truth"]), DECIMALS))
        claim.truth, claim.status, claim.value = truth, STATUSES[status], round(claim.relevance * truth, 2 * DECIMALS)
        explanation = notes.explained(explain(np.array([status]), row["grounds"][None])[0], int(row["status"]))
        claim.basis = basis(explanation, self.text_post(), claim.merged_into)
