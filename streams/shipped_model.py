"""Rebuild the shipped credibility model from the public data sets. See docs/model-card.md.

python -m streams.shipped_model DATA
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from models.credibility.corpus import gather
from models.credibility.training import Recipe, Trained, train
from models.errors import InputError
from streams.files.posts import PostFiles
from streams.files.tables import read_table
from streams.model_files import SHIPPED, save_model
from streams.settings import duration_ms

Row = Mapping[str, str]


def _pheme(row: Row) -> bool | None:
    """Rumours only: "not a rumour" is mostly sympathy and opinion, which say nothing of credibility."""
    if row["role"] != "source" or not row["thread_veracity"]:
        return None
    return row["thread_veracity"] == "true"


def _mediaeval(row: Row) -> bool | None:
    return row["label"] == "real"


def _crisislex(row: Row) -> bool | None:
    informative = row["informativeness"] == "Related and informative"
    if informative and row["information_source"] in ("Media", "Government", "NGOs", "Eyewitness"):
        return True
    return False if not informative and row["information_source"] == "Outsiders" else None


SETS: dict[str, tuple[Callable[[Row], bool | None], tuple[str, ...]]] = {
    "pheme": (_pheme, ("role", "thread_veracity")),
    "mediaeval": (_mediaeval, ("label",)),
    "crisislex_t26": (_crisislex, ("informativeness", "information_source")),
}


class Label(NamedTuple):
    credible: bool
    data_set: str
    file: Path


def read_sets(data: Path) -> dict[str, Label]:
    labels = {}
    for name, (rule, columns) in SETS.items():
        if not (files := sorted((data / name).glob("*.jsonl.gz"))):
            raise InputError(f"{data / name} holds no EVENT.jsonl.gz")
        for file in files:
            table = read_table(str(file).replace(".jsonl.gz", ".labels.csv"), dict.fromkeys(("id", *columns), ()))
            for id_, *cells in zip(table.ids("id"), *(table[column] for column in columns), strict=True):
                if (credible := rule(dict(zip(columns, cells, strict=True)))) is not None:
                    labels[id_] = Label(credible, name, file)
    return labels


def build(labels: Mapping[str, Label]) -> Trained:
    files = PostFiles(sorted({label.file for label in labels.values()}))
    corpus = gather(files.batches(), labels, duration_ms("24h"), int(time.time() * 1000), mecab=False)
    kinds = [labels[id_][:2] for id_ in corpus.labelled.batch.ids]
    sizes = Counter(kinds)
    importance = np.array([1 / sizes[kind] for kind in kinds])
    credible = {id_: label.credible for id_, label in labels.items()}
    return train(corpus, credible, Recipe("shipped", ignored=("is_retweet",)), importance)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA", help=f"holds the folders {', '.join(SETS)}")
    parser.add_argument("--out", type=Path, default=SHIPPED, metavar="DIR", help="default: inside the package")
    args = parser.parse_args()
    try:
        print("Wrote", save_model(build(read_sets(args.data)).model, args.out))
    except (InputError, OSError) as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
