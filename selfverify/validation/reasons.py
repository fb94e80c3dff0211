"""Code may give reasons beside its verdicts. They must agree with the verdicts, and come from the spec."""

import re
from typing import Any

from selfverify.records.types import conforms, show
from selfverify.specs import Spec
from selfverify.specs.model import CLAUSES

_CLAUSE_LIST = list[tuple[str, bool, str]]


def reasons_of(spec: Spec, function: str) -> str | None:
    """The name of the optional function that explains this one."""
    if function == spec.entry and spec.entry_rule.returns is bool:
        return CLAUSES
    return "failed_condition" if function == "check" and spec.conditions else None


def mismatch(spec: Spec, function: str, verdict: Any, reasons: Any) -> str | None:
    """How the reasons fail to explain the verdict, continuing "the code ...". None if they do."""
    if function == "check":
        is_named = reasons in spec.check if spec.paragraph else isinstance(reasons, str)
        if (reasons is None) if verdict else is_named:
            return None
        return f"returns {verdict}, but failed_condition returns {show(reasons):.100}"
    if not conforms(reasons, _CLAUSE_LIST) or not reasons:
        return f"has {CLAUSES} return {show(reasons):.200}, not a list of tuples (sentence, met as a bool, detail)"
    if all(met for _, met, _ in reasons) is not verdict:
        return f"returns {verdict}, but {CLAUSES} says that {'a' if verdict else 'no'} clause is unmet"
    english = _letters(" ".join(rule.prose for rule in spec.rules.values()))
    for sentence, _, _ in reasons:
        if not _letters(sentence) or not all(_letters(part) in english for part in re.split(r"\.\.\.|…", sentence)):
            return f"has the clause {show(sentence):.200}, which is not quoted word for word from the rule"
    return None


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()
