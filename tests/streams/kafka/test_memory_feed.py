"""Fact-checks and verdicts through real topics, into a memory with the real encoder."""

import asyncio
import json
import threading
from contextlib import contextmanager

import pytest

from claimstream.models.memory.checks import Check
from claimstream.models.memory.memory import Memory
from claimstream.models.reading.reader import load_reader
from claimstream.streams.broker.node import KafkaNode, free_port
from claimstream.streams.commands.cli import main
from claimstream.streams.factchecks import as_claim_review, read_message
from claimstream.streams.kafka.fact_checks import seed
from claimstream.streams.kafka.memory_feed import MemoryFeed
from claimstream.streams.kafka.settings import KafkaSettings
from tests.streams.kafka.rig import Service, wait_for

VERDICT = Check("v1", "The tap water has been poisoned", "false", claim_id="c1", wordings=b"\1\2\3\4")
JUDGED = {"key": VERDICT.id, "value": json.dumps(as_claim_review(VERDICT, wordings=True))}


@pytest.fixture(scope="module")
def reader():
    return load_reader()


def review(n, rating="False"):
    text = f"Bridge number {n} has fallen"
    return {"claimReviewed": text, "url": f"https://checks.example/{n}", "reviewRating": {"alternateName": rating}}


def record(key, *reviews):
    return {"key": key, "value": json.dumps(reviews)}


def id_of(n):
    return read_message(None, json.dumps(review(n)).encode())[0].id


@contextmanager
def following(service, memory):
    feed, stop = MemoryFeed(KafkaSettings(service.address, service.prefix), memory), threading.Event()

    async def follow():
        task = asyncio.create_task(feed.follow())
        await asyncio.to_thread(stop.wait)
        assert task.cancel(), task.exception()
        await asyncio.wait([task])

    thread = threading.Thread(target=asyncio.run, args=[follow()])
    thread.start()
    try:
        yield feed
    finally:
        stop.set()
        thread.join()


def test_the_memory_follows_both_topics_and_a_bad_record_costs_only_itself(service, reader, caplog):
    with following(service, memory := Memory(reader)) as feed:
        wait_for(lambda: feed.problem, "it missed the topics")
        assert not feed.caught_up
        service.create_topics()
        service.send([{"key": "odd", "value": "{", "headers": [("x", b"")]}], "fact-checks")
        service.send([record("a", review(1), {"claimReviewed": ""}, review(2)), record("b", review(3))], "fact-checks")
        service.send([JUDGED], "judged")
        wait_for(lambda: feed.caught_up and len(memory) == 4, "it had them all")
        assert memory.get("v1") == VERDICT

        service.send([{"key": "a", "value": None}, record("b", review(3, "True"))], "fact-checks")
        service.send([{"key": "v1", "value": None}], "judged")
        wait_for(lambda: len(memory) == 1 and memory.get(id_of(3)).ruling == "true", "they were retracted")
    faults = [(line.offset, line.message) for line in caplog.records if line.message.startswith("Left out")]
    assert [offset for offset, _ in faults] == [0, 1]
    assert "the record 'a', line 1, entry 2" in faults[1][1]


def test_a_verdict_does_not_wait_for_a_bulk_load(service, reader):
    class Watched(Memory):
        before_verdict = None

        def put(self, checks):
            checks = list(checks)
            if len(self) == 0:
                service.send([JUDGED], "judged")
            if VERDICT in checks:
                self.before_verdict = len(self)
            super().put(checks)

    service.create_topics()
    service.send([record(str(n), review(n)) for n in range(5000)], "fact-checks")
    with following(service, memory := Watched(reader)) as feed:
        wait_for(lambda: memory.before_verdict, "the verdict came")
        assert memory.before_verdict < 4000
        assert not feed.caught_up


def test_it_outlasts_the_broker_and_starts_again_on_new_topics(tmp_path, reader):
    with KafkaNode(free_port(), tmp_path / "kafka") as node, Service(node.address, tmp_path) as service:
        service.create_topics()
        service.send([record(str(n), review(n)) for n in range(3)], "fact-checks")
        with following(service, memory := Memory(reader)) as feed:
            wait_for(lambda: feed.caught_up, "it caught up")
            node.stop()
            wait_for(lambda: feed.problem, "it noticed")
            assert len(memory) == 3
            node.start()
            service.send([record("3", review(3))], "fact-checks")
            wait_for(lambda: len(memory) == 4 and not feed.problem, "it went on")

            service.delete_topics(["fact-checks"])
            service.create_topics()
            service.send([record("9", review(9))], "fact-checks")
            wait_for(lambda: len(memory) == 1 and memory.get(id_of(9)), "it started again")


def command(service, *words):
    return main(["fact-checks", *map(str, words), "--broker", service.address, "--prefix", service.prefix])


def ratings(service):
    held = [read_message(None, json.dumps(value).encode()) for value in service.latest("fact-checks").values() if value]
    return {check.url[-1]: check.rating for checks in held for check in checks}


def test_retracting_takes_only_what_is_named(service, tmp_path, capsys):
    (file := tmp_path / "ours.csv").write_text("claim,rating,url\nThe mill is on fire,True,https://checks.example/1\n")
    assert command(service, "add", file) == 0
    service.send([record("page", review(1), review(2), review(3))], "fact-checks")
    assert command(service, "retract", "http://www.checks.example/1/", id_of(2), "nothing") == 1
    assert ratings(service) == {"3": "False"}
    assert capsys.readouterr().err.endswith("has the link or id nothing\n")


def test_a_workers_file_changes_only_what_a_file_brought(service, tmp_path):
    def start_with(*reviews):
        file.write_text(json.dumps(reviews))
        asyncio.run(seed(KafkaSettings(service.address, service.prefix), [file]))
        return service.extents("fact-checks")[0][1]

    file = tmp_path / "reviews.json"
    assert start_with(review(1), review(2), review(3)) == start_with(review(1), review(2), review(3)) == 3
    file.write_text(json.dumps(review(2, "Mixed")))
    assert command(service, "add", file) == command(service, "retract", "https://checks.example/1") == 0
    start_with(review(1), review(2), review(3, "True"), review(4))
    assert ratings(service) == {"2": "Mixed", "3": "True", "4": "False"}


def test_a_worker_sends_its_file_and_refuses_one_that_it_cannot_read(service, tmp_path):
    (file := tmp_path / "reviews.json").write_text(json.dumps(review(1)))
    worker = service.start("--fact-checks", file)
    worker.wait_for_line("sent the fact-checks that were new")
    worker.wait_until_ready().finish()
    assert ratings(service) == {"1": "False"}
    file.write_text("{oops")
    assert "no fact-check could be read" in service.start("--fact-checks", file).refusal()
