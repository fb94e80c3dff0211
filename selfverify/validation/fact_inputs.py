"""Queries and facts for the entry points of a constraint type that brings no strategies."""

import math
from collections.abc import Callable
from datetime import date
from typing import Any

from hypothesis import strategies as st
from hypothesis.strategies import SearchStrategy

from selfverify.records.types import conforms, leaves
from selfverify.specs import Spec
from selfverify.specs.fields import Field, PeriodField, QuantityField, RecordField
from selfverify.specs.periods import period
from selfverify.validation.typed_values import TypedValues

Given = dict[str, Any]
"""The arguments of one of the spec's rules, by name. Built into a query and a fact, they reach that rule's cases."""

_NAMES = st.sampled_from(["Oslo", "Bergen", "Lena Voss", " OSLO"])
_GIVEN_SIDE = "Borel Labs"


class FactInputs:
    def __init__(self, spec: Spec, values: TypedValues, given: SearchStrategy[Given]) -> None:
        self._spec, self._values, self._given = spec, values, given

    def calls(self, function: str) -> SearchStrategy[tuple[Any, ...]]:
        spec = self._spec
        odd_answers = self._values.of("answer", str | None) | st.just(_GIVEN_SIDE)
        answers = st.one_of(_NAMES, _NAMES, odd_answers) if function == "check" else _NAMES
        passages = self._values.of("context", str)
        asked = {spec.name: self._field("query_", spec.name.replace("-", "_"), spec.query)} if spec.query else {}
        stated = {name: self._field("", name, field) for name, field in spec.fact.items()}

        @st.composite
        def call(draw: st.DrawFn) -> tuple[Any, ...]:
            key, given = draw(st.sampled_from(["object", "subject"])), draw(self._given)
            sides = {"subject": _GIVEN_SIDE, "relation": "has", "object": _GIVEN_SIDE}

            def fact(given: Given) -> dict[str, Any]:
                return sides | {key: draw(answers)} | {name: make(draw, given) for name, make in stated.items()}

            query = sides | {key: None} | {name: make(draw, given) for name, make in asked.items()}
            if function == "select":
                return query, [fact(draw(self._given)) for _ in range(draw(st.integers(0, 5)))], key
            if function == "match":
                return query, fact(given)
            checked = fact(given)
            mentions = ", ".join(draw(st.sampled_from(_mentions(leaf))) for leaf in leaves(checked))
            context = draw(passages) if draw(st.integers(0, 3)) == 3 else f"{mentions}."
            return query, checked, key, context, draw(st.one_of(st.none(), st.none(), st.lists(_NAMES, max_size=3)))

        return call()

    def _field(self, prefix: str, name: str, field: Field) -> Callable[[st.DrawFn, Given], Any]:
        """A function that takes the field's value from the given arguments, and draws what they lack."""
        if isinstance(field, RecordField):
            parts = {key: self._field(prefix, key, part) for key, part in field.fields.items()}
            return lambda draw, given: {key: make(draw, given) for key, make in parts.items()}
        if not field.parts:
            return self._value([prefix + name], field.kind)
        parts = {
            part: self._value([f"{prefix}{name}_{part}", prefix + part], kind) for part, kind in field.parts.items()
        }
        if isinstance(field, PeriodField):
            return lambda draw, given: _period(draw, {part: parts[part](draw, given) for part in _stated(field)})
        if isinstance(field, QuantityField):
            return lambda draw, given: _quantity(parts["amount"](draw, given))
        return lambda draw, given: {part: make(draw, given) for part, make in parts.items()}

    def _value(self, names: list[str], kind: Any) -> Callable[[st.DrawFn, Given], Any]:
        fresh = st.one_of([self._values.of(name, kind) for name in names])

        def make(draw: st.DrawFn, given: Given) -> Any:
            found = [given[name] for name in names if name in given and conforms(given[name], kind)]
            return found[0] if found else draw(fresh)

        return make


def _stated(field: PeriodField) -> list[str]:
    return [part for part in field.parts if part in ("name", "start", "end")]


def _period(draw: st.DrawFn, stated: dict[str, Any]) -> dict[str, Any]:
    """Mostly to the day; sometimes to the month or the year."""
    start, end = stated.pop("start"), stated.pop("end")
    if start and end and start > end:
        start, end = end, start
    width = draw(st.sampled_from([10, 10, 10, 10, 7, 4]))
    return stated | period(*(day and day.isoformat()[:width] for day in (start, end)))


def _quantity(amount: float | None) -> dict[str, Any]:
    written = "" if amount is None else f"{abs(amount):f}".rstrip("0").rstrip(".")
    return {"amount": amount, "unit": "", "written": written}


def _mentions(value: Any) -> list[str]:
    """Mostly the value as a passage would write it; sometimes left out, or inside something longer."""
    whole = isinstance(value, float) and math.isfinite(value) and value.is_integer()
    text = str(value.year if isinstance(value, date) else int(value) if whole else value)
    return [text] * 8 + [str(value), text.upper(), f"1{text}", ""]
