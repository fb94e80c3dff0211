"""The page of a scored file."""

from __future__ import annotations

from typing import TYPE_CHECKING

from selfverify.report import evidence, scores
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
        listed_untested=rows.nothing_to_test,
        several=len(summary.constraints) > 1,
        sets={rule.part_of for rule in summary.constraints.values()},
        words=scores,
        data={"rows": rows.entries(summary), "read": read, "place": summary.place},
        limits=scored_rows,
        against=evidence.TESTED_AGAINST,
    )
