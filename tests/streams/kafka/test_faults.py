"""The short form of the fault suite, and what needs a broker that can be stopped."""

import json
import os
import subprocess
import sys
from contextlib import suppress

import pytest
from aiokafka.record import MemoryRecords

from claimstream.streams.broker.node import KafkaNode
from tests.streams.kafka.cluster import why_no_namespaces
from tests.streams.kafka.fault_stream import Stream
from tests.streams.kafka.faults import clean_run, faulted_run
from tests.streams.kafka.posts import post
from tests.streams.kafka.published import assert_same
from tests.streams.kafka.rig import Service, wait_for
from tests.streams.kafka.torments import CLUSTER_KINDS, NETWORK_KINDS

EAGER = {"segment.ms": "100", "min.cleanable.dirty.ratio": "0.01", "delete.retention.ms": "0"}


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    node = KafkaNode(0, tmp_path_factory.mktemp("faults"), properties={"log.cleaner.backoff.ms": 200})
    yield node
    node.kill()


@pytest.fixture(scope="module")
def stream():
    return Stream(posts=12_000, seed=2)


def test_a_worker_waits_for_a_broker_that_is_absent_and_does_not_look_healthy_meanwhile(node, tmp_path):
    node.kill()
    with Service(node.address, tmp_path) as service:
        worker = service.start("--stall-timeout", "2s")
        worker.wait_for(lambda: "reaching Kafka" in worker.get("/healthz")[1], "/healthz failed")
        assert worker.get("/healthz")[0] == worker.get("/readyz")[0] == 503
        node.start()
        worker.wait_until_ready()

        node.stop()
        worker.wait_for(lambda: worker.get("/healthz")[0] == 503, "/healthz failed again")
        node.start()
        service.send([post(1)])
        service.drain()
        worker.wait_for(lambda: worker.get("/healthz")[0] == 200, "/healthz passed again")
        assert service.latest("scores").keys() == {"1"}


def test_faults_change_nothing_on_one_input_partition(node, stream, tmp_path):
    node.start()
    kinds = ["kill_in_checkpoint", "restart_broker", "freeze", "kill", "terminate"]
    faulted, _ = faulted_run(node, tmp_path, stream, kinds, inputs=1)
    assert_same(faulted, clean_run(node, tmp_path, stream))


def test_workers_come_and_go_over_many_partitions(node, stream, tmp_path):
    node.start()
    outcome, _ = faulted_run(node, tmp_path, stream, ["join", "kill", "freeze", "leave"], inputs=5)
    assert len(outcome.scores) == len(stream.assignment_keys) - len(stream.deleted)


def test_faults_change_nothing_on_three_brokers(tmp_path, pytestconfig):
    """In a process of its own, which can move to a new network."""
    cause = why_no_namespaces()
    assert not (cause and os.environ.get("CI")), f"CI must have network namespaces: {cause}"
    kinds = CLUSTER_KINDS if cause else CLUSTER_KINDS + NETWORK_KINDS
    command = [sys.executable, "-m", "tests.streams.kafka.faults", "--brokers", "3", "--posts", "8000"]
    command += ["--folder", tmp_path, "--kinds", *kinds, *(["--network", "loopback"] if cause else [])]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, cwd=pytestconfig.rootpath, check=True)
    assert json.loads(done.stdout.splitlines()[-1])["faults"].keys() >= set(kinds)
    if cause:
        pytest.skip(f"failover passed, but network partitions were not tested, for want of namespaces: {cause}")


def test_compacted_input_and_a_compacted_changelog(node, tmp_path):
    node.start()
    with Service(node.address, tmp_path) as service:
        service.create_topics(partitions=1)
        service.configure(["tweets"], EAGER | {"cleanup.policy": "compact"})
        service.configure(["by-theme-changelog"], EAGER)
        ids = iter(range(1, 10**6))

        def has_gaps(topic):
            service.send({"key": "kept" if n else str(id_), "value": post(id_)} for n, id_ in zip(range(3), ids))  # noqa: B905
            return sum(1 for _ in service.messages(topic)) < service.extents(topic)[0][1] - 10

        wait_for(lambda: has_gaps("tweets"), "the input's compaction", 0.2)
        worker = service.start("--checkpoint-interval", "100ms").wait_until_ready()
        service.configure(["tweets"], {"min.compaction.lag.ms": "3600000"})
        wait_for(lambda: has_gaps("by-theme-changelog"), "the changelog's compaction", 0.2)
        worker.kill()
        service.start()
        service.send([{"key": "last", "value": post(next(ids))}])
        service.finish()

        scores = service.latest("scores")
        assert scores.keys() >= {message.key().decode() for message in service.messages("tweets")} - {"kept", "last"}
        assert [claim["posts"] for claim in service.latest("claims").values()] == [len(scores)]
        assert not any(worker.lines("DATA LOST") for worker in service.workers)


def test_a_compacted_input_whose_producer_restarted_in_a_transaction(node, tmp_path):
    """The abort marker has the new epoch. Once its records are gone, compaction keeps its batch, empty."""
    node.start()
    with Service(node.address, tmp_path) as service:
        service.create_topics(partitions=1)
        service.configure(["tweets"], EAGER | {"cleanup.policy": "compact"})
        options = {"transactional.id": service.prefix}
        service.producer(**options).begin_transaction()
        service.send([{"key": "1", "value": post(1)}], **options)
        service.producer(**options, **{"client.id": "restarted"})

        def has_empty_control_batch():
            service.send([{"key": "2", "value": post(2)}])
            return any(batch.is_control_batch and not list(batch) for batch in stored(node, service.topic("tweets")))

        wait_for(has_empty_control_batch, "the marker's removal", 0.2)
        service.start()
        service.finish()
        assert service.latest("scores").keys() == {"2"}


def test_deleted_text_leaves_the_brokers_disk(node, tmp_path):
    """With the topics' own settings, but for the 12 hours."""
    node.start()
    topics = ["posts", "claims", "sources", "alerts"]
    with Service(node.address, tmp_path) as service:
        service.create_topics(partitions=1)
        service.configure(topics, {"max.compaction.lag.ms": "200"})
        for topic in topics:
            service.send([{"key": "1", "value": "regretted"}, {"key": "1", "value": None}], topic)

        def values(topic):
            service.send([{"key": "2", "value": "later"}], topic)
            return {record.value for batch in stored(node, service.topic(topic)) for record in batch}

        wait_for(lambda: all(values(topic) == {None, b"later"} for topic in topics), "compaction", 0.2)


def stored(node, topic):
    """The batches in the files of a topic's first partition."""
    for path in (node.data_dir / "topics" / f"{topic}-0").glob("*.log"):
        with suppress(FileNotFoundError):
            records = MemoryRecords(path.read_bytes())
            while records.has_next():
                yield records.next_batch()
