"""The rows that the page of a scored file lists. They take bounded memory however long the file is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from selfverify.report.shown_values import as_json, shortened, shown_fields

if TYPE_CHECKING:
    from selfverify.records.files import Record
    from selfverify.scoring.pass_rates import ScoreSummary
    from selfverify.scoring.verdicts import Verdict

ROWS, CHARACTERS = 5000, 8_000_000  # for each of passed, failed and error
ROWS_OF_A_REASON = 5  # are kept past those limits, so that a reason which first shows late still has examples
REASONS = 200

Reason = tuple[str, str]  # a constraint, and a sentence of it


class ListedRows:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()  # of the rows that are kept, by outcome
        self._characters: Counter[str] = Counter()
        self._by_reason: Counter[Reason] = Counter()
        self._rows: list[tuple[dict[str, Any], list[Reason]]] = []

    def add(self, record: Record, overall: Verdict, by_rule: Mapping[str, Verdict]) -> None:
        outcome = "passed" if overall.passed else "error" if overall.error else "failed"
        reasons = list({(name, c.sentence): None for name, own in by_rule.items() for c in own.clauses if not c.met})
        has_room = self.counts[outcome] < ROWS and self._characters[outcome] < CHARACTERS
        if not has_room and not any(map(self._is_rare, reasons)):
            return
        row = {
            "key": str(record.line),
            "outcome": outcome,
            "fields": shown_fields(record.data or {}),
            "error": overall.error,
            "verdicts": [_verdict(name, verdict) for name, verdict in by_rule.items()],
        }
        if self._rows and self._rows[-1][0]["key"].partition("~")[0] == row["key"]:  # an array on one line
            row["key"] = f"{record.line}~{len(self._rows) + 1}"
        self._rows.append((row, reasons))
        self._by_reason.update(reasons)
        self.counts[outcome] += 1
        self._characters[outcome] += len(as_json(row))

    def _is_rare(self, reason: Reason) -> bool:
        is_known = reason in self._by_reason or len(self._by_reason) < REASONS
        return is_known and self._by_reason[reason] < ROWS_OF_A_REASON

    def entries(self, summary: ScoreSummary) -> list[dict[str, Any]]:
        """Each with the numbers of its reasons in the summary, which puts the rarest together as its last resort."""
        numbers = {(reason.constraint, reason.sentence): at for at, reason in enumerate(summary.reasons, 1)}

        def number(reason: Reason) -> int | None:
            return numbers.get(reason) or numbers.get((reason[0], "(other reasons)"))

        return [row | {"reasons": list(map(number, reasons))} for row, reasons in self._rows]


def _verdict(name: str, verdict: Verdict) -> dict[str, Any]:
    return {
        "rule": name,
        "outcome": "passed" if verdict.passed else "error" if verdict.error else "failed",
        "value": None if isinstance(verdict.value, bool | None) else shortened(as_json(verdict.value)),
        "clauses": [(clause.sentence, clause.met, clause.detail) for clause in verdict.clauses],
    }
