"""A diff as plain text: in full, and in the few lines that follow a synthesis."""

from __future__ import annotations

from collections import Counter
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, Any, NamedTuple

from selfverify.report.review import cut, record_lines
from selfverify.report.shown_values import as_json
from selfverify.report.text import counted, printable

if TYPE_CHECKING:
    from selfverify.review.diff_results import Cause, Comparison, Diff, Difference, FieldChange, Outcome, RuleChange

SOURCES = {"labelled": "labelled records", "given": "given records", "generated": "generated inputs"}
_PAST = {"passes": "passed", "fails": "failed", "does not apply": "did not apply", "no answer": "had no answer"}
_NOW = {"passes": "passes", "fails": "fails", "does not apply": "does not apply", "no answer": "has no answer"}
_CAUSES = 6  # of each source
_LISTED = 4  # differences of each cause
_VALUE = 300  # characters
_CONTEXT = 6  # unchanged words either side of a change


class Group(NamedTuple):
    cause: Cause
    changed: int
    listed: list[Difference]


def groups(comparison: Comparison) -> list[Group]:
    """The differences by their cause, the commonest first."""
    listed: dict[Cause, list[Difference]] = {}
    for difference in comparison.differences:
        listed.setdefault(difference.cause, []).append(difference)
    return [Group(cause, count, listed.get(cause, [])) for cause, count in comparison.causes]


def diff_lines(diff: Diff) -> list[str]:
    lines = [headline(diff)]
    if diff.comparisons:
        lines.append(f"It was by {diff.before}, and is now by {diff.after}.")
        lines += ["The code is the same."] if diff.same_code and not diff.rules else []
    lines += _changes_of_spec(diff)
    for comparison in diff.comparisons:
        if comparison.changed or comparison.left_out:
            lines += ["", f"{_count(comparison)} changed. {against_labels(comparison)}".rstrip()]
            lines += [f"  {line}" for line in _comparison_lines(comparison)]
    return _safe(lines)


def short_lines(diff: Diff) -> list[str]:
    lines = [*_changes_of_spec(diff), headline(diff)]
    causes = dict.fromkeys(cause for comparison in diff.comparisons for cause, _ in comparison.causes)
    lines += [f"  {cause_line(cause)}" for cause in list(causes)[:_LISTED]]
    if left_out := sum(comparison.left_out for comparison in diff.comparisons):
        lines.append(f"  {counted(left_out, 'record')} could not be compared.")
    if causes or left_out:
        lines.append(f"To see them, run: selfverify diff --constraint {diff.constraint}")
    return _safe(lines)


def headline(diff: Diff) -> str:
    if (replaced := {each.rule for each in diff.comparisons if each.rule}) or diff.rules:
        counts = Counter(each.change for each in diff.rules)
        parts = [f"{counted(count, 'rule')} {change}" for change, count in counts.items()]
        if replaced:
            changed = len({each.rule for each in diff.comparisons if each.changed})
            parts.append(f"{counted(len(replaced), 'replaced verifier')}. Verdicts changed for {changed} of those")
        return f'"{diff.constraint}" has {", ".join(parts)}.'
    *first, last = map(_count, [each for each in diff.comparisons if each.compared] or diff.comparisons)
    listed = f"{', '.join(first)} and {last}" if first else last
    return f'The new verifier for "{diff.constraint}" gives another verdict on {listed}.'


def source(comparison: Comparison) -> str:
    return SOURCES[comparison.source] + (f" of {comparison.rule}" if comparison.rule else "")


def against_labels(comparison: Comparison) -> str:
    if not comparison.now_right and not comparison.now_wrong:
        return ""
    return f"By their labels, that mends {comparison.now_right:,} and breaks {comparison.now_wrong:,}."


def turn(cause: Cause) -> str:
    if cause.before not in _PAST or cause.after not in _NOW:
        return "Has another result"
    return f"{_PAST[cause.before].capitalize()}, and now {_NOW[cause.after]}"


def cause_line(cause: Cause) -> str:
    if not cause.clause:
        return f"{turn(cause)}."
    return turn(cause) + (": " if cause.after == "fails" else ". It used to fail: ") + cut(cause.clause, _VALUE)


def _comparison_lines(comparison: Comparison) -> list[str]:
    lines, listed = [], 0
    for cause, count, differences in groups(comparison)[:_CAUSES]:
        lines.append(f"{count:,} x {cause_line(cause)}")
        for difference in differences[:_LISTED]:
            lines += [f"  {line}" for line in _difference_lines(difference)]
            listed += 1
    if len(comparison.differences) > listed:
        lines.append(f"And {comparison.changed - listed:,} more. --json lists {len(comparison.differences):,} in all.")
    if comparison.left_out:
        lines.append(f"{comparison.left_out:,} more could not be compared:")
        lines += [f"  {problem}" for problem in comparison.problems]
    return lines


def _difference_lines(difference: Difference) -> list[str]:
    before, after = difference.before, difference.after
    notes = [f"labelled {label(difference.expected)}"] if difference.expected is not None else []
    if (is_right := after.fits(difference.expected)) is not None:
        notes.append("so it is now right" if is_right else "so it is now wrong")
    lines = [difference.summary + (f" ({', '.join(notes)})" if notes else "")]
    lines += [f"  {line}" for line in record_lines(difference.args, after.turns or before.turns, _VALUE)]
    if not difference.cause.clause:
        return [*lines, f"  Before: {outcome(before)}. Now: {outcome(after)}."]
    why = particulars(after) or particulars(before)
    return [*lines, f"  Why: {why}"] if why else lines


def particulars(given: Outcome) -> str:
    """The reason for a failure, without the clause that its heading has already given, where there is only one."""
    reason = given.reason or ""
    if len(given.unmet) == 1 and reason.count(given.unmet[0]) == 1:
        reason = reason.removeprefix(given.unmet[0]).removeprefix(" (").removesuffix(")")
    return cut(reason, _VALUE)


class WordChange(NamedTuple):
    is_same: bool
    removed: list[str]
    added: list[str]


def word_changes(before: str, after: str) -> list[WordChange]:
    old, new = before.split(), after.split()
    return [
        WordChange(tag == "equal", old[old_start:old_end], new[new_start:new_end])
        for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    ]


def marked_words(before: str, after: str) -> str:
    """One text with `[-removed-]` and `{+added+}` words, as `git diff --word-diff` writes them."""
    parts = []
    for is_same, removed, added in word_changes(before, after):
        if is_same:
            parts += added if len(added) <= 3 * _CONTEXT else [*added[:_CONTEXT], "…", *added[-_CONTEXT:]]
        else:
            parts.append(f"[-{' '.join(removed)}-]" * bool(removed) + f"{{+{' '.join(added)}+}}" * bool(added))
    return " ".join(parts)


def _changes_of_spec(diff: Diff) -> list[str]:
    lines = [f"Changed in {each.part}: {marked_words(each.before, each.after)}" for each in diff.english]
    lines += map(rule_line, diff.rules)
    return [*(lines or ["The English is the same."]), *map(field_line, diff.fields)]


def rule_line(change: RuleChange) -> str:
    return f"Rule {change.change}: {change.rule}: {' '.join(change.sentences)}"


def field_line(change: FieldChange) -> str:
    if change.before and change.after:
        return f"Field changed: {change.before} -> {change.after}"
    return f"Field added: {change.after}" if change.after else f"Field removed: {change.before}"


def _count(comparison: Comparison) -> str:
    return f"{comparison.changed:,} of {comparison.compared:,} {source(comparison)}"


def outcome(given: Outcome) -> str:
    if given.error:
        return cut(f"no answer ({given.error})", _VALUE)
    return given.verdict if given.verdict in _NOW else cut(as_json(given.answer), _VALUE)


def label(expected: Any) -> str:
    return ("pass" if expected else "fail") if isinstance(expected, bool) else cut(as_json(expected), _VALUE)


def _safe(lines: list[str]) -> list[str]:
    return [printable(line.replace("\n", " ")) for line in lines]
