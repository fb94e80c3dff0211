"""Reference semantics of `when`."""

from datetime import date
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from specs.text.reference import fold


def same_fold(a: str, b: str) -> bool:
    return fold(a) == fold(b)


def is_about(answer: str, query_about: str | None) -> bool:
    return query_about is None or same_fold(answer, query_about)


def side_day(query_side: str, start: date | None, end: date | None) -> date | None:
    return start if query_side == "start" else end


def side_precision(query_side: str, start_precision: str | None, end_precision: str | None) -> str | None:
    return start_precision if query_side == "start" else end_precision


def text_width(side_precision: str | None) -> int:
    return 4 if side_precision == "year" else 7 if side_precision == "month" else 10


def iso_text(side_day: date | None) -> str:
    return side_day.isoformat() if side_day else ""


def date_text(iso_text: str, text_width: int) -> str:
    return iso_text[:text_width]


def is_refined(date_text: str, all_date_texts: list[str]) -> bool:
    return any(text.startswith(date_text) and text != date_text for text in all_date_texts)


def gives_date(side_day: date | None, is_refined: bool) -> bool:
    return side_day is not None and not is_refined
