import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from claimstream.streams.desk.excerpt import MOST_CLAIM_BYTES, MOST_CLAIMS, Excerpt
from claimstream.streams.records import Change, Verdict
from tests.streams.desk.browsing import report_of
from tests.streams.desk.samples import MARKUP, alert, at, claim, exhibit, source


def written(*records, changes=()):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', report_of(records, changes).decode())[1])


def test_a_large_run_keeps_the_flagged_its_top_each_theme_and_what_alerts_and_verdicts_name():
    claims = [claim(f"c{n}", posts=n, supporting=(exhibit(f"s{n}"),)) for n in range(1, 3000)]
    claims += [claim("lone", theme="fire"), claim("twin", merged_into="c1"), claim("small", status="disputed")]
    sources = [source(f"s{n}", track_record=3000 - n) for n in range(3000)]
    snapshot = written(*claims, *sources, alert("c2"), Verdict("twin", "true"))
    held = {one["claim_id"]: one for one in snapshot["claims"]}
    assert held.keys() == {"small", "lone", "c1", "c2", *(f"c{2999 - n}" for n in range(MOST_CLAIMS - 4))}
    assert (held["c1"]["status"], held["c1"]["pending"]) == ("unverified", False), "it shows what was published"
    assert snapshot["totals"].items() >= {"claims": 3001, "sources": 3000, "alerts": 1, "verdicts": 1}.items()
    ids = [one["source_id"] for one in snapshot["sources"]]
    assert len(ids) == len(set(ids)) < 1000
    assert {"s0", "s2999"} <= set(ids)


def test_a_flagged_claim_outlasts_any_number_of_larger_ones():
    excerpt = Excerpt()
    excerpt.take("claims", [("small", claim("small", status="likely_false"))])
    big = claim("big", posts=99)
    excerpt.take("claims", [(f"c{n}", big) for n in range(30_000)])
    assert [one.claim_id for one in excerpt.claims()] == ["small", "big"]


@settings(derandomize=True, max_examples=50)
@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from(["unverified", "disputed", "refuted", "merged", None])))
)
def test_the_flagged_are_counted_by_the_last_record_of_each(changes):
    excerpt = Excerpt()
    for key, status in changes:
        merged = claim(key, status="disputed", merged_into="z")
        excerpt.take("claims", [(key, merged if status == "merged" else status and claim(key, status=status))])
    last = dict(changes)
    flagged = sorted(status for _, status, _ in excerpt.flagged().elements())
    assert flagged == sorted(status for status in last.values() if status in ("disputed", "refuted"))
    assert {one.claim_id: one.status for one in excerpt.claims()} == {
        key: status for key, status in last.items() if status not in ("merged", None)
    }


def test_it_keeps_facts_before_opinion_and_the_claim_that_superseded_one():
    opinion = [claim(f"o{n}", posts=20, story_id="s", checkable=0.5) for n in range(MOST_CLAIMS)]
    fact = claim("fact", posts=9, story_id="s", checkable=0.95, superseded_by="later")
    held = written(*opinion, claim("later", relevance=0.0, story_id="s"), fact)["claims"]
    assert (held[0]["claim_id"], held[-1]["claim_id"], len(held)) == ("fact", "later", MOST_CLAIMS)


def test_long_posts_do_not_make_a_large_file():
    claims = [claim(f"c{n}", "long " * 10_000, posts=n) for n in range(500)]
    assert len(report_of(claims)) < 3.2 * MOST_CLAIM_BYTES
    assert written(*claims)["claims"][0]["claim_id"] == "c499"


def test_markup_in_a_post_cannot_end_the_snapshot():
    assert written(claim("a", MARKUP))["claims"][0]["text"] == MARKUP


def test_alerts_are_newest_first():
    alerts = [alert("a", at=f"2031-03-0{day}T00:00:00Z") for day in (2, 3, 1)]
    assert [one["at"][9] for one in written(claim("a"), *alerts)["alerts"]] == ["3", "2", "1"]


def test_a_story_s_updates_are_dated_by_the_run_s_changes():
    change = Change("a", "flood", at("11:20"), "disputed", 0.4, "Two deny it.")
    (story,) = written(claim("a", status="disputed"), changes=[change])["stories"]
    assert [(one["at"], one["status"]) for one in story["updates"]] == [(at("11:20"), "disputed")]
