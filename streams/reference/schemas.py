"""The public topics, described for machines."""

import inspect
import json
from importlib.metadata import version
from typing import Any

import msgspec

from claimstream.streams import records
from claimstream.streams.formats.native import Written
from claimstream.streams.kafka.settings import KafkaSettings
from claimstream.streams.kafka.topics import TOPICS

RECORDS: dict[str, type[msgspec.Struct]] = {
    "verdicts": records.Verdict,
    "corrections": records.Correction,
    "scores": records.Score,
    "assignments": records.Assignment,
    "claims": records.Claim,
    "stories": records.Story,
    "sources": records.Source,
    "alerts": records.Alert,
    "takedowns": records.Takedown,
    "outcomes": records.Outcome,
}
INPUTS = ("tweets", "verdicts", "corrections", "fact-checks")
PUBLIC = {name: topic for name, topic in TOPICS.items() if not topic.internal}
TOMBSTONES = "A null value is a tombstone: what the key names was deleted."
_COMPONENTS = "#/components/schemas/{name}"


def as_json(document: dict[str, Any]) -> str:
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def components(*kinds: type, ref: str = "#/$defs/{name}") -> dict[str, Any]:
    """The schemas of these types and of those within them, by name."""
    found = msgspec.json.schema_components(kinds, ref_template=ref)[1]
    for schema in found.values():
        # Python 3.13 takes the indentation out of docstrings, and earlier versions leave it in.
        schema["description"] = inspect.cleandoc(schema["description"])
    return found


def json_schema(topic: str) -> dict[str, Any]:
    parts = components(RECORDS[topic])
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **parts.pop(RECORDS[topic].__name__)}
    return schema | {"$defs": parts} if parts else schema


def asyncapi() -> dict[str, Any]:
    settings = KafkaSettings()
    channels = {
        name: {
            "address": settings.topic(name),
            "description": topic.purpose,
            "messages": {"record": _message(name)},
            "bindings": {"kafka": {"topicConfiguration": {"cleanup.policy": cleanup_policy(name)}}},
        }
        for name, topic in PUBLIC.items()
    }
    operations = {
        name: {"action": "receive" if name in INPUTS else "send", "channel": {"$ref": f"#/channels/{name}"}}
        for name in PUBLIC
    }
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "claimstream",
            "version": version("claimstream"),
            "description": f"The worker's public topics, under the default prefix. {records.__doc__} {TOMBSTONES}",
        },
        "defaultContentType": "application/json",
        "servers": {"local": {"host": settings.broker, "protocol": "kafka"}},
        "channels": channels,
        "operations": operations,
        "components": {"schemas": components(*RECORDS.values(), ref=_COMPONENTS) | {"Post": _native_post()}},
    }


def cleanup_policy(topic: str) -> list[str]:
    return str(TOPICS[topic].config.get("cleanup.policy", "delete")).split(",")


def _message(topic: str) -> dict[str, Any]:
    if topic == "rejected":
        return {"contentType": "application/octet-stream", "payload": {"type": "string", "format": "binary"}}
    if topic in ("fact-checks", "judged"):
        payload = {"type": "object", "description": "A schema.org ClaimReview: see docs/fact-checks.md."}
        return {"payload": payload, "bindings": {"kafka": {"key": {"type": "string"}}}}
    if topic == "posts":
        return {
            "payload": {"$ref": _COMPONENTS.format(name="Post")},
            "bindings": {"kafka": {"key": {"type": "string"}}},
        }
    if topic == "tweets":
        other = {"type": "object", "description": "A post or a delete in any other format that docs/input.md lists."}
        theme = {"type": "string", "description": "Sends the post to this theme, whatever the themes' rules say."}
        return {
            "headers": {"type": "object", "properties": {"theme": theme}},
            "payload": {"anyOf": [{"$ref": _COMPONENTS.format(name="Post")}, other]},
        }
    return {
        "payload": {"$ref": _COMPONENTS.format(name=RECORDS[topic].__name__)},
        "bindings": {"kafka": {"key": {"type": "string"}}},
    }


def _native_post() -> dict[str, Any]:
    """The fields that `parse` always prints. A producer needs only two of them."""
    schema = msgspec.json.schema_components([Written])[1][Written.__name__]
    properties = {name: schema["properties"][name] for name in schema["required"]}
    return {"title": "Post", "type": "object", "properties": properties, "required": ["id", "text"]}
