"""`claimstream.match`: what the command of that name does, with the results in memory."""

import warnings
from collections.abc import Mapping
from typing import Literal

from huggingface_hub.utils.tqdm import disable_progress_bars

from claimstream.frames import RecordList
from claimstream.inputs import Posts, open_posts
from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.results.matches import Matches, match_posts
from claimstream.streams.terminal.progress import hidden_progress
from claimstream.streams.terminal.settings import from_arguments


def match(
    posts: Posts,
    *,
    columns: Mapping[str, str] | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    encoding: str | None = None,
    **settings: object,
) -> RecordList[Matches]:
    """The best five fact-checks for each post, from the path or paths in `fact_checks`.

    The arguments and errors are those of `analyse`. A bad post or fact-check is left out, with a warning.
    """
    chosen, files = from_arguments(AnalysisSettings, settings), open_posts(posts, columns or {}, date_order, encoding)
    faults: list[str] = []
    batches = files.batches(on_rejected=lambda record: faults.append(f"Left out a post: {record.reason}"))
    with hidden_progress(), disable_progress_bars("huggingface_hub"):
        found = RecordList(Matches, match_posts(batches, chosen, faults.append))
    for fault in faults:
        warnings.warn(fault, stacklevel=2)
    return found
