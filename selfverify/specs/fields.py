"""The types of a query's and a fact's fields.

To add one, subclass `Field` as `PlaceField` does, and list it in `NAMED`. Periods, anchors and quantities are only
declared here: reading them takes English, so `qaap/values.py` does that.
"""

import dataclasses
import functools
from dataclasses import dataclass
from datetime import date
from types import NoneType
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict

from selfverify._internal.syntax import parse_expression
from selfverify.records.types import choices, parse_type, type_name
from selfverify.records.values import read_plain
from selfverify.specs.periods import Precision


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
        """The value that a case or a model wrote; None if it is absent. Raises BadValue."""
        return read_plain(raw, self.kind | None)

    def plain(self, value: Any) -> Any:
        """What `read` gave, as verifiers receive it."""
        return value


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


class QuantityField(Field):
    name = "quantity"
    written = str | None
    hint = 'a number with its unit, as it is written, such as "5 km", or null'

    @property
    def parts(self) -> dict[str, Any]:
        return {"amount": float | None, "unit": str, "written": str}


class Place(NamedTuple):
    """Where something is."""

    places: tuple[str, ...]  # as its own fact names them, the smallest first
    enclosing: tuple[str, ...]  # those, and what other facts say that they lie in


class PlaceField(Field):
    name = "place"
    written = list[str]
    hint = "the places that the text says it lies in, from the smallest to the largest"

    @property
    def parts(self) -> dict[str, Any]:
        return {"places": list[str], "enclosing": list[str]}

    def read(self, raw: Any) -> Place | None:
        names = read_plain(raw.split(",") if isinstance(raw, str) else [] if raw is None else raw, list[str])
        places = tuple(name.strip() for name in names if name.strip())
        return Place(places, enclosing=places) if places else None

    def plain(self, value: Place | None) -> dict[str, list[str]]:
        places, enclosing = value or ((), ())
        return {"places": list(places), "enclosing": list(enclosing)}


@dataclass(frozen=True)
class RecordField(Field):
    """A constraint's value that has named fields of its own."""

    fields: dict[str, Field] = dataclasses.field(default_factory=dict)

    @property
    def name(self) -> str:
        return "{" + ", ".join(f"{name}: {field.name}" for name, field in self.fields.items()) + "}"


NAMED: dict[str, Field] = {
    kind.name: kind() for kind in (PeriodField, EffectiveField, AnchorField, QuantityField, PlaceField)
}


@functools.cache
def parse_field(text: str) -> Field:
    if text in NAMED:
        return NAMED[text]
    try:
        return Field(kind=parse_type(parse_expression(text)))
    except SyntaxError:
        raise ValueError(f'"{text}" is not a type') from None
    except ValueError as error:
        raise ValueError(f"{error}, or for a field {', '.join(NAMED)}") from None
