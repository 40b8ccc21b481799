"""Neural models that read posts: a sentence encoder, and a pair model that relates a post to a claim."""

import os

# Otherwise ONNX Runtime stores an id for the machine, and reports its use to Microsoft. It must be set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
