"""Records for the desk's tests. Every post here is invented."""

import msgspec
from msgspec.structs import replace

from claimstream.streams.records import (
    Alert,
    Assignment,
    Claim,
    Correction,
    Exhibit,
    Outcome,
    Score,
    Source,
    Story,
    Timeline,
    Verdict,
)

NOON = "2031-03-04T12:00:00Z"
MARKUP = "</script><!-- <img src=x onerror=\"document.title='ran'\"> <b>bold</b> &amp; {policy}"


def exhibit(source, text="Seen it myself", role="asserts"):
    return Exhibit(f"post-{source}", source, f"name_{source}", NOON, text, role, 0.7, ("names a source",))


def claim(claim_id, text=None, **changes):
    plain = Claim(
        claim_id=claim_id,
        theme="flood",
        revision=1,
        text=f"Story {claim_id}" if text is None else text,
        relevance=0.9,
        truth=0.5,
        value=0.45,
        status="unverified",
        basis="One source, with no record.",
        posts=1,
        sources=1,
        independent_sources=1,
        denials=0,
        questions=0,
        credibility=0.7,
        recent_posts=0,
        first_seen="2031-03-04T11:00:00Z",
        last_seen=NOON,
        as_of=NOON,
        active=True,
        merged_into=None,
        timeline=Timeline("2031-03-04T11:00:00Z", 600, [1, 4, 2], [0, 1, 0]),
    )
    return replace(plain, **changes)


def source(source_id, **changes):
    return replace(Source(source_id, "flood", f"name_{source_id}", 0.6, 0.7, 2, 0.0, False), **changes)


def alert(claim_id, at=NOON, kind="surge"):
    return Alert(f"{claim_id}/{at}", kind, "flood", claim_id, "As it was then", "40 posts in 15 minutes", at)


def at(time):
    return f"2031-03-04T{time}:00Z"


def post(post_id, text="Seen it myself", by="ana", time="12:00", **fields):
    """A record of the `posts` topic."""
    record = {"id": post_id, "text": text, "author_id": by, "author_name": f"name_{by}", "created_at": at(time)}
    return record | {"platform": "x", "url": f"https://posts.example/{post_id}"} | fields


def assigned(post_id, claim_id, role="asserts", theme="flood", **changes):
    return Assignment(post_id, theme, claim_id, role, **changes)


def story(story_id, *claim_ids, **changes):
    return replace(Story(story_id, "flood", 1, "Its title", list(claim_ids), 1, NOON, NOON), **changes)


def as_message(record):
    """Its topic, key and value. Those three are passed through."""
    match record:
        case tuple():
            return record
        case dict():
            topic, key = "posts", record["id"]
        case Score():
            topic, key = "scores", record.id
        case Assignment():
            topic, key = "assignments", f"{record.theme}/{record.id}"
        case Source():
            topic, key = "sources", f"{record.theme}/{record.source_id}"
        case _:
            topics = {Claim: "claims", Story: "stories", Alert: "alerts", Verdict: "verdicts"}
            topic = (topics | {Correction: "corrections", Outcome: "outcomes"})[type(record)]
            key = getattr(record, record.__struct_fields__[0])
    return topic, key, msgspec.json.encode(record)


# Each of the first five heads one of the board's orders.
CLAIMS = [
    claim(
        "bridge",
        "The Alder bridge is closed",
        posts=400,
        independent_sources=30,
        truth=0.97,
        status="likely_true",
        basis="30 independent sources agree.",
        first_post=exhibit("ana", "Barriers going up on the bridge"),
        supporting=(exhibit("ana"), exhibit("bo")),
        denying=(exhibit("cy", "I just drove over it", "denies"),),
    ),
    claim("shelter", "Shelter opens at the Café Royal", posts=9, truth=0.95, value=0.94, supporting=(exhibit("bo"),)),
    claim("ferry", "Ferry adrift off pier nine", posts=30, recent_posts=25),
    claim("dam", "Upper dam has burst", posts=200, independent_sources=5, denials=12, status="disputed"),
    claim("power", "Power cut in Millside", posts=3, first_seen=NOON),
    claim("old", "Sandbags handed out yesterday", posts=5, active=False),
    claim("lunch", "Soup for lunch again", posts=50, relevance=0.1, value=0.05),
    claim("smoke", "Smoke over Tern ridge", theme="fire", posts=7),
    claim("twin", merged_into="bridge"),
]
SOURCES = [source("ana", reliability=0.9, track_record=12.0), source("bo", claims=9), source("cy", reliability=0.2)]
