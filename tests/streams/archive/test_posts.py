"""Posts, their search, and their sources."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimstream.streams.archive.tallies import add_to_tally
from claimstream.streams.archive.words import words_of
from claimstream.streams.records import Score
from tests.streams.desk.samples import SOURCES, assigned, at, claim, post, source

TEXTS = {
    "name": "Police name “Jo O’Neill-Marsh” as the driver",
    "apart": "Marsh road is shut, says Jo. O'Neill agrees",
    "accents": "L’HÔTEL de Ville est évacué",
    "japanese": "北の橋が閉鎖された",
    "japanese apart": "閉店した鎖の店",
    "korean": "다리가 폐쇄되었다",
    "russian": "Мост закрыт 🚧",
    "hindi": "पुल बंद है",
    "arabic": "الجِسر مغلق",
    "marks": "100% NOT near: @ana_b #FloodWatch 3.5m https://news.example/a?b=1",
    "long": "x" * 5000 + " tail",
}
SEARCHES = {
    "jo marsh": ["apart", "name"],
    '"Jo O\'Neill-Marsh"': ["name"],
    "“jo o’neill marsh”": ["name"],
    "neill-marsh": ["name"],
    '"marsh': ["apart", "name"],
    "hotel evacue": ["accents"],
    "evac": [],
    "evac*": ["accents"],
    "ＶＩＬＬＥ": ["accents"],
    "閉鎖": ["japanese"],
    "橋か": [],
    "다리": ["korean"],
    "МОСТ": ["russian"],
    "🚧": ["russian"],
    "पुल": ["hindi"],
    "पल": [],
    "الجسر": ["arabic"],
    "NOT near": ["marks"],
    "#floodwatch @ana_b 3.5m 100%": ["marks"],
    "news.example/a": ["marks"],
    "tail " + "x" * 150: ["long"],
    "' & | ! ( \\ :* %": [],
}


def test_search(shelf):
    shelf.holding(*(post(key, text) for key, text in TEXTS.items()))
    assert {q: sorted(shelf.posts(q=q)) for q in SEARCHES} == SEARCHES


@settings(max_examples=40)
@given(st.text(st.characters(codec="utf-8"), max_size=30))
def test_any_text_can_be_stored_and_is_found_by_itself(shelf, text):
    shelf.holding(post("p", text))
    assert shelf.ask("posts")["posts"][0]["text"] == text.replace("\0", "\ufffd")
    if text.strip() and "\0" not in text:
        assert shelf.posts(q=text) == ["p"] * bool(words_of(text))


THREAD = [
    *(claim("a"), claim("twin", merged_into="a"), claim("b", status="refuted"), *SOURCES),
    *(post("first", "The dam broke", time="10:00"), assigned("first", "twin")),
    *(post("famous", "Dam gone", "bo", "10:05", profile={"followers": 900}), assigned("famous", "a")),
    *(post("no", "The dam is fine", "cy", "10:10", reply_to="famous"), assigned("no", "a", "denies")),
    *(post("echo", "Dam gone", "di", "10:20", repost_of="famous"), assigned("echo", "a", "repeats")),
    *(post("other", "No, the zoo is shut", "cy", "10:30"), assigned("other", "b", "denies")),
    *(post("aside", "Nice zoo", "cy", "10:40"), assigned("aside", "b", "comments")),
    Score("no", "cy", None, 0.25, ("short", "new account"), "model"),
]


@settings(max_examples=8)
@given(st.permutations(THREAD))
def test_a_claim_has_all_its_posts_in_whatever_order_the_topics_came(shelf, records):
    shelf.holding().trickle(*records, *records[::3])
    answer = shelf.ask("posts", claim="twin")
    assert [one["id"] for one in answer["posts"]] == ["first", "famous", "no", "echo"]
    assert (answer["total"], answer["roles"]) == (4, {"asserts": 2, "denies": 1, "repeats": 1})
    denial = answer["posts"][2]
    assert (denial["url"], denial["credibility"], denial["reasons"]) == (
        "https://posts.example/no",
        0.25,
        ["short", "new account"],
    )
    assert [one["claims"][0]["claim_id"] for one in answer["posts"]] == ["a"] * 4
    assert shelf.ask("overview")["totals"].items() >= {"posts": 6, "claims": 2, "sources": 3}.items()


def test_filters_and_orders(shelf):
    shelf.holding(*THREAD)
    for query, found in [
        ({"claim": "a", "role": "denies"}, ["no"]),
        ({"claim": "a", "q": "gone", "sort": "newest"}, ["echo", "famous"]),
        ({"claim": "a", "as_of": at("10:05"), "sort": "reach"}, ["famous", "first"]),
        ({"q": "the", "role": "denies"}, ["other", "no"]),
        ({"q": "the", "theme": "fire"}, []),
        ({"q": "dam", "since": at("10:05"), "as_of": at("10:10"), "sort": "oldest"}, ["famous", "no"]),
        ({"source": "cy", "q": "zoo"}, ["aside", "other"]),
        ({"id": ("no", "first", "nothing")}, ["no", "first"]),
    ]:
        assert (shelf.posts(**query), shelf.ask("posts", **query)["total"]) == (found, len(found)), query


def test_how_it_spread(shelf):
    spread = shelf.holding(*THREAD).ask("spread", id="a")
    assert [spread["first"][0]["id"], spread["first_denial"]["id"], spread["widest"][0]["id"]] == [
        "first",
        "no",
        "famous",
    ]
    assert [(one["id"], one["echoes"]) for one in spread["carriers"]] == [("famous", 2)]


def test_a_source_is_shown_on_the_side_that_it_took(shelf):
    page = shelf.holding(*THREAD).ask("source", theme="flood", id="cy")
    assert (page["posts"], page["roles"]) == (3, {"denies": 2, "comments": 1})
    assert [(one["claim_id"], one["side"], one["agrees"]) for one in page["judged"]] == [("b", "denies", True)]
    assert {one["claim_id"]: one["side"] for one in shelf.ask("claims", source=("cy",))["claims"]} == dict.fromkeys(
        "ab", "denies"
    )


def test_only_sources_with_evidence_are_ranked(shelf):
    def listed(**query):
        return [one["source_id"] for one in shelf.ask("sources", **query)["sources"]]

    shelf.holding(*SOURCES, source("di", name="CityPolice", reliability=0.4, track_record=2.0))
    assert (listed(sort="unreliable"), shelf.ask("sources", sort="reliable")["unranked"]) == (["di", "ana"], 2)
    assert (listed()[0], listed(sort="active")[0], listed(q="@NAME_bo"), listed(q="police")) == (
        "ana",
        "bo",
        ["bo"],
        ["di"],
    )
    shelf.take(("sources", "flood/ana", None))
    assert (listed(sort="reliable"), shelf.ask("sources")["total"]) == (["di"], 3)


def test_an_edit_replaces_the_text_and_a_repeat_of_the_original_does_not_bring_it_back(shelf):
    shelf.holding().trickle(post("p", "ten hurt"), post("p", "two hurt", edited_at=at("12:05")), post("p", "ten hurt"))
    assert (shelf.posts(q="ten"), shelf.posts(q="two"), shelf.ask("posts")["total"]) == ([], ["p"], 1)


def test_posts_of_one_second_stay_apart_when_the_serials_go_round(shelf):
    shelf.holding(post("a"), post("b"))
    with shelf.archive.writing() as db:
        add_to_tally(db, "serials", 2**24 - 3)
    assert sorted(shelf.take(post("c"), post("d"), post("e")).posts(q="seen")) == list("abcde")


@pytest.mark.parametrize(
    "bad",
    [
        ("claims", "a", b"{"),
        ("claims", "a", b"[" * 5000),
        claim("a", revision=2, schema=99),
        claim("a", revision=2, last_seen="noon"),
        claim("a", revision=2, posts=2**63),
        claim("a", revision=2, posts=-1),
        post("q", created_at="noon"),
    ],
    ids=lambda _: "",
)
def test_an_unreadable_record_is_counted_and_costs_no_other(shelf, bad):
    shelf.holding(claim("a")).take(post("before"), bad, post("after"))
    assert (shelf.ask("overview")["unreadable"], shelf.claim("a")["revision"], len(shelf.posts())) == (1, 1, 2)
