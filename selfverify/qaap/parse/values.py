"""Read a constraint's value from a question, in the shape that its spec declares. The model reads what code cannot."""

import re
from collections.abc import Sequence
from typing import Any

from selfverify._base import Root
from selfverify.language.period import Period
from selfverify.llm import Model
from selfverify.qaap import few_shot
from selfverify.qaap.structured import conversation, obtain, render, shape_of
from selfverify.specs import Spec
from selfverify.specs.fields import AnchorField, Field, PeriodField, RecordField


def whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{pattern})(?!\w)", re.IGNORECASE)


def without_constraint(relation: str, specs: Sequence[Spec]) -> str:
    """Asked for each "last chair", a model lists only one. Asked for each "chair", it lists them all."""
    plain = relation
    for pattern in (pattern for spec in specs for meanings in spec.words.values() for pattern in meanings.values()):
        plain = whole_words(pattern).sub("", plain)
    return " ".join(plain.split()) or relation


def read_value(model: Model, question: str, period: Period | None, entity: str, spec: Spec, root: Root) -> Any:
    """As a case spells it."""
    assert spec.query
    fields: dict[str, Field] = spec.query.fields if isinstance(spec.query, RecordField) else {"value": spec.query}
    value: dict[str, Any] = {}
    for name, field in fields.items():
        if isinstance(field, PeriodField) and not isinstance(field, AnchorField):
            value[name] = period.spelt() if period else None
        for meaning, pattern in spec.words.get(name, {}).items():
            if whole_words(pattern).search(question):
                value.setdefault(name, meaning)
    if asked := {name: field for name, field in fields.items() if name not in value}:
        for name, read in _by_model(model, question, spec, asked, root).items():
            repeats_entity = not asked[name].required and str(read).casefold() == entity.casefold()
            value[name] = None if repeats_entity else read
    return value if isinstance(spec.query, RecordField) else value["value"]


def _by_model(model: Model, question: str, spec: Spec, asked: dict[str, Field], root: Root) -> dict[str, Any]:
    examples = []
    for case in few_shot.example_cases(spec, root):
        known = (case.query or {}).get(spec.name)
        named = (
            known if isinstance(spec.query, RecordField) and isinstance(known, dict) else dict.fromkeys(asked, known)
        )
        examples.append((case.question or "", {name: named.get(name) for name in asked}))
    shape = shape_of("Value", **{name: field.written for name, field in asked.items()})
    messages = conversation(render("value.j2", spec=spec, fields=asked), examples, question)
    return obtain(model, shape, messages, max_tokens=80).model_dump(mode="json")
