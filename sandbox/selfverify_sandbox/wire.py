"""How values cross the wall. They enter a worker as pickles, and leave as tagged JSON, whose reading runs no code."""

import io
import json
import pickle
from datetime import date, datetime, time, timezone
from typing import Any

_AS_THEY_ARE = frozenset({type(None), bool, int, float, str})
_COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}
_MOMENTS: dict[str, type[date] | type[time]] = {"date": date, "datetime": datetime, "time": time}


def _tagged(value: Any) -> Any:
    kind = type(value)
    if kind in _AS_THEY_ARE:
        return value
    if kind is list:
        return [_tagged(item) for item in value]
    if kind in _MOMENTS.values():
        return {kind.__name__: value.isoformat()}
    if isinstance(value, dict):
        return {"dict": [[_tagged(key), _tagged(item)] for key, item in value.items()]}
    if kind in _COLLECTIONS.values():
        return {kind.__name__: [_tagged(item) for item in value]}
    raise TypeError(f"the result is a {kind.__name__}; return plain values, dates, lists or dicts")


def _untagged(tagged: dict[str, Any]) -> Any:
    ((tag, content),) = tagged.items()
    if tag in _MOMENTS:
        return _MOMENTS[tag].fromisoformat(content)
    return dict(content) if tag == "dict" else _COLLECTIONS[tag](content)


_decoder = json.JSONDecoder(object_hook=_untagged)
_encoder = json.JSONEncoder(separators=(",", ":"))


def dumps(value: Any) -> str:
    return _encoder.encode(_tagged(value))


def loads(text: str) -> Any:
    """Raises ValueError on anything that `dumps` could not have written."""
    try:
        return _decoder.decode(text)
    except (KeyError, TypeError, RecursionError) as error:
        raise ValueError(f"malformed value: {error}") from None


def _with_fixed_offset(moment: datetime | time) -> Any:
    """A worker cannot import the class of another time zone, such as pydantic's or zoneinfo's."""
    if moment.tzinfo is not None and type(moment.tzinfo) is not timezone:
        offset = moment.utcoffset()
        moment = moment.replace(tzinfo=None if offset is None else timezone(offset))
    return moment.__reduce_ex__(pickle.HIGHEST_PROTOCOL)


def pickled(request: Any) -> bytes:
    data = io.BytesIO()
    pickler = pickle.Pickler(data, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {datetime: _with_fixed_offset, time: _with_fixed_offset}
    pickler.dump(request)
    return data.getvalue()
