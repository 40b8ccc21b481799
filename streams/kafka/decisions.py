"""Reading what people have decided: the topics of verdicts and of corrections."""

import msgspec

from claimstream.models.claims.ids import claim_key
from claimstream.streams.engine.corrections import check_correction
from claimstream.streams.kafka import metrics
from claimstream.streams.kafka.fetches import Fetch, Record
from claimstream.streams.kafka.parcels import GivenCorrection, GivenVerdict
from claimstream.streams.kafka.reading import Refusal
from claimstream.streams.records import SCHEMA, Correction, Verdict

MOST_BYTES = {"verdicts": 16_384, "corrections": 262_144}


def read_decisions(fetch: Fetch, origin: int) -> tuple[list[GivenVerdict | GivenCorrection], list[Refusal]]:
    topic, given, refusals = fetch.place.topic, list[GivenVerdict | GivenCorrection](), []
    for record in fetch.records:
        try:
            if len(record.value or b"") > MOST_BYTES[topic]:
                raise ValueError(f"it is over the limit of {MOST_BYTES[topic]} bytes")
            if topic == "verdicts":
                given.append(GivenVerdict(origin, record.offset, _verdict(record)))
            else:
                given.append(GivenCorrection(_correction(record)))
        except (ValueError, RecursionError) as error:
            refusals.append(Refusal(record, f"not a {topic.removesuffix('s')}: {error}"))
    counted = metrics.VERDICTS if topic == "verdicts" else metrics.CORRECTIONS
    counted.add(len(given), "accepted")
    counted.add(len(refusals), "rejected")
    return given, refusals


def _check_schema(schema: int) -> None:
    if schema > SCHEMA:
        raise ValueError(f"its schema is {schema}, and this release reads {SCHEMA}")


def _verdict(record: Record) -> Verdict:
    if record.value is None:
        verdict = Verdict((record.key or b"").decode(), "withdrawn")
    else:
        verdict = msgspec.json.decode(record.value, type=Verdict)
    _check_schema(verdict.schema)
    if claim_key(verdict.claim_id) is None:
        raise ValueError("its claim_id is not the id of a claim")
    if "\0" in f"{verdict.text}{verdict.post_id}":
        raise ValueError("it holds a NUL")
    return verdict


def _correction(record: Record) -> Correction:
    correction = msgspec.json.decode(record.value or b"", type=Correction)
    _check_schema(correction.schema)
    check_correction(correction)
    return correction
