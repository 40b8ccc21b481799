"""What the memory holds."""

from typing import Literal

import msgspec

Ruling = Literal["true", "false", "mixed", "unknown"]


class Check(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A statement that has been ruled on: by a publisher or, if it has a `claim_id`, by a person's verdict."""

    id: str
    text: str
    ruling: Ruling = "unknown"
    rating: str | None = None  # the ruling in the publisher's words
    title: str = ""
    publisher: str | None = None
    date: str | None = None  # ISO 8601, perhaps without a time
    url: str | None = None  # http or https
    claim_id: str | None = None
    last_seen: str | None = None  # of the claim that was judged
    wordings: bytes = b""  # uint32: the fingerprints of the posts about it, by which a repeat of them is known
    summary: str = ""  # the publisher's own; like the title, it only helps to find the check
