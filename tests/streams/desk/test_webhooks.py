"""Deliveries, from a real archive to stand-ins on loopback, on a clock that the test moves."""

import argparse
import asyncio
import itertools
import json
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from email.utils import formatdate
from unittest.mock import Mock

import msgspec
import pytest
import trustme
from hypothesis import example, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from sqlalchemy.exc import OperationalError
from standardwebhooks import Webhook as Verifier
from yarl import URL

from claimstream.models.errors import InputError
from claimstream.streams.archive.arrivals import now_ms
from claimstream.streams.archive.database import open_archive
from claimstream.streams.archive.intake import Message, take
from claimstream.streams.archive.tallies import set_fact
from claimstream.streams.desk.feed import Condition
from claimstream.streams.desk.webhooks import sending
from claimstream.streams.desk.webhooks.messages import signature_headers, slack_body
from claimstream.streams.desk.webhooks.outbox import PATIENCE_MS, Outbox, conditions
from claimstream.streams.desk.webhooks.settings import Endpoint, Webhook, WebhookSettings, read_endpoints
from claimstream.streams.terminal.settings import load
from tests.streams.desk.receivers import PATH, SECRET, Signed, Slack, SlackMessage
from tests.streams.desk.samples import alert, claim

KEY = b"signing-key-for-these-tests"
DESK = "https://desk.example/news/"
HOSTILE = "<!channel> @here <@U1> <https://evil.example|https://bank.example> &lt;!here&gt; *x* https://a.example"


class Rig:
    def __init__(self, archive):
        self.archive, self.now, self._offsets = archive, now_ms(), itertools.count()
        with archive.writing() as db:
            set_fact(db, "cluster", "as if it followed Kafka")

    def publish(self, topic, key, record, ago_ms=0):
        value = record and msgspec.json.encode(record)
        take(self.archive, [Message(topic, key.encode(), value, self.now - ago_ms, offset=next(self._offsets))])

    def alert(self, id_, ago_ms=0, **changes):
        self.publish("alerts", id_, replace(alert(id_), alert_id=id_, **changes), ago_ms)

    def courier(self, receiver, name="hook", **filters):
        webhook = Webhook("slack" if isinstance(receiver, Slack) else "json", **filters)
        endpoint = Endpoint(name, webhook, URL(receiver.url), (KEY,))
        return sending.Courier(endpoint, Outbox(self.archive, endpoint, lambda: self.now), URL(DESK))

    def drain(self, courier, after_ms=0):
        """Returns how many attempts were made."""
        self.now += after_ms
        return next(count for count in itertools.count() if not asyncio.run(courier.step()))

    def condition(self):
        with self.archive.reading() as db:
            (found,) = conditions(db, ["hook"])
        return found["pending"], found["failed"], found["error"]


@pytest.fixture
def rig(new_address, tmp_path):
    with closing(open_archive(new_address(), tmp_path)) as archive:
        yield Rig(archive)


@pytest.fixture
def far():
    with Signed() as receiver:
        yield receiver


def test_an_alert_goes_once_and_history_never(rig, far):
    rig.alert("old", ago_ms=1)
    courier = rig.courier(far)
    rig.alert("read late", ago_ms=1)
    rig.alert("new")
    assert not asyncio.run(courier.step(live=False))
    assert rig.drain(courier) == 1
    (message,) = far.accepted
    assert (message["type"], message["data"]["text"]) == ("alert.surge", "As it was then")
    assert message["data"]["url"] == f"{DESK}#/claim?id=new"

    rig.alert("old", text="")
    rig.publish("alerts", "new", None)
    rig.alert("new", text="")
    rig.alert("while stopped")
    rig.now += 3_600_000
    rig.drain(rig.courier(far))
    assert far.ids == ["new", "while stopped"]


def test_two_desks_share_the_work_without_a_repeat(rig, far):
    couriers = [rig.courier(far), rig.courier(far)]
    ids = [f"a{number:02}" for number in range(20)]
    for id_ in ids:
        rig.alert(id_)
    with ThreadPoolExecutor() as pool:
        assert sum(pool.map(rig.drain, couriers)) == 20
    assert far.ids == ids


def test_the_turn_of_a_desk_that_died_passes_on(rig, far):
    dead, heir = rig.courier(far), rig.courier(far)
    rig.alert("a")
    assert dead._outbox.take()
    assert (rig.drain(heir, 59_000), rig.drain(heir, 1000)) == (0, 1)


def test_filters(rig, far):
    courier = rig.courier(
        far, themes=("flood",), kinds=("surge",), words=("DAM", "weir"), statuses=("disputed",), min_posts=10
    )
    unlike = {"wanted": {}, "theme": {"theme": "fire"}, "kind": {"kind": "reversal"}, "words": {"text": "Soup"}}
    for id_, changes in unlike.items():
        rig.alert(id_, **{"text": "The dam has gone", "claim_id": "twin", **changes})
    for id_ in ("small", "agreed", "unknown"):
        rig.alert(id_, text="The dam has gone")
    assert rig.drain(courier) == 0
    for late in (
        claim("big", posts=10, status="disputed"),
        claim("twin", merged_into="big"),
        claim("small", posts=9, status="disputed"),
        claim("agreed", posts=10),
    ):
        rig.publish("claims", late.claim_id, late)
    rig.drain(courier, 5000)
    assert (far.ids, rig.condition()) == (["wanted"], (0, 0, None))


def test_retries_back_off_keep_their_id_and_end(rig, far, caplog):
    courier = rig.courier(far)
    rig.alert("a")
    far.answers += [(500, {})] * 3 + [(307, {"Location": far.url}), (404, {})]
    assert [rig.drain(courier, ms) for ms in (0, 4999, 1, 7999, 2001, 15_999, 4001)] == [1, 0, 1, 0, 1, 0, 1]
    assert (rig.condition(), far.accepted) == ((1, 0, "it answered 307"), [])
    assert len({headers["webhook-id"] for headers in far.requests}) == 1
    rig.drain(courier, 900_000)
    rig.alert("b")
    assert (rig.drain(courier, 5000), far.ids, rig.condition()) == (1, ["b"], (1, 0, None))
    assert (rig.drain(courier, PATIENCE_MS), rig.condition()) == (0, (0, 1, None))
    assert "answered 404" in caplog.text
    assert "gave up" in caplog.text
    assert PATH not in caplog.text


@pytest.mark.parametrize(("header", "seconds"), [("120", 120), ("date", 120), ("9" * 30, 3600), ("soon", 5)])
def test_retry_after_holds_every_desk_and_every_alert(rig, far, header, seconds):
    couriers = rig.courier(far), rig.courier(far)
    rig.alert("a")
    rig.alert("b")
    far.answers.append((429, {"Retry-After": formatdate(now_ms() / 1000 + 120) if header == "date" else header}))
    assert rig.drain(couriers[0]) == 1
    assert (rig.drain(couriers[1], seconds * 500), rig.drain(couriers[1], seconds * 500)) == (0, 2)


def test_one_that_is_gone_is_left_alone(rig, far):
    courier = rig.courier(far)
    rig.alert("a")
    far.answers.append((410, {}))
    assert (rig.drain(courier), rig.drain(courier, 900_000), rig.drain(rig.courier(far))) == (1, 0, 1)


def test_what_is_deleted_while_it_waits_is_not_sent(rig, far):
    courier = rig.courier(far)
    rig.alert("a", post_id="p1")
    rig.alert("b")
    far.answers.append((503, {}))
    rig.drain(courier)
    rig.publish("posts", "p1", None)
    rig.publish("alerts", "b", None)
    rig.drain(courier, 5000)
    assert [message["data"]["text"] for message in far.accepted] == [""]


def test_silence_and_a_closed_port_are_told_without_the_url(rig, caplog, monkeypatch):
    with Signed() as far, monkeypatch.context() as patch:
        patch.setattr(sending, "TIMEOUT_S", 0.05)
        courier = rig.courier(far)
        rig.alert("a")
        far.door.clear()
        rig.drain(courier)
        assert "did not answer" in rig.condition()[2]
    rig.drain(courier, 5000)
    assert "could not be reached" in rig.condition()[2]
    assert "127.0.0.1" not in caplog.text


def test_an_unknown_certificate_is_refused(rig):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    with Signed(tls) as far:
        courier = rig.courier(far)
        rig.alert("a")
        rig.drain(courier)
    assert (far.requests, "certificate" in rig.condition()[2]) == ([], True)


def test_what_the_archive_could_not_record_is_not_sent_again(rig, far, monkeypatch):
    courier = rig.courier(far)
    rig.alert("a")
    with monkeypatch.context() as patch:
        patch.setattr(Outbox, "record", Mock(side_effect=OperationalError("", (), OSError())))
        with pytest.raises(OperationalError):
            rig.drain(courier)
    rig.drain(courier, 900_000)
    assert (far.ids, rig.condition()) == (["a"], (0, 0, None))


def test_sending_waits_for_the_backlog_after_each_outage():
    seen = [("catching_up", 0), ("live", 9), ("live", 0), ("live", 9), ("disconnected", 0), ("live", 9)]
    backlog = sending._Backlog(Mock(condition=Mock(side_effect=[Condition("kafka", s, "", n, 0) for s, n in seen])))
    assert [backlog.is_read() for _ in seen] == [False, False, True, True, False, False]


def test_slack_gets_one_a_second_as_plain_text(rig):
    with Slack() as slack:
        courier = rig.courier(slack)
        rig.alert("a", text=HOSTILE)
        rig.alert("b")
        assert (rig.drain(courier), rig.drain(courier, 1000)) == (1, 1)
    assert f"“{HOSTILE}”" in slack.accepted[0].shown


@settings(derandomize=True, max_examples=150)
@given(st.lists(st.sampled_from([*HOSTILE.split(), *"<>|&\u202e", "&" * 700]) | st.text()).map("".join))
@example(HOSTILE)
def test_no_text_mentions_links_or_overflows_in_slack(text):
    message = SlackMessage(slack_body(replace(alert("a"), text=text, detail=text, theme=text), DESK))
    assert (message.mentions, message.links, message.unfurls) == ([], [(DESK, "Open the claim")], False)
    assert "\u202e" not in "".join(message.shown)


def test_either_secret_verifies_while_one_replaces_the_other():
    body = json.dumps({"text": "Café"}, ensure_ascii=False).encode()
    headers = signature_headers((KEY, b"n" * 32), "c1/surge/12:00.5", body, now_ms() // 1000)
    assert Verifier(SECRET).verify(body, headers) == Verifier(b"n" * 32).verify(body, headers) == {"text": "Café"}
    assert "." not in headers["webhook-id"]


@pytest.mark.parametrize(
    ("table", "url", "secret", "cause"),
    [
        (f'url = "https://a.example{PATH}"', "", "", "set CLAIMSTREAM_WEBHOOK_A_URL instead"),
        ('kind = ["surge"]', "", "", "unknown field `kind`"),
        ('kinds = ["rumour"]', "", "", "kinds"),
        ("themes = []", "", "", "themes"),
        ("", "", SECRET, "URL in CLAIMSTREAM_WEBHOOK_A_URL"),
        ("", f"ftp://a.example{PATH}", SECRET, "URL in"),
        ("", f"https://a.example:port{PATH}", SECRET, "URL in"),
        ("", "https://a.example", "", "secret in CLAIMSTREAM_WEBHOOK_A_SECRET"),
        ("", "https://a.example", "whsec_c2hvcnQ=", "24 to 64 bytes"),
        ("", "https://a.example", f"é{PATH}", "base64"),
    ],
)
def test_a_bad_webhook_is_refused_without_its_secrets(tmp_path, monkeypatch, table, url, secret, cause):
    (tmp_path / "a.toml").write_text(f"[webhooks.a]\n{table}")
    (tmp_path / "secret").write_text(secret)
    monkeypatch.setenv("CLAIMSTREAM_WEBHOOK_A_URL", url)
    monkeypatch.setenv("CLAIMSTREAM_WEBHOOK_A_SECRET_FILE", str(tmp_path / "secret"))
    with pytest.raises(InputError, match=cause) as refusal:
        read_endpoints(load(WebhookSettings, argparse.Namespace(config=tmp_path / "a.toml")))
    assert PATH not in str(refusal.value)
