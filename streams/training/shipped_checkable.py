"""Rebuild the shipped checkable model from CrisisLexT26, PHEME and the labels beside this file. See docs/model-card.md.

python -m claimstream.streams.training.shipped_checkable DATA
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

from claimstream.models.statements.checkable import SHIPPED, CheckableModel, checkable
from claimstream.models.statements.training import fit
from claimstream.streams.evaluation.printing import print_table
from claimstream.streams.files.posts import PostFiles
from claimstream.streams.files.tables import read_table
from claimstream.streams.training.rebuilding import rebuild_arguments
from claimstream.streams.training.shipped_model import event_files

LEFT_OUT = (
    "2012_Costa_Rica_earthquake",
    "2013_Alberta_floods",
    "2013_Boston_bombings",
    "2013_Lac_Megantic_train_crash",
    "2013_Manila_floods",
    "2013_Sardinia_floods",
    "ferguson",
    "ottawashooting",
)
MODEL_LABELLED = Path(__file__).with_name("statements") / "model-labelled.csv"
MODEL_WRITTEN = MODEL_LABELLED.with_name("model-written.csv")

_HARM_OR_ADVICE = ("Affected individuals", "Infrastructure and utilities", "Caution and advice")
_TALK = "Related - but not informative"
_PHEME_COUNT, _WRITTEN_COUNT = 2, 10  # they are few, and all that there is beyond disasters
_FACT_COUNT = 2  # a fact taken for talk is hidden from the editor, which is the worse mistake
_FOLDS = 4


class Example(NamedTuple):
    text: str
    states_fact: bool
    times: int = 1


def _rows(file: Path, *columns: str) -> Iterator[tuple[str, ...]]:
    """The text of each labelled post of an event, then its cells."""
    texts = {post.id: post.text for batch in PostFiles([file]).batches() for post in batch}
    labels = file.with_name(file.name.replace(".jsonl.gz", ".labels.csv"))
    table = read_table(labels, dict.fromkeys(("id", *columns), ()))
    for id_, *cells in zip(table.ids("id"), *(table[column] for column in columns), strict=True):
        if id_ in texts:
            yield texts[id_], *cells


def _model_labels(path: Path, key: str) -> dict[str, bool]:
    table = read_table(path, {key: (), "checkable": ()})
    return {name: label == "1" for name, label in zip(table[key], table["checkable"], strict=True)}


def _crisislex(file: Path, testing: bool) -> Iterator[Example]:
    """Training skips the posts whose two labels disagree, and adds other useful information to the facts."""
    for text, informative, kind in _rows(file, "informativeness", "information_type"):
        if testing:
            if informative == _TALK or kind in _HARM_OR_ADVICE:
                yield Example(text, informative != _TALK)
        elif informative == "Related and informative" and kind in (*_HARM_OR_ADVICE, "Other Useful Information"):
            yield Example(text, True)
        elif informative == _TALK and kind not in _HARM_OR_ADVICE:
            yield Example(text, False)


def _pheme(file: Path) -> Iterator[Example]:
    """PHEME's "not a rumour" gives no label, since it holds both news and opinion."""
    labelled = _model_labels(MODEL_LABELLED, "id")
    for text, id_, role, rumour in _rows(file, "id", "role", "thread_is_rumour"):
        if id_ in labelled or (role == "source" and rumour == "1"):
            yield Example(text, labelled.get(id_, True), _PHEME_COUNT)


def read_events(data: Path, testing: bool) -> dict[str, list[Example]]:
    """The events that are left out, or all the others."""
    return {
        name: list(_pheme(file) if folder == "pheme" else _crisislex(file, testing))
        for folder in ("crisislex_t26", "pheme")
        for file in event_files(data / folder)
        if ((name := file.name.removesuffix(".jsonl.gz")) in LEFT_OUT) == testing
    }


def read_written() -> list[Example]:
    return [Example(text, label, _WRITTEN_COUNT) for text, label in _model_labels(MODEL_WRITTEN, "text").items()]


def build(examples: Sequence[Example]) -> CheckableModel:
    texts, facts, times = zip(*examples, strict=True)
    return fit(texts, np.array(facts), np.array(times) * np.where(facts, _FACT_COUNT, 1))


def _scored(model: CheckableModel, examples: Sequence[Example]) -> list[tuple[float, bool]]:
    scores = checkable([example.text for example in examples], model)
    return [(score, example.states_fact) for score, example in zip(scores, examples, strict=True)]


def _figures(scored: Sequence[tuple[float, bool]]) -> dict[str, float]:
    scores, facts = map(np.array, zip(*scored, strict=True))
    both = not facts.all()
    return {
        "AUC": roc_auc_score(facts, scores) if both else np.nan,
        "facts kept": np.mean(scores[facts] >= 0.5),
        "talk set aside": np.mean(scores[~facts] < 0.5) if both else np.nan,
    }


def _calibration(scored: Sequence[tuple[float, bool]]) -> dict[str, dict[str, float]]:
    scores, facts = map(np.array, zip(*scored, strict=True))
    bands = np.minimum(scores * 5 // 1, 4)
    rows = {f"from {band / 5:.1f} ({np.sum(bands == band)})": bands == band for band in np.unique(bands)}
    return {name: {"mean score": float(scores[i].mean()), "facts": facts[i].mean()} for name, i in rows.items()}


def evaluate(data: Path, posts: list[Example], written: list[Example]) -> None:
    model = build(posts + written)
    scored = {name: _scored(model, examples) for name, examples in read_events(data, testing=True).items()}
    for fold in range(_FOLDS):
        rest = [example for i, example in enumerate(written) if i % _FOLDS != fold]
        scored.setdefault("model-written", []).extend(_scored(build(posts + rest), written[fold::_FOLDS]))
    print_table("Left out of training", {f"{name} ({len(pairs)})": _figures(pairs) for name, pairs in scored.items()})
    files = [file for file in event_files(data / "crisislex_t26") if file.name.startswith(LEFT_OUT)]
    as_trained = [example for file in files for example in _crisislex(file, testing=False)]
    print_table("CrisisLexT26's events left out, labelled as for training", _calibration(_scored(model, as_trained)))
    print_table("Model-written", _calibration(scored["model-written"]))


def main() -> None:
    with rebuild_arguments(__doc__, "the folders crisislex_t26 and pheme", SHIPPED) as args:
        posts = [example for event in read_events(args.data, testing=False).values() for example in event]
        if args.evaluate:
            evaluate(args.data, posts, read_written())
        else:
            args.out.write_bytes(build(posts + read_written()).to_bytes())
            print(f"Wrote {args.out}, from {len(posts):,} posts and the written examples")


if __name__ == "__main__":
    main()
