"""Inputs for a spec that brings no strategies: from its types, its English, and changes to its examples."""

import functools
from collections.abc import Iterator
from datetime import date
from itertools import product
from typing import Any, Literal, get_args, get_origin

from hypothesis import strategies as st
from hypothesis.strategies import SearchStrategy

from selfverify.records.reader import Arguments
from selfverify.records.types import choices, conforms, leaves
from selfverify.specs import Rule, Spec
from selfverify.validation import drawing
from selfverify.validation.fact_inputs import FactInputs, Given
from selfverify.validation.typed_values import TypedValues, edited, widened
from selfverify.validation.variations.change import Topic, size_of, spread
from selfverify.validation.variations.habits import records_of
from selfverify.validation.variations.json_text import find_json
from selfverify.validation.variations.named_values import named_values
from selfverify.validation.variations.varier import Varier, neighbours

CHANGES_OF_A_TOPIC = 120  # that are always tried on a signature, whose examples are few
BOUNDARIES = 300  # that are always tried on a paragraph
STAND_INS = 24  # drawn inputs that take the place of records, for a rule that has none
RECORDS = 24  # that are changed
LARGE, LARGE_RECORDS = 100, 4  # the mean size past which only so many are, and those cut down
TWICE_CHANGED = 16  # changed records that are changed again


class _RecordInputs:
    """Inputs that look like the user's: real records, changed in ways that respect their structure."""

    def __init__(self, rule: Rule) -> None:
        records = spread(records_of(rule), RECORDS)
        self._are_large = sum(map(size_of, records)) > LARGE * len(records)
        self._records = list(map(_cut_down, spread(records, LARGE_RECORDS))) if self._are_large else records
        self._varier = Varier(rule)

    @functools.cached_property
    def changed_once(self) -> dict[Topic, list[Arguments]]:
        return self._changed(self._records)

    def _changed(self, records: list[Arguments]) -> dict[Topic, list[Arguments]]:
        by_topic: dict[Topic, list[Arguments]] = {}
        for record in records:
            for variation in self._varier.of(record):
                by_topic.setdefault(variation.topic, []).append(variation.arguments)
        return by_topic

    @functools.cached_property
    def strategy(self) -> SearchStrategy[Arguments]:
        """Each topic is as likely as any other, or the many ways to change a word would swamp the rest."""
        once = list(self.changed_once.values())
        starts = spread([records[len(records) // 2] for records in once], 0 if self._are_large else TWICE_CHANGED)
        groups = [self._records, *once, *self._changed(starts).values()]
        return st.one_of([st.sampled_from(group) for group in groups])


class Inputs:
    def __init__(self, spec: Spec) -> None:
        self._spec, self._values = spec, TypedValues(spec)
        self._records = functools.cache(lambda name: _RecordInputs(self._with_records(spec.rules[name])))

    def allows(self, function: str, arguments: Arguments) -> bool:
        """Whether a rule's arguments lie within what the spec declares, and what the wiring can pass."""
        if not (rule := self._spec.rules.get(function)):
            return True
        given = dict(zip(rule.parameters, arguments, strict=True))
        if self._is_about_a_fact(rule) and not _is_one_fact(given):
            return False
        return all(self._values.allows(name, value) for name, value in given.items())

    def _with_records(self, rule: Rule) -> Rule:
        """The rule itself, if it has a real input. Otherwise it gets drawn ones."""
        return rule.model_copy(update={"unlabelled": (*rule.unlabelled, *self.stand_ins(rule))})

    def stand_ins(self, rule: Rule) -> list[Arguments]:
        """Drawn inputs that take the place of records, for a rule that has none."""
        if records_of(rule):
            return []
        return spread(drawing.draw(self._from_types(rule), seed=0, count=4 * STAND_INS), STAND_INS)

    def corners(self, function: str, *, guessed: bool) -> Iterator[Arguments]:
        """Inputs that are always tried. `guessed` ones only serve where nothing says which inputs are valid."""
        if not (rule := self._spec.rules.get(function)):
            return
        examples = [example.arguments for example in rule.labelled]
        found = [
            _with(usual, at, widened(value, kind))
            for at, (name, kind) in enumerate(rule.parameters.items())
            for usual, value in product(examples[-1:], self._values.listed.get(name, []))
            if conforms(value, kind)
        ]
        if guessed and not rule.inferred:
            found += _at_named_values(rule, examples[:8])
        if guessed and rule.inferred:
            found += spread(self._records(function).changed_once.get(Topic.BOUNDARY, []), BOUNDARIES)
        if guessed and (not rule.inferred or self._spec.inputs):
            for changed in self._records(function).changed_once.values():
                found += spread(changed, CHANGES_OF_A_TOPIC)
        yield from (arguments for arguments in found if self.allows(function, arguments))

    def is_evident(self, rule: Rule, arguments: Arguments) -> bool:
        """Whether the types and the English alone lead to this input, with no example to copy it from."""
        listed = [choice for kind in rule.parameters.values() for choice in _listed(kind)]
        evident = [0, 1, "", *_named(rule), *listed]
        return self.allows(rule.name, arguments) and all(leaf in evident for leaf in leaves(arguments))

    def calls(self, function: str) -> SearchStrategy[Arguments]:
        if not (rule := self._spec.rules.get(function)):
            return FactInputs(self._spec, self._values, self._given(function)).calls(function)
        if rule.inferred and records_of(rule):
            return self._from_records(rule)
        changed = self._records(function).strategy.filter(lambda arguments: self.allows(function, arguments))
        return st.one_of(self._from_types(rule), self._from_types(rule), changed)

    def _from_records(self, rule: Rule) -> SearchStrategy[Arguments]:
        """A changed record, in which one field may come from another record or, if it is no text, from its type."""
        changed = self._records(rule.name).strategy
        typed = {
            at: self._values.of(name, kind)
            for at, (name, kind) in enumerate(rule.parameters.items())
            if name in self._spec.inputs or _is_safe_to_draw(kind)
        }

        @st.composite
        def mixed(draw: st.DrawFn) -> Arguments:
            at = draw(st.integers(0, len(rule.parameters) - 1))
            value = draw(typed[at]) if at in typed and draw(st.booleans()) else draw(changed)[at]
            return _with(draw(changed), at, value)

        return st.one_of(changed, changed, mixed()).filter(lambda arguments: self.allows(rule.name, arguments))

    def _from_types(self, rule: Rule) -> SearchStrategy[Arguments]:
        kinds = list(rule.parameters.values())
        fresh = [self._values.of(name, kind) for name, kind in rule.parameters.items()]
        starts = st.tuples(*fresh)
        if rule.labelled:
            starts = st.sampled_from([example.arguments for example in rule.labelled]) | starts

        @st.composite
        def varied(draw: st.DrawFn) -> Arguments:
            arguments = list(draw(starts))
            for at in draw(st.lists(st.integers(0, len(kinds) - 1), min_size=1, max_size=3)):
                others = [widened(other, kinds[at]) for other in _comparable(arguments)]  # equal ones make boundaries
                near = [value for other in others for value in neighbours(other) if conforms(value, kinds[at])]
                options = [fresh[at], *([st.sampled_from(near)] if near else [])]
                if isinstance(arguments[at], str) and conforms("?", kinds[at]):
                    options.append(edited(arguments[at]))
                arguments[at] = draw(st.one_of(options))
            return tuple(arguments)

        drawn = varied()
        if self._is_about_a_fact(rule):
            drawn = drawn.map(lambda arguments: _as_one_fact(rule, arguments))
        return drawn.filter(lambda arguments: self.allows(rule.name, arguments))

    def _is_about_a_fact(self, rule: Rule) -> bool:
        return bool(self._spec.conditions) and rule.name in self._spec.over_records

    def _given(self, entry: str) -> SearchStrategy[Given]:
        """What a paragraph is tested on; for signatures, the arguments of an example, or none."""
        spec = self._spec
        if entry != "check" and (rule := spec.main_rule).name in spec.over_records:
            return self.calls(rule.name).map(lambda arguments: dict(zip(rule.parameters, arguments, strict=True)))
        examples = [
            dict(zip(rule.parameters, example.arguments, strict=True))
            for rule in spec.rules.values()
            for example in rule.labelled
            if rule.spec == spec.name
        ]
        return st.just({}) | st.sampled_from(examples or [{}])


def _cut_down(value: Any) -> Any:
    """With three items of each list, and the start of each text but JSON."""
    if isinstance(value, str):
        return value if find_json(value) else value[:120]
    if isinstance(value, dict):
        return {key: _cut_down(item) for key, item in value.items()}
    if isinstance(value, list):
        middle = max(len(value) // 2 - 1, 0)
        return list(map(_cut_down, value[middle : middle + 3]))
    return tuple(map(_cut_down, value)) if isinstance(value, tuple) else value


def _with(arguments: Arguments, at: int, value: Any) -> Arguments:
    return (*arguments[:at], value, *arguments[at + 1 :])


def _named(rule: Rule) -> list[Any]:
    """The examples and the numbers in a rule's English, which are where its result changes."""
    named = named_values(rule.prose)
    return [*named.examples, *named.numbers]


def _at_named_values(rule: Rule, examples: list[Arguments]) -> Iterator[Arguments]:
    nearby = [near for value in _named(rule) for near in neighbours(value)]
    for at, kind in enumerate(rule.parameters.values()):
        for usual, value in product(examples, nearby):
            if conforms(value, kind):
                yield _with(usual, at, widened(value, kind))


def _comparable(arguments: list[Any]) -> list[Any]:
    values = list(leaves(arguments))
    return values + [value.year for value in values if isinstance(value, date)]


def _is_safe_to_draw(kind: Any) -> bool:
    """Any choice, truth value or day is as natural as another. A drawn text or number is not."""
    return all(get_origin(choice) is Literal or choice in (bool, date, type(None)) for choice in choices(kind))


def _is_one_fact(given: Given) -> bool:
    """Whether a constraint type's flat values have ordered periods and, under Select, stand in each list of all."""
    for name, start in given.items():
        end = given.get(f"{name.removesuffix('start')}end") if name.endswith("_start") else None
        if isinstance(start, date) and isinstance(end, date) and start > end:
            return False
    columns = {name.removeprefix("all_"): values for name, values in given.items() if name.startswith("all_")}
    if len({len(values) for values in columns.values()}) > 1:
        return False
    return not columns or tuple(given[name] for name in columns) in zip(*columns.values(), strict=True)


def _as_one_fact(rule: Rule, arguments: Arguments) -> Arguments:
    given = dict(zip(rule.parameters, arguments, strict=True))
    columns = [name for name in given if name.startswith("all_")]
    others = min((len(given[name]) for name in columns), default=0)
    return tuple(
        (given | {name: [given[name.removeprefix("all_")], *given[name][:others]] for name in columns}).values()
    )


def _listed(kind: Any) -> list[Any]:
    return [value for choice in choices(kind) if get_origin(choice) is Literal for value in get_args(choice)]
