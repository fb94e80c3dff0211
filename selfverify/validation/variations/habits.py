"""What a rule's own records look like, so that a changed record can be held to it."""

import math
import re
from collections import Counter
from datetime import datetime, timedelta
from itertools import permutations
from typing import Any

from selfverify.specs import Rule
from selfverify.validation.variations.change import Path, column, is_number, spread, walk
from selfverify.validation.variations.moments import as_moment
from selfverify.validation.variations.named_values import named_values

_RECORDS = 60  # read; more would teach little
_ENOUGH = 6  # records in which two dates keep their order, before that counts as a habit
_MOMENTS = 12  # compared in one record
_SCALES = {"month": 12, "hour": 23, "minute": 59}  # by the last word of a field's name


def records_of(rule: Rule) -> list[tuple[Any, ...]]:
    """The arguments of the labelled records, then of the others."""
    return [*(example.arguments for example in rule.examples if example.valid), *rule.unlabelled, *rule.not_applicable]


class Habits:
    def __init__(self, rule: Rule) -> None:
        self._named = named_values(rule.prose).numbers
        self._values: dict[Path, dict[str, Any]] = {}  # by column, then by repr
        self._forms: dict[Path, set[str]] = {}
        self._times: Counter[Path] = Counter()
        gaps: dict[tuple[Path, Path], list[timedelta]] = {}
        for arguments in spread(records_of(rule), _RECORDS):
            record = dict(zip(rule.parameters, arguments, strict=True))
            for path, value in walk(record):
                self._values.setdefault(column(path), {})[repr(value)] = value
                self._times[column(path)] += 1
            for pair, gap in _gaps(record):
                gaps.setdefault(pair, []).append(gap)
        self._usual_gaps = {pair: _usual_range(seen) for pair, seen in gaps.items() if len(seen) >= _ENOUGH}

    def seen(self, path: Path) -> list[Any]:
        """The different values that the records have there."""
        return list(self._values.get(column(path), {}).values())

    def has(self, value: Any) -> bool:
        """Whether any field of any record has this value."""
        return any(repr(value) in values for values in self._values.values())

    def is_prose(self, path: Path, text: str) -> bool:
        """Whether the field holds running text, and not a code, a name or one word."""
        texts = [text, *(value for value in self.seen(path) if isinstance(value, str))]
        return sum(len(value.split()) > 1 for value in texts) * 3 >= len(texts)

    def is_choice(self, path: Path) -> bool:
        """Whether the field's few values keep coming back, as a status does."""
        seen = self.seen(path)
        is_short = all(value is None or (isinstance(value, str) and len(value) <= 20) for value in seen)
        return is_short and 0 < len(seen) * 3 <= self._times[column(path)]

    def allows_token(self, path: Path, text: str) -> bool:
        """Where the field's values have a form, as versions and codes do, whether this has it too."""
        if (key := column(path)) not in self._forms:
            seen = [value for value in self.seen(path) if isinstance(value, str)]
            forms = set(map(_form, seen))
            self._forms[key] = forms if len(forms) * 3 <= len(seen) else set()
        return not self._forms[key] or _form(text) in self._forms[key]

    def allows_number(self, path: Path, number: float) -> bool:
        """Whether it is of a size with the field's own values, or with a number in the English that is."""
        seen = [value for value in self.seen(path) if is_number(value) and abs(value) < 1e300]
        if not seen:
            return abs(number) < math.inf
        low, high = min(seen), max(seen)
        largest = _SCALES.get(str(path[-1]).rpartition("_")[2].lower())
        if largest and low >= 0 and high <= largest:
            return bool(min(low, 1) <= number <= largest)
        span = max(high - low, 2)
        near = [named for named in self._named if low / 10 <= named <= max(high, 1) * 10]
        floor = min([low - span, *(named - 1 for named in near)])
        return bool((max(floor, 0) if low >= 0 else floor) <= number <= max([high + span, *(n + 1 for n in near)]))

    def allows_dates(self, record: dict[str, Any]) -> bool:
        """Whether its dates and times keep the order, and roughly the distance, that they have in every record."""
        usual = self._usual_gaps
        return all(usual[pair][0] <= gap <= usual[pair][1] for pair, gap in _gaps(record) if pair in usual)


def _form(text: str) -> str:
    """Both "AB-1234" and "C-5" give A-9."""
    return re.sub(r"\d+", "9", re.sub("[A-Z]+", "A", re.sub("[a-z]+", "a", text)))


def _usual_range(gaps: list[timedelta]) -> tuple[timedelta, timedelta]:
    low, high = min(gaps), max(gaps)
    slack = max(high - low, abs(high) / 2, timedelta(days=2))
    if low < timedelta():
        return low - 4 * slack, high + 4 * slack
    is_period = low > timedelta() and high < timedelta(days=1)  # a meeting does not end as it starts
    return max(low - slack, timedelta(seconds=is_period)), high + 4 * slack


def moments_of(record: dict[str, Any]) -> list[tuple[Path, datetime]]:
    return [(path, moment) for path, value in walk(record) if (moment := as_moment(value))]


def _gaps(record: dict[str, Any]) -> list[tuple[tuple[Path, Path], timedelta]]:
    """Between two dates of one object, or of the record outside its lists."""
    found = [(path[:-1], column(path), moment) for path, moment in moments_of(record)[:_MOMENTS]]
    return [
        ((first, second), end - start)
        for (holder, first, start), (other_holder, second, end) in permutations(found, 2)
        if first != second and (holder == other_holder or 0 not in first + second)
    ]
