"""Read cases and questions: the user's own, or a public data set as it is published.

A record's keys say what it is, so no format has to be named. Keys are compared without letter case, and `_`, `-` and a
space are alike.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from selfverify._internal.base import Frozen
from selfverify.errors import InputError
from selfverify.language.text.sentences import unwrapped
from selfverify.records.files import ARRAY_CHARACTERS, Record, open_text, read_rows
from selfverify.records.layouts import first_given

# For each part of a question, the keys that may hold it, in order of preference.
QUESTION = ("updated_question", "edited_question", "question", "questions", "query")
GOLD = (
    *("updated_answer", "answers", "answer", "targets", "target", "gold_answer", "gold_answers"),
    *("gold", "text_answers", "answers_spans", "expected", "expected_answer", "correct_answer", "ground_truth"),
)
KIND = ("type", "question_type", "temporal_question_type", "date_type")
ID = ("id", "idx", "question_idx", "question_id", "query_id")
CONTEXT = (
    *("paragraphs", "context", "contexts", "passage", "passages", "paragraph", "paras", "document", "documents"),
    *("article", "evidence", "source_text", "content", "text"),
)

_NO_ANSWER = ("", "unanswerable", "[unanswerable]")
_TYPOS = {"Odinal": "Ordinal", "Implicit:": "Implicit"}  # in TempQuestions' tags
_ANSWER_KEYS = ("WikidataLabel", "AnswerArgument", "text", "answer")
_STARTS_AS_DROP = re.compile(r'\s*\{\s*"[^"]+"\s*:\s*\{\s*"(?:passage|qa_pairs)"')
_PROSE_CHARACTERS = 200  # a cell this long, in a column that is not read, is probably the context

ByKey = dict[str, Any]  # a record, by the `_snake_case` of each name


class Item(Frozen):
    """One thing to score: a ready case, a question, or a record with a problem."""

    line: int
    id: str | int | None = None
    question: str | None = None
    gold: tuple[str, ...] | None = None  # empty if no answer is right
    types: tuple[str, ...] = ()
    context: str = ""
    case: dict[str, Any] | None = None
    is_kept_record: bool = False  # `case` is how an earlier run kept a labelled record
    problem: str | None = None
    as_published: bool = False  # it is TimeQA's, and so is scored as text even if its answer is a number


def read_items(path: Path) -> Iterator[Item]:
    record = None
    for record in _records(path):
        try:
            yield from _items(record, path)
        except ValueError as error:
            yield Item(line=record.line, problem=str(error).splitlines()[0])
    if record is None and path.suffix.lower() in (".csv", ".tsv"):
        raise InputError(f'{path}: no rows under a header with a "question" column.')


def _records(path: Path) -> Iterator[Record]:
    """DROP is one JSON object, larger than a record may be."""
    if path.is_file():
        with open_text(path) as file:
            try:
                head = file.read(_PROSE_CHARACTERS)
                if _STARTS_AS_DROP.match(head):
                    return iter([Record(1, json.loads(head + file.read(ARRAY_CHARACTERS)))])
            except (ValueError, OSError, EOFError, RecursionError):
                pass  # `read_rows` names the fault and its line
    return read_rows(path, columns=QUESTION + GOLD)


def _items(record: Record, path: Path) -> Iterator[Item]:
    if record.problem:
        raise ValueError(record.problem)
    row = {_snake_case(key): value for key, value in record.data.items()}
    if record.cells:
        yield _question(record.line, _from_table(row, record, path))
    elif _is_case(row):
        yield _case(record, row)
    elif row and all(isinstance(page, dict) and "qa_pairs" in page for page in row.values()):
        yield from (_question(record.line, each) for page in row.values() for each in _from_drop(page))
    elif "qa_pairs" in row:
        yield from (_question(record.line, each) for each in _from_drop(row))
    elif row.keys() >= {"questions", "paras"}:
        yield from (_question(record.line, each) for each in _from_annotated_timeqa(row))
    elif "freebase_answers" in row:  # tempqa-wd, whose `answers` are Wikidata's identifiers
        yield _question(record.line, row | {"question": row.get("text"), "answers": row["freebase_answers"] or None})
    else:
        yield _question(record.line, row)


def _snake_case(key: str) -> str:
    """Other marks stay, so that a data set's `_id` is not its `id`."""
    return re.sub(r"[\s_-]+", "_", key.strip().casefold())


def _is_case(row: ByKey) -> bool:
    passages = row.get("passages")
    has_facts = isinstance(passages, list) and any(isinstance(each, dict) and "facts" in each for each in passages)
    return has_facts or "args" in row or isinstance(row.get("query"), dict) or ("constraint" in row and "query" in row)


def _identity(line: int, row: ByKey) -> dict[str, Any]:
    name = first_given(row, *ID)
    question = next((row[key] for key in QUESTION if isinstance(row.get(key), str) and row[key].strip()), None)
    return {"line": line, "id": name if type(name) in (str, int) else None, "question": question}


def _case(record: Record, row: ByKey) -> Item:
    gold = None if row.get("answers") is None else _texts(row["answers"])
    kinds = row["meta"].get("type") if isinstance(row.get("meta"), dict) else None
    return Item(**_identity(record.line, row), case=record.data, gold=gold, types=_texts(kinds))


def _question(line: int, row: ByKey) -> Item:
    known = _identity(line, row)
    if not known["question"]:
        return Item(**known, problem="question: missing")
    if (gold := first_given(row, *GOLD)) is None:
        return Item(**known, problem="answer: missing, so the question cannot be scored")
    context = next((row[key] for key in CONTEXT if row.get(key) and row[key] != known["question"]), None)
    if not context and (unread := _unread_prose(row)):
        return Item(**known, problem=f'context: missing. If "{unread}" holds it, rename that to "context"')
    return Item(
        **known,
        gold=tuple(text for text in _texts(gold) if text.lower() not in _NO_ANSWER),
        types=tuple(_TYPOS.get(kind, kind) for kind in _texts(first_given(row, *KIND)) if kind),
        context="\n".join(map(unwrapped, _context_lines(context))),
        as_published="targets" in row and str(row.get("idx")).startswith("/wiki/"),
    )


def _unread_prose(row: ByKey) -> str | None:
    """The name of a long text that holds the gold answer. Without it, the question would score 0 with no word why."""
    gold = [text for text in _texts(first_given(row, *GOLD)) if text]
    for key, value in row.items():
        is_prose = key not in QUESTION + GOLD and isinstance(value, str) and len(value) > _PROSE_CHARACTERS
        if is_prose and any(text in value for text in gold) and re.search(r"text|doc|source|passage|para|body", key):
            return key
    return None


def _from_table(row: ByKey, record: Record, path: Path) -> ByKey:
    """Several right answers in one cell are separated by |."""
    if not row.keys() & set(QUESTION):
        raise InputError(f'{path}: no header row with a "question" column. Found: {", ".join(record.data):.200}')
    return {key: cell.split("|") if key in GOLD else cell.strip() for key, cell in row.items()}


def _from_drop(page: ByKey) -> Iterator[ByKey]:
    for pair in _listed(page["qa_pairs"], dict, "qa_pairs"):
        given = _listed([pair.get("answer") or {}, *(pair.get("validated_answers") or ())], dict, "answer")
        gold = list(dict.fromkeys(filter(None, map(_drop_answer, given)))) or None
        yield {
            "id": pair.get("query_id"),
            "question": pair.get("question"),
            "answer": gold,
            "context": page.get("passage"),
        }


def _drop_answer(answer: ByKey) -> str:
    """A number, a date, or spans that are the answer only together."""
    day = answer["date"] if isinstance(answer.get("date"), dict) else {}
    date = " ".join(str(day[part]) for part in ("day", "month", "year") if day.get(part))
    return "".join(_texts(answer.get("number"))) or ", ".join(_texts(answer.get("spans"))) or date


def _from_annotated_timeqa(page: ByKey) -> Iterator[ByKey]:
    """A page with its questions, each a pair of its text and its answers."""
    for number, pair in enumerate(_listed(page["questions"], list, "questions")):
        question, answers = pair
        if not isinstance(question, str):
            raise ValueError("questions: they give a period and no wording. Use a file with worded questions")
        name = f"{page.get('index')}#{number}"
        yield {"idx": name, "question": question, "targets": answers, "type": page.get("type"), "paras": page["paras"]}


def _listed(value: Any, kind: type, name: str) -> list[Any]:
    if not isinstance(value, list) or not all(isinstance(each, kind) for each in value):
        raise ValueError(f"{name}: not laid out as in the published data set")
    return value


def _texts(value: Any) -> tuple[str, ...]:
    if isinstance(value, list):
        return tuple(text for item in value for text in _texts(item))
    if isinstance(value, dict) and "spans" in value:
        return _texts(value["spans"]) if "types" in value else (_drop_answer(value),)
    if isinstance(value, dict):
        keys = [key for key in _ANSWER_KEYS if key in value]
        if not keys:
            raise ValueError("answer: expected text or a list of texts")
        return _texts(value[keys[0]])
    if stamp := re.fullmatch(r"((\d{4})-(\d\d-\d\d))T00:00:00Z", str(value)):  # Wikidata pads a bare year to 1 January
        return (stamp[1], stamp[2]) if stamp[3] == "01-01" else (stamp[1],)
    return () if value is None else (str(value).strip(),)


def _context_lines(value: Any) -> Iterator[str]:
    """A section's title stands above its first paragraph. MenatQA's `updated_text` is the text in shuffled order."""
    title = None
    for part in value if isinstance(value, list) else [value]:
        if not isinstance(part, dict):
            yield from _texts(part)
            continue
        if (text := part.get("updated_text") or first_given(part, *CONTEXT)) is None:
            raise ValueError('context: expected text, or paragraphs that each have a "text"')
        if part.get("title") != title:
            title = part.get("title")
            yield from _texts(title)
        yield from _texts(text)
