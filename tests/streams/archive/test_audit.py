"""Verdicts and corrections."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from claimstream.streams.desk.answers.audit import role_labels
from claimstream.streams.desk.events import correction_from, verdict_from
from claimstream.streams.desk.queries import CorrectionRequest, Refused, Seen, ThemeKey, VerdictRequest
from claimstream.streams.records import Correction, Outcome, Verdict
from tests.streams.desk.samples import assigned, at, claim, post

ANA, BEN = Verdict("a", "false", "Ana", at=at("12:01")), Verdict("a", "true", "Ben", at=at("12:02"))


def ruled(*verdicts, **changes):
    status = "confirmed" if verdicts[-1].verdict == "true" else "refuted"
    return claim("a", **{"revision": 2, "status": status, "verdict": verdicts[-1], "verdicts": verdicts} | changes)


@settings(max_examples=6)
@given(st.permutations([claim("twin", merged_into="a"), claim("a"), replace(ANA, claim_id="twin")]))
def test_a_verdict_waits_out_of_the_queue_and_only_the_engine_changes_the_status(shelf, records):
    shown = shelf.holding().trickle(*records).claim("a")
    assert (shown["status"], shown["verdict"], shown["pending_verdict"]["by"]) == ("unverified", None, "Ana")
    assert shelf.listed(status=("refuted",)) == shelf.listed(sort="review") == []
    assert shelf.ask("verdicts", theme="flood")["verdicts"][0]["text"] == "Story twin"
    assert shelf.take(claim("a", revision=2)).claim("a")["pending"], "a revision that was on its way is no answer"
    assert not shelf.take(ruled(ANA, revision=3)).claim("a")["pending"]


def test_what_is_awaited_is_the_difference_in_the_verdicts_in_force(shelf):
    def awaited():
        waiting = shelf.claim("a")["pending_verdict"]
        return waiting and (waiting["by"], waiting["verdict"])

    shelf.holding(ANA, BEN, ruled(ANA, BEN))
    assert awaited() is None
    shelf.take(Verdict("a", "withdrawn", "Cy"))
    assert awaited() is None
    shelf.take(Verdict("a", "withdrawn", " ana"))
    assert awaited() == (" ana", "withdrawn")
    shelf.take(ruled(BEN, revision=3))
    assert awaited() is None
    assert [one["in_force"] for one in shelf.ask("verdicts")["verdicts"]] == [False, False, True, False]


def test_a_record_that_names_only_its_last_verdict_answers_them_all(shelf):
    assert not shelf.holding(ANA, BEN, ruled(BEN, verdicts=())).claim("a")["pending"]


def test_on_a_claim_that_has_left_the_window_the_verdict_in_force_is_shown(shelf):
    shelf.holding(claim("a", active=False, status="disputed"), BEN, replace(ANA, at=at("15:00")))
    assert shelf.listed(status=("refuted",)) == ["a"]
    assert (shelf.claim("a")["pending"], shelf.claim("a", as_of=at("14:00"))["status"]) == (False, "disputed")
    assert shelf.take(Verdict("a", "withdrawn", "Ana")).claim("a")["status"] == "confirmed"
    assert shelf.take(("verdicts", "a", None)).claim("a")["status"] == "disputed"


def refusal(shelf, make, asked, by="Ana"):
    with shelf.archive.reading() as db, pytest.raises(Refused) as caught:
        make(db, asked, by)
    return caught.value.status, str(caught.value)


def test_a_verdict_is_sent_without_a_word_of_a_post(shelf):
    shelf.holding(claim("a", statement="The dam broke", post_id="p"), claim("b", statement="Mine", reworded=True))
    with shelf.archive.reading() as db:
        quoted, own = (verdict_from(db, VerdictRequest(key, "false"), "Ana") for key in "ab")
    assert (quoted.text, quoted.post_id, own.text) == (None, "p", "Mine")
    shelf.take(quoted).take(claim("a", revision=2, statement="Since reworded", post_id="q"))
    assert shelf.ask("audit", q="dam bro", theme="flood")["entries"][0]["text"] == "The dam broke"
    assert shelf.ask("audit", q="dam", theme="fire")["total"] == 0
    (review,) = shelf.ask("verdicts.jsonld")
    assert (review["claimReviewed"], review["author"]["name"]) == ("The dam broke", "Ana")
    assert at("12:00") in str(review), "the claim's last post, by which later witnesses are known to be fresh"


def test_a_verdict_on_what_has_changed_is_refused_with_the_news(shelf):
    shelf.holding(claim("a", statement="Now", post_id="p"), BEN)
    for asked, news in [
        (VerdictRequest("a", "false", seen=Seen(verdict=0)), "Ben has given"),
        (VerdictRequest("a", "false", seen=Seen(post_id="q")), "wording has changed"),
        (VerdictRequest("a", "false", seen=Seen(statement="Then")), "wording has changed"),
        (VerdictRequest("a", "withdrawn"), "Ana has no verdict in force"),
    ]:
        status, sentence = refusal(shelf, verdict_from, asked)
        assert (status, news in sentence) == (409, True)
    with shelf.archive.reading() as db:
        assert verdict_from(db, VerdictRequest("a", "withdrawn", seen=Seen("p", "Now", 1)), "ben").by == "ben"


def test_a_correction_that_makes_no_sense_is_refused(shelf):
    shelf.holding(
        claim("a"), claim("twin", merged_into="a"), claim("smoke", theme="fire"), post("p"), assigned("p", "a")
    )
    shelf.take(Correction("1", "flood", "reword"), Correction("2", "flood", "undo", undoes="1"))
    for fields, status, cause in [
        ({"action": "set_role", "claim_id": "a", "post_ids": ("p",)}, 400, "needs role"),
        ({"action": "move", "post_ids": ("p",)}, 400, "needs `theme`"),
        ({"action": "move", "post_ids": ("p", "q"), "into": "a"}, 404, "no post q"),
        ({"action": "reword", "claim_id": "a", "statement": " \n"}, 400, "needs statement"),
        ({"action": "merge_claims", "claim_id": "a", "into": "smoke"}, 400, "different themes"),
        ({"action": "merge_claims", "claim_id": "a", "into": "twin"}, 409, "the same already"),
        ({"action": "merge_stories", "story_id": "a", "into": "nothing"}, 404, "no such story"),
        ({"action": "undo", "undoes": "1"}, 409, "undone already"),
        ({"action": "undo", "undoes": "2"}, 409, "cannot be undone"),
        ({"action": "undo", "undoes": "3"}, 404, "no such correction"),
    ]:
        refused = refusal(shelf, correction_from, CorrectionRequest(**fields))
        assert (refused[0], cause in refused[1]) == (
            status,
            True,
        ), refused


def test_labels_are_the_roles_that_stand_corrected(shelf):
    def role(key, name, *post_ids):
        return Correction(key, "flood", "set_role", post_ids, name)

    shelf.holding(
        role("1", "denies", "p", "q"), role("2", "comments", "q"), role("3", "repeats", "r"), role("1", "denies")
    )
    shelf.take(Outcome("5", "flood", False, "Too late."), Outcome("2", "flood", True))
    shelf.take(Correction("4", "flood", "undo", undoes="2"), Correction("5", "flood", "undo", undoes="3"))
    with shelf.archive.reading() as db:
        assert role_labels(db, ThemeKey()) == {"p": "denies", "q": "denies", "r": "asserts"}
    listed = shelf.ask("corrections")["corrections"]
    assert [(one["undone"], one["outcome"] and one["outcome"]["applied"]) for one in listed] == [
        *[(False, False), (False, None), (False, None), (True, True), (False, None)]
    ]
