"""Fitting a model with scikit-learn, and calibrating it on posts that it has not seen."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse, special
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from models.compiled import Array
from models.credibility import features, japanese
from models.credibility.corpus import Corpus
from models.credibility.forest import Forest
from models.credibility.lda import fit_topics
from models.credibility.lexicon import Cue
from models.credibility.model import Model, Observed, Slopes, language
from models.credibility.topics import Topics
from models.credibility.vocabulary import copy_groups, count_grams
from models.credibility.wording import PADDING, Wording
from models.errors import InputError

LEAST_LABELS = 10
"""Of each kind."""

TREES, DEPTH = 32, 6
FOREST_WEIGHT = 1.0
SLOPE_SCALE = 0.05
FOLDS = 4

_TEXT_ONLY = list(range(len(features.PLAIN))[features.PROFILE_ROWS])


@dataclass(frozen=True)
class Recipe:
    name: str = "custom"
    topics: int = 8
    distance: str = "se"
    seed: int = 0
    ignored: tuple[str, ...] = ()  # plain features that the model must not use


class Trained(NamedTuple):
    model: Model
    held_out: Array  # by labelled post: its calibrated score from a model that did not learn from it
    lda: Any  # gensim's
    forest: Any  # scikit-learn's


def check_labels(credible: Array, listed: int) -> None:
    """Raises InputError unless there are enough labelled posts of each kind."""
    if not len(credible):
        raise InputError(f"none of the {listed:,} labelled ids is the id of a post in the files")
    good = int(np.count_nonzero(credible))
    if min(good, len(credible) - good) < LEAST_LABELS:
        raise InputError(
            f"training needs at least {LEAST_LABELS} posts labelled 1 and {LEAST_LABELS} labelled 0, "
            f"and the files have {good:,} and {len(credible) - good:,}"
        )


def train(corpus: Corpus, labels: Mapping[str, bool], recipe: Recipe, importance: Array | None = None) -> Trained:
    """`importance` weighs the labelled posts, in the corpus's order."""
    seen = corpus.labelled
    credible = np.array([labels[id_] for id_ in seen.batch.ids], np.bool_)
    check_labels(credible, len(labels))
    topics, lda = fit_topics(corpus, recipe.topics, recipe.seed)
    lessons = _Lessons(corpus, credible, topics, recipe, importance)
    log_odds = np.zeros(len(credible))
    folds = _folds(credible, lessons.copies, recipe.seed)
    for fold in np.unique(folds):
        model, _ = lessons.fit(np.flatnonzero(folds != fold))
        rows = np.flatnonzero(folds == fold)
        log_odds[rows] = model.intercept + model.explain(corpus.part(rows)).effects.sum(axis=1)
    model, forest = lessons.fit(np.arange(len(credible)))
    slope, shift = _platt(log_odds, credible, lessons.weights)
    return Trained(_rescaled(model, slope, shift), special.expit(slope * log_odds + shift), lda, forest)


class _Lessons:
    """The labelled posts as tables, from any rows of which a model can be fitted."""

    def __init__(
        self, corpus: Corpus, credible: Array, topics: Topics, recipe: Recipe, importance: Array | None
    ) -> None:
        seen = corpus.labelled
        self.credible, self.topics, self.recipe = credible, topics, recipe
        self.copies = copy_groups(seen.reading)
        self.weights = np.bincount(self.copies)[self.copies] ** -0.5 * (1 if importance is None else importance)
        self.keys, self.counts = count_grams(seen.reading, corpus.identifiers)
        self.table = seen.table(topics, recipe.distance)
        self.table[[features.ROW[name] for name in recipe.ignored]] = np.nan
        self.languages = _languages(seen)
        self.mecab = corpus.mecab and any(japanese.is_japanese(post.text) for post in seen.batch.posts)
        self.familiarity = _familiarity(seen, self.copies)

    def fit(self, rows: Array) -> tuple[Model, Any]:
        credible, weights = self.credible[rows], self.weights[rows]
        # Both kinds weigh the same, so that models fitted on different rows agree on what 0 means.
        weights = weights / np.where(credible, weights[credible].sum(), weights[~credible].sum())
        weights *= len(np.unique(self.copies[rows])) / 2
        wording, slopes, intercept = self._fit_linear(rows, weights)
        estimator = self._fit_forest(rows, weights)
        forest = Forest.of(estimator.estimators_)
        model = Model(
            name=self.recipe.name,
            topics=self.topics,
            forest=forest,
            wording=wording,
            slopes=slopes,
            intercept=intercept,
            forest_weight=FOREST_WEIGHT,
            distance=self.recipe.distance,
            languages=self.languages,
            familiarity=self.familiarity,
            mecab=self.mecab,
        )
        return model, estimator

    def _fit_linear(self, rows: Array, weights: Array) -> tuple[Wording, Slopes, float]:
        distinct = rows[np.unique(self.copies[rows], return_index=True)[1]]
        texts = self.counts[distinct].getnnz(axis=0)
        kept = np.flatnonzero(texts >= 2)
        idf = np.log((1 + len(distinct)) / (1 + texts[kept])) + 1
        counts = self.counts[rows][:, kept]
        grams = sparse.diags((counts @ idf**2 + PADDING) ** -0.5) @ counts @ sparse.diags(idf)
        plain = np.ma.masked_invalid(self.table[: len(features.PLAIN), rows].T.astype(np.float64))
        centres = np.ma.average(plain, axis=0, weights=weights).filled(0)
        spreads = np.maximum(plain.std(axis=0).filled(0), 0.1)
        reach = np.maximum(3 * spreads, 1)
        scaled = np.clip((plain - centres).filled(0), -reach, reach) * SLOPE_SCALE / spreads
        fitted = LogisticRegression(C=2.0, max_iter=300, tol=1e-4)
        fitted.fit(sparse.hstack([grams, scaled], "csr"), self.credible[rows], sample_weight=weights)
        of_grams, of_plain = np.split(fitted.coef_[0], [len(kept)])
        wording = Wording(self.keys[kept], np.float32(of_grams * idf), np.float32(idf))
        slopes = Slopes(np.float32(of_plain * SLOPE_SCALE / spreads), np.float32(centres), np.float32(reach))
        return wording, slopes, float(fitted.intercept_[0])

    def _fit_forest(self, rows: Array, weights: Array) -> Any:
        """Each post is shown whole, and again with parts unknown, so that an unknown value predicts nothing."""
        whole, partial = self.table[:, rows], self.table[:, rows]
        random = np.random.default_rng(self.recipe.seed)
        features.forget(partial, _TEXT_ONLY, random.random(len(rows)) < 0.7)
        partial[random.random(partial.shape) < 0.15] = np.nan
        forest = RandomForestClassifier(TREES, max_depth=DEPTH, min_samples_leaf=5, random_state=self.recipe.seed)
        return forest.fit(np.hstack([whole, partial]).T, np.tile(self.credible[rows], 2), np.tile(weights, 2))


def _folds(credible: Array, copies: Array, seed: int) -> Array:
    """Stretches of time, so that a fold is as like a new event as the data allow. Copies stay together."""
    first_copy = np.unique(copies, return_index=True)[1]
    by_time = (np.argsort(np.argsort(first_copy)) * FOLDS // len(first_copy))[copies]
    if all(len(set(credible[by_time != fold])) == 2 for fold in range(FOLDS)):
        return by_time
    shuffled = np.random.default_rng(seed).permutation(len(credible))
    return np.argsort(shuffled[np.argsort(credible[shuffled], kind="stable")]) % FOLDS


def _platt(log_odds: Array, credible: Array, weights: Array) -> tuple[float, float]:
    """Platt scaling. The slope stays positive, so that weak evidence flattens the scores and never reverses them."""

    def loss(line: Array) -> float:
        z = line[0] * log_odds + line[1]
        return float(np.average(np.logaddexp(0, z) - credible * z, weights=weights))

    slope, shift = optimize.minimize(loss, [1.0, 0.0], bounds=[(0.2, 3.0), (None, None)]).x
    return float(slope), float(shift)


def _rescaled(model: Model, slope: float, shift: float) -> Model:
    return replace(
        model,
        wording=replace(model.wording, weights=model.wording.weights * slope),
        slopes=replace(model.slopes, slopes=model.slopes.slopes * slope),
        intercept=model.intercept * slope + shift,
        forest_weight=model.forest_weight * slope,
    )


def _languages(seen: Observed) -> tuple[str, ...]:
    """The tags of at least 50 labelled posts, or of a tenth of them."""
    tags = Counter(language(post.lang) for post in seen.batch.posts)
    return tuple(sorted(tag for tag, posts in tags.items() if tag and posts >= min(50, len(seen.batch) / 10)))


def _familiarity(seen: Observed, copies: Array) -> float:
    """The share of words that two other distinct texts have."""
    distinct = np.zeros(len(copies), np.bool_)
    distinct[np.unique(copies, return_index=True)[1]] = True
    words = np.repeat(distinct, np.diff(seen.reading.offsets)) & (seen.reading.cues <= Cue.APPEAL)
    _, counts = np.unique(seen.reading.terms[words], return_counts=True)
    return float(counts[counts > 2].sum() / max(1, counts.sum()))
