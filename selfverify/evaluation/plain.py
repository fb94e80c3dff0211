"""A plain spec's rule on a record, or on a case's `args`. No fact is involved."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from selfverify.errors import BadCase, VerifierError
from selfverify.qaap.cases import Case
from selfverify.qaap.results import Result
from selfverify.records.files import Record, read_rows
from selfverify.records.values import BadValue
from selfverify.runtime.verifier import Verifier
from selfverify.scoring.grading import Grader
from selfverify.specs import Rule, Spec
from selfverify.specs.model import LABEL
from selfverify.specs.values import as_json, as_record, column_for, is_blank, read_arguments, read_label


def apply_rule(verifier: Verifier, case: Case) -> Result:
    """`answer` is what the rule returns. A false rule scores the share of its clauses that are met, and says why."""
    verdict = Grader(verifier).verdict(_arguments(case, verifier.spec.entry_rule))
    if verdict.error:
        raise VerifierError(verdict.error)
    return Result(
        id=case.id,
        status="verified",
        answer=verdict.value,
        answers=(verdict.value,),
        score=verdict.score,
        reason=verdict.reason,
        evidence_level=verifier.evidence_level,
    )


def read_plain_rows(path: Path, spec: Spec) -> Iterator[Record]:
    return read_rows(path, columns=[*spec.entry_rule.parameters, spec.label])


def is_record(row: Mapping[str, Any], rule: Rule) -> bool:
    """Whether a row is a flat record, and not a case. A record's own fields may have the names of a case's keys."""
    if isinstance(args := row.get("args"), dict) and args.keys() == rule.parameters.keys():
        return False
    try:
        present = [name for name in rule.parameters if column_for(name, row)]
    except BadValue:
        return True
    if "args" in present or len(present) == len(rule.parameters):
        return True
    is_case = "args" in row or "passages" in row
    return not is_case or (bool(present) and not row.keys() <= Case.model_fields.keys())


def record_id(row: Mapping[str, Any]) -> str | int | None:
    return next((value for key, value in row.items() if key.lower() == "id" and type(value) in (str, int)), None)


def case_of_record(row: Mapping[str, Any], spec: Spec, *, cells: bool) -> dict[str, Any]:
    """Without its label. With `cells`, its values are a table's text."""
    with _naming_the_field(""):
        arguments = read_arguments(spec.entry_rule, row, cells=cells)
    return {"id": record_id(row), "constraint": spec.name, "args": as_record(spec.entry_rule, arguments)}


def label_of_record(row: Mapping[str, Any], spec: Spec) -> Any:
    """As JSON; None if the record has no label."""
    with _naming_the_field(""):
        names = [name for name in (spec.label, LABEL) if name not in spec.entry_rule.parameters]
        column = next(filter(None, (column_for(name, row) for name in names)), None)
    if column is None or is_blank(row[column]):
        return None
    with _naming_the_field(column):
        return as_json(read_label(spec.entry_rule, row[column]))


def _arguments(case: Case, rule: Rule) -> tuple[Any, ...]:
    """From a list, or from an object by name."""
    if case.query is not None or case.passages is not None or case.args is None:
        raise BadCase(f"args: a case of a plain spec has args for {rule.signature}, and no query or passages")
    if isinstance(case.args, list) and len(case.args) != len(rule.parameters):
        raise BadCase(f"args: {len(case.args)} values do not fit {rule.signature}")
    given = case.args if isinstance(case.args, dict) else dict(zip(rule.parameters, case.args, strict=True))
    if unknown := [name for name in given if name not in rule.parameters]:
        raise BadCase(f"args.{unknown[0]}: unknown key; known here: {', '.join(rule.parameters)}")
    with _naming_the_field("args"):
        return read_arguments(rule, given)


@contextlib.contextmanager
def _naming_the_field(path: str) -> Iterator[None]:
    try:
        yield
    except BadValue as error:
        raise BadCase(f"{path}{error.where}: {error}".removeprefix(".")) from None
