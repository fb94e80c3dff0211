"""The sentences around a place in a passage, and whether they state a date."""

import functools
import itertools
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from selfverify.language.dates.mentions import find_dates
from selfverify.language.dates.period import PartialDate
from selfverify.language.dates.story import RelativeYear, has_relative_year, relative_years
from selfverify.language.text.entries import edges, speaks_for_entry
from selfverify.language.text.phrases import LONG, REACH, SearchableText
from selfverify.language.text.sentences import sentence_spans, without_wrapping

YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_LINE = re.compile(r".+")
_CONTINUES = re.compile(r"(?:[^.,]{0,25},)?\s*(?:he|she|they|his|her|their|it|its)\b", re.IGNORECASE)
_SPANS_YEARS = re.compile(r"0 ?['’]?s\b|[Cc]entur|[a-z]ties\b|FY|[Ff]iscal|[Ff]inancial|[Ww]inter")
_MONTHS = "jan(uary)? feb(ruary)? mar(ch)? apr(il)? may june? july? aug(ust)? sep(t|tember)? oct(ober)? nov(ember)? dec(ember)?"  # noqa: E501
_MONTH = [re.compile(rf"\b{name}\b", re.IGNORECASE) for name in _MONTHS.split()]


class PassageText(SearchableText):
    """A passage, with what is worked out once for all its facts."""

    def __init__(self, text: str, entries: Sequence[int] = ()) -> None:
        """`entries` are where the entries of a log start."""
        super().__init__(text)
        self._entries = entries
        self._sentences: dict[int, list[int]] = {}  # by line, where its sentences start and end

    @functools.cached_property
    def _lines(self) -> tuple[list[str], list[int]]:
        """And where each starts."""
        whole = self.text if self._entries else without_wrapping(self.text)  # no entry runs on into the next
        lines = whole.splitlines(keepends=True)
        return lines, [0, *itertools.accumulate(map(len, lines))]

    def _sentence_at(self, at: int) -> tuple[int, int]:
        lines, starts = self._lines
        line = bisect_right(starts, at) - 1
        if line not in self._sentences:
            self._sentences[line] = [0, *(end for _, end in sentence_spans(lines[line]))]
        breaks = self._sentences[line]
        after = bisect_right(breaks, at - starts[line])
        return starts[line] + breaks[after - 1], starts[line] + breaks[after]

    def has_number(self, number: int | str) -> bool:
        """As a whole run of digits, which is how Check looks for a year."""
        return _has_number(self.text, str(number)) if len(self.text) <= LONG else str(number) in self._numbers

    @functools.cached_property
    def _numbers(self) -> frozenset[str]:
        return frozenset(re.findall(r"\d+", self.text))

    @functools.cached_property
    def _relative(self) -> list[RelativeYear]:
        return relative_years(self.text)

    def sentence(self, start: int, end: int) -> tuple[int, int]:
        """The sentences that these characters lie in; of a very long one, the part around them."""
        first, last = self._sentence_at(start)[0], self._sentence_at(end - 1)[1]
        return max(first, start - REACH), min(last, end + REACH)

    def statement(self, start: int, end: int) -> tuple[int, int]:
        """As `sentence`, and the next one if it finishes the thought: "Ada came in 1990. She left in 1995."."""
        start, end = self.sentence(start, end)
        goes_on = _CONTINUES.match(self.text, end) and end not in self._entries
        if goes_on and len(YEAR.findall(self.text, start, end)) < 2:
            return start, self.sentence(end, end + 1)[1]
        return start, end

    def is_in_heading(self, at: int) -> bool:
        """Of an entry."""
        after = bisect_right(self._entries, at)
        return bool(after) and self.text.find("\n", self._entries[after - 1], at) < 0

    def rest_of_entry(self, at: int) -> list[tuple[int, int]]:
        """The lines that may date what stands at this place in an entry. What its heading names, any line may date."""
        after = bisect_right(self._entries, at)
        if not after:
            return []
        start, end = self._entries[after - 1], self._entries[after] if after < len(self._entries) else len(self.text)
        lines = list(_LINE.finditer(self.text, start, end))
        dating = [at for at in edges(0, len(lines)) if at == 0 or speaks_for_entry(lines[at][0])]
        return [
            lines[at].span() for at in dict.fromkeys([*dating, *(range(len(lines)) if self.is_in_heading(at) else ())])
        ]

    def relative_years(self, start: int, end: int) -> list[RelativeYear]:
        if not has_relative_year(self.text[start:end]):
            return []
        low, high = (bisect_left(self._relative, at, key=lambda found: found.at) for at in (start, end))
        return self._relative[low:high]


def _has_number(text: str, digits: str) -> bool:
    at = text.find(digits)
    while at >= 0 and (text[at - 1 : at].isdecimal() or text[at + len(digits) : at + len(digits) + 1].isdecimal()):
        at = text.find(digits, at + 1)
    return at >= 0


def states_date(words: str, known: PartialDate) -> bool:
    """The plain spellings are told at a glance. The date reader knows the rest, such as the 2004 of "2003–04"."""
    day = known.first
    if _has_number(words, str(day.year)):
        if known.precision == "year" or str(known) in words:
            return True
        if _MONTH[day.month - 1].search(words) and (known.precision == "month" or _has_number(words, str(day.day))):
            return True
    elif not (_has_number(words, f"{day.year % 100:02}") or _SPANS_YEARS.search(words)):
        return False
    return any(read.startswith(str(known)) for mention in find_dates(words) for read in (mention.start, mention.end))
