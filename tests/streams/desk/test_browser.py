"""Reading the desk and the report, in Chromium."""

import http.server
import re
import threading

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from claimstream.streams.desk.excerpt import MOST_CLAIMS
from claimstream.streams.records import Precedent, Story, Verdict
from tests.streams.desk.browsing import copied, exported, exported_ids, order, posted, report_of, row, tab
from tests.streams.desk.conftest import until
from tests.streams.desk.samples import CLAIMS, MARKUP, NOON, SOURCES, alert, claim, exhibit, source

ELEVEN = "2031-03-04T11:00:00Z"
CHECKED = Precedent(
    "p1",
    "fact_check",
    0.9,
    "denies",
    "false",
    "Pants on fire",
    "Tide Check",
    "2030-01-02",
    "https://checks.example/1",
    "The weir is whole",
)
SCRIPTED = replace(CHECKED, id="p2", url="javascript:alert(1)", publisher=MARKUP, rating=MARKUP, text=MARKUP)
MARKED_POST = replace(exhibit(MARKUP, MARKUP), source_name=MARKUP, reasons=(MARKUP,))
MARKED_VERDICT = Verdict("marked", "false", MARKUP, MARKUP, NOON, MARKUP)
RULINGS = (
    Verdict("toll", "false", "Bo", None, ELEVEN, "Two are missing"),
    Verdict("toll", "true", "Ana", "Rang the coastguard", NOON, "Two are missing"),
)


def told(claim_id, text, **changes):
    return claim(claim_id, text, **{"statement": text, "story_id": "river", "checkable": 1.0} | changes)


RECORDS = [
    *CLAIMS,
    told("weir", "The weir has gone", posts=90, superseded_by="mended", precedents=(CHECKED,), review="precedent"),
    told("mended", "The weir is mended", posts=8),
    told("fish", "Fish in the high street", posts=7, status="likely_false", truth=0.05, denials=1, questions=6),
    told("toll", "Five are missing", posts=6, status="confirmed", verdict=RULINGS[1], verdicts=RULINGS),
    told("denied", "That is a hoax", statement="", story_id="hoax", posts=2),
    told(
        "marked",
        MARKUP + "w" * 300,
        story_id="markup",
        basis=MARKUP,
        first_post=MARKED_POST,
        status="refuted",
        verdict=MARKED_VERDICT,
        precedents=(SCRIPTED,),
    ),
    *SOURCES,
    source(MARKUP, name=MARKUP),
    replace(alert("marked"), text=MARKUP, detail=MARKUP),
    MARKED_VERDICT,
    *RULINGS,
    *posted(MARKED_POST.id, "marked", "asserts", MARKUP, MARKUP, url="javascript:alert(1)"),
    *posted("first", "dam", "asserts", "Mayor O’Dowd says the upper-dam has burst", time="11:00"),
    *(
        m
        for n in range(30)
        for m in posted(f"no{n}", "dam", "denies", f"Dry here, {n}", f"d{n}", f"11:{20 + n}", reply_to="first")
    ),
    *posted("post-cy", "bridge", "denies", "I just drove over it", "cy"),
]


@pytest.fixture(scope="module")
def desk(start_desk):
    return start_desk(*RECORDS, flags=["--reading", "off"])


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("run") / "report.html"
    path.write_bytes(report_of(RECORDS))
    return path.as_uri()


@pytest.fixture(params=["live", "report"])
def address(request, desk, report):
    return desk.url if request.param == "live" else report


def test_from_the_board_to_a_denier_and_back_by_keyboard(page, address):
    page.goto(address)
    expect(page.locator(".tally")).to_contain_text("10 stories with 13 claims; 1 more hidden as chatter")
    page.keyboard.type("/“alder bridge”")
    page.keyboard.press("Enter")
    expect(row(page, "bridge").locator(".row-link")).to_be_focused()
    assert order(page) == ["bridge"]
    page.keyboard.press("Enter")
    expect(page.locator(".grounds")).to_contain_text("The machine’s estimate. No person has ruled on it.")
    row(page, "post-cy").get_by_role("link", name="name_cy").press("Enter")
    expect(page.locator(".figures")).to_contain_text("too few of its claims have been judged")
    assert "20%" not in page.locator("main").inner_text()
    expect(row(page, "post-cy").locator(".about")).to_contain_text("Denies The Alder bridge is closed")
    page.evaluate("history.go(-2)")
    expect(row(page, "bridge").locator(".row-link")).to_be_focused()
    expect(page.get_by_label("Search claims")).to_have_value("“alder bridge”")
    page.go_back()
    expect(page.get_by_label("Search claims")).to_have_value("")


def test_a_story_keeps_its_doubts_in_sight_and_opens_to_its_claims_and_precedents(page, address):
    page.goto(f"{address}#/board")
    story = page.locator(".story[data-key=weir]")
    expect(story.locator(".lead")).to_contain_text(
        "4 claims, 111 posts · against a precedent · 1 likely false · 1 confirmed"
    )
    expect(story.locator(".rows .row-link")).to_have_text(["Fish in the high street", "Five are missing"])
    expect(row(page, "fish").locator(".standing")).to_contain_text("estimate: 5% true")
    expect(row(page, "toll")).to_contain_text(re.compile("ruled on other words.*by Ana"))
    expect(row(page, "denied")).to_contain_text("Known only from a denial: That is a hoax")
    story.get_by_role("button", name="4 claims").click()
    expect(row(page, "mended")).to_be_visible()
    expect(story.locator(".precedents")).to_contain_text(
        "Tide Check, 2030-01-02, rated “Pants on fire”: “The weir is whole”. This says the opposite"
    )
    expect(story.get_by_role("link", name="Read the fact-check")).to_have_attribute("href", CHECKED.url)
    story.get_by_role("link", name="This story’s page").click()
    expect(page).to_have_title("Story · claimstream")
    row(page, "weir").locator(".row-link").click()
    expect(page.locator(".grounds")).to_contain_text("Up for review. The posts’ evidence stands against a fact-check")
    expect(page.locator(".grounds")).to_contain_text("by The weir is mended ○Unverified")
    page.get_by_role("link", name="The weir is mended").click()
    expect(page.locator("h1")).to_have_text("The weir is mended")


def test_every_view_keeps_text_as_text_and_fits_a_phone(page, address):
    page.set_viewport_size({"width": 360, "height": 740})
    views = ["board", "briefing", "sources", "alerts", "audit", "claim?id=marked", "story?id=markup", "review"]
    for view in views + ["search?q=bold"] * address.startswith("http"):
        page.goto(f"{address}#/{view}{'&' if '?' in view else '?'}theme=flood")
        expect(page).to_have_title(re.compile(f"^{view.partition('?')[0]}", re.IGNORECASE))
        assert view == "review" or MARKUP in page.locator("main").text_content(), view
        assert page.locator("img, a[href^=javascript]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view
        expect(page.get_by_label("Theme")).to_be_in_viewport()
        expect(page.get_by_text("Posts to 4 Mar 2031 12:00 UTC")).to_be_in_viewport()
    page.goto(f"{address}#/claim?id=weir")
    expect(page.get_by_text("Up for review.")).to_be_visible()


def test_back_undoes_each_choice_and_a_tab_is_found_as_it_was_left(page, address):
    page.goto(address)
    page.get_by_label("Flags").get_by_role("link", name="Disputed 1").click()
    expect(page.locator(".claim")).to_have_count(1)
    page.get_by_label("Theme").select_option("flood")
    expect(page.get_by_role("link", name="Audit")).to_have_attribute("href", "#/audit?theme=flood")
    tab(page, "Audit")
    tab(page, "Board")
    assert order(page) == ["dam"]
    page.evaluate("history.go(-3)")
    expect(page.get_by_label("Theme")).to_have_value("")
    page.go_back()
    expect(row(page, "smoke")).to_be_visible()


def test_the_dispute_order_follows_a_figure_that_is_shown(page, address):
    page.goto(f"{address}#/board?sort=dispute")
    expect(page.locator(".lead .sub b").nth(0)).to_have_text("dispute 12")
    expect(page.locator(".lead .sub b").nth(1)).to_have_text("dispute 2.5")
    expect(row(page, "fish")).to_contain_text("denied by 1 · questioned by 6")


def test_the_audit_follows_the_theme_and_a_search(page, address):
    page.goto(f"{address}#/audit")
    expect(page.locator(".entry")).to_have_count(3)
    page.get_by_label("Search the audit").fill("coastguard")
    expect(page.locator(".entry")).to_have_count(1)
    expect(page.locator(".entry")).to_contain_text("The words judged: “Two are missing”")
    page.get_by_label("Theme").select_option("fire")
    expect(page.locator(".entry")).to_have_count(0)


def test_the_briefing_says_who_ruled_on_which_words_and_calls_the_rest_estimates(page, address):
    page.goto(f"{address}#/briefing")
    text = copied(page) if address.startswith("http") else page.locator(".briefing").inner_text()
    assert "Confirmed by Ana, 4 Mar 2031 12:00 UTC: “Two are missing”" in text
    assert "Caution: the claim now reads “Five are missing”, which was not judged." in text
    assert "Caution: refuted by Bo" in text
    assert "Likely true (machine estimate): “The Alder bridge is closed”" in text
    assert "a later claim has overtaken it. That one is Unverified: “The weir is mended”" in text
    assert not re.search(r"(Likely true|Likely false|Disputed):|Confirmed[^\n]*Five", text)
    assert address.startswith("file") or f"<{CHECKED.url}>" in text
    page.emulate_media(media="print")
    expect(page.locator("header")).to_be_hidden()


def test_a_verdict_on_words_that_a_claim_has_drifted_from_does_not_look_like_its_status(page, tmp_path):
    (tmp_path / "report.html").write_bytes(
        report_of([told("toll", "Nine are missing", review="drifted", verdicts=RULINGS[1:])])
    )
    page.goto(f"{(tmp_path / 'report.html').as_uri()}#/briefing")
    lines = [
        "Unverified: “Nine are missing”",
        re.compile("Other words were confirmed by Ana.*“Two are missing”"),
        "up for review",
    ]
    expect(page.locator(".briefing li p")).to_contain_text(lines)
    page.get_by_role("link", name="Nine are missing").click()
    expect(page.locator(".grounds.estimated")).to_contain_text(
        "on other words, and do not set its status:✓Confirmed by Ana"
    )


def test_a_verdict_as_a_precedent_is_given_with_its_words(page, tmp_path):
    cited = Precedent("v", "verdict", 1, "same", "true", publisher="Ana", claim_id="toll", decides=True)
    judged = told("toll", "Two are missing", status="confirmed", verdict=RULINGS[1], verdicts=RULINGS[1:])
    again = told("again", "Two are lost", status="likely_true", precedents=(cited,))
    (tmp_path / "report.html").write_bytes(report_of([judged, again]))
    for view in ("briefing", "claim?id=again"):
        page.goto(f"{(tmp_path / 'report.html').as_uri()}#/{view}")
        expect(page).to_have_title(re.compile(view[:5], re.IGNORECASE))
        expect(page.locator("main")).to_contain_text(
            "Ana confirmed another claim: “Two are missing”. This says the same"
        )
    expect(page.locator(".figures")).to_contain_text("going by a precedent")


def test_a_claim_lists_all_its_posts_by_role_and_how_it_spread(page, desk):
    page.goto(desk.url)
    row(page, "dam").get_by_role("link", name="denied by 12").click()
    expect(page.get_by_label("Role").locator("[aria-current]")).to_have_text("Denies 30")
    first = order(page, "post")
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".pager")).to_contain_text("26–30 of 30")
    assert first + order(page, "post") == [f"no{n}" for n in range(30)]
    original = row(page, "no29").get_by_role("link", name="Original on X")
    expect(original).to_have_attribute("href", "https://posts.example/no29")
    spread = re.compile("First in this stream@name_ana.*First to deny it@name_d0.*answered@name_anaAsserts30 times")
    expect(page.locator(".side")).to_contain_text(spread)
    row(page, "no29").get_by_role("link", name="a reply").click()
    expect(page.locator(".post")).to_contain_text(["Mayor O’Dowd"])


def test_search_finds_a_post_whatever_its_quotes_and_hyphens(page, desk):
    page.goto(f"{desk.url}#/search")
    page.get_by_label("Search every post").fill('"mayor o\'dowd" upper dam')
    expect(row(page, "first").locator(".about")).to_contain_text("Asserts Upper dam has burst")


def test_a_pasted_text_gets_its_credibility_and_claims_and_says_how_they_were_found(page, desk):
    page.goto(f"{desk.url}#/check")
    page.get_by_label("Text to check").fill("They say the Alder bridge is <b>closed</b>")
    page.get_by_role("button", name="Check").click()
    expect(page.locator(".claim").first).to_contain_text("The Alder bridge is closedOnly shares words with your text")
    expect(page.locator(".figures")).to_contain_text(re.compile(r"Credibility\d+%.*no evidence of truth"))
    page.go_back()
    expect(page.get_by_label("Text to check")).to_have_value("")


def test_as_of_a_past_time_goes_from_view_to_view_and_is_for_reading(page, desk):
    page.goto(desk.url)
    expect(row(page, "power")).to_be_visible()
    page.get_by_role("button", name="Posts to").click()
    page.get_by_label("Time, in UTC").fill("2031-03-04T11:22")
    page.get_by_role("button", name="Show").click()
    expect(page.locator(".banner.past")).to_contain_text("As of 4 Mar 2031 11:22 UTC")
    expect(row(page, "power")).to_be_hidden()
    row(page, "dam").locator(".row-link").click()
    expect(page.get_by_label("Role")).to_contain_text("Denies 3Q")
    assert page.locator("[data-verdict], .pick").count() == 0
    page.get_by_role("link", name="Back to now").click()
    expect(page.get_by_label("Role")).to_contain_text("Denies 30")


def test_only_sources_with_a_record_are_ranked_and_a_denier_is_shown_as_one(page, desk):
    page.goto(f"{desk.url}#/sources?sort=unreliable")
    expect(page.locator(".source .row-link")).to_have_text(["@name_ana"])
    expect(page.locator(".tally")).to_contain_text("3 with no record are not ranked")
    page.goto(f"{desk.url}#/source?theme=flood&id=cy")
    expect(row(page, "bridge")).to_contain_text("Denied it · contradicted by an estimate only")


@pytest.mark.parametrize("view", ["board?sort=nonsense", "board?as_of=noon", "review?offset=-1", "alerts?kind=x"])
def test_a_bad_address_gets_plain_words_and_a_way_out(page, desk, view):
    page.goto(f"{desk.url}#/{view}")
    expect(page.locator("main")).to_contain_text("could not be loaded")
    assert not re.search(r"enum|Error|\$\.|undefined", page.locator("body").inner_text())
    page.get_by_role("link", name="Clear its filters").click()
    expect(page.locator(".row").first).to_be_visible()


def test_the_report_lists_and_exports_as_the_desk_does_with_no_network(page, desk, report):
    offline, requests = page.context.new_page(), []
    offline.on("request", lambda request: request.url.startswith("http") and requests.append(request.url))
    for query in ["sort=value", "sort=growth&theme=flood", "sort=dispute&chatter=true", "flag=false", "q=CAFE+royal"]:
        for one, address in (page, desk.url), (offline, report):
            one.goto(f"{address}#/board?{query}")
            until(lambda one=one: one.evaluate("here.hash === location.hash && !main.ariaBusy"))
        assert order(offline) == order(page), query
    assert exported(offline) == exported(page)
    tab(offline, "Review")
    assert order(offline) == [one["claim_id"] for one in desk.get("claims?sort=review")["claims"]]
    assert (offline.get_by_role("button", name="Confirm").count(), requests) == (0, [])


def test_a_report_gives_true_totals_and_says_what_it_leaves_out(page, tmp_path):
    (tmp_path / "none.html").write_bytes(report_of([]))
    page.goto((tmp_path / "none.html").as_uri())
    expect(page.locator("main")).to_contain_text("This run found no claims")
    claims = [claim(f"d{n}", status="disputed", denials=9, denying=(exhibit("cy"),)) for n in range(600)]
    claims += [told(f"c{n}", f"Rain {n}", posts=10 + n) for n in range(400)]
    story = Story("river", "flood", 1, "Rain", [f"c{n}" for n in range(400)], 83_800, NOON, NOON)
    (tmp_path / "many.html").write_bytes(report_of([*claims, story], posts=41_200))
    page.goto((tmp_path / "many.html").as_uri())
    expect(page.locator(".banner")).to_contain_text(
        f"{MOST_CLAIMS} of 1,000 claims (with 400 of the 600 that are flagged"
    )
    expect(page.locator(".banner")).to_contain_text("41,200")
    expect(row(page, "c399")).to_contain_text("400 claims, 83,800 posts")
    page.get_by_role("link", name="Disputed 600").click()
    expect(page.locator(".tally")).to_contain_text("400 claims in this report, of 600 in the run")
    assert len(exported_ids(page, "that this report holds")) == 400
    expect(page.locator("#notices")).to_contain_text("the 400 matching claims that this report holds")
    page.locator(".row-link").first.click()
    expect(page.locator("main")).to_contain_text("1 of the 9 sources that deny it")
    tab(page, "Briefing")
    expect(page.locator(".briefing")).to_contain_text("Disputed, with no verdict (10 of 600)")


def test_another_site_in_the_same_browser_gets_nothing(page, desk):
    class Blank(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Blank) as site:
        threading.Thread(target=site.serve_forever, args=(0.05,), daemon=True).start()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        site.shutdown()
    outcomes = page.evaluate(
        """async (desk) => {
            const verdict = {method: "POST", body: '{"claim_id": "dam", "verdict": "true"}'};
            const tries = await Promise.allSettled([
                fetch(desk + "api/claims"),
                fetch(desk + "api/verdicts", {...verdict, mode: "no-cors"}),
                fetch(desk + "api/verdicts", {...verdict, headers: {"Content-Type": "application/json"}}),
            ]);
            return tries.map((outcome) => outcome.status);
        }""",
        desk.url,
    )
    assert outcomes == ["rejected"] * 3
    # A verdict that had got through would come before this one in the topic.
    desk.topics.send(Verdict("twin", "withdrawn"))
    desk.wait("verdicts", lambda audit: audit["verdicts"][0]["claim_id"] == "twin")
    assert desk.get("claim?id=dam")["verdicts"] == []
