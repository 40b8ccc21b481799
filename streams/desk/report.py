"""`report.html`: the desk's views over an excerpt of a finished run, read-only and in one file.

The excerpt's claims go into an archive in memory, and the page holds what the desk's own queries answer from that.
"""

from collections.abc import Mapping, Sequence

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection

from claimstream.streams.archive.database import Archive
from claimstream.streams.archive.intake import messages_of, take
from claimstream.streams.desk.answers.audit import audit_list
from claimstream.streams.desk.answers.board import Board
from claimstream.streams.desk.answers.claims import claim_numbers
from claimstream.streams.desk.answers.listings import listings
from claimstream.streams.desk.answers.lists import Answer
from claimstream.streams.desk.answers.overview import overview
from claimstream.streams.desk.answers.stories import ranked_stories, story_list
from claimstream.streams.desk.excerpt import MOST_CLAIMS, MOST_EVENTS, Excerpt
from claimstream.streams.desk.export import HEADER, csv_lines
from claimstream.streams.desk.page import build_page
from claimstream.streams.desk.queries import AuditQuery, ClaimQuery
from claimstream.streams.records import Story, Verdict

_EVERY = ClaimQuery(chatter=True, limit=MOST_CLAIMS)


def build_report(excerpt: Excerpt, verdicts: Sequence[Verdict], totals: Mapping[str, int]) -> bytes:
    """`totals` says how many "posts", "claims", "sources" and "alerts" the whole run had."""
    alerts, last_verdicts = excerpt.alerts(), verdicts[-MOST_EVENTS:]
    cited = [*(verdict.claim_id for verdict in last_verdicts), *(alert.claim_id for alert in alerts)]
    claims = excerpt.claims(cited)
    families = excerpt.stories(claims)
    archive = Archive.in_memory()
    held = {claim.claim_id: claim for claim in claims}
    messages = messages_of("stories", ((one.story_id, one) for family in families.values() for one in family))
    messages += messages_of("claims", held.items())
    messages += messages_of("changes", ((one.claim_id, one) for one in excerpt.changes if one.claim_id in held))
    take(archive, messages)
    with archive.reading() as db:
        snapshot = _board(db, families)
    # Only now, so that each claim is shown as the run left it.
    take(archive, messages_of("verdicts", ((verdict.claim_id, verdict) for verdict in last_verdicts)))
    with archive.reading() as db:
        snapshot["verdicts"] = audit_list(db, AuditQuery(limit=MOST_EVENTS))["entries"]
    archive.close()
    snapshot |= {
        "totals": {**totals, "verdicts": len(verdicts)},
        "flagged": [
            {"theme": theme, "status": status, "chatter": chatter, "claims": count}
            for (theme, status, chatter), count in excerpt.flagged().items()
        ],
        "survivors": {key: excerpt.survivor("claims", key) for key in cited},
        "sources": excerpt.sources(claims),
        "alerts": alerts,
    }
    return build_page(msgspec.json.encode(snapshot))[0]


def _board(db: Connection, families: Mapping[str, Sequence[Story]]) -> Answer:
    numbers = claim_numbers(db, _EVERY, limited=False)
    claims = listings(db, numbers)
    ids = {number: claim.claim_id for number, claim in zip(numbers, claims, strict=True)}
    stories = {one["story_id"]: one | {"claims": None} for one in story_list(db, _EVERY, MOST_CLAIMS)["stories"]}
    for key, family in families.items():
        if key in stories:  # the archive has counted only the claims of the excerpt
            stories[key]["claim_count"] = len({claim_id for one in family for claim_id in one.claim_ids})
            stories[key]["posts"] = sum(one.posts for one in family)
    return {
        "themes": overview(db)["themes"],
        "claims": claims,
        "review": [ids[number] for number in claim_numbers(db, replace(_EVERY, sort="review"), limited=False)],
        "stories": [*stories.values()],
        "story_orders": {
            order: [
                (story, score, [ids[number] for number in members])
                for story, score, members in ranked_stories(db, Board(db, replace(_EVERY, sort=order)), order)
            ]
            for order in ("top", "growth", "dispute", "value", "newest")
        },
        "csv": {"header": HEADER, "lines": csv_lines(claims)},
    }
