"""Units as a person means them, and conversion between them.

pint converts, but it reads names as a physicist would: C is coulombs, and "units" are micronits. So everyday spellings
are looked up here first, and pint is asked only about full names and exact symbols.
"""

import functools
import re
from typing import Any, Literal, NamedTuple

from selfverify.errors import SelfverifyError


class Unit(NamedTuple):
    """One meaning of a unit's text. `name` is pint's expression, a currency's code, or the thing counted."""

    kind: Literal["measure", "money", "count"]
    name: str
    size: float = 1  # 0.01 for cents
    per: str = ""  # "night" in "$80 a night"


def _spellings(table: dict[str, str]) -> dict[str, list[str]]:
    """Turns {meaning: "spelling, spelling"} into {spelling: its meanings}."""
    meanings: dict[str, list[str]] = {}
    for meaning, spellings in table.items():
        for spelling in spellings.split(", "):
            meanings.setdefault(spelling, []).append(meaning)
    return meanings


# Where letter case matters.
_EXACT = _spellings(
    {
        "nautical_mile": "NM",
        "nanometer": "nm",
        "newton * meter": "Nm",
        "milliwatt": "mW",
        "kilobit": "Kb",
        "megabit": "Mb",
        "gigabit": "Gb",
        "byte": "B",
        "kelvin": "K",
    }
)
# In any letter case, singular or plural. A spelling under two meanings takes the one that fits the other amount.
_EVERYDAY = _spellings(
    {
        "degree": "degree, deg, °",
        "degC": "c, °c, celsius, centigrade, degree, deg, °",
        "degF": "f, °f, fahrenheit, degree, deg, °",
        "percent": "%, per cent, pct, pc",
        "permille": "‰, per mille",
        "kilocalorie": "calorie, cal, kcal, kilocalorie",
        "kilojoule": "kj",
        "millimeter": "mm",
        "centimeter": "cm",
        "meter": "m, mtr",
        "kilometer": "km",
        "inch": 'in, ", ″, ”',
        "foot": "ft, feet, ', ′, ’",
        "yard": "yd",
        "mile": "mi",
        "nautical_mile": "nmi",
        "hectare": "ha",
        "foot ** 2": "sqft",
        "meter ** 2": "sqm",
        "kilometer ** 2": "sqkm",
        "milligram": "mg",
        "microgram": "mcg",
        "gram": "g, gm, gramme",
        "kilogram": "kg, kilo, kilogramme",
        "tonne": "t, metric ton, metric tonne",
        "pound": "lb, pound",
        "stone": "st",
        "ounce": "oz, ounce",
        "fluid_ounce": "fl oz, oz, ounce",
        "milliliter": "ml, cc",
        "liter": "l, ltr",
        "pint": "pt",
        "gallon": "gal, us gallon",
        "millisecond": "ms, msec",
        "second": "s, sec",
        "minute": "min",
        "hour": "h, hr",
        "week": "wk",
        "month": "mo, mth",
        "year": "y, yr, annum",
        "mile / hour": "mph",
        "kilometer / hour": "kph, kmh, kmph",
        "knot": "kt, kn",
        "mile / gallon": "mpg",
        **{f"{prefix}byte": f"{prefix[0]}b" for prefix in ("kilo", "mega", "giga", "tera", "peta")},
        **{f"{prefix}bit / second": f"{prefix[0]}bps" for prefix in ("kilo", "mega", "giga")},
        **{f"{prefix}watt": f"{prefix[:1]}w" for prefix in ("", "kilo", "mega", "giga")},
        **{f"{prefix}watt_hour": f"{prefix[:1]}wh" for prefix in ("", "kilo", "mega", "giga", "tera")},
        **{f"{prefix}hertz": f"{prefix[:1]}hz" for prefix in ("", "kilo", "mega", "giga")},
        "milliampere_hour": "mah",
        "volt": "v",
        "horsepower": "hp, bhp",
        "kilopascal": "kpa",
    }
)
CURRENCIES = _spellings(
    {
        "usd": "$, us$, usd, dollar, us dollar, buck",
        "eur": "€, eur, euro",
        "gbp": "£, gbp, pound, pound sterling, pounds sterling, sterling, british pound, quid",
        "jpy": "¥, jpy, yen",
        "cny": "¥, cny, rmb, yuan",
        "inr": "₹, inr, rs, rupee",
        "krw": "₩, krw",
        "aud": "a$, au$, aud, australian dollar",
        "cad": "c$, ca$, cad, canadian dollar",
        "nzd": "nz$, nzd",
        "hkd": "hk$, hkd",
        "sgd": "s$, sgd",
        "brl": "r$, brl",
        "chf": "chf, swiss franc",
        **{code: code for code in ("sek", "nok", "dkk", "pln", "czk", "zar", "mxn", "aed")},
    }
)
_HUNDREDTHS = _spellings({"usd": "cent, ¢", "eur": "cent, euro cent", "gbp": "p, pence, penny"})

# pint has units of these names, but in a question they are things to count.
_THINGS = "point count turn bag hand dot pixel grade link rod chain cable pole case class drop shot sample particle"
_THINGS += " cycle revolution unit molecule circle at"
_THINGS += " db dbm dbw decibel octave decade neper"  # logarithms, which do not convert as other units do
_SAME_THING = _spellings(
    {
        "point": "pt",
        "employee": "worker, staff, personnel, people, person",
        "resident": "inhabitant, people, person",
        "spectator": "attendee, people, person",
        "child": "children",
        "decibel": "db",
        **{thing: thing for thing in ("cup", "bar", "stone", "barrel")},  # these are measures too
    }
)
_ARTICLE_RATE = r" an? (?=(?:second|minute|hour|day|night|week|month|year|head|person|share|litre|liter|gallon|kilo)$)"
_RATE = re.compile(rf" ?/ ?|(?:^| )per (?!cent\b|mille\b)|{_ARTICLE_RATE}", re.IGNORECASE)
_POWER = re.compile(r"(square|sq|cubic|cu) (.+)|(.+?) ?\^?([23²³]|squared|cubed)", re.IGNORECASE)


@functools.cache
def _registry() -> Any:
    try:
        import pint

        return pint.UnitRegistry()
    except Exception as error:  # some releases of pint fail at import with a TypeError
        advice = "Upgrade it: pip install -U pint"
        raise SelfverifyError(f"Units cannot be converted, since pint does not load ({error}). {advice}") from error


def _singulars(word: str) -> list[str]:
    """The word, and what it may be the plural of."""
    endings = (("ies", "y"), ("s", ""), ("es", ""))
    return [word, *(word.removesuffix(old) + new for old, new in endings if word.endswith(old) and len(word) > 2)]


def _look_up(table: dict[str, list[str]], text: str) -> list[str]:
    return next((table[form] for form in _singulars(text.lower()) if form in table), [])


def _known_to_pint(text: str) -> list[str]:
    """By its full name, such as "kilopascals", or by its exact symbol, such as "µg"."""
    name = re.sub("[ -]", "_", text.lower()).replace("metre", "meter").replace("litre", "liter")
    if not re.fullmatch(r"[^\W\d]+", name) or set(_singulars(name)) & set(_THINGS.split()):
        return []
    registry = _registry()
    for attempt in (name, text):
        for prefix, unit, _ in registry.parse_unit_name(attempt):
            is_symbol = attempt == registry.get_symbol(prefix + unit) and not (prefix and _is_like_a_word(attempt))
            if is_symbol or (not prefix and len(attempt) > 2) or (prefix and attempt.startswith(prefix)):
                return [prefix + unit]
    return []


def _is_like_a_word(symbol: str) -> bool:
    """To pint, "cat" is a centi-atmosphere and "pin" a pico-inch."""
    return symbol.isascii() and symbol.islower() and not symbol.endswith(("mol", "bar", "bit"))


def _measures(text: str) -> list[str]:
    """The pint expressions that `text` may mean."""
    if scale := re.fullmatch(r"(?:°|deg(?:rees?)?) ?([cfk]|celsius|centigrade|fahrenheit|kelvin)", text, re.IGNORECASE):
        return _measures(scale[1].upper())
    if known := _EXACT.get(text) or _look_up(_EVERYDAY, text):
        return known
    if power := _POWER.fullmatch(text):
        exponent = 2 if (power[1] or power[4]).lower() in ("square", "sq", "squared", "2", "²") else 3
        return [f"({name}) ** {exponent}" for name in _measures(power[2] or power[3])]
    return _known_to_pint(text)


def _tidy(text: str) -> str:
    text = text.replace("℃", "°C").replace("℉", "°F").replace("º", "°")
    return " ".join(re.sub(r"\bU\.S\.", "US", text).replace(".", " ").split())


@functools.lru_cache(4096)
def meanings(text: str) -> tuple[Unit, ...]:
    """What `text` may mean, likeliest first. "Pounds" are a weight or money. An unknown word is a thing counted."""
    head, *below = _RATE.split(_tidy(text), maxsplit=1)
    per = below[0].lower() if below else ""
    money = [Unit("money", code, 1, per) for code in _look_up(CURRENCIES, head)]
    money += [Unit("money", code, 0.01, per) for code in _look_up(_HUNDREDTHS, head)]
    names = _measures(head) if head and (not money or _look_up(_EVERYDAY, head)) else []
    if names and per and (divisors := _measures(below[0])):
        measures = [Unit("measure", f"({name}) / ({divisors[0]})") for name in names]
    else:
        measures = [Unit("measure", name, 1, per) for name in names]
    noun = re.split(r"[ -]", head.lower())[-1]  # "full-time workers" are workers
    things = _look_up(_SAME_THING, noun) + ([] if money or measures else _singulars(noun))
    return (*measures, *money, *(Unit("count", thing, 1, per) for thing in things))


def is_unit(text: str) -> bool:
    """Whether it is a measure or a currency, and not a thing counted."""
    return meanings(text)[0].kind != "count"


def convert(amount: float, unit: str, target: str) -> float | None:
    """None if the units measure different things. Rounded to 12 digits, so that 5000 m is exactly 5 km."""
    if unit == target:
        return amount
    pairs = [(source, wanted) for source in meanings(unit) for wanted in meanings(target)]
    pairs.sort(key=lambda pair: pair[0].name != pair[1].name)  # beside °F, "30 degrees" are Fahrenheit
    for source, wanted in pairs:
        if (converted := _converted(amount, source, wanted)) is not None:
            return float(f"{converted:.12g}")
    return None


def _converted(amount: float, source: Unit, wanted: Unit) -> float | None:
    if source.kind != wanted.kind:
        return None
    if source.per and wanted.per:  # a rate that only one side names is taken to hold for both
        if not (periods := convert(1, wanted.per, source.per)):
            return None
        amount *= periods
    if source.name == wanted.name or "" in (source.name, wanted.name):  # a bare number may count anything
        return amount * source.size / wanted.size
    if source.kind != "measure":
        return None
    try:
        return float(_registry().Quantity(amount, source.name).to(wanted.name).magnitude)
    except (TypeError, AssertionError):  # what pint raises for different dimensions, and for a power of a logarithm
        return None
