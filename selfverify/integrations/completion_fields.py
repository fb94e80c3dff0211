"""Give each rule a model's completion, and its other fields from the data beside it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from selfverify.errors import InputError
from selfverify.records import chat
from selfverify.records.columns import REPLY_NAMES, FieldSources, Row, column_names, listed
from selfverify.records.tables import folded
from selfverify.records.values import nested_value
from selfverify.scoring.rubric import Rubric
from selfverify.scoring.rules import RuleVerifier
from selfverify.scoring.verdicts import Verdict, no_verdict
from selfverify.specs.arguments import is_text

COMPLETION = "completion"
"""The column that holds the completion. A data set's own column of that name, its reference text, is hidden."""


def judge(
    rubric: Rubric, completions: Sequence[Any], rows: Sequence[Row], *, gold: str = "", reasons: bool = True
) -> list[dict[str, Verdict]]:
    """Each rule's verdict on each completion. If a rule lacks just one field, the column `gold` is that field."""
    if not rows:
        return []
    texts = list(map(_text, completions))
    beside = [{**row, COMPLETION: text} for row, text in zip(rows, texts, strict=True)]
    by_rule = [rule.verdicts(beside, _sources(rubric, rule, rows, gold), reasons=reasons) for rule in rubric.rules]
    no_text = dict.fromkeys(rubric.sources, no_verdict("the completion holds no text"))
    return [
        no_text if text is None else dict(zip(rubric.sources, verdicts, strict=True))
        for text, verdicts in zip(texts, zip(*by_rule, strict=True), strict=True)
    ]


def _text(completion: Any) -> str | None:
    if isinstance(completion, str):
        return completion
    return chat.last_text(chat.messages(completion) or [], "assistant")


def _sources(rubric: Rubric, rule: RuleVerifier, rows: Sequence[Row], gold: str) -> FieldSources:
    sources, missing = rubric.sources[rule.name], rubric.missing(rule, rows)
    columns = dict(sources.columns)
    if COMPLETION not in columns.values():
        columns[_receiver(rule, sources, missing)] = COMPLETION
    missing = [field for field in missing if columns.get(field) != COMPLETION]
    has_gold = gold not in columns.values() and _is_spare(rows[0], gold, rule)
    if has_gold and len(missing) == 1 and missing[0] not in columns:
        columns[missing.pop()] = gold
    if missing:
        raise InputError(
            f'"{rule.name}" needs {", ".join(map(sources.path, missing))}. The data has: {listed(column_names(rows))}. '
            f'Pass columns={{"{missing[0]}": "COLUMN"}} or values={{"{missing[0]}": ...}}.'
        )
    return replace(sources, columns=columns)


def _is_spare(row: Row, column: str, rule: RuleVerifier) -> bool:
    """Whether the column is there, and is not an object that holds some of the fields by name."""
    value = row.get(column)
    inside = nested_value(value) if isinstance(value, str) else value
    return column in row and not (isinstance(inside, Mapping) and inside.keys() & rule.fields.keys())


def _receiver(rule: RuleVerifier, sources: FieldSources, missing: list[str]) -> str:
    """The field that is named like a reply, or else the only text. Of several, the one that the data lacks."""
    placed = {*sources.columns, *sources.values}
    free = {name: kind for name, kind in rule.grader.rule.parameters.items() if name not in placed}
    named = [name for name in free if folded(name) in REPLY_NAMES]
    candidates = named or [name for name, kind in free.items() if is_text(kind)] or list(free)
    if len(candidates) > 1:
        candidates = [name for name in candidates if name in missing]
    # If the data has this field and lacks another text, as with (text, summary), the name may mislead.
    lacking = [name for name in missing if name in free and is_text(free[name])]
    if len(candidates) == 1 and (candidates[0] in missing or not lacking):
        return candidates[0]
    raise InputError(
        f'Say which field of "{rule.name}" receives the completion: columns={{"FIELD": "{COMPLETION}"}}. '
        f"It has: {', '.join(rule.fields)}."
    )
