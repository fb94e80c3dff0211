"""How values cross the wall. They enter a worker as pickles, and leave as tagged JSON, whose reading runs no code.

A request is its length in LENGTH_BYTES, then a pickle. A reply is one line: a `Reply` as a JSON array.
"""

import io
import json
import math
import pickle
from datetime import date, datetime, time, timezone
from typing import IO, Any, NamedTuple

LENGTH_BYTES = 8
REPLY_BYTES = 64 << 10  # a worker sends the results that it holds once they are this long
UNREADABLE = "is given an input that cannot enter the sandbox"


def next_request(stream: IO[bytes]) -> bytes:
    """Empty once the parent has gone."""
    return stream.read(int.from_bytes(stream.read(LENGTH_BYTES)))


class Reply(NamedTuple):
    """The outcomes of the next calls of a request."""

    results: list[Any]
    failure: str | None  # of the call after those; it continues "the code ..."
    missing_module: str | None  # that call failed only because this was not imported in time
    is_last: bool  # the request's other calls, if any, will not be run
    seconds: float  # of CPU, since the reply before


_AS_THEY_ARE = frozenset({type(None), bool, int, float, str})
_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}
_MOMENTS: dict[str, type[date] | type[time]] = {"date": date, "datetime": datetime, "time": time}


def _tagged(value: Any) -> Any:
    kind = type(value)
    if kind in _AS_THEY_ARE:
        return value
    if isinstance(value, list):
        return [item if type(item) in _AS_THEY_ARE else _tagged(item) for item in value]
    if kind in _MOMENTS.values():
        return {kind.__name__: value.isoformat()}
    if isinstance(value, dict):
        return {"dict": [[_tagged(key), _tagged(item)] for key, item in value.items()]}
    for tag, collection in _COLLECTIONS.items():
        if isinstance(value, collection):
            return {tag: [item if type(item) in _AS_THEY_ARE else _tagged(item) for item in value]}
    if isinstance(value, str):  # such as a member of a StrEnum
        return str.__str__(value)
    raise TypeError(f"the result is a {kind.__name__}; return plain values, dates, lists or dicts")


def _untagged(tagged: dict[str, Any]) -> Any:
    ((tag, content),) = tagged.items()
    if tag in _MOMENTS:
        return _MOMENTS[tag].fromisoformat(content)
    return dict(content) if tag == "dict" else _COLLECTIONS[tag](content)


_decoder = json.JSONDecoder(object_hook=_untagged)
_encoder = json.JSONEncoder(separators=(",", ":"), check_circular=False)


def dumps(value: Any) -> str:
    if type(value) is float and math.isfinite(value):
        return repr(value)  # the same text as the encoder's, at a fraction of the cost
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


# A date is listed only because that finds its method faster.
_REDUCERS: dict[type, Any] = {date: date.__reduce__, datetime: _with_fixed_offset, time: _with_fixed_offset}


def pickled(request: Any) -> bytes:
    data = io.BytesIO()
    pickler = pickle.Pickler(data, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = _REDUCERS
    pickler.dump(request)
    return data.getvalue()


def reply_line(results: list[str], failure: str | None, missing: str | None, is_last: bool, seconds: float) -> bytes:
    """`results` are from `dumps`."""
    trouble = _encoder.encode([failure, missing])[1:-1] if failure else "null,null"
    return f"[[{','.join(results)}],{trouble},{'true' if is_last else 'false'},{seconds:.6f}]\n".encode("ascii")


def read_reply(line: bytes) -> Reply:
    """Raises ValueError on anything that `reply_line` could not have written."""
    try:
        results, failure, missing, is_last, seconds = loads(line.decode("ascii"))
    except TypeError:
        raise ValueError("malformed reply") from None
    has_texts = isinstance(failure, str | None) and isinstance(missing, str | None)
    if has_texts and type(results) is list and (results or failure) and type(seconds) is float and seconds >= 0:
        return Reply(results, failure, missing, bool(is_last), seconds)
    raise ValueError("malformed reply")
