"""What `run` leaves for a desk: the engine's state, and how statuses came about."""

import json

import pytest

from claimstream.streams.commands.cli import main
from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.records import Correction, Verdict
from claimstream.streams.results.local import STATE, LocalEngine

RUMOUR = "The mayor of Brill has fled the country"
DENIALS = ["That is false, he is at his desk", "This is a hoax", "Not true, I just saw him", "Fake news", "It is a lie"]


def post(id_, text, time, **fields):
    return {
        "id": id_,
        "text": text,
        "created_at": f"2024-03-{time}Z",
        "author_id": id_,
        "profile": {"followers": 900},
    } | fields


POSTS = [
    post("first", RUMOUR, "01T10:00:00"),
    post("pizza", "Free pizza at the library", "01T10:05:00"),
    *(post(f"c{n}", "Nice one", "01T10:30:00", reply_to="pizza") for n in range(12)),
    *(post(f"d{n}", text, f"01T11:0{n}:00", reply_to="first") for n, text in enumerate(DENIALS)),
    post("again", "Brill's mayor has run away abroad", "09T10:00:00"),
]


def lines(path):
    return list(map(json.loads, path.read_bytes().splitlines()))


@pytest.fixture
def results(tmp_path):
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, POSTS)))
    assert main(["run", str(tmp_path / "in.jsonl"), "--out", str(tmp_path), "--reading", "on"]) == 0
    return tmp_path, {one["id"]: one["claim_id"] for one in lines(tmp_path / "assignments.jsonl")}


def latest(outputs):
    return {(name, key): record for name, keyed in outputs for key, record in keyed}


def test_a_change_is_dated_by_its_denials_and_not_by_the_end_of_the_file(results):
    folder, claims = results
    change = lines(folder / "changes.jsonl")[0]
    assert (change["claim_id"], change["status"], change["at"][:15]) == (claims["first"], "disputed", "2024-03-01T11:0")
    assert [one["status"] for one in lines(folder / "changes.jsonl")][-1] == "likely_false"


def test_a_verdict_reaches_other_claims_and_a_restart_gives_the_same(results):
    folder, claims = results
    events = [Verdict(claims["first"], "false", "Ana"), Correction("k", "default", "move", ("d0",))]
    engine = LocalEngine(folder, AnalysisSettings(reading="on"))
    told = latest(output for event in events for output in engine.apply([event]))
    again = latest(LocalEngine(folder, AnalysisSettings(reading="on")).apply(events))
    for found in (told, again):
        assert [found["claims", claims[id_]].status for id_ in ("first", "again")] == ["refuted", "likely_false"]
        assert found["assignments", "default/d0"].claim_id == told["outcomes", "k"].claim_id != claims["first"]
    told = latest(engine.apply([Verdict(claims["first"], "withdrawn", "Ana")]))
    assert told["claims", claims["again"]].status == "unverified"


def test_a_folder_with_no_state_still_takes_verdicts(results):
    folder, claims = results
    (folder / STATE).unlink()
    told = latest(LocalEngine(folder).apply([Verdict(claims["pizza"], "true")]))
    claim = told["claims", claims["pizza"]]
    assert (claim.status, claim.verdict.text) == ("confirmed", "Free pizza at the library")
