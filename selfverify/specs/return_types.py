"""What each function of a verifier may return."""

from typing import Any

from selfverify.records.types import conforms, show, type_name
from selfverify.specs.model import Spec


def result_problem(spec: Spec, function: str, arguments: tuple[Any, ...], value: Any) -> str | None:
    """Why `value` cannot be a result of `function`, continuing "the code ...". None if it can."""
    if function == "match":
        fine, wanted = _is_score(value), "a number from 0 to 1"
    elif function == "select":
        fine = value is None or _is_selection(value, len(arguments[1]))
        wanted = "None, or a dict with an answer, a score from 0 to 1 and used, a list of distinct indices of facts"
    else:
        kind = {"check": bool, "failed_condition": str | None}.get(function) or spec.rules[function].returns
        if conforms(value, kind):
            return None
        fine, wanted = False, f"of type {type_name(kind)}"
    return None if fine else f"returns {show(value):.200}, but the result must be {wanted}"


def _is_score(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= 1


def _is_selection(value: Any, count: int) -> bool:
    if not isinstance(value, dict) or value.get("answer") is None or not _is_score(value.get("score")):
        return False
    used = value.get("used")
    if not (conforms(used, list[int]) and used and isinstance(value.get("answers", []), list)):
        return False
    return len(set(used)) == len(used) and all(0 <= index < count for index in used)
