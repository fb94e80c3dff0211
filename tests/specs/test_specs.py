import re
from datetime import date

import pytest

from conftest import BUDGET, ROOT, write
from selfverify import SpecError
from selfverify.language.amounts.quantities import convert, read_quantity
from selfverify.specs import load_spec
from selfverify.specs.periods import narrow, widen
from selfverify.specs.trusted import Reference
from selfverify.validation.suite import Suite


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("format: 1", "format: 3", 2, "format: 1"),
        ("match:", "matches:", 6, "not a known key"),
        ("match: affordable", "match: cheap", 6, "not a rule"),
        ("match: affordable", "match: affordable\nuses: [nothing]", 7, "no spec is named"),
        ("match: affordable", "match: affordable\nuses: [budget]", 7, "use each other"),
        ("match: affordable", "match: affordable\nwords: {cost: {5: cheap}}", 7, 'no field "cost"'),
        ("match: affordable", "match: affordable\nwords: {limit: {five: cheap}}", 7, "words of limit"),
        ("match: affordable", "match: affordable\nwords: {limit: {5: '(cheap'}}", 7, "not a regular expression"),
        ("match: affordable", "match: affordable\nwords: [cheap]", 7, "maps a field"),
        ("{price: float}", "{price: money}", 4, "unknown type"),
        ("{price: float}", "{price: list[str]}", 4, "quotes"),
        ("{price: float}", "{cost: float}", 5, 'takes "price"'),
        ("{price: float}", "{price: str}", 5, "but that is str"),
        ("is_priced(price: float) -> bool", "is_priced(price) -> bool", 8, "with a type"),
        ("True if price", "Call to_cents. True if price", 8, 'calls "to_cents"'),
        ("is_priced(2) == True", "is_priced(0.0) == True", 11, "contradicts"),
        ("is_priced(2) == True", 'is_priced("2") == True', 11, "expected float"),
        ("is_priced(2) == True", "is_priced(2) == 1", 11, "expected bool"),
        ("is_priced(2) == True", "is_priced(2, 3) == True", 11, "do not fit"),
        ("is_priced(2) == True", "is_priced(2) gives True", 11, "write an example"),
        ("is_priced(2) == True", "is_priced(open('x')) == True", 11, "not a value"),
        ("is_priced(2) == True", "is_priced(2) == False", 11, "reference.py gives True"),
    ],
)
def test_a_mistake_is_reported_by_line(budget, old, new, line, message):
    write(budget, BUDGET.replace(old, new))
    with pytest.raises(SpecError, match=rf"spec\.md:{line}: .*{message}"):
        Suite(load_spec("budget"))


def test_a_spec_saved_on_windows_is_the_same_spec(budget):
    clean = load_spec("budget")
    write(budget, "\ufeff" + BUDGET.replace("\n", "\r\n"))
    assert load_spec("budget").hash == clean.hash


def test_curly_quotes_in_examples():
    rule = '## is_loud(text: str) -> bool\nAll capitals.\n- is_loud(“DON’T”) == true\n- is_loud("a “b”") == False\n'
    write("specs/loud/spec.md", f"---\nformat: 1\nentry: is_loud\n---\n{rule}")
    assert [example.arguments for example in load_spec("loud").rules["is_loud"].examples] == [("DON’T",), ("a “b”",)]


def test_the_users_spec_hides_the_built_in_one():
    write("specs/time/spec.md", BUDGET)
    assert load_spec("time").match == "affordable"


def test_the_wiring_binds_fields_by_name(budget):
    match = Reference(load_spec("budget")).functions["match"]
    assert [match({"budget": {"limit": 5}}, {"price": price}) for price in (5, 6)] == [1.0, 0.0]


@pytest.mark.parametrize("name", sorted(path.parent.name for path in ROOT.glob("generated/*/lock.json")))
def test_a_built_in_type_is_english_and_its_steps_hold_no_code(name):
    spec = load_spec(name)
    english = [spec.paragraph, *(condition.sentence for condition in spec.conditions)] if spec.conditions else []
    assert english or spec.offers
    for text in english:
        assert not re.search(r"\bcall\b", text, re.IGNORECASE) and not {*re.findall(r"\w+_\w+", text)} & {*spec.steps}
    for text in [*english, *(rule.prose for rule in spec.rules.values())]:
        assert not set(text) & set("[]=<>`\\*/+") and not re.search(r"\w\(", text), text


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [("2024-02", date(2024, 2, 1), date(2024, 2, 29)), ("0987", date(987, 1, 1), date(987, 12, 31))],
)
def test_dates_widen(text, first, last):
    assert (widen(text, end=False)[0], widen(text, end=True)[0], narrow(*widen(text, end=True))) == (first, last, text)


@pytest.mark.parametrize("text", ["0000", "10000", "2023-02-29", "2020-13", "03/04/2024", "03-04-24", "-44", True])
def test_what_is_not_a_date(text):
    with pytest.raises(ValueError, match="is not a"):
        widen(text, end=False)


@pytest.mark.parametrize(
    ("text", "unit", "amount"),
    [
        ("5,000 m", "km", 5),
        ("1 Mile", "m", 1609.344),
        ("212 degF", "degC", 100),
        ("$2.5 million", "USD", 2.5e6),
        ("1 km2", "hectares", 100),
        ("5 kg", "km", None),
        ("5 euros", "$", None),
        ("5", "km", None),
        ("5 m^9^9^9", "km", None),
    ],
)
def test_units(text, unit, amount):
    assert convert(*read_quantity(text)[:2], unit) == amount


def test_a_decimal_comma_is_ambiguous():
    with pytest.raises(ValueError, match="ambiguous"):
        read_quantity("4,5 km")
