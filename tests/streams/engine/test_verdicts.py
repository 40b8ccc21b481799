"""A verdict stays on the words that were judged, and is its giver's alone to withdraw."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimstream.models.claims.reviser import Reviser
from claimstream.streams.records import Verdict
from tests.scenes import Scene, delete, post, takedown

HALL = post("hall", "Just in: Tarn city hall is in lockdown")
SAME = post("same", "Tarn city hall is in lockdown, our reporter says")
DRIFTING = [post(f"d{n}", f"Tarn city embassy in lockdown after gunfire {n * 'heard '}", 0.1) for n in range(12)]
PIZZA = post("pizza", "Free pizza at the library")
WORDS = "Tarn city hall is in lockdown"
closed_or_open = pytest.mark.parametrize("closed", [False, True], ids=["open", "closed"])


def checks(scene):
    return {id_: check and check.text for id_, check in scene.stage.judged()}


def test_a_judged_claim_keeps_its_statement_where_another_would_drift():
    assert "embassy" in Scene(HALL, *DRIFTING).claim("hall").statement
    scene = Scene(HALL)
    scene.judge("hall", "true", "Ana")
    scene.send(*DRIFTING)
    claim = scene.claim("hall")
    assert (claim.status, claim.statement, claim.verdict.text, claim.verdict.post_id) == (
        "confirmed",
        WORDS,
        WORDS,
        "hall",
    )


def test_a_verdict_on_a_post_that_was_shown_a_moment_ago_brings_that_statement_back():
    scene = Scene(HALL, *DRIFTING)
    scene.judge("hall", "true", post_id="hall")
    assert (scene.claim("hall").status, scene.claim("hall").statement) == ("confirmed", WORDS)


@closed_or_open
def test_a_verdict_on_other_words_sets_no_status_and_asks_for_review(closed):
    scene = Scene(HALL)
    if closed:
        scene.pass_time(100)
    scene.judge("hall", "true", text="Tarn airport is in lockdown")
    claim = scene.claim("hall")
    assert (claim.status, claim.verdict, claim.review, len(claim.verdicts)) == ("unverified", None, "drifted", 1)
    assert "no longer says what a person judged" in claim.basis


@closed_or_open
def test_rewording_sends_a_verdict_back_to_review_and_the_new_words_can_be_judged(closed):
    scene = Scene(HALL)
    scene.judge("hall", "true", "Ana")
    if closed:
        scene.pass_time(100)
    done = scene.correct("reword", claim_id=scene.claim("hall").claim_id, statement="Tarn city hall is not in lockdown")
    assert (scene.claim("hall").status, scene.claim("hall").review) == ("unverified", "drifted")
    scene.judge("hall", "false", "Ben")
    verdict = scene.claim("hall").verdict
    assert (verdict.by, verdict.text, verdict.post_id) == ("Ben", "Tarn city hall is not in lockdown", None)
    scene.undo(done)
    assert (scene.claim("hall").status, scene.claim("hall").verdict.by) == ("confirmed", "Ana")


def test_a_verdict_goes_with_its_post_when_a_person_moves_that():
    scene = Scene(HALL, *DRIFTING)
    scene.judge("hall", "false", post_id="hall")
    scene.correct("move", "hall")
    assert [(scene.claim(id_).status, scene.claim(id_).review) for id_ in ("hall", "d0")] == [
        ("refuted", None),
        ("unverified", "drifted"),
    ]
    scene.judge("hall", "withdrawn")
    assert [scene.claim(id_).verdicts for id_ in ("hall", "d0")] == [(), ()]


@closed_or_open
@pytest.mark.parametrize("notice", [delete("hall"), takedown("by-hall")], ids=["delete", "takedown"])
def test_a_delete_takes_the_words_and_leaves_the_verdict(closed, notice):
    scene = Scene(HALL, SAME)
    scene.judge("hall", "false", "Ana", post_id="hall", note="Rang them")
    (id_,) = checks(scene)
    if closed:
        scene.pass_time(100)
    scene.restart()
    scene.send(notice)
    claim = scene.claim("same")
    assert (claim.status, claim.verdict.text, claim.verdict.note) == ("refuted", None, "Rang them")
    assert (claim.verdicts, checks(scene)) == ((claim.verdict,), {id_: None})
    assert "Just in" not in scene.everything()


def test_the_words_leave_the_memory_after_the_claim_and_its_theme_have_gone():
    scene = Scene(HALL)
    scene.judge("hall", "false")
    scene.send(post("edited", "Tarn city hall is open", 0.1, author_id="by-hall", replaces=("hall",)))
    (id_,) = told = checks(scene)
    assert told == {id_: WORDS}
    del scene.stage.themes["t"]
    scene.restart()
    scene.send(delete("edited"))
    assert checks(scene) == {id_: None}
    assert WORDS.encode() not in b"".join(array.tobytes() for array in scene.stage.state().values())


def test_a_claim_that_has_lost_the_judged_post_does_not_pass_the_verdict_to_other_words():
    scene = Scene(HALL, *DRIFTING)
    scene.judge("hall", "true", post_id="hall")
    scene.send(delete("hall"))
    assert (scene.claim("d0").status, scene.claim("d0").review) == ("unverified", "drifted")


@closed_or_open
def test_each_analyst_withdraws_only_their_own_and_the_one_before_then_stands(closed):
    scene = Scene(HALL)
    estimate = scene.claim("hall").truth
    if closed:
        scene.pass_time(100)
    steps = [
        ("false", "Ana", "refuted"),
        ("true", "Ben", "confirmed"),
        ("withdrawn", "Cy", "confirmed"),
        ("withdrawn", " ben", "refuted"),
        ("withdrawn", "Ana", "unverified"),
    ]
    for verdict, by, status in steps:
        scene.judge("hall", verdict, by)
        assert scene.claim("hall").status == status
    assert scene.claim("hall").truth == pytest.approx(estimate, abs=0.02)
    assert set(checks(scene).values()) == {None}


def test_a_withdrawal_after_the_claim_has_left_takes_its_certainty_too():
    scene = Scene(HALL)
    scene.judge("hall", "false", "Ana")
    scene.pass_time(100)
    scene.judge("hall", "withdrawn", "Ana")
    assert (scene.claim("hall").status, scene.claim("hall").truth) == ("unverified", 0.5)


def test_a_withdrawal_on_one_claim_leaves_the_other_that_it_is_later_merged_with():
    scene = Scene(HALL, PIZZA)
    scene.judge("hall", "false", "Ana")
    scene.judge("pizza", "true", "Ana")
    scene.judge("pizza", "withdrawn", "Ana")
    scene.correct("merge_claims", claim_id=scene.claim("hall").claim_id, into=scene.claim("pizza").claim_id)
    assert (scene.claim("pizza").status, scene.claim("pizza").statement) == ("refuted", WORDS)
    scene.judge("pizza", "withdrawn", "Ana")
    assert scene.claim("pizza").verdicts == ()


def test_a_verdict_that_came_first_takes_no_part_in_grouping():
    first = Scene(HALL, *DRIFTING).claim("hall")
    scene = Scene()
    scene.stage.apply_verdict(Verdict(first.claim_id, "false"))
    scene.send(HALL, *DRIFTING)
    scene.pass_time(100)
    claim = scene.claim("hall")
    assert (claim.status, claim.posts, claim.verdict.text) == ("refuted", first.posts, first.statement)


@settings(max_examples=30)
@given(st.integers(0, 10_000))
def test_the_latest_verdict_that_is_not_withdrawn_stands_whatever_happens_between(seed):
    draw, scene, held, memory = random.Random(seed), Scene(HALL, PIZZA), {"hall": {}, "pizza": {}}, {}
    leaves_at = draw.randrange(20)
    for step in range(14):
        id_, by, verdict = draw.choice(list(held)), draw.choice("ABC"), draw.choice(["true", "false", "withdrawn"])
        scene.judge(id_, verdict, by)
        held[id_].pop(by, None)
        held[id_] |= {} if verdict == "withdrawn" else {by: verdict}
        if step == leaves_at:
            scene.pass_time(100)
        if draw.random() < 0.3:
            scene.restart()
        memory |= checks(scene)
        for id_, by_name in held.items():
            claim = scene.claim(id_)
            assert [(one.by, one.verdict) for one in claim.verdicts] == list(by_name.items())
            assert (
                claim.status == {"true": "confirmed", "false": "refuted", "": "unverified"}[["", *by_name.values()][-1]]
            )
        assert sum(map(bool, memory.values())) == sum(map(len, held.values()))


def test_a_refuted_claim_supersedes_nothing():
    scene = Scene(HALL, PIZZA)
    state, later = scene.stage.themes["t"], scene.claim("pizza").claim_id
    Reviser(state.window, state.matcher).supersede(0, 1)
    for verdict, successor in (("true", later), ("false", None), ("withdrawn", later)):
        scene.judge("pizza", verdict)
        assert scene.claim("hall").superseded_by == successor
