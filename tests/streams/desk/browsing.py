"""What the browser tests share. Every post here is invented."""

from playwright.sync_api import expect

from claimstream.streams.desk.excerpt import Excerpt
from claimstream.streams.desk.report import build_report
from claimstream.streams.records import Verdict
from tests.streams.desk.samples import as_message, assigned, post


def posted(post_id, claim_id, role, *text_author_time, **fields):
    return [post(post_id, *text_author_time, **fields), assigned(post_id, claim_id, role)]


def report_of(records, changes=(), **totals):
    pairs = [(as_message(one), one) for one in records]
    excerpt, counts = Excerpt(), {"posts": 0}
    for name in ("claims", "stories", "sources", "alerts"):
        excerpt.take(name, keyed := [(key, one) for (topic, key, _), one in pairs if topic == name])
        counts[name] = len(keyed) - len(excerpt.merged.get(name, ()))
    excerpt.take("changes", [(one.claim_id, one) for one in changes])
    return build_report(excerpt, [one for one in records if isinstance(one, Verdict)], counts | totals)


def hurry(page):
    """Have it ask for news sooner, so that a test does not wait for it."""
    sooner = "(f, ms) => later(f, f.name === 'refresh' ? 250 : ms)"
    page.add_init_script(f"{{ const later = setTimeout; setTimeout = {sooner}; }}")
    return page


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
