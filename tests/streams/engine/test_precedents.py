"""Fact-checks and earlier verdicts meet new claims, with the real reader."""

import msgspec
import pytest

from claimstream.models.claims.ids import claim_key
from claimstream.models.inquiry.questions import Answer, Purpose, Subject
from claimstream.models.memory.checks import Check
from claimstream.models.memory.recall import Recalled
from claimstream.models.memory.rulings import wordings_of
from claimstream.models.post import Profile
from claimstream.models.trust import Trust
from claimstream.streams.engine.notes import Words
from claimstream.streams.engine.recollections import Suspicions
from tests.scenes import Scene, delete, post

RUMOUR, REWORDED = "The mayor of Brill has fled the country", "Brill's mayor has run away abroad"
WITNESSED = [
    "The mayor of Brill has fled the country",
    "Brill mayor fled the country overnight by private jet",
    "Mayor of Brill left the country, fled with family",
    "Officials confirm Brill's mayor fled the country",
]
ORDINARY = Profile(created_ms=1_300_000_000_000, followers=900, listed=12)
FALSE = Check(
    "f", RUMOUR, "false", "Fake", publisher="Example Checks", date="2023-11-01", url="https://checks.example/1"
)


def said(text, name="p", hour=0.0):
    return [
        post(f"{name}{n}", frame.format(text), hour, profile=ORDINARY) for n, frame in enumerate(["{}", "Update: {}"])
    ]


def witnesses(name="p", hour=0.0):
    return [post(f"{name}{n}", text, hour, profile=ORDINARY) for n, text in enumerate(WITNESSED)]


def checked(posts, *checks, **settings):
    scene = Scene(*posts, **settings)
    scene.reader.memory.put(checks)
    return scene.consult()


def rated(ruling, id_="f", **fields):
    return msgspec.structs.replace(FALSE, id=id_, ruling=ruling, **fields)


def test_a_fact_check_flags_the_same_claim_in_other_words_and_is_cited():
    scene = checked(said(REWORDED), FALSE)
    claim = scene.claim("p0")
    (precedent,) = claim.precedents
    assert (claim.status, claim.verdict, precedent.relation, precedent.decides) == ("likely_false", None, "same", True)
    assert (precedent.publisher, precedent.date, precedent.rating) == ("Example Checks", "2023-11-01", "Fake")
    assert claim.truth <= 0.1
    assert "Example Checks on 2023-11-01 (https://checks.example/1)" in claim.basis
    assert [(alert.kind, alert.detail) for alert in scene.alerts.values()] == [("precedent", claim.basis)]


@pytest.mark.parametrize(
    "text",
    [
        "The mayor of Brill has not fled the country",
        "Reports that the mayor of Brill has fled the country are false",
        "Brilton's mayor has run away abroad",
        "The mayor of Brill has opened a country fair",
        "The mayor of Ostrey has fled the country",
        "Has the mayor of Brill fled the country?",
    ],
)
def test_a_correction_and_other_news_are_not_flagged(text):
    scene = checked(said(text), FALSE)
    assert (scene.claim("p0").status, scene.alerts) == ("unverified", {})


def test_a_ruling_on_vague_words_does_not_reach_every_event_that_they_fit():
    scene = checked(said("Shots fired outside the Ostrey courthouse"), rated("false", text="Shots fired"))
    assert scene.claim("p0").status == "unverified"


@pytest.mark.parametrize(
    ("rulings", "status"),
    [
        (["true"], "likely_true"),
        (["false", "false", "unknown"], "likely_false"),
        (["mixed"], "unverified"),
        (["unknown"], "unverified"),
        (["true", "false"], "unverified"),
        (["mixed", "false"], "unverified"),
    ],
)
def test_only_plain_rulings_that_agree_move_a_status(rulings, status):
    claim = checked(said(RUMOUR), *(rated(ruling, str(n)) for n, ruling in enumerate(rulings))).claim("p0")
    assert (claim.status, len(claim.precedents)) == (status, len(rulings))


def test_fresh_witnesses_dispute_a_precedent_but_those_that_it_had_seen_do_not():
    claim = checked(witnesses(), FALSE).claim("p0")
    assert (claim.independent_sources, claim.status, claim.review) == (4, "disputed", "precedent")
    assert checked(witnesses(), rated("false", date="2023-12-01")).claim("p0").status == "likely_false"


def test_a_trusted_source_disputes_a_precedent():
    claim = checked([*said(RUMOUR), post("a", WITNESSED[3], author_name="Desk")], FALSE, trusted=("@Desk",)).claim("p0")
    assert (claim.status, claim.review) == ("disputed", "precedent")


@pytest.mark.parametrize("closed", [False, True], ids=["open", "closed"])
def test_a_retraction_reaches_the_claims_that_cite_it(closed):
    scene = checked(said(RUMOUR), FALSE)
    if closed:
        scene.pass_time(100)
    scene.restart()
    assert scene.consult().claim("p0").status == "likely_false"
    scene.reader.memory.remove(["f"])
    claim = scene.consult().claim("p0")
    assert (claim.status, claim.precedents, "Example" in claim.basis) == ("unverified", (), False)


def test_a_persons_verdict_outranks_a_fact_check():
    scene = checked(said(RUMOUR), FALSE)
    scene.judge("p0", "true", "Ana")
    claim = scene.consult().claim("p0")
    assert (claim.status, [(one.id, one.decides) for one in claim.precedents]) == ("confirmed", [("f", False)])


def returning(verdict, first, then):
    scene = Scene(*first).consult()
    scene.judge("p0", verdict, "Ana", at="2023-11-15T01:00:00Z")
    scene.pass_time(100)
    scene.restart()
    scene.send(*then)
    return scene.consult()


@pytest.mark.parametrize("undoing", ["withdrawal", "delete"])
def test_a_refuted_rumour_that_returns_cites_the_verdict_for_as_long_as_that_has_words(undoing):
    scene = returning("false", said(RUMOUR), said(REWORDED, "q", 100))
    judged, claim = scene.claim("p0"), scene.claim("q0")
    assert (claim.status, claim.verdict, [one.text for one in claim.precedents]) == ("likely_false", None, [None])
    assert f"Ana refuted claim {judged.claim_id} on 2023-11-15" in claim.basis
    assert [alert.claim_id for alert in scene.alerts.values() if alert.kind == "precedent"] == [claim.claim_id]
    scene.judge("p0", "withdrawn", "Ana") if undoing == "withdrawal" else scene.send(delete(judged.verdict.post_id))
    assert (scene.consult().claim("q0").status, scene.claim("q0").precedents) == ("unverified", ())


def test_the_same_posts_from_other_accounts_are_no_fresh_witnesses():
    assert returning("false", witnesses(), witnesses("q", 100)).claim("q0").status == "likely_false"
    assert returning("false", said(RUMOUR), witnesses("q", 100)).claim("q0").status == "disputed"


def test_old_news_that_was_confirmed_is_cited_but_not_vouched_for():
    claim = returning("true", said(RUMOUR), said(RUMOUR, "q", 100)).claim("q0")
    assert (claim.status, [one.ruling for one in claim.precedents]) == ("unverified", ["true"])


def test_the_reader_lets_a_verdict_stand_on_a_statement_that_says_the_same():
    scene = Scene(*said(RUMOUR))
    scene.judge("p0", "false", text=REWORDED)
    assert scene.claim("p0").review == "drifted"
    assert (scene.consult().claim("p0").status, scene.claim("p0").precedents) == ("refuted", ())


@pytest.mark.parametrize(("repeated", "status"), [(True, "likely_false"), (False, "unverified")])
def test_a_verdict_that_only_the_reader_finds_the_same_decides_by_its_very_words_and_else_holds_back(repeated, status):
    scene = Scene(*witnesses()).consult()
    scene.correct("set_role", *(f"p{n}" for n in range(4)), role="asserts")
    state, claim = scene.stage.themes["t"], scene.claim("p0")
    survey = state.survey()
    wordings = wordings_of(survey, state.window.strings["texts"], 0, 1 if repeated else -1)
    alike = Recalled(Check("v", "", "false", claim_id="c" + "1" * 16, wordings=wordings), 0.9, "alike")
    tag = Words(claim.statement, frozenset()).tag
    scene.stage.hear(
        "t", [Answer(Subject(Purpose.RECALL, claim_key(claim.claim_id), 0, 0, tag), True, recalled=(alike,))]
    )
    scene.stage.trust = state.trust = Trust(() if repeated else ("by-p0",))
    scene.refresh()
    claim = scene.claim("p0")
    assert (claim.status, "went the other way" in claim.basis) == (status, not repeated)


def test_in_a_flood_a_claim_that_is_worded_like_a_check_is_matched_first():
    others = [post(f"o{n}-{k}", f"Depot number {n} on Quay{n} Street has closed") for n in range(20) for k in range(3)]
    scene, suspicions = Scene(*others, post("p", RUMOUR)), Suspicions()
    for checks, urgent in (([rated("false", text="Sharks swim on the motorway")], 0), ([FALSE], 1)):
        scene.reader.memory.put(checks)
        agenda = scene.stage.themes["t"].recall_agenda(scene.reader.memory.edition)
        agenda.put_suspects_first(suspicions, scene.reader.memory)
        assert (agenda.urgent, next(agenda.questions()).pair.post == RUMOUR) == (urgent, bool(urgent))
