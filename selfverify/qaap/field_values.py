"""A field's value: from the way that a case or a model writes it, and to the way that a verifier receives it."""

from dataclasses import dataclass
from typing import Any

from selfverify.language.amounts.quantities import Quantity, read_quantity
from selfverify.language.dates.period import SIDES, PartialDate, Period
from selfverify.records.values import BadValue
from selfverify.specs.fields import AnchorField, Field, PeriodField, PlaceField, QuantityField, RecordField


@dataclass(frozen=True, slots=True)
class Anchor:
    """Another fact or an event that a question refers to, as in "after the merger", and its period once known."""

    name: str
    period: Period


def read_stated(field: Field, raw: Any) -> Any:
    """A fact's value. Raises BadValue."""
    match field:
        case AnchorField():
            return _anchor(raw)
        case PeriodField():
            return _period(read_object(raw, SIDES))
        case QuantityField():
            return _quantity(raw)
    return field.read(raw)


def read_asked(field: Field, raw: Any) -> Any:
    """A query's value. No Check looks over it, so it must be present and in order."""
    if isinstance(field, RecordField):
        return _record(field, raw)
    value = read_stated(field, raw)
    period = value.period if isinstance(value, Anchor) else value
    if isinstance(period, Period) and not period.is_ordered:
        raise BadValue("the start is after the end")
    if is_missing(field, value):
        raise BadValue(f"missing; expected {field.name}")
    return value


def is_missing(field: Field, value: Any) -> bool:
    """Whether a verifier would be given None where the spec promises a value. A field with parts is never None."""
    return value is None and field.required and not field.parts


def plain_value(field: Field, value: Any) -> Any:
    match field:
        case AnchorField():
            return {"name": value.name} | _plain_period(value.period)
        case PeriodField():
            return _plain_period(value)
        case QuantityField():
            amount, unit, written = (value.amount, value.unit, value.written) if value else (None, "", "")
            return {"amount": amount, "unit": unit, "written": written}
        case RecordField():
            return {name: plain_value(part, value[name]) for name, part in field.fields.items()}
    return field.plain(value)


def as_in_a_reply(field: Field, raw: Any) -> Any:
    """A case may spell a value in several ways. A worked example must show the one that a reply's schema allows."""
    match field, raw:
        case AnchorField(), {"name": name}:
            return name
        case QuantityField(), {"value": amount}:
            return f"{amount} {raw.get('unit') or ''}".strip()
        case QuantityField(), int() | float():
            return str(raw)
        case PlaceField(), str() | None:
            return list(place.places) if (place := field.read(raw)) else []
    return raw


def read_object(raw: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(raw, dict | None):
        raise BadValue(f"expected an object with {' and '.join(keys)}, not {raw!r:.60}")
    for key in raw or {}:
        if key not in keys:
            raise BadValue(f"unknown key; known here: {', '.join(keys)}", f".{key}")
    return raw or {}


def _period(raw: dict[str, Any]) -> Period:
    dates = []
    for side in SIDES:
        try:
            dates.append(PartialDate.read(raw.get(side)))
        except ValueError as error:
            raise BadValue(str(error), f".{side}") from None
    return Period(*dates)


def _plain_period(period: Period) -> dict[str, Any]:
    start, end = period.start, period.end
    return {
        "start": start and start.first,
        "end": end and end.last,
        "start_precision": start and start.precision,
        "end_precision": end and end.precision,
        "start_latest": start and start.last,
        "end_earliest": end and end.first,
    }


def _anchor(raw: Any) -> Anchor:
    given = read_object({"name": raw} if isinstance(raw, str) else raw, ("name", *SIDES))
    if not isinstance(name := given.get("name"), str) or not name.strip():
        raise BadValue("missing; expected a name, or an object with name, start and end")
    return Anchor(name, _period(given))


def _quantity(raw: Any) -> Quantity | None:
    if isinstance(raw, dict):
        raw = f"{read_object(raw, ('value', 'unit')).get('value')} {raw.get('unit') or ''}"
    try:
        return None if raw is None or raw == "" else read_quantity(str(raw))
    except ValueError as error:
        raise BadValue(str(error)) from None


def _record(field: RecordField, raw: Any) -> dict[str, Any]:
    if len(field.fields) == 1 and not (isinstance(raw, dict) and raw.keys() <= field.fields.keys()):
        raw = dict.fromkeys(field.fields, raw)  # the only field needs no name
    raw, values = read_object(raw, tuple(field.fields)), {}
    for name, part in field.fields.items():
        try:
            values[name] = read_asked(part, raw.get(name))
        except BadValue as error:
            raise BadValue(str(error), f".{name}{error.where}") from None
    return values
