"""The page of a scored file."""

from __future__ import annotations

from typing import TYPE_CHECKING

from selfverify.report import evidence
from selfverify.report import score_rows as scored_rows
from selfverify.report.html import render

if TYPE_CHECKING:
    from selfverify.scoring.pass_rates import ScoreSummary


def score(summary: ScoreSummary, rows: scored_rows.ListedRows) -> str:
    read = [column for rule in summary.constraints.values() for column in rule.columns.values()]
    return render(
        "score.html.j2",
        scripts=("list.js", "rows.js"),
        summary=summary,
        listed=rows.counts,
        data={"rows": rows.entries(summary), "read": read},
        limits=scored_rows,
        against=evidence.TESTED_AGAINST,
    )
