"""Which constraints a question has, and how they work together. Cues are only hints to the model."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import Any, Literal

from selfverify._internal.base import Root
from selfverify.errors import InputError
from selfverify.language.dates.period import Period
from selfverify.language.text.asking import wanted_by
from selfverify.llm import Model, profile_of
from selfverify.qaap.facts import read_query
from selfverify.qaap.field_values import Anchor
from selfverify.qaap.parse.asked import Asked, read_question
from selfverify.qaap.parse.constraint_values import query_fields, whole_words
from selfverify.qaap.parse.question import Parsed
from selfverify.qaap.prompting import (
    conversation,
    example_cases,
    general_examples,
    list_of,
    render,
    request_data,
    shape_of,
)
from selfverify.specs import Spec
from selfverify.specs.fields import PeriodField, QuantityField

EXAMPLES_PER_SPEC = 2
_UP_TO = re.compile(r"\bas (?:of|at)\b", re.IGNORECASE)


def pick_constraints(model: Model, asked: Asked, specs: Sequence[Spec], root: Root) -> list[Spec]:
    """The `match` specs, then the `select` specs. A stated period is never ignored."""
    picked = _settled_by_cues(model, asked, specs) or _chosen_by_model(model, asked, specs, root)
    if not picked or (asked.period and not any(isinstance(spec.query, PeriodField) for spec in picked)):
        picked = [spec for spec in specs if _filters_by_period(spec)][:1] + picked
    if not picked:
        names = ", ".join(spec.name for spec in specs)
        raise InputError(f"No constraint fits the question. Choose one with --constraint: {names}.")
    return [spec for spec in picked if spec.kind == "match"] + [spec for spec in picked if spec.kind == "select"]


def suggested(asked: Asked, specs: Sequence[Spec]) -> list[Spec]:
    """The specs whose cue the question holds. A period or a limit is a cue for the specs that take one."""
    has_limit = any(amount.is_limit for amount in asked.amounts)
    return [
        spec
        for spec in specs
        if (spec.cue and whole_words(spec.cue).search(asked.timeless))
        or (asked.period and _filters_by_period(spec))
        or (has_limit and any(isinstance(field, QuantityField) for field in query_fields(spec).values()))
    ]


def _filters_by_period(spec: Spec) -> bool:
    """Whether it is the spec for any stated period, which needs no cue."""
    return _takes_period(spec) and spec.kind == "match" and not spec.cue


def _has_cue(spec: Spec) -> bool:
    return bool(spec.cue) or _filters_by_period(spec)


def _settled_by_cues(model: Model, asked: Asked, specs: Sequence[Spec]) -> list[Spec]:
    """A single cue saves a small model the call, which costs it much. A capable model is asked all the same."""
    if len(specs) == 1:
        return list(specs)
    cued = suggested(asked, specs)
    all_have_cues = all(map(_has_cue, specs))
    return cued if len(cued) == 1 and all_have_cues and profile_of(model).needs_steps else []


def _chosen_by_model(model: Model, asked: Asked, specs: Sequence[Spec], root: Root) -> list[Spec]:
    """By the specs' descriptions and example cases."""
    by_name = {spec.name: spec for spec in specs}
    examples = [
        (_with_hint(_read_example(question), specs), {"constraints": names})
        for question, names in _examples(model, specs, root)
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


def _examples(model: Model, specs: Sequence[Spec], root: Root) -> list[tuple[str, Sequence[str]]]:
    """Each spec's in turn, so that no run of one answer sways the model. Then those with several kinds, or none.

    A capable model needs examples only of a spec that the hint cannot name. The others would double its prompt.
    """
    names, needs_all = {spec.name for spec in specs}, profile_of(model).needs_steps
    by_spec = [example_cases(spec, root) for spec in specs if needs_all or not _has_cue(spec)]
    cases = [cases[at] for at in range(EXAMPLES_PER_SPEC) for cases in by_spec if at < len(cases)]
    examples = [*((case.question or "", case.constraint) for case in cases), *general_examples("constraints")]
    return [(question, kinds) for question, kinds in examples if names.issuperset(kinds)]


def composed(parsed: Parsed, offered: Sequence[Spec]) -> Parsed:
    """`offered` are the specs that may be brought in. With none, the user chose, and no spec is added or dropped."""
    specs = list(parsed.specs)
    if offered:
        specs = _without_second_use_of_date(parsed, _with_one_result(parsed, specs))
    values = {spec.name: parsed.query.written[spec.name] for spec in specs if spec.query}
    orders = [spec for spec in specs if spec.kind == "select" and not spec.answer and not _takes_period(spec)]
    if orders and parsed.period and _UP_TO.search(parsed.question):
        # "The latest as of 2015" is the latest of all up to then, and not of what held in 2015.
        if filters := [spec for spec in offered if _filters_by_period(spec)][:1]:
            specs = filters + [spec for spec in specs if not _takes_period(spec) or spec.answer]
        values |= {spec.name: Period(None, parsed.period.end).spelt() for spec in specs if _filters_by_period(spec)}
    sides = {side: parsed.query.written[side] for side in ("subject", "relation", "object")}
    written = sides | {spec.name: values[spec.name] for spec in specs if spec.query}
    return replace(parsed, specs=tuple(specs), query=read_query(written, parsed.query.answer_key, specs))


def _takes_period(spec: Spec) -> bool:
    return type(spec.query) is PeriodField


def _with_one_result(parsed: Parsed, specs: list[Spec]) -> list[Spec]:
    """A question like "How many trails are over 5 km?" counts what a limit lets through, and needs no total."""
    limits = [spec for spec in specs if spec.kind == "match" and not _takes_period(spec)]
    limits = [spec for spec in limits if not any(parsed.query.asked(spec.name, Anchor))]
    computing = [spec for spec in specs if spec.answer]
    kept = [] if limits and wanted_by(parsed.question) == "how many" else computing[:1]
    return [spec for spec in specs if not spec.answer] + kept


def _without_second_use_of_date(parsed: Parsed, specs: list[Spec]) -> list[Spec]:
    """Once a constraint has taken the 2021 of "in fiscal year 2021", the calendar's 2021 does not apply as well."""
    years = {known.year for known in (parsed.period or Period()).dates.values()}
    others = [spec for spec in specs if not _filters_by_period(spec)]
    used = {year for spec in others for year in _years(parsed.query.values.get(spec.name))}
    return others if years & used else specs


def _years(value: Any) -> Iterator[int]:
    if isinstance(value, Period):
        yield from (known.year for known in value.dates.values())
    elif isinstance(value, dict):
        yield from (year for part in value.values() for year in _years(part))
    elif isinstance(value, str | int | date):
        yield from map(int, re.findall(r"(?<!\d)\d{4}(?!\d)", str(value)))
