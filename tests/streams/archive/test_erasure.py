"""Deletes and retention."""

import random
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import select

from claimstream.streams.archive import dialects
from claimstream.streams.archive.erasure import Scrubber
from claimstream.streams.archive.retention import forgetting
from claimstream.streams.archive.tables import WORD_INDEXES, metadata
from claimstream.streams.records import Alert, Exhibit, Takedown, Verdict
from tests.streams.archive.conftest import Shelf
from tests.streams.desk.samples import NOON, alert, assigned, claim, exhibit, post, source, story

SECRET = "Zyxwv lives at Qponm"


def quoting(key, text):
    """A post, and every record that may carry its words."""
    quote = Exhibit(key, "ana", "Ana", NOON, text, "asserts", 0.5, ())
    verdict = Verdict(f"c{key}", "false", "Ana", text=text, post_id=key)
    ruled = {"status": "refuted", "verdict": verdict, "verdicts": (verdict,), "story_id": f"s{key}", "active": False}
    return [
        *(post(key, text), assigned(key, f"c{key}"), post(f"r{key}", text, repost_of=key), verdict),
        claim(
            f"c{key}", text, statement=text, post_id=key, first_post=quote, supporting=(quote, exhibit("bo")), **ruled
        ),
        claim(f"m{key}", text, merged_into=f"c{key}", supporting=(quote,)),
        Alert(key, "surge", "flood", f"c{key}", text, "", NOON, key),
        story(f"s{key}", f"c{key}", title=text),
    ]


def everything(shelf):
    with shelf.archive.reading() as db:
        return repr([db.execute(select(table)).all() for table in (*metadata.sorted_tables, *WORD_INDEXES)]).lower()


@settings(max_examples=15)
@given(st.permutations([*quoting("p", SECRET), ("posts", "p", None)]))
def test_a_delete_leaves_no_word_in_any_table_whenever_it_comes_and_whatever_is_repeated(shelf, records):
    assert "zyxwv" in everything(shelf.holding(*quoting("p", SECRET)))
    shelf.holding().trickle(*records)
    assert "zyxwv" not in everything(shelf)
    assert "zyxwv" not in everything(shelf.take(*quoting("p", SECRET), sent_ms=2))
    shown = shelf.claim("cp")
    assert (shown["text"], shown["status"], shelf.ask("posts")["total"]) == ("", "refuted", 0)


def test_nor_in_the_bytes_of_a_sqlite_archive_that_is_written_while_it_is_scrubbed(tmp_path, monkeypatch):
    monkeypatch.setattr(dialects, "_PAGES_A_STEP", 2)
    rng, shelf = random.Random(0), Shelf(str(tmp_path / "archive.sqlite"))
    words = {str(n): "".join(rng.choices("qxzjkv", k=14)) for n in range(800)}
    keys = rng.sample(list(words), len(words))
    for start in range(0, len(keys), 100):
        texts = {key: f"{words[key]} is here {'again ' * rng.randrange(40)}" for key in keys[start : start + 100]}
        shelf.take(*(record for key, text in texts.items() for record in quoting(key, text)))
    shelf.take(*(("posts", key, None) for key in keys[::2]))
    scrubber, steps = Scrubber(shelf.archive), 0
    while scrubber.step():
        shelf.take(post(f"later{(steps := steps + 1)}"))
    assert len(shelf.posts(q="seen")) == steps > 1
    held = b"".join(map(Path.read_bytes, tmp_path.iterdir()))
    assert [key for key in keys if words[key][4:].encode() in held] == keys[1::2]
    assert shelf.posts(q=words[keys[1]]) == [f"r{keys[1]}", keys[1]]


def test_another_post_words_a_claim_only_if_nobody_has_ruled_on_it(shelf):
    shelf.holding(
        *(claim(key, SECRET, post_id="p", supporting=(exhibit("bo"),)) for key in "ab"), Verdict("b", "false")
    )
    shelf.take(("posts", "p", None))
    assert (shelf.claim("a")["text"], shelf.claim("b")["text"]) == ("Seen it myself", "")


@pytest.mark.parametrize("until", [NOON, None])
@pytest.mark.parametrize("first", [True, False])
def test_a_takedown_erases_an_accounts_posts_until_it_is_back(shelf, until, first):
    takedown = "takedowns", "ana", msgspec.json.encode(Takedown("ana", until))
    theirs = [*quoting("p", SECRET), post("undated", SECRET, created_at=None), post("other", by="bo")]
    shelf.holding(source("ana"), source("bo")).trickle(*([takedown, *theirs] if first else [*theirs, takedown]))
    assert "zyxwv" not in everything(shelf)
    assert [one["source_id"] for one in shelf.ask("sources")["sources"]] == ["bo"]
    assert shelf.take(post("back", time="12:01"), sent_ms=2).posts() == ["back", "other"]


def test_a_delete_finds_a_quoted_post_whose_assignment_went_first(shelf):
    shelf.holding(post("post-bo", SECRET), assigned("post-bo", "a"), claim("a", denying=(exhibit("bo", SECRET),)))
    assert shelf.take(("assignments", "flood/post-bo", None)).posts(claim="a") == []
    assert "zyxwv" not in everything(shelf.take(("posts", "post-bo", None)))


@settings(max_examples=6)
@given(st.permutations([("claims", "a", None), ("posts", "p", None), ("assignments", "flood/p", None)]))
def test_a_claim_goes_with_its_last_post_and_only_a_later_record_brings_it_back(shelf, tombstones):
    shelf.holding(claim("a", revision=5), post("p"), assigned("p", "a"), alert("a")).trickle(*tombstones)
    shelf.take(claim("a", revision=5), alert("a"))
    assert shelf.listed() == shelf.listed(q="story") == shelf.listed(as_of=NOON) == shelf.ask("alerts")["alerts"] == []
    assert shelf.take(claim("a", revision=6)).listed(q="story") == ["a"]


def test_a_claim_that_the_engine_only_forgets_stays(shelf):
    shelf.holding(claim("a"), claim("twin", merged_into="a"), post("p"), assigned("p", "twin"), story("a", "a"))
    shelf.take(("claims", "a", None), ("claims", "twin", None), ("stories", "a", None))
    assert (shelf.listed(), shelf.posts(claim="a")) == (["a"], ["p"])
    assert shelf.take(assigned("p", "b", revision=1)).listed() == []


def test_retention_forgets_what_was_last_published_long_ago_but_not_the_audit(shelf):
    shelf.holding(*quoting("old", "The first news"), source("ana"), claim("twin", merged_into="cnew"))
    shelf.take(*quoting("new", "The latest news"), source("bo"), sent_ms=100)
    list(forgetting(shelf.archive, 50))
    overview = shelf.ask("overview")
    assert overview["totals"] == {"posts": 2, "claims": 1, "sources": 1, "alerts": 1, "verdicts": 2, "corrections": 0}
    assert overview["forgotten"] == {"posts": 2, "claims": 2, "sources": 1}
    assert (shelf.posts(q="first"), shelf.listed(q="news"), shelf.claim("twin")["claim_id"]) == ([], ["cnew"], "cnew")
