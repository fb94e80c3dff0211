"""A capable model takes a question apart in one request. It says which words give the period, and code reads them."""

import functools
import operator
from collections.abc import Sequence
from datetime import date
from typing import Any, Literal

from selfverify.language.text.asking import Wanted, wanted_by
from selfverify.llm import Model
from selfverify.qaap.facts import AnswerKey
from selfverify.qaap.parse.asked import Parts, read_marked
from selfverify.qaap.parse.constraint_values import is_name, is_period, query_fields
from selfverify.qaap.parse.constraints import counts_facts, filters_by_period
from selfverify.qaap.prompting import Shape, conversation, list_of, notes_on, render, request_data, shape_of
from selfverify.qaap.sources.kept import ExtractionTopic
from selfverify.specs import Spec
from selfverify.specs.fields import Field

REPLY_TOKENS = 400


class _Question(Shape):
    entity: str
    relation: str
    answer_key: AnswerKey
    others: list[str]
    events: bool = False
    wants: Wanted | None = None
    period: str | None = None


def parts_at_once(
    model: Model,
    question: str,
    fixed: Sequence[Spec],
    offered: Sequence[Spec],
    known: Sequence[ExtractionTopic],
    today: date,
    fiscal_year_start: int,
) -> Parts:
    """`known` are the topics of earlier questions, whose wording the model is asked to keep."""
    shown = {spec.name: spec for spec in fixed or offered if not filters_by_period(spec)}
    kinds = [(spec, _fields(spec), notes_on(spec, _fields(spec), other=spec.fact)) for spec in shown.values()]
    instructions = render("question.j2", kinds=kinds, are_fixed=bool(fixed))
    task = render("question_task.j2", question=question, known=known)
    reply = request_data(
        model, _shape(list(shown.values())), conversation(instructions, [], task), max_tokens=REPLY_TOKENS
    )
    assert isinstance(reply, _Question)

    values = {given.pop("constraint"): given for given in reply.model_dump(mode="json").get("constraints", ())}
    named = [value for name, given in values.items() for value in _names(shown[name], given)]
    entity = reply.entity.strip() or question
    wants = reply.wants or wanted_by(question)
    if wanted_by(question) == "how long" and not any(counts_facts(shown[name]) for name in values):
        wants = "how long"  # and not "how many", as "How many days passed" might suggest
    return Parts(
        asked=read_marked(question, reply.period, [entity, *reply.others, *named], today, fiscal_year_start),
        entity=entity,
        others=tuple(reply.others),
        relation=reply.relation,
        answer_key=reply.answer_key,
        wants=wants,
        events=reply.events,
        specs=tuple(fixed or map(shown.__getitem__, values)),
        values=values,
    )


def _fields(spec: Spec) -> dict[str, Field]:
    """Those that the model fills."""
    return {name: field for name, field in query_fields(spec).items() if not is_period(field)}


def _shape(specs: Sequence[Spec]) -> type[Shape]:
    if not specs:
        return _Question
    each: list[Any] = [
        shape_of(spec.name, constraint=Literal[spec.name], **{n: field.written for n, field in _fields(spec).items()})
        for spec in specs
    ]
    return shape_of("Question", _Question, constraints=list_of(functools.reduce(operator.or_, each)))


def _names(spec: Spec, values: dict[str, Any]) -> list[str]:
    """The values that are words of the question, and no amount."""
    return [value for name, value in values.items() if isinstance(value, str) and is_name(_fields(spec)[name])]
