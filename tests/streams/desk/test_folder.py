"""`claimstream desk RESULTS_DIR`, with the real engine behind it."""

import csv
import json
import subprocess
import sys

import pytest

from tests.streams.desk.conftest import Desk
from tests.streams.desk.samples import post

STORIES = {"dam": "the upper Tern dam has burst its concrete wall", "zoo": "three lions escaped from the city zoo"}
OPENINGS = ["Hearing", "Right now", "My cousin says", "Terrible news,", "Everyone listen,", "Just learned"]
POSTS = [
    post(f"{name}{n}", f"{opening} {story}", f"a{n}", f"10:0{n}")
    for n, opening in enumerate(OPENINGS)
    for name, story in STORIES.items()
]
REPLIES = {"denies": "codswallop and piffle {}", "comments": "goodness gracious me {}"}
POSTS += [
    post(f"{r}{n}", text.format(n), f"{r}{n}", "11:00", reply_to="dam0")
    for r, text in REPLIES.items()
    for n in range(30)
]


def claimstream(*arguments):
    done = subprocess.run([sys.executable, "-m", "claimstream", *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


class Folder:
    def __init__(self, path):
        self.path, self.posts, self.desk = path, path / "posts.jsonl", None

    def run(self, posts, *flags):
        self.posts.write_text("".join(json.dumps(one) + "\n" for one in posts))
        claimstream("run", self.posts, "--out", self.path / "results", *flags)

    def restart(self):
        if self.desk:
            self.desk.child.kill()
        (self.path / "log").write_text("")
        self.desk = Desk(None, self.path / "log", [str(self.path / "results")], {})
        self.desk.wait_for_state("live")
        return self.desk


@pytest.fixture
def folder(tmp_path):
    folder = Folder(tmp_path)
    folder.run(POSTS)
    yield folder
    folder.desk.child.kill()


def found(desk, q):
    return desk.get(f"claims?chatter=true&q={q}")["claims"][0]


def corrected(desk, **fields):
    status, made, _ = desk.request("/api/corrections", {"by": "Ana", **fields})
    assert status == 201, made
    desk.wait(path := f"corrections?id={made['correction_id']}", lambda page: page["corrections"][0]["outcome"])
    assert desk.get(path)["corrections"][0]["outcome"]["applied"]
    return made["correction_id"]


def test_verdicts_and_corrections_take_effect_and_outlast_a_kill_and_new_results(folder):
    desk = folder.restart()
    dam, zoo = found(desk, "dam"), found(desk, "zoo")
    assert desk.get("overview")["totals"]["posts"] == len(POSTS)
    assert desk.request("/api/verdicts", {"claim_id": dam["claim_id"], "verdict": "false", "by": "Ana"})[0] == 201
    desk.wait(f"claim?id={zoo['claim_id']}", lambda page: page["claim"]["truth"] < zoo["truth"] - 0.02)
    corrected(desk, action="reword", claim_id=zoo["claim_id"], statement="Lions are loose")
    moved = corrected(desk, action="move", claim_id=zoo["claim_id"], post_ids=["zoo5"])
    desk.wait(f"claim?id={zoo['claim_id']}", lambda page: page["claim"]["posts"] == 5)

    desk = folder.restart()
    corrected(desk, action="undo", undoes=moved)
    desk.wait(f"claim?id={zoo['claim_id']}", lambda page: page["claim"]["posts"] == 6)
    assert desk.get(f"posts?claim={zoo['claim_id']}")["total"] == 6

    (folder.path / "given.csv").write_text(f"claim_id,verdict,by\n{dam['claim_id']},true,Ben\n")
    folder.run([*POSTS, post("late", "a ferry is adrift off pier nine")], "--verdicts", folder.path / "given.csv")
    desk = folder.restart()
    desk.wait("claims?chatter=true&q=loose", lambda page: page["total"] == 1)
    desk.wait(f"claim?id={dam['claim_id']}", lambda page: not page["claim"]["pending"])
    assert (found(desk, "dam")["status"], desk.get("posts?q=ferry")["total"]) == ("refuted", 1)
    assert [one["by"] for one in desk.get("verdicts")["verdicts"]] == ["Ana", "Ben"]


def test_corrected_roles_train_a_model_and_a_broken_state_hides_nothing(folder):
    (folder.path / "results" / "state.npz").write_bytes(b"damaged")
    desk = folder.restart()
    for role in REPLIES:
        fields = {"action": "set_role", "theme": "default", "post_ids": [f"{role}{n}" for n in range(30)], "role": role}
        assert desk.request("/api/corrections", fields)[0] == 201
    desk.wait("overview", lambda overview: "are kept" in overview["feed"]["detail"])
    (labels := folder.path / "labels.csv").write_bytes(desk.request("/api/labels.csv")[1])
    assert len(list(csv.DictReader(labels.open()))) == 60
    assert "60 labelled replies" in claimstream(
        "train", folder.posts, "--stance-labels", labels, "--out", folder.path / "m"
    )
