"""A diff as plain text: in full, and in the few lines that follow a synthesis."""

from __future__ import annotations

from difflib import SequenceMatcher
from typing import TYPE_CHECKING, Any, NamedTuple

from selfverify.report.review import as_text
from selfverify.report.text import printable

if TYPE_CHECKING:
    from selfverify.review.diff_results import Comparison, Diff, Difference, FieldChange, Outcome

SOURCES = {"labelled": "labelled records", "given": "given records", "generated": "generated inputs"}
_LISTED = 10  # differences of each source
_LISTED_BRIEFLY = 3
_VALUE = 300  # characters
_CONTEXT = 6  # unchanged words either side of a change


def diff_lines(diff: Diff) -> list[str]:
    lines = [f'"{diff.constraint}": the verifier by {diff.after}, against the earlier one by {diff.before}.']
    lines += ["The code is the same."] if diff.same_code else []
    lines += _changes_of_spec(diff)
    for comparison in diff.comparisons:
        lines += ["", f"The verdict changed on {_count(comparison)}."]
        for difference in comparison.differences[:_LISTED]:
            lines.append(f"  {_headline(difference)}")
            lines += [f"      {name} = {_cut(as_text(value))}" for name, value in difference.args.items()]
        if len(comparison.differences) > _LISTED:
            lines.append(f"  And {comparison.changed - _LISTED:,} more. --json lists {len(comparison.differences):,}.")
        if comparison.left_out:
            lines.append(f"  {comparison.left_out:,} more could not be compared:")
            lines += [f"    {problem}" for problem in comparison.problems]
    return _safe(lines)


def short_lines(diff: Diff) -> list[str]:
    counts = " and ".join(map(_count, diff.comparisons))
    lines = [*_changes_of_spec(diff), f"Against the earlier verifier, the verdict changed on {counts}."]
    differences = [each for comparison in reversed(diff.comparisons) for each in comparison.differences]
    lines += [f"  {_headline(difference)}" for difference in differences[:_LISTED_BRIEFLY]]
    if left_out := sum(comparison.left_out for comparison in diff.comparisons):
        lines.append(f"  {left_out:,} records could not be compared.")
    if differences or left_out:
        lines.append(f"To see them, run: selfverify diff --constraint {diff.constraint}")
    return _safe(lines)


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


def turn(difference: Difference) -> str:
    return f"from {outcome(difference.before)} to {outcome(difference.after)}"


def agrees(given: Outcome, label: Any) -> bool | None:
    """None unless the label is true or false. Other values have their own ways of being the same."""
    return given.answer is label if isinstance(label, bool) else None


def _changes_of_spec(diff: Diff) -> list[str]:
    lines = [f"Changed in {each.part}: {marked_words(each.before, each.after)}" for each in diff.english]
    return [*(lines or ["The English is the same."]), *map(field_line, diff.fields)]


def field_line(change: FieldChange) -> str:
    if change.before and change.after:
        return f"Field changed: {change.before} -> {change.after}"
    return f"Field added: {change.after}" if change.after else f"Field removed: {change.before}"


def _count(comparison: Comparison) -> str:
    return f"{comparison.changed:,} of {comparison.compared:,} {SOURCES[comparison.source]}"


def _headline(difference: Difference) -> str:
    label = "" if difference.expected is None else f" (labelled {_cut(as_text(difference.expected))})"
    return f"{difference.summary}: {outcome(difference.before)} -> {outcome(difference.after)}{label}"


def outcome(given: Outcome) -> str:
    return _cut(f"no answer ({given.error})" if given.error else as_text(given.answer))


def _cut(text: str) -> str:
    return text if len(text) <= _VALUE else f"{text[: _VALUE // 2]} … {text[-_VALUE // 2 :]}"


def _safe(lines: list[str]) -> list[str]:
    return [printable(line.replace("\n", " ")) for line in lines]
