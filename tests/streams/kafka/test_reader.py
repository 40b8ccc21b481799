"""The reader in the service, with the real models."""

import json

from tests.scenes import START
from tests.streams.kafka.posts import delete, verdict

RUMOUR = "The tap water in Ashgrove is safe to drink"
DENIAL = "Tests show that Ashgrove's mains supply is contaminated. Do not drink it"


def post(id_, text, name=None):
    author = {"author_id": f"a{id_}", "author_name": name, "profile": {"followers": 900}}
    return json.dumps({"id": id_, "text": text, "created_at": START + 60_000 * id_, **author}).encode()


def test_workers_share_the_reading_and_a_replay_needs_no_model(service):
    def status():
        claims, assignments = service.latest("claims"), service.latest("assignments")
        claim = "default/0" in assignments and claims.get(assignments["default/0"]["claim_id"])
        return claim and claim["status"]

    service.create_topics()
    workers = [service.start("--trusted", "@water", CLAIMSTREAM_READING="on") for _ in range(2)]
    for worker in workers:
        worker.wait_for(lambda worker=worker: worker.metric("claimstream_reader_on"), "it had its models")
        worker.wait_for(
            lambda worker=worker: worker.metric("claimstream_assigned_partitions", topic="by-theme") == 1,
            "it had its share",
        )
    service.send([post(0, RUMOUR), post(1, f"Good news: {RUMOUR.lower()}"), post(2, DENIAL, "water")])
    workers[0].wait_for(lambda: status() == "likely_false", "the denial was read", 0.3)
    service.send(post(n, f"Depot number {n} on Quay{n} Street has run out of sandbags") for n in range(3, 60))
    for worker in workers:
        worker.wait_for(lambda worker=worker: worker.metric("claimstream_reader_answers_total"), "it answered")
    workers[0].wait_for(
        lambda: any(s and len(s["claim_ids"]) > 1 for s in service.latest("stories").values()), "a story formed", 0.3
    )
    assert service.latest("assignments")["default/2"]["role"] == "denies"

    service.drain()
    for worker in workers:
        worker.kill()
    revision = max(claim["revision"] for claim in service.latest("claims").values() if claim)
    heir = service.start("--trusted", "@water")
    heir.wait_for(
        lambda: all(c["revision"] > revision for c in service.latest("claims").values() if c),
        "all was published again",
        0.3,
    )
    assert status() == "likely_false"


def test_a_worker_that_cannot_have_the_models_says_so_once_and_goes_on(service, tmp_path):
    worker = service.start("--trusted", "@water", "--reader-models", tmp_path, CLAIMSTREAM_READING="on")
    worker.wait_for_line("Going on as with --reading off")
    worker.wait_until_ready()
    service.send([post(0, RUMOUR, "water")])
    (claim,) = worker.wait_for(lambda: list(service.latest("claims").values()), "the claim was published", 0.3)
    assert (claim["status"], "reading is off" in claim["basis"]) == ("unverified", True)
    assert len(worker.lines("Going on as")) == 1


def test_fact_checks_and_verdicts_meet_claims_in_any_theme_and_after_a_crash(service, tmp_path):
    def claim(theme, id_):
        assigned = service.latest("assignments").get(f"{theme}/{id_}")
        return (assigned and service.latest("claims").get(assigned["claim_id"])) or {}

    def until(theme, id_, status):
        service.running[-1].wait_for(lambda: claim(theme, id_).get("status") == status, f"{id_} was {status}", 0.2)
        return claim(theme, id_)

    (config := tmp_path / "themes.toml").write_text(
        '[themes.north]\nmatch = ["fled"]\n[themes.town]\nmatch = ["abroad"]\n'
    )
    service.create_topics()
    worker = service.start("--config", config, CLAIMSTREAM_READING="on")
    words = "The mayor of Brill has fled the country"
    service.send([post(1, words)])
    judged = until("north", 1, "unverified")["claim_id"]

    review = {"@type": "ClaimReview", "claimReviewed": words, "reviewRating": {"alternateName": "False"}}
    service.send([{"key": "k", "value": json.dumps(review | {"url": "https://checks.example/1"})}], "fact-checks")
    assert "https://checks.example/1" in until("north", 1, "likely_false")["basis"]
    service.send([{"key": "k", "value": None}], "fact-checks")
    assert until("north", 1, "unverified")["precedents"] == []

    service.send([verdict(judged, "false")], "verdicts")
    assert until("north", 1, "refuted")["verdict"]["text"] == words
    worker.kill()
    service.start("--config", config, CLAIMSTREAM_READING="on")
    service.send([post(2, "Brill's mayor has run away abroad")])
    returned = until("town", 2, "likely_false")
    assert [(one["kind"], one["claim_id"]) for one in returned["precedents"]] == [("verdict", judged)]
    service.running[-1].wait_for(lambda: f"{returned['claim_id']}/precedent" in service.latest("alerts"), "it alerted")

    service.send([delete(1)])
    until("town", 2, "unverified")
    assert list(service.latest("judged").values()) == [None]
