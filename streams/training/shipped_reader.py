"""Rebuild the reader's shipped tuning, and measure it on topics and events that it never saw. See docs/model-card.md.

python -m claimstream.streams.training.shipped_reader DATA [--measure]
"""

import argparse
import csv
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from claimstream.models.compiled import Array
from claimstream.models.post import Post
from claimstream.models.reading import hub, tuning
from claimstream.models.reading.examples import Example
from claimstream.models.reading.network import TOKENIZER
from claimstream.models.reading.reader import load_reader
from claimstream.models.reading.relations import Pair, Relation
from claimstream.models.reading.training import Recipe, calibrate, train
from claimstream.streams.evaluation.printing import print_table
from claimstream.streams.files.posts import PostFiles

PAIRS = Path(__file__).with_name("pairs")
LEFT_OUT = (
    *("transport", "elections", "crime", "relief"),
    *("pheme/ottawashooting", "pheme/ferguson", "crisislex_t26/2013_Lac_Megantic_train_crash"),
)
FOR_CALIBRATION = (
    *("campus", "farms and coasts", "city life"),
    *("pheme/prince-toronto", "crisislex_t26/2013_LA_airport_shootings", "crisislex_t26/2013_Savar_building_collapse"),
)
SURE = 0.7


def rows_of(name: str) -> list[dict[str, str]]:
    with (PAIRS / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def written_examples() -> list[Example]:
    """Where the time does not decide the relation, it is drawn: from a minute, or 30 for an update, to a day."""
    draw, examples = random.Random(0), []
    for row in rows_of("written.csv"):
        relation = Relation[row["relation"].upper()]
        soonest = 30 if relation == Relation.UPDATES else 1
        minutes = float(row["minutes"] or soonest * (1440 / soonest) ** draw.random())
        pair = Pair(row["post"], row["claim"], minutes, row["form"] == "reply")
        examples.append(Example(row["topic"], pair, relation, row["form"]))
    return examples


def posts_of(data: Path, rows: Sequence[dict[str, str]]) -> dict[str, Post]:
    """Those of the events that the rows name."""
    files = PostFiles(sorted({data / f"{row['event']}.jsonl.gz" for row in rows}))
    return {post.id: post for batch in files.batches() for post in batch}


def real_examples(data: Path) -> list[Example]:
    rows, examples = rows_of("real.csv"), []
    posts = posts_of(data, rows)
    for row in rows:
        post, claim = posts[row["post_id"]], posts[row["claim_id"]]
        minutes = ((post.created_ms or 0) - (claim.created_ms or 0)) / 60_000
        pair = Pair(post.text, claim.text, minutes, post.reply_to == claim.id)
        examples.append(Example(row["event"], pair, Relation[row["relation"].upper()], "real"))
    return examples


def print_figures(title: str, examples: Sequence[Example], chances: Array) -> None:
    """A row for each label: what its pairs were most likely read as, and how a reading of `SURE` or more fares."""
    labels, table = np.array([example.relation for example in examples]), {}
    for relation in Relation:
        wanted, sure = labels == relation, chances[:, relation] >= SURE
        counts = np.bincount(chances[wanted].argmax(axis=1), minlength=len(Relation))
        table[relation.name.lower()] = {f"as {r.name.lower()}": int(counts[r]) for r in Relation} | {
            "sure": int(sure.sum()),
            "expected": float(chances[sure, relation].mean()) if sure.any() else None,
            "precision": float(wanted[sure].mean()) if sure.any() else None,
            "recall": float(sure[wanted].mean()) if wanted.any() else None,
        }
    print_table(f"{title}: {len(examples)} pairs", table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds pheme/ and crisislex_t26/")
    parser.add_argument("--measure", action="store_true", help="only measure what ships, which needs no torch")
    args = parser.parse_args()
    written, real = written_examples(), real_examples(args.data)
    if not args.measure:
        files = hub.download(hub.PAIR_MODEL, (hub.TENSORS,))
        model = (*hub.read_tensors(files), files[TOKENIZER])
        taught = [e for e in written + real if e.group not in LEFT_OUT + FOR_CALIBRATION]
        trained = train(*model, taught, Recipe(), print)
        calibrated = calibrate(*model, [e for e in written + real if e.group in FOR_CALIBRATION], trained)
        np.savez(tuning.SHIPPED, allow_pickle=False, **calibrated)
    reader = load_reader()
    starts, replies = ([example for example in real if example.pair.reply == reply] for reply in (False, True))
    for title, examples in {"Written topics": written, "Real posts": starts, "Real replies": replies}.items():
        unseen = [example for example in examples if example.group in LEFT_OUT]
        print_figures(f"{title} left out", unseen, reader.relate([example.pair for example in unseen]))


if __name__ == "__main__":
    main()
