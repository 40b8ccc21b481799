"""The checks of what a service published from the stream of the fault suite."""

from collections import Counter
from dataclasses import dataclass
from functools import partial

import msgspec

from tests.streams.kafka.outputs import assert_same_figures, figures, holders, standing


class _Claim(msgspec.Struct):
    revision: int
    posts: int
    merged_into: str | None


class _Revised(msgspec.Struct):
    revision: int = 0


class _Assignment(msgspec.Struct):
    claim_id: str | None
    role: str | None
    reason: str | None


@dataclass
class Published:
    """What a service published. Reading it checks what must hold of any run."""

    scores: dict
    assignments: dict
    claims: dict
    figures: dict
    repeats: int

    @classmethod
    def read(cls, service, stream):
        scores, repeats = _settled(service, "scores", hash)
        assignments, more = _settled(service, "assignments", bytes)
        kept = stream.assignment_keys.keys() - stream.deleted
        assert scores.keys() == kept, f"every post has a score, and no deleted one does: {scores.keys() ^ kept}"
        assert assignments.keys() == {stream.assignment_keys[id_] for id_ in kept}, "and an assignment"
        posts = standing(service, "posts")
        assert kept - stream.misquoting <= posts.keys() <= kept, "and is in `posts`"
        assert stream.withdrawn
        assert not (left := holders(service, stream.withdrawn)), f"withdrawn text is left in {sorted(left)[:10]}"
        found = figures(partial(standing, service))
        assert stream.taken_down.isdisjoint(source["source_id"] for source in found["sources"].values())
        rejected = {tuple(message.headers()) for message in service.messages("rejected")}
        assert len(rejected) == stream.unreadable

        claims, revisions = {}, {}
        for message in service.messages("claims"):
            key = message.key().decode()
            claims[key] = claim = message.value() and msgspec.json.decode(message.value(), type=_Claim)
            if claim:
                assert claim.revision >= revisions.get(key, 0), f"the revision of {key} went down"
                revisions[key] = claim.revision
        claims = {key: claim for key, claim in claims.items() if claim}

        def survivor(claim_id):
            assert claim_id in claims, f"{claim_id} dangles"
            return survivor(claims[claim_id].merged_into) if claims[claim_id].merged_into else claim_id

        counts = Counter()
        for value in assignments.values():
            assignment = msgspec.json.decode(value, type=_Assignment)
            assert "older than the window" not in (assignment.reason or ""), "no post is lost as late"
            if assignment.claim_id:
                counts[survivor(assignment.claim_id)] += 1
        published = {key: claim.posts for key, claim in claims.items() if not claim.merged_into}
        assert published == counts, f"each post counts once: {list(published.items() ^ counts.items())[:10]}"
        return cls(scores, assignments, {key: (survivor(key), counts[key]) for key in claims}, found, repeats + more)


def _settled(service, topic, digest):
    """The last value of each live key, and how many records were repeats.

    A key has one value for each revision, and its last record has the highest.
    """
    values, highest, last, repeats = {}, {}, {}, 0
    for message in service.messages(topic):
        key = message.key().decode()
        if message.value() is None:
            last.pop(key, None)
        else:
            last[key] = revision = msgspec.json.decode(message.value(), type=_Revised).revision
            highest[key] = max(revision, highest.get(key, 0))
            repeats += (key, revision) in values
            value = digest(message.value())
            assert values.setdefault((key, revision), value) == value, f"{key} changed in {topic}"
    stale = [key for key, revision in last.items() if revision < highest[key]]
    assert not stale, f"an earlier revision came last in {topic}: {stale[:10]}"
    return {key: values[key, revision] for key, revision in last.items()}, repeats


def assert_same(faulted, clean):
    for name in ("scores", "assignments", "claims"):
        differences = getattr(faulted, name).items() ^ getattr(clean, name).items()
        assert not differences, f"{len(differences)} differences in {name}, such as {sorted(differences)[:4]}"
    assert any(clean.figures["alerts"]), "there are surges to compare"
    assert_same_figures(faulted.figures, clean.figures)
