"""Progress on standard error: bars, shown only when it is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import partial
from typing import TYPE_CHECKING

from claimstream.models.compiling import TALLY

if TYPE_CHECKING:
    from rich.progress import Progress

_hidden = ContextVar("hidden", default=False)
_displays: list["Progress"] = []  # at most one: two would draw over each other


@contextmanager
def hidden_progress() -> Iterator[None]:
    """Show no bars for this thread or task, whatever standard error is."""
    token = _hidden.set(True)
    try:
        yield
    finally:
        _hidden.reset(token)


@contextmanager
def progress(description: str, total: float | None = None, done: int = 0) -> Iterator[Callable[[float], None]]:
    """Yield a function that advances the bar by an amount. A bar opened within another is shown below it."""
    if _hidden.get() or not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with ExitStack() as stack:
        if not _displays:
            _displays.append(
                stack.enter_context(Progress(console=Console(stderr=True), transient=True, redirect_stdout=False))
            )
            stack.callback(_displays.clear)
        bar = _displays[0]
        task = bar.add_task(description, total=total, completed=done)
        stack.callback(bar.remove_task, task)
        yield lambda amount: bar.advance(task, amount)


@contextmanager
def shown_compiling() -> Iterator[None]:
    """A bar on a terminal, and a few lines anywhere else: the wait is long enough to be taken for a hang."""
    before = TALLY.bar, TALLY.say
    TALLY.bar, TALLY.say = progress if sys.stderr.isatty() else None, partial(print, file=sys.stderr)
    try:
        yield
    finally:
        TALLY.bar, TALLY.say = before
