"""Fit the weights that decide whether a ruling passes to a claim, and measure them. See docs/evaluation.md.

python -m claimstream.streams.training.shipped_sameness DATA
"""

import argparse
from pathlib import Path

import msgspec
import numpy as np
from sklearn.linear_model import LogisticRegression

from claimstream.models.claims.stating import stated
from claimstream.models.compiled import Array
from claimstream.models.memory import sameness
from claimstream.models.reading.reader import load_reader
from claimstream.models.reading.relations import Pair, Relation
from claimstream.streams.evaluation.printing import print_table
from claimstream.streams.training.shipped_reader import posts_of, rows_of, written_examples


def _fit(features: Array, labels: Array) -> sameness.Weights:
    mean, spread = features.mean(axis=0), features.std(axis=0)
    fitted = LogisticRegression().fit((features - mean) / spread, labels)
    weights = fitted.coef_[0] / spread
    return sameness.Weights(1, weights.round(4).tolist(), round(float(fitted.intercept_[0] - weights @ mean), 4))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds pheme/ and crisislex_t26/")
    rows, reader = rows_of("carried.csv"), load_reader()
    posts = posts_of(parser.parse_args().data, rows)
    texts = [stated([posts[row["claim_id"]].text, posts[row["ruled_id"]].text], [False, False]) for row in rows]
    groups, labels = [row["event"] for row in rows], [row["carries"] == "1" for row in rows]
    for example in (example for example in written_examples() if example.form == "paraphrase"):
        texts.append([example.pair.post, example.pair.claim])
        groups.append(example.group)
        labels.append(True)

    follows = np.array([reader.relate([Pair(a, b), Pair(b, a)])[:, Relation.SAME] for a, b in texts])
    features = np.array([sameness.features(reader, a, b, both) for (a, b), both in zip(texts, follows, strict=True)])
    group, wanted, chances = np.array(groups), np.array(labels), np.zeros(len(labels))
    for name in set(groups):
        chances[group == name] = _fit(features[group != name], wanted[group != name]).chance(features[group == name])
    sameness.SHIPPED.write_bytes(msgspec.json.format(msgspec.json.encode(_fit(features, wanted))) + b"\n")

    real = np.arange(len(labels)) < len(rows)
    sure = np.array([sameness.is_sure(a, b, chance) for (a, b), chance in zip(texts, chances, strict=True)])
    mutual = (follows >= 0.5).all(axis=1)
    passed = {"the reader alone": mutual & (follows[:, 0] >= sameness.SURE), "fitted": mutual & sure}
    table = {
        name: {
            "precision": float(wanted[real & said].mean()),
            "recall": float(said[real & wanted].mean()),
            "written recall": float(said[~real].mean()),
        }
        for name, said in passed.items()
    }
    print_table(f"{len(rows)} real pairs and {len(labels) - len(rows)} paraphrases, each group left out in turn", table)


if __name__ == "__main__":
    main()
