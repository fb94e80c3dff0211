"""Quantities as people write them: "$1.2bn", "5 ft 10 in", "two dozen eggs". Text is read whole, or refused.

quantulum3 was tried. It reads "$1.2bn" as 1.2 dollar-barn-newtons, and "20 C" as coulombs.
"""

import contextlib
import functools
import math
import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from selfverify.language.amounts.numbers import NUMERAL, SCALES, WORDS, any_of, read_number
from selfverify.language.amounts.units import CURRENCIES, is_unit, meanings
from selfverify.language.amounts.units import convert as convert
from selfverify.language.dates.mentions import find_dates
from selfverify.language.dates.words import MONTH, compiled

QUANTITY_CHARACTERS = 100

_SCALES = SCALES | {"grand": 10**3, "mn": 10**6, "mln": 10**6, "mil": 10**6, "mio": 10**6}
_SCALES |= {"bn": 10**9, "bln": 10**9, "bil": 10**9, "tn": 10**12, "trn": 10**12}
# These are units too: metres, bytes, kelvins and tonnes. `_letter_scale` decides.
_LETTER_SCALES = {"k": 10**3, "m": 10**6, "mm": 10**6, "b": 10**9, "t": 10**12}

_SCALE_WORD = any_of(_SCALES)
_SYMBOL = any_of([name for name in CURRENCIES if not name[-1].isalpha()])
_CODE = any_of([name for name, codes in CURRENCIES.items() if name in (*codes, "rs", "rmb")])
_SIGN = r"[-−–+]|minus |negative "
_NUMBER = (
    rf"(?P<sign>{_SIGN})?(?P<currency>{_CODE}\.? ?(?:{_SYMBOL})?|{_SYMBOL})? ?(?P<late_sign>[-−])?"
    rf"(?P<number>{NUMERAL}|{WORDS})(?P<scales>(?:[ -]?{_SCALE_WORD}s?\b\.?)*)"
)
_PLAIN = re.compile(r"[\d,]+(?:\.\d+)?")
_LETTER = re.compile(rf"( ?)({any_of(_LETTER_SCALES)})(?![\w²³^/])\.?(.*)", re.IGNORECASE)
_ROUGHLY = re.compile(r"(?:about|around|approx(?:imately|\.)?|roughly|some|exactly|circa|ca?\.|[~≈]) ?", re.IGNORECASE)
# Words after a unit that say what was measured, and leave the amount as it is.
_DESCRIPTION = re.compile(
    r"(?:^|[ -])(?:long|tall|high|wide|deep|thick|old|away|each|apiece|net|gross|total|altogether|above sea level"
    r"|in (?:length|height|width|depth|diameter|weight|size|area|total|all)|of (?!an? )[^\W\d]+(?: [^\W\d]+)?)$",
    re.IGNORECASE,
)
_RATES = {"annually": "year", "yearly": "year", "p.a": "year", "monthly": "month", "pcm": "month", "weekly": "week"}
_RATES |= {"daily": "day", "hourly": "hour"}
_RATE_WORD = rf"\b{any_of(list(_RATES))}$"
_UNIT_TEXT = re.compile(r"(?:[^\W\d²³]|[ °º℃℉%‰/.'’′\"″”$€£¥₹₩¢-]|(?<=[a-zA-Z])(?:[23²³]|(?:\^\d)+)(?!\w)){0,50}")
_UNKNOWN_SCALE = r"(?:\w+illions?|thou|bill|mill|cr)"
_PLURAL = r"(?:[^\W\d]+[ -]){0,3}(?:[^\W\d]+s|people|staff|personnel|children|men|women)"
# Words that would change the amount, so that they cannot be part of a unit.
_CHANGES_AMOUNT = (
    rf"\b(?:{_SCALE_WORD}s?|{_UNKNOWN_SCALE}|{WORDS}|or|to|and|plus|minus|more|less|fewer|over|under|above|below|up|max"
    r"|maximum|minimum|least|most|odd)\b"
)
_NOT_A_NOUN = re.compile(
    r"(?:an?|the|and|or|but|of|in|on|at|to|by|for|from|with|as|is|was|are|were|has|have|had|that|which|who|when|while"
    r"|than|since|until|before|after|during|per|it|its|his|this|am|pm)\b",
    re.IGNORECASE,
)
_NO_AMOUNT = re.compile(r"(?:(?<=1)st|nd|rd|th|(?<=0)s| \w+illions?)\b", re.IGNORECASE)  # 21st, 1990s, 5 zillion
# No amount reaches past these, which saves trying to read longer stretches.
_PHRASE_END = re.compile(
    r"[\n;:()]|, (?!\d)|^,? \d|(?<!U\.S)\. (?=[A-Z])| (?:the|is|was|are|were|has|had|on|at|to|by|for|from|with|which)\b"
)
_LONGEST_UNIT_WORDS = 6


class Quantity(NamedTuple):
    amount: float
    unit: str
    written: str  # the number's digits, without sign, commas or scale: "1200.5" for "$1,200.5 million"


class FoundQuantity(NamedTuple):
    at: int
    until: int
    quantity: Quantity


@functools.lru_cache(4096)
def read_quantity(text: str) -> Quantity:
    """ValueError unless every word of `text` is understood."""
    try:
        if len(text) >= QUANTITY_CHARACTERS:
            raise ValueError("is too long for a quantity")
        return _read(" ".join(text.split()).rstrip(".,;"))
    except ValueError as error:
        raise ValueError(f"{text!r:.60} {error}") from None


def _read(text: str) -> Quantity:
    if roughly := _ROUGHLY.match(text):
        text = text[roughly.end() :]
    text = re.sub(r" ?\([^()\d]{0,4}\d[\d,.]* ?[^()\d]{0,12}\)", "", text)  # the same again: "5 km (3.1 mi)"
    text = re.sub(r"^an? (\w+) and a half$", r"one and a half \1", text, flags=re.IGNORECASE)
    found = compiled(_NUMBER).match(text)
    if not found and (single := re.fullmatch(r"an? (.+)", text, re.IGNORECASE)) and is_unit(single[1]):
        return Quantity(1.0, single[1], "1")
    if not found or (found["sign"] and found["late_sign"]):
        raise ValueError('is not a quantity. Write a number and its unit, such as "5 km"')
    number, currency = read_number(found["number"]), (found["currency"] or "").strip(". ")
    scale, rest = _letter_scale(text[found.end() :], is_money=bool(currency))
    scale *= math.prod(_SCALES[word] for word in re.findall(_SCALE_WORD, found["scales"].lower()))
    amount, unit = _with_smaller_units(number * scale, rest.strip(" -"))
    unit = _unit(unit, currency)
    is_negative = (found["sign"] or found["late_sign"] or "+") != "+"
    plain = _PLAIN.fullmatch(found["number"])
    return Quantity(-amount if is_negative else amount, unit, plain[0].replace(",", "") if plain else digits(number))


def _letter_scale(rest: str, *, is_money: bool) -> tuple[int, str]:
    """The scale that a letter after the number gives, and the text after it. "$5m" is millions, and "5m" metres."""
    if not (found := _LETTER.fullmatch(rest)):
        return 1, rest
    space, letter, after = found.groups()
    noun = _DESCRIPTION.sub("", after).strip()
    counts = not _NOT_A_NOUN.match(noun) and bool(re.fullmatch(_PLURAL, noun, re.IGNORECASE))
    is_scale = (
        is_money
        or (bool(noun) and meanings(noun)[-1].kind == "money")
        or letter in ("k", "M")
        or (not space and letter in ("K", "B", "b"))
        or (not space and letter == "m" and counts)
    )
    if not is_scale and letter == "m" and counts:
        raise ValueError('is ambiguous. Write "million" or "metres"')
    return (_LETTER_SCALES[letter.lower()], after) if is_scale else (1, rest)


def _with_smaller_units(amount: Fraction, rest: str) -> tuple[float, str]:
    """Adds up "5 ft 10 in" or "2 hours and 15 minutes", in the first unit."""
    parts = re.fullmatch(rf"([^\d,]+?),? ?(?:and )?((?:\d|(?<= ){WORDS}).*)", rest, re.IGNORECASE)
    if not parts or is_unit(rest) or not is_unit(parts[1]):
        return float(amount), rest
    unit, smaller = parts[1].strip(), _read(parts[2])
    if not smaller.unit and convert(1, unit, "ft") == 1:  # 5'10
        smaller = smaller._replace(unit="in")
    added = convert(smaller.amount, smaller.unit, unit)
    if added is None or not 0 <= added < 1 or smaller.unit == unit:
        raise ValueError("holds more than one amount")
    return float(amount) + added, unit


def _unit(text: str, currency: str) -> str:
    text = _DESCRIPTION.sub("", text).strip()
    text = re.sub(_RATE_WORD, lambda word: f"per {_RATES[word[0]]}", text)
    if not _UNIT_TEXT.fullmatch(text) or compiled(_CHANGES_AMOUNT).search(text):
        raise ValueError(f'is not understood at "{text}". Write one number and its unit, such as "5 km"')
    if not currency:
        return text
    currency = re.sub(rf"^({_CODE})\.? ?{_SYMBOL}$", r"\1", currency, flags=re.IGNORECASE)  # "CAD $5"
    if text and meanings(text)[-1].kind == "money":  # "$5 CAD"
        return text
    if text and not meanings(f"{currency} {text}")[0].per:
        raise ValueError(f'is not understood at "{text}". Write one amount, such as "$5 million" or "$80 a night"')
    return f"{currency} {text}".strip()


def digits(number: float | Fraction) -> str:
    """Without an exponent or a needless point: 3500000, 2.5."""
    return format(Decimal(f"{float(number):.12g}"), "f")


def find_quantities(text: str, *, skip_plain: bool = False) -> Iterator[FoundQuantity]:
    """Each number in running text, with its scale and with the unit or noun that follows it. Years are numbers too.

    `skip_plain` passes over digits that have no scale.
    """
    position, next_number = 0, compiled(rf"(?<![\w.])(?<!\d[,/])(?=\S){_NUMBER}").search
    while number := next_number(text, position):
        position = number.end()
        has_scale = number["scales"] or _LETTER.match(text[position : position + 4])
        if skip_plain and _PLAIN.fullmatch(number["number"]) and not has_scale:
            continue
        if found := _longest_from(number, text):
            position = found.until
            yield found


def _longest_from(number: re.Match[str], text: str) -> FoundQuantity | None:
    at = number.start()
    line = _PHRASE_END.split(text[number.end() : at + QUANTITY_CHARACTERS], maxsplit=1)[0]
    if _NO_AMOUNT.match(text, number.end()):
        return None
    ends = [word.end() for word in re.finditer(r"[\w²³]+(?:\.\d+)?|[%‰°℃℉$€£¥¢'′\"″](?![^\W\d])", line)]
    ends = ends[:_LONGEST_UNIT_WORDS]
    best = None
    for end in ends if line[:1].isalnum() else [0, *ends]:  # a suffix is never left behind
        words = line[:end].strip(" -")
        with contextlib.suppress(ValueError):
            quantity = read_quantity(text[at : number.end() + end])
            if _is_whole(quantity, words, text[number.end() + end : at + 2 * QUANTITY_CHARACTERS], best):
                best = FoundQuantity(at, number.end() + end, quantity)
    return best


def _is_whole(quantity: Quantity, words: str, following: str, shorter: FoundQuantity | None) -> bool:
    """Whether the `words` after a number all belong to it, and are not just how the sentence goes on."""
    if not quantity.unit:
        return not shorter or quantity.amount != shorter.quantity.amount
    if re.search(r"\bin$", words) and is_unit(quantity.unit):  # inches, unless it goes on as in "5 in 2019"
        return not re.match(r" \S", following) or bool(_DESCRIPTION.match(" ".join(following.split()[:1]).strip(".,")))
    if shorter and (quantity.unit == shorter.quantity.unit and quantity.amount == shorter.quantity.amount):
        return False
    if is_unit(quantity.unit):
        return not _NOT_A_NOUN.fullmatch(quantity.unit) and " " not in meanings(quantity.unit)[0].per
    is_noun = re.fullmatch(_PLURAL, quantity.unit) and quantity.unit.islower()
    is_noun = is_noun and not any(map(_NOT_A_NOUN.fullmatch, quantity.unit.split()))
    return bool(is_noun) and (not shorter or not shorter.quantity.unit or quantity.amount != shorter.quantity.amount)


def states_amount(text: str, claimed: str | float) -> bool:
    """Whether `text` holds this quantity or count, whole: "$5bn" does not state "$5", and "twelve" states 12."""
    try:
        wanted = read_quantity(str(claimed))
    except ValueError:
        return False
    found = [each.quantity for each in find_quantities(_without_days(text))]
    if any(same_amount(wanted, quantity) or _has_unit_elsewhere(wanted, quantity, text) for quantity in found):
        return True
    if re.match(r"an? ", str(claimed)) and re.search(rf"\b{re.escape(str(claimed))}\b(?! and a)", text):  # "a mile"
        return True
    return not wanted.unit and _implies_count(text, wanted.amount, found)


def same_amount(claimed: Quantity, stated: Quantity) -> bool:
    """A claim may leave out a unit, or name a counted thing in other words. It may not change a unit."""
    if claimed.unit and is_unit(claimed.unit):
        amount = convert(stated.amount, stated.unit, claimed.unit)
        return amount is not None and math.isclose(amount, claimed.amount, rel_tol=1e-9)
    return claimed.amount == stated.amount


def _has_unit_elsewhere(claimed: Quantity, stated: Quantity, text: str) -> bool:
    """As in a table's "Length (km): 12", or a list's "3, 8 and 12 km"."""
    if stated.unit or claimed.amount != stated.amount:
        return False
    words = set(re.findall(r"[^\W\d]+|[%$€£¥]", text))
    return claimed.unit in text or any(is_unit(word) and convert(1, word, claimed.unit) == 1 for word in words)


def _without_days(text: str) -> str:
    """The 5 of "5 May 2020" is no amount."""
    for mention in find_dates(text) if compiled(rf"\b{MONTH}|\d[-/.–]\d").search(text) else ():
        if not text[mention.at : mention.until].isdigit():
            text = text[: mention.at] + ";" * (mention.until - mention.at) + text[mention.until :]
    return text


def _implies_count(text: str, count: float, found: list[Quantity]) -> bool:
    """A sentence with no number but years, such as "Moss Rovers joined in 2011", tells of one. "Both" is two."""
    words = {0: "no|none|nil", 1: "an?|another|single", 2: "both|pair|couple|twins?|twice"}
    if count in words and re.search(rf"\b(?:{words[int(count)]})\b", text, re.IGNORECASE):
        return True
    return count == 1 and all(re.fullmatch(r"[12]\d{3}", quantity.written) for quantity in found)


def with_digits(text: str) -> str:
    """`text` with digits beside each number that lacks them, for a verifier that looks for digits: "twelve [12]"."""
    parts, position = [], 0
    for at, until, quantity in find_quantities(text, skip_plain=True):
        spellings = dict.fromkeys([quantity.written, digits(abs(quantity.amount))])
        present = re.findall(r"\d+(?:\.\d+)?", text[at:until].replace(",", ""))
        if missing := [spelling for spelling in spellings if spelling not in present]:
            parts.append(f"{text[position:until]} [{'; '.join(missing)}]")
            position = until
    return "".join(parts) + text[position:]
