"""The fault suite: one seeded stream goes through a clean service and a tormented one, and the outputs are compared.

python -m tests.streams.kafka.faults    the long form: one broker and then three, in about 20 minutes
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from claimstream.streams.broker import jars
from claimstream.streams.broker.node import KafkaNode
from tests.streams.kafka.cluster import CLIENT, UNSHARE, Cluster, why_no_namespaces
from tests.streams.kafka.fault_stream import THEMES, Stream
from tests.streams.kafka.published import Published, assert_same
from tests.streams.kafka.rig import Service
from tests.streams.kafka.torments import CLUSTER_KINDS, NETWORK_KINDS, NODE_KINDS, WORKER_KINDS, ClusterTorment, Torment


def _arguments(folder):
    config = folder / "themes.toml"
    config.write_text("".join(f'[themes.{name}]\nrule_tags = ["{name}"]\n' for name in THEMES))
    return ["--config", config, "--window", "2h"]


def _service(node, folder):
    return Service(node.address, folder, client=CLIENT if isinstance(node, Cluster) else None)


def clean_run(node, folder, stream):
    with _service(node, folder) as service:
        service.create_topics(partitions=3, inputs=1)
        service.start(*_arguments(folder))
        service.send(stream.messages)
        service.finish()
        return Published.read(service, stream)


def faulted_run(node, folder, stream, kinds, inputs):
    """Returns the outcome, and how many faults of each kind struck."""
    with _service(node, folder) as service:
        service.create_topics(partitions=3, inputs=inputs)
        arguments = [*_arguments(folder), "--checkpoint-interval", "1500ms", "--log-level", "debug"]
        torment = (ClusterTorment if isinstance(node, Cluster) else Torment)(node, service, arguments, stream.seed)
        messages, began = iter(stream.messages), time.monotonic()
        torment.start().wait_until_ready()
        for kind in kinds:
            print(f"{time.monotonic() - began:6.0f} s: {kind}", flush=True)
            torment.strike(kind, lambda: service.send(islice(messages, len(stream.messages) // (2 * len(kinds) + 1))))
        service.send(messages)
        service.finish()
        for alarm in ("DATA LOST", "shorter than it was", "put back"):
            assert not any(worker.lines(alarm) for worker in service.workers), f"a worker logged {alarm!r}"
        expiries = {(line["theme"], line["clock_ms"]) for w in service.workers for line in w.lines("window expired")}
        torment.done["expiries"] = len(expiries)
        # A dead worker's partitions hold the clock, and a short stream can pass meanwhile.
        if inputs == 1 or stream.posts >= 100_000:
            assert sum(theme == THEMES[0] for theme, _ in expiries) >= 3, "one window at least has slid several times"
        torment.done["partitions_fenced"] = sum(len(worker.lines("fenced")) for worker in service.workers)
        return Published.read(service, stream), torment.done


def _shuffled(kinds, count, seed):
    """Every kind as often as the others, so that a short run leaves none out."""
    chosen = list(islice(cycle(kinds), count))
    random.Random(seed).shuffle(chosen)
    return chosen


def run(brokers, folder, args, kinds):
    began, stream = time.monotonic(), Stream(args.posts, args.seed)
    with brokers:
        faulted, done = faulted_run(brokers, folder, stream, kinds, args.inputs)
        if args.inputs == 1:
            assert_same(faulted, clean_run(brokers, folder, stream))
    sizes = {name: len(getattr(faulted, name)) for name in ("scores", "assignments", "claims")}
    sizes |= {"deleted": len(stream.deleted), "rejected": stream.unreadable, "repeated_records": faulted.repeats}
    given = {name: getattr(args, name) for name in ("brokers", "posts", "inputs", "seed")}
    print(json.dumps({"passed": given, **sizes, "faults": done, "seconds": round(time.monotonic() - began)}))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--brokers", type=int, choices=(1, 3), help="only this half of the long form")
    parser.add_argument("--posts", type=int, default=300_000)
    parser.add_argument("--faults", type=int, help="default: 32 on one broker, 28 on three")
    parser.add_argument("--kinds", nargs="+", help="exactly these faults, in this order")
    parser.add_argument("--inputs", type=int, help="partitions of the input; default: 6 on one broker, 1 on three")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--folder", type=Path, help="for the brokers' data and the workers' logs")
    parser.add_argument("--network", choices=("own", "loopback"), help="own: this process is in a new, empty one")
    args, again = parser.parse_args(), [sys.executable, "-m", __spec__.name, *sys.argv[1:]]
    if not args.brokers:
        sys.exit(subprocess.call([*again, "--brokers", "1"]) or subprocess.call([*again, "--brokers", "3"]))
    if args.brokers == 3 and not args.network:
        if cause := why_no_namespaces():
            parser.error(f"no network namespaces ({cause}): --network loopback leaves out the partitions")
        jars.fetch(jars.pinned_jars(), jars.cache_folder())  # while there is a way out
        os.execvp(UNSHARE[0], [*UNSHARE, *again, "--network", "own"])
    folder = args.folder or Path(tempfile.mkdtemp(prefix="claimstream-faults-"))
    folder.mkdir(parents=True, exist_ok=True)
    print(f"The brokers' data and the workers' logs are in {folder}", flush=True)
    if args.brokers == 1:
        brokers, kinds, count, inputs = KafkaNode(0, folder / "kafka"), NODE_KINDS + WORKER_KINDS, 32, 6
    else:
        own = CLUSTER_KINDS + (NETWORK_KINDS if args.network == "own" else ())
        brokers, kinds, count, inputs = Cluster(folder, args.network == "own"), own + WORKER_KINDS + own, 28, 1
    args.inputs = args.inputs or inputs
    run(brokers, folder, args, args.kinds or _shuffled(kinds, args.faults or count, args.seed))


if __name__ == "__main__":
    main()
