"""The peers of the worker: each copies PREFIX.tweets to PREFIX.scores one message at a time, and does nothing else.

python -m benchmarks.forwarders faust|quix BROKER PREFIX FOLDER
"""

import sys
from typing import Any


def forward_with_faust(broker: str, prefix: str, folder: str) -> None:
    """Faust's defaults, but for raw values: it does not even parse the JSON."""
    import faust

    app = faust.App(prefix, broker=f"kafka://{broker}", value_serializer="raw", web_enabled=False, datadir=folder)
    source, target = app.topic(f"{prefix}.tweets"), app.topic(f"{prefix}.scores")

    @app.agent(source)
    async def forward(stream: Any) -> None:
        async for value in stream:
            await target.send(value=value)

    faust.Worker(app, loglevel="error", quiet=True).execute_from_commandline()


def forward_with_quix(broker: str, prefix: str, folder: str) -> None:
    from quixstreams import Application

    app = Application(broker, consumer_group=prefix, auto_offset_reset="earliest", state_dir=folder, loglevel="ERROR")
    source = app.topic(f"{prefix}.tweets", value_deserializer="bytes")
    app.dataframe(source).to_topic(app.topic(f"{prefix}.scores", value_serializer="bytes"))
    app.run()


if __name__ == "__main__":
    {"faust": forward_with_faust, "quix": forward_with_quix}[sys.argv[1]](*sys.argv[2:])
