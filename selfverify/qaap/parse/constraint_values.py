"""Read a constraint's value from a question, in the shape that its spec declares. The model reads what code cannot."""

import re
from collections.abc import Sequence
from typing import Any

from selfverify._internal.base import Root
from selfverify.language.amounts.limits import spelt
from selfverify.llm import Model
from selfverify.qaap.field_values import as_in_a_reply
from selfverify.qaap.parse.asked import Asked, Parts
from selfverify.qaap.prompting import (
    conversation,
    example_cases,
    notes_on,
    render,
    request_data,
    shape_of,
)
from selfverify.records.types import choices
from selfverify.specs import Spec
from selfverify.specs.fields import AnchorField, Field, PeriodField, QuantityField, RecordField

Values = dict[str, Any]  # by field, as a case spells them

_ONLY_FIELD = "value"


def whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{pattern})(?!\w)", re.IGNORECASE)


def query_fields(spec: Spec) -> dict[str, Field]:
    if isinstance(spec.query, RecordField):
        return spec.query.fields
    return {_ONLY_FIELD: spec.query} if spec.query else {}


def as_in_a_case(spec: Spec, values: Values) -> Any:
    return values if isinstance(spec.query, RecordField) else values[_ONLY_FIELD]


def is_period(field: Field) -> bool:
    return isinstance(field, PeriodField) and not isinstance(field, AnchorField)


def is_name(field: Field) -> bool:
    """Whether its value is free text from the question."""
    return isinstance(field, AnchorField) or (type(field) is Field and str in choices(field.kind))


def without_constraint(relation: str, asked: Asked, specs: Sequence[Spec]) -> str:
    """Asked for each "last chair", a model lists only one. Asked for each "chair", it lists them all."""
    patterns = [
        pattern
        for spec in specs
        if not spec.answer
        for meanings in spec.words.values()
        for pattern in meanings.values()
    ]
    if any(isinstance(field, QuantityField) for spec in specs for field in query_fields(spec).values()):
        patterns += [re.escape(amount.words) for amount in asked.amounts if amount.is_limit]
    plain = relation
    for pattern in patterns:
        plain = whole_words(pattern).sub("", plain)
    return " ".join(plain.split()) or relation


def read_values(model: Model, parts: Parts, spec: Spec, root: Root) -> Values:
    """Code's reading of dates and limits comes first, then what the model said, then the spec's own words."""
    asked, entity, fields = parts.asked, parts.entity, query_fields(spec)
    period = asked.period.spelt() if asked.period else None
    values = _by_words(asked, spec) | dict(parts.values.get(spec.name, {})) | _limits(asked, fields)
    values |= {name: period for name, field in fields.items() if is_period(field)}
    if missing := {name: field for name, field in fields.items() if name not in values}:
        values |= _by_model(model, asked.text, spec, missing, root)
    return {
        name: None if not field.required and str(values[name]).casefold() == entity.casefold() else values[name]
        for name, field in fields.items()
    }


def _limits(asked: Asked, fields: dict[str, Field]) -> Values:
    """The quantity fields, if each limit in the question has a field of its own name, such as `at_least`."""
    names = [name for name, field in fields.items() if isinstance(field, QuantityField)]
    limits = [amount for amount in asked.amounts if amount.is_limit]
    bounds = [(bound, spelt(quantity)) for limit in limits for bound, quantity in limit.bounds.items()]
    values: Values = dict(bounds)
    is_clear = limits and all(limit.bounds for limit in limits) and len(values) == len(bounds)
    return dict.fromkeys(names) | values if is_clear and values.keys() <= set(names) else {}


def _by_words(asked: Asked, spec: Spec) -> Values:
    """For each field, the first of its values whose pattern the question holds."""
    values: Values = {}
    for name, meanings in spec.words.items():
        for meaning, pattern in meanings.items():
            if whole_words(pattern).search(asked.timeless):
                values.setdefault(name, meaning)
    return values


def _by_model(model: Model, question: str, spec: Spec, fields: dict[str, Field], root: Root) -> Values:
    examples = []
    for case in example_cases(spec, root):
        known = (case.query or {}).get(spec.name)
        has_names = isinstance(spec.query, RecordField) and isinstance(known, dict)
        given = {name: known.get(name) if known and has_names else known for name in fields}
        examples.append((case.question or "", {name: as_in_a_reply(fields[name], raw) for name, raw in given.items()}))
    shape = shape_of("Value", **{name: field.written for name, field in fields.items()})
    messages = conversation(
        render("value.j2", spec=spec, fields=fields, notes=notes_on(spec, fields, other=spec.fact)), examples, question
    )
    return request_data(model, shape, messages, max_tokens=80).model_dump(mode="json")
