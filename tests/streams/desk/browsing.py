"""What the browser tests share. Every post here is invented."""

import json

import msgspec
from playwright.sync_api import expect

from claimstream.streams.desk.excerpt import Excerpt
from claimstream.streams.desk.report import build_report
from claimstream.streams.records import Alert, Assignment, Claim, Source, Story, Verdict
from tests.streams.desk.samples import NOON


def posted(post_id, claim_id, role, text, author="ana", at=NOON, **fields):
    """A post and its assignment, as messages."""
    post = {"type": "post", "schema": 1, "id": post_id, "text": text, "created_at": at, "author_id": author}
    post |= {"author_name": f"name_{author}", "platform": "x", "url": f"https://posts.example/{post_id}"}
    post |= {"hashtags": [], "urls": [], "is_repost": False, "repost_of": None, "reply_to": None, **fields}
    assignment = msgspec.json.encode(Assignment(post_id, "flood", claim_id, role))
    return [("posts", post_id, json.dumps(post)), ("assignments", f"flood/{post_id}", assignment)]


def report_of(records, **totals):
    excerpt, counts = Excerpt(), {"posts": 0}
    kinds = {
        "claims": (Claim, lambda one: one.claim_id),
        "stories": (Story, lambda one: one.story_id),
        "sources": (Source, lambda one: f"{one.theme}/{one.source_id}"),
        "alerts": (Alert, lambda one: one.alert_id),
    }
    for name, (kind, key) in kinds.items():
        excerpt.take(name, keyed := [(key(one), one) for one in records if isinstance(one, kind)])
        counts[name] = len(keyed) - len(excerpt.merged.get(name, ()))
    return build_report(excerpt, [one for one in records if isinstance(one, Verdict)], counts | totals)


def row(page, key):
    return page.locator(f".row[data-key='{key}']")


def order(page, kind="claim"):
    return page.locator(f"[data-steady=rows] .row.{kind}").evaluate_all("rows => rows.map(row => row.dataset.key)")


def tab(page, name):
    page.get_by_label("Views").get_by_role("link", name=name).click()
    expect(page).to_have_title(f"{name} · claimstream")


def exported(page, which="on this page"):
    page.get_by_role("button", name="Export", exact=True).click()
    page.get_by_role("dialog").get_by_label(which).check()
    with page.expect_download() as download:
        page.get_by_role("dialog").get_by_role("button", name="Export").click()
    return download.value.path().read_bytes()


def exported_ids(page, which="on this page"):
    return [line.split(",")[0].strip('"') for line in exported(page, which).decode().splitlines()[1:]]


def copied(page):
    page.context.grant_permissions(["clipboard-read"])
    page.get_by_role("button", name="Copy").click()
    return page.evaluate("navigator.clipboard.readText()")
