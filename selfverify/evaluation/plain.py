"""Apply a plain spec's rule to a case's arguments. No fact is involved."""

from typing import Any

from selfverify.errors import BadCase
from selfverify.qaap.cases import Case
from selfverify.qaap.results import Result
from selfverify.qaap.values import read_object
from selfverify.runtime.verifier import Verifier
from selfverify.specs import Rule
from selfverify.specs.values import BadValue, read_plain


def apply_rule(verifier: Verifier, case: Case) -> Result:
    rule = verifier.spec.rules[verifier.spec.entry_points[0]]
    (value,) = verifier.map(rule.name, [_arguments(case, rule)])
    level = verifier.evidence_level
    return Result(id=case.id, status="verified", answer=value, answers=(value,), score=1.0, evidence_level=level)


def _arguments(case: Case, rule: Rule) -> tuple[Any, ...]:
    """From a list, or from an object by name."""
    if case.query is not None or case.passages is not None or case.args is None:
        raise BadCase(f"args: a case of a plain spec has args for {rule.signature}, and no query or passages")
    if isinstance(case.args, list) and len(case.args) != len(rule.parameters):
        raise BadCase(f"args: {len(case.args)} values do not fit {rule.signature}")
    given = case.args if isinstance(case.args, dict) else dict(zip(rule.parameters, case.args, strict=True))
    arguments, path = [], "args"
    try:
        read_object(given, tuple(rule.parameters))
        for name, kind in rule.parameters.items():
            path = f"args.{name}"
            arguments.append(read_plain(given.get(name), kind))
    except BadValue as error:
        raise BadCase(f"{path}{error.where}: {error}") from None
    return tuple(arguments)
