import os
import shutil
import signal
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import psycopg
import pytest

from claimstream.streams.broker.node import free_port
from claimstream.streams.broker.tether import Tethered


class Postgres:
    """A real server. It will not run as root, so root runs it as nobody."""

    def __init__(self, folder):
        if not (initdb := shutil.which("initdb")):
            pytest.fail("this test needs PostgreSQL: put the folder with initdb on PATH", pytrace=False)
        self._folder, self._port, self._server = folder, free_port(), Path(initdb).with_name("postgres")
        self._options = {"cwd": folder}
        if os.getuid() == 0:
            shutil.chown(folder, "nobody")
            self._options["user"] = "nobody"
        command = [initdb, "--no-sync", "--auth=trust", "--username=desk", "--encoding=UTF8", "--no-locale", "data"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **self._options)

    def start(self):
        command = [self._server, "-D", "data", "-F", "-k", "", "-h", "127.0.0.1", "-p", str(self._port)]
        self._child = Tethered(command, self._folder / "log", **self._options)
        while True:
            assert self._child.running, self._child.log.read_text()
            try:
                return psycopg.connect(self._url("postgres")).close()
            except psycopg.OperationalError:
                time.sleep(0.05)

    def stop(self):
        self._child.process.send_signal(signal.SIGINT)  # which does not wait for its clients
        self._child.stop()

    def _url(self, name):
        return f"postgresql://desk@127.0.0.1:{self._port}/{name}"

    def new_database(self):
        name = f"archive_{uuid.uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as db:
            db.execute(f"CREATE DATABASE {name}")
        return self._url(name)


@pytest.fixture(scope="session")
def postgres():
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(Path(folder))
        server.start()
        yield server
        server.stop()


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def new_address(request, tmp_path_factory):
    """new_address() is the --archive of an empty database. The test runs on each kind."""
    if request.param == "sqlite":
        return lambda: str(tmp_path_factory.mktemp("archive") / "archive.sqlite")
    return request.getfixturevalue("postgres").new_database
