"""The demo from start to end: gather the posts, start Kafka and the service, replay, and watch."""

import dataclasses
import signal
import tempfile
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from rich.console import Console
from rich.live import Live

from claimstream.models.errors import InputError
from claimstream.models.keys import Strings
from claimstream.models.post import Post
from claimstream.models.simulation import Scenario, simulate
from claimstream.models.trust import Trust, platform_codes, source_handles
from claimstream.streams.broker.jars import kafka_version
from claimstream.streams.broker.node import KafkaNode
from claimstream.streams.demo import view
from claimstream.streams.demo.service import Service
from claimstream.streams.desk.listing import Listing
from claimstream.streams.engine.reading import open_reader
from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.engine.themes import Theme
from claimstream.streams.files.posts import PostFiles
from claimstream.streams.formats import write_native
from claimstream.streams.results.outputs import warn_of_unmatched

SIMULATED_THEME = "simulated-flood"
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_SIMULATED_MS = 6 * 3_600_000
_LEAST_RATE = 400
_LONGEST_REPLAY_S = 120
_MOST_ROWS = 15
_RATE_SPAN = 6  # polls
_POLL_S = 0.5
_LOG_EVERY_S = 5  # when the output is not a terminal


def show(files: PostFiles | None, settings: AnalysisSettings, simulated_posts: int, rate: int | None) -> None:
    """Run until a stop signal. With no files, the posts are simulated."""
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 140
    for stop in _STOP_SIGNALS:
        signal.signal(stop, _interrupt)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="claimstream-demo-")))
        posts = folder / "posts.jsonl"
        if files:
            total = _write(posts, (post for batch in files.batches() for post in batch))
            console.print(f"Read {files.summary}.", soft_wrap=True)
            if not total:
                raise InputError("there are no posts to replay")
        else:
            console.print("SIMULATED DATA: the flood, the town and its people are invented.", style="bold yellow")
            total = _write(posts, _simulated(simulated_posts))
            if not settings.themes:
                theme = Theme(SIMULATED_THEME, settings.keywords)
                settings = dataclasses.replace(settings, keywords=(), themes=(theme,))

        # The worker's log is not shown. So its models are fetched here, where a progress bar or a failure is seen.
        if not open_reader(settings):
            settings = dataclasses.replace(settings, reading="off")

        console.print(f"Starting Apache Kafka {kafka_version()}.")
        try:
            node = KafkaNode(0, folder / "kafka")
            stack.callback(node.kill)
            node.start()
        except (InputError, OSError) as error:
            console.print(f"Kafka is not available: {error}", style="yellow", soft_wrap=True)
            _show_file_mode(console, posts, settings)
            return

        if settings.trusted:
            warn_of_unmatched(_trust_after(posts, settings))
        console.print(f"Kafka is at {node.address}. Starting a worker, which compiles its kernels the first time.")
        service = Service(node.address, settings, folder, stack)
        with console.status("Waiting for the worker"):
            service.await_ready()
        console.print(f"The desk is at {service.desk_address}", style="bold")
        console.print("Ctrl-C stops everything.")
        service.replay(posts, rate or max(_LEAST_RATE, total // _LONGEST_REPLAY_S))
        _watch(console, _poll(service, node, total, _rows(console)))


def _interrupt(*_: object) -> None:
    """Only the first signal interrupts, so that a second Ctrl-C cannot cut the clean-up short."""
    for stop in _STOP_SIGNALS:
        signal.signal(stop, signal.SIG_IGN)
    raise KeyboardInterrupt


def _simulated(posts: int) -> Iterator[Post]:
    start_ms = int(time.time()) * 1000 - _SIMULATED_MS
    scenario = Scenario(posts, start_ms=start_ms, duration_ms=_SIMULATED_MS, campaign=posts // 80, spam=posts // 100)
    return (item.post for item in simulate(scenario))


def _write(path: Path, posts: Iterable[Post]) -> int:
    count = 0
    with path.open("wb") as file:
        for count, post in enumerate(posts, 1):  # noqa: B007
            file.write(write_native(post) + b"\n")
    return count


def _trust_after(posts: Path, settings: AnalysisSettings) -> Trust:
    trust = Trust(settings.trusted)
    for batch in PostFiles([posts]).batches():
        platforms = [post.platform for post in batch]
        ids, names = [post.author_id or "" for post in batch], [post.author_name for post in batch]
        trust.covers(Strings(ids).keys, source_handles(platforms, names), platform_codes(batch))
    return trust


def _rows(console: Console) -> int:
    return min(max(console.height - 11, 5), _MOST_ROWS)


def _poll(service: Service, node: KafkaNode, total: int, rows: int) -> Iterator[tuple[view.Replayed, list[Listing]]]:
    counts = deque([(time.monotonic(), 0)], _RATE_SPAN)
    claims: list[Listing] = []
    while node.running:
        service.check()
        counts.append((time.monotonic(), service.scored() or counts[-1][1]))
        (then, before), (now, scored) = counts[0], counts[-1]
        claims = view.one_a_story(service.top_claims(view.LOOKED_AT) or claims)[:rows]
        # A repeated post may get no second score, so the count need not reach the total.
        finished = not service.replaying and (scored >= total or scored == before > 0)
        yield view.Replayed(scored, total, (scored - before) / (now - then), finished), claims
        time.sleep(_POLL_S)
    raise InputError(f"Kafka stopped: {node.failure()}")


def _watch(console: Console, polls: Iterator[tuple[view.Replayed, list[Listing]]]) -> None:
    if console.is_terminal:
        with Live(console=console, auto_refresh=False) as live:
            for progress, claims in polls:
                live.update(view.screen(progress, claims, console.width), refresh=True)
    shown, due = None, 0.0
    for poll in polls:
        if poll != shown and time.monotonic() > due:
            shown, due = poll, time.monotonic() + _LOG_EVERY_S
            console.print(view.screen(*poll, console.width))


def _show_file_mode(console: Console, posts: Path, settings: AnalysisSettings) -> None:
    from claimstream.streams.archive.database import Archive
    from claimstream.streams.archive.intake import messages_of, take
    from claimstream.streams.desk.answers.claims import claim_list
    from claimstream.streams.desk.queries import ClaimQuery
    from claimstream.streams.results.folder import write_results

    console.print("Running the same analysis in file mode instead.")
    results = Path(tempfile.mkdtemp(prefix="claimstream-results-"))
    archive, foremost = Archive.in_memory(), write_results(PostFiles([posts]), settings, [], results).foremost
    take(archive, messages_of("claims", [(claim.claim_id, claim) for claim in foremost]))
    with archive.reading() as db:
        top = claim_list(db, ClaimQuery(limit=view.LOOKED_AT))["claims"]
    console.print(view.claims_table(view.one_a_story(top)[:_MOST_ROWS], console.width))
    console.print(f"The report is at {(results / 'report.html').as_uri()}", style="bold", soft_wrap=True)
