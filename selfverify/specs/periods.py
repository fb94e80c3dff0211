"""Periods as verifiers receive them. A spec's `properties.py` may import all of these names."""

from typing import Any

from selfverify._internal.iso_dates import PRECISIONS, Precision, narrow, widen

__all__ = ["PRECISIONS", "Precision", "narrow", "period", "widen"]


def period(start: Any = None, end: Any = None) -> dict[str, Any]:
    """A period as verifiers receive it, from dates as cases spell them."""
    (first, start_precision), (last, end_precision) = widen(start, end=False), widen(end, end=True)
    return {
        "start": first,
        "end": last,
        "start_precision": start_precision,
        "end_precision": end_precision,
        "start_latest": widen(start, end=True)[0],  # the last day that the start could mean
        "end_earliest": widen(end, end=False)[0],
    }
