"""Rebuild the shipped stance model from PHEME and the labels beside this file. See docs/model-card.md.

python -m claimstream.streams.training.shipped_stance DATA
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from claimstream.models.compiled import Array
from claimstream.models.evidence import Role
from claimstream.models.stance.model import SHIPPED, StanceModel
from claimstream.models.stance.roles import read_roles
from claimstream.models.stance.training import UNTRAINED, feature_table, fit
from claimstream.models.text.tokens import tokenise
from claimstream.streams.evaluation.printing import print_table
from claimstream.streams.files.posts import PostFiles
from claimstream.streams.files.tables import read_table
from claimstream.streams.training.rebuilding import rebuild_arguments
from claimstream.streams.training.stance_labels import ROLES, read_stance_labels

TRAINING = ("charliehebdo", "ferguson", "gurlitt", "prince-toronto")
LEFT_OUT = ("ebola-essien", "ottawashooting", "putinmissing")
MODEL_LABELLED = Path(__file__).with_name("replies") / "model-labelled.csv"
MODEL_WRITTEN = MODEL_LABELLED.with_name("model-written.csv")

# PHEME's "agreed" is mostly applause, and a reply that asserts counts as a witness.
_PHEME = {
    "disagreed": Role.DENIES,
    "appeal-for-more-information": Role.QUESTIONS,
    "agreed": Role.COMMENTS,
    "comment": Role.COMMENTS,
}


class Event(NamedTuple):
    """Its replies, by id."""

    texts: dict[str, str]
    roles: dict[str, Role]  # PHEME's own labels
    threads: dict[str, str]


def read_event(data: Path, name: str) -> Event:
    columns = ("id", "role", "thread_id", "response_vs_source")
    table = read_table(data / "pheme" / f"{name}.labels.csv", dict.fromkeys(columns, ()))
    replies = [row for row in zip(*(table[column] for column in columns), strict=True) if row[1] != "source"]
    threads = {id_: thread for id_, _, thread, _ in replies}
    posts = (post for batch in PostFiles([data / "pheme" / f"{name}.jsonl.gz"]).batches() for post in batch)
    texts = {post.id: post.text for post in posts if post.id in threads}
    return Event(texts, {id_: _PHEME[label] for id_, _, _, label in replies if label and id_ in texts}, threads)


def build(events: Sequence[Event]) -> StanceModel:
    """A feature must be in a written reply or in two events, which keeps out the names and subjects of any one."""
    written, labelled = read_table(MODEL_WRITTEN, {"role": (), "text": ()}), read_stance_labels(MODEL_LABELLED)
    replies = [(text, ROLES[role]) for role, text in zip(written["role"], written["text"], strict=True)]
    for event in events:
        replies += [(event.texts[id_], role) for id_, role in event.roles.items()]
        replies += [(event.texts[id_], role) for id_, role in labelled.items() if id_ in event.texts]
    used = np.concatenate([feature_table(list(event.texts.values()))[0] for event in events])
    keys, counts = np.unique(used, return_counts=True)
    allowed = np.union1d(keys[counts > 1], feature_table(written["text"])[0])
    return fit([text for text, _ in replies], [role for _, role in replies], UNTRAINED, allowed)


def _figures(right: Array, said: Array, labelled: Array) -> Array:
    """Precision, recall and F1, from counts."""
    return np.array([right / np.maximum(said, 1), right / np.maximum(labelled, 1), 2 * right / (said + labelled)])


def evaluate(model: StanceModel, events: Sequence[Event]) -> None:
    """Against PHEME's labels. Replies in a thread are alike, so the intervals come from resampling whole threads."""
    rows = [(event.texts[id_], role, event.threads[id_]) for event in events for id_, role in event.roles.items()]
    texts, roles, threads = zip(*rows, strict=True)
    found = read_roles(tokenise(texts), model).reply
    names, thread = np.unique(threads, return_inverse=True)
    draws = np.random.default_rng(0).multinomial(len(names), np.full(len(names), 1 / len(names)), 2000)
    table = {}
    for role in (Role.DENIES, Role.QUESTIONS):
        said, labelled = found == role, np.array(roles) == role
        counts = np.array([np.bincount(thread, each) for each in (said & labelled, said, labelled)])
        low, high = np.percentile(_figures(*counts @ draws.T), (2.5, 97.5), axis=1)
        name = f"{role.name.lower()}: {labelled.sum()} labelled, {said.sum()} found"
        for row, values in (
            (name, _figures(*counts.sum(axis=1))),
            (f"{role.name.lower()}, 95% from", low),
            (f"{role.name.lower()}, 95% to", high),
        ):
            table[row] = dict(zip(("precision", "recall", "F1"), values, strict=True))
    print_table(f"{len(rows):,} replies in {len(names)} threads of the events left out", table)


def main() -> None:
    with rebuild_arguments(__doc__, "the folder pheme", SHIPPED) as args:
        model = build([read_event(args.data, name) for name in TRAINING])
        if args.evaluate:
            evaluate(model, [read_event(args.data, name) for name in LEFT_OUT])
        else:
            args.out.write_bytes(model.to_bytes())
            print(f"Wrote {len(model.keys):,} features, checksum {model.checksum}, to {args.out}")


if __name__ == "__main__":
    main()
