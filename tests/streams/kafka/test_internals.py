"""What `streams.kafka.internals` assumes of aiokafka and of the broker. Its uses of a group are in test_faust_app."""

import ast
import asyncio
from pathlib import Path

import pytest
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.consumer.fetcher import PartitionRecords
from aiokafka.errors import ProducerClosed, ProducerFenced
from aiokafka.structs import ConsumerRecord

from claimstream.models.errors import InputError
from claimstream.streams.kafka import fencing, internals
from claimstream.streams.kafka.internals import mend_fetching
from claimstream.streams.kafka.sender import MOST_BYTES, Sender
from claimstream.streams.kafka.settings import KafkaSettings


@pytest.fixture
def settings(service):
    service.create_topics(partitions=5)
    return KafkaSettings(service.address, service.prefix)


def test_batches_keep_their_order_and_keys_go_where_javas_client_puts_them(service, settings):
    keys = [str(n % 50).encode() * (n % 50) + b"." for n in range(3000)]
    values = [str(n).encode().ljust(2000) for n in range(3000)]

    async def send():
        async with Sender(settings, ["scores"]) as sender:
            await sender.send(
                "scores", [b"large", *keys], [b"x" * 2 * MOST_BYTES, *values], headers=[[("h", b"v")]] * 3001
            )

    asyncio.run(send())
    service.send(({"key": key, "value": b""} for key in set(keys)), "claims", partitioner="murmur2")
    places = {message.key(): message.partition() for message in service.messages("claims")}
    stored = sorted(service.messages("scores"), key=lambda message: message.partition())
    expected = sorted(zip(keys, values, strict=True), key=lambda pair: places[pair[0]])
    assert [(m.partition(), m.key(), m.value()) for m in stored] == [(places[k], k, v) for k, v in expected]
    assert stored[-1].headers() == [("h", b"v")]


def test_a_newer_lease_fences_an_older_one_and_leaves_no_markers(service, settings):
    async def contend():
        async with Sender(settings, ["scores"], service.prefix) as old:
            await old.send("scores", None, [b"old"], 0)
            await old.flush()
            async with Sender(settings, ["scores"], service.prefix) as new:
                assert new.identity == (old.identity[0], old.identity[1] + 1)
                await new.send("scores", None, [b"new"], 0)
            await old.send("scores", None, [b"stale"], 0)

    with pytest.raises(ProducerFenced):
        asyncio.run(contend())
    assert [message.value() for message in service.messages("scores")] == [b"old", b"new"]
    assert service.extents("scores")[0] == (0, 2)


def test_brokers_that_do_not_fence_are_refused(settings, monkeypatch):
    asyncio.run(fencing.check_fencing(settings))
    monkeypatch.setattr(fencing, "Sender", lambda *arguments: Sender(*arguments[:2]))  # no epoch is compared
    with pytest.raises(InputError, match="a producer that had been replaced"):
        asyncio.run(fencing.check_fencing(settings))


def test_a_sequence_goes_on_past_its_largest_value(service, settings):
    async def send():
        async with Sender(settings, ["scores"]) as sender:
            sequences = sender._producer._txn_manager._sequence_numbers
            sequences[TopicPartition(service.topic("scores"), 0)] = 2**31 - 5
            for _ in range(4):
                await sender.send("scores", None, [b"a", b"b", b"c"], 0)
                await sender.flush()

    asyncio.run(send())
    assert service.extents("scores")[0] == (0, 12)


def test_no_other_module_that_imports_either_library_touches_a_private_part():
    home, found = Path(internals.__file__), []
    for path in home.parents[1].rglob("*.py"):
        source = path.read_text()
        if path != home and ("from aiokafka" in source or "import faust" in source):
            nodes = list(ast.walk(ast.parse(source)))
            used = [node for node in nodes if isinstance(node, ast.Attribute)]
            own = {node.attr for node in used if isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self"}
            own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)}
            if "faust" not in source:  # only Faust's classes are inherited from
                own |= {node.attr for node in used if ast.unparse(node.value) == "self"}
            private = {node.attr for node in used if node.attr.startswith("_") and not node.attr.endswith("__")}
            found += [(path.name, name) for name in private - own - {"_replace", "_asdict"}]
    assert not found


def test_a_batch_with_no_leader_waits_until_its_sender_is_closed(settings, monkeypatch):
    async def strand():
        sender = await Sender.open(settings, ["scores"])
        monkeypatch.setattr(sender._producer.client.cluster, "leader_for_partition", lambda _: -1)
        await sender.send("scores", None, [b"stranded"], 0)
        ((batch,),) = sender._producer._message_accumulator._batches.values()
        batch._ctime -= 3600
        assert not batch.expired()
        await asyncio.gather(sender.flush(), sender.close())

    with pytest.raises(ProducerClosed):
        asyncio.run(strand())


def test_raw_records_have_all_that_the_agents_read(service, settings, monkeypatch):
    for name in ("_consumer_record", "_contains_abort_marker", "__next__"):  # so that the change is undone
        monkeypatch.setattr(PartitionRecords, name, getattr(PartitionRecords, name))
    service.send([{"key": b"k", "value": b"v", "headers": [("theme", b"t")], "timestamp": 1234}])

    async def read():
        mend_fetching()
        options = {"bootstrap_servers": service.address, "auto_offset_reset": "earliest"}
        async with AIOKafkaConsumer(service.topic("tweets"), **options) as consumer:
            return await consumer.getone()

    record = asyncio.run(read())
    assert not isinstance(record, ConsumerRecord)
    assert (record.offset, record.timestamp, record.key, record.value) == (0, 1234, b"k", b"v")
    assert record.headers == [("theme", b"t")]
