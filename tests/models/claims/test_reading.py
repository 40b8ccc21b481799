"""The engine with the real reader. Timelines are in hours."""

import msgspec
import numpy as np
import pytest

from claimstream.models.inquiry.questions import answer
from claimstream.models.post import Profile
from claimstream.models.reading.reader import load_reader
from claimstream.streams.engine.claims import ClaimsStage
from claimstream.streams.engine.reading import BudgetedReader
from tests.scenes import Scene, delete, post, reader, repost

ORDINARY, NEWSROOM = Profile(followers=800, listed=10), Profile(followers=900_000, listed=5000, verified=True)
FERRY = "The Hollin ferry has sunk off the point"
TUNNEL = "The Averil tunnel is closed to all traffic"


def crowd(text, name="c", hour=0.0):
    frames = ("{}", "Hearing that {}", "{}, a neighbour tells us", "Alert: {}")
    return [post(f"{name}{n}", frame.format(text), hour + n / 60, profile=ORDINARY) for n, frame in enumerate(frames)]


def with_authority(rumour, statement):
    return Scene(
        *crowd(rumour), post("a", statement, 0.1, author_name="coastguard", profile=NEWSROOM), trusted=("@coastguard",)
    )


@pytest.mark.parametrize(
    ("statement", "status"),
    [
        ("We can confirm that the Hollin ferry sank off the point this morning", "likely_true"),
        ("The Hollin ferry has sunk off the point. There is no evidence of a collision", "likely_true"),
        ("Talk of the Hollin ferry sinking is untrue. She is safely in port", "likely_false"),
        ("Our crews are on their way to the Hollin ferry off the point", "unverified"),
    ],
)
def test_a_trusted_source_settles_only_what_it_is_read_to_say(statement, status):
    scene = with_authority(FERRY, statement)
    assert scene.claim("c0").status in ("unverified", "disputed")
    assert scene.consult().claim("c0").status == status
    assert scene.claim("c0").statement == FERRY


@pytest.mark.parametrize(
    ("relations", "denied_back", "status"),
    [
        ((0.01, 0.97, 0.01, 0.01), 0.97, "likely_false"),
        ((0.01, 0.97, 0.01, 0.01), 0.05, "unverified"),
        ((0.01, 0.40, 0.01, 0.58), 0.40, "disputed"),
    ],
    ids=["sure", "only one way round", "unsure"],
)
def test_a_trusted_denial_counts_as_far_as_it_holds_both_ways_round(monkeypatch, relations, denied_back, status):
    def relate(pairs):
        (pair,) = pairs
        if "harbour" in pair.claim:
            return np.array([[0, denied_back, 0, 1 - denied_back]])
        return np.array([relations if "harbour" in pair.post else (1.0, 0, 0, 0)])

    monkeypatch.setattr(reader(), "relate", relate)
    scene = with_authority(FERRY, "The Hollin ferry has reached the harbour off the point")
    assert scene.consult().claim("c0").status == status


def test_the_basis_says_why_evidence_was_not_read():
    assert "reading is off" in with_authority(FERRY, f"Confirmed: {FERRY}").claim("c0").basis
    spanish = "El ferri de Hollin se ha hundido frente al cabo esta mañana"
    claim = Scene(post("a", spanish, author_name="costa"), trusted=("@costa",)).consult().claim("a")
    assert (claim.status, "cannot read its language" in claim.basis) == ("unverified", True)


def test_a_rumour_is_not_carried_by_a_vaguer_post_of_a_trusted_source_that_came_first():
    first = post("a", "Police operation under way at Tarn station", author_name="police", profile=NEWSROOM)
    scene = Scene(first, trusted=("@police",)).consult()
    scene.send(*crowd("Police operation under way at Tarn station after a bomb kills three", hour=0.1))
    assert scene.claim("c0") is scene.claim("a")
    scene.consult()
    assert (scene.claim("a").status, scene.claim("c0").status) == ("likely_true", "unverified")


def test_a_later_state_supersedes_a_claim_in_the_same_story():
    scene = Scene(*crowd(TUNNEL), *crowd("The Averil tunnel has reopened to all traffic", "later", 3)).consult()
    earlier, later = scene.claim("c0"), scene.claim("later0")
    assert (earlier.superseded_by, earlier.status, earlier.denials, later.posts) == (later.claim_id, "unverified", 0, 4)
    story = scene.stories[earlier.story_id]
    assert (set(story.claim_ids), story.posts) == ({earlier.claim_id, later.claim_id}, 8)


def test_news_in_a_reply_gets_a_claim_and_opinion_gets_no_estimate():
    news = post("news", "The power station at Dray has caught fire and two workers are injured", 0.1, reply_to="c0")
    scene = Scene(*crowd(TUNNEL), news, *crowd("What an idiot, I can't stand him", "rude")).consult()
    assert scene.claim("news") is not scene.claim("c0")
    assert scene.claim("news").checkable > 0.5 > scene.claim("rude0").checkable
    assert (scene.claim("rude0").truth, scene.claim("rude0").status) == (0.5, "unverified")


def test_a_person_outranks_the_reader():
    scene = with_authority(FERRY, "Talk of the Hollin ferry sinking is untrue. She is safely in port")
    scene.correct("move", "a", into=scene.claim("c0").claim_id)
    scene.correct("set_role", "a", role="comments")
    assert (scene.consult().role("a"), scene.claim("c0").status) == ("comments", "unverified")


def test_a_status_waits_to_be_read_again_when_its_anchor_is_deleted():
    scene = with_authority(FERRY, "We can confirm that the Hollin ferry sank off the point this morning").consult()
    scene.send(delete("c0"))
    assert scene.claim("c1").status == "unverified"
    assert scene.consult().claim("c1").status == "likely_true"


def test_answers_may_come_twice_late_or_after_a_restart():
    scene = with_authority(FERRY, "Talk of the Hollin ferry sinking is untrue. She is safely in port")
    heard = []
    while answers := answer(reader(), list(scene.stage.agenda("t").questions())):
        state, scene.stage = scene.stage.state(), ClaimsStage(scene.stage.settings, len(heard) + 1, reading=True)
        scene.stage.restore(state)
        heard += answers
        scene.take(scene.stage.hear("t", heard).assignments)
        assert len(heard) < 100
    scene.refresh()
    assert (scene.role("a"), scene.claim("c0").status) == ("denies", "likely_false")


def test_a_story_raises_one_surge_and_outlives_its_claims_without_a_deleted_title():
    texts = "Zanzibar refinery fire: huge blaze at the plant", "Zanzibar refinery fire: roads near the plant are shut"
    originals = [post(f"o{n}", f"{text} #fire", profile=ORDINARY) for n, text in enumerate(texts)]
    scene = Scene(originals[0])
    scene.send(originals[1])
    scene.correct("move", "o1")
    scene.consult().send(*(repost(f"r{n}", originals[n % 2], 0.1) for n in range(70)))
    story_id = scene.claim("o0").story_id
    assert scene.claim("o0") is not scene.claim("o1")
    assert [alert.kind for alert in scene.alerts.values()] == ["surge"]
    scene.pass_time(100)
    scene.send(delete("o0"), delete("o1"))
    assert "Zanzibar" not in scene.everything()
    assert (scene.stories[story_id].posts, len(scene.stories[story_id].claim_ids)) == (70, 2)


def test_a_claim_that_becomes_disputed_raises_one_alert():
    denials = ["This is false, I drove through it", "Not true. Fake news", "That is a hoax, check your facts"]
    scene = Scene(*crowd(f"{TUNNEL} #roads"))
    for n, text in enumerate(denials):
        scene.send(post(f"d{n}", text, 0.2, reply_to="c0", profile=ORDINARY))
    assert scene.claim("c0").status == "disputed"
    assert [alert.kind for alert in scene.alerts.values()] == ["disputed"]


def test_pastes_with_filler_are_one_witness_and_an_unknown_account_earns_its_standing():
    fillers = [
        f"{a} {b} friend{n}"
        for n, (a, b) in enumerate(zip(["oh", "wow", "hey", "look"] * 5, ["so", "now", "ok"] * 7, strict=False))
    ]
    pasted = Scene(*(post(str(n), f"The Hollin ferry has sunk {filler}") for n, filler in enumerate(fillers)))
    assert (pasted.claim("0").posts, pasted.claim("0").independent_sources) == (20, 1)
    original = post("a", FERRY)
    assert "counts for little" in Scene(original).claim("a").basis
    assert "counts for little" not in Scene(original, *(repost(str(n), original) for n in range(50))).claim("a").basis


def test_a_multilingual_encoder_puts_a_report_in_the_story_of_its_translation():
    english = post("en", "The river has flooded the centre of the town and the hospital is being evacuated")
    spanish = msgspec.structs.replace(
        english, id="es", text="El río ha inundado el centro del pueblo y están evacuando el hospital"
    )
    scene = Scene(english, spanish, post("other", "Train drivers will strike on Friday over pay"))
    multilingual = load_reader("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    list(BudgetedReader(multilingual, scene.stage).read("t"))
    scene.refresh()
    assert scene.claim("en").story_id == scene.claim("es").story_id != scene.claim("other").story_id
