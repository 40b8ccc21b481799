"""Posts in, each one's best fact-checks out: what `claimstream match` and `claimstream.match` share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from msgspec import Struct

from claimstream.models.errors import InputError
from claimstream.models.memory.checks import Ruling
from claimstream.models.memory.recall import Bearing, bearing
from claimstream.models.post import Post
from claimstream.models.reading.reader import load_reader
from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.factchecks import open_memory
from claimstream.streams.terminal.progress import progress


class FactCheckMatch(Struct, gc=False):
    """`match` is the probability that the post repeats or denies `text`, and `linked` whether that is sure enough.

    `relation` is how the reader finds the post to bear on `text`. It is null unless they are linked.
    """

    id: str
    url: str | None
    match: float
    linked: bool
    relation: Bearing | None
    text: str
    rating: str | None
    ruling: Ruling
    publisher: str | None
    date: str | None


class Matches(Struct, gc=False):
    """A post's best five fact-checks, the best first."""

    id: str
    matches: list[FactCheckMatch]


def match_posts(
    batches: Iterable[Sequence[Post]], settings: AnalysisSettings, report: Callable[[str], None]
) -> Iterator[Matches]:
    """One for the last version of each post that was not deleted. Raises InputError or OSError."""
    if not settings.fact_checks:
        raise InputError("there is nothing to match against: give --fact-checks FILE")
    if not settings.reads:
        raise InputError("matching needs the reader's models, which --reading off and --method paper leave out")
    for path in settings.fact_checks:
        path.stat()  # before any long work
    texts = _last_versions(batches)
    reader = load_reader(settings.encoder, settings.reader_models)
    memory = open_memory(settings, reader, report)

    @lru_cache(10_000)  # most posts are reposts
    def best(text: str) -> list[FactCheckMatch]:
        found = []
        for check, match, linked in memory.search(text):
            details = check.text, check.rating, check.ruling, check.publisher, check.date
            relation = bearing(reader, text, check) if linked else None
            found.append(FactCheckMatch(check.id, check.url, round(match, 4), linked, relation, *details))
        return found

    with progress("Matching", len(texts)) as advance:
        for post_id, text in texts.items():
            yield Matches(post_id, best(text))
            advance(1)


def _last_versions(batches: Iterable[Sequence[Post]]) -> dict[str, str]:
    texts, gone = {}, set[str]()
    for batch in batches:
        for post in batch:
            gone.update([post.id] if post.deleted else post.replaces)
            texts[post.id] = post.text
    return {post_id: text for post_id, text in texts.items() if post_id not in gone}
