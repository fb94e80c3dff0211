"""A scored file's summary, for a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from selfverify.report.text import counted, table

if TYPE_CHECKING:
    from selfverify.scoring.pass_rates import Occurrence, PassRate, Reason, ScoreSummary

SHOWN_REASONS, SHOWN_RULES = 5, 40
_SENTENCE_CHARACTERS, _SAID_CHARACTERS = 400, 160


def percent(share: float) -> str:
    """Never rounds up to all, or down to none."""
    shown = f"{share:.1%}"
    return ">99.9%" if shown == "100.0%" and share < 1 else "<0.1%" if shown == "0.0%" and share > 0 else shown


def summary(scored: ScoreSummary) -> str:
    parts = ["\n".join(_outcome(scored))]
    if len(scored.constraints) > 1:
        parts.append(_by_rule(scored))
    if scored.reasons:
        parts.append("\n".join(["Commonest reasons for failing:", *_reasons(scored, scored.reasons)]))
    return "\n\n".join(parts)


def errors(scored: ScoreSummary) -> str:
    """Each cause once, with the first row that has it."""
    lines = []
    for cause in scored.error_causes[:SHOWN_REASONS]:
        first = cause.examples[0]
        where = f"{scored.file}:{first.line}" if scored.place == "line" else f"{scored.file}, record {first.line}"
        more = f" (and {counted(cause.count - 1, 'more record')} like it)" if cause.count > 1 else ""
        lines.append(f"error: {where}: {first.detail}{more}")
    if others := scored.error_causes[SHOWN_REASONS:]:
        lines.append(f"and {counted(len(others), 'other cause')} of errors; --json lists them.")
    return "\n".join(lines)


def short_name(scored: ScoreSummary, name: str) -> str:
    """A rule of a set needs the set's name only if something else was scored too."""
    is_alone = sum(rate.part_of is None for rate in scored.constraints.values()) == 1
    return name.rpartition(".")[2] if is_alone else name


def place(scored: ScoreSummary, example: Occurrence) -> str:
    return f"{scored.place} {example.line}" + ("" if example.turn is None else f", turn {example.turn}")


def _outcome(scored: ScoreSummary) -> Iterator[str]:
    rules = "any rule" if len(scored.constraints) > 1 else "the rule"
    if scored.applicable:
        rate = f"{percent(scored.pass_rate)} (95% interval {_interval(scored)})"
        yield f"{scored.passed:,} of {scored.applicable:,} passed: {rate}"
        yield f"{scored.failed:,} failed, {counted(scored.errors, 'error')}"
    else:
        yield f"Nothing was tested: there is no record that {rules} applies to."
    if scored.not_applicable:
        verb = "no rule applies" if len(scored.constraints) > 1 else "the rule does not apply"
        yield f"Left out: {counted(scored.not_applicable, 'record')} to which {verb}."
    if scored.nothing_to_test:
        yield f"{scored.nothing_to_test:,} of the {scored.passed:,} passed only because there was nothing to test."
    if scored.verifier:
        yield f"The code is {scored.verifier}, not the locked verifier."
    judged = [sentence for rate in scored.constraints.values() for sentence in rate.judged]
    if judged and scored.model:
        yield f"{counted(len(judged), 'sentence')} that code cannot check went to the model {scored.model}."
    unchecked = [sentence for rate in scored.constraints.values() for sentence in rate.unchecked]
    if unchecked:
        more = f" and {len(unchecked) - 1:,} more, which --json lists" if len(unchecked) > 1 else ""
        yield f'Set aside, and not checked: "{_short(unchecked[0], _SAID_CHARACTERS)}"{more}'


def _by_rule(scored: ScoreSummary) -> str:
    """A set's rules stand in its place, those with most failures first. A column that is all zeros is left out."""
    sets = {rate.part_of for rate in scored.constraints.values()}
    rates = [(name, rate) for name, rate in scored.constraints.items() if name not in sets]
    if any(sets):
        rates.sort(key=lambda each: (-each[1].failed, -each[1].errors))
    header = ("rule", "passed", "failed", "errors", "does not apply", "nothing to test", "pass rate", "first failure")
    rows = [
        (
            short_name(scored, name),
            *(rate.passed, rate.failed, rate.errors, rate.not_applicable, rate.nothing_to_test),
            percent(rate.pass_rate) if rate.applicable else None,
            rate.first_failure and place(scored, rate.first_failure),
        )
        for name, rate in rates[:SHOWN_RULES]
    ]
    kept = [at for at in range(len(header)) if at < 3 or any(row[at] for row in rows)]
    more = f"\nand {counted(len(rates) - len(rows), 'more rule')}; --json lists them" if len(rates) > len(rows) else ""
    return table([[row[at] for at in kept] for row in (header, *rows)]) + more


def _interval(rate: PassRate) -> str:
    return " to ".join(map(percent, rate.interval))


def _reasons(scored: ScoreSummary, reasons: tuple[Reason, ...]) -> Iterator[str]:
    width = len(f"{reasons[0].count:,}")
    indent = " " * (width + 4)
    for reason in reasons[:SHOWN_REASONS]:
        name = f"{short_name(scored, reason.constraint)}: " if len(scored.constraints) > 1 else ""
        example = reason.examples[0]
        yield f"  {reason.count:>{width},}  {name}{_short(reason.sentence, _SENTENCE_CHARACTERS)}"
        yield indent + " ".join(f"e.g. {place(scored, example)}{example.detail and ':'} {example.detail}".split())
        if example.said:
            yield f"{indent}> {_short(example.said, _SAID_CHARACTERS)}"
    if more := len(reasons[SHOWN_REASONS:]):
        yield f"  and {more} more. To read them all beside their records, add: --report scored.html"


def _short(text: str, characters: int) -> str:
    flat = " ".join(text.split())
    return flat if len(flat) <= characters else f"{flat[:characters]} ..."
