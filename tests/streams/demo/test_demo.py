import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from claimstream.streams.broker.jars import MIRROR_VARIABLE
from claimstream.streams.broker.node import free_port
from claimstream.streams.commands.cli import main

EXAMPLES = Path(__file__).parents[3] / "examples"
A_HEADLINE = "(Kingfisher Bridge|Saltmarsh|Ferry Road)"
DEMO = [sys.executable, "-P", "-m", "claimstream", "demo"]


@contextmanager
def running(command, **options):
    """A process that is killed in the end, or sooner if a test would otherwise wait for its output for ever."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options) as process:
        limit = threading.Timer(300, process.kill)
        limit.start()
        try:
            yield process
        finally:
            limit.cancel()
            process.kill()


def read_until(process, pattern):
    output = ""
    for line in process.stdout:
        output += line
        if re.search(pattern, output):
            return output
    pytest.fail(f"never printed {pattern!r}:\n{output}")


def test_the_demo_shows_claims_serves_the_examples_and_stops_everything(tmp_path):
    (tmp_path / "claimstream.models.py").write_text("raise SystemExit('a user has a file of this name')")
    environment = os.environ | {"TMPDIR": str(tmp_path), "CLAIMSTREAM_PREFIX": "not-the-demos"}
    flags = ["--reading", "on", "--reader-models", tmp_path, "--trusted", "@nobody,1000000000"]
    with running([*DEMO, "--posts", "3000", "--rate", "3000", *flags], cwd=tmp_path, env=environment) as demo:
        output = read_until(demo, f"(?s)The replay is over: 3,000 posts.*{A_HEADLINE}")
        assert output.startswith("SIMULATED DATA")
        assert output.count("\nGoing on as with --reading off") == output.count("trusted sources: @nobody.\n") == 1
        desk = re.search(r"The desk is at (\S+)", output)[1]
        assert b"simulated-flood" in build_opener(ProxyHandler({})).open(f"{desk}api/overview").read()

        broker = ["--broker", re.search(r"Kafka is at ([\d.]+:\d+)", output)[1]]
        text = "Penguins have escaped from the aquarium"
        subprocess.run([sys.executable, EXAMPLES / "producer.py", *broker], input=text, text=True, check=True)
        with running([sys.executable, EXAMPLES / "consumer.py", *broker]) as consumer:
            read_until(consumer, rf"unverified +1 posts +'{text}'")

        children = psutil.Process(demo.pid).children(recursive=True)
        demo.send_signal(signal.SIGINT)
        assert "Traceback" not in demo.communicate()[0]
    assert demo.returncode == 0
    assert len(children) >= 3
    assert not [child for child in children if child.is_running()]
    assert not list(tmp_path.glob("claimstream-*"))


def test_without_kafka_it_says_why_and_analyses_the_file(tmp_path):
    assert main(["simulate", "--posts", "2000", "--out", str(tmp_path / "my posts.jsonl")]) == 0
    nothing_cached = {"XDG_CACHE_HOME": str(tmp_path), MIRROR_VARIABLE: f"http://127.0.0.1:{free_port()}"}
    environment = os.environ | nothing_cached | {"TMPDIR": str(tmp_path)}

    demo = subprocess.run([*DEMO, tmp_path / "my posts.jsonl"], env=environment, capture_output=True, text=True)

    assert (demo.returncode, re.sub("Compiling .*\n", "", demo.stderr)) == (0, "")
    assert re.search(f"(?s)Kafka is not available: cannot download .*file mode.*{A_HEADLINE}", demo.stdout)
    assert "SIMULATED" not in demo.stdout
    assert Path(urlparse(demo.stdout.split()[-1]).path).is_file()


def test_a_missing_file_is_refused_before_anything_starts(tmp_path):
    demo = subprocess.run([*DEMO, tmp_path / "absent.jsonl"], capture_output=True, text=True)
    assert (demo.returncode, demo.stdout, len(demo.stderr.splitlines())) == (1, "", 1)
    assert "absent.jsonl" in demo.stderr
