"""What the host does to values before Check or Match sees them. It follows each field's type, never a spec's name."""

import functools
import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from typing import Any, TypeVar

from selfverify.errors import BadCase
from selfverify.language.amounts.quantities import Quantity, convert
from selfverify.language.dates.period import Period
from selfverify.qaap.decide.checked import Checked
from selfverify.qaap.decide.names import answers_named
from selfverify.qaap.facts import Query, fold
from selfverify.qaap.field_values import Anchor
from selfverify.specs import Spec
from selfverify.specs.fields import Place, PlaceField, QuantityField

T = TypeVar("T")


def resolve_values(query: Query, facts: Sequence[Checked], specs: Sequence[Spec]) -> tuple[Query, list[Checked]]:
    facts = list(facts)
    for spec in specs:
        for name, field in spec.fact.items():
            if isinstance(field, QuantityField):
                query, facts = _in_one_unit(query, spec.name, facts, name)
            elif isinstance(field, PlaceField):
                facts = _with_enclosing_places(facts, name)
    return query, facts


def _with_asked(query: Query, constraint: str, kind: type[T], change: Callable[[T], T]) -> Query:
    """The query with each value of this kind, among those of one constraint, changed."""

    def changed(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: changed(part) for name, part in value.items()}
        return change(value) if isinstance(value, kind) else value

    return replace(query, values={**query.values, constraint: changed(query.values[constraint])})


def _in_one_unit(query: Query, constraint: str, facts: list[Checked], name: str) -> tuple[Query, list[Checked]]:
    """That of the query's first quantity."""
    asked = list(query.asked(constraint, Quantity))
    if not asked:
        return query, facts
    unit = next((quantity.unit for quantity in asked if quantity.unit), "")

    def limit(quantity: Quantity) -> Quantity:
        if (amount := convert(quantity.amount, quantity.unit or unit, unit)) is None:
            raise BadCase(f"query.{constraint}: {quantity.unit} and {unit} measure different things")
        return quantity._replace(amount=amount, unit=unit)

    def stated(checked: Checked) -> Checked:
        if (quantity := checked.fact.values[name]) is None:
            return checked
        if (amount := convert(quantity.amount, quantity.unit, unit)) is None:
            return checked._replace(failed="comparable_units")
        return checked.with_value(name, quantity._replace(amount=amount, unit=unit))

    return _with_asked(query, constraint, Quantity, limit), list(map(stated, facts))


def _with_enclosing_places(facts: list[Checked], name: str) -> list[Checked]:
    """What one document fact says of a place's surroundings holds for every fact in that place."""
    around: dict[str, set[str]] = {}
    folded = functools.cache(fold)
    for fact in (checked.fact for checked in facts if checked.fact.values[name]):
        chain, passage = fact.values[name].places, fact.span.passage
        if passage.source == "document" and all(fold(place) in folded(passage.text) for place in chain):
            for inner, outer in itertools.pairwise(chain):
                around.setdefault(fold(inner), set()).add(outer)

    @functools.cache
    def enclosed(place: Place) -> Place:
        found = list(place.places)
        for inner in found:  # grows as it goes
            found += sorted(around.get(fold(inner), set()).difference(found))
        return place._replace(enclosing=tuple(found))

    return [c.with_value(name, enclosed(c.fact.values[name])) if c.fact.values[name] else c for c in facts]


def resolve_anchors(query: Query, facts: Sequence[Checked], specs: Sequence[Spec]) -> tuple[Query, list[Checked]]:
    """An anchor with no dates takes them from the kept fact that it names, which is then no answer itself."""
    answers = {checked.answer for checked in facts}
    anchors: set[str] = set()

    def dated(anchor: Anchor) -> Anchor:
        names = answers_named(anchor.name, answers)
        anchors.update(names)
        spells = [p for c in facts if c.answer in names and not c.failed for p in c.fact.periods.values() if p]
        known = anchor.period or min(spells, key=_earliest, default=anchor.period)
        return Anchor(anchor.name, Period(known.start or known.end, known.end or known.start))

    for spec in specs:
        if any(query.asked(spec.name, Anchor)):
            query = _with_asked(query, spec.name, Anchor, dated)
    return query, [c._replace(failed="is_the_anchor") if c.answer in anchors and not c.failed else c for c in facts]


def _earliest(spell: Period) -> tuple[date, date, str]:
    return spell.first if spell.start else spell.last, spell.last, repr(spell)
