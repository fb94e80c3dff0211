"""How values leave a worker: JSON, with tags for what JSON lacks. Reading it runs no code."""

import json
from datetime import date
from typing import Any

_AS_THEY_ARE = frozenset({type(None), bool, int, float, str})
_COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}


def _tagged(value: Any) -> Any:
    kind = type(value)
    if kind in _AS_THEY_ARE:
        return value
    if kind is list:
        return [_tagged(item) for item in value]
    if kind is date:
        return {"date": value.isoformat()}
    if isinstance(value, dict):
        return {"dict": [[_tagged(key), _tagged(item)] for key, item in value.items()]}
    if kind in _COLLECTIONS.values():
        return {kind.__name__: [_tagged(item) for item in value]}
    raise TypeError(f"the result is a {kind.__name__}; return plain values, dates, lists or dicts")


def _untagged(tagged: dict[str, Any]) -> Any:
    ((tag, content),) = tagged.items()
    if tag == "date":
        return date.fromisoformat(content)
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
