"""Inputs that aim at the boundaries of `time`, and laws that hold whatever the reference says."""

from collections.abc import Callable, Iterator
from datetime import date, timedelta
from itertools import product
from typing import TYPE_CHECKING, Any

from hypothesis import strategies as st

from selfverify.specs.periods import Precision, narrow, period

if TYPE_CHECKING:
    from specs.text.properties import answering, answering_corners, sides

Inputs = tuple[Any, ...]

LANDMARKS = [date(1994, 5, 1), date(2000, 2, 29), date(1900, 2, 28), date(1999, 12, 31), date(2024, 1, 1)]
EXTREMES = [date(987, 6, 5), date(33, 4, 3), date(2150, 7, 1), date.min, date.max]
STEPS = [0, 1, -1, 2, -2, 3, 28, -30, 31, 365, -365, 366, -1461, 3653, 40000]
FILLER = "The board met often and the minutes were kept. "

# Ways to write a year. Whether each counts as a mention is for the reference to say.
MENTIONS = ["in {}.", "{}", "({})", "{}–", "c{}", "{}s", "_{}_", "3/{}", "{}-05-01", "1.{}", "{},5", "-{}", "\n{}\n"]
MENTIONS += ["{}年", "{}²", "①{}", "1{0} {0}", "{0} {0}1", "{}.0"]
NEAR_MISSES = ["1{}", "{}0", "0{}", "00{}", "11{}5", "{0}{0}", "٣{}", "{}５", ""]


def span(start: date | None, end: date | None, precision: Precision = "day") -> dict[str, Any]:
    """The period between two days, widened to whole years or months if so asked."""
    return period(narrow(start, precision), narrow(end, precision))


def moved(day: date, days: int) -> date:
    return date.fromordinal(min(max(day.toordinal() + days, 1), date.max.toordinal()))


anchors = st.sampled_from(LANDMARKS + EXTREMES) | st.dates(date(1800, 1, 1), date(2040, 1, 1))
_precisions: st.SearchStrategy[Precision] = st.sampled_from(["day", "day", "day", "day", "month", "year"])
_steps = st.sampled_from([*STEPS, None, None, None, None]) | st.integers(-4000, 4000)


@st.composite
def spans(draw: st.DrawFn, anchor: date, ordered: bool = True) -> dict[str, Any]:
    """A period close to `anchor`, so that two of them often touch, adjoin, nest or coincide."""
    start, end = (None if step is None else moved(anchor, step) for step in (draw(_steps), draw(_steps)))
    if ordered and start and end and start > end:
        start, end = end, start
    return span(start, end, draw(_precisions))


def misspellings(year: int) -> list[str]:
    digits = str(year)
    fullwidth = digits.translate(str.maketrans("0123456789", "０１２３４５６７８９"))
    near = [str(year + 1), str(year - 1), digits[2:], f"{year:04}", f"{digits[:1]},{digits[1:]}", " ".join(digits)]
    return [*(form.format(year) for form in NEAR_MISSES), *near, fullwidth, f"{year - 1}–{digits[2:]}"]


@st.composite
def dated_checks(draw: st.DrawFn) -> Inputs:
    query, fact, key, external = draw(answering())
    anchor = draw(anchors)
    time = draw(spans(anchor, ordered=draw(st.integers(0, 4)) < 4))
    parts = []
    for day in filter(None, (time["start"], time["end"])):
        written = [form.format(day.year) for form in MENTIONS]
        parts.append(draw(st.sampled_from(written * 3 + misspellings(day.year))))
    context = draw(st.sampled_from([" to ", "–", " ", f" {FILLER * 30}"])).join(parts)
    return query | {"time": draw(spans(anchor))}, fact | {"time": time}, key, context, external


def dated_check_corners() -> Iterator[Inputs]:
    query, fact = sides("object", None, "Borel Labs"), sides("object", "Lena Voss", "Borel Labs")
    query["time"] = span(date(1994, 5, 1), date(1994, 5, 31), "month")
    usual = span(date(1990, 1, 1), date(1995, 12, 31), "year")
    yield query, fact | {"time": usual}, "object", "Lena Voss chaired Borel Labs from 1990 to 1995.", None
    for asked, stated, key, external in answering_corners():
        yield asked | {"time": query["time"]}, stated | {"time": usual}, key, "1990 to 1995", external
    for day in [LANDMARKS[0], *EXTREMES]:
        long = [f"{FILLER * 700}{day.year}", f"{day.year} {FILLER * 700}", f"{'7 2001 ' * 300}{day.year} 8"]
        for context in [*(form.format(day.year) for form in MENTIONS), *misspellings(day.year), *long]:
            for time in (span(day, None), span(None, day), span(day, day)):
                yield query, fact | {"time": time}, "object", context, None
    days = [None, date(1994, 1, 1), date(1994, 5, 1), date(1994, 5, 2), date(1994, 6, 1), date(1995, 1, 1)]
    contexts = ["", "1994", "1995", "1995 1994", "1994–95"]
    for start, end, context, external in product(days, days, contexts, [None, ["Lena Voss"], []]):
        yield query, fact | {"time": span(start, end)}, "object", context, external


def _scoring(asked: dict[str, Any], stated: dict[str, Any], key: str = "object") -> Inputs:
    return sides(key, None, "Borel Labs") | {"time": asked}, sides(key, "Lena Voss", "Borel Labs") | {"time": stated}


@st.composite
def _matches(draw: st.DrawFn) -> Inputs:
    anchor = draw(anchors)
    return _scoring(draw(spans(anchor)), draw(spans(anchor)), draw(st.sampled_from(["object", "subject"])))


def _match_corners() -> Iterator[Inputs]:
    """Every arrangement of two periods over a few days, open ends included."""
    yield _scoring(
        span(date(1994, 5, 1), date(1994, 5, 31), "month"), span(date(1990, 1, 1), date(1995, 12, 31), "year")
    )
    around_leap_day = [date(2000, 2, 28), date(2000, 2, 29), date(2000, 3, 1), date(2000, 3, 4), date(2003, 1, 1)]
    for days in (around_leap_day, [date.min, date(1, 1, 2), date(1994, 5, 1), date(9999, 12, 30), date.max]):
        periods = [span(a, b) for a, b in product([None, *days], repeat=2) if not (a and b and a > b)]
        yield from (_scoring(asked, stated) for asked, stated in product(periods, repeat=2))


def a_period_matches_itself(match: Callable[..., float], query: dict[str, Any], fact: dict[str, Any]) -> bool:
    """A fact with exactly the query's period scores one."""
    return abs(match(query, fact | {"time": query["time"]}) - 1) < 1e-9


def only_distances_count(match: Callable[..., float], query: dict[str, Any], fact: dict[str, Any]) -> bool:
    """Moving a closed fact and its query by the same number of days leaves the score as it was."""
    if None in (fact["time"]["start"], fact["time"]["end"]):
        return True
    try:
        later = [
            item
            | {
                "time": span(
                    *(day and day + timedelta(days=45) for day in (item["time"]["start"], item["time"]["end"]))
                )
            }
            for item in (query, fact)
        ]
    except OverflowError:
        return True
    return abs(match(*later) - match(query, fact)) < 1e-9


def more_text_never_hurts(check: Callable[..., bool], *inputs: Any) -> bool:
    """A fact that passes still passes when a sentence is added to its passage."""
    query, fact, key, context, external = inputs
    return not check(*inputs) or check(query, fact, key, f"{context} It was sold in 2011.", external)


def nothing_corroborates_nothing(check: Callable[..., bool], *inputs: Any) -> bool:
    """No fact passes with an empty list of external answers."""
    return not check(*inputs[:4], [])


INPUTS = {"check": dated_checks(), "match": _matches()}
CORNERS = {"check": dated_check_corners, "match": _match_corners}
LAWS = {
    "check": [more_text_never_hurts, nothing_corroborates_nothing],
    "match": [a_period_matches_itself, only_distances_count],
}
