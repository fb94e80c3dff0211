"""Parse: from a question to its constraints, query, answer key and entities."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from selfverify._internal.base import Root
from selfverify.language.dates.period import Period
from selfverify.llm import Model
from selfverify.qaap.facts import Query, read_query
from selfverify.qaap.parse import account
from selfverify.qaap.parse.asked import Asked
from selfverify.qaap.parse.constraint_values import as_in_a_case, query_fields, read_values, without_constraint
from selfverify.qaap.prompting import (
    Shape,
    conversation,
    general_examples,
    render,
    request_data,
    span_grammar,
)
from selfverify.specs import Spec

# What follows `{"entity":` in a reply. `span` is words copied from the question.
_GRAMMAR = (
    r'root ::= " " span ", \"relation\": \"" [^"\\\n]{2,60} "\", \"answer_key\": \"" ("object" | "subject")'
    r' "\", \"others\": [" (span (", " span)?)? "]}"'
    "\n"
)


@dataclass(frozen=True)
class Parsed:
    question: str
    specs: tuple[Spec, ...]  # of its constraints
    query: Query
    entities: tuple[str, ...]  # the query's given side first
    relation: str
    period: Period | None
    reading: tuple[str, ...] = ()  # how its dates and amounts were read
    unread: tuple[str, ...] = ()  # those that were not understood


class _Parts(Shape):
    entity: str
    relation: str
    answer_key: Literal["object", "subject"]
    others: list[str]


def parse(model: Model, asked: Asked, specs: Sequence[Spec], root: Root) -> Parsed:
    parts = _parts(model, asked.timeless, specs)
    entity = parts.entity.strip() or asked.timeless
    entities = tuple(dict.fromkeys([entity, *filter(str.strip, parts.others)]))
    relation = without_constraint(parts.relation.strip(), asked, specs)
    values = {spec.name: account.readable(spec, read_values(model, asked, entity, spec, root)) for spec in specs}
    query: dict[str, Any] = {"subject": entity, "relation": relation, "object": entity, parts.answer_key: None}
    query |= {spec.name: as_in_a_case(spec, values[spec.name]) for spec in specs if spec.query}
    return Parsed(
        question=asked.text,
        specs=tuple(specs),
        query=read_query(query, parts.answer_key, specs),
        entities=entities,
        relation=relation,
        period=asked.period,
        reading=tuple(account.reading(asked, specs, values)),
        unread=tuple(account.unread(asked, specs, values, " ".join([*entities, relation]))),
    )


def _parts(model: Model, timeless: str, specs: Sequence[Spec]) -> _Parts:
    """The model sees the question without its dates, so its reply serves every such question."""
    types = {field.name for spec in specs for field in query_fields(spec).values()}
    further = [
        each for name, examples in general_examples("parse_by_field").items() if name in types for each in examples
    ]
    messages = conversation(render("parse.j2"), [*general_examples("parse"), *further], timeless)
    grammar = _GRAMMAR + span_grammar(timeless)
    return request_data(model, _Parts, messages, max_tokens=90, opening='{"entity":', grammar=grammar)
