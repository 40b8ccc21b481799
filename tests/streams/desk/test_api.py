"""The `desk` command against a real broker."""

import csv
import io
import json
from urllib.parse import urlsplit

import pytest
from confluent_kafka import Consumer, TopicPartition

from claimstream.streams.broker.node import KafkaNode
from claimstream.streams.records import Verdict
from tests.streams.desk.samples import CLAIMS, SOURCES, alert, claim

TOKEN = "a-token-for-these-tests"
REFUTE = {"claim_id": "dam", "verdict": "false"}


@pytest.fixture(scope="module")
def desk(start_desk):
    return start_desk(*CLAIMS, *SOURCES, alert("twin"), ("claims", "junk", b"{"), claim("x"), ("claims", "x", None))


def test_it_answers_from_the_topics(desk):
    overview = desk.get("overview")
    assert [(theme["name"], theme["claims"]) for theme in overview["themes"]] == [("fire", 1), ("flood", 7)]
    assert overview["feed"]["unreadable"] == 1
    page = desk.get("claim?id=twin")
    assert (page["claim"]["claim_id"], len(page["sources"]), len(page["alerts"])) == ("bridge", 3, 1)
    assert desk.get("source?theme=flood&id=ana")["track_record"] == 12
    assert desk.request("/readyz")[0] == 200


def test_the_export_has_every_match(desk):
    _, content, headers = desk.request("/api/claims.csv?theme=flood&chatter=true&sort=value")
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert (len(rows), rows[0]["text"], headers.get_content_type()) == (7, CLAIMS[1].text, "text/csv")


def test_a_verdict_goes_to_the_topic_under_the_survivors_id(desk):
    status, sent, _ = desk.request("/api/verdicts", {"claim_id": "twin", "verdict": "true", "by": "Zoë", "note": "Saw"})
    consumer = Consumer({"bootstrap.servers": desk.topics.settings.broker, "group.id": "unused"})
    consumer.assign([TopicPartition(desk.topics.settings.topic("verdicts"), 0, 0)])
    message = consumer.poll(30)
    consumer.close()
    assert (status, message.key()) == (201, b"bridge")
    assert json.loads(message.value()).items() <= (sent | {"text": None}).items()
    assert (sent["by"], sent["note"], sent["at"][-1]) == ("Zoë", "Saw", "Z")
    desk.wait("claim?id=bridge", lambda page: (page["claim"]["pending_verdict"] or {}).get("by") == "Zoë")


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("claims?limit=501", None, 400, "limit"),
        ("claims?offset=-1", None, 400, "offset"),
        ("claims?sort=best", None, 400, "sort"),
        ("claims.csv?them=flood", None, 400, "them"),
        ("claims?q=" + "a" * 201, None, 400, "q"),
        ("claim", None, 400, "id"),
        ("claim?id=x", None, 404, "no such"),
        ("nothing", None, 404, "no such route"),
        ("verdicts", "{", 400, "not whole JSON"),
        ("verdicts", b'{"claim_id": "\xff"}', 400, "UTF-8"),
        ("verdicts", {**REFUTE, "verdict": False}, 400, "verdict"),
        ("verdicts", {**REFUTE, "note": "a" * 2001}, 400, "note"),
        ("verdicts", {**REFUTE, "note": "a" * 40_000}, 413, "32 KB"),
        ("verdicts", {**REFUTE, "claim_id": "nothing"}, 404, "no such claim"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_is_told_its_cause(desk, path, body, status, cause):
    answer = desk.request(f"/api/{path}", body)
    assert answer[0] == status
    assert cause in answer[1]["error"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.example", "Origin": "http://localhost.example", "Sec-Fetch-Site": "same-origin"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_another_site_can_neither_read_nor_rule(desk, headers):
    for path, body in [("/api/claims", None), ("/api/claims.csv", None), ("/api/verdicts", REFUTE)]:
        status, _, answered = desk.request(path, body, headers)
        assert (status, answered["Access-Control-Allow-Origin"]) == (403, None)


def test_its_own_page_may_read_and_a_plain_form_may_not_rule(desk):
    assert desk.request("/api/claims", headers={"Origin": desk.url.rstrip("/")})[0] == 200
    assert desk.request("/api/verdicts", REFUTE, {"Content-Type": "text/plain"})[0] == 415
    assert "frame-ancestors 'none'" in desk.request("/")[2]["Content-Security-Policy"]


def test_with_a_token_any_name_will_do_but_only_that_token(start_desk):
    desk = start_desk(*CLAIMS, CLAIMSTREAM_DESK_TOKEN=TOKEN)
    assert desk.request("/api/claims", headers={"Host": "desk.example"})[0] == 200
    for given in (None, "Bearer ", f"Bearer {TOKEN}x", "Bearer é", TOKEN):
        assert desk.request("/api/claims", headers={"Authorization": given})[0] == 401
        assert desk.request("/api/verdicts", REFUTE, {"Authorization": given})[0] == 401
    assert desk.request("/healthz", headers={"Authorization": None})[0] == 200
    desk.child.stop()
    assert desk.child.process.returncode == 0
    assert TOKEN not in desk.child.log.read_text()


def test_it_refuses_to_start_exposed_or_on_a_taken_port(start_desk, desk):
    taken = str(urlsplit(desk.url).port)
    for flags, cause in [(["--desk-host", "0.0.0.0"], "needs a token"), (["--desk-port", taken], "already in use")]:
        child = start_desk(ready=False, flags=flags).child
        (line,) = child.log.read_text().splitlines()
        assert (child.process.returncode, cause in line) == (1, True)


def test_it_signs_in_to_kafka_and_outlasts_an_outage(start_desk, tmp_path):
    scram = ("--add-scram", "SCRAM-SHA-512=[name=desk,password=secret]")
    properties = {
        "sasl.enabled.mechanisms": "SCRAM-SHA-512",
        "listener.name.sasl_plaintext.scram-sha-512.sasl.jaas.config": (
            "org.apache.kafka.common.security.scram.ScramLoginModule required;"
        ),
    }
    with KafkaNode(0, tmp_path, properties=properties, listeners=("SASL_PLAINTEXT",), format_arguments=scram) as node:
        flags = ["--broker", node.addresses["SASL_PLAINTEXT"], "--sasl-mechanism", "SCRAM-SHA-512"]
        flags += ["--sasl-username", "desk"]
        records = claim("dam"), Verdict("dam", "true")
        desk = start_desk(*records, broker=node.address, flags=flags, CLAIMSTREAM_SASL_PASSWORD="secret")
        node.stop()
        desk.wait_for_state("disconnected")
        assert desk.get("claims")["total"] == 1
        assert (desk.request("/readyz")[0], desk.request("/api/verdicts", REFUTE)[0]) == (503, 503)
        node.start()
        desk.wait_for_state("live")
        assert desk.request("/api/verdicts", REFUTE)[0] == 201
        desk.wait("claim?id=dam", lambda page: (page["claim"]["pending_verdict"] or {}).get("verdict") == "false")
        assert desk.get("verdicts")["total"] == 2
        node.kill()
