import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selfverify import SelfverifyError
from selfverify.language.amounts import units
from selfverify.language.amounts.quantities import convert, find_quantities, read_quantity, states_amount, with_digits

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def table(rows):
    return [[cell.strip() for cell in row.split("|")] for row in rows.strip().splitlines()]


AMOUNTS = """
$1.2bn | $ | 1.2e9
$3.5M | dollars | 3.5e6
$3.5m | USD | 3.5e6
$5 MM | $ | 5e6
$2 B | $ | 2e9
$1.5T | $ | 1.5e12
£50k | pounds | 5e4
£50K a year | £ | 5e4
€2.5 mn | EUR | 2.5e6
2.5m euros | € | 2.5e6
EUR 40 | € | 40
40€ | euros | 40
USD 5 million | $ | 5e6
US$5bn | $ | 5e9
5 million US dollars | $ | 5e6
$5 CAD | C$ | 5
Rs. 2 crore | INR | 2e7
-$5 | $ | -5
50 cents | $ | 0.5
99p | £ | 0.99
20 grand | | 2e4
$100 per month | $ per year | 1200
$100/month | $ a year | 1200
$80 a night | $ | 80
10k | | 1e4
3.5M | | 3.5e6
2B | | 2e9
5m users | users | 5e6
1.2bn people | | 1.2e9
2.5k employees | workers | 2500
2,600 full-time staff | employees | 2600
twelve | | 12
twenty-five km | m | 25000
two hundred and five | | 205
a hundred | | 100
fifteen hundred pages | page | 1500
a dozen eggs | | 12
two dozen | | 24
half a million dollars | $ | 5e5
a quarter of a million | | 2.5e5
two and a half million | | 2.5e6
one point five billion | | 1.5e9
two million three hundred thousand | | 2.3e6
5 hundred thousand | | 5e5
half a mile | yards | 880
an hour and a half | min | 90
a mile | ft | 5280
2½ miles | mi | 2.5
2 1/2 cups | cups | 2.5
3/4 inch | in | 0.75
1 200 m | km | 1.2
1,20,000 | | 120000
1.5e3 kg | t | 1.5
minus 5 degrees Celsius | °C | -5
20 degrees Celsius | F | 68
20 degrees C | K | 293.15
20 C | °F | 68
68F | Celsius | 20
20℃ | degC | 20
20° C | centigrade | 20
80 degrees | °F | 80
300 K | C | 26.85
450 Calories | kcal | 450
450 cal | kcal | 450
4184 kJ | calories | 1000
500 KB | MB | 0.5
2 gb | mb | 2000
100 Mbps | Gbit/s | 0.1
400 ft. | m | 121.92
5m | cm | 500
5 m long | cm | 500
5 kms | m | 5000
5 KM | m | 5000
5 km (3.1 mi) | m | 5000
about 5 kilometres | m | 5000
5 ft 10 in | in | 70
5'10" | inches | 70
6 lb 4 oz | oz | 100
1h 30min | minutes | 90
2 hours and 15 minutes | mins | 135
3 kwh | Wh | 3000
3 kilowatt-hours | kWh | 3
2 MW | kw | 2000
5 NM | km | 9.26
2 nautical miles | km | 3.704
12 per cent | % | 12
12 percent | pct | 12
100 sq. ft. | square feet | 100
2 square kilometres | ha | 200
2 m² | cm2 | 20000
1 cubic metre | litres | 1000
60 mph | miles per hour | 60
36 kph | m/s | 10
60 miles an hour | mph | 60
10 lbs | pounds | 10
2 kilos | g | 2000
2 tonnes | kg | 2000
5 kg of flour | g | 5000
40 years old | yrs | 40
2 bar | kPa | 200
30 points | | 30
30 pts | points | 30
12 units | | 12
7 cats | | 7
3 bags | | 3
4 cups | | 4
9 cases | case | 9
4 companies | company | 4
"""


@pytest.mark.parametrize(("text", "unit", "amount"), table(AMOUNTS))
def test_an_amount_is_read_as_a_person_means_it(text, unit, amount):
    quantity = read_quantity(text)
    assert convert(quantity.amount, quantity.unit, unit) == pytest.approx(float(amount))
    assert states_amount(f"In 1990 the Lorn item came to {text}, and it sold well.", text)


@pytest.mark.parametrize(
    "text",
    [
        *("$5 squillion", "$5xyz", "5 gazillion", "5-10 km", "5 to 10 km", "5 km or more", "5+", "over 5", "$5 or $6"),
        *("4,5 km", "1.200,50", "1.2.3", "5 m people", "5 km 3 kg", "5 km 7 km", "five five", "several", "", "5/0"),
        *("5 below zero", "hundreds", "10^6", "9" * 200, "$5 million billion gazillion", "5 * 3"),
    ],
)
def test_what_is_not_read_whole_is_refused(text):
    with pytest.raises(ValueError, match=r"^'"):
        read_quantity(text)


@pytest.mark.parametrize(
    ("unit", "target"),
    [("pages", "workers"), ("€", "$"), ("A$", "US$"), ("km", ""), ("$", ""), ("$ per night", "$ per person")],
)
def test_different_things_are_not_compared(unit, target):
    assert convert(1, unit, target) is None


@pytest.mark.parametrize(
    ("text", "claimed", "stated"),
    [
        ("It cost $5bn.", "$5", False),
        ("It cost $5 billion.", "$5 million", False),
        ("It cost $5 billion.", 5, False),
        ("It cost $3.5M.", "$3,500,000", True),
        ("It cost €5.", "$5", False),
        ("It is 5 miles long.", "5 km", False),
        ("It is 15 km long.", "5 km", False),
        ("It is 4.5 km long.", "5 km", False),
        ("It fell to -5 C.", "5 C", False),
        ("It is a 10-km walk.", "10 km", True),
        ("It is 5-10 km long.", "10 km", True),
        ("Trail: Ridge Way; Length (km): 12", "12 kilometres", True),
        ("It has twelve branches.", 12, True),
        ("It has twelve branches.", 14, False),
        ("It had 5 in 2019.", 5, True),
        ("In 2019 300 workers left.", 300, True),
        ("On 5 May 2020 it had 14 branches.", 5, False),
        ("Moss Rovers joined in 2011.", 1, True),
        ("Three clubs joined in 2011.", 1, False),
        ("Both mills closed.", 2, True),
    ],
)
def test_whether_a_text_states_an_amount(text, claimed, stated):
    assert states_amount(text, claimed) is stated


def test_digits_are_put_beside_numbers_that_lack_them():
    assert with_digits("Twelve km, 5 kg, $3.5M.") == "Twelve km [12], 5 kg, $3.5M [3500000]."


def test_a_pint_that_does_not_load_is_an_error(monkeypatch):
    monkeypatch.setitem(sys.modules, "pint", None)
    monkeypatch.setattr(units, "_registry", units._registry.__wrapped__)
    with pytest.raises(SelfverifyError, match="pint does not load"):
        convert(5, "furlongs", "km")


ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
ONES = [*ONES.split(), "seventeen", "eighteen", "nineteen"]
TENS = ["", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]


def in_words(number, joint):
    for size, name in ((10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred")):
        if number >= size:
            rest = f"{joint if number % size < 100 else ' '}{in_words(number % size, joint)}" if number % size else ""
            return f"{in_words(number // size, joint)} {name}{rest}"
    return ONES[number] if number < 20 else TENS[number // 10] + (f"-{ONES[number % 10]}" if number % 10 else "")


@seeded
@given(st.integers(0, 999), st.integers(0, 999), st.sampled_from([1, 1000, 10**6]), st.sampled_from([" ", " and "]))
def test_a_number_in_words_reads_back(high, low, scale, joint):
    number = high * scale * 1000 + low
    assert read_quantity(f"{in_words(number, joint)} km")[:2] == (number, "km")


SCALES = {1: [""], 10**3: ["k", "K", " thousand"], 10**6: ["m", "M", " million", " mn"], 10**9: ["bn", "B", " billion"]}


@seeded
@given(st.integers(1, 999_999), st.sampled_from(sorted(SCALES)), st.data())
def test_money_reads_back_alone_and_in_a_sentence(hundredths, scale, data):
    numeral = data.draw(st.sampled_from(["{:,.2f}", "{:.2f}"])).format(hundredths / 100)
    layout = data.draw(st.sampled_from(["€{}", "€ {}", "EUR {}", "{} euros", "{} EUR"]))
    text = layout.format(numeral + data.draw(st.sampled_from(SCALES[scale])))
    (found,) = find_quantities(f"The deal was worth {text} at the time.")
    for quantity in (read_quantity(text), found.quantity):
        assert convert(quantity.amount, quantity.unit, "€") == pytest.approx(hundredths * scale / 100)


@seeded
@given(st.sampled_from(["$5", "5", "5 km", "five", "$5 million"]), st.text("abkmnMB019 +-.,/", min_size=1, max_size=5))
def test_no_suffix_is_dropped(text, suffix):
    try:
        longer = read_quantity(text + suffix)
    except ValueError:
        return
    assert longer != read_quantity(text) or not any(map(str.isalnum, suffix))
