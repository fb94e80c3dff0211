"""Make a question's constraints work together. Parse picks and reads each of them on its own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from selfverify.language.dates.period import Period
from selfverify.language.text.asking import wanted_by
from selfverify.qaap.casefile import read_query
from selfverify.qaap.facts import Anchor
from selfverify.qaap.parse.question import Parsed
from selfverify.specs import Spec
from selfverify.specs.fields import PeriodField

_UP_TO = re.compile(r"\bas (?:of|at)\b", re.IGNORECASE)


def composed(parsed: Parsed, offered: Sequence[Spec]) -> Parsed:
    """`offered` are the specs that may be brought in. With none, the user chose, and no spec is added or dropped."""
    specs = list(parsed.specs)
    if offered:
        specs = _without_second_use_of_date(parsed, _with_one_result(parsed, specs))
    values = {spec.name: parsed.query.written[spec.name] for spec in specs if spec.query}
    orders = [spec for spec in specs if spec.kind == "select" and not spec.answer and not _takes_period(spec)]
    if orders and parsed.period and _UP_TO.search(parsed.question):
        # "The latest as of 2015" is the latest of all up to then, and not of what held in 2015.
        if filters := [spec for spec in offered if _filters_by_period(spec)][:1]:
            specs = filters + [spec for spec in specs if not _takes_period(spec) or spec.answer]
        values |= {spec.name: Period(None, parsed.period.end).spelt() for spec in specs if _filters_by_period(spec)}
    sides = {side: parsed.query.written[side] for side in ("subject", "relation", "object")}
    written = sides | {spec.name: values[spec.name] for spec in specs if spec.query}
    return replace(parsed, specs=tuple(specs), query=read_query(written, parsed.query.answer_key, specs))


def _takes_period(spec: Spec) -> bool:
    return type(spec.query) is PeriodField


def _filters_by_period(spec: Spec) -> bool:
    return _takes_period(spec) and spec.kind == "match" and not spec.cue


def _with_one_result(parsed: Parsed, specs: list[Spec]) -> list[Spec]:
    """A question like "How many trails are over 5 km?" counts what a limit lets through, and needs no total."""
    limits = [spec for spec in specs if spec.kind == "match" and not _takes_period(spec)]
    limits = [spec for spec in limits if not any(parsed.query.asked(spec.name, Anchor))]
    computing = [spec for spec in specs if spec.answer]
    kept = [] if limits and wanted_by(parsed.question) == "how many" else computing[:1]
    return [spec for spec in specs if not spec.answer] + kept


def _without_second_use_of_date(parsed: Parsed, specs: list[Spec]) -> list[Spec]:
    """Once a constraint has taken the 2021 of "in fiscal year 2021", the calendar's 2021 does not apply as well."""
    years = {known.year for known in (parsed.period or Period()).dates.values()}
    others = [spec for spec in specs if not _filters_by_period(spec)]
    used = {year for spec in others for year in _years(parsed.query.values.get(spec.name))}
    return others if years & used else specs


def _years(value: Any) -> Iterator[int]:
    if isinstance(value, Period):
        yield from (known.year for known in value.dates.values())
    elif isinstance(value, dict):
        yield from (year for part in value.values() for year in _years(part))
    elif isinstance(value, str | int | date):
        yield from map(int, re.findall(r"(?<!\d)\d{4}(?!\d)", str(value)))
