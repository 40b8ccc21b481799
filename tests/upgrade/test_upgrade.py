"""What release 0.1 stored is opened whole. `release-0.1/make.py` made it, and names the posts used here."""

import asyncio
import json
import lzma
from pathlib import Path

import msgspec
import pytest
from aiokafka import AIOKafkaConsumer, TopicPartition
from confluent_kafka.admin import NewTopic

from claimstream.models.batch import Batch
from claimstream.streams.commands.cli import main
from claimstream.streams.engine.claims import ClaimsStage
from claimstream.streams.engine.scores import ScoresStage
from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.engine.themes import parse_themes
from claimstream.streams.kafka import parcels
from claimstream.streams.kafka.checkpoints import Changelog
from claimstream.streams.training.model_files import load_model
from tests.streams.kafka.rig import Service

RELEASE = Path(__file__).with_name("release-0.1")
KAFKA = msgspec.msgpack.decode(lzma.decompress((RELEASE / "kafka.msgpack.xz").read_bytes()))
SEQUEL = json.loads(lzma.decompress((RELEASE / "sequel.json.xz").read_bytes()))
CONFIG = msgspec.toml.decode((RELEASE / "settings.toml").read_bytes())
WINDOW_MS = 3 * 3_600_000
SECOND_WORKER = 2 * 10**9  # its revisions are above this
NOW = "2024-11-08T17:37:00Z"
COUNTS = ("posts", "sources", "independent_sources", "denials", "questions")
LASTING = ("claim_id", "theme", "text", "first_seen", "last_seen", "active", "merged_into", *COUNTS)


def stored(topic):
    """Each key and record that the release published, in order."""
    partitions = KAFKA["topics"][topic]["partitions"]
    return [(key.decode(), value and json.loads(value)) for records in partitions for key, value, _ in records]


CLAIMS, ASSIGNMENTS = dict(stored("claims")), dict(stored("assignments"))


def opened(claims):
    return {key: claim for key, claim in claims.items() if claim and claim["active"]}


def substance(claim):
    """What an upgrade must keep of a claim. Estimates may improve, and a merged claim is only a pointer."""
    if claim["merged_into"]:
        return claim["merged_into"]
    shown = {side: [(post["id"], post["text"]) for post in claim[side][:1]] for side in ("supporting", "denying")}
    first = claim["first_post"] and claim["first_post"]["id"] if not claim["denials"] + claim["questions"] else None
    verdict = claim["verdict"] and [claim["verdict"][name] for name in ("verdict", "by", "note", "at")]
    status = claim["status"] if verdict else None
    return {name: claim[name] for name in LASTING} | shown | {"first": first, "verdict": verdict, "status": status}


def outline(claim):
    """What must hold once records have been replayed. The release counted the author of an old post again whenever
    it was reposted after the window, and showed other posts then."""
    found = substance(claim)
    return (
        found if claim["merged_into"] else [found[name] for name in ("active", "posts", "denials", "verdict", "status")]
    )


def as_released(records, expected):
    """The records, without the fields that have been added since."""
    return [{name: record[name] for name in old} for record, old in zip(records, expected, strict=True)]


def assert_same_scores(scores, expected):
    found = as_released([scores[old["id"]] for old in expected], expected)
    assert found == [old | {"credibility": pytest.approx(old["credibility"], abs=1e-5)} for old in expected]


def test_the_fixture_holds_all_that_it_is_meant_to():
    claims = [claim for claim in CLAIMS.values() if claim]
    for theme in ("flood", "roads"):
        assert {claim["active"] for claim in claims if claim["theme"] == theme} == {True, False}
    assert any(claim["merged_into"] in opened(CLAIMS) for claim in claims)
    assert {"confirmed", "refuted", "likely_true"} <= {claim["status"] for claim in opened(CLAIMS).values()}
    assert any(record and record["theme"] is None for record in ASSIGNMENTS.values())
    assert any(source and source["trusted"] for _, source in stored("sources"))
    assert SEQUEL["scores"] != SEQUEL["scores_alone"], "the authors' histories matter"


def checkpoints(topic):
    for records in KAFKA["topics"][f"{topic}-changelog"]["partitions"]:
        changelog = Changelog()
        for key, value, _ in records:
            changelog.read(key, value)
        yield changelog.restore()


def test_the_claims_stage_opens_the_checkpoints():
    settings = AnalysisSettings(WINDOW_MS, trusted=tuple(CONFIG["trusted"]), themes=parse_themes(CONFIG["themes"]))
    claims, sources = {}, {}
    for snapshot in filter(None, checkpoints("by-theme")):
        stage = ClaimsStage(settings, epoch=2)
        stage.restore(snapshot.state)
        stage.republish()
        for theme in stage.stale():
            refresh = stage.begin_refresh(theme)
            refresh.run()
            claims |= json.loads(msgspec.json.encode(dict(refresh.outputs()["claims"])))
            sources |= json.loads(msgspec.json.encode(dict(refresh.outputs()["sources"])))
            refresh.finish()

    then = opened({key: c for key, c in stored("claims") if not c or c["revision"] < SECOND_WORKER})
    assert {key: substance(c) for key, c in opened(claims).items()} == {key: substance(c) for key, c in then.items()}
    assert all(claims[key]["revision"] > claim["revision"] for key, claim in then.items())
    assert sources["flood/averly_harbour"]["trusted"]


def test_the_scores_stage_opens_the_checkpoints_and_the_records_after_them():
    model, scores = load_model(RELEASE / "model"), {}
    expected = {key: score for key, score in stored("scores") if score}
    for snapshot, records in zip(checkpoints("by-author"), KAFKA["topics"]["by-author"]["partitions"], strict=True):
        stage = ScoresStage(model, WINDOW_MS)
        stage.restore(snapshot.state)
        for _, value, _ in records[snapshot.offset :]:
            posts = parcels.decode(value).stamped()
            keyed, *_ = stage.process(Batch(posts.posts), posts.column(parcels.DATE), posts.column(parcels.CLOCK))
            scores |= json.loads(msgspec.json.encode(dict(keyed)))
    assert len(scores) > 300
    assert scores.pop("stables-3") is None
    assert_same_scores(scores, [expected[key] for key in scores])


def test_the_model_folder_gives_the_same_scores(tmp_path):
    (tmp_path / "posts.jsonl").write_text("\n".join(SEQUEL["posts"]))
    options = ["--out", str(tmp_path / "out"), "--model", str(RELEASE / "model"), "--window", "3h"]
    assert main(["run", str(tmp_path / "posts.jsonl"), *options]) == 0
    scores = map(json.loads, (tmp_path / "out" / "scores.jsonl").read_text().splitlines())
    assert_same_scores({score["id"]: score for score in scores}, SEQUEL["scores_alone"])


def load(service):
    """Make the topics as the release did, and put each record back at its offset."""
    topics = KAFKA["topics"]
    new = [NewTopic(service.topic(name), len(t["partitions"]), 1, config=t["config"]) for name, t in topics.items()]
    for done in service.admin.create_topics(new).values():
        done.result()
    for name, topic in topics.items():
        messages = [
            {"partition": number, "key": key, "value": value, "headers": list(map(tuple, headers))}
            for number, records in enumerate(topic["partitions"])
            for key, value, headers in records
        ]
        service.send(messages, name)
    asyncio.run(commit(service))


async def commit(service):
    """With aiokafka, as confluent_kafka does not keep the metadata byte for byte."""
    offsets = {TopicPartition(service.topic(name), n): tuple(commit) for name, n, *commit in KAFKA["offsets"]}
    options = {"bootstrap_servers": service.address, "group_id": service.prefix, "enable_auto_commit": False}
    async with AIOKafkaConsumer(**options) as group:
        group.assign(list(offsets))
        await group.commit(offsets)


def post(id_, text, **fields):
    return json.dumps({"id": id_, "author_id": f"author-{id_}", "created_at": NOW, "text": text, **fields}).encode()


def claim_of(key):
    return ASSIGNMENTS[key]["claim_id"]


def published_since(service, topic):
    """The keys of the records after those of the release."""
    ends = list(map(len, KAFKA["topics"][topic]["partitions"]))
    return [m.key().decode() for m in service.messages(topic) if m.offset() >= ends[m.partition()]]


def test_a_worker_carries_on_where_the_released_one_was_killed(kafka, tmp_path):
    with Service(kafka.address, tmp_path) as service:
        load(service)
        worker = service.start("--config", RELEASE / "settings.toml", "--model", RELEASE / "model").wait_until_ready()
        service.drain()
        assert any(line["records_to_replay"] for line in worker.lines("restored"))
        check_the_state_is_whole(service, worker)
        check_new_messages_meet_it(service, worker)
        check_what_had_left_can_be_deleted(service, worker)
        check_the_stream_goes_on(service)
        assert not [line for line in worker.lines() if line["level"].lower() == "error"]


def check_the_state_is_whole(service, worker):
    def republished():
        claims = service.latest("claims")
        return all(claims[key]["revision"] > old["revision"] for key, old in opened(CLAIMS).items()) and claims

    claims = worker.wait_for(republished, "every open claim was published again", 0.3)
    kept = {key: claim for key, claim in CLAIMS.items() if claim}
    assert {key: outline(claims[key]) for key in kept} == {key: outline(claim) for key, claim in kept.items()}
    assert sorted(published_since(service, "scores")) == ["unread-1", "unread-2"], "only these had not been read"
    assignments = service.latest("assignments")
    given = {key: record for key, record in ASSIGNMENTS.items() if record}
    assert as_released([assignments[key] for key in given], given.values()) == list(given.values())
    assert assignments["flood/unread-1"]["claim_id"] == assignments["flood/unread-2"]["claim_id"] not in CLAIMS


def check_new_messages_meet_it(service, worker):
    ferry, stables, swans = claim_of("flood/ferry-1"), claim_of("flood/stables-1"), claim_of("flood/swans")
    pylon, tunnel = claim_of("roads/pylon-new"), claim_of("roads/tunnel")
    inputs = [value for _, value, _ in KAFKA["topics"]["tweets"]["partitions"][0]]
    again = [value for value in inputs if value.startswith((b'{"id": "ferry-1"', b'{"id": "stables-deleted"'))]
    messages = [
        *again,
        post("deleted-first", "Forty horses were evacuated from Marlow stables by volunteers"),
        post("new-reply", "Goodness me", reply_to="ferry-reply"),
        post("new-words", "Volunteers evacuated forty horses from the Marlow stables"),
        post("new-unthemed", "Sounds tasty", reply_to="alone"),
        *(json.dumps({"type": "delete", "id": id_}).encode() for id_ in ("pylon-new", "stables-1")),
    ]
    service.send({"value": message, "partition": 0} for message in messages)
    service.drain()
    for claim_id, verdict in ((swans, "false"), (tunnel, "withdrawn")):
        service.send([{"key": claim_id, "value": json.dumps({"claim_id": claim_id, "verdict": verdict})}], "verdicts")

    def settled():
        claims = service.latest("claims")
        return claims[swans]["status"] == "refuted" and claims[tunnel]["status"] != "confirmed" and claims

    claims, assignments = worker.wait_for(settled, "the verdicts were taken", 0.3), service.latest("assignments")
    assert len(again) == 2
    assert assignments["flood/new-reply"]["claim_id"] == ferry
    assert assignments["flood/new-words"]["claim_id"] == stables
    assert assignments["/new-unthemed"]["theme"] is None
    for key in ("flood/stables-1", "flood/stables-deleted", "flood/deleted-first", "roads/pylon-new"):
        assert assignments[key] is None
    assert (claims[ferry]["posts"], claims[ferry]["status"]) == (CLAIMS[ferry]["posts"] + 1, "refuted")
    assert claims[ferry]["first_post"]["id"] == "ferry-left"
    assert (claims[stables]["posts"], claims[stables]["status"]) == (CLAIMS[stables]["posts"], "confirmed")
    assert '"stables-1"' in json.dumps(CLAIMS[stables])
    assert '"stables-1"' not in json.dumps(claims[stables] | {"verdict": None, "verdicts": None})
    assert (claims[stables]["verdict"]["post_id"], claims[stables]["verdict"]["text"]) == ("stables-1", None)
    assert claims[pylon] is None
    assert claims[tunnel]["verdict"] is None


def check_what_had_left_can_be_deleted(service, worker):
    closed = [claim for claim in CLAIMS.values() if claim and not claim["active"] and not claim["merged_into"]]
    claim = next(c for c in closed if c["posts"] > 1 and c["text"] == (c["first_post"] or {}).get("text"))
    key, id_ = claim["claim_id"], claim["first_post"]["id"]
    service.send([{"value": json.dumps({"type": "delete", "id": id_}), "partition": 0}])
    worker.wait_for(lambda: service.latest("claims")[key]["posts"] == claim["posts"] - 1, "it was amended", 0.3)
    assert id_ not in json.dumps(service.latest("claims")[key])
    assert all(alert["post_id"] or not alert["text"] for alert in service.latest("alerts").values() if alert)


def check_the_stream_goes_on(service):
    service.send({"value": message, "partition": 0} for message in SEQUEL["posts"])
    service.finish()
    assert_same_scores(service.latest("scores"), SEQUEL["scores"])
    # Matching may improve, but a repost or a reply stays with its parent.
    assignments = service.latest("assignments")
    followers = {post["id_str"] for post in map(json.loads, SEQUEL["posts"]) if post["text"].startswith(("RT @", "@"))}
    expected = [old for old in SEQUEL["assignments"] if old["id"] in followers and old["claim_id"] in CLAIMS]
    assert len(expected) > 10
    for old in expected:
        assert assignments[f"{old['theme']}/{old['id']}"]["claim_id"] == old["claim_id"]
