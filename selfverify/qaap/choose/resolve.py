"""What the host does to values before Check or Match sees them. It follows each field's type, never a spec's name."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Any

from selfverify.errors import BadCase
from selfverify.language.quantities import convert
from selfverify.qaap.choose.items import Item, fold
from selfverify.specs import Spec
from selfverify.specs.fields import AnchorField, EffectiveField, Field, PlaceField, QuantityField, RecordField
from selfverify.specs.periods import narrow, period
from selfverify.specs.values import BadValue


def asked_values(query: dict[str, Any], spec: Spec, kind: type[Field]) -> Iterator[Any]:
    """The values in the spec's part of a query that have this type."""
    if isinstance(spec.query, RecordField):
        yield from (query[spec.name].get(name) for name, field in spec.query.fields.items() if isinstance(field, kind))
    elif isinstance(spec.query, kind):
        yield query[spec.name]


def before_check(query: dict[str, Any], items: Sequence[Item], specs: Sequence[Spec]) -> None:
    for spec in specs:
        for name, field in spec.fact.items():
            if isinstance(field, EffectiveField):
                _date_by_document(items, name, field)
            elif isinstance(field, QuantityField):
                _convert_units(query, spec, items, name)
            elif isinstance(field, PlaceField):
                _follow_hierarchy(items, name)


def _date_by_document(items: Sequence[Item], name: str, field: Field) -> None:
    for item in items:
        meta, stated = item.passage.meta or {}, item.fact[name]
        key = next((key for key in ("effective", "effective_date", "date") if meta.get(key)), None)
        if key and not stated["start"]:
            try:
                dated = field.read({"start": meta[key], "end": narrow(stated["end"], stated["end_precision"])})
            except BadValue as error:
                raise BadCase(f"passages[{item.index}].meta.{key}: {error}") from None
            if dated["start"] <= (dated["end"] or date.max):  # a document may also tell of what ended before it
                item.fact[name], item.context = dated, f"{item.context}\n[effective in {dated['start'].year}]"


def _convert_units(query: dict[str, Any], spec: Spec, items: Sequence[Item], name: str) -> None:
    """Everything is put in the unit of the query's first quantity."""
    asked = [value for value in asked_values(query, spec, QuantityField) if value["amount"] is not None]
    if not asked:
        return
    unit = next((value["unit"] for value in asked if value["unit"]), "")
    for value in asked:
        if (amount := convert(value["amount"], value["unit"] or unit, unit)) is None:
            raise BadCase(f"query.{spec.name}: {value['unit']} and {unit} measure different things")
        value.update(amount=amount, unit=unit)
    for item in items:
        if (value := item.fact[name])["amount"] is not None:
            if (amount := convert(value["amount"], value["unit"], unit)) is None:
                item.failed = "comparable_units"
            else:
                value.update(amount=amount, unit=unit)


def _follow_hierarchy(items: Sequence[Item], name: str) -> None:
    """What one document fact says of a place's surroundings holds for every fact in that place."""
    around: dict[str, set[str]] = {}
    for item in items:
        chain = item.fact[name]["places"]
        if item.passage.source == "document" and all(fold(place) in fold(item.context) for place in chain):
            for inner, outer in zip(chain, chain[1:], strict=False):  # noqa: RUF007
                around.setdefault(fold(inner), set()).add(outer)
    for item in items:
        found = list(item.fact[name]["places"])
        for place in found:  # grows as it goes
            found += sorted(around.get(fold(place), set()) - set(found))
        item.fact[name]["enclosing"] = found


def resolve_anchors(query: dict[str, Any], items: Sequence[Item], specs: Sequence[Spec]) -> None:
    """An anchor with no dates takes them from the kept fact that it names, which is then no answer itself.

    Of several spells, the earliest counts.
    """
    answers = {item.answer for item in items}
    for spec in specs:
        periods = [name for name, field in spec.fact.items() if "start" in field.parts]
        for anchor in asked_values(query, spec, AnchorField):
            named = [item for item in items if not item.failed and names_same(item.answer, anchor["name"], answers)]
            dated = [
                item.fact[name]
                for item in named
                for name in periods
                if item.fact[name]["start"] or item.fact[name]["end"]
            ]
            known = anchor if anchor["start"] or anchor["end"] else min(dated, key=_spell_order, default=anchor)
            start, end = (narrow(known[side], known[f"{side}_precision"]) for side in ("start", "end"))
            anchor.update(period(start or end, end or start))
            for item in named:
                item.failed = "is_the_anchor"


def _spell_order(spell: dict[str, Any]) -> tuple[Any, ...]:
    return spell["start"] or spell["end"], spell["end"] or date.max, repr(spell)


def names_same(answer: str, name: str, answers: Iterable[str]) -> bool:
    """Exactly; or, if no answer is exactly that, "the Bulls" names the one answer that holds its words."""
    if fold(answer) == fold(name):
        return True
    wanted = set(fold(name).split()) - {"the"}
    if not wanted or not wanted <= set(fold(answer).split()):
        return False
    return len({fold(other) for other in answers if wanted <= set(fold(other).split())}) == 1
