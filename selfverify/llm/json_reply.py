"""Find the JSON in a model's reply. Slips of syntax are mended; what is missing is never made up."""

import json
import re
from collections.abc import Iterator

import json_repair

from selfverify._internal.base import whole_characters

_DOUBLE_QUOTED = r'"(?:\\.|[^"\\])*+"'
_SINGLE_QUOTED = r"(?<=[{\[,:])\s*+'(?:\\.|[^'\\])*+'(?=\s*[,:\]}])"
_GAP = r':(?=\s*[,}])|\.\.\.|…|"'  # a colon with no value, an ellipsis, a string that is never closed
_TOKEN = re.compile(rf"{_DOUBLE_QUOTED}|{_SINGLE_QUOTED}|(?P<gap>{_GAP})|[{{}}]", re.DOTALL)


def json_objects(text: str) -> list[str]:
    """Each whole object in `text`, as valid JSON. A repair library would also close one that was cut short."""
    return [whole_characters(json.dumps(_read(found), ensure_ascii=False)) for found in _whole_objects(text)]


def _read(text: str) -> object:
    try:
        return json_repair.loads(text)
    except (ValueError, RecursionError):  # nested too deeply
        return None


def _whole_objects(text: str) -> Iterator[str]:
    """The outermost pairs of braces, except those in which a value is left out."""
    end = 0
    while (start := text.find("{", end)) >= 0:
        depth, has_gap = 0, False
        for token in _TOKEN.finditer(text, start):
            depth += {"{": 1, "}": -1}.get(token[0], 0)
            has_gap |= token["gap"] is not None
            if depth == 0:
                end = token.end()
                break
        else:
            return
        if not has_gap:
            yield text[start:end]
