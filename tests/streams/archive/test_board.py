"""Claims and stories: how they are stored, filtered and ordered."""

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimstream.streams.desk.answers.claims import alike
from claimstream.streams.desk.queries import Refused
from claimstream.streams.records import Change, Precedent, Timeline, Verdict
from tests.streams.desk.samples import CLAIMS, alert, assigned, at, claim, post, story


def test_each_order_puts_its_claim_first_now_and_as_of_now(shelf):
    shelf.holding(*CLAIMS)
    firsts = {"top": "bridge", "value": "shelter", "growth": "ferry", "dispute": "dam", "newest": "power"}
    for as_of in (None, at("12:00")):
        assert {sort: shelf.listed(sort=sort, as_of=as_of)[0] for sort in firsts} == firsts
        assert shelf.listed(sort="review", as_of=as_of)[0] == "dam"


def test_filters(shelf):
    shelf.holding(*CLAIMS, post("p", by="cy"), assigned("p", "twin", "denies"))
    for query, found in [
        ({"theme": "fire"}, ["smoke"]),
        ({"theme": "unheard-of"}, []),
        ({"status": ("disputed", "refuted")}, ["dam"]),
        ({"flag": "any"}, ["bridge", "dam"]),
        ({"flag": "true"}, ["bridge"]),
        ({"flag": "new", "since": at("12:00")}, []),
        ({"q": "ROYAL caf"}, ["shelter"]),
        ({"q": "royal bridge"}, []),
        ({"q": "?!"}, []),
        ({"q": " twin "}, ["bridge"]),
        ({"q": "soup"}, []),
        ({"q": "soup", "chatter": True}, ["lunch"]),
        ({"q": "sandbags", "active": True}, []),
        ({"id": ("power", "dam", "nothing")}, ["dam", "power"]),
        ({"source": ("cy",)}, ["bridge"]),
        ({"since": at("12:01")}, []),
    ]:
        answer = shelf.ask("claims", **query)
        assert ([one["claim_id"] for one in answer["claims"]], answer["total"]) == (found, len(found)), query


def test_hidden_chatter_is_counted_alike_by_the_tallies_and_by_a_count(shelf):
    shelf.holding(*CLAIMS, claim("ferry", revision=2, relevance=0.2), claim("ferry", revision=3, posts=30))
    for query in ({}, {"since": at("11:00")}):
        answer = shelf.ask("claims", **query)
        assert (answer["total"], answer["hidden"], answer["hidden_share"]) == (7, 1, round(50 / 704, 3))


def test_size_outweighs_a_judgement_of_irrelevance_and_a_closed_story_outweighs_a_lone_post(shelf):
    shelf.holding(claim("past", posts=200, active=False), claim("current", posts=100), claim("lone"))
    assert shelf.take(claim("large", posts=9000, relevance=0.0)).listed(chatter=True) == [
        "large",
        "current",
        "past",
        "lone",
    ]


def test_the_queue_starts_with_precedents_then_drifted_verdicts(shelf):
    ruled = {"status": "confirmed", "verdict": Verdict("b", "true")}
    shelf.holding(*CLAIMS, claim("a", review="precedent"), claim("b", review="drifted", **ruled), claim("c", **ruled))
    assert shelf.listed(sort="review")[:3] == ["a", "b", "dam"]
    assert "c" not in shelf.listed(sort="review")


def test_pages_of_tied_claims_neither_overlap_nor_skip(shelf):
    shelf.holding(*(claim(f"c{n}", posts=1 + n % 2) for n in range(40)))
    for sort in ("top", "growth", "value"):
        pages = [key for offset in range(0, 40, 7) for key in shelf.listed(sort=sort, limit=7, offset=offset)]
        assert (pages, len(set(pages))) == (shelf.listed(sort=sort, limit=40), 40)


@settings(max_examples=10)
@given(st.permutations([(key, revision) for key in "abc" for revision in (1, 2, 3)] * 2))
def test_of_revisions_sent_at_one_time_the_highest_stands(shelf, arrivals):
    merges = {("a", 3): "b", ("b", 3): "c"}
    shelf.holding().trickle(*(claim(k, revision=r, posts=r, merged_into=merges.get((k, r))) for k, r in arrivals))
    assert (shelf.listed(), shelf.claim("a")["claim_id"], shelf.claim("a")["posts"]) == (["c"], "c", 3)
    assert shelf.ask("overview")["totals"]["claims"] == 1


def test_a_lower_revision_stands_only_if_it_was_sent_later(shelf):
    top = 8_999_999 * 10**9
    assert shelf.holding(claim("a", revision=top + 1, posts=2), claim("a", revision=top)).claim("a")["posts"] == 2
    assert shelf.take(claim("a", revision=1, posts=7), sent_ms=2).claim("a")["posts"] == 7


def test_claims_merged_into_each_other_do_not_hang_the_desk(shelf):
    shelf.holding(claim("a", merged_into="b"), claim("b", merged_into="a"), Verdict("a", "true"))
    with pytest.raises(Refused, match="no such claim"):
        shelf.claim("a")


def test_an_undone_merge_takes_back_its_posts_verdicts_and_alerts(shelf):
    def held(key):
        page = shelf.ask("claim", id=key)
        return len(page["verdicts"]), len(page["alerts"]), len(shelf.posts(claim=key)), int(page["claim"]["pending"])

    shelf.holding(
        claim("a", merged_into="b"), claim("b"), alert("a"), Verdict("a", "true"), post("p"), assigned("p", "a")
    )
    assert held("b") == (1, 1, 1, 1)
    shelf.take(claim("a", revision=2))
    assert (held("a"), held("b"), shelf.listed(sort="review")) == ((1, 1, 1, 1), (0, 0, 0, 0), ["b"])


def test_growth_fades_when_a_claim_goes_quiet(shelf):
    shelf.holding(claim("a", recent_posts=30))
    seen = [shelf.take(claim("b", as_of=at(time))).claim("a")["growth"] for time in ("12:00", "12:06", "12:20")]
    assert seen == [30, 18, 0]


def test_stories_rank_by_all_their_claims_and_keep_the_flagged_in_sight(shelf):
    check = Precedent("f1", "fact_check", 0.9, "same", "false")
    parts = [claim(f"part{n}", posts=30 - n, story_id="many", checkable=1) for n in range(12)]
    parts += [claim("doubted", story_id="joined", status="disputed", precedents=(check,), checkable=1)]
    shelf.holding(claim("large", posts=200), *parts, story("many", "part1"))
    shelf.take(story("joined", merged_into="many"))
    answer = shelf.ask("stories")
    many, large = answer["stories"]
    assert (answer["total"], answer["claims"], large["story_id"], many["title"]) == (2, 14, "large", "Story part1")
    assert [one["claim_id"] for one in many["claims"]][:3] == ["part0", "doubted", "part1"]
    assert (many["posts"], many["matching"], many["statuses"]) == (295, 13, {"unverified": 12, "disputed": 1})
    assert (many["updates"][0]["status"], many["precedents"][0]["about"]) == ("disputed", "doubted")
    (filtered,) = shelf.ask("stories", flag="disputed")["stories"]
    assert (filtered["matching"], filtered["claim_count"]) == (1, 13)
    assert len(shelf.ask("story", id="joined")["story"]["claims"]) == 13
    assert shelf.take(story("joined", "doubted")).listed(story="joined") == ["doubted"]


def _revision(time, posts, status="unverified", **changes):
    times = {"first_seen": at("10:00"), "last_seen": at(time), "as_of": at(time), "timeline": None}
    return claim("a", revision=posts, posts=posts, status=status, basis=f"As at {time}.", **times | changes)


@pytest.mark.parametrize("way", ["take", "trickle"])
def test_the_past_is_as_it_was_published(shelf, way):
    lives = [_revision("10:00", 1), _revision("10:30", 40, "disputed"), _revision("10:35", 41, "disputed")]
    getattr(shelf.holding(), way)(*lives, _revision("11:00", 90, "likely_false"))
    seen = [shelf.claim("a", as_of=at(time)) for time in ("10:29", "10:30", "10:59", "11:00")]
    assert [(one["status"], one["posts"], one["basis"]) for one in seen] == [
        ("unverified", 1, "As at 10:00."),
        *[("disputed", 40, "As at 10:30.")] * 2,
        ("likely_false", 90, "As at 11:00."),
    ]
    assert shelf.listed(as_of=at("09:59")) == shelf.listed(as_of=at("10:10"), flag="any") == []
    changes = shelf.ask("changes")["changes"]
    assert [(one["was"], one["status"], one["at"]) for one in changes] == [
        ("disputed", "likely_false", at("11:00")),
        ("unverified", "disputed", at("10:30")),
    ]
    briefing = shelf.ask("briefing", since=at("10:10"), as_of=at("10:45"))
    assert [briefing[name]["total"] for name in ("disputed", "likely_false", "changes")] == [1, 0, 1]
    assert not briefing["stories"][0]["new"]


def test_before_its_first_record_a_claim_is_counted_from_its_posts_and_has_no_status(shelf):
    roles = {"10:00": "asserts", "10:10": "denies", "10:20": "denies", "10:50": "asserts"}
    posts = [record for t, role in roles.items() for record in (post(t, by=role, time=t), assigned(t, "a", role))]
    line = Timeline(at("10:00"), 600, [1, 1, 1, 0, 0, 1], [0, 1, 1, 0, 0, 0])
    then = shelf.holding(_revision("11:00", 4, "refuted", timeline=line), *posts).claim("a", as_of=at("10:25"))
    assert (then["status"], then["posts"], then["sources"], then["denials"]) == ("unverified", 3, 2, 1)
    assert (then["last_seen"], then["timeline"]["posts"]) == (at("10:20"), [1, 1])


def test_the_claims_most_like_a_text_share_its_rare_words(shelf):
    shelf.holding(*CLAIMS, *(claim(f"c{n}", f"The water is at {n}") for n in range(20)))
    with shelf.archive.reading() as db:
        assert alike(db, "is the DAM gone?")[0].claim_id == "dam"
        assert alike(db, "dam", theme="fire") == alike(db, "") == []


@pytest.mark.parametrize(("last", "since"), [("likely_false", "10:40"), ("unverified", "11:00")])
def test_a_folders_changes_give_the_statuses_before_a_claims_only_record(shelf, last, since):
    steps = {"10:15": "disputed", "10:40": "likely_false"}
    changes = [("changes", "a", msgspec.json.encode(Change("a", "flood", at(t), s, 0.2, t))) for t, s in steps.items()]
    line = Timeline(at("10:00"), 600, [1, 1, 2, 4, 0, 8], [0] * 6)
    shelf.holding(_revision("11:00", 16, last, timeline=line)).trickle(*changes)
    seen = [shelf.claim("a", as_of=at(time)) for time in ("10:14", "10:15", "10:35", "10:55", "11:00")]
    assert [one["status"] for one in seen] == ["unverified", "disputed", "disputed", "likely_false", last]
    assert (seen[2]["basis"], shelf.claim("a")["status_since"]) == ("10:15", at(since))
    assert [one["at"] for one in shelf.ask("changes")["changes"]] == sorted({*map(at, steps), at(since)}, reverse=True)
