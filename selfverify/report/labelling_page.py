"""The page on which a person labels records with the keyboard."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from selfverify.records.types import choices
from selfverify.records.values import as_json
from selfverify.report import conversation
from selfverify.report.html import render
from selfverify.specs.examples import SOURCE

if TYPE_CHECKING:
    from selfverify.review.question import Question
    from selfverify.specs import Spec
    from selfverify.specs.examples import ReadRow

SHOWN = 200  # records. The saved file has the others too


class Item(NamedTuple):
    """A record to label."""

    args: Mapping[str, Any]
    stored: Mapping[str, Any]  # as the saved file has it, without its label
    label: Any = None  # that it has already
    question: Question | None = None
    is_made_up: bool = False  # so it is saved only with a label


def labelling(spec: Spec, rows: Sequence[ReadRow], questions: Sequence[Question]) -> str:
    rule, items = spec.entry_rule, list(_items(spec, rows, questions))
    items.sort(key=lambda item: (item.label is not None, item.question is None))
    # Each record stays a text, since a browser would round a long number.
    records = [{"text": json.dumps(item.stored), "label": item.label, "madeUp": item.is_made_up} for item in items]
    return render(
        "labelling.html.j2",
        scripts=("labelling.js",),
        spec=spec,
        items=items[:SHOWN],
        is_true_or_false=set(choices(rule.returns)) == {bool},
        conversation=conversation,
        data={"records": records, "column": spec.label, "file": f"{spec.name}.labels.jsonl"},
    )


def _items(spec: Spec, rows: Sequence[ReadRow], questions: Sequence[Question]) -> list[Item]:
    items, unplaced = [], list(questions)
    for read in rows:
        if read.arguments is None or (read.example and not read.example.valid):
            continue
        args = spec.entry_rule.reader.as_record(read.arguments)
        stored = {key: value for key, value in read.row.data.items() if key not in (SOURCE, spec.label)}
        label = read.example and (as_json(read.example.expected) if read.example.applies else "n/a")
        question = next((question for question in unplaced if question.args == args), None)
        unplaced = [other for other in unplaced if other is not question]
        items.append(Item(args, stored, label, question))
    return [*items, *(Item(question.args, question.args, None, question, is_made_up=True) for question in unplaced)]
