"""The faults: what can be done to workers, to brokers and to the network between them."""

import asyncio
import random
import signal
import time
from collections import Counter

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import OffsetOutOfRangeError

from claimstream.streams.kafka.internals import leaders_are_agreed
from claimstream.streams.kafka.settings import KafkaSettings
from claimstream.streams.kafka.topics import ensure_topics
from tests.streams.kafka.rig import wait_for

WORKER_KINDS = ("kill", "kill_in_checkpoint", "terminate", "freeze", "join", "leave")
NODE_KINDS = ("restart_broker", "kill_broker")
CLUSTER_KINDS = ("kill_leader", "move_coordinator")
NETWORK_KINDS = ("isolate", "split")


class Torment:
    """Each fault strikes while posts are in flight, and leaves at least one worker running."""

    def __init__(self, node, service, arguments, seed):
        self.node, self.service, self.arguments, self.rng = node, service, arguments, random.Random(seed)
        self.done = Counter()
        self.ended = set()

    def start(self):
        return self.service.start(*self.arguments)

    def victim(self):
        worker = self.rng.choice(self.service.running)
        self.ended.add(worker)
        return worker

    def strike(self, kind, feed):
        """`feed` sends half of this fault's posts each time it is called."""
        if self.rng.random() < 0.75:  # otherwise it strikes at start-up, in a rebalance or in recovery
            self.settle()
        feed()
        time.sleep(self.rng.random() * 0.3)
        self.done[getattr(self, kind)(feed) or kind] += 1
        dead = [w for w in self.service.workers if not w.running and w not in self.ended]
        assert not dead, f"a worker died unprovoked:\n{dead[0].log.read_text()[-3000:]}"

    def settle(self):
        for worker in self.service.running:
            worker.wait_until_ready()

    def kill(self, feed):
        self.victim().kill()
        self.start()
        feed()

    def kill_in_checkpoint(self, feed):
        worker = self.victim().wait_until_ready()
        feed()
        deadline = time.monotonic() + 5
        with worker.log.open() as log:
            log.read()
            while "checkpoint begun" not in log.read() and time.monotonic() < deadline:
                time.sleep(0.0005)
        worker.kill()
        self.start()
        return None if len(worker.lines("checkpoint begun")) > len(worker.lines("checkpoint stored")) else "kill"

    def terminate(self, feed):
        self.victim().wait_until_ready().finish()
        self.start()
        feed()

    def freeze(self, feed):
        """It wakes when another worker has recovered its partitions and published from them."""
        if len(self.service.running) == 1:
            self.start()
        self.settle()
        feed()
        frozen, *others = self.rng.sample(self.service.running, len(self.service.running))
        frozen.signal(signal.SIGSTOP)

        def taken_over():
            held = sum(worker.metric("claimstream_assigned_partitions", topic="by-theme") for worker in others)
            return held == len(self.service.extents("by-theme"))

        wait_for(taken_over, "the frozen worker's eviction", 0.2)
        for worker in others:
            worker.wait_until_ready()
        time.sleep(self.rng.random())
        frozen.signal(signal.SIGCONT)

    def join(self, feed):
        if len(self.service.running) == 3:
            return self.leave(feed) or "leave"
        while len(self.service.running) < 3:
            self.start()
        self.settle()
        return feed()

    def leave(self, feed):
        if len(self.service.running) == 1:
            return self.join(feed) or "join"
        while len(self.service.running) > 1:
            self.victim().wait_until_ready().finish()
        return feed()

    def restart_broker(self, feed):
        self.node.stop()
        self.node.start()
        feed()

    def kill_broker(self, feed):
        self.node.kill()
        self.node.start()
        feed()


class ClusterTorment(Torment):
    """Its `node` is a Cluster. The service must work off its input while the broker is still away."""

    def leader(self):
        topic = self.rng.choice(["tweets", "by-theme", "by-theme-changelog", "assignments"])
        return self.node.leader(self.service.topic(topic))

    def coordinator(self):
        return self.node.leader("__consumer_offsets")

    def carry_on_without(self, broker, feed):
        self.node.wait_until_deposed(broker)
        self.service.watch_through(address for other, address in self.node.addresses.items() if other != broker)
        feed()
        self.service.drain(0.5)

    def kill_leader(self, feed):
        node = self.node.nodes[broker := self.leader()]
        node.kill()
        self.carry_on_without(broker, feed)
        meanwhile = KafkaSettings(self.node.address, f"{self.service.prefix}-{self.done.total()}")
        asyncio.run(ensure_topics(meanwhile, ["alerts"]))
        node.start()
        self.node.wait_until_whole()
        assert len(self.node.partitions()[meanwhile.topic("alerts")][0].replicas) == 3

    def move_coordinator(self, feed):
        """A worker starts meanwhile, and so asks for the group's offsets as they move."""
        node = self.node.nodes[broker := self.coordinator()]
        self.victim().kill()
        self.start()
        node.stop()
        self.carry_on_without(broker, feed)
        node.start()
        self.node.wait_until_whole()

    def isolate(self, feed):
        broker = self.rng.choice([self.leader, self.coordinator])()
        with self.node.cut_off(broker, from_clients=True):
            self.carry_on_without(broker, feed)
        self.node.wait_until_whole()

    def split(self, feed):
        """Clients still reach the broker, which tells them that it leads. A new worker asks it first."""
        tweets = TopicPartition(self.service.topic("tweets"), 0)
        broker = self.coordinator() if self.done["split"] % 2 else self.node.leader(*tweets)
        with self.node.cut_off(broker, from_clients=False):
            self.carry_on_without(broker, feed)
            if not self.done["split"] % 2:
                end = self.service.extents("tweets")[0][1]
                self.done["false_ends_doubted"] += asyncio.run(_doubts(self.node.addresses[broker], tweets, end))
            self.victim().kill()
            misled = self.service.start(*self.arguments, "--broker", self.node.addresses[broker])
            time.sleep(5)  # in which it may or may not get to work
        self.node.wait_until_whole()
        self.ended.add(misled)
        misled.wait_until_ready().finish()  # it could not outlast the loss of the one broker that it was told of
        self.start()


async def _doubts(deposed, partition, offset):
    """Whether a client met the deposed leader's word that the offset does not exist. It must then not believe it."""
    for _ in range(12):  # each time, it asks a broker at random who leads
        async with AIOKafkaConsumer(bootstrap_servers=deposed, auto_offset_reset="none") as consumer:
            consumer.assign([partition])
            consumer.seek(partition, offset)
            try:
                await consumer.getmany(timeout_ms=500)
            except OffsetOutOfRangeError:
                assert not await leaders_are_agreed(consumer, [partition])
                return True
    return False
