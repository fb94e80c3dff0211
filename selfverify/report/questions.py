"""One question of an eval run as the data that the page's script draws."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from selfverify.report.answers import implied, place, source, stated

if TYPE_CHECKING:
    from selfverify.evaluation.metrics import Row
    from selfverify.qaap.cases import Case
    from selfverify.qaap.results import Result, Sourced

EXCERPT = 60  # characters on each side of the answer, for a fact that has no quote

Span = tuple[float | None, float | None]  # in years; None is an open side


def question(rows: Sequence[Row]) -> dict[str, Any]:
    """From one record's rows, the first method's first."""
    main, result = rows[0], rows[0].result
    drawn = next((row for row in rows if row.method == "pipeline"), main)
    return {
        "id": f"line {result.line}" if result.id is None else str(result.id),
        "text": main.question or _untitled(main.case),
        "gold": None if main.gold is None else " | ".join(main.gold),
        "answer": _spelt(result.answer),
        "status": result.status,
        "stage": main.lost_at or "right",
        "types": main.types,
        "error": result.error,
        "others": [(row.method, row.result.error or _spelt(row.result.answer), row.em) for row in rows[1:]],
        "lanes": _lanes(drawn.case, drawn.result) if drawn.case and drawn.case.query else [],
    }


def _spelt(value: Any) -> str | None:
    return None if value is None else str(value)


def _untitled(case: Case | None) -> str:
    if case and case.query:
        return ", ".join(str(case.query[side]) for side in ("subject", "relation", "object") if case.query.get(side))
    return json.dumps(case.args, ensure_ascii=False) if case and case.args is not None else "(no question)"


def _lanes(case: Case, result: Result) -> list[dict[str, Any]]:
    """The query, then the facts in order of time."""
    key = case.answer_key or "object"

    def lane(fact: Sourced, state: str, verdict: str) -> dict[str, Any]:
        name = str(fact.fact.get(key) or "")
        return {
            "name": name or "(blank)",
            "state": state,
            "verdict": verdict,
            "stated": stated(fact.fact),
            "span": _span(fact.fact),
            "quote": f"“{fact.quote}”" if fact.quote else _excerpt(case, fact.passage, name),
            "source": source(fact),
        }

    chosen = set(map(_identity, result.evidence))
    facts = [
        lane(
            kept,
            "chosen" if _identity(kept) in chosen else "kept",
            "; ".join(
                filter(
                    None, [f"score {kept.score:.3g}", kept.note, f"implied {implied(kept)}" if kept.implied else None]
                )
            ),
        )
        for kept in result.candidates
    ] + [lane(gone, "dropped", f"failed {gone.condition}") for gone in result.dropped]
    facts.sort(key=lambda fact: (not fact["span"], next(filter(None, fact["span"] or ()), 0)))
    anchors = [_span(gone.fact) for gone in result.dropped if gone.condition == "is_the_anchor"]
    asked = {
        "name": " + ".join(case.constraint),
        "state": "asked",
        "stated": stated(case.query or {}),
        "span": _span(case.query) or min(filter(None, anchors), key=lambda span: span[0] or span[1] or 0, default=None),
    }
    match (case.meta or {}).get("events"):
        case [{"quote": str(quote), "meta": dict() | None as meta}, *_]:
            asked |= {"quote": f"“{quote}”", "source": place(meta, "a passage")}
    return [asked, *facts]


def _identity(fact: Sourced) -> str:
    return json.dumps([fact.passage, fact.fact], default=str)


def _excerpt(case: Case, passage: int, answer: str) -> str:
    text = "".join(found.text for found in (case.passages or ())[passage : passage + 1])
    if not answer.strip() or not (found := re.search(re.escape(answer.strip()), text, re.IGNORECASE)):
        return ""
    start, end = max(0, found.start() - EXCERPT), found.end() + EXCERPT
    return f"No quote. In the passage: {'…' * (start > 0)}{text[start:end]}{'…' * (end < len(text))}"


def _span(value: Any) -> Span | None:
    """The first dated period inside a query or a fact."""
    if not isinstance(value, dict):
        return None
    span = _year(value.get("start"), end=False), _year(value.get("end"), end=True)
    return span if any(span) else next(filter(None, map(_span, value.values())), None)


def _year(written: Any, *, end: bool) -> float | None:
    """Near enough to draw: every month has 31 days."""
    if not (found := re.fullmatch(r"\s*(\d{1,4})(?:-(\d\d?)(?:-(\d\d?))?)?\s*", str(written))):
        return None
    year, *rest = (int(part) for part in found.groups() if part)
    units = (1, 1 / 12, 1 / 372)[: 1 + len(rest)]
    return round(year + sum((part - 1) * unit for part, unit in zip(rest, units[1:], strict=True)) + end * units[-1], 4)
