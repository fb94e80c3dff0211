"""The amounts in a question, and the limits that they set: "over 2000 workers", "10 km or longer"."""

import itertools
import re
from typing import Literal, NamedTuple

from selfverify.language.amounts.numbers import WORDS
from selfverify.language.amounts.quantities import FoundQuantity, Quantity, digits, find_quantities
from selfverify.language.amounts.units import is_unit

Bound = Literal["over", "at_least", "under", "at_most", "near"]

_MORE = (
    "more|greater|larger|bigger|longer|higher|taller|heavier|older|wider|deeper|hotter|warmer|dearer|farther|further"
)
_LESS = "less|fewer|smaller|shorter|lower|lighter|younger|narrower|shallower|colder|cooler|cheaper|nearer|closer"
_BEFORE: dict[Bound, str] = {
    "at_least": r"at least|(?:a )?min(?:imum)?(?: \w+)?(?: of)?|upwards of|>=|≥|(?:at or|equal to or) (?:above|over)"
    rf"|(?:equal to or (?:{_MORE}) than|(?:{_MORE}) than or equal to)",
    "at_most": r"at most|(?:a )?max(?:imum)?(?: \w+)?(?: of)?|up to|within|<=|≤|(?:at or|equal to or) (?:below|under)"
    rf"|(?:equal to or (?:{_LESS}) than|(?:{_LESS}) than or equal to)",
    "over": rf"(?:{_MORE})(?: \w+)? than|(?<!take )(?<!took )(?<!handed )over|above|beyond|in excess of|>"
    r"|exceed(?:s|ed|ing)?|surpass(?:es|ed|ing)?|top(?:s|ped|ping)",
    "under": rf"(?:{_LESS})(?: \w+)? than|under|below|beneath|short of|sub|<",
    "near": r"(?:closest|nearest)(?: in \w+)?(?: to)?",
}
_AFTER: dict[Bound, str] = {
    "at_least": rf"\+|plus|(?:or|and) (?:{_MORE}|over|above|up(?:wards)?)(?! than)|at (?:the )?least|minimum",
    "at_most": rf"(?:or|and) (?:{_LESS}|under|below)(?! than)|at (?:the )?most|max(?:imum)?",
}
_OPPOSITE: dict[Bound, Bound] = {"over": "at_most", "at_most": "over", "under": "at_least", "at_least": "under"}
_NOT = r"(?:\b(?:no|not|never|neither|nor|without|cannot|except)|n['’]t)"
_NEGATION = re.compile(
    rf"(?:\bd(?:o|oes|id)(?: not|n['’]t) (?:\w+ (?:for |by )?)?|{_NOT} (?:be |any )?)\Z", re.IGNORECASE
)
# "Faster than" is over for a speed, and under for a time.
_UNCLEAR_COMPARISON = re.compile(r"\b(?:\w+er than|outside|twice|double|half) \Z", re.IGNORECASE)
_RATE = re.compile(r" (?:per \w|an? (?:hour|day|night|week|month|year)\b)", re.IGNORECASE)
_LOOKS_LIKE_A_LIMIT = re.compile(
    rf"\b(?:than|over|under|above|below|least|most|exceed\w*|between) (?P<amount>[$€£¥]?\d[^\s?]*(?: \w+)?|{WORDS}"
    r"|(?:a few|several|a couple of)(?: \w+)?)|(?P<money>[$€£¥]\d[^\s?]*(?: \w+)?)",
    re.IGNORECASE,
)


def _named(patterns: dict[Bound, str]) -> str:
    return "|".join(f"(?P<{bound}>{pattern})" for bound, pattern in patterns.items())


_LEAD = re.compile(rf"(?<!\w)(?:{_named(_BEFORE)})(?: about| around| an?| the)?[ -]?\Z", re.IGNORECASE)
_TRAIL = re.compile(
    rf"(?: (?:long|tall|high|wide|deep|old|away|in \w+))?,?[ -]?(?:{_named(_AFTER)})(?!\w)", re.IGNORECASE
)


class Amount(NamedTuple):
    """An amount in a question. `bounds` is empty if code cannot tell what it limits."""

    words: str  # as the question has it, with any words of comparison
    bounds: dict[Bound, Quantity]
    quantities: tuple[Quantity, ...]  # empty if it was not understood
    is_limit: bool


def asked_amounts(question: str) -> list[Amount]:
    """`question` must have its dates blanked out. Small counts that limit nothing, as in "her two sons", are left."""
    # "Between two hundred and five hundred" must not be read as one number.
    text = re.sub(r"(\bbetween [^?]{1,40}?) and ", r"\1  to ", question, flags=re.IGNORECASE)
    text = re.sub(r"(?<=\w)\+(?= \w)", " ", text)  # so that "10+ km" keeps its unit
    found, amounts = list(find_quantities(text)), []
    covered = {position for each in found for position in range(each.at, each.until)}
    while found:
        first = found.pop(0)
        if found and (amount := _range(question, text, first, found[0])):
            found.pop(0)
        else:
            amount = _single(question, first)
        amounts += [amount] if amount else []
    for first_limit, second in itertools.pairwise([amount for amount in amounts if amount.is_limit]):
        if (either := f"{first_limit.words} or {second.words}") in question:  # a query's limits must all hold
            amounts.append(Amount(either, {}, (), is_limit=True))
    for odd in _LOOKS_LIKE_A_LIMIT.finditer(text):
        if odd.start("amount" if odd["amount"] else "money") not in covered:
            amounts.append(Amount(question[odd.start() : odd.end()], {}, (), is_limit=True))
    return amounts


def _range(question: str, text: str, low: FoundQuantity, high: FoundQuantity) -> Amount | None:
    lead = re.search(r"\b(?:between|from) \Z", text[: low.at], re.IGNORECASE)
    if not re.fullmatch(r" ?[-–] ?| +to ", text[low.until : high.at]) or not (lead or high.quantity.unit):
        return None
    first, last = low.quantity, high.quantity
    scale = abs(last.amount) / (float(last.written) or 1)
    if abs(first.amount) == float(first.written) and first.amount * scale <= last.amount:  # "$2 to $3 million"
        first = first._replace(amount=first.amount * scale)
    first, last = first._replace(unit=first.unit or last.unit), last._replace(unit=last.unit or first.unit)
    if not lead and first.unit == last.unit and first.amount > last.amount:  # a score, such as "4-0 wins"
        return None
    at = lead.start() if lead else low.at
    bounds: dict[Bound, Quantity] = (
        {} if re.search(_NOT, text[:at], re.IGNORECASE) else {"at_least": first, "at_most": last}
    )
    return Amount(question[at : high.until], bounds, (first, last), is_limit=True)


def _single(question: str, found: FoundQuantity) -> Amount | None:
    before, quantity = question[: found.at], found.quantity
    lead, trail = _LEAD.search(before), _TRAIL.match(question, found.until)
    if comparison := lead or trail:
        (bound,) = (bound for bound in _BEFORE if bound == comparison.lastgroup)
        at, until = (lead.start(), found.until) if lead else (found.at, comparison.end())
        if negation := _NEGATION.search(question[:at]):
            at, bound = negation.start(), _OPPOSITE.get(bound, bound)
        # A "not" further back may or may not reach the limit, and a rate further on belongs to its amount.
        is_unclear = (not negation and re.search(_NOT, question[:at], re.IGNORECASE)) or _RATE.match(question, until)
        return Amount(question[at:until], {} if is_unclear else {bound: quantity}, (quantity,), is_limit=True)
    if re.search(r"\w\+", words := question[found.at : found.until]):
        return Amount(words, {"at_least": quantity}, (quantity,), is_limit=True)
    if exactly := re.search(r"\b(?:exactly|precisely) \Z", before, re.IGNORECASE):
        bounds: dict[Bound, Quantity] = {"at_least": quantity, "at_most": quantity}
        return Amount(question[exactly.start() : found.until], bounds, (quantity,), is_limit=True)
    if unclear := _UNCLEAR_COMPARISON.search(before):
        return Amount(question[unclear.start() : found.until], {}, (quantity,), is_limit=True)
    is_notable = quantity.unit and (is_unit(quantity.unit) or re.search(r"\d \w", words))
    is_in_a_name = re.search(r"\w-\Z| [A-Z]\w* \Z", before)  # "U-38", "Line 15"
    return Amount(words, {}, (quantity,), is_limit=False) if is_notable and not is_in_a_name else None


def spelt(quantity: Quantity) -> str:
    """As a case writes it: "$2000000", "10 km"."""
    currency, _, rate = quantity.unit.partition(" ")
    if currency.endswith(("$", "€", "£", "¥")):
        return f"{currency}{digits(quantity.amount)} {rate}".strip()
    return f"{digits(quantity.amount)} {quantity.unit}".strip()
