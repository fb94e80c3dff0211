"""The page on which a person labels records with the keyboard."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from selfverify.records.types import choices
from selfverify.report import conversation
from selfverify.report.html import render

if TYPE_CHECKING:
    from selfverify.review.question import Question
    from selfverify.specs import Spec

SHOWN = 200  # records. The saved file has the others too


class RecordToLabel(NamedTuple):
    """A record to label."""

    args: Mapping[str, Any]
    stored: Mapping[str, Any]  # as the saved file has it, without its label
    label: Any = None  # that it has already
    question: Question | None = None
    is_made_up: bool = False  # so it is saved only with a label


def labelling(spec: Spec, items: Sequence[RecordToLabel]) -> str:
    items = sorted(items, key=lambda item: (item.label is not None, item.question is None))
    # Each record stays a text, since a browser would round a long number.
    records = [{"text": json.dumps(item.stored), "label": item.label, "madeUp": item.is_made_up} for item in items]
    return render(
        "labelling.html.j2",
        scripts=("labelling.js",),
        spec=spec,
        items=items[:SHOWN],
        is_true_or_false=set(choices(spec.entry_rule.returns)) == {bool},
        conversation=conversation,
        data={"records": records, "column": spec.label, "file": f"{spec.name}.labels.jsonl"},
    )
