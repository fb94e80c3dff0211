"""Inputs for a spec that brings no strategies: from its types, and from small changes to its examples."""

import json
import math
import re
import string
from collections.abc import Iterator
from datetime import date
from itertools import product
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from hypothesis import strategies as st
from hypothesis.strategies import SearchStrategy

from selfverify._base import read_text
from selfverify.errors import SpecError
from selfverify.specs import Rule, Spec
from selfverify.specs.domains import Domain, item_type, read_text_value
from selfverify.specs.fields import Field, PeriodField, RecordField
from selfverify.specs.periods import period
from selfverify.specs.types import choices, conforms
from selfverify.specs.values import read_plain

VALUES_BYTES = 1 << 20

_PLAIN: dict[Any, SearchStrategy[Any]] = {
    bool: st.booleans(),
    int: st.integers(-2, 12) | st.integers(0, 3000),
    float: st.integers(-8, 40).map(lambda quarters: quarters / 4)
    | st.integers(0, 10**6).map(lambda cents: cents / 100),
    str: st.text("abAB 019.,-\n", max_size=8),
    date: st.dates(date(1990, 1, 1), date(2030, 12, 31)),
    NoneType: st.none(),
}


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item)
    elif value is not None:
        yield value


def neighbours(value: Any) -> list[Any]:
    """The value and those just beside it, where boundaries lie."""
    if isinstance(value, bool) or value is None:
        return [value]
    if isinstance(value, int):
        return [value, value + 1, value - 1, value * 2]
    if isinstance(value, float):
        return [value, value + 1, value - 1, round(value + 0.01, 6), round(value - 0.01, 6), value * 2]
    if isinstance(value, date):
        days = (value.toordinal() + step for step in (0, 1, -1, 31, -365))
        return [date.fromordinal(day) for day in days if 1 <= day <= date.max.toordinal()]
    if isinstance(value, str):
        return [value, value.upper(), value.lower(), f" {value} ", f"{value}\n", value[:-1], value[1:], value * 2, ""]
    return [value, value[:-1], value[1:], value[::-1], value + value[:1]] if isinstance(value, list) else [value]


def named_values(rule: Rule) -> list[Any]:
    """The quoted words and the numbers in a rule's English, which are where its result changes."""
    quoted = re.findall(r'["“]([^"”\n]*)["”]', rule.prose)
    numbers = (text.replace(",", "") for text in re.findall(r"(?<![\w.])\d{1,15}(?:,\d{3}){0,4}(?:\.\d+)?", rule.prose))
    return [*quoted, *(float(text) if "." in text else int(text) for text in numbers)]


@st.composite
def edited(draw: st.DrawFn, text: str) -> str:
    """The text with one line, word or mark dropped, repeated or replaced."""
    pattern = draw(st.sampled_from([r"\w+|\W", r"\s*\S+|\s+", r"[^\n]*\n|[^\n]+"]))
    pieces = re.findall(pattern, text) or [""]
    at = draw(st.integers(0, len(pieces) - 1))
    piece = pieces[at]
    changes = [
        "",
        piece * 2,
        piece * 5,
        piece.swapcase(),
        f" {piece}",
        f"{piece}\n{piece}",
        draw(st.sampled_from(pieces)),
    ]
    if piece.isdecimal() and len(piece) < 20:
        changes += [str(int(piece) + 1), str(abs(int(piece) - 1)), f"{piece}0", f"1{piece}", "0"]
    return "".join([*pieces[:at], draw(st.sampled_from(changes)), *pieces[at + 1 :]])


class Inputs:
    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._seen: dict[str, list[Any]] = {}  # by parameter name
        for rule in spec.rules.values():
            for example in rule.examples:
                for name, value in zip(rule.parameters, example.arguments, strict=True):
                    if example.valid:
                        self._seen.setdefault(name, []).append(value)
        self.real = {name: _real_values(spec, name) for name, domain in spec.inputs.items() if domain.file}
        for name, values in self.real.items():
            self._seen.setdefault(name, []).extend(values)

    def allows(self, function: str, arguments: tuple[Any, ...]) -> bool:
        """Whether a rule's arguments lie within what the spec declares."""
        domains = self._spec.inputs if function in self._spec.rules else {}
        given = zip(self._spec.parameters(function), arguments, strict=True)
        return all(domains[name].allows(value) for name, value in given if name in domains)

    def corners(self, function: str, *, named: bool) -> Iterator[tuple[Any, ...]]:
        """Each real value in the place of the last example's, and each that the English names in every example's."""
        if rule := self._spec.rules.get(function):
            examples = [example.arguments for example in rule.examples if example.valid]
            nearby = [near for value in named_values(rule) for near in neighbours(value)] if named else []
            for at, (name, kind) in enumerate(rule.parameters.items()):
                pairs = [*product(examples[-1:], self.real.get(name, [])), *product(examples[:8], nearby)]
                calls = ((*usual[:at], _as(v, kind), *usual[at + 1 :]) for usual, v in pairs if conforms(v, kind))
                yield from (call for call in calls if self.allows(function, call))

    def is_evident(self, rule: Rule, arguments: tuple[Any, ...]) -> bool:
        """Whether the types and the English alone lead to this input, with no example to copy it from."""
        listed = [choice for kind in rule.parameters.values() for choice in _listed(kind)]
        evident = [0, 1, "", *named_values(rule), *listed]
        return self.allows(rule.name, arguments) and all(leaf in evident for leaf in leaves(arguments))

    def calls(self, function: str) -> SearchStrategy[tuple[Any, ...]]:
        return self._rule(self._spec.rules[function]) if function in self._spec.rules else self._entry_point(function)

    def values(self, name: str, kind: Any) -> SearchStrategy[Any]:
        """Values for the parameter or field called `name`."""
        seen = [_as(value, kind) for value in self._seen.get(name, []) if conforms(value, kind)]
        options = [self._typed(name, choice) for choice in choices(kind)]
        if near := [other for value in seen for other in neighbours(value) if conforms(other, kind)]:
            options.append(st.sampled_from(near + seen * 3))
        if texts := [value for value in seen if isinstance(value, str) and conforms("?", kind)]:
            options.append(st.sampled_from(texts).flatmap(edited))
        domain = self._spec.inputs.get(name.replace("[]", ""))
        return st.one_of(options).filter(domain.allows) if domain else st.one_of(options)

    def _typed(self, name: str, kind: Any) -> SearchStrategy[Any]:
        origin, inside = get_origin(kind), get_args(kind)
        if origin is Literal:
            return st.sampled_from(inside)
        if origin is None:
            return _within(self._spec.inputs.get(name.replace("[]", "")), kind)
        self._seen[f"{name}[]"] = list(leaves(self._seen.get(name, [])))
        items = [self.values(f"{name}[]", item) for item in inside]
        if origin is tuple:
            return st.tuples(*items)
        return st.lists(items[0], max_size=6) if origin is list else st.dictionaries(items[0], items[1], max_size=4)

    def _rule(self, rule: Rule) -> SearchStrategy[tuple[Any, ...]]:
        kinds = list(rule.parameters.values())
        fresh = [self.values(name, kind) for name, kind in rule.parameters.items()]
        examples = st.sampled_from([example.arguments for example in rule.examples if example.valid])

        @st.composite
        def varied(draw: st.DrawFn) -> tuple[Any, ...]:
            arguments = list(draw(examples | st.tuples(*fresh)))
            for at in draw(st.lists(st.integers(0, len(kinds) - 1), min_size=1, max_size=3)):
                others = [_as(leaf, kinds[at]) for leaf in leaves(arguments)]  # equal arguments make boundaries
                near = [value for other in others for value in neighbours(other) if conforms(value, kinds[at])]
                options = [fresh[at], *([st.sampled_from(near)] if near else [])]
                if isinstance(arguments[at], str) and conforms("?", kinds[at]):
                    options.append(edited(arguments[at]))
                arguments[at] = draw(st.one_of(options))
            return tuple(arguments)

        return varied().filter(lambda arguments: self.allows(rule.name, arguments))

    def _field(self, prefix: str, name: str, field: Field) -> SearchStrategy[Any]:
        if isinstance(field, RecordField):
            return st.fixed_dictionaries({key: self._field(prefix, key, part) for key, part in field.fields.items()})
        if isinstance(field, PeriodField):
            days = st.lists(self.values("start", date) | self.values("end", date), min_size=2, max_size=2).map(sorted)
            named = {"name": "Oslo"} if "name" in field.parts else {}
            widths = st.sampled_from([10, 10, 7, 4, 0])
            return st.builds(lambda d, a, b: period(str(d[0])[:a], str(d[1])[:b]) | named, days, widths, widths)
        if field.parts:
            return st.fixed_dictionaries({part: self.values(prefix + part, kind) for part, kind in field.parts.items()})
        return self.values(prefix + name, field.kind)

    def _entry_point(self, function: str) -> SearchStrategy[tuple[Any, ...]]:
        spec = self._spec
        asked = {spec.name: self._field("query_", spec.name, spec.query)} if spec.query else {}
        stated = st.fixed_dictionaries({name: self._field("", name, field) for name, field in spec.fact.items()})
        names = st.sampled_from(["Oslo", "Bergen", "Lena Voss", " OSLO"])
        answers = names if function != "check" else names | self.values("answer", str | None) | st.just("Borel Labs")

        @st.composite
        def call(draw: st.DrawFn) -> tuple[Any, ...]:
            key = draw(st.sampled_from(["object", "subject"]))
            sides = {"subject": "Borel Labs", "relation": "has", "object": "Borel Labs"}
            query = sides | {key: None} | draw(st.fixed_dictionaries(asked))
            count = draw(st.integers(0, 5)) if function == "select" else 1
            facts = [sides | {key: draw(answers)} | draw(stated) for _ in range(count)]
            if function != "check":
                return (query, facts, key) if function == "select" else (query, facts[0])
            mentions = [draw(st.sampled_from(_mentions(leaf))) for leaf in leaves(facts[0])]
            context = draw(st.just(", ".join(mentions) + ".") | self.values("context", str))
            return query, facts[0], key, context, draw(st.none() | st.lists(names, max_size=3))

        return call()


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


def _real_values(spec: Spec, name: str) -> list[Any]:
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


def _listed(kind: Any) -> list[Any]:
    return [value for choice in choices(kind) if get_origin(choice) is Literal for value in get_args(choice)]


def _as(value: Any, kind: Any) -> Any:
    return float(value) if type(value) is int and float in choices(kind) and int not in choices(kind) else value


def _mentions(value: Any) -> list[str]:
    """Mostly the value as a passage would write it; sometimes left out, or inside something longer."""
    whole = isinstance(value, float) and math.isfinite(value) and value.is_integer()
    text = str(value.year if isinstance(value, date) else int(value) if whole else value)
    return [text] * 8 + [str(value), text.upper(), f"1{text}", ""]
