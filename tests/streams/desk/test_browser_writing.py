"""Verdicts and corrections, in Chromium. The tests play the engine, by sending the records that it would."""

import json

import msgspec
import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from claimstream.streams.records import Outcome, Verdict
from tests.streams.desk.browsing import hurry, order, posted, row, tab
from tests.streams.desk.conftest import until
from tests.streams.desk.samples import claim

NAMES = ["dam", "ferry", "pier", "mill", "lock", "quay", "ford"]
TOLD = {
    name: claim(
        name, f"The {name} is shut", statement=f"The {name} is shut", story_id=f"s-{name}", checkable=1, posts=99 - n
    )
    for n, name in enumerate(NAMES)
}


@pytest.fixture(scope="module")
def desk(start_desk):
    posts = [*posted("p1", "dam", "denies", "It is shut, I fear"), *posted("p2", "dam", "asserts", "The road is shut")]
    return start_desk(*TOLD.values(), *posts)


@pytest.fixture
def ana(page):
    page.add_init_script("localStorage.setItem('claimstream.name', 'Ana')")
    return hurry(page)


def dialog(page):
    return page.get_by_role("dialog")


def verdicts(desk, claim_id):
    return [(one["by"], one["verdict"], one["note"]) for one in desk.get(f"claim?id={claim_id}")["verdicts"]]


def test_a_verdict_from_the_queue_needs_a_name_and_only_its_giver_withdraws_it(page, desk):
    hurry(page).goto(f"{desk.url}#/review")
    expect(row(page, "ferry")).to_be_visible()
    page.keyboard.type("jjr  \n")
    assert page.get_by_label("Your name").evaluate("field => !field.checkValidity()")
    page.keyboard.type("Ana")
    page.keyboard.press("Tab")
    page.keyboard.type("Called the keeper\n")
    expect(row(page, "ferry").locator(".standing")).to_contain_text("UnverifiedRefute: waiting")
    assert verdicts(desk, "ferry") == [("Ana", "false", "Called the keeper")]
    given = msgspec.convert(desk.get("verdicts")["verdicts"][0], Verdict)
    desk.topics.send(replace(TOLD["ferry"], revision=2, status="refuted", verdict=given, verdicts=(given,)))
    expect(row(page, "ferry").locator(".standing")).to_have_text("✕Refutedby Ana")
    expect(row(page, "ferry").locator(".row-link")).to_be_focused()

    page.keyboard.press("Enter")
    expect(page.locator(".grounds")).to_contain_text("The words judged: “The ferry is shut”")
    for name, buttons in ("Bo", ["Confirm", "Refute"]), ("Ana", ["Confirm", "Withdraw"]):
        page.locator("header .who").click()
        page.get_by_label("Your name").fill(name)
        page.keyboard.press("Enter")
        expect(page.locator("[data-verdict]")).to_have_text(buttons)
    page.go_back()
    expect(row(page, "pier").locator(".row-link")).to_be_focused()
    assert "ferry" not in order(page)
    page.go_forward()
    page.get_by_role("button", name="Withdraw").click()
    page.keyboard.type("Wrong ferry\n")
    expect(page.locator(".grounds")).to_contain_text("“Withdraw” by Ana is stored")


def test_the_form_shows_what_changed_meanwhile_and_asks_again(ana, desk):
    ana.goto(f"{desk.url}#/claim?id=pier")
    ana.get_by_role("button", name="Confirm").click()
    expect(dialog(ana)).to_contain_text("The pier is shut")
    desk.request("/api/verdicts", {"claim_id": "pier", "verdict": "false", "by": "Bo", "note": "I am on it"})
    expect(dialog(ana)).to_contain_text("Refuted by Bo")
    ana.keyboard.type("Saw the sign\n")
    expect(dialog(ana).get_by_role("alert")).to_contain_text("was not stored")
    desk.topics.send(replace(TOLD["pier"], revision=2, statement="The pier has sunk"))
    expect(dialog(ana)).to_contain_text("Its wording has changed")
    ana.keyboard.press("Enter")
    expect(dialog(ana).get_by_role("alert")).to_contain_text("wording has changed")
    assert len(verdicts(desk, "pier")) == 1
    ana.keyboard.press("Enter")
    expect(dialog(ana)).to_be_hidden()
    assert verdicts(desk, "pier")[0] == ("Ana", "true", "Saw the sign")


def test_a_slow_save_neither_hides_its_failure_nor_touches_the_next_form(ana, desk):
    slow = []
    ana.route("**/api/verdicts?", lambda route: slow.append(route))
    ana.goto(f"{desk.url}#/review")
    for name in ("mill", "lock", "quay"):
        ana.keyboard.press("Escape")
        row(ana, name).get_by_role("button", name="Confirm").click()
        expect(dialog(ana)).to_contain_text(f"The {name} is shut")
        ana.keyboard.type(f"About the {name}" + "\n" * (name != "quay"))
    assert len(slow) == 2
    slow[0].fulfill(status=400, json={"error": "It was refused."})
    slow[1].continue_()
    expect(ana.locator("#notices")).to_contain_text("“Confirm” is stored, on claim lock")
    expect(ana.get_by_label("Note")).to_have_value("About the quay")
    ana.keyboard.press("Escape")
    ana.unroute_all()
    expect(ana.locator(".notice.failure")).to_contain_text("Your verdict on claim mill was not stored. It was refused.")
    ana.get_by_role("button", name="Reopen it").click()
    dialog(ana).get_by_role("button", name="Confirm").click()
    until(lambda: verdicts(desk, "mill") == [("Ana", "true", "About the mill")])


def test_each_correction_shows_its_outcome_and_can_be_undone_and_exported(ana, desk):
    def submit(act, expected, applied=True, detail=""):
        dialog(ana).get_by_role("button", name=act, exact=True).click()
        expect(dialog(ana)).to_be_hidden()
        sent = desk.get("corrections")["corrections"][0]
        assert sent | expected | {"by": "Ana"} == sent
        desk.topics.send(Outcome(sent["correction_id"], "flood", applied, detail))
        return sent["correction_id"]

    ana.goto(f"{desk.url}#/claim?id=dam")
    row(ana, "p1").get_by_role("checkbox").check()
    ana.get_by_role("button", name="Change role").click()
    dialog(ana).get_by_label("Asserts").check()
    submit("Change the role", {"action": "set_role", "post_ids": ["p1"], "role": "asserts"})
    expect(ana.locator("#notices")).to_contain_text("Gave 1 post the role “asserts”. Applied.")
    expect(row(ana, "p1").get_by_role("checkbox")).not_to_be_checked()

    row(ana, "p2").get_by_role("checkbox").check()
    ana.get_by_role("button", name="Move").click()
    submit("Move", {"action": "move", "post_ids": ["p2"], "into": None}, False, "It has left the window.")
    expect(ana.locator(".notice.failure")).to_contain_text("Not applied. It has left the window.")

    ana.get_by_role("button", name="Reword").click()
    ana.get_by_label("Statement").fill("The dam road is shut")
    reworded = submit("Reword", {"action": "reword", "claim_id": "dam", "statement": "The dam road is shut"})

    ana.get_by_role("button", name="Merge").click()
    ana.keyboard.type("ford")
    expect(dialog(ana).get_by_role("radio")).to_have_count(1)
    dialog(ana).get_by_label("The ford is shut").check()
    submit("Merge", {"action": "merge_claims", "claim_id": "dam", "into": "ford"})

    ana.get_by_role("link", name="Story of 1 claim").click()
    ana.get_by_role("button", name="Merge story").click()
    dialog(ana).get_by_label("The quay is shut").check()
    submit("Merge", {"action": "merge_stories", "story_id": "s-dam", "into": "s-quay"})

    tab(ana, "Audit")
    entry = ana.locator(".entry", has_text="Reworded").last
    entry.get_by_role("button", name="Undo").click()
    submit("Undo", {"action": "undo", "undoes": reworded})
    expect(entry).to_contain_text("Undone.")
    expect(ana.locator(".entry").first).to_contain_text("Undid Ana’s correction (Reworded claim dam")
    assert entry.get_by_role("button").count() == 0
    desk.request("/api/verdicts", {"claim_id": "ford", "verdict": "true", "by": "Bo"})
    files = {}
    for name in ("labels", "ClaimReview"):
        with ana.expect_download() as download:
            ana.get_by_role("button", name=f"Export {name}").click()
        files[name] = download.value.path().read_text("utf-8-sig")
    assert files["labels"].replace('"', "").split() == ["id,role", "p1,asserts"]
    assert "The ford is shut" in [review["claimReviewed"] for review in json.loads(files["ClaimReview"])]


def test_a_signed_in_analyst_types_no_name_and_a_reader_sees_no_control(page, start_desk):
    flags = ["--desk-url", "https://desk.example.org/", "--desk-proxy", "127.0.0.1", "--desk-proxy-header", "X-User"]
    desk = start_desk(flags=[*flags, "--desk-analysts", "Ana"], ready=False)
    desk.topics.create()
    desk.topics.send(TOLD["dam"], *posted("p1", "dam", "denies", "No"))
    page.set_extra_http_headers({"X-User": "Ana"})
    page.goto(f"{desk.url}#/claim?id=dam")
    expect(page.locator("header .who")).to_have_text("Ana")
    page.get_by_role("button", name="Refute").click()
    assert page.get_by_label("Your name").count() == 0
    page.keyboard.press("Enter")
    expect(page.locator(".grounds")).to_contain_text("“Refute” by Ana is stored")

    page.set_extra_http_headers({"X-User": "Rex"})
    for view in ("Claim", "Story", "Review"):
        page.goto(f"{desk.url}#/{view.lower()}?id=" + {"Claim": "dam", "Story": "s-dam", "Review": ""}[view])
        expect(page).to_have_title(f"{view} · claimstream")
        expect(page.locator("header .who")).to_have_text("Rex (reader)")
        assert page.locator("main").locator("button, .pick").count() == 0


def test_the_page_that_was_left_takes_no_tick_or_verdict_while_the_next_loads(ana, desk):
    ana.goto(f"{desk.url}#/claim?id=dam")
    box = row(ana, "p1").get_by_role("checkbox").bounding_box()
    slow = []
    ana.route("**/api/claim?*mill*", lambda route: slow.append(route))
    with ana.expect_request("**/api/claim?*mill*"):
        ana.goto(f"{desk.url}#/claim?id=mill")
    ana.mouse.click(box["x"] + 4, box["y"] + 4)
    ana.keyboard.press("c")
    assert ana.locator(":checked:not(option), dialog").count() == 0
    until(lambda: ana.wait_for_timeout(1) or slow)[0].continue_()
    expect(ana.locator("h1")).to_have_text("The mill is shut")
