"""How far the compiling of kernels has come, for whoever wants to show it. Importing this does not import Numba."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

Bar = Callable[[str, float, int], AbstractContextManager[Callable[[float], None]]]
"""Opens a bar with a description, a total and the part that is done. It yields the function that advances it."""

_KERNELS_A_LINE = 50


class Tally:
    """Kernels are compiled as they are first called, under Numba's one lock. A program seldom calls all of them."""

    def __init__(self) -> None:
        self.declared = 0
        self.bar: Bar | None = None
        self.say: Callable[[str], None] = logging.getLogger(__name__).info
        """Gets a few lines, if there is no bar."""
        self._done: set[object] = set()
        self._said = -_KERNELS_A_LINE
        self._advance: Callable[[float], None] | None = None

    @contextmanager
    def compiling(self, kernel: object) -> Iterator[None]:
        """The kernels that it calls are compiled within this."""
        with ExitStack() as stack:
            if self.bar and not self._advance:
                self._advance = stack.enter_context(self.bar("Compiling, this once", self.declared, len(self._done)))
                stack.callback(setattr, self, "_advance", None)
            elif not self.bar and len(self._done) >= self._said + _KERNELS_A_LINE:
                self._said = len(self._done)
                self.say(f"Compiling for this machine, this once: {self._said} of up to {self.declared} kernels.")
            yield
            if self._advance and kernel not in self._done:
                self._advance(1)
            self._done.add(kernel)


TALLY = Tally()
