"""Changes to JSON that a text holds, made as JSON, so that most of the results still parse."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from selfverify.validation.variations.change import Change, Topic, is_number, name_of, replaced, spread, walk

_VALUES = 16  # changed in one text
_DEEPEST = 50


class JsonInText(NamedTuple):
    before: str  # such as the opening of a code fence
    value: Any
    after: str
    indent: int | None

    def holding(self, value: Any) -> str:
        return self.before + json.dumps(value, indent=self.indent, ensure_ascii=False) + self.after


def find_json(text: str) -> JsonInText | None:
    """An object or a list that begins a line or follows a code fence."""
    opening = re.search(r"(?m)(?:^|```\w*)[ \t]*(?=[{\[])", text)
    if not opening:
        return None
    try:
        value, end = json.JSONDecoder().raw_decode(text, opening.end())
        if any(len(path) > _DEEPEST for path, _ in walk(value)):
            return None
    except (ValueError, RecursionError):
        return None
    return JsonInText(text[: opening.end()], value, text[end:], 2 if "\n" in text[opening.end() : end] else None)


def json_changes(found: JsonInText, pieces: Collection[str]) -> Iterator[Change]:
    """`pieces` are the texts of other fields, which are tried in the place of each string."""
    for at, (path, value) in enumerate([((), found.value), *spread(list(walk(found.value)), _VALUES)]):
        name = name_of(path) or "its JSON"
        for topic, how, new in _other_values(value, pieces):
            yield Change(found.holding(replaced(found.value, path, new)), topic, how, f"with {name} {how}", at)
    bare = found._replace(before="", after="").holding(found.value)
    for how, text in {
        "with its JSON alone": bare,
        "with its JSON in a code fence": f"```json\n{bare}\n```",
        "with its JSON in a bare code fence": f"```\n{bare}\n```",
        "with its JSON in a fence marked in capitals": f"```JSON\n{bare}\n```",
        "with its JSON in a fence that is not closed": f"```json\n{bare}",
        "with its JSON laid out differently": found._replace(indent=None if found.indent else 2).holding(found.value),
        "with a trailing comma in its JSON": f"{found.before}{bare[:-1].rstrip()},{bare[-1]}{found.after}",
        "with its JSON cut short": found.before + bare[:-1] + found.after,
    }.items():
        yield Change(text, Topic.FENCE, how, how)


def _other_values(value: Any, pieces: Collection[str]) -> Iterator[tuple[Topic, str, Any]]:
    yield Topic.STRUCTURE, "null", None
    yield Topic.STRUCTURE, "inside a list", [value]
    if isinstance(value, dict):
        yield Topic.EMPTY, "an empty object", {}
        yield Topic.KEYS, "given an extra key", value | {"note": "none"}
        yield Topic.ORDER, "in the reverse order of keys", dict(reversed(value.items()))
        for key in spread(list(value), _VALUES):
            yield Topic.KEYS, f"lacking the key {json.dumps(key)}", {k: v for k, v in value.items() if k != key}
            recased = {(k[:1].swapcase() + k[1:] if k == key else k): v for k, v in value.items()}
            yield Topic.CASE, f"having the key {json.dumps(key)} re-cased", recased
    elif isinstance(value, list):
        yield Topic.NO_ITEMS, "an empty list", []
        yield Topic.SIZE, "one item shorter", value[:-1]
        yield Topic.REPEAT, "repeating an item", value + value[:1]
        yield Topic.ORDER, "reversed", value[::-1]
        yield Topic.STRUCTURE, "a single item in place of a list", value[0] if value else "none"
        yield Topic.CONTENT, "given a new item", [*value, 99 if value and is_number(value[0]) else "other"]
    elif isinstance(value, str):
        yield Topic.EMPTY, "an empty string", ""
        yield Topic.EMPTY, "a blank string", " "
        yield Topic.CASE, "in the other case", value.swapcase()
        yield Topic.CONTENT, "another string", "other"
        yield Topic.SIZE, "one character shorter", value[:-1]
        yield Topic.STRUCTURE, "a number", 7
        yield Topic.WHITESPACE, "ending in a space", f"{value} "
        yield Topic.PUNCTUATION, "ending in a full stop", f"{value}."
        yield Topic.SIZE, "twice as long", f"{value} {value}"
        yield from ((Topic.CONTENT, "another field's value", piece) for piece in pieces)
    elif is_number(value):
        yield Topic.STRUCTURE, "a string", str(value)
        yield Topic.STRUCTURE, "true", True
        yield Topic.BOUNDARY, "zero", 0
        yield Topic.BOUNDARY, "one", 1
        yield Topic.BOUNDARY, "one higher", value + 1
        yield Topic.BOUNDARY, "one lower", value - 1
        if abs(value) < 2**53:
            yield Topic.NUMERALS, "negative", -value
            yield Topic.NUMERALS, "with a fraction", value + 0.5
    elif isinstance(value, bool):
        yield Topic.CHOICE, "the opposite", not value
        yield Topic.STRUCTURE, "a string", json.dumps(value)
        yield Topic.STRUCTURE, "a number", int(value)
