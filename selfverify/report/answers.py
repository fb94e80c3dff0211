"""Answers and their scores, as plain text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from selfverify.report.answer_facts import as_scored, implied, outcomes, place, source, stated
from selfverify.report.text import counted, table

if TYPE_CHECKING:
    from selfverify.evaluation.metrics import Score, Summary
    from selfverify.qaap.cases import Case
    from selfverify.qaap.results import Answer, Candidate, Dropped, Result

NAMED_LINES = 20
QUOTES = 10


def results(found: Sequence[Result]) -> str:
    """A plain rule's result has no status to speak of: it is what the code returned."""
    if not any(result.why for result in found):
        rows = [(r.line, r.id, "error" if r.error else r.answer, r.error or r.reason) for r in found]
        return table([("line", "id", "result", "why"), *rows])
    answers = [(r.line, r.id, r.status, r.answer, r.error or r.why or r.reason) for r in found]
    return table([("line", "id", "status", "answer", "why"), *answers])


def answer(found: Answer, *, with_facts: bool = False) -> str:
    """The answer, its evidence, and how the question was read."""
    lines = [*_audit(found), _headline(found)]
    quotes = list(dict.fromkeys("\n".join(_quotes(fact)) for fact in found.evidence))
    lines += quotes if with_facts else quotes[:QUOTES]
    if len(quotes) > QUOTES and not with_facts:
        lines.append(f"  and {counted(len(quotes) - QUOTES, 'more quote')}, which --facts shows")
    lines += [f"Why: {found.why}"] if found.why else []
    return "\n".join([*lines, "", *_question(found.case), *_coverage(found), *(_facts(found) if with_facts else ())])


def _coverage(found: Answer) -> list[str]:
    if not (coverage := found.coverage) or not coverage.total:
        return []
    searched = " that the search gave" if coverage.is_searched else ""
    ruled_out = f" The question's dates and names rule out {coverage.ruled_out:,}." if coverage.ruled_out else ""
    return [f"Sources: {coverage}{searched}.{ruled_out}"]


def _audit(found: Answer) -> list[str]:
    if not (audit := found.audit):
        return []
    return [f"{audit.claim}: {audit.verdict}, since {audit.reason}.", *([f'  "{audit.quote}"'] * bool(audit.quote)), ""]


def _shown(found: Answer) -> list[Any]:
    """The answers that the evidence is about: all of a list or a tie, and otherwise the best."""
    quoted = {fact.answer for fact in found.evidence}
    is_computed = found.answer not in quoted
    quoted |= {fact.answer for fact, state, _ in outcomes(found) if state == "tied"}
    return [answer for answer in found.answers if answer in quoted or is_computed]


def _headline(found: Answer) -> str:
    if found.status == "partial" and not found.answers:
        return f"No answer so far  (partial: {found.reason})"
    if not found.answers:
        return f"No answer: {found.reason or 'the verifier failed'}."
    why = f": {found.reason}" if found.reason else ""
    shown = list(map(str, _shown(found)))
    if found.status == "ambiguous" and len(shown) > QUOTES:
        shown[QUOTES:] = [f"and {len(shown) - QUOTES:,} more"]
    return f"{', '.join(shown)}  ({found.status}{why})"


def _quotes(fact: Candidate) -> list[str]:
    lines = [f'  "{fact.quote}"'] if fact.quote else []
    lines.append(f"  - {source(fact)}{f' ({fact.note})' if fact.note else ''}")
    if also := (fact.meta or {}).get("also"):
        lines += [f'  "{also["quote"]}"', f"  - {source(fact.model_copy(update={'meta': also}))}"]
    return lines


def _question(case: Case) -> list[str]:
    query = case.query or {}
    given = query.get("object" if case.answer_key == "subject" else "subject")
    lines = [f"Asked: {given}, {query.get('relation')}; {' + '.join(case.constraint)}: {stated(query) or 'any'}"]
    lines += [f"  Read: {line}" for line in case.reading if line.partition(":")[0] not in case.constraint]
    lines += [f"  Not understood: {line}" for line in case.unread]
    for event in (case.meta or {}).get("events", ()):
        lines += [f'  {event["name"]} is dated by: "{event["quote"]}"', f"  - {place(event['meta'], 'a passage')}"]
    return lines


def _facts(found: Answer) -> list[str]:
    lines, key = [], found.case.answer_key or "object"
    kept = [
        (fact.answer, as_scored(fact), "; ".join([words, *implied(fact)]), source(fact))
        for fact, _, words in outcomes(found)
    ]
    if kept:
        lines += ["", table([("candidate", "as scored", "outcome", "source"), *kept])]
    by_heading: dict[str, list[str]] = {}
    for gone in found.dropped:
        line = f"  {gone.fact.get(key) or '(blank)'} ({stated(gone.fact) or 'no values'}), from {source(gone)}"
        by_heading.setdefault(_why_dropped(gone), []).append(line)
    for heading, dropped in by_heading.items():
        lines += ["", heading, *dropped]
    return lines


def _why_dropped(fact: Dropped) -> str:
    if fact.condition == "is_the_anchor":
        return "The question measures from:"
    return f"Dropped for failing this condition: {fact.sentence or fact.condition}"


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

    rows = [row(total.method, total)]
    rows += [row("  called verified", total.verified)] if total.method == "pipeline" else []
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
