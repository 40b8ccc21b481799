import base64
import json
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from claimstream.models.simulation import Scenario, simulate
from claimstream.streams.commands.cli import COMMANDS, main
from claimstream.streams.demo.simulated import tweet_json


@pytest.fixture(scope="module")
def lines():
    return [tweet_json(item).strip() for item in simulate(Scenario(posts=1500, seed=3))]


def run(folder, lines, *flags):
    (folder / "in.jsonl").write_bytes(b"\n".join(lines))
    assert main(["run", str(folder / "in.jsonl"), "--out", str(folder / "out"), *flags]) == 0
    return {path.stem: list(map(json.loads, path.read_bytes().splitlines())) for path in folder.glob("out/*.jsonl")}


def test_every_post_has_one_score_and_one_assignment_in_any_order(tmp_path, lines):
    results = run(tmp_path, lines, "--window", "4h")
    ids = sorted(json.loads(line)["id_str"] for line in lines)
    assert sorted(r["id"] for r in results["scores"]) == sorted(r["id"] for r in results["assignments"]) == ids
    assert sorted(c["claim_id"] for c in results["claims"]) == sorted(
        {a["claim_id"] for a in results["assignments"]} - {None}
    )
    assert all(0 < c["credibility"] < 1 for c in results["claims"] if c["independent_sources"] > 3)
    assert run(tmp_path, random.Random(0).sample(lines, len(lines)), "--window", "4h") == results
    others = {path.name for path in (tmp_path / "out").iterdir() if path.suffix != ".jsonl"}
    assert others == {"report.html", "state.npz"}


def test_deleted_posts_are_left_out_and_bad_lines_are_kept(tmp_path, lines):
    gone = json.loads(lines[0])["id_str"]
    notice = json.dumps({"delete": {"status": {"id_str": gone}}}).encode()
    results = run(tmp_path, [*lines[:20], b'{"id_str": "\xff', notice, lines[5]])
    assert len(results["scores"]) == len(results["assignments"]) == 19
    assert gone not in {record["id"] for record in results["scores"] + results["assignments"]}
    (rejected,) = results["rejected"]
    assert (rejected["line"], base64.b64decode(rejected["base64"]).strip()) == (21, b'{"id_str": "\xff')


def test_a_delete_keeps_the_claims_id_and_removes_its_text(tmp_path):
    text = "The reservoir dam has burst"
    first = {"id_str": "1", "text": text, "created_at": "Wed Oct 22 14:00:00 +0000 2014"}
    posts = [first, first | {"id_str": "2", "text": f"RT @a: {text}", "retweeted_status": first}]
    (before,) = run(tmp_path, [json.dumps(post).encode() for post in posts])["claims"]
    posts.append({"delete": {"status": {"id_str": "1"}}})
    (after,) = run(tmp_path, [json.dumps(post).encode() for post in posts])["claims"]
    assert (after["claim_id"], after["posts"]) == (before["claim_id"], 1)
    assert not any(text.encode() in path.read_bytes() for path in (tmp_path / "out").iterdir())


def test_verdicts_from_one_run_apply_to_the_next(tmp_path, lines, capsys):
    top = max(run(tmp_path, lines)["claims"], key=lambda claim: claim["posts"])["claim_id"]
    (tmp_path / "verdicts.csv").write_text(f"claim_id,verdict\n{top},false\nnonsense,true\n")
    claims = run(tmp_path, lines, "--verdicts", str(tmp_path / "verdicts.csv"))["claims"]
    assert [(c["status"], c["truth"]) for c in claims if c["claim_id"] == top] == [("refuted", 0)]
    assert "1 of the verdicts name no claim of this run, such as 'nonsense'" in capsys.readouterr().err


def test_missing_models_and_a_trusted_source_that_never_posted_each_get_one_plain_line(tmp_path, lines):
    (tmp_path / "in.jsonl").write_bytes(b"\n".join(lines[:50]))
    flags = ["--out", tmp_path / "out", "--reading", "on", "--reader-models", tmp_path, "--trusted", "@nobody"]
    line = [sys.executable, "-P", "-m", "claimstream", "run", tmp_path / "in.jsonl", *flags]
    said = subprocess.run(line, capture_output=True, text=True, check=True).stderr.splitlines()
    models, trusted, _, found = (line for line in said if not line.startswith("Compiling"))
    assert models.startswith("Going on as with --reading off")
    assert trusted == "No post came from these trusted sources: @nobody."
    assert re.match(r"Found (\d+) claims in \1 stories", found)


def test_a_failed_run_says_why_in_one_line_and_keeps_earlier_results(tmp_path, lines, capsys):
    run(tmp_path, lines[:20])
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    capsys.readouterr()
    assert main(["run", str(tmp_path / "missing.jsonl"), "--out", str(tmp_path / "out")]) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert "missing.jsonl" in message
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


@pytest.mark.parametrize("command", COMMANDS)
def test_help_loads_no_heavy_library_and_ignores_a_users_own_models_file(command, tmp_path):
    (tmp_path / "claimstream.models.py").write_text("raise SystemExit('the wrong models')")
    script = Path(sys.executable).with_name("claimstream")
    line = [sys.executable, "-X", "importtime", script, command, "--help"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.startswith(f"usage: claimstream {command}")
    assert not {"numba", "faust", "sklearn", "gensim"} & set(done.stderr.split())
