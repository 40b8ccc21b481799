from pathlib import Path

import msgspec
import pytest
from sqlalchemy import delete

from claimstream.streams.archive import tables
from claimstream.streams.archive.database import open_archive
from claimstream.streams.archive.intake import Message, take
from claimstream.streams.archive.retention import forget_results
from claimstream.streams.desk.answers.overview import overview
from claimstream.streams.desk.api import QUESTIONS
from tests.streams.desk.samples import as_message


class Shelf:
    """An archive, with short ways to fill it and to ask it what the API would."""

    def __init__(self, address):
        self.address, self.archive = address, open_archive(address, Path())

    def holding(self, *records):
        with self.archive.writing() as db:
            forget_results(db)
            db.execute(delete(tables.audit))
        return self.take(*records)

    def take(self, *records, sent_ms=1):
        """In one transaction. Each is a record, or (topic, key, value)."""
        messages = [Message(topic, key.encode(), value, sent_ms) for topic, key, value in map(as_message, records)]
        take(self.archive, messages)
        return self

    def trickle(self, *records, sent_ms=1):
        for record in records:
            self.take(record, sent_ms=sent_ms)
        return self

    def ask(self, route, **query):
        with self.archive.reading() as db:
            if route == "overview":
                return overview(db)
            kind, question = QUESTIONS[route]
            return msgspec.json.decode(msgspec.json.encode(question(db, kind(**query))))

    def claim(self, claim_id, **query):
        return self.ask("claim", id=claim_id, **query)["claim"]

    def listed(self, **query):
        return [claim["claim_id"] for claim in self.ask("claims", **query)["claims"]]

    def posts(self, **query):
        return [post["id"] for post in self.ask("posts", **query)["posts"]]


@pytest.fixture(scope="module")
def shelf(new_address):
    shelf = Shelf(new_address())
    yield shelf
    shelf.archive.close()
