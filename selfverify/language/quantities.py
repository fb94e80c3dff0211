"""Quantities as people write them, and conversion between their units."""

import functools
import re
from typing import Any, NamedTuple

_SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_CURRENCIES = {"$": "usd", "dollar": "usd", "€": "eur", "euro": "eur", "£": "gbp"}
_QUANTITY = re.compile(
    rf"([$€£])?\s*([-−+]?)(\d[\d,]*(?:\.\d+)?|\.\d+)\s*(?:({'|'.join(_SCALES)})\b)?[\s-]*([^\d\s.,][^*]{{0,40}})?",
    re.IGNORECASE,
)


class Quantity(NamedTuple):
    amount: float
    unit: str
    written: str  # the numeral as it was given, without sign or commas


def read_quantity(text: str) -> Quantity:
    found = _QUANTITY.fullmatch(text.strip()) if len(text) < 100 else None
    if not found:
        raise ValueError(f'{text!r:.60} is not a quantity. Write a number and its unit, such as "5 km"')
    symbol, sign, numeral, scale, unit = found.groups()
    if "," in numeral and not re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", numeral):
        raise ValueError(f"{text!r} is ambiguous. Use a point for decimals, and commas only between thousands")
    written = numeral.replace(",", "")
    amount = float(written) * _SCALES.get((scale or "").lower(), 1) * (-1 if sign in ("-", "−") else 1)
    return Quantity(amount, (symbol or unit or "").strip(), written)


@functools.cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


@functools.lru_cache(1024)
def _unit(name: str) -> Any:
    """pint's unit, or for a currency or a counted thing, its name."""
    plain = name.casefold().removesuffix("s")
    if plain in _CURRENCIES or plain in _CURRENCIES.values():
        return _CURRENCIES.get(plain, plain)
    if re.fullmatch(r"(?:[^\W\d]|[ °%/])+(?:\^?[23²³])?", name):  # pint would evaluate any arithmetic
        spelt = re.sub(r"(?<=[^\W\d])([23])$", r"^\1", name)
        for attempt in (spelt, spelt.lower(), spelt.lower().replace(" ", "_")):
            try:
                return _registry().parse_units(attempt)
            except Exception:  # its parser raises many kinds of error on text that is no unit
                continue
    return plain


def convert(amount: float, unit: str, target: str) -> float | None:
    """None if the units measure different things. Rounded to 12 digits, so that 5000 m is exactly 5 km."""
    if unit == target:
        return amount
    source, wanted = _unit(unit), _unit(target)
    if isinstance(source, str) or isinstance(wanted, str):
        counted = "" in (source, wanted) and all(
            isinstance(name, str) and name not in _CURRENCIES.values() for name in (source, wanted)
        )
        return amount if counted or str(source) == str(wanted) else None  # a bare number may count things
    try:
        return float(f"{_registry().Quantity(amount, source).to(wanted).magnitude:.12g}")
    except TypeError:
        return None
