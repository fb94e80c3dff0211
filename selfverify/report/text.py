"""Results as plain text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from selfverify.evaluation.metrics import Score, Summary
    from selfverify.llm import Usage
    from selfverify.qaap import Answer
    from selfverify.synthesis import Validation
    from selfverify.verifiers.listing import Inventory
    from selfverify.verifiers.lock import Winner
    from selfverify.verifiers.results import Result, Sourced

NOT_PROOF = "Passing these tests is evidence, not proof."


def printable(text: str) -> str:
    """Users' and models' text must not steer a terminal, so control characters are spelt out."""
    return re.sub("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda found: ascii(found[0])[1:-1], text)


def table(rows: Sequence[Sequence[Any]]) -> str:
    cells = [["-" if cell is None else " ".join(str(cell).split()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def usage(used: Usage) -> str:
    return (
        f"Model: {used.calls} calls, {used.prompt_tokens:,} prompt tokens, {used.completion_tokens:,} generated; "
        f"{used.cached} replies from the cache."
    )


def _tested(inputs: dict[str, int], laws: int, evidence: str) -> str:
    counts = ", ".join(f"{name} {count:,}" for name, count in inputs.items())
    return f"Evidence: {evidence}. Inputs: {counts}. Laws: {laws}."


def _mutation(strength: dict[str, Any]) -> list[str]:
    if strength["skipped"]:
        return [f"No mutation score: {strength['skipped'].rstrip('.')}."]
    lead = f"The tests kill {strength['killed']} of {strength['mutants']} mutants of the reference."
    return [lead, *(f"  survives: {survivor}" for survivor in strength["survivors"])]


def winner(won: Winner) -> str:
    lock = won.lock
    lines = [
        f"Locked {won.folder}: written by {lock.origin} in {sum(lock.origin.tries.values())} samples.",
        _tested(lock.tested.inputs, lock.tested.laws, lock.evidence),
        *_mutation(lock.tested.mutation),
        *(f"warning: {warning}" for warning in lock.tested.warnings),
    ]
    return "\n".join([*lines, NOT_PROOF])


def validation(result: Validation, *, winner: bool) -> str:
    verdict, failure = result.verdict, result.verdict.failure
    if failure is None:
        lines = [f"{result.constraint}: PASS. {NOT_PROOF}", _tested(verdict.tested, verdict.laws, result.evidence)]
    elif failure.call is None:
        lines = [f"{result.constraint}: FAIL. {failure}"]
    else:
        lines = [f"{result.constraint}: FAIL", f"input:    {failure.call}"]
        lines += [f"expected: {failure.expected}"] if failure.expected else []
        lines += [f"actual:   {failure.problem.removeprefix('returns ')}"]
    if failure and winner:
        lines.append(f"To replace this winner, run: selfverify synthesize --constraint {result.constraint}")
    lines += [f"warning: {warning}" for warning in verdict.warnings]
    lines += _mutation(result.strength.model_dump()) if result.strength else []
    lines += [f"Locked {result.locked}."] if result.locked else []
    return "\n  ".join(lines)


def inventory(found: Inventory) -> str:
    rows = [
        (e.name, "yours" if e.own else "built in", e.kind, e.state, e.evidence_level, e.mutants_killed, e.written_by)
        for e in found.specs
    ]
    on, off = ([name for name, held in found.sandbox.items() if held is wanted] for wanted in (True, False))
    return "\n".join(
        [
            table([("spec", "from", "kind", "winner", "evidence", "mutants killed", "written by"), *rows]),
            *(f"\n{entry.problem}" for entry in found.specs if entry.problem),
            f"\nSandbox layers in force: {', '.join(on)}." + (f" Not available here: {', '.join(off)}." if off else ""),
        ]
    )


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
