"""`claimstream match` and `claimstream.match`, with the real models."""

import json

import msgspec
import pytest

import claimstream
from claimstream.streams.commands.cli import main

CHECKS = """claim,rating,url,publisher,date
The Alder footbridge has collapsed,False,https://checks.example/bridge,Example Checks,2024-03-01
,False,https://checks.example/blank
The zoo is giving away its penguins,Satire,javascript:alert(1)
"""
POSTS = [
    {"id": 1, "text": "omg the Alder footbridge just came down"},
    {"id": 2, "text": "It is not true that the Alder footbridge has collapsed"},
    {"id": 3, "text": "Soup for lunch again"},
    {"id": 4, "text": "The Alder footbridge has collapsed"},
    {"delete": {"status": {"id_str": "4"}}},
]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.delenv("CLAIMSTREAM_READING")
    monkeypatch.setattr("claimstream.streams.factchecks.loading.cache_folder", tmp_path.joinpath)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "checks.csv").write_text(CHECKS)
    (tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, POSTS)))
    return tmp_path


def test_each_post_gets_its_matches_from_the_command_and_from_python(folder, capsys):
    assert main(["match", "posts.jsonl", "--fact-checks", "checks.csv", "--out", "out"]) == 0
    rows = list(map(json.loads, (folder / "out" / "matches.jsonl").read_text().splitlines()))
    relations = {row["id"]: [match["relation"] for match in row["matches"] if match["linked"]] for row in rows}
    assert relations == {"1": ["same"], "2": ["denies"], "3": []}
    best, other = rows[0]["matches"]
    assert (best["url"], best["ruling"], best["date"]) == ("https://checks.example/bridge", "false", "2024-03-01")
    assert (other["url"], other["rating"], other["ruling"], other["relation"]) == (None, "Satire", "unknown", None)
    said = capsys.readouterr().err
    assert "checks.csv, line 3: it does not say which claim" in said
    assert "Linked 2 of 3 posts" in said

    with pytest.warns(UserWarning, match="line 3"):
        assert msgspec.to_builtins(list(claimstream.match(POSTS, fact_checks=folder / "checks.csv"))) == rows


@pytest.mark.parametrize(
    ("flags", "cause"),
    [([], "give --fact-checks"), (["--fact-checks", "gone.csv"], "gone.csv: No such file")],
)
def test_a_refusal_names_its_cause_and_writes_nothing(folder, capsys, flags, cause):
    assert main(["match", "posts.jsonl", "--out", "out", *flags]) == 1
    assert cause in capsys.readouterr().err
    assert not list(folder.glob("out/*"))
