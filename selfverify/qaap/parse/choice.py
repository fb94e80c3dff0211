"""Which constraints a question has. Cues are hints: the model may choose any spec, whatever the question's words."""

import functools
from collections.abc import Sequence
from datetime import date
from typing import Literal

from selfverify._internal.base import Root
from selfverify.errors import InputError
from selfverify.llm import Model, profile_of
from selfverify.qaap import few_shot
from selfverify.qaap.parse.asked import Asked, read_question
from selfverify.qaap.parse.constraint_values import query_fields, whole_words
from selfverify.qaap.structured import conversation, list_of, render, request_data, shape_of
from selfverify.specs import Spec
from selfverify.specs.fields import PeriodField, QuantityField

EXAMPLES_PER_SPEC = 2


def pick_constraints(model: Model, asked: Asked, specs: Sequence[Spec], root: Root) -> list[Spec]:
    """The `match` specs, then the `select` specs. A stated period is never ignored."""
    picked = _settled_by_cues(model, asked, specs) or _chosen_by_model(model, asked, specs, root)
    if not picked or (asked.period and not any(isinstance(spec.query, PeriodField) for spec in picked)):
        picked = [spec for spec in specs if _takes_any_period(spec)][:1] + picked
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
        or (asked.period and _takes_any_period(spec))
        or (has_limit and any(isinstance(field, QuantityField) for field in query_fields(spec).values()))
    ]


def _takes_any_period(spec: Spec) -> bool:
    return isinstance(spec.query, PeriodField) and spec.kind == "match" and not spec.cue


def _has_cue(spec: Spec) -> bool:
    return bool(spec.cue) or _takes_any_period(spec)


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
        conversation(render("constraint.j2", specs=specs), examples, _with_hint(asked, specs)),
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
    by_spec = [few_shot.example_cases(spec, root) for spec in specs if needs_all or not _has_cue(spec)]
    cases = [cases[at] for at in range(EXAMPLES_PER_SPEC) for cases in by_spec if at < len(cases)]
    examples = [*((case.question or "", case.constraint) for case in cases), *few_shot.general("constraint")]
    return [(question, kinds) for question, kinds in examples if names.issuperset(kinds)]
