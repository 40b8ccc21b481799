"""The page while records arrive, in Chromium."""

import re
import socket

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from claimstream.streams.records import Verdict
from tests.streams.desk.browsing import exported_ids, hurry, order, posted, row, tab
from tests.streams.desk.samples import CLAIMS, alert, assigned, claim, exhibit, source


@pytest.fixture(scope="module")
def desk(start_desk):
    return start_desk(*CLAIMS, alert("dam"))


def overtake(desk, claim_id, posts):
    desk.topics.send(claim(claim_id, posts=posts, independent_sources=posts))


def test_a_moving_pointer_holds_the_rows_but_never_the_alerts_and_a_resting_one_holds_nothing(page, desk):
    page.clock.install()
    page.goto(desk.url)
    page.clock.set_fixed_time("2031-03-04T12:00:00Z")
    row(page, "dam").hover()
    before = order(page), row(page, "dam").bounding_box()
    overtake(desk, "new", 999)
    desk.topics.send(replace(CLAIMS[2], revision=2, truth=0.8), alert("ferry"))
    expect(row(page, "ferry")).to_contain_text("80% true")
    expect(page.locator(".rail .alert")).to_have_count(2)
    expect(page.get_by_role("button", name="1 new · Update")).to_be_visible()
    expect(page.locator(".state")).to_have_text("Rows held")
    assert (order(page), row(page, "dam").bounding_box()) == before

    tab(page, "Alerts")
    page.locator(".alert").first.hover()
    page.clock.set_fixed_time("2031-03-04T12:00:05Z")
    desk.topics.send(alert("power"))
    expect(page.locator(".alert")).to_have_count(3)


def test_on_a_phone_no_row_moves_until_it_is_asked_to(browser, desk):
    with browser.new_context(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True) as phone:
        page = hurry(phone.new_page())
        page.goto(desk.url)
        before = row(page, "bridge").bounding_box()
        overtake(desk, "newer", 9999)
        desk.topics.send(alert("newer"))
        update = page.get_by_role("button", name="Update")
        expect(update).to_be_in_viewport()
        assert row(page, "bridge").bounding_box() == before
        update.tap()
        expect(page.locator(".claim").first).to_contain_text("Story newer")


def test_a_paused_board_exports_the_rows_that_it_shows(page, desk):
    hurry(page).goto(desk.url)
    page.get_by_role("button", name="Pause").click()
    expect(page.locator(".state")).to_have_text("Paused")
    shown = order(page)
    overtake(desk, "newest", 99_999)
    expect(page.get_by_role("button", name="Update")).to_be_visible()
    assert exported_ids(page) == order(page) == shown
    assert exported_ids(page, "every claim that matches") == ["newest", *shown]


def test_held_rows_follow_stories_that_join_and_posts_that_move(page, desk):
    told = [claim(name, posts=5 - n, story_id=name, checkable=1, theme="joined") for n, name in enumerate("xyz")]
    desk.topics.send(*told, *posted("stray", "dam", "denies", "No it has not"))
    board, posts = hurry(page), hurry(page.context.new_page())
    for one, view, key in (board, "board?theme=joined", "z"), (posts, "claim?id=dam", "stray"):
        one.goto(f"{desk.url}#/{view}")
        expect(row(one, key)).to_be_visible()
        one.keyboard.press("p")
    desk.topics.send(*(replace(one, revision=2, story_id="x") for one in told), assigned("stray", "ferry", revision=1))
    expect(board.locator(".lead .fold")).to_have_text(["3 claims, 12 posts"] * 3)
    expect(row(posts, "stray")).to_contain_text("Now in another claim: Asserts Ferry adrift")
    assert row(posts, "stray").get_by_role("checkbox").count() == 0


def test_no_held_view_or_open_form_keeps_a_deleted_text(page, start_desk):
    words = "Regretted words"
    quoted = exhibit("ana", words)
    edited = claim("edited", words, posts=9, statement=words, post_id=quoted.id, story_id="s", status="disputed")
    edited = replace(edited, first_post=quoted, supporting=(exhibit("bo"),), denying=(quoted,), checkable=1)
    gone = claim("gone", words, statement=words, post_id="lone", story_id="s", status="disputed", checkable=1)
    desk = start_desk(
        *posted(quoted.id, "edited", "asserts", words),
        *posted("lone", "gone", "asserts", words),
        *posted("post-bo", "edited", "asserts", "Seen it myself", "bo"),
        *(edited, gone, source("ana"), replace(alert("edited"), text=words, post_id=quoted.id)),
        Verdict("edited", "true", "Cy", text=words, post_id=quoted.id),
        Verdict("edited", "withdrawn", "Cy"),
    )
    views = ["board", "review", "alerts", "audit", "briefing", "claim?id=edited", "claim?id=gone", "story?id=s"]
    views += ["source?theme=flood&id=ana", "search?q=regret*"]
    pages, faults = {view: page.context.new_page() for view in views}, []
    for view, one in pages.items():
        one.on("pageerror", lambda error: faults.append(error))
        one.goto(f"{desk.url}#/{view}")
        expect(one.locator("main")).to_contain_text(words)
        one.keyboard.press("p")
    for view in ("review", "claim?id=gone"):
        pages[view].keyboard.type("jr")
        expect(pages[view].get_by_role("dialog")).to_contain_text(words)

    desk.topics.send(("posts", quoted.id, None), ("posts", "lone", None), ("claims", "gone", None))
    desk.topics.send(("assignments", f"flood/{quoted.id}", None), ("assignments", "flood/lone", None))
    for one in pages.values():
        expect(one.locator("body")).not_to_contain_text(words)
        assert words not in one.content()
    assert (order(pages["board"]), faults) == (["edited", "gone"], [])


def test_signing_in_the_empty_desk_and_losing_it(page, start_desk):
    desk = start_desk(ready=False, CLAIMSTREAM_DESK_TOKEN='a-token-%zz-%41-"for"-these-tests')
    hurry(page).goto(desk.url)
    for wrong in ("not-the-token", "nøt-the-tøken-☃"):
        page.get_by_label("Token").fill(wrong)
        page.keyboard.press("Enter")
        expect(page.locator("main:not([aria-busy])")).to_contain_text("That token was refused")
    page.goto(f"{desk.url}#token={desk.token}")
    expect(page.locator(".banner")).to_contain_text("A worker creates its topics")
    expect(page.locator("main")).to_contain_text("No claims yet")
    assert "token" not in page.url
    desk.topics.create()
    desk.topics.send(*CLAIMS)
    expect(row(page, "dam")).to_be_visible()
    tab(page, "Briefing")

    page.route("**/api/**", lambda route: route.fulfill(status=403, content_type="text/html", body="<h1>Sign in"))
    expect(page.locator(".banner")).to_contain_text("Reload the page to sign in again")
    page.unroute_all()
    desk.child.kill()
    expect(page.locator(".briefing")).to_contain_text("Caution: The desk does not answer. What you see is from")
    assert not re.search("Error|fetch", page.locator("body").inner_text())


def test_a_broker_that_is_away_is_told_in_plain_words(page, start_desk):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        desk = start_desk(ready=False, broker=f"127.0.0.1:{unanswered.getsockname()[1]}")
        hurry(page).goto(desk.url)
        expect(page.locator(".banner.bad")).to_contain_text("What you see may be out of date.")
        desk.child.kill()
    assert not re.search("Error|Errno", page.locator("body").inner_text())
