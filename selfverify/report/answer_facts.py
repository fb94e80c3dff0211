"""A result's facts in words, for the terminal and the page alike."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from selfverify.qaap.results import Candidate, Result, Sourced

State = Literal["chosen", "tied", "runner-up", "ruled out"]

_NAMES = ("subject", "relation", "object", "quote")


class FactOutcome(NamedTuple):
    fact: Candidate
    state: State
    words: str


def outcomes(result: Result) -> Iterator[FactOutcome]:
    """What became of each kept fact, best first. A score only orders the facts of one question, so none is told."""
    chosen = set(map(_identity, result.evidence))
    for fact in result.candidates:
        is_tied = result.status == "ambiguous" and fact.score and math.isclose(fact.score, result.score, rel_tol=1e-9)
        if is_tied:
            yield FactOutcome(fact, "tied", "ties for the answer")
        elif _identity(fact) in chosen and result.status != "ambiguous":
            yield FactOutcome(fact, "chosen", "gives the answer")
        elif fact.score:
            yield FactOutcome(fact, "runner-up", "meets the question, but was not chosen")
        elif fact.excluded_by == "implied":
            yield FactOutcome(fact, "ruled out", "an implied date rules it out")
        else:
            yield FactOutcome(fact, "ruled out", "does not meet the question")


def _identity(fact: Sourced) -> str:
    return repr((fact.passage, fact.fact))


def place(meta: dict[str, Any] | None, otherwise: Any = "") -> str:
    """Where a passage comes from."""
    meta = meta or {}
    page = f", page {meta['page']}" if meta.get("page") else ""
    return f"{meta.get('url') or meta.get('file') or otherwise}{page}"


def source(fact: Sourced) -> str:
    return (
        "the model's memory" if fact.source == "model" else place(fact.meta, fact.id or f"passage {fact.passage + 1}")
    )


def is_period(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() <= {"start", "end"}


def stated(fields: dict[str, Any]) -> str:
    """The constrained values of a fact or a query, as its case wrote them."""
    return "; ".join(_spelt(value) for key, value in fields.items() if key not in _NAMES and value is not None)


def as_scored(fact: Candidate) -> str:
    """Its values, with the dates that it was scored by."""
    if fact.period is None:
        return stated(fact.fact)
    written = next((key for key, value in fact.fact.items() if is_period(value)), "period")
    return stated(fact.fact | {written: dict(fact.period)})


def implied(fact: Candidate) -> list[str]:
    return [f"its {date.side} ({date.date}) is implied: {date.reason}" for date in fact.implied]


def _spelt(value: Any) -> str:
    if is_period(value):
        start, end = value.get("start"), value.get("end")
        if start and end:
            return str(start) if start == end else f"{start} to {end}"
        return f"from {start}" if start else f"until {end}" if end else "undated"
    if isinstance(value, dict):
        return ", ".join(f"{key} {_spelt(item)}" for key, item in value.items() if item is not None)
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
