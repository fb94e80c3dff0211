"""Values for one parameter: from its type, from what the spec declares, and from small changes to its examples."""

import functools
import json
import string
from datetime import date, datetime, timedelta
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from hypothesis import strategies as st
from hypothesis.strategies import SearchStrategy

from selfverify._internal.base import read_text
from selfverify.errors import SpecError
from selfverify.records.types import choices, conforms, fields_of, leaves, may_be_missing
from selfverify.records.values import read_plain
from selfverify.specs import Spec
from selfverify.specs.domains import Domain, item_type, read_text_value
from selfverify.validation.variations.texts import prose_changes
from selfverify.validation.variations.varier import neighbours

VALUES_BYTES = 1 << 20
SEEN = 200  # examples of one parameter that are changed

_PLAIN: dict[Any, SearchStrategy[Any]] = {
    bool: st.booleans(),
    int: st.integers(-2, 12) | st.integers(0, 3000),
    float: st.integers(-8, 40).map(lambda quarters: quarters / 4)
    | st.integers(0, 10**6).map(lambda cents: cents / 100),
    str: st.text("abAB 019.,-\n", max_size=8),
    date: st.dates(date(1990, 1, 1), date(2030, 12, 31)),
    datetime: st.integers(0, 200).map(lambda halves: datetime(2024, 2, 27) + timedelta(minutes=30 * halves)),
    NoneType: st.none(),
    Any: st.sampled_from([None, 0, 1, "", "a"]),
}


@functools.lru_cache(SEEN)
def edited(text: str) -> SearchStrategy[str]:
    """The text with one change to a line, a word, a mark or a number."""
    return st.sampled_from([change.value for change in prose_changes(text, ())])


def widened(value: Any, kind: Any) -> Any:
    """A whole number as a float, where the type wants one."""
    return float(value) if type(value) is int and float in choices(kind) and int not in choices(kind) else value


class TypedValues:
    def __init__(self, spec: Spec) -> None:
        self._domains = spec.inputs
        self._seen: dict[str, list[Any]] = {}  # by the name of a parameter
        for rule in spec.rules.values():
            for example in rule.labelled[:SEEN]:
                for name, value in zip(rule.parameters, example.arguments, strict=True):
                    self._seen.setdefault(name, []).append(value)
        self.listed = {name: _listed_values(spec, name) for name, domain in spec.inputs.items() if domain.file}
        self._known = {name: [*values, *self._seen.get(name, [])] for name, values in self.listed.items() if values}

    def allows(self, name: str, value: Any) -> bool:
        """Where the spec lists a parameter's values, there are no others but those of the examples."""
        if name in self._domains and not self._domains[name].allows(value):
            return False
        known = self._known.get(name)
        if known is None or value is None or value in known:
            return True
        return isinstance(value, list) and all(item in known for item in value)

    def of(self, name: str, kind: Any) -> SearchStrategy[Any]:
        """Values for the parameter or field called `name`."""
        if listed := [widened(value, kind) for value in self.listed.get(name, []) if conforms(value, kind)]:
            return st.sampled_from(listed + [None] * (NoneType in choices(kind)))
        return self._near(name, kind, self._seen.get(name, [])).filter(lambda value: self.allows(name, value))

    def _near(self, name: str, kind: Any, seen: list[Any]) -> SearchStrategy[Any]:
        fitting = [widened(value, kind) for value in seen if conforms(value, kind)]
        options = [self._typed(name, choice, seen) for choice in choices(kind)]
        if near := [other for value in fitting for other in neighbours(value) if conforms(other, kind)]:
            options.append(st.sampled_from(near + fitting * 3))
        if texts := [value for value in fitting if isinstance(value, str) and conforms("?", kind)]:
            options.append(st.sampled_from(texts).flatmap(edited))
        return st.one_of(options)

    def _typed(self, name: str, kind: Any, seen: list[Any]) -> SearchStrategy[Any]:
        origin, inside = get_origin(kind), get_args(kind)
        if origin is Literal:
            return st.sampled_from(inside)
        if (fields := fields_of(kind)) is not None:
            records = [value for value in seen if isinstance(value, dict)]
            each = {
                key: self._near("", field, [record[key] for record in records if key in record])
                for key, field in fields.items()
            }
            optional = {key: each.pop(key) for key in fields if may_be_missing(kind, key)}
            return st.fixed_dictionaries(each, optional=optional)
        if origin is None:
            return _within(self._domains.get(name), kind)
        if origin is list:
            items = [item for value in seen if isinstance(value, list) for item in value]
            listed = [value for value in self.listed.get(name, []) if conforms(value, inside[0])]
            return st.lists(st.sampled_from(listed) if listed else self._near(name, inside[0], items), max_size=6)
        parts = [self._near(name, part, list(leaves(seen))) for part in inside]
        return st.tuples(*parts) if origin is tuple else st.dictionaries(parts[0], parts[1], max_size=4)


def _within(domain: Domain | None, kind: Any) -> SearchStrategy[Any]:
    if domain and domain.pattern and kind is str:
        return st.from_regex(
            domain.pattern, fullmatch=True, alphabet=st.sampled_from(sorted({*string.printable, *domain.pattern}))
        )
    if not domain or kind not in (int, float, date) or (domain.low is None and domain.high is None):
        return _PLAIN[kind]
    if kind is date:
        return st.dates(domain.low or date.min, domain.high or date.max)
    low = domain.high - 1000 if domain.low is None else domain.low
    high = domain.low + 1000 if domain.high is None else domain.high
    inside = st.integers(low, high) if kind is int else st.floats(low, high).map(lambda value: round(value, 2) + 0.0)
    return st.sampled_from([low, high]) | inside


def _listed_values(spec: Spec, name: str) -> list[Any]:
    """One value a line: JSON in a .jsonl file, which lets a text have several lines, and otherwise plain."""
    domain = spec.inputs[name]
    kinds = [rule.parameters[name] for rule in spec.rules.values() if name in rule.parameters]
    if not kinds or domain.spec not in spec.folders:
        return []
    path, values = spec.folders[domain.spec] / str(domain.file), []
    for number, line in enumerate(read_text(path, limit=VALUES_BYTES).split("\n"), 1):
        try:
            if line.strip():
                is_json = path.suffix.lower() == ".jsonl"
                values.append(
                    read_plain(json.loads(line), kinds[0]) if is_json else read_text_value(line, item_type(kinds[0]))
                )
                if not domain.allows(values[-1]):
                    raise ValueError("the value lies outside the pattern or range that the spec declares")
        except ValueError as error:
            raise SpecError(f"{path}:{number}: {error}.") from None
    return values
