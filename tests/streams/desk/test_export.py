import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimstream.streams.desk.export import HEADER, csv_lines
from claimstream.streams.desk.listing import listing
from claimstream.streams.files.tables import read_verdicts
from claimstream.streams.records import Verdict
from tests.streams.desk.samples import claim


def exported(text):
    lines = csv_lines([listing(claim("a", text, statement=text), Verdict("a", "false", text, text), 0)])
    (row,) = csv.DictReader(io.StringIO(HEADER[1:] + "".join(lines), newline=""))
    assert row["text"] == row["statement"] == row["by"] == row["note"]
    return row["text"]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@ana look", "  =1", "\t1", "\r1", "\n=1", "＝1"])
def test_a_formula_is_made_text(text):
    assert exported(text) == "'" + text


@given(st.text())
def test_other_text_comes_back_unchanged(text):
    assert exported("a" + text) == "a" + text


def test_an_export_serves_as_a_verdicts_file(tmp_path):
    verdict = Verdict(
        "c00000000000000ff", "false", "Zoë", 'Called; "no", they said', "2031-03-04T12:00:00Z", "Words", "7"
    )
    lines = csv_lines([listing(claim("c00000000000000aa"), None, 0), listing(claim(verdict.claim_id), verdict, 0)])
    (tmp_path / "claims.csv").write_bytes((HEADER + "".join(lines)).encode())
    assert read_verdicts(tmp_path / "claims.csv") == [verdict]
