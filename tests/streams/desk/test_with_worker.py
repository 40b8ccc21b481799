import json
import sys

from claimstream.streams.broker.tether import Tethered
from tests.streams.desk.samples import NOON

STORIES = {
    "dam": "the upper Tern dam has burst its concrete wall",
    "zoo": "three lions escaped from the city zoo enclosure",
}
OPENINGS = ["Hearing", "Right now", "My cousin says", "Terrible news,", "Everyone listen,", "Just learned"]


def test_a_verdict_a_correction_and_a_delete_go_through_a_worker_and_back(start_desk, tmp_path):
    desk = start_desk()
    kafka = desk.topics.settings
    command = [sys.executable, "-m", "claimstream", "worker", "--broker", kafka.broker, "--prefix", kafka.prefix]
    worker = Tethered([*command, "--partitions", "1", "--web-port", "0"], tmp_path / "worker.log")
    try:
        desk.topics.create("tweets")
        posts = [
            {"id": f"{name}{n}", "author_id": f"a{n}", "created_at": NOON, "text": f"{opening} {story}"}
            for name, story in STORIES.items()
            for n, opening in enumerate(OPENINGS)
        ]
        desk.topics.send(*(("tweets", "one key", json.dumps(post)) for post in posts))
        desk.wait("claims?chatter=true", lambda page: [claim["posts"] for claim in page["claims"]] == [6, 6])
        dam, zoo = (desk.get(f"claims?chatter=true&q={name}")["claims"][0] for name in STORIES)

        assert desk.request("/api/verdicts", {"claim_id": dam["claim_id"], "verdict": "false"})[0] == 201

        desk.wait(f"claim?id={zoo['claim_id']}", lambda page: page["claim"]["truth"] < zoo["truth"] - 0.02)
        desk.wait(f"claim?id={dam['claim_id']}", lambda page: page["verdicts"] and not page["claim"]["pending"])
        assert desk.get(f"claim?id={dam['claim_id']}")["claim"]["status"] == "refuted"

        asked = {"action": "set_role", "claim_id": zoo["claim_id"], "post_ids": ["zoo5"], "role": "denies"}
        assert desk.request("/api/corrections", asked)[0] == 201
        desk.wait("corrections", lambda page: (page["corrections"][0]["outcome"] or {}).get("applied"))
        desk.wait(f"posts?claim={zoo['claim_id']}&role=denies", lambda page: page["total"] == 1)

        judged = desk.get("verdicts")["verdicts"][0]
        assert "dam" in judged["text"]
        desk.topics.send(("tweets", "one key", json.dumps({"type": "delete", "id": judged["post_id"]})))
        desk.wait("verdicts", lambda page: page["verdicts"][0]["text"] is None)
        desk.wait(f"claim?id={dam['claim_id']}", lambda page: page["claim"]["posts"] == 5)
        assert (desk.get("posts?q=dam")["total"], desk.get("overview")["feed"]["unreadable"]) == (5, 0)
    finally:
        worker.kill()
