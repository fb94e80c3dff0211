"""The ways to write a date that need no today. To add one, add a function under `@_form`.

A function gets the calendar and its pattern's groups. Where two forms overlap, the earlier one wins.
"""

import re
from calendar import month_name
from collections.abc import Callable
from datetime import date

from selfverify.language.amounts.numbers import ORDINAL, SMALL, TENS, any_of, read_number, read_ordinal
from selfverify.language.dates import spans
from selfverify.language.dates.spans import CalendarSpan
from selfverify.language.dates.words import (
    APOSTROPHE,
    DASH,
    DAY,
    FISCAL_YEAR,
    MONTH,
    QUARTER_OR_HALF,
    TO,
    YEAR,
    Calendar,
    Unreadable,
    month_number,
    quarter_or_half,
)

Reader = Callable[..., CalendarSpan | None]  # None if the text is no date after all
Forms = list[tuple[str, Reader]]


def collector(forms: Forms) -> Callable[[str], Callable[[Reader], Reader]]:
    """A decorator that adds a function to `forms`, under a pattern of whole words."""

    def form(pattern: str) -> Callable[[Reader], Reader]:
        def add(read: Reader) -> Reader:
            forms.append((rf"(?<!\w)(?:{pattern})(?!\w)", read))
            return read

        return add

    return form


FORMS: Forms = []
_form = collector(FORMS)
# The forms are tried only where a word starts like this. A new form may need a new start.
FIRST_WORD = (
    rf"(?<!\w)(?:\d|{APOSTROPHE}\d|[QH]\d|F\.?Y|CY|A\.?D|fiscal|financial|tax|week|{MONTH}|{ORDINAL}"
    r"|\w+ties\b|eighteen|nineteen|twenty)"
)

NOT_ONE_PERIOD = "names separate dates, and what lies between them was included"

_LIKELY_YEAR = r"(?:1\d{3}|2[01]\d\d)"
_TIME = r"(?:(?:T|,? (?:at )?)\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?: ?(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?))?)?"
# A number that might be an amount is a year only where the phrase ends.
_PHRASE_ENDS = r"(?= ?[?;:)]| ?[.,](?!\d)| ?$| (?:he|she|it|they|the|and|or|to|until|who|what|which|when|where|AD)\b)"
_DECADES = {word.replace("ty", "ties"): value for word, value in TENS.items()} | {"noughties": 0}
_DIGIT = any_of(list(SMALL)[:10])
_LONGEST_RANGE_ACROSS_CENTURIES = 50  # 1995–05 is a range, and 1939–05 a mistake


def _day(year: int, month: str, day: str) -> CalendarSpan:
    return spans.days(date(year, month_number(month), read_ordinal(day)))


@_form(rf"(?:\d+s?|{ORDINAL}[ -](?:century|millennium)) ?B\.?C\.?(?:E\.?)?")
def _before_christ(_: Calendar) -> CalendarSpan:
    raise Unreadable("is a BC date; only the years 1 to 9999 are supported")


@_form(rf"(\d{{4}})([-/.])(\d{{1,2}})\2(\d{{1,2}})(?:T\d\d(?:\d\d){{0,2}}Z?(?!:))?{_TIME}")
def _year_month_day(_: Calendar, year: str, _separator: str, month: str, day: str) -> CalendarSpan:
    """Databases pad what they do not know with zeros: 1993-00-00."""
    if int(day):
        return _day(int(year), month, day)
    return spans.months(int(year), int(month)) if int(month) else spans.years(int(year))


@_form(r"(?:(?<=\bon )|(?<=\bas of )|(?=\d{8}T))((?:19|20)\d\d)(\d\d)(\d\d)(?:T\d{4,6}Z?)?")
def _without_separators(_: Calendar, year: str, month: str, day: str) -> CalendarSpan:
    return _day(int(year), month, day)


@_form(rf"(\d{{1,2}})([-/.]) ?(\d{{1,2}})\2 ?(\d{{4}}){_TIME}")
def _year_last(_: Calendar, first: str, _separator: str, second: str, year: str) -> CalendarSpan:
    a, b = int(first), int(second)
    if min(a, b) == 0:
        return spans.months(int(year), a or b) if a or b else spans.years(int(year))
    if a != b and max(a, b) <= 12:
        options = f"{a} {month_name[b]} {year} or {b} {month_name[a]} {year}"
        raise Unreadable(f"is ambiguous: it could be {options}. Name the month, or write YYYY-MM-DD", year)
    return spans.days(date(int(year), min(a, b), max(a, b)))


@_form(r"\d{1,2}/\d{1,2}/\d\d|\d\d-\d\d-\d\d|(?<=\bon )\d{1,2}[-.]\d{1,2}[-.]\d\d")
def _all_short(_: Calendar) -> CalendarSpan:
    raise Unreadable("is ambiguous: its year has two digits. Write YYYY-MM-DD")


@_form(rf"FY ?{APOSTROPHE}?(\d{{4}}|\d\d)[ -]?(Q[1-4]|H[12])")
def _fiscal_quarter(calendar: Calendar, year: str, name: str) -> CalendarSpan:
    return quarter_or_half(name, calendar.fiscal_year(calendar.year(year, years_ahead=10)))


@_form(rf"{FISCAL_YEAR} ?-?{APOSTROPHE}?(\d{{4}}|\d\d)(?:(?: ?{DASH} ?|/)(\d{{4}}|\d\d))?")
@_form(rf"(\d{{4}})(?:(?:{DASH}|/)(\d{{4}}|\d\d))? (?:(?:fiscal|financial|tax) year|FY)(?! ?\d)")
def _fiscal_year(calendar: Calendar, first: str, second: str | None) -> CalendarSpan:
    year = calendar.year(first, years_ahead=10)
    if not second:
        return calendar.fiscal_year(year)
    last = _year_after(year, second)
    if last != year + 1:
        return spans.joined(calendar.fiscal_year(year), calendar.fiscal_year(last))
    if calendar.fiscal_year_start == 1:
        return spans.years(year, last)._replace(doubt="straddles two years. Give --fiscal-year-start")
    return calendar.fiscal_year(last)


@_form(rf"({QUARTER_OR_HALF})(FY)?[/-]?{APOSTROPHE}?(\d{{4}}|\d\d)")
@_form(rf"({QUARTER_OR_HALF}) (){APOSTROPHE}?(\d\d){_PHRASE_ENDS}")
def _quarter_first(calendar: Calendar, name: str, fiscal: str | None, year: str) -> CalendarSpan:
    whole = calendar.fiscal_year(calendar.year(year, years_ahead=10)) if fiscal else spans.years(calendar.year(year))
    return quarter_or_half(name, whole)


@_form(r"(\d{4})[ -]?(Q[1-4]|H[12])(?! ?\d)")
def _quarter_last(_: Calendar, year: str, name: str) -> CalendarSpan:
    return quarter_or_half(name, spans.years(int(year)))


@_form(r"(\d{4})-?W(\d\d)|week (\d\d?)(?: of|,)? (\d{4})")
def _week_number(_: Calendar, year: str | None, week: str | None, early_week: str, late_year: str) -> CalendarSpan:
    return spans.days(date.fromisocalendar(int(year or late_year), int(week or early_week), 1), 7)


@_form(rf"({MONTH}) ?({DAY})(?:{TO}|( and ))({DAY})[ ,]+({YEAR})")
def _days_of_one_month(
    calendar: Calendar, month: str, first: str, listed: str | None, last: str, year: str
) -> CalendarSpan:
    start, end = (_day(calendar.year(year), month, day) for day in (first, last))
    is_split = listed and spans.is_gap(start.last, end.first)
    return spans.joined(start, end)._replace(doubt=NOT_ONE_PERIOD if is_split else None)


@_form(rf"({DAY})[ .-]{{0,2}}(?:(?:day )?of )?({MONTH})[ ,-]*({YEAR}|(?<=-)\d\d|\d{{3}}{_PHRASE_ENDS}){_TIME}")
@_form(rf"(\d\d?)/({MONTH})/(\d{{4}}|\d\d)")
def _day_month_year(calendar: Calendar, day: str, month: str, year: str) -> CalendarSpan:
    return _day(calendar.year(year), month, day)


@_form(rf"({MONTH})[ -]?(?:the )?({DAY})(?:[ ,]+(?:of )?|-)({YEAR}){_TIME}")
@_form(rf"({MONTH}) +(\d\d?) \d\d:\d\d:\d\d(?: (?-i:[A-Z]{{3,4}}))? (\d{{4}})(?: [+-]\d{{4}})?")  # as in logs
def _month_day_year(calendar: Calendar, month: str, day: str, year: str) -> CalendarSpan:
    return _day(calendar.year(year), month, day)


@_form(rf"(\d{{4}})[ /-]({MONTH})(?:[ /-](\d\d?)|(?<!may)(?<!march))(?! ?{APOSTROPHE}?\d){_PHRASE_ENDS}")
def _year_month_name(_: Calendar, year: str, month: str, day: str | None) -> CalendarSpan:
    return _day(int(year), month, day) if day else spans.months(int(year), month_number(month))


@_form(rf"({MONTH})(?:[ ,]*(?:of )?|[-/])({YEAR}|(?:\d{{3}}|3[2-9]|[4-9]\d){_PHRASE_ENDS})")
@_form(rf"(?<!\d/)(\d\d?(?=/)|0\d|1[012])[/.-]({_LIKELY_YEAR})")
def _month_year(calendar: Calendar, month: str, year: str) -> CalendarSpan:
    return spans.months(calendar.year(year), month_number(month))


@_form(rf"(\d{{3}}0) ?{APOSTROPHE}?s(?<!{APOSTROPHE}s(?= (?:first|second|third|fourth|last|final)\b))")
def _decade(_: Calendar, year: str) -> CalendarSpan:
    """The 1800s are a century, and the 2000s a decade."""
    return spans.around(date(int(year), 1, 1), "century" if year.endswith("00") and year < "2000" else "decade")


@_form(rf"{APOSTROPHE}(\d0){APOSTROPHE}?s")
@_form(
    r"(?:(?<=\bthe )|(?<=\bearly )|(?<=\blate )|(?<=\bmid[ -])|(?<=0s and )|(?<=0s to )|(?<=0s[-–/]))"
    r"(?<!\bhis early )(?<!\bher early )(?<!\bhis late )(?<!\bher late )(?<!\bhis mid[ -])(?<!\bher mid[ -])"
    rf"(\d0(?={APOSTROPHE}?s)|(?:(?:eighteen|nineteen)[ -])?{any_of(_DECADES)})(?:{APOSTROPHE}?s)?"
)
def _short_decade(calendar: Calendar, text: str) -> CalendarSpan:
    *century, name = re.split("[ -]", text.lower())
    tens = _DECADES[name] if name in _DECADES else int(name)
    year = SMALL[century[0]] * 100 + tens if century else calendar.year(f"{tens:02}", years_ahead=0)
    if tens >= 20 and year >= 2000:
        return spans.years(year - 100, year - 91)._replace(doubt=f"could also be the {year}s")
    return spans.years(year, year + 9)


@_form(rf"({ORDINAL})[ -](?:century|centuries)")
def _century(_: Calendar, ordinal: str) -> CalendarSpan:
    return spans.around(date(read_ordinal(ordinal) * 100 - 1, 1, 1), "century")


@_form(rf"({_LIKELY_YEAR}) ?/ ?({_LIKELY_YEAR})")
def _two_years(_: Calendar, first: str, last: str) -> CalendarSpan:
    return spans.years(int(first), int(last))


@_form(rf"({_LIKELY_YEAR})( ?[–—] ?|{DASH}|/){APOSTROPHE}?(\d\d?)(?![.,]\d{{1,3}}\b)")
@_form(rf"({_LIKELY_YEAR})( to | - )(\d\d){_PHRASE_ENDS}")
@_form(rf"(?<=between )({_LIKELY_YEAR})( and )(\d\d){_PHRASE_ENDS}")
def _short_range(_: Calendar, first: str, separator: str, tail: str) -> CalendarSpan:
    """2003–04 is two years. With a hyphen it could be a month too, which it is taken for unless the years adjoin."""
    year, last = int(first), _year_after(int(first), tail)
    if separator in ("-", "/") and int(tail) <= 12 and last != year + 1:
        doubt = f"could also be {year} to {last}" if year < last < year + 12 and last // 100 == year // 100 else None
        return spans.months(year, int(tail))._replace(doubt=doubt) if int(tail) else spans.years(year)
    if last // 100 > year // 100 and last - year >= _LONGEST_RANGE_ACROSS_CENTURIES:
        raise Unreadable("is neither a month nor a range of years. Write both years in full", first)
    return spans.years(year, last)


def _year_after(year: int, tail: str) -> int:
    """The first year from `year` on that ends in these digits."""
    return int(tail) if len(tail) == 4 else year + (int(tail) - year) % int(10 ** len(tail))


@_form(r"A\.?D\.? ?(\d{1,4})|(\d{1,4}) ?(?:A\.?D|C\.?E)")
def _anno_domini(_: Calendar, before: str | None, after: str) -> CalendarSpan:
    return spans.years(int(before or after))


@_form(
    rf"(eighteen|nineteen|twenty)[ -]"
    rf"(?:oh[ -]({_DIGIT})|({any_of(TENS)}(?:[ -]{_DIGIT})?|{any_of(list(SMALL)[10:])}))"
)
def _year_in_words(_: Calendar, century: str, digit: str | None, rest: str) -> CalendarSpan:
    return spans.years(int(read_number(century) * 100 + read_number(digit or rest)))


@_form(rf"CY ?{APOSTROPHE}?(\d{{4}}|\d\d)")
@_form(rf"{APOSTROPHE}(\d\d)(?!{APOSTROPHE}|[^'’‘]{{0,30}}\w{APOSTROPHE}(?!\w))")  # but not a quotation: '12 Monkeys'
@_form(r"(?:(?<=\bin )|(?<=\byear )|(?<=\bsince )|(?<=\buntil ))([1-9]\d{2,3})(?= ?[?;]| ?[.,](?!\d)| ?$| wh\w+\b)")
@_form(rf"(?<!\d[.,:])({_LIKELY_YEAR})(?![.,:]\d)")
def _year(calendar: Calendar, year: str) -> CalendarSpan:
    return spans.years(calendar.year(year))
