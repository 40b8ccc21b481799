"""What `streams.kafka.faust_app` assumes of Faust. Each case runs in a process of its own, as a worker does."""

import asyncio
import inspect
import json
import os
import subprocess
import sys
import time

import pytest

from claimstream.streams.kafka import faust_app, faust_driver
from claimstream.streams.kafka.fetches import Place
from claimstream.streams.kafka.settings import KafkaSettings, WorkerSettings

LONG = 5000
OVERRIDES = {
    faust_driver.ConsumerThread: ["_create_worker_consumer", "on_start", "on_partitions_assigned"],
    faust_driver.Consumer: [
        "_new_consumer_thread",
        "perform_seek",
        "seek_wait",
        "verify_event_path",
        "_drain_messages",
    ],
    faust_app._Store: ["persisted_offset", "apply_changelog_batch"],
    faust_app._Tables: ["sleep", "on_rebalance"],
    faust_app.App: ["on_first_start", "FlowControlQueue"],
}


@pytest.mark.parametrize("ours", OVERRIDES)
def test_each_override_is_meant_and_has_fausts_signature(ours):
    *hooks, theirs = ours.__bases__
    members = {name: member for kind in (ours, *hooks) for name, member in vars(kind).items()}
    shared = [name for name, member in members.items() if inspect.isfunction(member) and hasattr(theirs, name)]
    assert set(shared) - {"__init__"} == set(OVERRIDES[ours])
    for name in OVERRIDES[ours]:
        parameters = [list(inspect.signature(getattr(kind, name)).parameters) for kind in (ours, theirs)]
        assert parameters[0] == parameters[1]


class Witness:
    """A member, an agent and a table, which says what Faust does to it. It rebalances once, and then fails."""

    topics, changelog = ("by-theme",), "by-theme-changelog"

    def __init__(self):
        self.told, self.offset, self.known = [], 1, -1

    async def assign(self, places):
        self.told.append(["assign", sorted(map(str, places))])

    async def hand_over(self):
        self.told.append(["hand over"])

    def known_offset(self, partition):
        return self.known

    def unrecovered(self):
        return []

    def recover(self, partition, offset, key, value):
        self.known = offset
        self.told.append(["recover", key.decode(), value and value.decode()])

    def wanted(self):
        return {Place("by-theme", 0): self.offset} if self.known == 1 else {}

    async def handle(self, fetches):
        self.told.append(["handle", [record.value.decode() for record in fetches[0].records]])
        if self.told.count(self.told[-1]) == 2:
            raise LookupError("the agent failed")
        self.app.rebalance()  # and it leaves its offset where it was
        while self.told.count(["hand over"]) < 2:
            await asyncio.sleep(0.01)


class Interrupted(Witness):
    """Its first recovery is cut short by a rebalance while Faust still has records queued, and it starts again."""

    async def assign(self, places):
        await asyncio.sleep(0.05)  # as taking a lease does
        self.count = 0

    async def hand_over(self):
        pass

    def known_offset(self, partition):
        return -1

    def recover(self, partition, offset, key, value):
        self.count += 1
        if self.app.rebalancing_count == 1:
            self.app.rebalance()
            time.sleep(0.005)
        elif offset == LONG - 1:
            print(self.count, flush=True)
            os._exit(0)


async def witness(address, prefix, session_ms, kind):
    seen = {"Witness": Witness, "Interrupted": Interrupted}[kind]()
    settings = WorkerSettings(session_timeout_ms=int(session_ms))
    seen.app = faust_app.App(KafkaSettings(address, prefix), settings, seen, {"witness": seen}, [seen])
    try:
        await seen.app.run()
    except Exception as error:
        print(json.dumps([*seen.told, ["raised", type(error).__name__]]), flush=True)
    os._exit(0)


def told(service, session_ms="6000", kind="Witness"):
    command = [sys.executable, "-m", "tests.streams.kafka.test_faust_app", service.address, service.prefix]
    command += [session_ms, kind]
    environment = os.environ | {"BROKER_URL": "not-a-scheme://", "PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(command, capture_output=True, timeout=300, env=environment, cwd=service.folder, check=True)
    assert not list(service.folder.iterdir()), "it keeps nothing on disk"
    return json.loads(done.stdout)


def test_the_life_of_an_agent_and_its_table(service):
    service.create_topics(partitions=1)
    service.send([{"key": "a", "value": "1"}, {"key": "a", "value": None}], "by-theme-changelog")
    service.send(["zero", "one", "two"], "by-theme")
    rebalance = [["hand over"], ["assign", ["by-theme-changelog[0]", "by-theme[0]"]]]
    recovery, batch = [["recover", "a", "1"], ["recover", "a", None]], ["handle", ["one", "two"]]
    assert told(service) == [*rebalance, *recovery, batch, *rebalance, batch, ["raised", "LookupError"]]


def test_a_recovery_that_is_started_again_misses_nothing(service):
    service.create_topics(partitions=1)
    service.send(({"key": str(n), "value": "1"} for n in range(LONG)), "by-theme-changelog")
    assert told(service, kind="Interrupted") == LONG


def test_a_group_that_refuses_the_worker_is_an_error(service):
    service.create_topics(partitions=1)
    assert told(service, "10")[-1] == ["raised", "InvalidSessionTimeoutError"]


if __name__ == "__main__":
    asyncio.run(witness(*sys.argv[1:]))
