"""Real workers on a real broker, driven and read by a plain client that shares no code with them."""

import asyncio
import json
import os
import signal
import sys
import time
import urllib.error
import urllib.request
import uuid
from contextlib import closing, suppress
from functools import cached_property, partial

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource, NewPartitions
from prometheus_client.parser import text_string_to_metric_families

from claimstream.streams.broker.tether import Tethered
from claimstream.streams.kafka.settings import KafkaSettings
from claimstream.streams.kafka.topics import TOPICS, ensure_topics

PATIENCE_S = 400  # the first worker may have to compile every kernel
_READER = {"group.id": "reader", "enable.partition.eof": True, "auto.offset.reset": "earliest"}
_READER |= {"fetch.queue.backoff.ms": 10, "fetch.wait.max.ms": 10}


def wait_for(condition, what, pause_s=0.05):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause_s)
    return result


def once_led(query):
    """A partition has no leader for a moment after it is made, and after the broker starts."""

    def attempt():
        with suppress(KafkaException):
            return [query()]

    return wait_for(attempt, "a leader")[0]


class WorkerProcess(Tethered):
    def __init__(self, arguments, log, environment):
        environment = {"CLAIMSTREAM_READING": "off"} | environment  # the long form runs outside pytest
        super().__init__([sys.executable, "-m", "claimstream", "worker", *arguments], log, env=os.environ | environment)

    def lines(self, message=None):
        lines = [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]
        return [line for line in lines if message is None or message in line["message"]]

    def wait_for(self, condition, what, pause_s=0.05):
        def alive_and_met():
            running = self.running
            met = condition()
            assert met or running, f"the worker exited before {what}:\n{self.log.read_text()[-3000:]}"
            return met

        return wait_for(alive_and_met, what, pause_s)

    def wait_for_line(self, message, count=1):
        return self.wait_for(lambda: self.lines(message)[count - 1 :], f"the log line {message!r}")[-1]

    def get(self, path):
        port = self.wait_for_line("starting")["web_port"]
        try:
            with urllib.request.urlopen(f"http://127.0.0.1:{port}{path}", timeout=60) as reply:
                return reply.status, reply.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def wait_until_ready(self):
        self.wait_for(lambda: self.get("/readyz")[0] == 200, "it was ready")
        return self

    def metric(self, name, **labels):
        samples = [s for family in text_string_to_metric_families(self.get("/metrics")[1]) for s in family.samples]
        return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())

    def signal(self, number):
        self.process.send_signal(number)

    def finish(self):
        """Stop it in good order. Returns the resources that it used."""
        self.signal(signal.SIGTERM)
        _, status, usage = os.wait4(self.process.pid, 0)
        self.kill()
        assert status == 0, self.log.read_text()[-3000:]
        return usage

    def refusal(self):
        """The last line of a worker that must give up."""
        assert self.process.wait(PATIENCE_S) == 1
        assert "Traceback" not in self.log.read_text()
        return self.log.read_text().splitlines()[-1]


class Service:
    """One prefix on a broker. Leaving the block kills its workers."""

    def __init__(self, address, folder, session_timeout="3s", client=None):
        self.address, self.folder, self.prefix = address, folder, f"t{uuid.uuid4().hex[:10]}"
        self.workers = []
        self._common = ["--broker", address, "--prefix", self.prefix, "--web-port", "0"]
        self._common += ["--session-timeout", session_timeout]
        self._client = {"bootstrap.servers": address, "log_level": 0} | (client or {})
        # It never joins. It must see a transaction's records as lag before their commit markers have landed.
        self._as_group = self._client | {"group.id": self.prefix, "isolation.level": "read_uncommitted"}
        self._group = Consumer(self._as_group)
        self._producers = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for worker in self.workers:
            worker.kill()
        self._group.close()

    def topic(self, name):
        return f"{self.prefix}.{name}"

    def create_topics(self, partitions=2, inputs=1):
        asyncio.run(ensure_topics(KafkaSettings(self.address, self.prefix, partitions=inputs), ["tweets"]))
        asyncio.run(ensure_topics(KafkaSettings(self.address, self.prefix, partitions=partitions), TOPICS))

    @cached_property
    def admin(self):
        return AdminClient(self._client)

    def configure(self, topics, config):
        entries = [ConfigEntry(*entry, incremental_operation=AlterConfigOpType.SET) for entry in config.items()]
        changes = [ConfigResource("topic", self.topic(topic), incremental_configs=entries) for topic in topics]
        for done in self.admin.incremental_alter_configs(changes).values():
            done.result()

    def add_partitions(self, topics, total):
        for done in self.admin.create_partitions([NewPartitions(self.topic(t), total) for t in topics]).values():
            done.result()

    def delete_topics(self, names=TOPICS):
        self._producers.clear()  # they would go on with the old topic's sequence numbers
        for done in self.admin.delete_topics([self.topic(name) for name in names]).values():
            done.result()

    def start(self, *arguments, **environment):
        log = self.folder / f"{self.prefix}-worker-{len(self.workers)}.log"
        self.workers.append(WorkerProcess([*self._common, *map(str, arguments)], log, environment))
        return self.workers[-1]

    @property
    def running(self):
        return [worker for worker in self.workers if worker.running]

    def producer(self, **options):
        name = json.dumps(options)
        if name not in self._producers:
            self._producers[name] = Producer(self._client | {"enable.idempotence": True} | options)
            if "transactional.id" in options:
                self._producers[name].init_transactions(PATIENCE_S)
        return self._producers[name]

    def send(self, messages, topic="tweets", **options):
        """Each message is a value, or a dict of `produce`'s arguments."""
        producer, failures = self.producer(**options), []
        for count, message in enumerate(messages, 1):
            arguments = message if isinstance(message, dict) else {"value": message}
            producer.produce(
                self.topic(topic), **arguments, on_delivery=lambda error, _: error and failures.append(error)
            )
            if count % 20_000 == 0:
                producer.flush(PATIENCE_S)
        assert producer.flush(PATIENCE_S) == 0
        assert not failures

    def send_at_once(self, messages):
        """In one transaction, so that a reader of committed records meets them all together."""
        options = {"transactional.id": f"{self.prefix}-sender", "transaction.timeout.ms": 600_000}
        producer = self.producer(**options)
        producer.begin_transaction()
        self.send(messages, **options)
        producer.commit_transaction(PATIENCE_S)

    def extents(self, topic):
        """The first and end offsets of each partition."""
        numbers = wait_for(
            lambda: once_led(lambda: self._group.list_topics(timeout=10)).topics.get(self.topic(topic)), topic
        ).partitions
        places = [TopicPartition(self.topic(topic), number) for number in sorted(numbers)]
        return {place.partition: once_led(partial(self._group.get_watermark_offsets, place, 10)) for place in places}

    def watch_through(self, addresses):
        """Ask these brokers anew who has the offsets. One that is cut off would go on giving its own, which are old."""
        self._group.close()
        self._group = Consumer(self._as_group | {"bootstrap.servers": ",".join(addresses)})

    def lag(self, topic):
        extents = self.extents(topic)
        places = once_led(partial(self._group.committed, [TopicPartition(self.topic(topic), n) for n in extents], 10))
        return sum(extents[p.partition][1] - max(p.offset, extents[p.partition][0]) for p in places)

    def rewind(self, topic):
        """Reset the group's offsets, as an operator would. No worker may be running."""
        places = [TopicPartition(self.topic(topic), n, first) for n, (first, _) in self.extents(topic).items()]
        once_led(partial(self._group.commit, offsets=places, asynchronous=False))

    def drain(self, pause_s=0.1):
        """Wait until all that was sent has its score and assignment. Each topic is fed only by those before it."""
        for topic in ("tweets", "verdicts", "corrections", "by-author", "by-theme"):
            self.running[-1].wait_for(lambda topic=topic: self.lag(topic) == 0, f"{topic} was read", pause_s)

    def finish(self):
        self.drain()
        for worker in self.running:
            worker.wait_until_ready().finish()

    def messages(self, topic):
        """All that a topic holds, in order within each partition, as any consumer would see it."""
        extents = self.extents(topic)
        left = {number: end for number, (first, end) in extents.items() if end > first}
        with closing(Consumer(self._client | _READER)) as consumer:
            consumer.assign([TopicPartition(self.topic(topic), number, extents[number][0]) for number in left])
            deadline = time.monotonic() + PATIENCE_S
            while left:
                assert time.monotonic() < deadline, f"could not read {topic} to its end"
                for message in consumer.consume(2000, 0.02):
                    if error := message.error():
                        assert error.code() == KafkaError._PARTITION_EOF  # compaction may have taken the last record
                    else:
                        yield message
                    if error or message.offset() + 1 == left.get(message.partition()):
                        left.pop(message.partition(), None)

    def latest(self, topic):
        """The last record under each key; None for a tombstone."""
        values = {message.key().decode(): message.value() for message in self.messages(topic)}
        return {key: value and json.loads(value) for key, value in values.items()}
