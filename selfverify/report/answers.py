"""Answers and their scores, as plain text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from selfverify.report.text import table

if TYPE_CHECKING:
    from selfverify.evaluation.metrics import Score, Summary
    from selfverify.qaap.results import Answer, Result, Sourced


def results(found: Sequence[Result]) -> str:
    rows = [(r.line, r.id, r.status, r.error or r.answer, f"{r.score:.3g}", len(r.dropped)) for r in found]
    return table([("line", "id", "status", "answer", "score", "dropped"), *rows])


def place(meta: dict[str, Any] | None, otherwise: Any = "") -> str:
    """Where a passage comes from."""
    meta = meta or {}
    page = f", page {meta['page']}" if meta.get("page") else ""
    return f"{meta.get('url') or meta.get('file') or otherwise}{page}"


def source(fact: Sourced) -> str:
    return (
        "the model's memory" if fact.source == "model" else place(fact.meta, fact.id or f"passage {fact.passage + 1}")
    )


def stated(fields: dict[str, Any]) -> str:
    """The constrained values of a fact or a query."""

    def spelt(value: Any) -> str:
        if isinstance(value, dict) and value.keys() <= {"start", "end"}:
            return f"{value.get('start') or '?'} to {value.get('end') or '?'}" if any(value.values()) else "undated"
        if isinstance(value, dict):
            return ", ".join(f"{key} {spelt(item)}" for key, item in value.items() if item is not None)
        return ", ".join(map(str, value)) if isinstance(value, list) else str(value)

    return "; ".join(
        spelt(value) for key, value in fields.items() if key not in ("subject", "relation", "object", "quote")
    )


def answer(found: Answer) -> str:
    query, key = found.case.query or {}, found.case.answer_key or "object"
    given = query.get("object" if key == "subject" else "subject")
    lead = {
        "verified": f"{found.answer}  (verified)",
        "unverified": f"{found.answer}  (unverified: a best guess)",
        "ambiguous": f"{', '.join(map(str, found.answers))}  (ambiguous: the best answers tie)",
        "none": "No answer: nothing that was read meets the constraint.",
        "error": "No answer: the verifier failed.",
    }[found.status]
    lines = [lead]
    for fact in found.evidence:
        lines += [f'  "{fact.quote}"', f"  - {source(fact)}{f' ({fact.note})' if fact.note else ''}"]
        if also := (fact.meta or {}).get("also"):
            lines += [f'  "{also["quote"]}"', f"  - {source(fact.model_copy(update={'meta': also}))}"]
    if found.status != "ambiguous" and len(found.answers) > 1:
        lines.append(f"Also meeting the constraint: {', '.join(map(str, found.answers[1:]))}")
    lines.append(
        f"\nAsked: {given}, {query.get('relation')}; {' + '.join(found.case.constraint)}: {stated(query) or 'any'}"
    )
    lines += [f"  Read: {line}" for line in found.case.reading]
    lines += [f"  Not understood: {line}" for line in found.case.unread]
    for event in (found.case.meta or {}).get("events", ()):
        lines += [f'  {event["name"]} is dated by: "{event["quote"]}"', f"  - {place(event['meta'], 'a passage')}"]
    timeline = sorted((stated(fact.fact), fact.answer, f"{fact.score:.3g}", source(fact)) for fact in found.candidates)
    if timeline:
        lines += ["", table([("stated", "candidate", "score", "source"), *timeline])]
    if dropped := [(stated(fact.fact), fact.fact.get(key), fact.condition, source(fact)) for fact in found.dropped]:
        lines += ["", table([("stated", "dropped", "failed", "source"), *dropped])]
    return "\n".join(lines)


def summary(total: Summary) -> str:
    def row(name: str, score: Score) -> tuple[Any, ...]:
        em, f1 = (
            "{:.1f} ({:.1f} to {:.1f})".format(*figures)
            for figures in ((score.em, *score.em_interval), (score.f1, *score.f1_interval))
        )
        return name, score.n, em if score.n else None, f1 if score.n else None, score.errors

    rows = [row(total.method, total), row("  called verified", total.verified)]
    rows += [row(f"  type {kind}", score) for kind, score in total.by_type.items()]
    rows += [row(name, score) for name, score in total.baselines.items()]
    lines = [table([("", "n", "EM (95% interval)", "F1 (95% interval)", "errors"), *rows])]
    lines += [
        f"{total.method} against {name}: {b.wins} wins, {b.losses} losses." for name, b in total.baselines.items()
    ]
    if total.lost_at:
        lines.append(
            "Lost at: " + ", ".join(f"{stage} {count}" for stage, count in sorted(total.lost_at.items())) + "."
        )
    return "\n".join(lines)
