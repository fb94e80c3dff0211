"""The types of a query's and a fact's fields, and how each reads its value from a case."""

import ast
import dataclasses
import functools
from dataclasses import dataclass
from datetime import date
from types import NoneType
from typing import Any

from pydantic import BaseModel, ConfigDict

from selfverify.language.quantities import read_quantity
from selfverify.specs.periods import Precision, period, widen
from selfverify.specs.types import choices, parse_type, type_name
from selfverify.specs.values import BadValue, read_plain


@dataclass(frozen=True)
class Field:
    """A field that holds a value of a plain type."""

    kind: Any = dict

    @property
    def name(self) -> str:
        return type_name(self.kind)

    @property
    def parts(self) -> dict[str, Any]:
        """The keys, with their types, of a field that verifiers receive as a dict."""
        return {}

    @property
    def written(self) -> Any:
        """The type of the value as a case, or a model, writes it."""
        return self.kind

    @property
    def hint(self) -> str:
        """That type, for a prompt."""
        return self.name.replace("date", "a date as YYYY-MM-DD").replace("None", "null")

    @property
    def required(self) -> bool:
        return NoneType not in choices(self.kind)

    def read(self, raw: Any) -> Any:
        """The value as verifiers receive it; None if it is absent."""
        return read_plain(raw, self.kind | None)

    def read_asked(self, raw: Any) -> Any:
        """As `read`, for a query, which no Check looks over."""
        value = self.read(raw)
        if value is None and self.required:
            raise BadValue(f"missing; expected {self.name}")
        return value

    def is_stated(self, value: Any) -> bool:
        return value is not None


class WrittenPeriod(BaseModel):
    model_config = ConfigDict(
        json_schema_extra={"additionalProperties": False}, coerce_numbers_to_str=True, defer_build=True
    )

    start: str | None
    end: str | None


class PeriodField(Field):
    name = "period"
    written: Any = WrittenPeriod
    hint = '{"start": ..., "end": ...}, each YYYY, YYYY-MM or YYYY-MM-DD, as precise as the text, or null if not said'

    @property
    def parts(self) -> dict[str, Any]:
        day, precision = date | None, Precision | None
        return {
            "start": day,
            "end": day,
            "start_precision": precision,
            "end_precision": precision,
            "start_latest": day,
            "end_earliest": day,
        }

    def read(self, raw: Any) -> Any:
        raw = read_object(raw, ("start", "end"))
        for side, text in raw.items():
            try:
                widen(text, end=False)
            except ValueError as error:
                raise BadValue(str(error), f".{side}") from None
        return period(**raw)

    def read_asked(self, raw: Any) -> Any:
        value = self.read(raw)
        if value["start"] and value["end"] and value["start"] > value["end"]:
            raise BadValue("the start is after the end")
        return value

    def is_stated(self, value: Any) -> bool:
        return bool(value["start"] or value["end"])


class EffectiveField(PeriodField):
    """A period that starts at its document's date unless it says otherwise."""

    name = "effective_period"


class AnchorField(PeriodField):
    """The name of another fact or of an event, and its period once that is known."""

    name = "anchor"
    written = str
    hint = "the name or event, copied from the question"

    @property
    def parts(self) -> dict[str, Any]:
        return {"name": str} | super().parts

    def read(self, raw: Any) -> Any:
        given = dict(read_object({"name": raw} if isinstance(raw, str) else raw, ("name", "start", "end")))
        if not isinstance(name := given.pop("name", None), str) or not name.strip():
            raise BadValue("missing; expected a name, or an object with name, start and end")
        return {"name": name} | super().read(given)


class QuantityField(Field):
    name = "quantity"
    written = str | None
    hint = 'a number with its unit, as it is written, such as "5 km", or null'

    @property
    def parts(self) -> dict[str, Any]:
        return {"amount": float | None, "unit": str, "written": str}

    def read(self, raw: Any) -> Any:
        if isinstance(raw, dict):
            raw = f"{read_object(raw, ('value', 'unit')).get('value')} {raw.get('unit') or ''}"
        if raw is None or raw == "":
            return {"amount": None, "unit": "", "written": ""}
        try:
            return read_quantity(str(raw))._asdict()
        except ValueError as error:
            raise BadValue(str(error)) from None

    def is_stated(self, value: Any) -> bool:
        return value["amount"] is not None


class PlaceField(Field):
    """Where something is. `enclosing` adds what other facts say those places lie in."""

    name = "place"
    written = list[str]
    hint = "the places that the text says it lies in, from the smallest to the largest"

    @property
    def parts(self) -> dict[str, Any]:
        return {"places": list[str], "enclosing": list[str]}

    def read(self, raw: Any) -> Any:
        names = read_plain(raw.split(",") if isinstance(raw, str) else [] if raw is None else raw, list[str])
        places = [name.strip() for name in names if name.strip()]
        return {"places": places, "enclosing": list(places)}

    def is_stated(self, value: Any) -> bool:
        return bool(value["places"])


@dataclass(frozen=True)
class RecordField(Field):
    """A constraint's value that has named fields of its own."""

    fields: dict[str, Field] = dataclasses.field(default_factory=dict)

    @property
    def name(self) -> str:
        return "{" + ", ".join(f"{name}: {field.name}" for name, field in self.fields.items()) + "}"

    def read(self, raw: Any) -> Any:
        if len(self.fields) == 1 and not (isinstance(raw, dict) and raw.keys() <= self.fields.keys()):
            raw = dict.fromkeys(self.fields, raw)  # the only field needs no name
        raw, value = read_object(raw, tuple(self.fields)), {}
        for name, field in self.fields.items():
            try:
                value[name] = field.read_asked(raw.get(name))
            except BadValue as error:
                raise BadValue(str(error), f".{name}{error.where}") from None
        return value


NAMED: dict[str, Field] = {
    kind.name: kind() for kind in (PeriodField, EffectiveField, AnchorField, QuantityField, PlaceField)
}


@functools.cache
def parse_field(text: str) -> Field:
    if text in NAMED:
        return NAMED[text]
    try:
        return Field(kind=parse_type(ast.parse(text, mode="eval").body))
    except SyntaxError:
        raise ValueError(f'"{text}" is not a type') from None
    except ValueError as error:
        raise ValueError(f"{error}, or for a field {', '.join(NAMED)}") from None


def read_object(raw: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(raw, dict | None):
        raise BadValue(f"expected an object with {' and '.join(keys)}, not {raw!r:.60}")
    for key in raw or {}:
        if key not in keys:
            raise BadValue(f"unknown key; known here: {', '.join(keys)}", f".{key}")
    return raw or {}
