"""With the reader on, in a busy stream: how soon a trusted source's post, or a known falsehood, gets its status."""

import json
import random
import time
from pathlib import Path

from benchmarks.through_kafka import fresh_service, lines_of, score_delays, send_paced, sent_by_id, spread

_HAPPENINGS = (
    *("A tiger has escaped from the zoo in", "The mayor was arrested for bribery in", "A ferry has capsized near"),
    *("The stadium roof has caved in at", "A chemical tanker exploded outside", "Ballot boxes were stolen in"),
    *("Prisoners have broken out of the jail in", "A vaccine has killed nine children in", "A plane crashed near"),
    *("The central bank has frozen savings in", "Gunmen have seized the courthouse in", "A mine has caved in under"),
)
_WANTED = {"trusted": "likely_true", "known_false": "likely_false"}


def _statement(draw: random.Random) -> str:
    names = ("".join(draw.choice("bdgklmnrstv") + draw.choice("aeiou") for _ in range(3)).title() for _ in range(2))
    return " ".join([draw.choice(_HAPPENINGS), *names])


def latency(broker: str, path: Path, rate: int = 5000, seconds: int = 40) -> dict[str, float]:
    """Each second one post of each kind is slipped in. `missed` counts those that never got their status."""
    lines, draw, probes = list(lines_of(path, rate * seconds)), random.Random(0), {}
    for place in range(rate // 2, len(lines), rate // 2):
        kind, tweet = list(_WANTED)[len(probes) % 2], json.loads(lines[place])
        user = tweet["user"] | ({"id_str": "1", "id": 1, "screen_name": "Authority"} if kind == "trusted" else {})
        probe = {"id_str": str(place), "text": _statement(draw), "created_at": tweet["created_at"], "user": user}
        probes[str(place)], lines[place] = (kind, probe["text"]), json.dumps(probe).encode()
    review = {"@type": "ClaimReview", "reviewRating": {"alternateName": "False"}}
    checks = [(id_, review | {"claimReviewed": text}) for id_, (kind, text) in probes.items() if kind == "known_false"]

    with fresh_service(broker) as service:
        service.configure(["scores", "claims"], {"message.timestamp.type": "LogAppendTime"})
        service.send(({"key": id_, "value": json.dumps(check)} for id_, check in checks), "fact-checks")
        worker = service.start("--trusted", "@Authority", CLAIMSTREAM_READING="on").wait_until_ready()
        worker.wait_for_line("remembered the fact-checks")
        sent = sent_by_id(lines, send_paced(service, lines, rate))
        service.drain()
        time.sleep(20)
        worker.finish()
        assigned = service.latest("assignments")
        claims = {assigned[f"default/{id_}"]["claim_id"]: id_ for id_ in probes}
        delays: dict[str, dict[str, float]] = {kind: {} for kind in _WANTED}
        for message in service.messages("claims"):
            if (id_ := claims.get(message.key().decode())) and (claim := json.loads(message.value() or "null")):
                kind, delay = probes[id_][0], message.timestamp()[1] - sent[id_]
                if claim["status"] == _WANTED[kind] and delay > 0:
                    delays[kind].setdefault(id_, delay)
        figures = spread("score", score_delays(service, sent))
    for kind, found in delays.items():
        figures |= spread(kind, list(found.values()) or [float("nan")])
    return figures | {"probes": len(probes), "missed": len(probes) - sum(map(len, delays.values()))}
