"""The page of a probe."""

from __future__ import annotations

from typing import TYPE_CHECKING

from selfverify.report import probe
from selfverify.report.html import render

if TYPE_CHECKING:
    from selfverify.review.probe.findings import ProbeResult


def findings(result: ProbeResult) -> str:
    return render("probe.html.j2", result=result, words=probe)
