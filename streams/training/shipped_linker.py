"""Refit the linker's shipped weights, and measure them on what was set aside. See docs/model-card.md.

python -m claimstream.streams.training.shipped_linker DATA [--measure] [--encoder NAME]
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from scipy import optimize, special
from sklearn.neural_network import MLPClassifier

from claimstream.models.compiled import Array
from claimstream.models.memory import linker
from claimstream.models.memory.linker import Curve, Ranking, Weights
from claimstream.models.reading.reader import Reader, load_reader
from claimstream.models.reading.relations import DEFAULT_ENCODER, Relation
from claimstream.streams.evaluation.printing import print_table
from claimstream.streams.training.link_trials import Trial, trials

_UNITS, _PENALTY = 8, 10.0
_QUIET = 0.95
"""The share of posts that get no link from a large memory that lacks their fact-check."""


def _fit_ranking(large: Sequence[Trial]) -> Ranking:
    """A softmax over the candidates and "none of these"."""
    closeness = np.array([trial.found.closeness for trial in large], float)
    right = np.array([[*trial.right, not any(trial.right)] for trial in large], float)

    def surprise(values: Array) -> float:
        scores = np.column_stack([closeness @ values[:-1], np.full(len(large), values[-1])])
        return -float((special.log_softmax(scores, axis=1) * right).sum())

    *weights, nothing = optimize.minimize(surprise, np.ones(closeness.shape[2] + 1)).x.round(4).tolist()
    return Ranking(weights, nothing)


def _fit_curve(rows: Sequence[tuple[Array, bool | None]]) -> Curve:
    features, right = map(np.array, zip(*(row for row in rows if row[1] is not None), strict=True))
    mean, spread = features.mean(axis=0), features.std(axis=0)
    network = MLPClassifier((_UNITS,), "tanh", solver="lbfgs", alpha=_PENALTY, max_iter=3000, random_state=0)
    network.fit((features - mean) / spread, right)
    (inner, outer), (offsets, bias) = network.coefs_, network.intercepts_
    inner = inner / spread[:, None]
    return Curve(*(part.round(5).tolist() for part in (inner, offsets - mean @ inner, outer[:, 0], bias[0])))


def fit(taught: Sequence[Trial], reader: Reader) -> Weights:
    large = [trial for trial in taught if (trial.kind, trial.memory) == ("posts", "large")]
    ranking = _fit_ranking(large)
    glances = [(trial, *linker.at_a_glance(ranking, trial.found)) for trial in taught]
    glance = _fit_curve([(row, t.right[i]) for t, best, rows in glances for i, row in zip(best, rows, strict=True)])
    readings = []
    for trial, best, features in glances:
        read, features = linker.as_read(trial.found, best, features, glance(features), reader)
        readings += [(row, trial.right[i]) for i, row in zip(best[read], features, strict=True)]
    weights = Weights(linker.VERSION, ranking, glance, _fit_curve(readings), 0.5)
    wrong = [linker.link(weights, trial.found, reader)[0][1] for trial in large if not trial.present]
    weights.sure = max(weights.sure, round(float(np.quantile(wrong, _QUIET)), 3))
    return weights


def print_figures(unseen: Sequence[Trial], weights: Weights, reader: Reader) -> None:
    present: dict[str, list[tuple[float, bool]]] = defaultdict(list)
    absent: dict[str, list[bool]] = defaultdict(list)
    bands: dict[tuple[str, int], list[tuple[float, bool]]] = defaultdict(list)
    for trial in unseen:
        found = [(p, yes) for i, p in linker.link(weights, trial.found, reader) if (yes := trial.right[i]) is not None]
        name, linked = f"{trial.kind}, {trial.memory}", [yes for p, yes in found if p >= weights.sure]
        if trial.present:
            present[name].append((next((1 / n for n, (_, yes) in enumerate(found, 1) if yes), 0), any(linked)))
        else:
            absent[name].append(not linked)
        for p, yes in found if trial.kind != "signed posts" else ():
            bands[trial.memory, int(np.digitize(p, [0.1, 0.5, 0.9]))].append((p, yes))
    figures = {
        name: {"present": len(rows), "MRR": np.mean(rows, axis=0)[0], "linked": np.mean(rows, axis=0)[1]}
        | {"absent": len(absent[name]), "quiet": np.mean(absent[name])}
        for name, rows in sorted(present.items())
    }
    print_table("Searches that were set aside", figures)
    means = {f"{size}, band {n}": (len(rows), *np.mean(rows, axis=0)) for (size, n), rows in sorted(bands.items())}
    print_table(
        "Calibration", {k: dict(zip(("matches", "expected", "right"), v, strict=True)) for k, v in means.items()}
    )


def _remember_answers(reader: Reader) -> None:
    """The trials ask about the same texts and pairs many times."""
    encode, relate = reader.encoder.encode, reader.relate
    vector, relations = cache(lambda text: encode([text])[0]), cache(lambda pair: relate([pair])[0])
    vars(reader.encoder)["encode"] = lambda texts: np.array(list(map(vector, texts)))
    vars(reader)["relate"] = lambda pairs: np.array(list(map(relations, pairs))).reshape(-1, len(Relation))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds factchecks/, pheme/ and crisislex_t26/")
    parser.add_argument("--measure", action="store_true", help="only measure what ships")
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    args = parser.parse_args()
    reader = load_reader(args.encoder)
    _remember_answers(reader)
    made = list(trials(args.data, reader))
    if not args.measure:
        weights = fit([trial for trial in made if not trial.set_aside and trial.kind != "signed posts"], reader)
        linker.SHIPPED.write_bytes(msgspec.json.encode(weights) + b"\n")
    print_figures([trial for trial in made if trial.set_aside], linker.shipped(), reader)


if __name__ == "__main__":
    main()
