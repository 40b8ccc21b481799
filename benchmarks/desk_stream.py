"""An invented stream of the public records, shaped like a real one, for measuring the archive.

For every 100 posts it has about 10 new claims, 25 revisions of claims and 50 records of sources. A few claims and
authors get much of it. Words follow Zipf's law, a third of posts have a link of their own, and 1 in 1,000 is deleted.
"""

import random
from collections.abc import Iterator
from itertools import accumulate

from claimstream.streams.archive.arrivals import to_iso, to_ms
from claimstream.streams.records import Alert, Assignment, Claim, Exhibit, Score, Source, Story, Timeline, Verdict

START_MS = to_ms("2031-03-01T00:00:00Z")
POST_MS = 100  # of event time between posts
THEMES = ("flood", "flood", "flood", "fire", "fire", "election")
_letters = random.Random(0)
WORDS = ["".join(_letters.choices("etaoinshrdlucm", k=3 + rank.bit_length() // 3)) for rank in range(200_000)]
_SHARES = list(accumulate(1 / rank for rank in range(2, len(WORDS) + 2)))
_ROLES = ["comments"] * 55 + ["repeats"] * 30 + ["asserts"] * 8 + ["questions"] * 5 + ["denies"] * 2
_STATUSES = ["unverified"] * 6 + ["disputed", "disputed", "likely_true", "likely_false"]
_OPEN, _SOURCES, _A_REFRESH = 20_000, 1_500_000, 2000
_REASONS = ("has a link", "established account")

Record = tuple[str, str, object]  # topic, key, value


def _new_claim(number: int, post: Exhibit, rng: random.Random) -> Claim:
    at, relevance = post.created_at, rng.choice([0.1, 0.7, 0.9, 0.95])
    basis = "1 source asserts it independently; too few to tell. None denies it."
    claim = Claim(
        *(f"c{rng.getrandbits(64):016x}", THEMES[number // 3 % len(THEMES)], 0, post.text, relevance, 0.5, 0.0),
        *("unverified", basis, 0, 0, 0, 0, 0, 0.6, 0, at, at, at, True, None, None, post),
    )
    claim.story_id, claim.statement, claim.post_id = f"s{number // 3:016x}", post.text, post.id
    claim.checkable = round(rng.random() ** 0.5, 3)
    return claim


def _grow(claim: Claim, post: Exhibit) -> None:
    claim.posts, claim.sources, claim.recent_posts = claim.posts + 1, claim.sources + 1, claim.posts // 4 + 1
    claim.independent_sources += post.role == "asserts"
    claim.denials += post.role == "denies"
    claim.questions += post.role == "questions"
    claim.last_seen = post.created_at
    if post.role == "asserts" and len(claim.supporting) < 5:
        claim.supporting += (post,)
    if post.role == "denies" and len(claim.denying) < 4:
        claim.denying += (post,)


def _published(claim: Claim, at: str | None, rng: random.Random) -> Iterator[Record]:
    if claim.posts > 20 and rng.random() < 0.05:
        claim.status = rng.choice(_STATUSES)
        key = f"{claim.claim_id}/{claim.revision}"
        yield "alerts", key, Alert(key, "reversal", claim.theme, claim.claim_id, claim.text, "", at, claim.post_id)
        if rng.random() < 0.2:
            yield "verdicts", claim.claim_id, Verdict(claim.claim_id, "false", "Ana", "Called", at, None, claim.post_id)
    steps = min(claim.posts, 24)
    claim.revision, claim.as_of, claim.truth = claim.revision + 1, at, round(rng.random(), 3)
    claim.value = claim.truth * claim.relevance
    claim.timeline = Timeline(claim.first_seen, 600, [claim.posts // steps] * steps, [0] * steps)
    yield "claims", claim.claim_id, claim


def invented_records(first: int, count: int) -> Iterator[Record]:
    """The records for so many posts. Each must be encoded before the next is drawn."""
    rng, claims, changed = random.Random(first), list[Claim](), dict[str, Claim]()
    opened = first
    for n in range(first, first + count):
        id_, at, author = str(10**17 + n), to_iso(START_MS + n * POST_MS), int(_SOURCES * rng.random() ** 3)
        text = " ".join(rng.choices(WORDS, cum_weights=_SHARES, k=17))
        text += f" https://t.example/{rng.getrandbits(40):x}" * (n % 3 == 0)
        source, name = str(author * 7919 % 10**9), f"{WORDS[author % len(WORDS)]}_{author}"
        post, parent = Exhibit(id_, source, name, at, text, rng.choice(_ROLES), 0.6, _REASONS), {}
        if rng.random() < 0.1 or len(claims) < 20:
            post.role, opened = "asserts", opened + 1
            claims.append(claim := _new_claim(opened, post, rng))
            story = Story(claim.story_id, claim.theme, 0, text, [claim.claim_id], 1, at, at)
            yield from [("stories", story.story_id, story)] * (opened % 3 == 0)
            if len(claims) > _OPEN:
                closed = claims.pop(20 if rng.random() > 1e-4 else rng.randrange(20))
                closed.active, changed[closed.claim_id] = False, closed
        else:  # one of the 20 largest, or a recent one
            claim = claims[rng.randrange(20) if rng.random() < 0.3 else -int(len(claims) * rng.random() ** 12) - 1]
            parent = {"repost_of" if post.role == "repeats" else "reply_to": rng.choice(claim.supporting).id}
        _grow(claim, post)
        changed[claim.claim_id] = claim
        own = {"id": id_, "author_id": source, "author_name": name, "created_at": at, "text": text, "platform": "x"}
        profile = {"followers": int(100 * rng.paretovariate(1)), "friends": 300, "statuses": 9000, "verified": False}
        yield "posts", id_, own | parent | {"url": f"https://x.example/i/status/{id_}", "profile": profile}
        yield "scores", id_, Score(id_, source, at, 0.6, _REASONS, "default")
        yield "assignments", f"{claim.theme}/{id_}", Assignment(id_, claim.theme, claim.claim_id, post.role)
        if n % 2:
            figures = rng.random(), rng.random(), int(rng.paretovariate(2)), rng.random() ** 30
            yield "sources", f"{claim.theme}/{source}", Source(source, claim.theme, name, *figures, False)
        if n % 1000 == 999:
            yield "posts", str(10**17 + rng.randrange(n)), None
        if (n + 1) % _A_REFRESH == 0:
            for claim in changed.values():
                yield from _published(claim, at, rng)
            changed.clear()
