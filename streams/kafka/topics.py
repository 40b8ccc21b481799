"""The topics, and how each is configured."""

import asyncio
import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from aiokafka import errors
from aiokafka.admin import NewTopic
from aiokafka.admin.config_resource import ConfigResource

from claimstream.models.errors import InputError
from claimstream.streams.kafka.clients import BrokerUnreachable, admin_client, is_passing
from claimstream.streams.kafka.settings import DEFAULT_PARTITIONS, KafkaSettings

log = logging.getLogger(__name__)

REPLICAS = 3
# Kafka compacts only closed segments. These close them early, and bound how long a replaced or deleted record stays.
# 50 MiB is the least that Confluent Cloud allows.
_PROMPT = {"max.compaction.lag.ms": 12 * 3_600_000, "segment.bytes": 50 << 20}
_COMPACTED = {"cleanup.policy": "compact,delete", **_PROMPT}
_KEPT = {"cleanup.policy": "compact", "retention.ms": -1, **_PROMPT}
# A tombstone stays, or a worker's `--fact-checks` would bring back what was retracted.
_RETRACTABLE = {**_KEPT, "delete.retention.ms": 100 * 365 * 86_400_000}
_CHANGELOG = {
    "cleanup.policy": "compact",
    "retention.ms": -1,
    "min.cleanable.dirty.ratio": 0.2,  # recovery reads a changelog whole
    "delete.retention.ms": 3_600_000,
    **_PROMPT,
}
_ESSENTIAL = {"cleanup.policy", "retention.ms"}  # MSK Serverless allows none of the other settings
OUTPUTS = ("scores", "assignments", "posts", "claims", "stories", "sources", "alerts")
_SET_ON_TOPIC = 1  # the source of a setting, in a DescribeConfigs response


@dataclass(frozen=True)
class Topic:
    """`config` overrides the defaults, which are to delete records after the `retention` setting."""

    purpose: str
    config: Mapping[str, object] = field(default_factory=dict)
    partitions: int | None = None
    internal: bool = False

    @property
    def holds_state(self) -> bool:
        """Whether its partitions are those that the agents' state is divided by."""
        return self.internal and self.partitions is None


TOPICS = {
    "tweets": Topic("Posts and deletes, in any supported format"),
    "verdicts": Topic("People's verdicts on claims", {"retention.ms": -1}, partitions=1),
    "corrections": Topic("People's corrections of roles, claims and stories", {"retention.ms": -1}, partitions=1),
    "fact-checks": Topic("Published fact-checks, as ClaimReview; a tombstone retracts one", _RETRACTABLE, partitions=1),
    "scores": Topic("Each post's credibility"),
    "assignments": Topic("Each post's claim, in each of its themes"),
    "posts": Topic("Each accepted post; a delete is a tombstone", _COMPACTED),
    "claims": Topic("Each claim's latest revision", _COMPACTED),
    "stories": Topic("Each story's latest revision", _COMPACTED),
    "sources": Topic("Each source's latest record", _COMPACTED),
    "alerts": Topic("Surges, disputes, reversals and known falsehoods", _COMPACTED, partitions=1),
    "takedowns": Topic("Accounts whose posts are all withdrawn", {"retention.ms": -1}, partitions=1),
    "outcomes": Topic("What came of each correction", {"retention.ms": -1}, partitions=1),
    "judged": Topic("The words of each verdict in force, as ClaimReview", _KEPT, partitions=1),
    "rejected": Topic("Messages that could not be read, with the cause in headers", partitions=1),
    "home": Topic("Its first record names the platform whose ids are bare", {"retention.ms": -1}, 1, internal=True),
    "by-theme": Topic("Posts, scores, decisions and answers on their way to the claims agent", internal=True),
    "by-author": Topic("Posts on their way to the credibility agent", internal=True),
    "questions": Topic("What the claims agent asks the reader", {"retention.ms": 3_600_000}, internal=True),
    "by-theme-changelog": Topic("The claims agent's checkpoints", _CHANGELOG, internal=True),
    "by-author-changelog": Topic("The credibility agent's checkpoints", _CHANGELOG, internal=True),
    "offsets": Topic("A copy of the group's offsets, for when Kafka expires them", _CHANGELOG, 1, internal=True),
}


class Config(NamedTuple):
    """A topic's settings: all that apply, and those among them that are its own and not the brokers'."""

    effective: dict[str, str]
    own: dict[str, str]


async def ensure_topics(settings: KafkaSettings, names: Iterable[str] = TOPICS) -> dict[str, int]:
    """Create those of the named topics that are missing. Returns the number of partitions of each.

    Raises BrokerUnreachable, or InputError if one is missing and may not be created.
    """
    names = list(names)
    try:
        async with admin_client(settings) as admin:
            async with asyncio.timeout(60):
                while len(counts := await _partition_counts(admin, settings, names)) < len(names):
                    await _create(admin, settings, [name for name in names if name not in counts], counts)
                    await asyncio.sleep(0.05)
    except (errors.KafkaError, TimeoutError) as error:
        if not is_passing(error):
            raise
        raise BrokerUnreachable(f"Kafka at {settings.broker} stopped answering: {error!r}") from None
    _check_internal(settings, counts)
    return counts


async def read_configs(admin: Any, settings: KafkaSettings, names: Iterable[str]) -> dict[str, Config]:
    """The configuration of each named topic that this user may describe. Raises KafkaError."""
    short = {settings.topic(name): name for name in names}
    (reply,) = await admin.describe_configs([ConfigResource("topic", topic) for topic in short])
    configs = {}
    for code, _, _, topic, entries in reply.resources:
        if code == 0:
            own = {key: value for key, value, _, source, *_ in entries if source == _SET_ON_TOPIC}
            configs[short[topic]] = Config({key: value for key, value, *_ in entries if value is not None}, own)
        elif errors.for_code(code).retriable:
            raise errors.for_code(code)(topic)
    return configs


async def longest_retention_ms(admin: Any, settings: KafkaSettings) -> int | None:
    """The longest that any output keeps a record, or None for ever. Raises KafkaError.

    Kafka removes whole segments, so that is the retention and the time for which a segment stays open. On a compacted
    topic that holds only because of `streams.kafka.upkeep.enforce_retention`.
    """
    configs, kept = await read_configs(admin, settings, OUTPUTS), []
    for name in OUTPUTS:
        config = configs[name].effective if name in configs else {}
        policy, retention_ms = config.get("cleanup.policy", "delete"), config.get("retention.ms", settings.retention_ms)
        if int(retention_ms) < 0 or "delete" not in policy:
            return None
        closing = ("segment.ms", "max.compaction.lag.ms") if "compact" in policy else ("segment.ms",)
        kept.append(int(retention_ms) + min((int(config[key]) for key in closing if key in config), default=0))
    return max(kept)


async def _partition_counts(admin: Any, settings: KafkaSettings, names: list[str]) -> dict[str, int]:
    # Asking for a topic by name would let the broker create it, with the wrong configuration.
    found = {topic["topic"]: len(topic["partitions"]) for topic in await admin.describe_topics()}
    return {name: count for name in names if (count := found.get(settings.topic(name)))}


async def _create(admin: Any, settings: KafkaSettings, missing: list[str], counts: dict[str, int]) -> None:
    if not settings.create_topics:
        raise InputError(f"these topics are missing: {', '.join(map(settings.topic, missing))}")
    _check_internal(settings, counts)
    existing = next((count for name, count in counts.items() if TOPICS[name].holds_state), None)
    partitions = settings.partitions or existing or DEFAULT_PARTITIONS
    replicas = settings.replication or await _most_replicas(admin, settings.topic(missing[0]))
    if replicas is None:
        return
    defaults = {
        "cleanup.policy": "delete",
        "retention.ms": settings.retention_ms,
        "min.insync.replicas": 2 if replicas >= 3 else 1,
    }
    pending = {
        settings.topic(name): NewTopic(
            settings.topic(name),
            TOPICS[name].partitions or partitions,
            replicas,
            topic_configs={key: str(value) for key, value in {**defaults, **TOPICS[name].config}.items()},
        )
        for name in missing
    }
    while pending:
        for topic, code, message in (await admin.create_topics(list(pending.values()))).topic_errors:
            error, config = errors.for_code(code), pending[topic].topic_configs
            optional = config.keys() - _ESSENTIAL
            if error in (errors.NoError, errors.TopicAlreadyExistsError):
                del pending[topic]
            elif error in (errors.PolicyViolationError, errors.InvalidConfigurationError) and optional:
                refused = sorted({key for key in optional if key in (message or "")} or optional)
                log.warning(
                    "Kafka will not make %s with %s, so it goes without: %s", topic, ", ".join(refused), message
                )
                pending[topic].topic_configs = {key: value for key, value in config.items() if key not in refused}
            elif error.retriable:
                raise error(message)
            else:
                raise InputError(f"{topic} is missing, and Kafka would not create it: {message or error.message}")


async def count_brokers(admin: Any) -> int:
    """Those that are up, and those that are down but hold a replica that we can see."""
    held = (partition["replicas"] for topic in await admin.describe_topics() for partition in topic["partitions"])
    return len({broker["node_id"] for broker in (await admin.describe_cluster())["brokers"]}.union(*held))


async def _most_replicas(admin: Any, topic: str) -> int | None:
    """None if it exists by now. Only the controller knows of every broker that is down, so it is asked."""
    brokers = await count_brokers(admin)
    for replicas in range(REPLICAS, 1, -1):
        reply = await admin.create_topics([NewTopic(topic, 1, replicas)], validate_only=True)
        if reply.topic_errors[0][1] == errors.TopicAlreadyExistsError.errno:
            return None
        if reply.topic_errors[0][1] != errors.InvalidReplicationFactorError.errno:
            return replicas
        if replicas <= brokers:
            raise BrokerUnreachable(
                f"{topic} needs {replicas} replicas, and a broker is down: wait, or set replication"
            )
    return 1


def _check_internal(settings: KafkaSettings, counts: dict[str, int]) -> None:
    """State is kept by partition, so the internal topics must agree, with each other and with the setting."""
    internal = {settings.topic(name): count for name, count in counts.items() if TOPICS[name].holds_state}
    if len(set(internal.values())) > 1:
        listed = ", ".join(f"{topic} has {count}" for topic, count in internal.items())
        raise InputError(f"the internal topics must have the same number of partitions, but {listed}")
    for topic, count in internal.items():
        if settings.partitions not in (None, count):
            raise InputError(
                f"partitions is {settings.partitions}, but {topic} has {count} and state cannot be repartitioned: "
                "leave the setting out, or start afresh under another prefix"
            )
