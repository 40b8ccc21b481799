import json
import re

import pytest
from msgspec.structs import replace

from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.files.posts import PostFiles
from claimstream.streams.records import Story, Verdict
from claimstream.streams.results import folder
from tests.streams.desk.samples import alert, claim


def write(monkeypatch, out, records, verdicts=()):
    monkeypatch.setattr(folder, "outputs", lambda *_, **__: records)
    return folder.write_results(PostFiles([]), AnalysisSettings(), verdicts, out)


def test_the_report_and_the_totals_go_by_the_last_record_of_each_key(monkeypatch, tmp_path):
    first, second = (replace(alert(key), text="Since deleted") for key in "ab")
    records = [
        ("claims", [("a", claim("a")), *((key, claim(key, merged_into="a")) for key in "bcd")]),
        ("alerts", [(first.alert_id, first), (second.alert_id, second)]),
        ("alerts", [(first.alert_id, replace(first, text="Another post")), (second.alert_id, None)]),
        ("claims", [("b", claim("b", revision=2)), ("c", None)]),
        (
            "stories",
            [(key, Story(key, "flood", 1, "", [], 1, None, None, into)) for key, into in (("s", None), ("t", "s"))],
        ),
    ]
    totals = write(monkeypatch, tmp_path, records, [Verdict("d", "true"), Verdict("E", "true")])
    assert (totals.claims, totals.stories, totals.unmatched_verdicts) == (2, 1, ["E"])
    snapshot = json.loads(re.search(r'json">(.*?)</script>', (tmp_path / "report.html").read_text())[1])
    assert ([one["text"] for one in snapshot["alerts"]], snapshot["totals"]["alerts"]) == (["Another post"], 1)
    assert not any("Since deleted" in path.read_text() for path in tmp_path.iterdir())


@pytest.mark.parametrize("failure", [KeyboardInterrupt, MemoryError])
def test_a_run_that_fails_at_its_report_replaces_nothing(monkeypatch, tmp_path, failure):
    def fail(*_):
        raise failure

    write(monkeypatch, tmp_path, [("claims", [("a", claim("a"))])])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.setattr(folder, "build_report", fail)
    with pytest.raises(failure):
        write(monkeypatch, tmp_path, [("claims", [("b", claim("b"))])])
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
