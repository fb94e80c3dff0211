"""Answers and their scores, as plain text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from selfverify.report.text import table

if TYPE_CHECKING:
    from selfverify.evaluation.metrics import Score, Summary
    from selfverify.qaap.cases import Case
    from selfverify.qaap.results import Answer, Candidate, Result, Sourced

NAMED_LINES = 20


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
    lines = [*_audit(found), _headline(found)]
    for fact in found.evidence:
        lines += _quotes(fact)
    if found.status != "ambiguous" and (others := [other for other in found.answers if other not in _shown(found)]):
        lines.append(f"Also meeting the constraint: {', '.join(map(str, others))}")
    return "\n".join([*lines, "", *_question(found.case), *_timeline(found)])


def _audit(found: Answer) -> list[str]:
    if not (audit := found.audit):
        return []
    return [f"{audit.claim}: {audit.verdict}, since {audit.reason}.", *([f'  "{audit.quote}"'] * bool(audit.quote)), ""]


def _shown(found: Answer) -> list[Any]:
    """The answers that the evidence is about: all of a list or a tie, and otherwise the best."""
    quoted = {fact.answer for fact in found.evidence}
    is_computed = found.answer not in quoted
    return [answer for answer in found.answers if answer in quoted or is_computed or found.status == "ambiguous"]


def _headline(found: Answer) -> str:
    if found.status in ("none", "error"):
        return f"No answer: {found.reason or 'the verifier failed'}."
    why = f": {found.reason}" if found.reason else ""
    return f"{', '.join(map(str, _shown(found)))}  ({found.status}{why})"


def _quotes(fact: Candidate) -> list[str]:
    lines = [f'  "{fact.quote}"', f"  - {source(fact)}{f' ({fact.note})' if fact.note else ''}"]
    if also := (fact.meta or {}).get("also"):
        lines += [f'  "{also["quote"]}"', f"  - {source(fact.model_copy(update={'meta': also}))}"]
    return lines


def _question(case: Case) -> list[str]:
    query = case.query or {}
    given = query.get("object" if case.answer_key == "subject" else "subject")
    lines = [f"Asked: {given}, {query.get('relation')}; {' + '.join(case.constraint)}: {stated(query) or 'any'}"]
    lines += [f"  Read: {line}" for line in case.reading]
    lines += [f"  Not understood: {line}" for line in case.unread]
    for event in (case.meta or {}).get("events", ()):
        lines += [f'  {event["name"]} is dated by: "{event["quote"]}"', f"  - {place(event['meta'], 'a passage')}"]
    return lines


def implied(fact: Candidate) -> str:
    return "; ".join(f"{date.side} {date.date}: {date.reason}" for date in fact.implied)


def _timeline(found: Answer) -> list[str]:
    lines, key = [], found.case.answer_key or "object"
    kept = sorted((stated(c.fact), c.answer, f"{c.score:.3g}", source(c), implied(c)) for c in found.candidates)
    if kept:
        header = ("stated", "candidate", "score", "source", "implied" if any(row[-1] for row in kept) else "")
        lines += ["", table([header, *kept])]
    if dropped := [(stated(fact.fact), fact.fact.get(key), fact.condition, source(fact)) for fact in found.dropped]:
        lines += ["", table([("stated", "dropped", "failed", "source"), *dropped])]
    return lines


def audits(found: Sequence[Result]) -> str:
    rows = [
        (r.line, r.id, r.audit.verdict, r.audit.claim, r.audit.reason, r.audit.quote)
        if r.audit
        else (r.line, r.id, "error", None, r.error, None)
        for r in found
    ]
    totals = ", ".join(f"{count} {verdict}" for verdict, count in Counter(row[2] for row in rows).most_common())
    return f"{table([('line', 'id', 'verdict', 'answer', 'why', 'quote'), *rows])}\n\n{totals or 'No rows'}."


def _lines(lines: Sequence[int], count: int) -> str:
    """The first few of `count`."""
    more = f" and {count - NAMED_LINES:,} more" if count > NAMED_LINES else ""
    return f"line{'s' if count > 1 else ''} {', '.join(map(str, lines[:NAMED_LINES]))}{more}"


def unlabelled(total: Summary) -> str:
    named = _lines(total.settings["unlabelled_lines"], total.settings["unlabelled"])
    return f"not scored, for lack of a label: {named}."


def _agreement(total: Summary) -> str:
    """Of a plain spec with the labels of its records."""
    agreeing, (low, high) = total.settings["agreeing"], total.em_interval
    share = f"{total.em:.1f}% (95% interval {low:.1f} to {high:.1f})"
    lines = [f"{total.settings['rule']} agrees with {agreeing:,} of {total.n:,} labels: {share}."]
    if disagreeing := total.n - agreeing - total.errors:
        lines.append(f"It disagrees on {_lines(total.settings['disagreeing_lines'], disagreeing)}.")
    if total.errors:
        lines.append(f"Errors, which count as disagreeing: {total.errors:,}.")
    return "\n".join(lines)


def summary(total: Summary) -> str:
    if "rule" in total.settings and not total.baselines:
        return _agreement(total)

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
