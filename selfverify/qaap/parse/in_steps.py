"""A small model takes a question apart in several short requests. Cues are hints to it, and can save it one."""

import functools
from collections.abc import Sequence
from datetime import date
from typing import Literal

from selfverify._internal.base import Root
from selfverify.language.text.asking import asks_about_events, wanted_by
from selfverify.llm import Model
from selfverify.qaap.decide.coverage import needs_every_fact
from selfverify.qaap.parse.asked import Asked, Parts, read_question
from selfverify.qaap.parse.constraint_values import query_fields, whole_words
from selfverify.qaap.parse.constraints import filters_by_period
from selfverify.qaap.prompting import (
    Shape,
    conversation,
    example_cases,
    general_examples,
    list_of,
    render,
    request_data,
    shape_of,
    span_grammar,
)
from selfverify.specs import Spec
from selfverify.specs.fields import QuantityField

EXAMPLES_PER_SPEC = 2

# What follows `{"entity":` in a reply. `span` is words copied from the question.
_GRAMMAR = (
    r'root ::= " " span ", \"relation\": \"" [^"\\\n]{2,60} "\", \"answer_key\": \"" ("object" | "subject")'
    r' "\", \"others\": [" (span (", " span)?)? "]}"'
    "\n"
)


class _Names(Shape):
    entity: str
    relation: str
    answer_key: Literal["object", "subject"]
    others: list[str]


def parts_in_steps(model: Model, asked: Asked, fixed: Sequence[Spec], offered: Sequence[Spec], root: Root) -> Parts:
    specs, wants = fixed or pick_constraints(model, asked, offered, root), wanted_by(asked.text)
    names = _names(model, asked.timeless, specs)
    # A lookup is safe either way, since its direct answer is set beside it.
    events = needs_every_fact(specs, wants) and asks_about_events(asked.text)
    entity = names.entity.strip() or asked.timeless
    return Parts(asked, entity, tuple(names.others), names.relation, names.answer_key, wants, events, tuple(specs))


def _names(model: Model, timeless: str, specs: Sequence[Spec]) -> _Names:
    """The model sees the question without its dates, so its reply serves every such question."""
    types = {field.name for spec in specs for field in query_fields(spec).values()}
    further = [
        each for name, examples in general_examples("parse_by_field").items() if name in types for each in examples
    ]
    messages = conversation(render("parse.j2"), [*general_examples("parse"), *further], timeless)
    grammar = _GRAMMAR + span_grammar(timeless)
    return request_data(model, _Names, messages, max_tokens=90, opening='{"entity":', grammar=grammar)


def pick_constraints(model: Model, asked: Asked, specs: Sequence[Spec], root: Root) -> list[Spec]:
    if len(specs) == 1:
        return list(specs)
    cued = suggested(asked, specs)
    if len(cued) == 1 and all(spec.cue or filters_by_period(spec) for spec in specs):
        return cued
    return _chosen_by_model(model, asked, specs, root)


def suggested(asked: Asked, specs: Sequence[Spec]) -> list[Spec]:
    """The specs whose cue the question holds. A period or a limit is a cue for the specs that take one."""
    has_limit = any(amount.is_limit for amount in asked.amounts)
    return [
        spec
        for spec in specs
        if (spec.cue and whole_words(spec.cue).search(asked.timeless))
        or (asked.period and filters_by_period(spec))
        or (has_limit and any(isinstance(field, QuantityField) for field in query_fields(spec).values()))
    ]


def _chosen_by_model(model: Model, asked: Asked, specs: Sequence[Spec], root: Root) -> list[Spec]:
    """By the specs' descriptions and example cases."""
    by_name = {spec.name: spec for spec in specs}
    examples = [
        (_with_hint(_read_example(question), specs), {"constraints": names})
        for question, names in _examples(specs, root)
    ]
    kinds = " | ".join(f'"\\"{name}\\""' for name in by_name)
    reply = request_data(
        model,
        shape_of("Kinds", constraints=list_of(Literal[tuple(by_name)])),
        conversation(render("constraints.j2", specs=specs), examples, _with_hint(asked, specs)),
        max_tokens=30,
        opening='{"constraints":',
        grammar=f'root ::= " [" (kind (", " kind)? (", " kind)?)? "]}}"\nkind ::= {kinds}',
    )
    return [by_name[name] for name in dict.fromkeys(reply.model_dump()["constraints"])]


@functools.lru_cache(256)
def _read_example(question: str) -> Asked:
    return read_question(question, date(2024, 1, 1))  # any day serves: a hint needs only to know that there is a date


def _with_hint(asked: Asked, specs: Sequence[Spec]) -> str:
    return f"{asked.text}\nHint: {', '.join(spec.name for spec in suggested(asked, specs)) or 'none'}"


def _examples(specs: Sequence[Spec], root: Root) -> list[tuple[str, Sequence[str]]]:
    """Each spec's in turn, so that no run of one answer sways the model. Then those with several kinds, or none."""
    names, by_spec = {spec.name for spec in specs}, [example_cases(spec, root) for spec in specs]
    cases = [cases[at] for at in range(EXAMPLES_PER_SPEC) for cases in by_spec if at < len(cases)]
    examples = [*((case.question or "", case.constraint) for case in cases), *general_examples("constraints")]
    return [(question, kinds) for question, kinds in examples if names.issuperset(kinds)]
