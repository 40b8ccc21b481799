import asyncio
import http.client
import json
import os
import re
import shutil
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from confluent_kafka import Producer
from playwright.sync_api import Error, expect, sync_playwright

from claimstream.streams.archive.intake import TOPICS
from claimstream.streams.broker.tether import Tethered
from claimstream.streams.kafka.settings import KafkaSettings
from claimstream.streams.kafka.topics import ensure_topics
from tests.streams.desk.samples import as_message

PATIENCE_S = 60


def until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


class Topics:
    """One test's own topics, written by a client that shares no code with the desk's."""

    def __init__(self, address):
        self.settings = KafkaSettings(broker=address, prefix=f"desk-{uuid.uuid4().hex[:8]}", partitions=2)

    def create(self, *others):
        with ThreadPoolExecutor() as pool:  # Playwright occupies this thread's event loop
            pool.submit(asyncio.run, ensure_topics(self.settings, [*TOPICS, *others])).result()

    def send(self, *messages):
        """Each is a record, or (topic, key, value)."""
        producer = Producer({"bootstrap.servers": self.settings.broker, "enable.idempotence": False, "linger.ms": 1})
        for topic, key, value in map(as_message, messages):
            producer.produce(self.settings.topic(topic), key=key, value=value)
        assert producer.flush(PATIENCE_S) == 0


class Desk:
    """`claimstream desk`, as a user starts it."""

    def __init__(self, topics, log, flags, variables):
        command = [sys.executable, "-m", "claimstream", "desk", "--desk-port", "0"]
        if topics:
            command += ["--prefix", topics.settings.prefix, "--broker", topics.settings.broker]
            command += ["--archive", str(log.with_name("archive.sqlite"))]
        command += flags
        self.topics, self.token = topics, variables.get("CLAIMSTREAM_DESK_TOKEN")
        self.child = Tethered(command, log, env={**os.environ, **variables})
        until(lambda: "The desk is at" in log.read_text() or not self.child.running)
        self.url = match[0] if (match := re.search(r"http://\S+", log.read_text())) else None

    def request(self, path, body=None, headers=None, method=None):
        """The status, the body (decoded if it is JSON) and the headers."""
        sent = {"Content-Type": "application/json"} if body is not None else {}
        sent |= {"Authorization": f"Bearer {self.token}"} if self.token else {}
        sent = {name: value for name, value in (sent | (headers or {})).items() if value is not None}
        connection = http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=PATIENCE_S)
        body = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method or ("GET" if body is None else "POST"), path, body, sent)
        response = connection.getresponse()
        content = response.read()
        connection.close()
        is_json = response.headers.get_content_type() == "application/json"
        return response.status, json.loads(content) if is_json else content, response.headers

    def get(self, path):
        status, content, _ = self.request(f"/api/{path}")
        assert status == 200, content
        return content

    def wait(self, path, condition):
        until(lambda: condition(self.get(path)))

    def wait_for_state(self, state):
        self.wait("overview", lambda overview: (overview["feed"]["state"], overview["feed"]["behind"]) == (state, 0))


@pytest.fixture(scope="module")
def start_desk(kafka, tmp_path_factory):
    """start_desk(*records) gives a desk that has read them. With `ready=False`, its topics do not exist yet."""
    desks = []

    def start(*records, ready=True, broker=None, flags=(), **variables):
        topics = Topics(broker or kafka.address)
        if ready:
            topics.create()
            topics.send(*records)
        desks.append(Desk(topics, tmp_path_factory.mktemp("desk") / "log", flags, variables))
        if ready:
            desks[-1].wait_for_state("live")
        return desks[-1]

    yield start
    for desk in desks:
        desk.child.kill()


@pytest.fixture(scope="module")  # no wider: while Playwright runs, no other test can call asyncio.run
def browser():
    expect.set_options(timeout=PATIENCE_S * 500)
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"))
        except Error:
            pytest.fail("this test needs Chromium: put chromium on PATH, or its path in CHROMIUM", pytrace=False)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A fresh page. A script error or a breach of the page's own policy fails the test."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    page = context.new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    yield page
    context.close()
    assert faults == []
