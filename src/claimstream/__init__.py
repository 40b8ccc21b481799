"""Groups posts into claims, and estimates which are relevant and true and which sources are reliable.

`analyse` does what `claimstream run` does, in memory. `match` finds posts' fact-checks. `Scorer` scores single posts.
`decode` reads the service's records into `Claim` and the other record classes. Only the names in `__all__` are public.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from claimstream.analysis import Results, analyse
    from claimstream.frames import RecordList
    from claimstream.matching import match
    from claimstream.models.errors import InputError
    from claimstream.posts import Post
    from claimstream.scoring import Scorer
    from claimstream.streams.formats import Rejected
    from claimstream.streams.records import Alert, Assignment, Claim, Exhibit, Score, Source, Story, Timeline, Verdict
    from claimstream.streams.records.decoding import decode
    from claimstream.streams.results.matches import Matches

__all__ = [
    "Alert",
    "Assignment",
    "Claim",
    "Exhibit",
    "InputError",
    "Matches",
    "Post",
    "RecordList",
    "Rejected",
    "Results",
    "Score",
    "Scorer",
    "Source",
    "Story",
    "Timeline",
    "Verdict",
    "analyse",
    "decode",
    "match",
]

# Each is imported on first use: the command line must configure NumPy before it loads, and a consumer needs none of it.
_HOMES = dict.fromkeys(__all__, "streams.records") | {
    "InputError": "models.errors",
    "Matches": "streams.results.matches",
    "Post": "posts",
    "RecordList": "frames",
    "Rejected": "streams.formats",
    "Results": "analysis",
    "Scorer": "scoring",
    "analyse": "analysis",
    "decode": "streams.records.decoding",
    "match": "matching",
}

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'claimstream' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"claimstream.{_HOMES[name]}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return __all__
