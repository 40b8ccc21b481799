"""A child process that cannot outlive its parent."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any


class Tethered:
    """Runs a command in a process group of its own, so Ctrl-C reaches only the parent, which stops things in order.

    The group's leader is a shell that reads a pipe from the parent. However the parent dies, kill -9 included, the
    pipe closes and the shell kills the group.
    """

    def __init__(self, command: Sequence[str], log: Path, **options: Any) -> None:
        """Both output streams are appended to `log`; `options` go to Popen."""
        self.log = log
        self._leader = subprocess.Popen(
            ["/bin/sh", "-c", "trap '' HUP; read _; kill -9 0"], stdin=subprocess.PIPE, process_group=0
        )
        try:
            with log.open("ab") as output:
                streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
                self.process = subprocess.Popen(command, process_group=self._leader.pid, **(streams | options))
        except BaseException:
            self._leader.communicate()
            raise

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def stop(self, patience_s: float = 30) -> None:
        """Ask it to stop and wait. Kill it if it takes too long, or if the wait is interrupted."""
        try:
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(patience_s)
        finally:
            self.kill()

    def kill(self) -> None:
        if self._leader.returncode is None:  # until the leader is reaped, its id cannot name another group
            os.killpg(self._leader.pid, signal.SIGKILL)
            self._leader.communicate()
        self.process.wait()
