"""Worked examples for prompts: general ones from the templates, and a spec's own from its cases.jsonl."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import yaml

from selfverify._internal.base import Root
from selfverify.errors import SpecError
from selfverify.qaap.casefile import fact_fields
from selfverify.qaap.cases import Case
from selfverify.qaap.field_values import as_in_a_reply
from selfverify.qaap.structured import TEMPLATES
from selfverify.records.files import read_records
from selfverify.specs import Spec, folders

CASES, SENTENCES = 3, 6


@functools.cache
def general(name: str) -> Any:
    return yaml.safe_load((TEMPLATES / f"{name}.yaml").read_bytes())


class ExampleSentence(NamedTuple):
    """A sentence of an example case, with the facts that quote it. Each fact has its `answer`."""

    entity: str
    relation: str
    text: str
    facts: list[dict[str, Any]]


def example_sentences(specs: Sequence[Spec], fields: Sequence[str], root: Root) -> list[ExampleSentence]:
    """The first few whose facts have all these fields."""
    types = fact_fields(specs)
    found: dict[str, ExampleSentence] = {}
    for case in (case for spec in specs for case in example_cases(spec, root)):
        query = case.query or {}
        about = query.get("subject") or query.get("object") or "", query.get("relation") or ""
        for fact in (fact for passage in case.passages or () for fact in passage.facts):
            if (text := fact.get("quote")) and all(name in fact for name in fields):
                answer = {"answer": fact.get(case.answer_key or "object")}
                found.setdefault(text, ExampleSentence(*about, text, [])).facts.append(
                    answer | {name: as_in_a_reply(types[name], fact[name]) for name in fields}
                )
    return list(found.values())[:SENTENCES]


def example_cases(spec: Spec, root: Root) -> list[Case]:
    """The first few that have a question."""
    folder = folders(root).get(spec.name)
    if not folder or not (path := folder / "cases.jsonl").exists():
        return []
    cases = []
    for record in read_records(path):
        try:
            cases.append(Case.model_validate(record.data))
        except ValueError:
            raise SpecError(f"{path}:{record.line}: not a case. For the cause, run: selfverify verify {path}") from None
    return [case for case in cases if case.question and case.query][:CASES]
