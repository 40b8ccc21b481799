"""A claim as the desk lists it: its record, and a few fields beside that."""

from msgspec.structs import asdict

from claimstream.streams.archive.showing import Shown
from claimstream.streams.archive.standing import CHATTER_BELOW, dispute
from claimstream.streams.records import Claim, RoleName, Verdict


class Listing(Shown, gc=False):
    """docs/api.md explains the fields."""

    growth: int = 0
    dispute: float = 0
    chatter: bool = False
    pending: bool = False
    only_denied: bool = False
    status_since: str | None = None
    was: str | None = None
    side: RoleName | None = None
    agrees: bool | None = None


def is_only_denied(claim: Claim) -> bool:
    """There is no statement to show, and `text` is a denial of the claim."""
    if claim.statement or not claim.text:
        return False
    # A record with no story is from before there were statements.
    return bool(claim.story_id) or any(post.text == claim.text for post in claim.denying)


def listing(claim: Claim, pending: Verdict | None, growth: int) -> Listing:
    shown = Listing(**asdict(claim), growth=growth)
    shown.pending, shown.pending_verdict = pending is not None, pending
    shown.chatter, shown.dispute = claim.relevance < CHATTER_BELOW, dispute(claim)
    shown.only_denied = is_only_denied(claim)
    return shown
