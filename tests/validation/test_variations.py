import json
from datetime import UTC, date, datetime, time
from typing import Literal

import pytest

from selfverify.records.types import conforms
from selfverify.specs.model import Example, Rule
from selfverify.validation.variations.named_values import named_values
from selfverify.validation.variations.varier import Varier


def rule_of(prose, parameters, *records):
    examples = tuple(Example(rule="rule", arguments=record, expected=True) for record in records)
    return Rule(name="rule", parameters=parameters, returns=bool, prose=prose, examples=examples, spec="s", where="")


def changed(prose, parameters, *records):
    """The variations of the first record, by their phrase."""
    return {found.change: found.arguments for found in Varier(rule_of(prose, parameters, *records)).of(records[0])}


def test_dates_move_to_the_distances_that_the_english_names():
    day = date(2024, 3, 1)
    found = changed("Within 30 days of delivery.", {"delivered": date, "requested": date}, (day, date(2024, 3, 9)))
    assert found["requested 30 days after delivered"] == (day, date(2024, 3, 31))
    assert found["requested 31 days after delivered"] == (day, date(2024, 4, 1))
    assert found["requested the same as delivered"] == (day, day)
    assert found["delivered one day earlier"][0] == date(2024, 2, 29)


def test_dates_keep_an_order_that_every_record_has():
    records = [(date(2024, 3, day), date(2024, 3, 2 * day)) for day in range(1, 9)]
    found = changed("Within 30 days.", {"delivered": date, "requested": date}, *records)
    assert len(found) > 10 and all(delivered <= requested for delivered, requested in found.values())


def test_a_period_is_moved_to_touch_another():
    def period(start, end):
        return {"start": datetime(2024, 5, 6, start), "end": datetime(2024, 5, 6, end)}

    kind = dict[str, datetime]
    found = changed("No overlap.", {"wanted": kind, "booked": list[kind]}, (period(14, 15), [period(9, 11)]))
    assert (period(11, 12), [period(9, 11)]) in found.values()
    assert (period(8, 9), [period(9, 11)]) in found.values()


def test_numbers_go_to_the_boundaries_of_the_english_and_of_other_fields():
    found = changed("At most $1,500.", {"total": float, "limit": int}, (900.5, 700), (200.0, 1000)).values()
    assert {1500.0, 1500.01, 1499.99, 700.0} <= {total for total, _ in found}


def test_a_month_stays_a_month():
    found = changed("From day 30.", {"start_month": int}, (12,), (1,)).values()
    assert (11,) in found and all(1 <= month <= 12 for (month,) in found)


def test_lists_choices_and_optional_fields():
    parameters = {"tags": list[str], "tier": Literal["free", "gold", "staff"], "note": str | None}
    found = changed("", parameters, (["a", "b"], "free", "x"), (["c"], "gold", None)).values()
    for tags in ([], ["b", "a"], ["a", "b", "a"], ["b"], ["a", "b", "c"]):
        assert (tags, "free", "x") in found
    assert {tier for _, tier, _ in found} == {"free", "gold", "staff"}
    assert (["a", "b"], "free", None) in found


def test_words_are_recased_punctuated_and_taken_from_other_fields():
    found = changed("", {"reply": str, "word": str}, ("We like rock music", "rock")).values()
    for reply in ("We like ROCK music", "We like rock, music", "We like rock music rock", "We like\nrock music"):
        assert (reply, "rock") in found
    assert ("We like music", "rock") in found
    assert ("We like rock++ music", "rock++") in found


@pytest.mark.parametrize("frame", ["{}", "```json\n{}\n```", "Here it is:\n{}\nDone."])
def test_json_in_a_text_is_changed_as_json(frame):
    def reply(**value):
        return (frame.format(json.dumps(value)),)

    found = changed("", {"reply": str}, reply(answer="Oslo", citations=[1])).values()
    assert reply(answer="Oslo", citations=[]) in found
    assert reply(answer="Oslo", citations=["1"]) in found
    assert reply(answer="Oslo", citations=[1], note="none") in found
    assert reply(answer="Oslo") in found


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        (date, date.max),
        (date, date.min),
        (datetime, datetime(2024, 2, 29, 23, 59, tzinfo=UTC)),
        (time, time(0, 0)),
        (str, "09:30"),
        (str, ""),
        (str, " \n"),
        (str, "[" * 5000),
        (str, "9" * 5000 + " apples"),
        (str, '{"a": NaN, "b": 1e999}'),
        (float, float("inf")),
        (int, 10**400),
        (tuple[int, str], (1, "a b")),
        (dict[str, list[int | None]], {"a": [None, 1], "b": []}),
    ],
    ids=lambda value: str(value)[:20],
)
def test_any_value_gives_different_conforming_records_in_a_fixed_order(kind, value):
    rule = rule_of('Within 3 days or 2 hours of "noon".', {"first": kind, "second": kind}, (value, value))
    before = repr(value)
    found = list(Varier(rule).of((value, value)))
    assert found == list(Varier(rule).of((value, value))) and repr(value) == before
    assert all(conforms(item, kind) for each in found for item in each.arguments)
    assert len({repr(each.arguments) for each in found} - {repr((value, value))}) == len(found)


def test_a_number_that_a_text_states_is_rewritten_in_both():
    found = changed("", {"reply": str, "total": float}, ("It comes to $40.50 in all", 40.5)).values()
    assert ("It comes to 1,250 in all", 1250) in found and ("It comes to $40,000 in all", 40.5) in found


def test_what_the_english_names():
    wording = named_values('Two tags, such as [first name], by 5 pm within a week (see "P.S."). 1,250.50 is one.')
    assert set(wording.numbers) == {2, 5, 1250.5, 1} and wording.units == ("week",)
    assert {"P.S.", "[first name]", "1,250.50"} <= set(wording.examples)
    assert wording.clock_times == ((17, 0),)
