"""Which page a path gives, and where it is written."""

import json
import shutil
from pathlib import Path

import pytest

from conftest import ROOT, cli, lines, write
from selfverify import InputError, diff, score, write_report


def test_a_page_is_named_after_its_subject_and_replaces_only_its_own():
    assert cli("report", "time").stdout == "time.report.html\n"
    assert json.loads(cli("report", "count", "--out", "a/b.html", "--json").stdout) == {"report": "a/b.html"}
    shutil.copytree(ROOT / "tests/released/stored/run", "runs/time")
    write("count.report.html", "mine")
    names = [str(write_report(subject)) for subject in ("runs/time", "time", "runs/time", "count")]
    assert names == ["time-2.report.html", "time.report.html", "time-2.report.html", "count-2.report.html"]
    assert write_report("time", "a") == Path("a/report.html")
    for write_over in (
        write_report,
        lambda _, out: score("r.csv", "x", report=out),
        lambda _, out: diff("x", report=out),
    ):
        with pytest.raises(InputError, match="is not a report"):
            write_over("time", "count.report.html")
    assert Path("count.report.html").read_text() == "mine"


@pytest.mark.parametrize("name", ["r.jsonl", "r.csv"])
def test_records_that_were_not_scored_are_named(name):
    with pytest.raises(InputError, match="--report FILE"):
        write_report(write(name, lines({"reply": "Yes."})))


@pytest.mark.parametrize(
    ("file", "complaint"),
    [("x/summary.json.partial", "has not finished"), ("x/summary.json", "not the summary"), ("x/a.txt", "neither")],
)
def test_a_path_with_nothing_to_report_is_named(file, complaint):
    write(file, "{")
    with pytest.raises(InputError, match=complaint):
        write_report("x")
