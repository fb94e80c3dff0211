"""Hold the query against the question: every date and amount in one must be found in the other, or be named."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from selfverify.language.amounts.limits import Amount
from selfverify.language.amounts.quantities import Quantity, read_quantity, same_amount, states_amount
from selfverify.language.dates.question_period import describe
from selfverify.qaap.parse.asked import Asked
from selfverify.qaap.parse.constraint_values import Values, is_period, query_fields
from selfverify.specs import Spec
from selfverify.specs.fields import Field, QuantityField


def readable(spec: Spec, values: Values) -> Values:
    """Without any quantity that a model wrote and code cannot read. `unread` then names the question's amount."""
    fields = query_fields(spec)
    return {
        name: None if isinstance(fields[name], QuantityField) and not _quantity(value) else value
        for name, value in values.items()
    }


def reading(asked: Asked, specs: Sequence[Spec], values: Mapping[str, Values]) -> Iterator[str]:
    """How the question was read: its dates, then each constraint's other values."""
    yield from asked.reading
    for spec in specs:
        given = [
            f"{name.replace('_', ' ')} {value}"
            for name, field, value in _each([spec], values)
            if value is not None and not is_period(field)
        ]
        if given:
            yield f"{spec.name}: {', '.join(given)}"


def unread(asked: Asked, specs: Sequence[Spec], values: Mapping[str, Values], names: str) -> Iterator[str]:
    """`names` are the entities and the relation. An amount there is part of a name, as in "the 100 m final"."""
    yield from asked.unread
    each = list(_each(specs, values))
    if asked.period and not any(is_period(field) or _holds_year(asked, value) for _, field, value in each):
        yield f"the period {describe(asked.period)} was not applied: no chosen constraint takes one"
    in_query = [quantity for _, _, value in each if (quantity := _quantity(value))]
    texts = " ".join([names, *(str(value) for _, field, value in each if not isinstance(field, QuantityField))])
    for amount in asked.amounts:
        if not amount.quantities:
            yield f'"{amount.words}" looks like an amount, and was not understood'
        elif not _is_applied(amount, in_query) and (amount.is_limit or amount.words.lower() not in texts.lower()):
            yield f'"{amount.words}" was not applied to the answer'
    limits = [value for _, field, value in each if isinstance(field, QuantityField)]
    for value in filter(None, limits):
        is_shared = any(_is_applied(amount, in_query) for amount in asked.amounts if len(amount.quantities) > 1)
        if not is_shared and not states_amount(asked.text, value):
            yield f'the limit "{value}" is not in the question'
    if limits and not any(limits) and not asked.amounts:
        yield "no limit on an amount was found in the question"


def _each(specs: Sequence[Spec], values: Mapping[str, Values]) -> Iterator[tuple[str, Field, Any]]:
    for spec in specs:
        for name, field in query_fields(spec).items():
            yield name, field, values[spec.name][name]


def _quantity(value: Any) -> Quantity | None:
    try:
        return read_quantity(str(value))
    except ValueError:
        return None


def _is_applied(amount: Amount, in_query: Sequence[Quantity]) -> bool:
    return all(any(same_amount(given, stated) for given in in_query) for stated in amount.quantities)


def _holds_year(asked: Asked, value: Any) -> bool:
    """A spec may take the date in a field of its own, such as `year: int`."""
    years = {str(known.year) for known in asked.period.dates.values()} if asked.period else set()
    years |= set(re.findall(r"\d{4}", asked.text)) - set(re.findall(r"\d{4}", asked.timeless))
    return any(year in years for year in re.findall(r"\d+", str(value)))
