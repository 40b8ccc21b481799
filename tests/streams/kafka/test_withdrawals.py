"""Text is withdrawn, and minds are changed, long after the posts came and across a crash."""

import json

import pytest

from tests.streams.kafka.outputs import holders, standing
from tests.streams.kafka.posts import delete, post, verdict
from tests.streams.kafka.rig import Service

TEXTS = {
    "deleted": "A zeppelin has landed on the museum roof",
    "edited": "Three lions escaped from the city zoo enclosure",
    "taken_down": "The upper Tern dam has burst its concrete wall",
    "judged": "Schools in Alder county reopen on Monday",
    "retired": "Ferries to the northern islands are cancelled tonight",
}
EDIT = "Two goats escaped from the city zoo enclosure"
SETTINGS = ("--window", "1h", "--keywords", "bridge", "--log-level", "debug")


def native(id_, text, minute, **fields):
    created_at = f"2021-03-04T{minute // 60:02}:{minute % 60:02}:00Z"
    return json.dumps({"id": id_, "text": text, "author_id": f"by-{id_}", "created_at": created_at, **fields})


def surge(name, minute):
    return [native(f"{name}{n}", f"The {name} bridge is closed to all traffic, says w{n}", minute) for n in range(40)]


def chatter(first, count, minute):
    return [post(n, f"Lunch number {n % 50} was soup", minute + (n - first) // 15) for n in range(first, first + count)]


def claim_of(service, id_, theme="default"):
    return service.latest("claims")[service.latest("assignments")[f"{theme}/{id_}"]["claim_id"]]


def until_gone(service, texts):
    service.drain()
    service.running[-1].wait_for(lambda: not holders(service, set(texts)), "the text was withdrawn")


@pytest.fixture(scope="module")
def service(kafka, tmp_path_factory):
    """Its first posts and their claims have left the window, and the worker that saw them was killed."""
    with Service(kafka.address, tmp_path_factory.mktemp("withdrawals")) as service:
        service.create_topics()
        worker = service.start(*SETTINGS, "--checkpoint-interval", "200ms")
        service.send([native(name, text, 0) for name, text in TEXTS.items()] + surge("harbour", 1))
        service.send([native("repost", TEXTS["deleted"], 2, repost_of="deleted"), *chatter(1, 3000, 3)])
        service.drain()
        stored = len(worker.lines("checkpoint stored"))
        worker.wait_for_line("checkpoint stored", stored + 1)
        service.send(chatter(3001, 1500, 203) + surge("railway", 303))
        service.drain()
        worker.kill()
        assert len(worker.lines("window expired")) >= 3
        assert not any(claim_of(service, name)["active"] for name in TEXTS)
        service.start(*SETTINGS).wait_until_ready()
        yield service


def test_a_late_delete_takes_the_text_from_reposts_too_and_sending_the_post_again_changes_nothing(service):
    claim_id = claim_of(service, "deleted")["claim_id"]
    assert holders(service, {TEXTS["deleted"]}) >= {("posts", "deleted"), ("posts", "repost"), ("claims", claim_id)}
    service.send([delete("deleted")])
    until_gone(service, [TEXTS["deleted"]])
    service.send([native("deleted", TEXTS["deleted"], minute) for minute in (0, 303)])
    until_gone(service, [TEXTS["deleted"]])
    assert service.latest("scores")["deleted"] is service.latest("assignments")["default/deleted"] is None
    assert service.latest("claims")[claim_id]["posts"] == 1


def test_a_late_edit_replaces_the_text(service):
    assert {name for name, _ in holders(service, {TEXTS["edited"]})} == {"posts", "claims", "stories"}
    service.send([native("edited", EDIT, 0, edited_at="2021-03-04T05:03:00Z"), native("edited", TEXTS["edited"], 0)])
    until_gone(service, [TEXTS["edited"]])
    assert service.latest("posts")["edited"]["text"] == EDIT


def test_a_late_takedown_removes_the_account(service):
    claim_id = claim_of(service, "taken_down")["claim_id"]
    assert service.latest("sources")["default/by-taken_down"]
    service.send([json.dumps({"type": "delete_account", "author_id": "by-taken_down"})])
    until_gone(service, [TEXTS["taken_down"], "by-taken_down"])
    assert service.latest("claims")[claim_id] is service.latest("assignments")["default/taken_down"] is None


@pytest.mark.parametrize("name", ["harbour", "railway"], ids=["closed", "active"])
def test_an_alert_stops_quoting_a_deleted_post(service, name):
    claim_id = service.latest("assignments")[f"default/{name}0"]["claim_id"]

    def alerts():
        return [a for a in standing(service, "alerts").values() if (a["claim_id"], a["kind"]) == (claim_id, "surge")]

    (alert,) = service.running[-1].wait_for(alerts, "the surge was raised")
    assert ("alerts", alert["alert_id"]) in holders(service, {alert["text"]})
    service.send([delete(alert["post_id"])])
    until_gone(service, [alert["text"]])
    assert len(alerts()) == 1


def test_a_late_verdict_reaches_a_closed_claim(service):
    service.send([verdict(claim_of(service, "judged")["claim_id"], "false")], "verdicts")
    service.running[-1].wait_for(lambda: claim_of(service, "judged")["status"] == "refuted", "it was refuted")
    assert not claim_of(service, "judged")["active"]


def test_corrections_apply_once_and_outlast_a_crash(service):
    texts = {"smoke": "Thick smoke over the old cannery", "blaze": "Firefighters battle a warehouse blaze"}
    service.send(native(name, text, 303) for name, text in texts.items())
    service.drain()
    smoke, blaze = (service.latest("assignments")[f"default/{name}"]["claim_id"] for name in texts)

    def send(id_, action, **fields):
        value = json.dumps({"correction_id": id_, "theme": "default", "action": action, **fields})
        service.send([{"key": id_, "value": value}], "corrections")
        service.drain()

    def role():
        assignment = service.latest("assignments")["default/smoke"]
        return assignment["role"], assignment["revision"]

    def set_role(id_, name):
        send(id_, "set_role", post_ids=["smoke"], role=name)

    set_role("1", "questions")
    set_role("2", "denies")
    send("merge", "merge_claims", claim_id=smoke, into=blaze)
    send("bad", "reword", claim_id=smoke)
    set_role("1", "questions")
    assert role() == ("denies", 2)
    service.running[-1].kill()
    worker = service.start(*SETTINGS)
    set_role("1", "questions")
    assert role() == ("denies", 2)
    set_role("3", "asserts")
    worker.wait_for(lambda: standing(service, "claims").get(blaze, {}).get("independent_sources") == 2, "both counted")
    assert service.latest("claims")[smoke]["merged_into"] == blaze
    send("undo", "undo", undoes="merge")
    assert {id_: one["applied"] for id_, one in service.latest("outcomes").items()} == dict.fromkeys(
        ("1", "2", "merge", "3", "undo"), True
    )
    worker.wait_for(lambda: service.latest("claims")[smoke]["merged_into"] is None, "the merge was undone")


def test_reading_the_input_again_replaces_no_result(service):
    service.finish()
    before = {name: standing(service, name) for name in ("scores", "assignments", "posts", "claims")}
    service.rewind("tweets")
    worker = service.start(*SETTINGS)
    service.drain()
    assert worker.metric("claimstream_posts_total") == service.extents("tweets")[0][1]
    service.finish()
    for name in ("scores", "assignments", "posts"):
        assert standing(service, name) == before[name]
    after, fields = standing(service, "claims"), ("text", "posts", "status", "active")
    assert {key: [claim[f] for f in fields] for key, claim in after.items()} == {
        key: [claim[f] for f in fields] for key, claim in before["claims"].items()
    }


def test_a_retired_theme_takes_deletes_and_closes_and_a_wider_window_reopens_nothing(service, tmp_path):
    for worker in service.running:
        worker.finish()
    closed = {key for key, claim in standing(service, "claims").items() if not claim["active"]}
    (config := tmp_path / "themes.toml").write_text('[themes.lunch]\nmatch = ["lunch"]\n')
    worker = service.start("--window", "6h", "--config", config)
    withdrawn = {TEXTS["retired"], "The railway bridge is closed to all traffic, says w0"}
    assert {name for name, _ in holders(service, withdrawn)} >= {"posts", "claims"}
    service.send([delete("retired"), delete("railway0"), *chatter(5000, 30, 304)])
    until_gone(service, withdrawn)

    def active():
        return {key for key, c in standing(service, "claims").items() if c["active"] and c["theme"] == "default"}

    assert active()
    assert active().isdisjoint(closed)
    service.send(chatter(6000, 30, 700))
    worker.wait_for(lambda: not active(), "the retired theme's claims were closed")
