import random
from collections import Counter, defaultdict
from copy import deepcopy

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from claimstream.models.claims.reviser import NEW, Reviser
from claimstream.models.evidence import Role
from claimstream.models.keys import Strings
from claimstream.models.simulation import Scenario, simulate
from claimstream.models.window.tables import NO_ROLE, Authority
from claimstream.streams.records import Correction, Verdict
from tests.scenes import START, Scene, delete, post, repost

DAM, PIZZA = post("dam", "The reservoir dam has burst"), post("pizza", "Free pizza at the library")
WEIR = post("weir", "Reservoir dam burst its weir")


@pytest.mark.parametrize("merged", [False, True], ids=["emptied", "merged"])
def test_a_story_that_went_out_just_before_a_crash_loses_a_withdrawn_text(merged):
    scene = Scene(DAM)
    checkpoint = deepcopy(scene.stage.state())
    scene.send(PIZZA)
    assert "pizza at" in scene.everything()

    scene.stage.restore(checkpoint)
    scene.stage.republish()
    scene.refresh, refresh = lambda: None, scene.refresh
    pizza = scene.claim("pizza").claim_id
    scene.send(PIZZA)
    if merged:
        scene.correct("merge_claims", claim_id=pizza, into=scene.claim("dam").claim_id)
    scene.send(delete("pizza"))
    scene.claims.clear()  # their revisions start again
    refresh()
    assert [story.title for story in scene.stories.values() if story] == [DAM.text]


@pytest.fixture
def scene():
    copy, reply = post("copy", WEIR.text), post("reply", "That is not true", reply_to="weir")
    return Scene(DAM, PIZZA, WEIR, copy, repost("repost", WEIR), reply, post("below", "Oh dear", reply_to="reply"))


def test_a_role_carries_to_reposts_and_replies_and_can_be_given_back(scene):
    done = scene.correct("set_role", "weir", role="denies")
    assert [scene.role(id_) for id_ in ("weir", "copy", "repost", "reply")] == [
        "denies",
        "repeats",
        "denies",
        "comments",
    ]
    assert (scene.assignments["weir"].revision, scene.assignments["copy"].revision) == (1, 0)
    assert [shown.id for shown in scene.claim("dam").denying] == ["weir"]
    scene.undo(done)
    assert [scene.role(id_) for id_ in ("weir", "repost", "reply")] == ["asserts", "repeats", "denies"]


def test_a_wording_moves_with_its_copies_and_threads_and_takes_later_ones(scene):
    done = scene.correct("move", "repost")
    scene.send(post("later", WEIR.text), post("answer", "Oh no", reply_to="below"))
    moved = scene.claim("weir")
    assert done.claim_id == moved.claim_id
    assert (moved.text, moved.posts, moved.independent_sources, moved.denials) == (WEIR.text, 7, 1, 1)
    assert (scene.claim("dam").posts, scene.claim("dam").denials) == (1, 0)
    scene.correct("move", "weir", into=scene.claim("pizza").claim_id, role="questions")
    assert (scene.claims[moved.claim_id], scene.claim("pizza").posts, scene.role("later")) == (None, 8, "questions")


def test_a_reply_can_leave_its_thread_for_a_claim_of_its_own(scene):
    done = scene.correct("move", "reply", role="asserts")
    assert scene.claim("below") is scene.claim("reply") is not scene.claim("weir")
    assert (scene.claim("reply").text, scene.claim("reply").posts) == ("That is not true", 2)
    scene.undo(done)
    scene.send(post("deeper", "Oh my", reply_to="below"))
    assert scene.claim("deeper") is scene.claim("reply") is scene.claim("weir")
    assert (scene.role("reply"), scene.claims[done.claim_id]) == ("denies", None)


def test_undoing_a_merge_gives_back_posts_and_verdicts(scene):
    dam, pizza = scene.claim("dam").claim_id, scene.claim("pizza").claim_id
    status = scene.claims[dam].status
    scene.stage.apply_verdict(Verdict(pizza, "false"))
    done = scene.correct("merge_claims", claim_id=pizza, into=dam)
    scene.send(post("meanwhile", "Yum", reply_to="pizza"))
    assert (scene.claims[pizza].merged_into, scene.claims[dam].posts, scene.claims[dam].status) == (dam, 8, "refuted")
    assert scene.claims[dam].statement == PIZZA.text
    scene.undo(done)
    assert [(scene.claims[id_].posts, scene.claims[id_].status) for id_ in (dam, pizza)] == [
        (6, status),
        (2, "refuted"),
    ]
    assert (scene.assignments["meanwhile"].claim_id, scene.claims[pizza].active) == (pizza, True)


def test_posts_that_are_moved_together_share_one_new_claim(scene):
    done = scene.correct("move", "pizza", "weir", "copy", "nobody")
    assert scene.claim("pizza") is scene.claim("weir") is scene.claims[done.claim_id]
    assert "1 of its 4 posts are not in the window" in done.detail


@pytest.mark.parametrize("closed", [False, True], ids=["open", "closed"])
def test_stories_merge_and_a_statement_is_reworded_until_it_is_undone(scene, closed):
    if closed:
        scene.pass_time(100)
    dam, pizza = scene.claim("dam"), scene.claim("pizza")
    merged = scene.correct("merge_stories", story_id=pizza.story_id, into=dam.story_id)
    reworded = scene.correct("reword", claim_id=dam.claim_id, statement="The  dam is gone ")
    scene.restart()
    story = scene.stories[dam.story_id]
    assert (story.claim_ids, story.posts, story.title) == ([dam.claim_id, pizza.claim_id], 7, "The dam is gone")
    assert (scene.stories[pizza.story_id].merged_into, scene.claim("pizza").story_id) == (dam.story_id, dam.story_id)
    assert (scene.claim("dam").reworded, scene.claim("dam").text) == (True, dam.text)
    assert scene.undo(merged).applied
    assert scene.undo(reworded).applied
    for claim in (dam, pizza):
        story, now = scene.stories[claim.story_id], scene.claims[claim.claim_id]
        assert (story.claim_ids, story.title, story.merged_into) == ([claim.claim_id], claim.statement, None)
        assert (now.statement, now.reworded, now.story_id) == (claim.statement, False, claim.story_id)


def test_what_cannot_be_done_changes_nothing_and_says_why(scene):
    dam = scene.claim("dam")
    first, second = (scene.correct("set_role", "dam", role=role) for role in ("questions", "denies"))
    before = scene.everything()
    refusals = {
        "None of its posts": scene.correct("set_role", "nobody", role="denies"),
        "is not in the window": scene.correct("move", "dam", into="c" + "0" * 16),
        "in that claim already": scene.correct("move", "dam", into=dam.claim_id),
        "one claim already": scene.correct("merge_claims", claim_id=dam.claim_id, into=dam.claim_id),
        "Story ? is not known": scene.correct("merge_stories", story_id=dam.story_id, into="?"),
        "Claim ? is not known": scene.correct("reword", claim_id="?", statement="Words"),
        f"undo {second.correction_id} first": scene.undo(first),
        "not in force": scene.correct("undo", undoes="nothing"),
        "no theme": scene.stage.correct(Correction("other", "u", "move", ("dam",)))[1],
    }
    assert [cause for cause, outcome in refusals.items() if outcome.applied or cause not in outcome.detail] == []
    assert scene.stage.correct(Correction(first.correction_id, "t", "set_role", ("dam",), "questions"))[1] == first
    assert scene.everything() == before


def test_the_reader_cannot_overrule_a_person_until_that_is_undone(scene):
    def reader_changes():
        state = scene.stage.themes["t"]
        reviser, (dam, pizza) = (
            Reviser(state.window, state.matcher),
            state.window.post_rows(Strings(["dam", "pizza"]).keys),
        )
        return [
            reviser.set_role(dam, Role.DENIES, Authority.READER),
            reviser.move(pizza, NEW, NO_ROLE, Authority.READER),
        ]

    done = (
        scene.correct("set_role", "dam", role="questions"),
        scene.correct("move", "pizza", into=scene.claim("dam").claim_id),
    )
    assert reader_changes() == [False, False]
    assert all(scene.undo(one).applied for one in done)
    assert reader_changes() == [True, True]


def simulated(seed):
    return [
        post(item.id, item.text, n / 100, reply_to=item.reply_to, is_repost=item.is_repost, repost_of=item.repost_of)
        for n, item in enumerate(item.post for item in simulate(Scenario(posts=400, seed=seed, start_ms=START)))
    ]


def correct_at_random(scene, draw, posts):
    ids, (one, other) = [item.id for item in draw.sample(posts, 2)], draw.choices(list(scene.claims), k=2)
    role, stories = draw.choice(["asserts", "denies", "questions", "comments"]), draw.choices(list(scene.stories), k=2)
    action, named, fields = draw.choice(
        [
            ("set_role", ids, {"role": role}),
            ("move", ids, {"into": draw.choice([one, None]), "role": draw.choice([role, None])}),
            ("merge_claims", (), {"claim_id": one, "into": other}),
            ("merge_stories", (), {"story_id": stories[0], "into": stories[1]}),
            ("reword", (), {"claim_id": one, "statement": role}),
        ]
    )
    return scene.correct(action, *named, **fields)


@settings(max_examples=25)
@given(st.integers(0, 10_000))
@example(881)  # a post is moved out of a merged claim
def test_undoing_every_correction_gives_back_the_claims(seed):
    def seen():
        claims = [claim for claim in scene.claims.values() if claim and not claim.merged_into]
        posts = {id_: (scene.claim(id_).claim_id, one.role) for id_, one in scene.assignments.items() if one.claim_id}
        return posts, {claim.claim_id: (claim.posts, claim.story_id, claim.reworded) for claim in claims}

    draw, posts = random.Random(seed), simulated(seed)[:150]
    scene = Scene(*posts)
    before, done = seen(), [correct_at_random(scene, draw, posts) for _ in range(10)]
    assert all(scene.undo(one).applied for one in reversed(done) if one.applied)
    assert seen() == before


def counted_afresh(scene, posts):
    """Each claim's posts, sources, witnesses and at most its deniers, from the assignments alone."""
    roles = defaultdict(lambda: defaultdict(list))
    for item in posts:
        if (record := scene.assignments.get(item.id)) and record.claim_id:
            roles[scene.survivor(record.claim_id).claim_id][item.author_id].append(record.role)
    return {
        claim_id: (
            sum(map(len, by_source.values())),
            len(by_source),
            Counter(said[0] for said in by_source.values() if len(said) == 1),
        )
        for claim_id, by_source in roles.items()
    }


@settings(max_examples=25)
@given(st.integers(0, 10_000))
def test_any_corrections_give_the_tallies_of_counting_afresh(seed):
    draw, posts, done = random.Random(seed), simulated(seed), []
    scene = Scene(*posts[:100])
    for end in range(130, len(posts), 30):
        for _ in range(draw.randrange(8)):
            undoing = done and draw.random() < 0.3
            done.append(scene.undo(draw.choice(done)) if undoing else correct_at_random(scene, draw, posts[:end]))
        if draw.random() < 0.3:
            scene.restart()
        scene.send(
            *posts[end - 30 : end],
            *[delete(id_) for id_ in draw.sample(list(scene.assignments), 2)][: 0 if seed % 2 else 2],
        )

        expected = counted_afresh(scene, posts)
        claims = {key: claim for key, claim in scene.claims.items() if claim and not claim.merged_into}
        assert claims.keys() == expected.keys()
        for key, (count, sources, said) in expected.items():
            claim = claims[key]
            assert (claim.posts, claim.sources, sum(claim.timeline.posts)) == (count, sources, count)
            assert (claim.independent_sources, sum(claim.timeline.denials)) == (said["asserts"], said["denies"])
            assert claim.denials <= said["denies"]
            assert claim.questions <= said["questions"]
    for item in posts:  # a thread is in one claim, but for the replies that were moved out of it
        if item.is_repost and all(scene.assignments.get(id_) for id_ in (item.id, item.repost_of)):
            assert scene.claim(item.id) is scene.claim(item.repost_of)
