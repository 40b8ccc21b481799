"""What is withdrawn leaves every output, however late that is, and does not come back."""

import msgspec
import numpy as np
import pytest

from claimstream.models.batch import Batch
from claimstream.models.post import Profile
from claimstream.models.threads.roster import Roster
from claimstream.streams.engine.claims import ClaimsStage
from claimstream.streams.engine.scores import ScoresStage
from claimstream.streams.records import Verdict
from claimstream.streams.training.model_files import load_model
from tests.scenes import HOUR, START, Scene, delete, post, repost, takedown

SECRET = post("a", "The reservoir dam has burst beside Zanzibar farm #flood", author_id="ann", author_name="ann")
OTHER = post(
    "b", "Dam burst, and muddy water is pouring all over the farm #flood", 0.1, profile=Profile(START, followers=0)
)
REPOSTS = [repost(f"r{n}", SECRET, 0.2) for n in range(30)]
LATER = START + 200 * HOUR
WITHDRAWALS = {
    "delete": delete("a"),
    "takedown": takedown("ann"),
    "edit": msgspec.structs.replace(SECRET, text="Lovely weather for the picnic", edited_ms=LATER),
    "edit with a new id": post("a2", "Lovely weather for the picnic", 200, author_id="ann", replaces=("a",)),
}
each_withdrawal = pytest.mark.parametrize("withdrawal", WITHDRAWALS.values(), ids=WITHDRAWALS)


def restart(scene):
    state, scene.stage = scene.stage.state(), ClaimsStage(scene.stage.settings, epoch=1)
    scene.stage.restore(state)


@each_withdrawal
@pytest.mark.parametrize("left", [False, True], ids=["in the window", "after it"])
@pytest.mark.parametrize("seen", [True, False], ids=["seen", "only reposted"])
def test_the_text_leaves_claims_and_alerts(withdrawal, left, seen):
    scene = Scene(*[SECRET] * seen, *REPOSTS, OTHER)
    claim_id, (alert_id,) = scene.claim("b").claim_id, scene.alerts
    assert "Zanzibar" in scene.claims[claim_id].text == scene.alerts[alert_id].text
    if left:
        scene.pass_time(100)
        assert not len(scene.stage.themes["t"].window["claims"])
    restart(scene)
    scene.send(withdrawal)
    claim = scene.claims[claim_id]
    assert "Zanzibar" not in scene.everything()
    assert (claim.text, claim.posts, claim.independent_sources, claim.active) == (
        OTHER.text,
        31,
        1,
        not left and withdrawal.id != "a2",
    )
    assert (sum(claim.timeline.posts), claim.basis.split(" it ")[0]) == (31, "1 source asserts")
    scene.send(SECRET, repost("again", SECRET, 0.3) if withdrawal.deleted else OTHER)
    assert "Zanzibar" not in scene.everything()


def test_a_claim_that_has_left_goes_with_its_last_post_and_a_source_with_its_account():
    scene = Scene(SECRET)
    claim_id = scene.claim("a").claim_id
    scene.pass_time(100)
    scene.send(takedown("ann"))
    assert (scene.claims[claim_id], scene.assignments["a"], scene.sources["t/ann"]) == (None, None, None)


def test_a_post_that_has_left_a_claim_which_lives_on_is_taken_out_of_its_counts():
    scene = Scene(SECRET, *REPOSTS)
    for hour in (20, 40, 60):
        scene.send(repost(f"alive{hour}", SECRET, hour))
        scene.pass_time(hour)
    assert scene.stage.themes["t"].window.post_rows(Batch(REPOSTS).keys).max() < 0
    scene.send(delete("r1"), delete("r1"), takedown("by-r1"), takedown("by-r2"))
    claim = scene.claim("a")
    assert (claim.active, claim.posts, claim.sources, sum(claim.timeline.posts)) == (True, 32, 32, 32)


def test_a_status_does_not_outlast_the_trusted_post_that_it_rested_on():
    scene = Scene(msgspec.structs.replace(SECRET, profile=Profile(followers=900)), OTHER, trusted=("@ann",))
    scene.correct("set_role", "a", role="asserts")
    scene.pass_time(100)
    assert scene.claim("b").status == "likely_true"
    scene.send(delete("a"))
    assert (scene.claim("b").status, scene.claim("b").truth) == ("unverified", 0.5)


def test_an_account_that_is_back_can_post_again():
    scene = Scene(SECRET, takedown("ann", edited_ms=START + HOUR), post("old", "Dam", 0.5, author_id="ann"))
    scene.send(post("new", "Trains are running late", 2, author_id="ann"), takedown("ann", edited_ms=START + HOUR))
    assert (scene.assignments["a"], "old" in scene.assignments, scene.claim("new").posts) == (None, False, 1)
    assert scene.sources["t/ann"].claims == 1


@pytest.mark.parametrize("hours", [3, 100])
def test_a_takedown_that_comes_late_spares_what_was_posted_after_its_time(hours):
    posts = [SECRET, post("new", "Trains are running late", 2, author_id="ann")]
    notice, scene, roster = takedown("ann", edited_ms=START + HOUR), Scene(*posts), Roster()
    scene.pass_time(hours)
    scene.send(notice)
    assert (scene.assignments["a"], scene.claim("new").posts) == (None, 1)
    assert hours > 24 or scene.sources["t/ann"].claims == 1
    roster.add(Batch(posts))
    assert roster.deleted(Batch([notice]), np.ones(1, np.bool_)) == ["a"]


def test_an_account_that_is_back_keeps_the_record_that_an_expiry_published():
    scene = Scene(OTHER)
    back = post("new", "Trains are running late", 2, author_id="cy")
    later = (post(f"filler{n}", "", 100) for n in range(2001))
    scene.send(takedown("cy", edited_ms=START + HOUR), back, *later)
    assert scene.sources["t/cy"].claims == 1


def test_a_post_that_is_sent_again_after_the_window_keeps_its_result():
    posts = [SECRET, post("undated", "Trains are running late", created_ms=None), *REPOSTS]
    scene = Scene(*posts)
    scene.pass_time(100)
    assert scene.send(*posts) == []


def test_a_verdict_and_its_withdrawal_reach_a_claim_that_has_left():
    scene = Scene(SECRET)
    scene.pass_time(100)
    before = scene.claim("a")
    for verdict, status, truth in (("false", "refuted", 0), ("withdrawn", "unverified", before.truth)):
        scene.stage.apply_verdict(Verdict(before.claim_id, verdict))
        scene.refresh()
        assert (scene.claim("a").status, scene.claim("a").truth) == (status, truth)
    assert scene.claim("a").basis == before.basis


def test_a_theme_that_is_no_longer_followed_takes_deletes_and_closes():
    scene = Scene(SECRET, OTHER)
    for hour, notices in ((1, [delete("a")]), (30, []), (60, []), (100, []), (101, [])):
        for step in scene.stage.tick(START + hour * HOUR, ["other"], 1000, Batch(notices)):
            scene.take(step.assignments)
        scene.refresh()
        assert "Zanzibar" not in scene.everything()
        assert scene.claim("b").active == (hour == 1)
    assert not len(scene.stage.themes["t"].window["posts"])


class Outputs:
    def __init__(self):
        self.stage, self.scores, self.posts = ScoresStage(load_model(None), 24 * HOUR), {}, {}

    def send(self, *posts, hour):
        state, self.stage = self.stage.state(), ScoresStage(self.stage.model, 24 * HOUR)
        self.stage.restore(state)
        scoring = self.stage.process(Batch(posts), Batch(posts).created_ms, np.full(len(posts), START + hour * HOUR))
        self.scores.update(scoring.scores)
        for piece in scoring.post_records():
            self.posts.update((id_, record and msgspec.json.encode(record)) for id_, record in piece)
        return scoring.scores


@each_withdrawal
@pytest.mark.parametrize("hour", [1, 200])
def test_the_text_leaves_the_posts_output_with_the_reposts_that_carry_it(withdrawal, hour):
    out = Outputs()
    out.send(SECRET, OTHER, *REPOSTS, hour=0)
    assert all(b"Zanzibar" in out.posts[id_] for id_ in ("a", "r0"))
    out.send(withdrawal, hour=hour)
    out.send(post("x", "Time passes", 400), hour=400)
    assert out.send(SECRET, OTHER, *REPOSTS, hour=400) == []
    if withdrawal.deleted:
        out.send(repost("late", SECRET, 400), hour=400)
    assert b"Zanzibar" not in b"".join(filter(None, out.posts.values()))
    assert (out.scores["a"] is None, bool(out.scores["r0"]), bool(out.posts["b"])) == (withdrawal.deleted, True, True)
