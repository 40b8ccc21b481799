"""Searches whose right answers are known, in memories of every size: what the linker is fitted and measured on."""

import random
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from claimstream.models.memory.checks import Check
from claimstream.models.memory.linker import Candidates
from claimstream.models.memory.memory import Memory
from claimstream.models.reading.relations import Relation
from claimstream.streams.factchecks import read_files
from claimstream.streams.factchecks.loading import empty_memory
from claimstream.streams.files.posts import PostFiles
from claimstream.streams.files.tables import read_table
from claimstream.streams.training.shipped_reader import LEFT_OUT, real_examples, written_examples

if TYPE_CHECKING:
    from claimstream.models.reading.reader import Reader

_SIGNATURE = re.compile(r"\s*[—–-][^—]{0,80}\(@\w+\)\s*\w+ \d+, \d+\s*$")
"""The data's posts end with their author and date, as a page quotes them. No post of a stream does."""
_MIDDLING = 500


class Trial(NamedTuple):
    kind: str
    memory: str
    set_aside: bool
    found: Candidates
    right: list[bool | None]
    """For each candidate. None if nobody has said."""
    present: bool
    """Whether the memory holds a right answer."""


def _trial(
    kind: str, size: str, aside: bool, memory: Memory, text: str, more: Sequence[Check], right: dict[str, bool | None]
) -> Iterator[Trial]:
    """A search with `more` in the memory for the while. What `right` does not name is wrong."""
    more = [check for check in more if not memory.get(check.id)]
    memory.put(more)
    if found := memory.candidates(text):
        present = any(memory.get(check_id) for check_id, yes in right.items() if yes)
        yield Trial(kind, size, aside, found, [right.get(check.id, False) for check in found.checks], present)
    memory.remove(check.id for check in more)


class Answered(NamedTuple):
    text: str
    answers: list[Check]

    @property
    def set_aside(self) -> bool:
        """A third are. Posts with one answer go together."""
        return zlib.crc32(min(check.url or "" for check in self.answers).encode()) % 3 == 0


def answered_posts(data: Path) -> tuple[list[Check], list[Answered]]:
    folder = data / "factchecks"
    by_url = {check.url: check for check in read_files([folder / "reviews.ndjson.gz"], print)}
    labels = read_table(folder / "2020.labels.csv", {"id": (), "urls": ()})
    answers = {i: [by_url[url] for url in urls.split()] for i, urls in zip(labels["id"], labels["urls"], strict=True)}
    posts = (post for batch in PostFiles([folder / "2020.jsonl.gz"]).batches() for post in batch)
    return list(by_url.values()), [Answered(post.text, answers[post.id]) for post in posts]


def trials(data: Path, reader: "Reader") -> Iterator[Trial]:
    """`data` holds factchecks/, pheme/ and crisislex_t26/."""
    (checks, posts), draw = answered_posts(data), random.Random(0)
    answering = {check.id for post in posts for check in post.answers}
    others = [check for check in checks if check.id not in answering]
    memories = {size: empty_memory(reader) for size in ("large", "all but the answers", "middling", "tiny")}
    for memory, held in zip(memories.values(), (checks, others, draw.sample(others, _MIDDLING), []), strict=True):
        memory.put(held)
    for post in posts:
        yield from _of_post(post, memories, draw)
    yield from _of_pairs(data, memories, draw)


def _of_post(post: Answered, memories: dict[str, Memory], draw: random.Random) -> Iterator[Trial]:
    (text, answers), aside = post, post.set_aside
    right, bare = dict[str, bool | None]((check.id, True) for check in answers), _SIGNATURE.sub("", text)
    for kind, words in {"signed posts": text, "posts": bare}.items():
        yield from _trial(kind, "large", aside, memories["large"], words, [], right)
        yield from (absent := list(_trial(kind, "large", aside, memories["all but the answers"], words, [], right)))
    # A desk's few entries are about its own subject, so the wrong ones that it holds are near misses.
    near = [check for trial in absent for check in draw.sample(trial.found.checks[:5], draw.randint(1, 2))]
    for size, wrong in {"middling": [], "tiny": near}.items():
        yield from _trial("posts", size, aside, memories[size], bare, wrong, right)
        yield from _trial("posts", size, aside, memories[size], bare, answers + wrong[1:], right)


def _of_pairs(data: Path, memories: dict[str, Memory], draw: random.Random) -> Iterator[Trial]:
    """The reader's pairs. Each claim stands for a verdict: alone, or with its paraphrases and two on its subject."""
    examples = [example for example in written_examples() + real_examples(data) if not example.pair.reply]
    subjects, paraphrases = defaultdict(set), defaultdict(set)
    for group, pair, _, form in examples:
        subjects[group].add(pair.claim)
        paraphrases[pair.claim].add(pair.post if form == "paraphrase" else pair.claim)
    for group, pair, relation, form in examples:
        if relation == Relation.UPDATES:  # neither the same statement nor other news
            continue
        kind, own = "real pairs" if form == "real" else "written pairs", {pair.claim: relation != Relation.OTHER}
        crowd = dict[str, bool | None].fromkeys(draw.choices(sorted(subjects[group]), k=2))
        crowd |= dict.fromkeys(sorted(paraphrases[pair.claim] - {pair.post}), own[pair.claim]) | own
        size = draw.choice(["tiny", "middling", "large"])
        for name, right in (("tiny", dict[str, bool | None](own)), (size, crowd)):
            verdicts = [Check(text, text, claim_id="") for text in right]
            yield from _trial(kind, name, group in LEFT_OUT, memories[name], pair.post, verdicts, right)
