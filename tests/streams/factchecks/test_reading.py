import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimstream.models.errors import InputError
from claimstream.models.memory.checks import Check
from claimstream.streams.factchecks import as_claim_review, read_files, read_message

CLAIM, URL = "The Alder bridge has fallen", "https://checks.example/bridge"
REVIEW = {
    "@context": "https://schema.org",
    "@type": "ClaimReview",
    "url": URL,
    "claimReviewed": CLAIM,
    "name": "It stands",
    "datePublished": "2024-03-01T23:30:00-05:00",
    "author": {"@type": "Organization", "name": "Example Checks"},
    "itemReviewed": {"@type": "Claim", "author": {"name": "Social media"}, "datePublished": "2024-02-27"},
    "reviewRating": {"@type": "Rating", "alternateName": "False", "ratingValue": "-1", "bestRating": "-1"},
}
GOOGLE = {
    "text": CLAIM,
    "claimant": "Social media",
    "claimDate": "2024-02-27T00:00:00Z",
    "claimReview": [
        {
            "publisher": {"name": "Example Checks", "site": "checks.example"},
            "url": URL,
            "title": "It stands",
            "reviewDate": "2024-03-01T00:00:00Z",
            "textualRating": "False",
        }
    ],
}
FORMS = {
    "single": REVIEW,
    "list": [REVIEW],
    "graph": {
        "@graph": [
            {"@type": "WebPage", "@id": URL},
            REVIEW | {"author": {"@id": "#us"}},
            {"@type": "Organization", "@id": "#us", "name": "Example Checks"},
        ]
    },
    "feed": {
        "@type": "DataFeed",
        "dataFeedElement": [
            {"@type": "DataFeedItem", "item": None},
            {"@type": "DataFeedItem", "item": [{"@type": "MediaReview"}, REVIEW], "url": URL},
        ],
    },
    "lists": REVIEW
    | {"@type": ["Review", "ClaimReview"], "author": [{"@type": "Person", "name": "A"}, "Example Checks"]},
    "values": REVIEW | {"claimReviewed": {"@value": f"<p>{CLAIM}</p>&nbsp;"}, "reviewRating": [REVIEW["reviewRating"]]},
    "google": {"claims": [GOOGLE], "nextPageToken": "CAo"},
}


@pytest.fixture
def read(tmp_path):
    def read(content):
        (path := tmp_path / "checks").write_bytes(content.encode() if isinstance(content, str) else content)
        faults = []
        return list(read_files([path], faults.append)), [fault.split("checks", 1)[1] for fault in faults]

    return read


def one(**changes):
    (check,) = read_message(b"k", json.dumps(REVIEW | changes).encode())
    return check


def numbered(n):
    return REVIEW | {"claimReviewed": f"{CLAIM} {n}"}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "save", [str.encode, lambda t: gzip.compress(t.encode("utf-8-sig")), lambda t: t.encode("utf-16")]
)
def test_every_form_gives_the_same_check(read, form, indent, save):
    wanted = Check(one().id, CLAIM, "false", "False", "It stands", "Example Checks", "2024-03-01", URL)
    assert read(save(json.dumps(FORMS[form], indent=indent))) == ([wanted], [])


def test_so_does_a_table(read):
    table = "Our checks\nClaim;Verdict;Link;Title;Publisher;Date\n"
    table += f"{CLAIM};False;{URL};It stands;Example Checks;1 March 2024"
    assert read(gzip.compress(table.encode())) == ([one()], [])


def test_a_tables_dates_are_read_in_the_order_that_one_of_them_shows(read):
    assert [check.date for check in read("claim,date\nA,02/03/2024\nB,15/03/2024")[0]] == ["2024-03-02", "2024-03-15"]
    assert read("claim,date\nA,02/03/2024")[0][0].date is None


@pytest.mark.parametrize("indent", [None, 1])
def test_a_long_feed_is_read_an_entry_at_a_time(read, indent):
    feed = {"@type": "DataFeed", "dataFeedElement": [{"item": [numbered(n)]} for n in range(2000)], "name": "All"}
    text = json.dumps(feed, indent=indent)
    checks, faults = read(text)
    assert (len(checks), faults) == (2000, [])
    for cut_off in (text[: len(text) // 2], gzip.compress(text.encode())[:-3000]):
        checks, faults = read(cut_off)
        assert 900 < len(checks) < 2000
        assert faults


def test_a_bad_entry_costs_only_itself(read):
    good = [json.dumps(numbered(n)) for n in range(3)]
    checks, faults = read("\n".join([good[0][:50], good[0], '{"a": 1}', good[1], '{"claimReviewed": null}', good[2]]))
    assert len(checks) == 3
    assert [fault.split(":")[0] for fault in faults] == [f", line {n}, entry {n}" for n in (1, 3, 5)]

    checks, faults = read('claim,rating\nA,False\nB, with a comma,False\n,True\n"C,True\nD,True\n')
    assert [check.text for check in checks] == ["A", "D"]
    assert sorted(fault.split(":")[0] for fault in faults) == [", line 3", ", line 4", ", line 5"]


@pytest.mark.parametrize("content", ['{"id": 1, "text": "A post"}', "id,body\n1,A post", '{"error": {"code": 403}}'])
def test_a_file_of_something_else_is_refused(read, content):
    with pytest.raises(InputError, match=r"no fact-check could be read|has no column named claim"):
        read(content)


@pytest.mark.parametrize("content", ["", "\n", "[]", "{}", '{"claims": []}', "claim,rating,url\n"])
def test_a_file_may_hold_none(read, content):
    assert read(content) == ([], [" holds no fact-checks."])


@pytest.mark.parametrize("url", ["javascript:alert(1)", "data:text/html,x", "//a.example", "https://a\n.example", 7])
def test_only_a_web_link_is_kept(url):
    assert one(url=url).url is None
    ours = as_claim_review(one()) | {"url": url}
    assert read_message(None, json.dumps(ours).encode())[0].url is None


def test_a_check_is_known_by_its_page_and_claim():
    assert one().id == one(url="http://www.checks.example/bridge/", reviewRating="True").id
    assert len({one().id, one(claimReviewed="It was bombed").id, one(url=URL + "2").id}) == 3
    assert one(url=None).id != one(url=None, reviewRating="True").id


@pytest.mark.parametrize(
    ("ruling", "ratings"),
    {
        "false": [
            "FALSE",
            "pants-fire",
            "Four Pinocchios",
            "Not true",
            "#FAKE",
            "Fałsz",
            "False: it is from 2012",
            False,
        ],
        "true": ["True.", "Verdadero", "Correct", "Doğru"],
        "mixed": ["Mostly False", "half-true", "True, but misleading", "False: missing context", "Two Pinocchios"],
        "unknown": ["No evidence", "Satire", "Unproven", "Not false", "False?", "True or false", "Scam", "", "1"],
    }.items(),
)
def test_only_a_plain_rating_is_true_or_false(ruling, ratings):
    scale = {"ratingValue": 1, "worstRating": 1, "bestRating": 5}
    found = {
        rating: one(reviewRating={"alternateName": rating} | (scale if rating != "" else {})) for rating in ratings
    }
    assert {rating: check.ruling for rating, check in found.items()} == dict.fromkeys(ratings, ruling)


@pytest.mark.parametrize(
    ("value", "worst", "best", "ruling"),
    [
        *[(1, 1, 5, "false"), ("5", "1", "5", "true"), (2, 1, 5, "mixed"), (4, 4, 0, "false")],
        *[(-1, 1, 5, "unknown"), (1, 1, 1, "unknown"), (1, None, 5, "unknown"), ("nan", 1, 5, "unknown")],
    ],
)
def test_a_number_counts_only_at_the_end_of_a_stated_scale(value, worst, best, ruling):
    assert one(reviewRating={"ratingValue": value, "worstRating": worst, "bestRating": best}).ruling == ruling


def test_ratings_that_disagree_and_a_headline_given_as_the_claim_rule_nothing():
    assert one(reviewRating=[{"alternateName": "True"}, {"alternateName": "False"}]).ruling == "mixed"
    assert one(claimReviewed="No, the Alder bridge has not fallen").ruling == "unknown"


TIMES = st.sampled_from([None, "2024-03-01", "2024-03-01T12:00:00Z"])
PRINTS = st.binary().map(lambda some: some * 4)
WORDS = st.text(min_size=1).filter(lambda text: text.strip() and "\0" not in text)
MAYBE = st.none() | WORDS
RULINGS = st.sampled_from(["true", "false", "mixed", "unknown"])
LINKS, TEXTS = st.sampled_from([None, URL]), st.just("") | WORDS


@given(st.builds(Check, WORDS, TEXTS, RULINGS, MAYBE, TEXTS, MAYBE, TIMES, LINKS, MAYBE, TIMES, PRINTS, TEXTS))
def test_what_is_written_reads_back(check):
    assert read_message(None, json.dumps(as_claim_review(check, wordings=True)).encode()) == [check]
    assert "claimstream:wordings" not in as_claim_review(check)["claimstream:check"]


def test_our_own_form_is_not_taken_on_trust():
    odd = Check("v", "a\0" * 9000, date="last week", claim_id="c", last_seen="soon")
    (check,) = read_message(None, json.dumps(as_claim_review(odd)).encode())
    assert (check.text, check.date, check.last_seen) == ("a " * 1000, None, None)
    later = as_claim_review(odd)
    later["claimstream:check"]["claimstream:version"] = 2
    faults, cut = [], as_claim_review(Check("v", CLAIM, wordings=b"abc"), wordings=True)
    assert read_message(None, json.dumps([later, cut]).encode(), faults.append) == []
    assert len(faults) == 2


NAMES = [*REVIEW, *GOOGLE, "@graph", "@id", "@value", "item", "ratingValue", "alternateName", "claimstream:check"]
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5) | st.sampled_from(["ClaimReview", "http://[", URL]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=5),
)


@given(st.sampled_from([REVIEW, GOOGLE, {}]), st.dictionaries(st.sampled_from(NAMES), ANY_JSON, max_size=4))
def test_no_entry_costs_the_next(base, changes):
    assert read_message(None, json.dumps([base | changes, REVIEW]).encode(), lambda _: None)[-1] == one()
