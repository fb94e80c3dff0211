"""The rows that the page of a scored file lists. They take bounded memory however long the file is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

from selfverify.report import conversation
from selfverify.report.shown_values import as_json, shortened

if TYPE_CHECKING:
    from selfverify.scoring.pass_rates import ScoredRow, ScoreSummary
    from selfverify.scoring.verdicts import Verdict

ROWS, CHARACTERS = 5000, 8_000_000  # for each outcome
ROWS_OF_A_REASON = 5  # are kept past those limits, so that a reason which first shows late still has examples
REASONS = 200

Reason = tuple[str, str]  # a rule, and a sentence of it or the cause of an error


class ListedRows:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()  # of the rows that are kept, by outcome
        self.nothing_to_test = 0
        self._characters: Counter[str] = Counter()
        self._by_reason: Counter[Reason] = Counter()
        self._rows: list[tuple[dict[str, Any], list[Reason]]] = []

    def add(self, scored: ScoredRow) -> None:
        outcome, reasons = scored.overall.outcome, [*scored.reasons, *scored.errors]
        has_room = self.counts[outcome] < ROWS and self._characters[outcome] < CHARACTERS
        if not has_room and not any(map(self._is_rare, reasons)):
            return
        marked = {clause.turn for clause in scored.unmet if clause.turn is not None}
        row = {
            "key": str(scored.record.line),
            "outcome": outcome,
            "untested": scored.overall.nothing_to_test,
            "fields": [_field(name, value, marked) for name, value in (scored.record.data or {}).items()],
            "error": scored.overall.error,
            "verdicts": [_verdict(name, verdict) for name, verdict in scored.leaves.items()],
        }
        if self._rows and self._rows[-1][0]["key"].partition("~")[0] == row["key"]:  # several on one line
            row["key"] = f"{scored.record.line}~{len(self._rows) + 1}"
        self._rows.append((row, reasons))
        self._by_reason.update(reasons)
        self.counts[outcome] += 1
        self.nothing_to_test += scored.overall.nothing_to_test
        self._characters[outcome] += len(as_json(row))

    def _is_rare(self, reason: Reason) -> bool:
        is_known = reason in self._by_reason or len(self._by_reason) < REASONS
        return is_known and self._by_reason[reason] < ROWS_OF_A_REASON

    def entries(self, summary: ScoreSummary) -> list[dict[str, Any]]:
        """Each with the numbers of its reasons in the summary, which puts the rarest together as its last resort."""
        listed = enumerate((*summary.reasons, *summary.error_causes), 1)
        numbers = {(reason.constraint, reason.sentence): at for at, reason in listed}

        def number(reason: Reason) -> int | None:
            return numbers.get(reason) or numbers.get((reason[0], "(other reasons)"))

        return [row | {"reasons": list(map(number, reasons))} for row, reasons in self._rows]


def _field(name: str, value: Any, marked: Collection[int]) -> Mapping[str, Any]:
    """Text stands as it is, a conversation as its turns, and any other value as JSON."""
    if turns := conversation.turns_of(value, marked):
        return {
            "name": name,
            "turns": [turn._replace(text=shortened(turn.text)) for turn in turns],
            "excerpt": [part if isinstance(part, str) else part.number for part in conversation.excerpt(turns)],
        }
    return {"name": name, "text": shortened(value if isinstance(value, str) else as_json(value))}


def _verdict(name: str, verdict: Verdict) -> dict[str, Any]:
    return {
        "rule": name,
        "outcome": verdict.outcome,
        "error": verdict.error,
        "value": None if isinstance(verdict.value, bool | None) else shortened(as_json(verdict.value)),
        "clauses": [(clause.sentence, clause.met, clause.particulars) for clause in verdict.clauses],
    }
