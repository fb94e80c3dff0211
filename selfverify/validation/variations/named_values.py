"""What a rule's English names: numbers, lengths of time and examples."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from selfverify.language.amounts.numbers import SMALL, TENS
from selfverify.language.text.sentences import sentences, unwrapped
from selfverify.validation.variations.change import Topic

T = TypeVar("T")

_NUMBER_WORDS = SMALL | TENS | {"first": 1, "second": 2, "third": 3, "once": 1, "twice": 2, "hundred": 100}
_NUMBER = re.compile(
    rf"(?<![\w.])(\d{{1,12}}(?:,\d{{3}}){{0,3}}(?:\.\d{{1,6}})?)|\b({'|'.join(_NUMBER_WORDS)})\b", re.IGNORECASE
)
_UNIT = re.compile(r"\b(minute|hour|day|night|week|month|year)s?\b", re.IGNORECASE)
_QUOTED = re.compile(r"\"([^\"\n]{1,80})\"|“([^”\n]{1,80})”|`([^`\n]{1,80})`|(?<!\w)'([^'\n]{1,40})'(?!\w)")
_PLAIN_WORD = re.compile(r"[^\W\d]+(?:['’-][^\W\d]+)*|")
_INTRODUCED = re.compile(r"\b(?:such as|as in|for example|e\.g\.|like),? ([^\s\"“`,]+(?: [^\s,.;]+){0,3}[\])>}*])")
_SMALL_WORDS = re.findall(r"\w+", "a all an and any each every its no nor or other same that the their this")
_MOST = 12  # of each sort: a long paragraph must not multiply the inputs without end

# The words by which a rule speaks of a topic.
_SPOKEN_OF = {
    Topic.CASE: r"\bcase|capital|upper|lower",
    Topic.WHITESPACE: r"space|indent|blank|\btabs?\b",
    Topic.LINES: r"\blines?\b|paragraph",
    Topic.PUNCTUATION: r"punctuat|symbol|comma|bracket|asterisk",
    Topic.QUOTES: r"quot",
    Topic.SPELLING: r"whole word|hyphen|apostroph|inside|part of|letters\b",
    Topic.NUMERALS: r"digit|number|decimal|negative",
    Topic.ORDER: r"\bin (?:\w+ )?order|sorted|sequence",
    Topic.REPEAT: r"repeat|duplicat|distinct|different|unique|twice|once",
    Topic.FENCE: r"fence|markdown|code block",
    Topic.KEYS: r"json|\bkeys?\b",
}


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


def named_choices(prose: str, field: str, known: Collection[str], literals: Collection[str]) -> list[str]:
    """Values that the English may name for a field of few choices, spelt like the `known` ones, and not among them.

    They are among the code's `literals`, or stand in the English as a known one does: in quotation marks, in the same
    list, or before the field's name.
    """
    word, noun = r"[^\W\d][\w-]*", re.escape(field.rpartition("_")[2])
    quotations = [example for example in named_values(prose).examples if re.fullmatch(r"\w[\w -]{0,19}", example)]
    lists = re.findall(rf"(?:(?:{word}, )+{word},?|{word})(?: (?:and|or|nor) |/)(?:the )?{word}", prose)
    peers = [
        quotations,
        re.findall(rf"(?i)({word}) {noun}(?:e?s)?\b", prose),
        *(re.findall(word, each) for each in lists),
    ]
    folded = {choice.lower() for choice in known}
    found = [
        choice for group in peers if group is quotations or folded & set(map(str.lower, group)) for choice in group
    ]
    found = [choice for choice in found if choice.lower() not in folded]
    found = [choice for choice in found if choice.lower() not in _SMALL_WORDS]
    for spelling in (str.lower, str.upper, str.title):
        if all(choice == spelling(choice) for choice in known):
            found = list(map(spelling, found))
            break
    in_english = [text for text in literals if re.search(rf"(?i)\b{re.escape(text.replace('_', ' '))}", prose)]
    return [choice for choice in _distinct([*in_english, *found]) if choice not in known]


def sentence_on(subject: Topic | str, prose: str) -> str | None:
    """The first sentence that speaks of a topic, or that holds a text."""
    pattern = _SPOKEN_OF[subject] if isinstance(subject, Topic) else re.escape(subject)
    return next((text for text in _sentences(prose) if re.search(pattern, text, re.IGNORECASE)), None)


@lru_cache(maxsize=64)
def _sentences(prose: str) -> tuple[str, ...]:
    return tuple(sentences(unwrapped(prose)))


def _distinct(found: list[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(found))[:_MOST]


def _value(digits: str) -> int | float:
    plain = digits.replace(",", "")
    return float(plain) if "." in plain else int(plain)


def _without_aside(token: str) -> str:
    """A bracket that opens or closes an aside is no part of an example."""
    return token if token.count("(") == token.count(")") else token.strip("()").rstrip(".,;:")
