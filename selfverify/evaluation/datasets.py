"""Read cases and questions: TimeQA, TempQuestions, TimeQuestions, TempReason, MenatQA, or the user's own.

A record's keys say what it is, so no format has to be named.
"""

import csv
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from selfverify._base import Frozen
from selfverify._records import RECORD_CHARACTERS, Record, open_text, read_records
from selfverify.errors import InputError

# For each part of a question, the keys that may hold it, in order of preference.
QUESTION = ("updated question", "question")
GOLD = ("updated answer", "answers", "answer", "targets", "gold answer", "gold", "text answers", "expected")
KIND = ("type", "question type", "temporal question type")
ID = ("id", "idx", "question idx")
CONTEXT = ("paragraphs", "context")

_NO_ANSWER = ("", "unanswerable", "[unanswerable]")
_TYPOS = {"Odinal": "Ordinal", "Implicit:": "Implicit"}  # in TempQuestions' tags


class Item(Frozen):
    """One thing to score: a ready case, a question, or a record with a problem."""

    line: int
    id: str | int | None = None
    question: str | None = None
    gold: tuple[str, ...] | None = None  # empty if no answer is right
    types: tuple[str, ...] = ()
    context: str = ""
    case: dict[str, Any] | None = None
    problem: str | None = None


def read_items(path: Path) -> Iterator[Item]:
    records = _table(path) if path.suffix.lower() in (".csv", ".tsv") else read_records(path)
    for record in records:
        try:
            yield _item(record)
        except ValueError as error:
            yield Item(line=record.line, problem=str(error).splitlines()[0])


def _key(name: str) -> str:
    return " ".join(name.replace("_", " ").lower().split())


def _item(record: Record) -> Item:
    if record.problem or not isinstance(record.data, dict):
        raise ValueError(record.problem or "a record is a JSON object")
    data = {_key(key): value for key, value in record.data.items()}

    def first(keys: tuple[str, ...]) -> Any:
        return next((data[key] for key in keys if data.get(key) is not None), None)

    name, question = first(ID), first(QUESTION)
    known: dict[str, Any] = {"line": record.line, "id": name if type(name) in (str, int) else None}
    known["question"] = question if isinstance(question, str) else None
    if data.keys() & {"query", "passages", "args"}:
        gold = data.get("answers")
        kinds = data["meta"].get("type") if isinstance(data.get("meta"), dict) else None
        return Item(**known, case=record.data, gold=None if gold is None else _texts(gold), types=_texts(kinds))
    if not (known["question"] or "").strip():
        return Item(**known, problem="question: missing")
    if (gold := first(GOLD)) is None:
        return Item(**known, problem="answer: missing, so the question cannot be scored")
    return Item(
        **known,
        gold=tuple(text for text in _texts(gold) if text.lower() not in _NO_ANSWER),
        types=tuple(_TYPOS.get(kind, kind) for kind in _texts(first(KIND)) if kind),
        context=_context(first(CONTEXT)),
    )


def _texts(value: Any) -> tuple[str, ...]:
    if isinstance(value, list):
        return tuple(text for item in value for text in _texts(item))
    if isinstance(value, dict):
        keys = [key for key in ("WikidataLabel", "AnswerArgument", "text") if key in value]
        if not keys:
            raise ValueError("answer: expected text or a list of texts")
        return _texts(value[keys[0]])
    if stamp := re.fullmatch(r"((\d{4})-(\d\d-\d\d))T00:00:00Z", str(value)):  # Wikidata pads a bare year to 1 January
        return (stamp[1], stamp[2]) if stamp[3] == "01-01" else (stamp[1],)
    return () if value is None else (str(value).strip(),)


def _context(value: Any) -> str:
    return "\n".join(_texts(value))


def _table(path: Path) -> Iterator[Record]:
    """The header is the first row with a question column. Several right answers in one cell are separated by |."""
    csv.field_size_limit(max(csv.field_size_limit(), RECORD_CHARACTERS))
    with open_text(path) as file:
        skipped = 0
        for line in itertools.islice(file, 20):
            skipped += 1
            headers = {mark: [_key(cell) for cell in next(csv.reader([line], delimiter=mark), [])] for mark in ",;\t|"}
            if marks := [mark for mark, cells in headers.items() if "question" in cells]:
                break
        else:
            raise InputError(f'{path}: no header row with a "question" column. The file must be UTF-8.')
        header, rows = headers[marks[0]], csv.reader(file, delimiter=marks[0], strict=True)
        if twice := [name for name in header if name and header.count(name) > 1]:
            raise InputError(f'{path}:{skipped}: the column "{twice[0]}" is given twice.')
        while True:
            number = skipped + rows.line_num + 1
            try:
                cells = next(rows)
                "".join(cells).encode("utf-8")
            except StopIteration:
                return
            except (csv.Error, UnicodeEncodeError) as error:
                cause = (
                    f"not CSV: {error}" if isinstance(error, csv.Error) else "not UTF-8 text. Save the file as UTF-8"
                )
                yield Record(number, problem=cause)
                continue
            if "".join(cells[len(header) :]).strip():
                yield Record(
                    number, problem=f"more cells than the header's {len(header)}. Quote a cell that holds {marks[0]!r}"
                )
            elif "".join(cells).strip() and list(map(_key, cells)) != header:
                row = zip(header, cells, strict=False)
                yield Record(number, {key: cell.split("|") if key in GOLD else cell.strip() for key, cell in row})
