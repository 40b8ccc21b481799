"""With the real models. No text here is among those that the linker was fitted on."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimstream.models.memory.checks import Check
from claimstream.models.memory.memory import Memory
from claimstream.models.reading.reader import load_reader

BRIDGE = Check("bridge", "The Alder footbridge has collapsed after a barge hit it", "false")
WATER = Check("water", "Tap water has been poisoned", "false", claim_id="c1")
THINGS = ("library", "stadium", "zoo", "cinema", "museum", "bakery", "harbour", "airport", "casino", "prison")
EVENTS = ("is being sold", "has banned dogs", "hired a robot", "is haunted", "owes millions", "was painted pink")
OTHERS = [Check(f"{thing} {event}", f"The city's {thing} {event}") for thing in THINGS for event in EVENTS]


@pytest.fixture(scope="module")
def reader():
    return load_reader()


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


def holding(reader, checks, cache=None):
    memory = Memory(reader, cache)
    memory.put(checks)
    return memory


def linked(memory, text):
    return {match.check.id for match in memory.search(text) if match.linked}


@pytest.mark.parametrize("others", [0, 2, len(OTHERS)])
@pytest.mark.parametrize(
    ("text", "wanted"),
    {
        BRIDGE.text: True,
        "RT @desk: omg #AlderFootbridge came down, a barge crashed into it https://example.org/1": True,
        "The council says that reports of the Alder footbridge collapsing are baseless": True,
        "The Birch viaduct has collapsed after a lorry hit it": False,
        "The Alder footbridge was built in 1904": False,
        "Lovely weather today": False,
    }.items(),
)
def test_repeats_and_denials_are_linked_and_other_news_is_not(reader, cache, others, text, wanted):
    assert linked(holding(reader, [BRIDGE, *OTHERS[:others]], cache), text) == ({"bridge"} if wanted else set())


@pytest.mark.parametrize("others", [0, len(OTHERS)])
def test_a_paraphrase_with_no_shared_word_is_found(reader, cache, others):
    best, *rest = holding(reader, [WATER, *OTHERS[:others]], cache).search("The reservoir is contaminated")
    assert best.check == WATER
    assert best.match > 0.05 > max((match.match for match in rest), default=0)
    assert len(rest) == min(others, 4)


def test_every_publishers_check_of_one_rumour_is_linked(reader):
    wordings = [BRIDGE.text, BRIDGE.text, "A barge brought down the Alder footbridge", "Alder footbridge collapses"]
    memory = holding(reader, [Check(str(n), text) for n, text in enumerate(wordings)])
    assert linked(memory, "Alder footbridge collapses after being hit by a barge") == set("0123")


def test_the_weights_hold_for_another_encoder():
    memory = holding(load_reader("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"), [BRIDGE, *OTHERS[:9]])
    assert linked(memory, "La pasarela Alder se ha derrumbado tras el choque de una barcaza") == {"bridge"}
    assert not linked(memory, "El alcalde inaugura un nuevo puente")


def test_results_do_not_depend_on_how_the_contents_came_about(reader, cache):
    twins = [Check(f"twin {n}", BRIDGE.text) for n in range(30)]
    plain, draw = holding(reader, checks := twins + OTHERS, cache), random.Random(0)
    worn = holding(reader, [WATER, *(Check(check.id, "Something else") for check in draw.sample(checks, 20))], cache)
    worn.put(draw.sample(checks, len(checks)))
    assert worn.edition != plain.edition
    worn.remove([WATER.id, "never there"])
    assert (len(worn), worn.edition) == (len(plain), plain.edition)
    for text in (BRIDGE.text, "Our zoo is haunted", WATER.text):
        assert worn.search(text) == plain.search(text)
    worn.remove([check.id for check in checks])
    assert (len(worn), worn.edition, worn.search(BRIDGE.text)) == (0, 0, [])


def test_a_verdict_whose_words_were_deleted_is_held_and_matches_nothing(reader):
    memory = holding(reader, [WATER, erased := Check(WATER.id, "", "false", claim_id="c1")])
    assert (memory.get(WATER.id), memory.search(WATER.text)) == (erased, [])


def test_only_new_texts_are_embedded_and_no_verdict_is_cached(reader, tmp_path, monkeypatch):
    first = holding(reader, [BRIDGE, WATER], tmp_path)
    embedded, encode = [], reader.encoder.encode
    monkeypatch.setattr(reader.encoder, "encode", lambda texts: embedded.extend(texts) or encode(texts))
    second = holding(reader, [BRIDGE, WATER, OTHERS[0]], tmp_path)
    assert embedded == [WATER.text, OTHERS[0].text]
    second.remove([OTHERS[0].id])
    assert second.search("The footbridge fell") == first.search("The footbridge fell")


def test_a_cache_that_cannot_be_used_costs_one_warning(reader, tmp_path, caplog):
    (tmp_path / "home").write_text("not a folder")
    memory = holding(reader, [BRIDGE], tmp_path / "home" / "cache")
    memory.put(OTHERS[:1])
    assert linked(memory, BRIDGE.text) == {"bridge"}
    assert len(caplog.records) == 1


def test_one_thread_may_put_while_another_searches(reader, cache):
    memory = holding(reader, [BRIDGE], cache)

    def churn():
        for _ in range(20):
            memory.put(OTHERS)
            memory.remove(check.id for check in OTHERS)

    with ThreadPoolExecutor(2) as pool:
        churning = [pool.submit(churn), pool.submit(churn)]
        while not all(future.done() for future in churning):
            assert linked(memory, BRIDGE.text) == {"bridge"}
    assert [future.result() for future in churning] == [None, None]
    assert memory.edition == holding(reader, [BRIDGE]).edition


@settings(max_examples=40)
@given(st.text(max_size=60), st.text(st.characters(), max_size=60))
def test_any_text_gives_probabilities(reader, checked, text):
    matches = holding(reader, [BRIDGE, Check("any", checked)]).search(text)
    assert all(0 <= match.match <= 1 for match in matches)
    assert [match.match for match in matches] == sorted((match.match for match in matches), reverse=True)
