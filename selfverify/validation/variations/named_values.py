"""What a rule's English names: numbers, lengths of time and examples."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from selfverify.language.amounts.numbers import SMALL, TENS

T = TypeVar("T")

_NUMBER_WORDS = SMALL | TENS | {"first": 1, "second": 2, "third": 3, "once": 1, "twice": 2, "hundred": 100}
_NUMBER = re.compile(
    rf"(?<![\w.])(\d{{1,12}}(?:,\d{{3}}){{0,3}}(?:\.\d{{1,6}})?)|\b({'|'.join(_NUMBER_WORDS)})\b", re.IGNORECASE
)
_UNIT = re.compile(r"\b(minute|hour|day|night|week|month|year)s?\b", re.IGNORECASE)
_QUOTED = re.compile(r"\"([^\"\n]{1,80})\"|“([^”\n]{1,80})”|`([^`\n]{1,80})`|(?<!\w)'([^'\n]{1,40})'(?!\w)")
_PLAIN_WORD = re.compile(r"[^\W\d]+(?:['’-][^\W\d]+)*|")
_INTRODUCED = re.compile(r"\b(?:such as|as in|for example|e\.g\.|like),? ([^\s\"“`,]+(?: [^\s,.;]+){0,3}[\])>}*])")
_MOST = 12  # of each sort: a long paragraph must not multiply the inputs without end


@dataclass(frozen=True)
class NamedValues:
    numbers: tuple[int | float, ...]
    units: tuple[str, ...]  # of time, in the singular
    examples: tuple[str, ...]  # quoted words, and tokens such as 10:30 or [name] that can only be examples
    clock_times: tuple[tuple[int, int], ...]
    counts_text: bool  # its numbers may be lengths of a text


@lru_cache(maxsize=64)
def named_values(prose: str) -> NamedValues:
    numbers = [_value(digits) if digits else _NUMBER_WORDS[word.lower()] for digits, word in _NUMBER.findall(prose)]
    if re.search(rf"\ban? (?:\w+ )?{_UNIT.pattern}", prose, re.IGNORECASE):
        numbers.append(1)
    units = [unit.lower().replace("night", "day") for unit in _UNIT.findall(prose)]
    units += ["year"] * bool(re.search(r"\b(?:anniversary|birthday|aged?)\b", prose, re.IGNORECASE))
    tokens = (token.rstrip(".,;:") for token in _QUOTED.sub(" ", prose).split())
    examples = [
        *("".join(groups) for groups in _QUOTED.findall(prose)),
        *_INTRODUCED.findall(prose),
        *(token for token in map(_without_aside, tokens) if not _PLAIN_WORD.fullmatch(token) and not token.isdigit()),
    ]
    times = [(int(hour), int(minute)) for hour, minute in re.findall(r"\b([01]?\d|2[0-3]):([0-5]\d)\b", prose)]
    for hour, half in re.findall(r"(?<![\d:])(1[0-2]|[1-9]) ?([ap])\.?m\b", prose.lower()):
        times.append((int(hour) % 12 + 12 * (half == "p"), 0))
    counts_text = bool(re.search(r"\b(?:word|character|letter|digit)s\b|\blong|length", prose, re.IGNORECASE))
    return NamedValues(_distinct(numbers), _distinct(units), _distinct(examples), _distinct(times), counts_text)


def _distinct(found: list[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(found))[:_MOST]


def _value(digits: str) -> int | float:
    plain = digits.replace(",", "")
    return float(plain) if "." in plain else int(plain)


def _without_aside(token: str) -> str:
    """A bracket that opens or closes an aside is no part of an example."""
    return token if token.count("(") == token.count(")") else token.strip("()").rstrip(".,;:")
