"""Make a question's constraints work together, so that a fair choice among those that overlap changes no answer.

A spec's part is told from its types, never from its name.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from selfverify.errors import InputError
from selfverify.language.dates.period import Period
from selfverify.qaap.parse.asked import Parts
from selfverify.qaap.parse.constraint_values import query_fields
from selfverify.specs import Spec
from selfverify.specs.fields import AnchorField, PeriodField, QuantityField

_UP_TO = re.compile(r"\bas (?:of|at)\b", re.IGNORECASE)
_TODAY = re.compile(r'"(?:\w+ )?(?:now|current|present|today)', re.IGNORECASE)


def takes_period(spec: Spec) -> bool:
    return type(spec.query) is PeriodField


def filters_by_period(spec: Spec) -> bool:
    """Whether it is the spec for any stated period, which needs no cue."""
    return takes_period(spec) and spec.kind == "match" and not spec.cue


def counts_facts(spec: Spec) -> bool:
    """Whether it gives a number from nothing but the facts' names and dates."""
    only_dates = all(isinstance(field, PeriodField) for field in spec.fact.values())
    return bool(spec.answer) and only_dates and spec.rules[spec.answer or ""].returns is int


def _orders(spec: Spec) -> bool:
    return spec.kind == "select" and not spec.answer and not takes_period(spec)


def _is_in_force(spec: Spec) -> bool:
    return spec.kind == "select" and not spec.answer and takes_period(spec)


def _limits(spec: Spec) -> bool:
    has_anchor = any(isinstance(field, AnchorField) for field in query_fields(spec).values())
    return spec.kind == "match" and not takes_period(spec) and not has_anchor


def composed(parts: Parts, offered: Sequence[Spec]) -> Parts:
    """`offered` are the specs that may be brought in. With none, the user chose, and no spec is added or dropped."""
    was_in_force = any(map(_is_in_force, parts.specs))
    if offered:
        parts = replace(parts, specs=tuple(_with_period(parts, _with_one_result(parts, offered), offered)))
    if any(map(_is_in_force, parts.specs)):
        return replace(parts, events=False)
    asked = parts.asked
    is_up_to = was_in_force or _UP_TO.search(asked.text) or any(map(_TODAY.match, asked.reading))
    if asked.period and asked.period.end and is_up_to and (parts.events or any(map(_orders, parts.specs))):
        # "The latest as of 2015" is the latest of all up to then, and not of what held in 2015.
        return replace(parts, asked=asked._replace(period=Period(None, asked.period.end)))
    return parts


def _with_one_result(parts: Parts, offered: Sequence[Spec]) -> list[Spec]:
    """At most one spec computes the answer."""
    choosing = [spec for spec in parts.specs if not spec.answer]
    computing = [spec for spec in parts.specs if spec.answer]
    if parts.wants == "how many" and any(map(_limits, choosing)):
        return choosing  # "How many trails are over 5 km?" counts what the limit lets through, and needs no total
    if parts.wants in ("how many", "how often") and parts.events and all(map(takes_period, computing)):
        computing = [*filter(counts_facts, offered), *computing]  # events have no running total
    return choosing + computing[:1]


def _with_period(parts: Parts, specs: list[Spec], offered: Sequence[Spec]) -> list[Spec]:
    """A stated period is applied, and only once. The `match` specs come first."""
    if any(map(_orders, specs)):
        specs = [spec for spec in specs if not _is_in_force(spec)]
    if any(takes_period(spec) and not filters_by_period(spec) for spec in specs):
        specs = [spec for spec in specs if not filters_by_period(spec)]
    if not specs or (parts.asked.period and not any(map(takes_period, specs))):
        specs = [*filter(filters_by_period, offered)][:1] + specs
    if not specs:
        names = ", ".join(spec.name for spec in offered)
        raise InputError(f"No constraint fits the question. Choose one with --constraint: {names}.")
    return sorted(specs, key=lambda spec: spec.kind != "match")


def without_second_use_of_date(
    specs: Sequence[Spec], period: Period | None, values: Mapping[str, Mapping[str, Any]]
) -> list[Spec]:
    """Once a constraint has taken the 2021 of "in fiscal year 2021", the calendar's 2021 does not apply as well."""
    years = {known.year for known in (period or Period()).dates.values()}
    others = [spec for spec in specs if not filters_by_period(spec)]
    used = {year for spec in others for year in _years(_numbers_and_dates(spec, values[spec.name]))}
    return others if years & used else list(specs)


def _numbers_and_dates(spec: Spec, values: Mapping[str, Any]) -> dict[str, Any]:
    """The year in "the 1990 strike" or "over 2000 km" is no use of the question's date."""
    fields = query_fields(spec)
    is_other = {
        name: isinstance(field, AnchorField | QuantityField) or bool(spec.answer) for name, field in fields.items()
    }
    return {name: value for name, value in values.items() if not is_other[name]}


def _years(value: Any) -> Iterator[int]:
    if isinstance(value, dict):
        yield from (year for part in value.values() for year in _years(part))
    elif isinstance(value, str | int | date):
        yield from map(int, re.findall(r"(?<!\d)\d{4}(?!\d)", str(value)))
