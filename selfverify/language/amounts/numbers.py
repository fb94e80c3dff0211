"""Numbers as people write them: 1,200, 2½, 1.5e6, "twenty-five", "half a million".

text2num and number-parser were tried for the words. Neither reads "a hundred", "a dozen" or "half a million".
"""

import re
import unicodedata
from fractions import Fraction

_UP_TO_NINETEEN = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
SMALL = {word: value for value, word in enumerate(_UP_TO_NINETEEN.split())}
TENS = {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "lakh": 10**5,
    "million": 10**6,
    "crore": 10**7,
    "billion": 10**9,
    "trillion": 10**12,
    "quadrillion": 10**15,
}
_SHARES = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}

_FIRST_TO_TWENTIETH = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth "
    "sixteenth seventeenth eighteenth nineteenth twentieth"
)
ORDINALS = {word: value for value, word in enumerate(_FIRST_TO_TWENTIETH.split(), 1)}
ORDINALS |= {f"twenty-{word}": 20 + value for word, value in ORDINALS.items() if value < 10}
ORDINALS |= {"thirtieth": 30, "thirty-first": 31}


def any_of(words: "dict[str, int] | list[str] | tuple[str, ...]") -> str:
    """A pattern for one of these words. The longest is tried first, so that "sixteen" is not read as "six"."""
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})"


_DIGIT_WORD = any_of(list(SMALL)[:10])
_BELOW_100 = rf"(?:{any_of(TENS)}(?:[ -]{_DIGIT_WORD}\b)?|{any_of(SMALL)})\b"
_SCALE = rf"{any_of(SCALES)}\b"
_SHARE = rf"(?:(?:a|one|two|three)[ -]{any_of(_SHARES)}s?|half)\b"
_AND_A_SHARE = rf"[ -]and[ -]{_SHARE}"

# These patterns capture nothing, so that others can be built from them. Use them with re.IGNORECASE.
WORDS = (
    rf"(?:{_SHARE}(?:(?: of)?[ -]an?\b| of\b)?(?:[ -]{_SCALE})*"
    rf"|(?:{_BELOW_100}|a(?=[ -]{_SCALE}))(?:(?:[ -]{_SCALE})+,?(?: and)?[ -]{_BELOW_100}){{0,6}}"
    rf"(?:{_AND_A_SHARE}| point(?: {_DIGIT_WORD}\b)+)?(?:[ -]{_SCALE})*)"
)
_VULGAR = "[¼½¾⅓⅔⅛⅜⅝⅞]"
_GROUP_MARK = "[ '’\u00a0\u2009\u202f]"
NUMERAL = (
    rf"(?:(?:\d+[ -])?\d{{1,2}}[/⁄]\d{{1,2}}(?![\d/])|(?:\d+ ?)?{_VULGAR}"
    rf"|\d{{1,3}}(?:{_GROUP_MARK}\d{{3}}(?!\d))+(?:\.\d+)?"
    rf"|(?:\d+(?:[,.]\d+)*|\.\d+)(?:e[-+]?\d{{1,2}}(?!\d)| ?[x×] ?10\^[-+]?\d{{1,2}}(?!\d)|{_AND_A_SHARE})?)"
)
ORDINAL = rf"(?:\d{{1,2}}(?:st|nd|rd|th)|{any_of(ORDINALS).replace(re.escape('-'), '[ -]')})"


def read_number(text: str) -> Fraction:
    """The exact value of text that matches NUMERAL or WORDS."""
    text = text.lower()
    if mixed := re.fullmatch(r"(\d+)[ -]and[ -](.*)", text):
        return int(mixed[1]) + read_number(mixed[2])
    if text[0].isalpha():
        return _from_words(text)
    if fraction := re.fullmatch(r"(?:(\d+)[ -])?(\d+)[/⁄](\d+)", text):
        whole, above, below = (int(part or 0) for part in fraction.groups())
        if above >= below:
            raise ValueError("is not a fraction below 1")
        return whole + Fraction(above, below)
    if re.fullmatch(_VULGAR, text[-1]):
        return int(text[:-1].strip() or 0) + Fraction(unicodedata.numeric(text[-1])).limit_denominator(8)
    text = re.sub(_GROUP_MARK, "", re.sub(r"[x×] ?10\^", "e", text))
    # Commas stand between thousands, or as in India: 1,20,000.
    if not re.fullmatch(r"(?:\d*|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?(?:e.*)?", text):
        raise ValueError("is ambiguous. Use a point for decimals, and commas only between thousands")
    return Fraction(text.replace(",", ""))


def read_ordinal(text: str) -> int:
    """The value of text that matches ORDINAL, or of bare digits."""
    digits = re.match(r"\d+", text)
    return int(digits[0]) if digits else ORDINALS[text.lower().replace(" ", "-")]


def _from_words(text: str) -> Fraction:
    finished, group = Fraction(0), Fraction(0)  # in "two million three hundred": 2,000,000 and 300
    for part in re.findall(rf"{_SHARE}(?:(?: of)?[ -]an?\b)?|point(?: {_DIGIT_WORD}\b)+|\w+", text):
        first, *rest = re.split("[ -]", part)
        if first == "point":
            group += Fraction("0." + "".join(str(SMALL[digit]) for digit in rest))
        elif first == "half":
            group += Fraction(1, 2)
        elif rest:
            group += Fraction(SMALL.get(first, 1), _SHARES[rest[0].removesuffix("s")])
        elif first == "hundred" and group >= 100:
            raise ValueError("holds more than one number")
        elif first in SCALES and SCALES[first] <= 100:
            group *= SCALES[first]
        elif first in SCALES and finished and finished < SCALES[first]:  # "two thousand million"
            finished, group = (finished + group) * SCALES[first], Fraction(0)
        elif first in SCALES and finished % (SCALES[first] * 100):  # "two thousand and five thousand"
            raise ValueError("holds more than one number")
        elif first in SCALES:
            finished, group = finished + group * SCALES[first], Fraction(0)
        else:
            group += {**SMALL, **TENS, "a": 1, "and": 0, "of": 0}[first]
    return finished + group
