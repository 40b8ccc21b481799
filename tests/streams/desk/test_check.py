"""POST /api/check, with the real models."""

import json

import claimstream
from claimstream.models.memory.checks import Check
from claimstream.streams.factchecks import as_claim_review
from tests.streams.desk.conftest import until
from tests.streams.desk.samples import claim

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
