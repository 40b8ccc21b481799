"""A claim as the desk shows it: as it was published, less what has been deleted, with the verdicts that it awaits."""

from collections.abc import Container, Sequence

from msgspec.structs import astuple, replace

from claimstream.streams.records import Claim, Exhibit, Verdict
from claimstream.streams.records.verdicts import analyst, in_force


def exhibits(claim: Claim) -> tuple[Exhibit, ...]:
    return (*([claim.first_post] if claim.first_post else []), *claim.supporting, *claim.denying)


def text_post(claim: Claim) -> str | None:
    """The id of the post that gives its text. Early records do not name it."""
    return claim.post_id or next((post.id for post in exhibits(claim) if post.text == claim.text), None)


def quoted_posts(claim: Claim) -> list[str]:
    judged = [verdict.post_id for verdict in (claim.verdict, *claim.verdicts) if verdict]
    return [id_ for id_ in (claim.post_id, *judged, *[post.id for post in exhibits(claim)]) if id_]


def without(claim: Claim, deleted: Container[str | None], ruled: bool) -> Claim:
    """With no word of these posts. The engine does this too, but only for as long as it remembers the claim."""

    def unquoted(verdict: Verdict) -> Verdict:
        return replace(verdict, text=None) if verdict.post_id in deleted else verdict

    left = replace(
        claim,
        first_post=None if claim.first_post and claim.first_post.id in deleted else claim.first_post,
        supporting=tuple(post for post in claim.supporting if post.id not in deleted),
        denying=tuple(post for post in claim.denying if post.id not in deleted),
        verdict=claim.verdict and unquoted(claim.verdict),
        verdicts=tuple(map(unquoted, claim.verdicts)),
    )
    if text_post(claim) in deleted:
        voices = [post for post in exhibits(left) if post.role in ("asserts", "repeats")]
        # A ruling must not land on words that nobody judged.
        ruled |= bool(claim.verdict or claim.verdicts) or any(one.decides for one in claim.precedents)
        voice = voices[0] if voices and not ruled else None
        left.text, left.post_id = (voice.text, voice.id) if voice else ("", None)
        left.statement = claim.statement if claim.reworded else left.text
    return left


class Shown(Claim, gc=False):
    """`pending_verdict` is stored, and waits for the engine."""

    pending_verdict: Verdict | None = None


def _marks(verdicts: Sequence[Verdict]) -> set[tuple[str, str, str | None]]:
    return {(analyst(verdict), verdict.verdict, verdict.at) for verdict in verdicts}


def with_verdicts(claim: Claim, given: Sequence[Verdict]) -> Claim:
    """`given` are all that name the claim or one merged into it, oldest first."""
    applied = list(claim.verdicts or filter(None, [claim.verdict]))
    # The engine dates a verdict that has no date.
    dates = {(analyst(verdict), verdict.verdict): verdict.at for verdict in applied}
    due = in_force([*applied, *(v if v.at else replace(v, at=dates.get((analyst(v), v.verdict))) for v in given)])
    if _marks(applied) == _marks(due if claim.verdicts else due[-1:]) or claim.merged_into:
        return claim
    if claim.active:
        awaited = [verdict for verdict in due if not _marks([verdict]) <= _marks(applied)]
        return Shown(*astuple(claim), pending_verdict=(awaited or given)[-1])  # type: ignore[misc]
    # It has left the window, and the engine may have forgotten it. Then no record will ever come to answer a verdict.
    if not due:
        basis = "Its verdict was withdrawn after it left the window."
        claim = replace(claim, status="unverified", truth=0.5, basis=basis) if claim.verdict else claim
    else:
        true, basis = due[-1].verdict == "true", "A person's verdict, given after it left the window."
        claim = replace(claim, status="confirmed" if true else "refuted", truth=float(true), basis=basis)
    last = due[-1] if due else None
    return replace(claim, value=claim.relevance * claim.truth, verdict=last, verdicts=tuple(due), review=None)
