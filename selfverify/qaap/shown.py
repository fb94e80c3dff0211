"""Worked examples for prompts: general ones from the templates, and a spec's own from its cases.jsonl."""

import functools
from pathlib import Path
from typing import Any

import yaml

from selfverify.errors import SpecError
from selfverify.qaap.structured import TEMPLATES
from selfverify.specs import Spec, folders
from selfverify.verifiers import Case
from selfverify.verifiers.records import read_records

CASES = 3


@functools.cache
def general(name: str) -> Any:
    return yaml.safe_load((TEMPLATES / f"{name}.yaml").read_bytes())


def example_cases(spec: Spec, root: Path | None) -> list[Case]:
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
