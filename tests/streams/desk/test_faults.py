"""The desk and its archive through kills, outages and new topics, on a real broker and both databases."""

import time

import pytest
from confluent_kafka.admin import AdminClient

from claimstream.streams.archive.intake import TOPICS
from claimstream.streams.records import Verdict
from tests.streams.desk.conftest import Desk, Topics, until
from tests.streams.desk.samples import assigned, claim, post


@pytest.fixture
def topics(kafka):
    topics = Topics(kafka.address)
    topics.create()
    return topics


@pytest.fixture
def start(topics, tmp_path):
    desks = []

    def start(address):
        desks.append(Desk(topics, tmp_path / f"log{len(desks)}", ["--archive", address], {}))
        return desks[-1]

    yield start
    for desk in desks:
        desk.child.kill()


def totals(desk):
    return desk.get("overview")["totals"]


def test_two_desks_that_are_killed_as_they_write_lose_and_double_nothing(topics, start, new_address):
    def send(first, count):
        for_each = (
            (post(f"p{n}"), assigned(f"p{n}", "a"), Verdict(f"c{n % 50}", "true")) for n in range(first, first + count)
        )
        topics.send(*(record for records in for_each for record in records))

    address, rounds, each = new_address(), 3, 3000
    for turn in range(rounds):
        desks = [start(address), start(address)]
        send(turn * each, each // 3)
        until(lambda: totals(desks[0])["posts"] > turn * each)  # noqa: B023
        send(turn * each + each // 3, each * 2 // 3)
        for desk in desks:
            time.sleep(0.04 * turn)
            desk.child.kill()
    desk = start(address)
    desk.wait_for_state("live")
    counts = totals(desk)["posts"], totals(desk)["verdicts"], desk.get("posts?claim=a")["total"]
    assert counts == (rounds * each,) * 3
    assert desk.get("overview")["feed"]["unreadable"] == 0


@pytest.mark.parametrize("stopped", [True, False])
def test_topics_that_are_made_again_are_read_from_their_start(topics, start, tmp_path, stopped):
    topics.send(claim("old"), claim("both", revision=9), Verdict("both", "true", "Ana"))
    desk = start(address := str(tmp_path / "archive.sqlite"))
    desk.wait_for_state("live")
    if stopped:
        desk.child.kill()
    admin, names = AdminClient({"bootstrap.servers": topics.settings.broker}), list(map(topics.settings.topic, TOPICS))
    for deletion in admin.delete_topics(names).values():
        deletion.result()
    until(lambda: admin.list_topics().topics.keys().isdisjoint(names))
    topics.create()
    new = [claim("both", "Begun again"), *(claim(f"c{n}") for n in range(20))]
    topics.send(*new, *(Verdict("old", "false", name) for name in ("Ben", "Cy")))
    desk = start(address) if stopped else desk
    until(lambda: (totals(desk)["claims"], totals(desk)["verdicts"]) == (22, 3))
    desk.wait_for_state("live")
    both = desk.get("claim?id=both")["claim"]
    assert (both["text"], both["pending"]) == ("Begun again", False)


def test_it_outlasts_an_outage_of_postgresql(topics, start, postgres):
    desk = start(postgres.new_database())
    desk.wait_for_state("live")
    postgres.stop()
    try:
        topics.send(claim("meanwhile"))
        until(lambda: desk.request("/readyz")[0] == 503)
        status, answer, _ = desk.request("/api/claims")
        assert (status, "database is not answering" in answer["error"]) == (503, True)
    finally:
        postgres.start()
    until(lambda: desk.request("/readyz")[0] == 200)
    desk.wait("claims", lambda page: page["total"] == 1)


def test_a_delete_leaves_the_file_while_the_desk_runs_and_another_prefix_is_refused(topics, start, tmp_path):
    def held():
        return b"zyxwv" in b"".join(path.read_bytes() for path in tmp_path.glob("archive.sqlite*")).lower()

    topics.send(post("p", "Zyxwv is hurt"), claim("a", "Zyxwv is hurt", post_id="p"))
    desk = start(address := str(tmp_path / "archive.sqlite"))
    desk.wait_for_state("live")
    assert desk.request("/api/verdicts", {"claim_id": "a", "verdict": "true"})[1]["text"] == "Zyxwv is hurt"
    assert held()
    topics.send(("posts", "p", None))
    until(lambda: not held())
    other = Desk(Topics(topics.settings.broker), tmp_path / "other", ["--archive", address], {}).child
    assert (other.process.returncode, "its own --archive" in other.log.read_text()) == (1, True)
