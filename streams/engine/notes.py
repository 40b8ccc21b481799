"""What people and precedents add to a claim's estimate. One set of rules serves open claims and closed ones."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol
from zlib import crc32

import msgspec
from msgspec.structs import replace

from claimstream.models.claims.gist import Gist
from claimstream.models.evidence import Status
from claimstream.models.memory.checks import Check
from claimstream.models.memory.recall import Recalled
from claimstream.models.memory.rulings import decisive
from claimstream.streams.engine.columns import DECIMALS
from claimstream.streams.engine.ledger import Judgement
from claimstream.streams.records import Claim, Precedent, Verdict
from claimstream.streams.records.verdicts import in_force

_PRECEDENT_TRUTH = 0.95
_LONGEST_NAME = 100


class Words(NamedTuple):
    """What a claim says."""

    statement: str
    gist: Gist
    denial: str | None = None  # the text of the post that stands for it, if that denies it

    @property
    def asked(self) -> str:
        """What the memory is searched for."""
        return self.denial or self.statement

    @property
    def tag(self) -> int:
        return crc32(self.asked.encode())


class Recollection(msgspec.Struct, frozen=True, array_like=True):
    """What the memory gave for the words with that `tag`."""

    tag: int
    recalled: tuple[Recalled, ...]


class Posts(Protocol):
    """What a claim's own posts say of a precedent."""

    def repeat(self, check: Check, /) -> bool:
        """Whether they have the very words that were judged."""

    def contest(self, check: Check, recalled: Sequence[Recalled], /) -> bool: ...


class Notes(msgspec.Struct, frozen=True):
    """These fields of a Claim."""

    verdict: Verdict | None = None
    verdicts: tuple[Verdict, ...] = ()
    precedents: tuple[Precedent, ...] = ()
    review: Literal["precedent", "drifted"] | None = None

    @classmethod
    def of(cls, claim: Claim) -> "Notes":
        return cls(*(getattr(claim, name) for name in cls.__struct_fields__))

    def write_on(self, claim: Claim) -> None:
        for name in self.__struct_fields__:
            setattr(claim, name, getattr(self, name))

    @property
    def decisive(self) -> Precedent | None:
        return next((precedent for precedent in self.precedents if precedent.decides), None)

    def overrule(self, status: int, truth: float) -> tuple[int, float]:
        """The status and truth of a claim that has this estimate."""
        if self.verdict:
            return (Status.CONFIRMED, 1.0) if self.verdict.verdict == "true" else (Status.REFUTED, 0.0)
        if self.review == "precedent":
            return Status.DISPUTED, 0.5
        if precedent := self.decisive:
            if precedent.ruling == "true":
                return Status.LIKELY_TRUE, max(truth, _PRECEDENT_TRUTH)
            return Status.LIKELY_FALSE, min(truth, round(1 - _PRECEDENT_TRUTH, DECIMALS))
        return (Status.UNVERIFIED, 0.5) if self._holds_back(status) else (status, truth)

    def _holds_back(self, status: int) -> bool:
        """Whether a ruling that does not decide the claim is still reason enough not to call it the other way."""
        against = {Status.LIKELY_TRUE: "false", Status.LIKELY_FALSE: "true"}.get(Status(status))
        near = (one for one in self.precedents if one.relation == "same" or (one.claim_id and one.relation != "denies"))
        return bool(against) and (self.review == "drifted" or any(one.ruling == against for one in near))

    def explained(self, evidence: str, own_status: int) -> str:
        """A `basis`, given the words for the claim's own evidence, and the status that this gives."""
        sentences = []
        if precedent := self.decisive:
            sentences.append(f"{_cited(precedent)}, and this claim says the same.")
        if self.review == "precedent":
            sentences.append("Fresh witnesses or a trusted source stand against that.")
        if self.review == "drifted":
            sentences.append("It no longer says what a person judged, so that verdict does not stand for it.")
        elif not (self.verdict or self.decisive) and self._holds_back(own_status):
            sentences.append("A precedent that is much like it went the other way.")
        return " ".join([*sentences, evidence])


def _cited(precedent: Precedent) -> str:
    when = f" on {precedent.date[:10]}" if precedent.date else ""
    who = (precedent.publisher or "")[:_LONGEST_NAME]
    if precedent.kind == "verdict":
        did = "confirmed" if precedent.ruling == "true" else "refuted"
        return f"{who or 'A person'} {did} claim {precedent.claim_id}{when}"
    where = f" ({precedent.url})" if precedent.url else ""
    return f"A fact-check{f' by {who}' if who else ''}{when}{where} rates a statement {precedent.ruling}"


def as_precedent(one: Recalled, decides: bool = False) -> Precedent:
    check = one.check
    return Precedent(
        check.id,
        "verdict" if check.claim_id else "fact_check",
        round(one.match, DECIMALS),
        "related" if one.bearing == "alike" else one.bearing,
        check.ruling,
        check.rating,
        check.publisher,
        check.date,
        check.url,
        check.text or None,
        check.claim_id,
        decides,
    )


def annotate(
    words: Words,
    first_ms: int,
    judgements: Sequence[Judgement],
    recollection: Recollection | None,
    posts: Posts,
) -> Notes:
    """`judgements` are those on the claim and on the claims merged into it, oldest first."""
    recalled = recollection.recalled if recollection and recollection.tag == words.tag else ()
    recalled = tuple(
        replace(one, bearing="same") if one.bearing == "alike" and posts.repeat(one.check) else one for one in recalled
    )
    same = {(one.check.id, one.check.ruling) for one in recalled if one.bearing == "same"}
    holding = [
        one.verdict
        for one in judgements
        if not words.statement or one.holds_for(words.gist) or (one.id, one.verdict.verdict) in same
    ]
    verdicts = in_force(one.verdict for one in judgements)
    standing = next((verdict for verdict in reversed(verdicts) if verdict in holding), None)

    own = {one.id for one in judgements}
    recalled = tuple(one for one in recalled if one.check.id not in own)
    check = None if standing or words.denial else decisive(recalled, first_ms)
    notes = Notes(standing, tuple(verdicts), tuple(as_precedent(one, one.check is check) for one in recalled))
    if check and posts.contest(check, recalled):
        return replace(notes, review="precedent")
    return replace(notes, review="drifted") if verdicts and not standing else notes
