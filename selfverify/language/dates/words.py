"""The words that dates are made of, as patterns that capture nothing, and their values."""

import functools
import re
from datetime import date
from typing import NamedTuple

from selfverify.language.amounts.numbers import ORDINAL, WORDS, read_number
from selfverify.language.dates import spans
from selfverify.language.dates.spans import CalendarSpan

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)(?![a-z])(?: ?\.)?"
)
WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
DAY = rf"(?:{ORDINAL}|\d{{1,2}})"
APOSTROPHE = "['’‘]"
YEAR = rf"(?:\d{{4}}|{APOSTROPHE}\d\d)"
SEASON = r"(?:spring|summer|autumn|fall|winter)"
QUARTER_OR_HALF = r"(?:Q[1-4]|H[12]|[1-4]Q|[12]H)"
FISCAL_YEAR = r"(?:(?:fiscal|financial|tax)[ -]year|fiscal|F\.?Y\.?)"
UNIT = r"(?:days?|weeks?|fortnights?|months?|quarters?|years?|yrs?|decades?|century|centuries)"
COUNT = rf"(?:\d{{1,4}}|{WORDS}|an?)"
DASH = "[-‐‑‒–—−]"
TO = rf"(?: ?{DASH} ?|[ -](?:to|until|till?|through(?: to)?|thru|up (?:to|until)(?: and including)?)[ -])"

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_SEASON_STARTS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}  # in the northern hemisphere
# Where there is no today, as in a document, '35 is 2035 and '36 is 1936.
_LATEST_SHORT_YEAR = 2035


@functools.cache
def compiled(pattern: str) -> re.Pattern[str]:
    """For large patterns: compiling them all at import would slow the start of every command."""
    return re.compile(pattern, re.IGNORECASE)


class Calendar(NamedTuple):
    """What is needed to read "last March" and "FY21"."""

    today: date | None = None
    fiscal_year_start: int = 1

    def year(self, text: str, years_ahead: int = 1) -> int:
        """Two digits give the latest such year, up to `years_ahead` after today."""
        digits = re.sub(r"\D", "", text)
        if len(digits) != 2:
            return int(digits)
        latest = self.today.year + years_ahead if self.today else _LATEST_SHORT_YEAR
        return latest - (latest - int(digits)) % 100

    def fiscal_year(self, year: int) -> CalendarSpan:
        """It is named for the year in which it ends."""
        return spans.years(year) if self.fiscal_year_start == 1 else spans.months(year - 1, self.fiscal_year_start, 12)


class Unreadable(ValueError):
    """A date that cannot be read exactly. Its year may still be certain."""

    def __init__(self, problem: str, year: str = "") -> None:
        super().__init__(problem)
        self.year = year


def month_number(text: str) -> int:
    return int(text) if text.isdigit() else _MONTHS.index(text[:3].lower()) + 1


def unit_name(text: str) -> str:
    return text.lower().replace("centuries", "century").replace("yr", "year").removesuffix("s")


def counted(count: str | None, unit: str) -> tuple[int, str]:
    """A length of time in whole units: "two and a half years" is 30 months."""
    number = 1 if not count or count.lower() in ("a", "an") else read_number(count)
    unit = unit_name(unit)
    if number % 1 and unit in spans.MONTHS_IN:
        number, unit = number * spans.MONTHS_IN[unit], "month"
    if number % 1:
        raise Unreadable("is not a whole number of days or months")
    return int(number), unit


def season(name: str, year: int) -> CalendarSpan:
    """A winter is the one that begins in that year."""
    return spans.months(year, _SEASON_STARTS[name.lower()], 3)


def quarter_or_half(name: str, year: CalendarSpan) -> CalendarSpan:
    length = 3 if "q" in name.lower() else 6
    first = spans.shifted(year.first, (int(name.strip("QqHh")) - 1) * length, "month")
    return spans.months(first.year, first.month, length)._replace(doubt=year.doubt)
