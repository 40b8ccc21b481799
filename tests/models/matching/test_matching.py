import pytest

from claimstream.streams.records import Verdict
from tests.scenes import Scene, post, repost

NUMBERS = [
    ("2", "Two hundred"),
    ("2", "2k"),
    ("20", "Twenty-five"),
    ("10", "Hundreds"),
    ("10", "A dozen"),
    ("Veinte", "Quince"),
]


def pair(first, second, **settings):
    scene = Scene(post("a", first), post("b", second, 0.1), **settings)
    return scene.claim("a").claim_id == scene.claim("b").claim_id, scene.role("b")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Harbour bridge closed after flooding", "Police have shut the harbour bridge because of floods"),
        ("10 dead in ferry crash near the harbour", "Ferry crash at harbour kills ten people"),
        ("Gunman arrested at the central station", "Shooter in custody, central station, police say"),
        ("El puente del río quedó cerrado por la inundación", "Cierran puente del rio: inundacion lo deja cerrado"),
        ("إغلاق الجسر الرئيسي بسبب الفيضانات في المدينة", "الفيضانات تتسبب في إغلاق جسر رئيسي بالمدينة"),
        ("大雨で中央駅が浸水しています", "中央駅が大雨のため浸水、電車は運休"),
        ("Smoke over the docks https://news.example/a1", "Docks, right now https://news.example/a1"),
    ],
)
def test_paraphrases_join(first, second):
    assert pair(first, second)[0]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("10 dead in ferry crash", "12 dead in ferry crash"),
        ("Ferry crash: at least ten people dead", "Ferry crash death toll rises to 12"),
        ("Ferry crash: 10 dead, 5 injured", "Ferry crash: 5 dead, 10 injured"),
        ("Ferry crash: 10 dead, 5 injured", "Ferry crash: 12 dead, 5 injured"),
        ("Magnitude 6.8 earthquake strikes the coast", "Magnitude 7.2 earthquake strikes the coast"),
        ("10 muertos en el choque del ferry", "12 muertos en el choque del ferry"),
        ("フェリー事故で10人死亡", "フェリー事故で１２人死亡"),
        ("Sewage is overflowing into Alder Road", "Sewage is overflowing into Birch Road"),
        *((f"{a} dead in ferry crash", f"{b} dead in ferry crash") for a, b in NUMBERS),
        ("خمسة قتلى في غرق عبارة بالميناء", "عشرة قتلى في غرق عبارة بالميناء"),
        ("フェリー事故で三人死亡", "フェリー事故で五人死亡"),
        ("フェリー事故で10人死亡", "フェリー事故で十二人死亡"),
        ("Fire at Lincoln School", "Fire at Washington School"),
        ("The east bridge is closed", "The west bridge is closed"),
        ("The harbour bridge is closed", "Free pizza at the library tonight"),
    ],
)
def test_different_claims_stay_apart(first, second):
    assert not pair(first, second)[0]


def test_a_claim_without_a_number_takes_only_one():
    scene = Scene(
        post("a", "People dead in ferry crash"),
        post("b", "10 dead in ferry crash"),
        post("c", "12 dead in ferry crash"),
    )
    assert scene.claim("a") is scene.claim("b") is not scene.claim("c")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The harbour bridge is closed", "The harbour bridge is not closed"),
        ("The harbour bridge is not closed", "The harbour bridge is closed"),
        ("The harbour bridge is closed", "Harbour bridge isn’t actually closed"),
        ("The harbour bridge is closed", "The harbour bridge is open"),
        ("The harbour bridge is closed", "Reports that the harbour bridge is closed are false"),
        ("The harbour bridge is closed", "Hoax: the harbour bridge is not closed"),
        ("The harbour bridge is closed", "FALSE: harbour bridge closed"),
        ("The harbour bridge is closed", "There is no evidence that the harbour bridge is closed"),
        ("The harbour bridge is closed", "Ignore rumours that the harbour bridge is closed"),
        ("Tap water is safe to drink", "Tap water is unsafe to drink"),
        ("Tsunami warning issued for the coast", "Tsunami warning cancelled for the coast"),
        ("Power is out across Eastgate homes", "Power is back across Eastgate homes"),
        ("سقط الجسر الكبير في المدينة", "لم يسقط الجسر الكبير في المدينة"),
        ("El puente del puerto está cerrado", "El puente del puerto no está cerrado"),
        ("中央駅は閉鎖されています", "中央駅は閉鎖されていません"),
    ],
)
def test_the_opposite_denies(first, second):
    assert pair(first, second) == (True, "denies")


@pytest.mark.parametrize("second", ["18,000 Eastgate homes are without power", "No power in 18,000 Eastgate homes"])
def test_lacking_a_supply_agrees_with_losing_it(second):
    assert pair("18,000 Eastgate homes have lost power", second) == (True, "asserts")


def test_a_debunk_that_comes_first_denies_the_plain_claim():
    scene = Scene(post("a", "Hoax: the reservoir dam has not burst"), post("b", "The reservoir dam has burst"))
    assert (scene.role("a"), scene.role("b")) == ("denies", "asserts")
    assert scene.claim("a").text == "The reservoir dam has burst"


def test_replies_and_reposts_follow_their_parent():
    first = post("a", "The reservoir dam has burst")
    scene = Scene(
        first,
        post("reply", "so sad", reply_to="a"),
        post("deeper", "Free pizza at the library", reply_to="reply"),
        post("denial", "The dam has not burst", reply_to="a"),
        repost("repost", first),
        post("bare", is_repost=True, repost_of="denial"),
    )
    assert len(scene.claims) == 1
    roles = [scene.role(id_) for id_ in ("reply", "deeper", "denial", "repost", "bare")]
    assert roles == ["comments", "comments", "denies", "repeats", "denies"]
    claim = scene.claim("a")
    assert (claim.posts, claim.sources, claim.independent_sources, claim.denials) == (6, 6, 1, 1)


@pytest.mark.parametrize(
    "reply", ["Not just the dam, the weir too", "We won't burst into song at tonight's parish party"]
)
def test_a_stray_negation_in_a_reply_denies_nothing(reply):
    scene = Scene(post("a", "The reservoir dam has burst"), post("b", reply, reply_to="a"))
    assert scene.role("b") == "comments"


def test_an_original_known_only_from_reposts_is_one_witness():
    original = post("a", "The reservoir dam has burst")
    scene = Scene(*(repost(f"r{n}", original) for n in range(5)))
    claim = scene.claim("r0")
    assert (claim.posts, claim.independent_sources, claim.first_post.id) == (5, 1, "a")
    scene.send(original)
    assert (scene.role("a"), scene.claim("a").posts, scene.claim("a").independent_sources) == ("asserts", 6, 1)


@pytest.mark.parametrize("variation", ["{}", "{} #tag{n} https://s.example/{n}", "@user{n} {}!!", "word{n} {} end{n}"])
def test_pasted_text_is_reach_and_not_a_witness(variation):
    text = "the tap water in the whole city has been poisoned and nobody should drink it"
    scene = Scene(*(post(str(n), variation.format(text, n=n)) for n in range(1000)))
    assert (scene.claim("0").posts, scene.claim("0").independent_sources) == (1000, 1)


@pytest.mark.parametrize("text", ["Reservoir poisoned", "Reservoir water poisoned #tag{}"])
def test_a_short_paste_is_one_witness(text):
    scene = Scene(*(post(str(n), text.format(n)) for n in range(1000)))
    assert (scene.claim("0").posts, scene.claim("0").independent_sources) == (1000, 1)


def test_a_denial_may_restate_the_claim_but_not_copy_another_denial():
    text = "Police have {}arrested the gunman at Central Station this evening"
    pasted = (post(str(n), "This is fake news", reply_to="a") for n in range(20))
    assert Scene(post("a", text.format("")), post("b", text.format("not ")), *pasted).claim("a").denials == 2


CONVERGING = ["crane collapsed building site", "scaffold fell crushing workers"]
BRIDGING = [f"crane collapsed building site scaffold fell crushing workers{' again' * n}" for n in range(4)]


def converge(*verdicts):
    scene = Scene(*(post(str(n), text) for n, text in enumerate(CONVERGING)))
    ids = [scene.claim(id_).claim_id for id_ in "01"]
    for id_, verdict in zip(ids, verdicts, strict=False):
        if verdict:
            scene.stage.apply_verdict(Verdict(id_, verdict))
    scene.send(*(post(f"b{n}", text) for n, text in enumerate(BRIDGING)))
    return scene, ids


def test_converging_claims_merge_and_keep_their_ids():
    scene, (older, newer) = converge()
    assert older != newer
    assert (scene.claims[newer].merged_into, scene.claims[newer].active) == (older, False)
    assert (scene.claims[older].posts, scene.claims[newer].text) == (6, CONVERGING[1])


@pytest.mark.parametrize("verdicts", [(None, "false"), ("true", None), ("true", "false"), ("true", "true")])
def test_a_judged_claim_is_not_merged(verdicts):
    scene, ids = converge(*verdicts)
    statuses = [{"true": "confirmed", "false": "refuted", None: "unverified"}[verdict] for verdict in verdicts]
    assert [(scene.claims[id_].merged_into, scene.claims[id_].status) for id_ in ids] == [(None, s) for s in statuses]


def test_a_verdict_that_comes_after_a_merge_takes_its_claim_out_again():
    scene, (older, newer) = converge()
    scene.give(Verdict(newer, "false"))
    judged = scene.claims[newer]
    assert (judged.merged_into, judged.status, judged.verdict.text.lower()) == (None, "refuted", CONVERGING[1])
    assert (scene.claims[older].status, scene.claims[older].verdicts) == ("unverified", ())
    assert scene.claims[older].posts + judged.posts == 6


def test_the_papers_clusters_use_jaccard_alone():
    assert pair("harbour bridge closed flooding", "harbour bridge closed tonight", method="paper") == (True, "asserts")
    assert pair("harbour bridge closed", "harbour bridge not closed", method="paper") == (True, "asserts")
    assert not pair("harbour bridge closed flooding", "harbour bridge traffic tonight", method="paper")[0]
