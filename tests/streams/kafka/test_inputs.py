"""Input topics as other people's producers and brokers leave them."""

import asyncio
from types import SimpleNamespace

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.record.util import calc_crc32c
from confluent_kafka import TopicPartition

from claimstream.streams.kafka import faust_driver
from tests.streams.kafka.posts import post
from tests.streams.kafka.rig import wait_for


def test_compressed_and_transactional_input(service):
    service.create_topics()
    for start, codec in enumerate(("gzip", "snappy", "lz4", "zstd"), 1):
        service.send((post(100 * start + n) for n in range(100)), **{"compression.type": codec})
    service.send_at_once(post(n) for n in range(500, 600))
    undecided = service.producer(**{"transactional.id": service.prefix})
    undecided.begin_transaction()
    service.send([post(1)], **{"transactional.id": service.prefix})
    service.send([post(600)])
    worker = service.start()
    worker.wait_for(lambda: len(service.latest("scores")) == 500, "all before the open transaction was scored")
    undecided.abort_transaction()
    service.drain()  # to the very end, which is a marker and not a record

    assert service.latest("scores").keys() == set(map(str, range(100, 601)))
    assert worker.metric("claimstream_lost_offsets_total") == 0


def test_a_poll_is_bounded_by_bytes_however_well_they_compress_and_the_next_carries_on(service):
    async def polls():
        async with AIOKafkaConsumer(
            service.topic("tweets"), bootstrap_servers=service.address, auto_offset_reset="earliest"
        ) as client:
            taken = []
            while sum(map(len, taken)) < 2000:
                records = await faust_driver.ConsumerThread._take(SimpleNamespace(client=client), [])
                taken += [[record.offset for record in found] for found in records.values()]
            return taken

    service.create_topics()
    service.send([b"a" * 32_000] * 2000, **{"compression.type": "zstd"})
    taken = asyncio.run(polls())
    assert max(map(len, taken)) == faust_driver._MOST_BYTES // 32_000
    assert [offset for offsets in taken for offset in offsets] == list(range(2000))


def test_a_header_that_the_client_cannot_decode_does_not_stall_the_partition(service):
    async def send():
        async with AIOKafkaProducer(bootstrap_servers=service.address) as producer:
            batch = producer.create_batch()
            for id_, name in ((1, "fine"), (2, "????"), (3, "fine")):
                batch.append(timestamp=None, key=None, value=post(id_), headers=[(name, b"")])
            data = batch._build()
            data[data.index(b"????")] = 0xFF
            data[17:21] = calc_crc32c(bytes(data[21:])).to_bytes(4)
            await (await producer.send_batch(batch, service.topic("tweets"), partition=0))

    service.create_topics()
    asyncio.run(send())
    service.send([post(4)])
    service.start()
    service.drain()
    assert service.latest("scores").keys() == {"1", "4"}
    assert [dict(message.headers())["offset"] for message in service.messages("rejected")] == [b"1", b"2"]


def test_offsets_that_retention_removed_are_reported_and_a_new_topic_is_read_from_its_start(service):
    service.create_topics()
    service.send(post(n) for n in range(1, 11))
    service.start()
    service.finish()
    service.send(post(n) for n in range(11, 31))
    for done in service.admin.delete_records([TopicPartition(service.topic("tweets"), 0, 25)]).values():
        done.result()
    worker = service.start()
    service.drain()

    (line,) = worker.lines("DATA LOST")
    assert (line["level"], line["wanted"], line["first"]) == ("error", 10, 25)
    assert worker.metric("claimstream_lost_offsets_total", topic="tweets") == 15
    assert service.latest("scores").keys() == {*map(str, [*range(1, 11), *range(26, 31)])}

    service.delete_topics(["tweets"])
    service.create_topics()
    service.send([post(77)])
    worker.wait_for(lambda: "77" in service.latest("scores"), "a post at an offset that had been used before")


def test_a_backlog_that_two_workers_read_unevenly_loses_nothing_as_late(service):
    """Every partition spans the same ten windows, but one holds nearly all the posts and one holds none."""
    service.create_topics(partitions=2, inputs=4)
    workers = [service.start("--window", "1h") for _ in range(2)]
    for worker in workers:
        wait_for(lambda w=worker: w.metric("claimstream_assigned_partitions", topic="tweets") == 2, "an even share")
    padding = {"source": "x" * 1000}  # so that the full partition takes many fetches
    service.send_at_once(
        {"value": post(n + 1, f"Road w{n % 300} is shut", n / 20, **padding), "partition": {0: 1, 1: 2}.get(n % 100, 0)}
        for n in range(12_000)
    )
    service.drain()
    assignments = service.latest("assignments")
    assert len(assignments) == 12_000
    assert all(assignment["claim_id"] for assignment in assignments.values())

    ids = iter(range(20_000, 30_000))

    def reason_for_an_old_post():
        service.send([{"value": post(id_ := next(ids), minute=5), "partition": 0}])
        service.drain()
        assert service.latest("scores")[str(id_)]
        return service.latest("assignments")[f"default/{id_}"]["reason"] or ""

    wait_for(lambda: "older than the window" in reason_for_an_old_post(), "the clock to pass the empty partition")
