"""With the real models. No text here is among the training pairs."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimstream.models.reading.cleaning import clean
from claimstream.models.reading.reader import load_reader
from claimstream.models.reading.relations import Pair, Relation

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CLAIM = "The Alder footbridge has been closed after a barge hit it"
POSTS = {
    "RT @desk: BREAKING: Alder footbridge shut after being struck by a barge #news": Relation.SAME,
    "A barge hit the Alder footbridge, which is now closed. There is no evidence of injuries": Relation.SAME,
    "The council says that reports of a barge hitting the Alder footbridge are baseless": Relation.DENIES,
    "The Alder footbridge has reopened after repairs": Relation.UPDATES,
    "The Birch viaduct has been closed after a lorry hit it": Relation.OTHER,
    "Our officers are attending an incident on the river": Relation.OTHER,
    "Rumours that the Birch viaduct is closed are false": Relation.OTHER,
}
PAIRS = [Pair(post, CLAIM, 45) for post in POSTS]


@pytest.fixture(scope="module")
def reader():
    return load_reader()


@pytest.mark.parametrize(("post", "relation"), POSTS.items())
def test_a_plain_case_is_read_with_confidence(reader, post, relation):
    assert reader.relate([Pair(post, CLAIM, 45)])[0, relation] >= 0.7


def test_time_decides_what_the_opposite_state_means(reader):
    pairs = [Pair("The Alder footbridge is open", "The Alder footbridge is closed", t) for t in (3, 300, -300)]
    assert reader.relate(pairs).argmax(axis=1).tolist() == [Relation.DENIES, Relation.UPDATES, Relation.OTHER]


def test_a_debunk_is_a_denial_however_late(reader):
    assert reader.relate([Pair("No barge ever hit the Alder footbridge", CLAIM, 30_000)])[0, Relation.DENIES] >= 0.7


def test_a_bare_denial_counts_only_as_a_reply(reader):
    pairs = [Pair("That is simply untrue", CLAIM, 5, reply) for reply in (True, False)]
    assert reader.relate(pairs).argmax(axis=1).tolist() == [Relation.DENIES, Relation.OTHER]


def test_no_result_depends_on_the_batch_or_the_thread(reader):
    with ThreadPoolExecutor(2) as pool:
        alone = np.concatenate(list(pool.map(lambda pair: reader.relate([pair]), PAIRS)))
    assert np.array_equal(reader.relate(PAIRS[::-1])[::-1], alone)
    assert np.array_equal(reader.encoder.encode([*POSTS, CLAIM])[-1:], reader.encoder.encode([CLAIM]))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.text(st.characters()), st.sampled_from(["", "[SEP]", "\ud800\0", "word " * 5000]), st.floats(-1e9, 1e9))
def test_any_text_gives_probabilities_and_a_unit_vector(reader, text, odd, minutes):
    chances = reader.relate([Pair(text, odd, minutes), Pair(odd + text, odd, minutes, True)])
    vectors = reader.encoder.encode([text, odd])
    assert chances.dtype == vectors.dtype == np.float32
    assert chances.min() >= 0
    assert np.allclose([chances.sum(axis=1), np.linalg.norm(vectors, axis=1)], 1, atol=1e-5)
    assert reader.can_read([text, odd]).shape == (2,)


def test_nothing_asked(reader):
    assert (reader.relate([]).shape, reader.encoder.encode([]).shape) == ((0, 4), (0, 384))


def test_it_can_read_english_only(reader):
    english = [*POSTS, "Liar", "SHOTS FIRED AT THE MALL", "Gunman in Plaza Mayor, Ciudad de Guatemala"]
    others = ["Cierran el puente de Alder", "Le pont est fermé", "Brücke gesperrt", "Мост закрыт", "橋が閉鎖された"]
    others += ["Daraja limefungwa baada ya ajali", "Silta on suljettu", "Köprü trafiğe kapatıldı"]
    assert reader.can_read(english).all()
    named = ["Dam burst near Villanueva de la Sierra", "Cede una presa en Villanueva de la Sierra"]
    assert reader.can_read(named).tolist() == [True, False]
    assert not reader.can_read([*others, "", "😱😱", "@desk https://example.org/1"]).any()


def test_a_multilingual_encoder_pairs_translations_and_changes_no_relation(reader):
    english = [
        "The river has flooded the town centre",
        "The river bridge is closed to traffic",
        "The town has no power",
    ]
    spanish = [
        "El río ha inundado el centro del pueblo",
        "El puente del río está cerrado al tráfico",
        "El pueblo está sin electricidad",
    ]
    other = load_reader(MULTILINGUAL)
    likeness = other.encoder.encode(spanish) @ other.encoder.encode(english).T
    assert likeness.diagonal().min() > likeness[~np.eye(3, dtype=bool)].max() + 0.1
    assert other.encoder.name != reader.encoder.name
    assert np.array_equal(other.relate(PAIRS), reader.relate(PAIRS))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("@a @b.bsky.social Not true via @c", "Not true"),
        ("Just in: #Lyon airport shut #travel #news", "Lyon airport shut"),
        ("Breaking glass hurt two", "Breaking glass hurt two"),
        ("Write to help@example.org", "Write to help@example.org"),
        ("DAM HAS BURST", "Dam has burst"),
        ("#flood #Lyon", "flood Lyon"),
    ],
)
def test_cleaning(text, words):
    assert clean(text) == words
