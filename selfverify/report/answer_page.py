"""The page of an evaluation run."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from selfverify.report.html import render
from selfverify.report.questions import PART, IsRight, Questions

if TYPE_CHECKING:
    from selfverify.evaluation.metrics import EvalRow, Summary


def evaluation(summary: Summary, rows: Iterable[EvalRow], is_right: IsRight) -> str:
    return render(
        "evaluation.html.j2",
        scripts=("list.js", "timeline.js", "questions.js"),
        summary=summary,
        questions=Questions(rows, 1 + len(summary.baselines), is_right),
        part=PART,
    )
