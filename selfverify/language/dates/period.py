"""A date that may be only a year or a month, and the period between two such dates."""

import functools
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal, Self

from selfverify._internal.iso_dates import Precision, narrow, widen

Side = Literal["start", "end"]
SIDES: tuple[Side, Side] = ("start", "end")


@dataclass(frozen=True, slots=True)
class PartialDate:
    """A year, a month or a day: May 1994 runs from its `first` day, the 1st, to its `last`, the 31st."""

    first: date
    last: date
    precision: Precision
    implied_by: str | None = None  # why the text implies this date; None if the text states it

    @staticmethod
    def read(spelt: object) -> "PartialDate | None":
        """From YYYY, YYYY-MM or YYYY-MM-DD, a year's number or a `date`. Blank is no date; all else is a ValueError."""
        return None if spelt is None else _read_text(spelt) if isinstance(spelt, str) else _read(spelt)

    @property
    def year(self) -> int:
        return self.first.year

    def implied(self, reason: str) -> Self:
        return replace(self, implied_by=reason)

    def __str__(self) -> str:
        return narrow(self.first, self.precision) or ""


def _read(spelt: object) -> PartialDate | None:
    (first, precision), (last, _) = widen(spelt, end=False), widen(spelt, end=True)
    return PartialDate(first, last, precision) if first and last and precision else None


_read_text = functools.lru_cache(4096)(_read)


@dataclass(frozen=True, slots=True)
class Period:
    """Both ends are included, and either may be unknown. A period with neither is false."""

    start: PartialDate | None = None
    end: PartialDate | None = None

    @classmethod
    def of(cls, start: object = None, end: object = None) -> Self:
        """From dates as `PartialDate.read` takes them: `Period.of("1990", "1995-06")`."""
        return cls(PartialDate.read(start), PartialDate.read(end))

    def __bool__(self) -> bool:
        return self.start is not None or self.end is not None

    @property
    def first(self) -> date:
        """Its first day, or `date.min`."""
        return self.start.first if self.start else date.min

    @property
    def last(self) -> date:
        """Its last day, or `date.max`."""
        return self.end.last if self.end else date.max

    @property
    def is_ordered(self) -> bool:
        return self.first <= self.last

    @property
    def is_closed(self) -> bool:
        """Whether both its ends are stated, and not merely implied."""
        return all(known and not known.implied_by for known in (self.start, self.end))

    @property
    def dates(self) -> dict[Side, PartialDate]:
        """Those that are known."""
        known: dict[Side, PartialDate] = {"start": self.start} if self.start else {}
        if self.end:
            known["end"] = self.end
        return known

    def with_date(self, side: Side, value: PartialDate | None) -> "Period":
        return Period(value, self.end) if side == "start" else Period(self.start, value)

    def spelt(self) -> dict[str, str | None]:
        """As a case writes it."""
        return {"start": str(self.start) if self.start else None, "end": str(self.end) if self.end else None}
