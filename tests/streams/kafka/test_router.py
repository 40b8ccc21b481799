"""What the router stamps on posts and where it sends them, through a real broker."""

import json
import time
from datetime import datetime

import pytest

from claimstream.models.post import Post
from claimstream.streams.commands.cli import main
from claimstream.streams.formats import write_native
from claimstream.streams.kafka import parcels
from claimstream.streams.kafka.parcels import CLOCK, DATE, UNMATCHED, AuthorPosts, Stamped, ThemePosts
from tests.streams.kafka.posts import post

DAY = 24 * 60


def routed(service, topic, partition=None):
    found = [parcels.decode(m.value()) for m in service.messages(topic) if partition in (None, m.partition())]
    return Stamped.joined([parcel.stamped() for parcel in found if isinstance(parcel, ThemePosts | AuthorPosts)])


def test_the_clock_comes_back_from_dates_far_ahead_also_across_a_restart(service):
    service.create_topics()
    service.send(post(n, minute=n + (30 * DAY if n > 20 else 0)) for n in range(1, 41))
    first = service.start()
    service.finish()
    service.send(post(n, minute=n) for n in range(41, 101))
    second = service.start()
    service.drain()

    sent = routed(service, "by-theme")
    late = sent.column(DATE) < sent.column(CLOCK) - DAY * 60_000
    assert [item.id for item in sent[late.nonzero()[0]].posts] == list(map(str, range(41, 48)))
    assert all(record["claim_id"] for record in service.latest("assignments").values()), "even those were taken"
    assert len(first.lines("the event clock jumped")) == len(second.lines("the event clock fell back")) == 1
    assert second.metric("claimstream_clock_moves_total", kind="fall") == 1


def test_neither_a_first_file_nor_a_partition_that_falls_silent_holds_the_clock(service, tmp_path):
    def produce(name, text, day):
        (tmp_path / name).write_bytes(b"\n".join(post(100 * day + n, text, day * DAY + n) for n in range(30)))
        assert main(["produce", str(tmp_path / name), "--broker", service.address, "--prefix", service.prefix]) == 0

    def ticks():
        found = [parcels.decode(message.value()) for message in service.messages("by-theme")]
        return [parcel.clock_ms for parcel in found if isinstance(parcel, parcels.Tick)]

    def active():
        return {claim["text"] for claim in service.latest("claims").values() if claim and claim["active"]}

    service.create_topics(inputs=6)
    worker = service.start().wait_until_ready()
    produce("monday.jsonl", "The harbour bridge is closed", 1)
    produce("friday.jsonl", "A fire has gutted the school", 5)
    assert sum(end > 0 for _, end in service.extents("tweets").values()) == 2
    worker.wait_for(lambda: active() == {"A fire has gutted the school"}, "the first file left the window")

    # The last post of each partition is stamped with no later a time than the other partition has reached.
    quiet, busy = [number for number, (_, end) in service.extents("tweets").items() if not end][:2]
    later = [{"value": post(900 + n, "Trains run again", 9 * DAY + n), "partition": busy} for n in range(30)]
    service.send_at_once([{"value": post(899, "A fire has gutted the school", 9 * DAY), "partition": quiet}, *later])
    worker.wait_for(lambda: "Trains run again" in active(), "the last posts were analysed")
    clock = routed(service, "by-theme").column(DATE).max() - 7 * 60_000
    worker.wait_for(lambda: max(ticks()) == clock, "the clock caught up")
    service.drain()
    assert len(service.latest("assignments")) == len(service.latest("scores")) == 91


def test_takedowns_and_edits_reach_every_partition_and_ids_keep_their_home_across_a_restart(service):
    def send(*posts):
        service.send({"value": write_native(item), "timestamp": now_ms} for item in posts)

    now_ms = int(time.time() * 1000)
    service.create_topics()
    send(Post("at://did:plc:a/app.bsky.feed.post/1", "Shut", "did:plc:a", platform="bluesky"))
    send(Post("1", "The bridge is shut", "7", platform="mastodon"))
    service.start()
    service.finish()
    send(
        Post("1", "The school is on fire", "7", platform="x"),
        Post("1", "The bridge is open", "7", platform="mastodon", edited_ms=now_ms),
        Post("", author_id="8", deleted=True, whole_account=True, platform="x"),
    )
    service.start()
    service.drain()

    scored = [json.loads(m.value())["id"] for m in service.messages("scores") if m.value()]
    assert sorted(scored) == ["1", "1", "at://did:plc:a/app.bsky.feed.post/1", "x:1"]
    (notice,) = service.latest("takedowns").values()
    assert (notice["author_id"], datetime.fromisoformat(notice["until"]).timestamp()) == (
        "x:8",
        pytest.approx(now_ms / 1000, abs=1),
    )
    foreign = []
    for sent in (routed(service, "by-theme"), routed(service, "by-author", 0), routed(service, "by-author", 1)):
        edit, takedown = sent.posts[-2:]
        assert (edit.text, takedown.author_id, takedown.edited_ms) == ("The bridge is open", "x:8", now_ms)
        foreign.append(sent.column(UNMATCHED)[-2:].tolist())
    assert sorted(foreign) == [[0, 0], [0, 0], [1, 0]]
