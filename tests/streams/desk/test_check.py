"""POST /api/check, with the real models."""

import json

import claimstream
from claimstream.models.memory.checks import Check
from claimstream.streams.factchecks import as_claim_review
from tests.streams.desk.conftest import Desk, until
from tests.streams.desk.samples import claim
from tests.streams.desk.test_folder import POSTS, Folder

CLAIMS = [
    claim("dam", "The upper dam has burst"),
    claim("tour", "Tours of the upper dam start in May"),
    claim("lunch", "Soup for lunch again"),
]
REVIEW = Check("r1", "The upper dam has burst", "false", "False", url="https://checks.example/dam")
TEXT = "Hearing that the upper dam just gave way!! #flood https://news.example/1"


def check(desk, text=TEXT):
    status, answer, _ = desk.request("/api/check", {"text": text})
    assert status == 200, answer
    return answer


def test_with_reading_off_it_answers_with_what_it_can_and_says_so(start_desk):
    desk = start_desk(*CLAIMS)
    answer, score = check(desk), claimstream.Scorer().score(TEXT)
    assert (answer["credibility"], tuple(answer["reasons"])) == (score.credibility, score.reasons)
    assert {one["claim_id"]: one["relation"] for one in answer["claims"]} == {"dam": None, "tour": None}
    assert (answer["reading"], answer["precedents"]) == (False, [])
    assert answer["notes"][0].startswith("Reading is off")
    for bad in ({}, {"text": " \n"}, {"text": "x" * 2001}, {"text": "a\0"}, {"text": 7}):
        assert desk.request("/api/check", bad)[0] == 400


def test_on_kafka_it_follows_the_services_fact_checks(start_desk):
    desk = start_desk(*CLAIMS, CLAIMSTREAM_READING="on")
    desk.topics.create("fact-checks", "judged")
    answer = check(desk)
    assert [(one["claim_id"], one["relation"]) for one in answer["claims"]] == [("dam", "same")]
    assert answer["notes"] == ["There are no fact-checks or verdicts to search yet."]
    desk.topics.send(("fact-checks", REVIEW.id, json.dumps(as_claim_review(REVIEW))))
    (precedent,) = until(lambda: check(desk, "The upper dam has not burst")["precedents"])
    assert (precedent["url"], precedent["relation"], precedent["ruling"]) == (REVIEW.url, "denies", "false")
    desk.topics.send(("fact-checks", REVIEW.id, None))
    until(lambda: not check(desk)["precedents"])
    assert check(desk, "🙂")["claims"] == []


def test_on_a_folder_it_has_its_files_and_the_verdicts_in_force(tmp_path):
    Folder(tmp_path).run(POSTS)
    (reviews := tmp_path / "reviews.json").write_text(json.dumps(as_claim_review(REVIEW)))
    (broken := tmp_path / "broken.json").write_text("{")
    flags = [str(tmp_path / "results"), "--reading=on", f"--fact-checks={broken}", f"--fact-checks={reviews}"]
    desk = Desk(None, tmp_path / "log", flags, {})
    try:
        desk.wait_for_state("live")
        assert [one["url"] for one in until(lambda: check(desk)["precedents"])] == [REVIEW.url]
        answer = check(desk, lions := "Three lions got out of the city zoo")
        assert (answer["precedents"], answer["notes"][0][:29]) == ([], "broken.json could not be read")
        for verdict, wanted in (("false", [("verdict", "Ana", "same")]), ("withdrawn", [])):
            given = {"claim_id": answer["claims"][0]["claim_id"], "verdict": verdict, "by": "Ana"}
            assert desk.request("/api/verdicts", given)[0] == 201
            found = check(desk, lions)["precedents"]
            assert [(one["kind"], one["publisher"], one["relation"]) for one in found] == wanted
    finally:
        desk.child.kill()
