"""Score a file of records against rules. No labels are needed."""

import functools
import itertools
import shlex
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from selfverify._internal.base import digest
from selfverify._internal.parallel import spread
from selfverify.errors import InputError
from selfverify.records import chat
from selfverify.records.columns import REPLY_NAMES, Row, column_names, likeliest_column, listed, steps
from selfverify.records.files import Record, read_rows
from selfverify.records.spellings import evident_order
from selfverify.records.tables import folded
from selfverify.records.types import choices, type_name, without_none
from selfverify.scoring.pass_rates import RulePassRate, ScoreSummary, Totals
from selfverify.scoring.rubric import Rubric
from selfverify.scoring.rules import RuleVerifier
from selfverify.scoring.scored_rows import RowReader
from selfverify.scoring.verdicts import Verdict, combined, no_verdict
from selfverify.specs.arguments import chat_in_cell, is_text

CHUNK_ROWS, CHUNK_CHARACTERS = 1000, 1 << 20  # one trip to the sandbox, and all that is held of the file
CHUNKS_HERE = 10  # done in this process, since starting a worker takes about as long


class Scored(NamedTuple):
    overall: Verdict
    by_rule: dict[str, Verdict]


def score_rows(
    path: Path,
    rubric: Rubric,
    readers: Sequence[RowReader],
    *,
    workers: int,
    scheduler: str | None,
    progress: Callable[[int], None] | None,
) -> ScoreSummary:
    """Each of `readers` is given every row with its verdicts, in the file's order."""
    chunks = _chunks(read_rows(path, columns=_header_names(rubric)))
    first = list(itertools.islice(chunks, 1))
    if not first:
        raise InputError(f"{path}: holds no rows.")
    if rows := [record.data for record in first[0] if not record.problem]:
        _find_columns(rubric, rows, path)
        _find_date_order(rubric, rows)

    totals, done = Totals(list(rubric.sources)), 0
    for chunk, results in _scored(rubric, itertools.chain(first, chunks), workers, scheduler):
        for record, (overall, by_rule) in zip(chunk, results, strict=True):
            totals.add(record.line, overall, by_rule)
            for reader in readers:
                reader(record, overall, by_rule)
        done += len(chunk)
        if progress:
            progress(done)
    return _summary(rubric, totals, path)


def _chunks(records: Iterable[Record]) -> Iterator[list[Record]]:
    chunk, size = [], 0
    for record in records:
        chunk.append(record)
        size += record.size
        if len(chunk) == CHUNK_ROWS or size > CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _scored(
    rubric: Rubric, chunks: Iterator[list[Record]], workers: int, scheduler: str | None
) -> Iterator[tuple[list[Record], list[Scored]]]:
    """The rows wait here for their verdicts, so that workers need not send them back."""
    waiting: deque[list[Record]] = deque()

    def sent() -> Iterator[list[Record]]:
        for chunk in chunks:
            waiting.append(chunk)
            yield chunk

    job = functools.partial(_score_chunk, rubric)
    for results in spread(job, sent(), workers=workers, scheduler=scheduler, head=CHUNKS_HERE, batch=1):
        yield waiting.popleft(), results


def _score_chunk(rubric: Rubric, chunk: list[Record]) -> list[Scored]:
    judged = iter(rubric.verdicts([record.data for record in chunk if not record.problem], cells=chunk[0].cells))
    results = []
    for record in chunk:
        if record.problem:
            unread = no_verdict(record.problem)
            results.append(Scored(unread, dict.fromkeys(rubric.sources, unread)))
        else:
            by_rule = next(judged)
            results.append(Scored(combined(by_rule), by_rule))
    return results


def _header_names(rubric: Rubric) -> set[str]:
    paths = [rubric.sources[rule.name].path(field) for rule in rubric.rules for field in rule.fields]
    return {name for path in paths for name in (path, *steps(path)[:1])}


def _find_columns(rubric: Rubric, rows: list[Row], path: Path) -> None:
    """Names all the missing columns at once. A reply that is missing is taken from the only column of chats."""
    chats = _chat_columns(rows[0])
    complaints = {}
    for rule in rubric.rules:
        for field in rubric.missing(rule, rows):
            sources = rubric.sources[rule.name]
            is_reply = folded(field) in REPLY_NAMES and is_text(rule.fields[field])
            if is_reply and len(chats) == 1 and field not in sources.columns:
                rubric.sources[rule.name] = replace(sources, columns={**sources.columns, field: chats[0]})
            else:
                complaints[sources.path(field)] = _advice(rule, field, sources.path(field), rows)
    if complaints:
        names = " or ".join(f'"{column}"' for column in complaints)
        advice = " ".join(dict.fromkeys(complaints.values()))
        raise InputError(f"{path}: no column {names}. It has: {listed(column_names(rows))}. {advice}")


def _find_date_order(rubric: Rubric, rows: list[Row]) -> None:
    """One date such as 25/04/2024 says how to read 01/04/2024, if no other date contradicts it."""
    for rule in rubric.rules:
        sources = rubric.sources[rule.name]
        dated = [field for field, kind in rule.fields.items() if without_none(kind) in (date, datetime)]
        written = (value for field in dated for value in sources.take(field, rows) if isinstance(value, str))
        if len(orders := set(filter(None, map(evident_order, written)))) == 1:
            rubric.sources[rule.name] = replace(sources, date_order=orders.pop())


def _chat_columns(row: Row) -> list[str]:
    conversations = {name: chat.messages(chat_in_cell(value)) for name, value in row.items()}
    return [name for name, messages in conversations.items() if messages and chat.has_reply(messages)]


def _advice(rule: RuleVerifier, field: str, column: str, rows: list[Row]) -> str:
    if field not in rule.grader.rule.parameters:
        returns = rule.grader.rule.returns
        or_mark = ", or give --pass-at NUMBER" if set(choices(without_none(returns))) <= {int, float} else ""
        return (
            f'"{rule.name}" returns {type_name(returns)}, not true or false, so a row passes by giving the right '
            f"value. Name its column with --map {field}=COLUMN{or_mark}."
        )
    if likely := likeliest_column(column, rows):
        return f"Try --map {field}={shlex.quote(likely)}."
    return "Use --map FIELD=COLUMN, or --set FIELD=VALUE for one value in every row."


def _summary(rubric: Rubric, totals: Totals, path: Path) -> ScoreSummary:
    constraints = {}
    for rule in rubric.rules:
        sources, program = rubric.sources[rule.name], rule.grader.verifier.program
        constraints[rule.name] = RulePassRate(
            **dict(totals.by_rule[rule.name].rate()),
            rule=rule.grader.wording,
            evidence_level=program.evidence_level,
            code=program.code and digest(program.code),
            columns={field: sources.path(field) for field in rule.fields if field not in sources.values},
            values=dict(sources.values),
        )
    return totals.summary(str(path), constraints)
