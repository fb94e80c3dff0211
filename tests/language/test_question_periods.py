import calendar
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selfverify import InputError
from selfverify.language.dates.mentions import find_dates, read_bound, read_month
from selfverify.language.dates.period import Period
from selfverify.language.dates.question_period import asked_period

TODAY = date(2024, 6, 12)  # a Wednesday
seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)


def table(text):
    """Rows of `wording | another wording = start .. end`."""
    rows = (line.rsplit(" = ", 1) for line in text.strip().splitlines())
    return [(words, period) for wordings, period in rows for words in wordings.split(" | ")]


def period(text):
    start, dots, end = text.partition("..")
    return Period.of(start, end if dots else start) or None


def days_of(found):
    return found and (found.first, found.last)


WORDINGS = """
on 3 March 2024 | on March 3rd, 2024 | on 2024-03-03 | on the third of March 2024 | on 03-Mar-24 = 2024-03-03
on Sunday, 3 March 2024 | on 3Mar2024 | on 3 Mar '24 | on 2024/3/3 | on 20240303 | on March 3 , 2024 = 2024-03-03
on 25/03/2024 | on 3/25/2024 | on 25.03.2024 | as at 2024-Mar-25 | on 25. March 2024 = 2024-03-25
at 2020-03-04T10:00:00Z | at 2020-03-04 10:00 | on 2020-03-04T23:30:00+02:00 | at 20200304T1000Z = 2020-03-04
on 1993-00-00 | in 1993 | in '93 | in the year 1993 | in nineteen ninety-three | in AD 1993 | (in 1993) = 1993
on 1998-10-00 | in Oct '98 | in Oct. ’98 | in October of 1998 | in 10/1998 | in 1998-10 | in Oct 98 = 1998-10
in MAY, 2012 | in May-2012 | in 05.2012 = 2012-05
in 987 = 0987
in May 987 = 0987-05
on or after 1 May 2020 | from 1 May 2020 onwards | with effect from 1 May 2020 = 2020-05-01..
not before 2005 | no earlier than 2005 | in or after 2005 | in 2005 or later | in 2005 and after | since 2005 = 2005..
starting in 2005 | beginning 2005 | from 2005 on | 2005 onwards | in 2005 at the earliest | not until 2005 = 2005..
after 2004 | later than 2004 | post-2004 | subsequent to 2004 | after the end of 2004 | since the start of 2005 = 2005..
no later than 2005 | not after 2005 | in or before 2005 | in 2005 or earlier | up to and including 2005 = ..2005
through 2005 | until 2005 | by the end of 2005 | before the end of 2005 | in 2005 at the latest = ..2005
before 2006 | earlier than 2006 | pre-2006 | prior to 2006 | up to but not including 2006 = ..2005
on or before 1 May 2020 | before 2 May 2020 | before 2020-05-01T10:00Z = ..2020-05-01
after Dec 2000 = 2001-01..
after 1990 and before 2000 | after 1990 but not after 1999 | before 2000 and after 1990 = 1991..1999
from 3 to 9 May 2021 | between 3 and 9 May 2021 | on 3–9 May 2021 | from May 3 to 9, 2021 = 2021-05-03..2021-05-09
on May 3-9, 2021 | from the 3rd to the 9th of May 2021 | between May 3 and 9, 2021 = 2021-05-03..2021-05-09
from 3 May to 9 June 2021 | between May 3 and June 9, 2021 | from 2021-05-03 to 2021-06-09 = 2021-05-03..2021-06-09
from 28 December to 3 January 2021 = 2020-12-28..2021-01-03
from March through June 2019 | in March–June 2019 | between March and June of 2019 = 2019-03..2019-06
from March until June 2019 | from Mar 2019 up to Jun 2019 = 2019-03..2019-06
from November to February 2020 = 2019-11..2020-02
in May or June 2019 | in May/June 2019 = 2019-05..2019-06
in 2004 and 2005 | in 2004 or 2005 | in 2004/2005 | in 2004/05 | in 2004–05 | in 2004-5 | in 2004-2005 = 2004..2005
from 1990 to 95 | from 1990 to 1995 | between 1990 and 1995 inclusive | over 1990–1995 | from '90 to '95 = 1990..1995
before or in 2005 | through to 2005 | never after 2005 | in 2005 or any time before = ..2005
from Monday 3 May to Sunday 9 May 2021 = 2021-05-03..2021-05-09
in FY22 Q3 | in quarter 3 of 2022 = 2022-07..2022-09
so far this year | earlier this year = 2024-01-01..2024-06-12
between 1990 and 92 | in 1990, 1991 and 1992 | since 1990 until 1992 | from 1990 up to and including 1992 = 1990..1992
in 1999/00 = 1999..2000
in the '90s | in the 90s | in the nineties | in the 1990s | in the 1990's | during the 90's = 1990..1999
in the late 1960s | in the late '60s | in the late sixties = 1966..1969
in the mid-80s = 1983..1986
in the early to mid 1990s = 1990..1996
in the 1980s and 90s | in the 80s and 90s = 1980..1999
in the first half of the 1990s = 1990..1994
in the 19th century | in the nineteenth century | in the 1800s = 1800..1899
in the 18th and 19th centuries = 1700..1899
in Q3 '20 | in Q3 2020 | in 3Q20 | in 2020Q3 | in 2020-Q3 | in Q3'20 | in Q3/2020 | in Q3 of 2020 = 2020-07..2020-09
in the third quarter of 2020 | in the 3rd quarter 2020 | in third-quarter 2020 | in Q3 20 = 2020-07..2020-09
in H1 2021 | in 1H21 | in 2021 H1 | in the first half of 2021 | in the first six months of 2021 = 2021-01..2021-06
from Q1 to Q2 2021 | in Q1-Q2 2021 | in the first and second quarters of 2021 = 2021-01..2021-06
in the first two quarters of 2021 = 2021-01..2021-06
in H2 2021 | in the latter half of 2021 | in the second half of 2021 = 2021-07..2021-12
in the last quarter of 2016 | in the final quarter of 2016 | in the last three months of 2016 = 2016-10..2016-12
in autumn 1944 | in the fall of 1944 | in Autumn '44 = 1944-09..1944-11
in the spring of 1944 = 1944-03..1944-05
in the winter of 1944–45 | in winter 1944/1945 = 1944-12..1945-02
in early 2020 | early in 2020 = 2020-01..2020-04
in mid-2020 | in the middle of 2020 = 2020-05..2020-08
in late March 2021 = 2021-03-22..2021-03-31
at the end of 2020 | in the last month of 2020 | at year-end 2020 = 2020-12
in the first week of May 2021 = 2021-05-01..2021-05-07
in 2021-W18 | in week 18 of 2021 | in the week of 5 May 2021 = 2021-05-03..2021-05-09
on Christmas Day 2020 = 2020-12-25
in the year ended 31 March 2021 = 2020-04..2021-03
two years after 1990 | in the year before 1993 = 1992
in FY21 | in FY 2021 | in FY'21 | in fiscal 2021 | in fiscal year 2021 | in the 2021 financial year | in CY21 = 2021
now | today | presently | currently | at present | nowadays | these days | as of today | at the moment = 2024-06-12
yesterday | last Tuesday = 2024-06-11
the day before yesterday | two days ago = 2024-06-10
last March | this March | in March this year | three months ago | this past March = 2024-03
last June | in June of last year = 2023-06
next March = 2025-03
last summer | in the summer of last year = 2023-06..2023-08
last quarter | in the last quarter | in Q1 this year = 2024-01..2024-03
last year | a year ago | last fiscal year = 2023
two years ago | the year before last = 2022
twenty-five years ago = 1999
over the past 3 years | in the last three years | within the last 36 months = 2021-06-12..2024-06-12
in the past year | over the last year | in the last twelve months = 2023-06-12..2024-06-12
in the past decade | in the last decade = 2014-06-12..2024-06-12
in the next two weeks = 2024-06-12..2024-06-26
year to date = 2024-01-01..2024-06-12
from 2020 to the present | from 2020 until now | between 2020 and today | in 2020–present = 2020..2024-06-12
since last year = 2023..
"""


@pytest.mark.parametrize(("words", "expected"), table(WORDINGS))
def test_a_wording_gives_its_period(words, expected):
    for question in (f"Who led it {words}?", f"Who led Hannover 1896 (founded in 1896) {words}?"):
        asked = asked_period(question, TODAY)
        assert (days_of(asked.period), asked.unread) == (days_of(period(expected)), ())
        assert asked.reading
    assert asked_period(f"Who led it {words}?", TODAY).timeless == "Who led it?"


QUESTIONS = """
In 2009, who owned the bakery that was founded in 1962? | Who owned the bakery founded in 1962 in 2009? = 2009
Who, in 2009, owned the bakery which opened in 1962? | Who in 2009 ran the club that won the cup in 1962? = 2009
Who owned the bakery in 2009 that opened in 1962? | As of 2009, who held the 1962 trophy? = 2009
In 2009, who owned what is now Calder Press? | Who owned the mill, built in 1850, in 2009? = 2009
Which bakery was founded in 2009? | Name the film that was released in 2009. | Who won the 2009 elections? = 2009
Who won 2009 elections? | In 2009, which plant had over 2000 workers? | Who was born in 2009? = 2009
Which firm founded in 1962 went bankrupt in 2009? | Who was the 1962 champion's coach in 2009? = 2009
Who was mayor in 2009 of the town flooded in 1953? | Who won the 2009 Summer Games? = 2009
During 2009 who led the party formed in 1962? | Which player born in 1988 was signed in 2009? = 2009
In March 2015, which club employed the keeper born in 1988? = 2015-03
Who is the present head of Dunmere School? | Who is the current owner of the bakery founded in 1962? = 2024-06-12
Who is Vesk's current chair? | Which tariff is current? | Who currently holds the 1998 trophy? = 2024-06-12
Who is the incumbent mayor? | What is today's fee? | Who now owns the mill that was built in 1850? = 2024-06-12
Which Halden factories employ over 2000 workers? | Which Calder books have fewer than 1500 pages? = ..
Which books have between 1500 and 2000 pages? | Which peak is 1950 m high? | Which hall seats 1800 guests? = ..
Which bike costs $1999? | Which town has at least 2000 trees? | Which ship carries up to 1200 containers? = ..
Which team scored 2000 runs? | Which job pays 2000 a month? | What is the strongest current near Lorn? = ..
Which mill has 2000 or more looms? | Who was in room 1204? | Which peaks are higher than 2000? = ..
Which Lorn mill first used alternating current? | Which ocean current warms Lorn? | Who offers a current account? = ..
Who directed Apocalypse Now? | Who founded USA Today? | Who was present at the launch? | Who wrote '12 Monkeys'? = ..
When was the last year that Brack won? | Who married June Carter? | Who led it after Theresa May? = ..
What did she win in her 20s? | What may 3 judges decide? | What did he write in the last year of his life? = ..
"""


@pytest.mark.parametrize(("question", "expected"), table(QUESTIONS))
def test_the_asked_date_is_told_from_other_words(question, expected):
    asked = asked_period(question, TODAY)
    assert (asked.period, asked.unread) == (period(expected), ())


@pytest.mark.parametrize(
    "words",
    [
        *("in March", "on 3 May", "on May 3rd", "in Q3", "on Tuesday", "in the summer", "at Easter 2020", "in 98"),
        *("recently", "a few years ago", "in recent years", "last season", "in the last few years", "in 199x"),
        *("the previous year", "in 2004 and 2010", "on 3 and 9 May 2021", "except in 2005", "not in 2005"),
        *("in winter 1944", "in the '20s", "in FY2020/21", "from May 2021 to July", "in 20201", "on 12/5"),
        *("in the second trimester of 2020", "within two years of 1990", "at the turn of the century", "in 1441 AH"),
        *("as early as 2005", "since before 2005", "in 2005 and earlier years", "in the 2020 spring", "in Q5 2020"),
        *("in midsummer 2020", "in 2020's first quarter", "this time last year", "in 2010-12", "in 2005–"),
        *("in the first months of 2020", "in the previous five years", "at 1583316000", "a year ago today"),
        *("from 9 to 3 May 2021", "as of 2020 year end"),
        *("on the first Monday of May 2021", "more than two years after 1990", "(1994)", "from 987 to 1002"),
    ],
)
def test_what_is_not_understood_is_named(words):
    (message, *_) = asked_period(f"Who led it {words}?", TODAY).unread
    assert set(message.split('"')[1].split()) & set(words.strip("()").split())


def test_a_count_after_a_month_is_no_year():
    asked = asked_period("In March 300 workers left which mill?", TODAY)
    assert asked.period is None and "March" in asked.unread[0]
    assert "a year or a count" in asked_period("In March 1500 workers left which mill?", TODAY).unread[0]


def test_a_date_that_only_describes_is_not_the_asked_one():
    asked = asked_period("Who owns the bakery that was founded in 1962?", TODAY)
    assert asked.period is None and asked.unread == ('"in 1962" was not applied to the answer',)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("on 03/04/2024", "ambiguous.*3 April 2024 or 4 March 2024"),
        ("on 3/4/24", "two digits"),
        ("in 44 BC", "BC"),
        ("on 15 March 144 B.C.", "BC"),
        ("on 30 February 2023", "not a day"),
        ("from 1995 to 1990", "before it starts"),
        ("after 2000 and before 1990", "before it starts"),
    ],
)
def test_an_impossible_or_ambiguous_date_is_refused(words, cause):
    with pytest.raises(InputError, match=cause):
        asked_period(f"Who led it {words}?", TODAY)


FISCAL = """
in FY21 | in FY2020/21 | in FY20-21 | in the 2020–21 financial year = 2020-04..2021-03
in Q1 FY21 | in Q1FY21 | in the first quarter of fiscal 2021 = 2020-04..2020-06
this fiscal year = 2024-04..2025-03
from FY19 to FY21 = 2018-04..2021-03
in Q1 2021 = 2021-01..2021-03
"""


@pytest.mark.parametrize(("words", "expected"), table(FISCAL))
def test_a_fiscal_year_starts_in_the_month_given(words, expected):
    asked = asked_period(f"Who led it {words}?", TODAY, read_month("April"))
    assert (asked.period, asked.unread) == (period(expected), ())


@pytest.mark.parametrize(
    ("written", "start", "end"),
    [
        ("1994-95", "1994", "1995"),
        ("1994/1995", "1994", "1995"),
        ("1994-05", "1994-05", "1994-05"),
        ("c. March 1990", "1990-03", "1990-03"),
        ("1993-00-00", "1993", "1993"),
        ("1993-XX-XX", "1993", "1993"),
        ("2020-03-04T10:00:00Z", "2020-03-04", "2020-03-04"),
        ("1990 to 1995", "1990", "1995"),
        ("1990–present", "1990", None),
        ("the 1990s", "1990", "1999"),
        (1990, "1990", "1990"),
        ("present", None, None),
    ],
)
def test_a_date_as_a_model_writes_it(written, start, end):
    assert (read_bound(written, end=False), read_bound(written, end=True)) == (start, end)


@pytest.mark.parametrize("written", ["before 1990", "1990 or 1995", "03/04/2024", "1990-02-30", "soon", "44 BC"])
def test_a_models_date_is_never_half_read(written):
    with pytest.raises(ValueError, match="not understood"):
        read_bound(written, end=False)


DAYS = st.dates(date(1700, 1, 1), date(2150, 12, 31))
DAY_LAYOUTS = ["{d} {B} {Y}", "{B} {d}, {Y}", "{d}{th} of {B}, {Y}", "{b}. {d}{th} {Y}", "{d:02}-{b}-{Y}", "{iso}"]
LAYOUTS = {"day": DAY_LAYOUTS, "month": ["{B} {Y}", "{b}, {Y}", "{B} of {Y}", "{m:02}/{Y}"], "year": ["{Y}"]}


@st.composite
def written_dates(draw, days=DAYS):
    """A date's text, and its first and last day."""
    day, precision = draw(days), draw(st.sampled_from(sorted(LAYOUTS)))
    suffix = "th" if 10 < day.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    names = {"B": calendar.month_name[day.month], "b": calendar.month_abbr[day.month], "th": suffix}
    text = draw(st.sampled_from(LAYOUTS[precision])).format(d=day.day, m=day.month, Y=day.year, iso=day, **names)
    spelt = day.isoformat()[: {"year": 4, "month": 7, "day": 10}[precision]]
    return draw(st.sampled_from([str, str.lower, str.upper]))(text), *days_of(Period.of(spelt, spelt))


@seeded
@given(written_dates(), st.data())
def test_a_bound_reads_back(written, data):
    text, first, last = written
    bounds = {
        ("in {}", "as of {}", "during {}"): (first, last),
        ("since {}", "on or after {}", "not before {}", "{} or later", "from {} onwards"): (first, date.max),
        ("until {}", "no later than {}", "on or before {}", "in {} or earlier"): (date.min, last),
        ("after {}", "later than {}"): (last + timedelta(days=1), date.max),
        ("before {}", "earlier than {}", "prior to {}"): (date.min, first - timedelta(days=1)),
    }
    wordings = data.draw(st.sampled_from(list(bounds)))
    frame = data.draw(st.sampled_from(["Who led it {}?", "{}, who led it?", "Who, {}, ran the mill built in 1650?"]))
    asked = asked_period(frame.format(data.draw(st.sampled_from(wordings)).format(text)), TODAY)
    assert (days_of(asked.period), asked.unread) == (bounds[wordings], ())


@seeded
@given(
    written_dates(st.dates(date(1700, 1, 1), date(1949, 12, 31))),
    written_dates(st.dates(date(1950, 1, 1), date(2150, 12, 31))),
    st.sampled_from(["from {} to {}", "between {} and {}", "from {} through {}", "in {} – {}", "from {} until {}"]),
)
def test_a_range_reads_back(start, end, wording):
    asked = asked_period(f"Who led it {wording.format(start[0], end[0])}?", TODAY)
    assert (days_of(asked.period), asked.unread) == ((start[1], end[2]), ())


PIECES = "in of to the last first half Q3 FY early end May 3 30 1990 9999 0001 '98 - / and before years ago two winter"


@seeded
@given(st.lists(st.sampled_from(PIECES.split()), max_size=7), st.sampled_from([" ", ""]))
def test_any_words_give_a_reading_or_a_clear_error(words, joint):
    try:
        asked = asked_period(f"Who led it {joint.join(words)}?", TODAY)
    except InputError:
        return
    assert not asked.period or (asked.period.is_ordered and asked.reading)
    assert not (joint and "1990" in words and not {"years", "last"} & set(words)) or asked.reading or asked.unread


@pytest.mark.parametrize(
    "question",
    [
        *(f"Which version fixed {name}?" for name in ("BUG-2023-38545", "cve-2021-2294", "DSA-2011-1", "PEP 2026")),
        *(f"Who uploaded {name}?" for name in ("tzdata 2021.3-1", "version 2020.10.1", "1.2.2021-1")),
        *("Who designed the Nokia 2110?", "Who wrote 1984?", "Who wrote the novel 1984?"),
        *("Who directed Blade Runner 2049?", 'Who directed "2001: A Space Odyssey"?'),
    ],
)
def test_an_identifier_or_a_name_is_no_date_and_stays_whole(question):
    asked = asked_period(question, TODAY)
    assert (asked.period, asked.timeless, asked.unread) == (None, question, ())
    dated = asked_period(f"{question[:-1]} in 2019?", TODAY)
    assert (dated.period, dated.timeless, dated.unread) == (period("2019"), question, ())


def test_digits_that_may_end_a_name_are_left_in_it_and_reported():
    asked = asked_period("When was Windows 2000 released?", TODAY)
    assert (asked.period, asked.timeless) == (None, "When was Windows 2000 released?")
    assert '"in 2000"' in asked.unread[0]


OCCASIONS = """
from 1934 until his retirement in 1950 | from 1934 until she retired in 1950 = 1934..1950
from her graduation in 1934 to her death in 1950 | from Ann Lee's arrival in 1934 to 1950 = 1934..1950
between her graduation in 1934 and the outbreak of war in 1939 = 1934..1939
"""


@pytest.mark.parametrize(("words", "expected"), table(OCCASIONS))
def test_a_range_may_date_its_ends_by_what_happened_then(words, expected):
    for question, timeless in ((words, ""), (f"Who led it {words}?", "Who led it?"), (f"{words}, who?", "who?")):
        asked = asked_period(question, TODAY)
        assert (asked.period, asked.timeless, asked.unread) == (period(expected), timeless, ())


@pytest.mark.parametrize(
    "background",
    ["after serving as mayor from 1990 to 1994", "having left Oslo in 1990", "long after the mill burned down in 1950"],
)
def test_the_period_of_a_subordinate_clause_is_background(background):
    for question in (f"Where did Ann live in 2001, {background}?", f"{background}, where did Ann live in 2001?"):
        asked = asked_period(question, TODAY)
        assert (asked.period, asked.unread) == (period("2001"), ())


@pytest.mark.parametrize(
    "written", ["Mon, 03 May 2021 10:00:00 +0200", "Mon May  3 10:00:00 2021 +0200", "Mon May 3 10:00:00 UTC 2021"]
)
def test_an_entry_of_a_log_has_one_date(written):
    entry = f"tzdata (2021.3-1) fixes CVE-2019-3822 and RHSA-2020:1234. Closes: #1021\n -- Ann Lee  {written}"
    assert [(found.start, found.end) for found in find_dates(entry)] == [("2021-05-03", "2021-05-03")]
