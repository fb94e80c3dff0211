"""Open what the user names: their own function in a child process, or a verifier of ours in the sandbox."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from selfverify._internal.base import Root
from selfverify.errors import InputError
from selfverify.records import chat
from selfverify.records.columns import FieldSources, column_for, column_names, listed
from selfverify.records.files import read_rows
from selfverify.records.spellings import truth
from selfverify.records.values import as_json, nested_value
from selfverify.review.probe.answer_places import is_gold_name
from selfverify.review.probe.calling import Calling, callings
from selfverify.review.probe.learning import learn
from selfverify.review.probe.process import CheckerProcess
from selfverify.review.probe.trials import LABEL, Record, Target, Trials
from selfverify.runtime.catalogue import Catalogue
from selfverify.scoring.rules import RuleVerifier
from selfverify.scoring.verdicts import Verdict
from selfverify.validation.variations.change import spread
from selfverify_sandbox.host import Failed

_MOST_ROWS = 5000  # that are read from a file
_TRIED = 8  # records, for each way to call a checker


class Rows(NamedTuple):
    records: list[Record]
    are_cells: bool  # every value is a table's text
    notes: list[str]


class Opened(NamedTuple):
    target: Target
    records: list[Record]  # each reply as text, and each label as true or false
    reply_field: str | None
    rule: str  # as far as the target itself says
    notes: list[str]


def read(path: Path) -> Rows:
    rows = Rows([], False, [])
    for row in read_rows(path, columns=[LABEL, "reply", "completion", "response", "prompt", "gold", "answer"]):
        if row.problem:
            raise InputError(f"{path}:{row.line}: {row.problem}.")
        if len(rows.records) == _MOST_ROWS:
            rows.notes.append(f"Only the first {_MOST_ROWS:,} records of {path} were read.")
            break
        rows.records.append(row.data)
        rows = rows._replace(are_cells=row.cells)
    if not rows.records:
        raise InputError(f"{path}: no records.")
    return rows


@contextmanager
def own_verifier(name: str, rows: Rows, sources: FieldSources, pass_at: float | None, root: Root) -> Iterator[Opened]:
    """It is called as `score` and `reward` call it."""
    catalogue = Catalogue(None, root)
    program = catalogue.program(catalogue.name(name))
    with RuleVerifier(program.code_only(), pass_at, root) as verifier:
        rule = verifier.grader.rule
        binding = verifier.binding(sources.columns, sources.values).located(rows.records).settled(rows.records)
        missing = binding.missing(rows.records)
        if needed := [field for field in missing if field != rule.reply]:
            raise InputError(
                f'"{name}" needs {listed(needed)}, and the records have: {listed(column_names(rows.records))}.'
            )
        records = []
        for row in _labelled(rows.records, [], verifier.grader.spec.label):
            record = {field: binding.sources.take(field, [row])[0] for field in verifier.fields if field not in missing}
            records.append(_with_text(record, rule.reply) | ({LABEL: row[LABEL]} if LABEL in row else {}))
        by_name = verifier.binding().settled(records)

        def run(batch: Sequence[Record]) -> list[Any]:
            verdicts = by_name.verdicts(batch, cells=rows.are_cells, reasons=False)
            return list(map(_result, verdicts))

        yield Opened(
            Target(name, program.code or "\n\n".join(each.code or "" for each in program.members), run),
            records,
            rule.reply,
            rule.prose,
            rows.notes,
        )


def _result(verdict: Verdict) -> bool | Failed | None:
    if verdict.error:
        return Failed(f"gives no verdict: {verdict.error}")
    return verdict.passed if verdict.applies else None


@contextmanager
def users_checker(
    name: str, rows: Rows, sources: FieldSources, *, reply: str | None, rule: str, seconds: float, confined: bool
) -> Iterator[Opened]:
    with CheckerProcess(name, seconds=seconds, confined=confined) as process:
        records = _labelled(rows.records, [each.name for each in process.parameters])
        ways = callings(process, records, sources, reply)
        field = ways[0].reply
        if field and field not in column_names(records) and sources.finds(field, records):  # a path into the record
            records = [record | {field: FieldSources().take(field, [record])[0]} for record in records]
        records = [_with_text(record, field) for record in records]
        calling, records = _best_fit(ways, records, rows.are_cells, rule)
        notes = [f"The checker ran without the {layer} layer: {why}." for layer, why in process.missing_layers.items()]
        target = Target(name, process.source, calling.run)
        yield Opened(target, records, field, "", [*rows.notes, *notes])


def _labelled(records: list[Record], parameters: list[str], name: str = LABEL) -> list[Record]:
    """A column `expected` that holds anything but verdicts is the gold, as is one that the checker takes."""
    column = column_for(name, dict.fromkeys(column_names(records)))
    if column is None:
        return records
    values = [record.get(column) for record in records]
    texts = ["" if value is None else str(value).strip().removesuffix(".0") for value in values]
    is_label = LABEL not in parameters and all(not text or truth(text) is not None for text in texts)
    rest = [{key: value for key, value in record.items() if key != column} for record in records]
    if is_label:
        return [record | ({LABEL: truth(text)} if text else {}) for record, text in zip(rest, texts, strict=True)]
    return [record | {"expected_answer": value} for record, value in zip(rest, values, strict=True)]


def _with_text(record: Record, field: str | None) -> Record:
    value = record.get(field) if field else None
    if field is None or value is None:
        return record
    nested = nested_value(value) if isinstance(value, str) else value
    if (messages := chat.messages(nested)) and chat.names_its_roles(messages) and (said := chat.reply_of(nested)):
        return record | {field: said.whole}
    return record | {field: value if isinstance(value, str) else json.dumps(as_json(value), ensure_ascii=False)}


def _best_fit(ways: list[Calling], records: list[Record], are_cells: bool, rule: str) -> tuple[Calling, list[Record]]:
    """The way to call the checker, and for a table the columns to read as numbers or lists, on which it works best."""
    columns = [name for name in column_names(records) if name not in (ways[0].reply, LABEL)] if are_cells else []
    parsed = {name: values for name in columns if (values := _parsed([record.get(name) for record in records]))}
    typed = {name for name, values in parsed.items() if not is_gold_name(name) or isinstance(values[0], list | dict)}

    def with_types(names: set[str]) -> list[Record]:
        return [record | {name: parsed[name][at] for name in names} for at, record in enumerate(records)]

    calling, (fit, failure) = ways[0], _fit(ways[0], with_types(typed), rule)
    for name in parsed:
        if (other := _fit(calling, with_types(typed ^ {name}), rule))[0] > fit:
            typed, (fit, failure) = typed ^ {name}, other
    if not fit[0] and len(ways) > 1 and (other := _fit(ways[1], with_types(typed), rule))[0] > fit:
        calling, (fit, failure) = ways[1], other
    if failure:
        advice = " If it needs the network or other files, add --unconfined." * (
            "Permission" in failure or "Connect" in failure or "not permitted" in failure
        )
        raise InputError(f"{calling.process.name} works on none of the records: it {failure}.{advice}")
    return calling, with_types(typed)


def _parsed(cells: list[Any]) -> list[Any] | None:
    """A column's numbers, lists and the like, if most of its cells are such. Any other cell stays text."""

    def value(cell: Any) -> Any:
        if not isinstance(cell, str) or not cell.strip():
            return None
        with suppress(ValueError, RecursionError):
            return json.loads(cell.lower()) if (nested := nested_value(cell)) is None else nested
        return cell

    values = list(map(value, cells))
    return values if 2 * sum(isinstance(each, str) for each in values) < len(values) else None


def _fit(calling: Calling, records: list[Record], rule: str) -> tuple[tuple[int, int], str | None]:
    """How many replies pass and how many calls end well. And why, if no call does."""
    trials, tried = Trials(calling.run), spread(records, _TRIED)
    labels = [record.get(LABEL) for record in tried]
    tried = [{key: value for key, value in record.items() if key != LABEL} for record in tried]
    passing = 0
    if field := calling.reply:
        task = learn(trials, tried, labels, field, rule=rule, source=calling.process.source, pass_at=None)
        passing = len(task.passing)
        tried = [record if isinstance(record.get(field), str) else record | {field: "42"} for record in tried]
    failures = [outcome.failure for outcome in trials.outcomes(tried)]
    return (passing, failures.count(None)), failures[0] if all(failures) and not passing else None
