"""The ways to write a date that count from today. To add one, add a function under `@_form`."""

from calendar import day_name
from datetime import date, timedelta

from selfverify.language.dates import spans
from selfverify.language.dates.forms import Forms, collector
from selfverify.language.dates.spans import CalendarSpan
from selfverify.language.dates.words import (
    COUNT,
    FISCAL_YEAR,
    MONTH,
    SEASON,
    UNIT,
    WEEKDAY,
    Calendar,
    counted,
    month_number,
    season,
)

RELATIVE_FORMS: Forms = []
_form = collector(RELATIVE_FORMS)

# "The last year of his reign" and "the last year that it won" do not count from today.
_NOT_ANCHORED = r"(?! (?:of|before|after|prior|that|when|in which|he|she|it|they)\b)"
_WHICH = r"(?:(?<!\bthe )(?:last|next)|this past|this coming|this|(?:the )?(?:current|present))"
# A word with a capital, inside a sentence, is part of a name: "USA Today", "the Humboldt Current".
_NOT_IN_A_NAME = r"(?-i:(?<![\w,] )|(?![A-Z][a-z]))"


def _today(calendar: Calendar) -> date:
    assert calendar.today
    return calendar.today


def _direction(which: str) -> int:
    word = which.lower().split()[-1]
    return -1 if word in ("last", "past") else 1 if word in ("next", "coming") else 0


@_form(r"the day (before yesterday|after tomorrow)")
def _two_days_away(calendar: Calendar, words: str) -> CalendarSpan:
    return spans.away(_today(calendar), -2 if words.lower().startswith("before") else 2, "day")


@_form(r"the (year|quarter|month|week) before last(?! (?:year|quarter|month|week))")
def _before_last(calendar: Calendar, unit: str) -> CalendarSpan:
    return spans.away(_today(calendar), -2, unit.lower())


@_form(r"(?:the )?(?:(year|quarter|month)[ -]to[ -]date|(?-i:([YQM])TD))")
def _to_date(calendar: Calendar, unit: str | None, letter: str) -> CalendarSpan:
    unit = (unit or {"Y": "year", "Q": "quarter", "M": "month"}[letter]).lower()
    return CalendarSpan(spans.around(_today(calendar), unit).first, _today(calendar), "day", is_range=True)


@_form(rf"(last|past|next|coming) ({COUNT}) ({UNIT}){_NOT_ANCHORED}")
@_form(rf"(?:this )?(past|coming) ()({UNIT}){_NOT_ANCHORED}")
@_form(
    r"(?:(?<=\bin the )|(?<=\bover the )|(?<=\bduring the )|(?<=\bwithin the )|(?<=\bfor the ))"
    rf"(last|next) ()(day|week|fortnight|month|year|decade|century){_NOT_ANCHORED}"
)
def _rolling(calendar: Calendar, which: str, count: str, unit: str) -> CalendarSpan:
    """The last five years end today."""
    number, unit = counted(count, unit)
    first, last = sorted([_today(calendar), spans.shifted(_today(calendar), _direction(which) * number, unit)])
    return CalendarSpan(first, last, "day", is_range=True)


@_form(rf"(?:previous|preceding|prior) ({COUNT}) ({UNIT}){_NOT_ANCHORED}")
def _previous(calendar: Calendar, count: str, unit: str) -> CalendarSpan | None:
    span = _rolling(calendar, "last", count, unit)
    return span and span._replace(doubt="was counted back from today, and may count from something else")


@_form(r"(?:earlier|so far) this (week|month|quarter|year)|(later) this (week|month|quarter|year)")
def _up_to_or_from_today(calendar: Calendar, past: str | None, later: str | None, coming: str) -> CalendarSpan:
    today, whole = _today(calendar), spans.around(_today(calendar), (past or coming).lower())
    return (
        CalendarSpan(today, whole.last, "day", is_range=True)
        if later
        else CalendarSpan(whole.first, today, "day", is_range=True)
    )


@_form(rf"(?<!\band )({COUNT}) ({UNIT}) (ago|back|from (?:now|today))")
def _ago(calendar: Calendar, count: str, unit: str, which: str) -> CalendarSpan:
    number, unit = counted(count, unit)
    return spans.away(_today(calendar), number if which.lower().startswith("from") else -number, unit)


@_form(rf"({_WHICH}|the last) (?:{FISCAL_YEAR})(?! (?:quarter|half)){_NOT_ANCHORED}")
def _fiscal_year(calendar: Calendar, which: str) -> CalendarSpan:
    today = _today(calendar)
    current = today.year + (today > calendar.fiscal_year(today.year).last)
    return calendar.fiscal_year(current + _direction(which))


@_form(rf"({_WHICH}) (?:calendar )?(week|month|quarter|year|decade|century){_NOT_ANCHORED}(?!,? (?:FY|'?\d\d))")
@_form(rf"(?:(?<=\bin the )|(?<=\bduring the )|(?<=\bfor the ))(last|next) (quarter){_NOT_ANCHORED}(?!,? (?:in|FY|\d))")
def _calendar_unit(calendar: Calendar, which: str, unit: str) -> CalendarSpan:
    return spans.around(spans.shifted(_today(calendar), _direction(which), unit.lower()), unit.lower())


@_form(rf"({_WHICH}) ({MONTH}|{SEASON}|{WEEKDAY}|weekend)(?! (?:of|\d))")
def _named(calendar: Calendar, which: str, name: str) -> CalendarSpan:
    """Last March is the latest one that is over, and this March the one in this year."""
    today, name = _today(calendar), name.lower()
    if name.endswith(("day", "weekend")):
        monday = spans.around(today, "week").first
        offset, length = (5, 2) if name == "weekend" else ([day.lower() for day in day_name].index(name), 1)
        nearby = [spans.days(monday + timedelta(days=offset, weeks=step), length) for step in (-2, -1, 0, 1)]
    elif name in SEASON:
        this_year = today.year - (name == "winter" and today.month < 7)
        nearby = [season(name, this_year + step) for step in (-2, -1, 0, 1)]
    else:
        nearby = [spans.months(today.year + step, month_number(name)) for step in (-2, -1, 0, 1)]
    if _direction(which) < 0:
        return max(span for span in nearby if span.last < today)
    return min(span for span in nearby if span.first > today) if _direction(which) else nearby[2]


@_form(rf"{_NOT_IN_A_NAME}(yesterday|last night|tomorrow)")
def _one_day_away(calendar: Calendar, word: str) -> CalendarSpan:
    return spans.away(_today(calendar), 1 if word.lower() == "tomorrow" else -1, "day")


@_form(
    rf"{_NOT_IN_A_NAME}(?:(?:right |just )?(?<!the )now(?! (?:known|called))|today(?:['’]s)?|currently|presently"
    r"|tonight|nowadays|these days|this (?:morning|afternoon|evening)|at (?:present|th(?:e|is) moment|this time)"
    r"|at this point(?: in time)?|(?<=\bis the )(?:incumbent|sitting|serving|reigning)(?= [a-z])"
    r"|(?:the )?present[ -](?:day|time)|(?<=\bto )(?:present|this day)(?= ?[?.,]|$)"
    r"|(?<=[-–—])present|(?:(?<=\bthe )|(?<=\bits )|(?<=\bhis )|(?<=\bher )|(?<=\btheir )|(?<=['’]s )|(?<=s['’] ))"
    r"present(?! (?:of|to|for|from|that|was|value|tense|participle)\b))"
)
@_form(  # "current" is also what flows in a wire or a sea
    rf"{_NOT_IN_A_NAME}(?<!alternating )(?<!direct )(?<!electric )(?<!electrical )(?<!ocean )(?<!tidal )(?<!\brip )"
    r"(?<!est )(?<!\bwhich )(?<!\bmuch )(?<!maximum )(?<!\bpeak )(?<!\brated )(?<!\bwhat )"
    r"current(?= \w)(?! (?:of|in|on|at|to|for|from|and|or|through|near|off|along|that|which"
    r"|is|was|does|did|has|flows?|flowed|runs?|draws?|drawn|carries|passes"
    r"|accounts?|affairs|events|assets|liabilities|density|ratio)\b)"
    r"|(?<=\bthe )(?-i:Current|Present)(?= [A-Z])|(?:(?<=\bis )|(?<=\bare ))current(?= ?[?.]|$| (?:at|for|in)\b)"
)
def _now(calendar: Calendar) -> CalendarSpan:
    return spans.days(_today(calendar))
