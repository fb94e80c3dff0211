"""A scored file's summary, for a terminal."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

from selfverify.report.text import table

if TYPE_CHECKING:
    from selfverify.scoring.pass_rates import PassRate, Reason, ScoreSummary

SHOWN_REASONS = 5
_SENTENCE_CHARACTERS = 400


def percent(share: float) -> str:
    """Never rounds up to all, or down to none."""
    shown = f"{share:.1%}"
    return ">99.9%" if shown == "100.0%" and share < 1 else "<0.1%" if shown == "0.0%" and share > 0 else shown


def summary(scored: ScoreSummary) -> str:
    errors = f"{scored.errors:,} error{'s' * (scored.errors != 1)}"
    parts = [
        f"{scored.passed:,} of {scored.n:,} passed: {percent(scored.pass_rate)} (95% interval {_interval(scored)})\n"
        f"{scored.failed:,} failed, {errors}; mean score {_mean(scored)}"
    ]
    several = len(scored.constraints) > 1
    if several:
        rows = [
            (name, rate.passed, rate.failed, rate.errors, percent(rate.pass_rate), _interval(rate))
            for name, rate in scored.constraints.items()
        ]
        parts.append(table([("constraint", "passed", "failed", "errors", "pass rate", "interval"), *rows]))
    if shown := scored.reasons[:SHOWN_REASONS]:
        width = len(f"{shown[0].count:,}")
        lines = ["Commonest reasons:", *(_reason(reason, width, several) for reason in shown)]
        if more := len(scored.reasons) - len(shown):
            lines.append(f"  and {more} more; --json lists them")
        parts.append("\n".join(lines))
    return "\n\n".join(parts)


def _interval(rate: PassRate) -> str:
    return " to ".join(map(percent, rate.interval))


def _mean(rate: PassRate) -> str:
    return f"{min(rate.mean_score, 0.999) if rate.mean_score < 1 else 1:.3f}"


def _reason(reason: Reason, width: int, named: bool) -> str:
    sentence = textwrap.shorten(reason.sentence, _SENTENCE_CHARACTERS, placeholder=" ...")
    example = reason.examples[0]
    where = " ".join(f"line {example.line}{example.detail and ':'} {example.detail}".split())
    return f"  {reason.count:>{width},}  {f'{reason.constraint}: ' * named}{sentence}\n  {'':>{width}}  e.g. {where}"
