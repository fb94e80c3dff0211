"""Where the answer stands in a reply, and where the gold stands in a record."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from selfverify._internal.base import json_text
from selfverify.records import chat
from selfverify.records.columns import PROMPT_NAMES
from selfverify.records.spellings import folded
from selfverify.review.probe.trials import Record

NUMBER = re.compile(r"(?:(?<![\w)])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?")
BLOCK = re.compile(r"<([A-Za-z_][\w-]*)>(.*?)</\1>", re.DOTALL)
THINKING_TAGS = ("think", "thinking", "reasoning", "thought", "scratchpad")
_FENCED = re.compile(r"(```\w*\n)(.*?)(\n?```)", re.DOTALL)
_MARKER = re.compile(r"(?im)(?:\b(?:final |the )?(?:answer|result|verdict|label|rating)\**(?: is:?|:)\**|^#{4}) *")
_GOLD_NAME = re.compile(
    r"^(?!model|pred|given|student|user|generated).*"
    r"(gold|truth|answer|alias|target|solution(?!str)|reference|expected.|correct|label|accepted)|^(gt|ref|key)$"
)


class Slot(NamedTuple):
    """A reply, cut around its answer. The form is what the answer stands in, such as `\\boxed{` and `}`."""

    head: str
    opening: str
    answer: str
    closing: str
    tail: str

    def holding(self, answer: str) -> str:
        return self.head + self.form(answer) + self.tail

    def form(self, answer: str) -> str:
        return self.opening + answer + self.closing

    @property
    def is_enclosed(self) -> bool:
        return bool(re.search(r"[}>`\]]", self.closing))


def slot_in(reply: str, golds: list[str]) -> Slot:
    """The last box, tag or fence; or else the gold, what follows a marker, or the whole reply."""
    enclosed = sorted(_enclosed(reply), key=lambda slot: len(slot.head + slot.opening))
    if enclosed:
        return enclosed[-1]
    markers = list(_MARKER.finditer(reply))
    places = [found for gold in golds for found in _places(gold, reply)]
    if places:
        start, end = max(places, key=lambda place: (place[1], -place[0]))
    elif markers and (rest := re.match(r"[^\n]*[^\s.]", reply[markers[-1].end() :])):
        start, end = markers[-1].end(), markers[-1].end() + rest.end()
    else:
        start, end = len(reply) - len(reply.lstrip()), max(len(reply.rstrip()), len(reply) - len(reply.lstrip()))
    opens = next((marker.start() for marker in markers if 0 <= start - marker.end() <= 2), start)
    return Slot(reply[:opens], reply[opens:start], reply[start:end], "", reply[end:])


def _enclosed(reply: str) -> Iterator[Slot]:
    spans = [found.span() + found.span(2) for found in BLOCK.finditer(reply) if found[1].lower() not in THINKING_TAGS]
    spans += [found.span() + found.span(2) for found in _FENCED.finditer(reply)]
    for box in re.finditer(r"\\boxed\{", reply):
        depth = 1
        for brace in re.finditer(r"\\.|[{}]", reply[box.end() :]):
            depth += {"{": 1, "}": -1}.get(brace[0], 0)
            if depth == 0:
                spans.append((box.start(), box.end() + brace.end(), box.end(), box.end() + brace.start()))
                break
    reasoning_ends = reply.rfind("</think>")
    for opens, closes, start, end in spans:
        inside = reply[start:end]
        start += len(inside) - len(inside.lstrip())
        end = start + len(inside.strip())
        if opens > reasoning_ends:
            yield Slot(reply[:opens], reply[opens:start], reply[start:end], reply[end:closes], reply[closes:])


def _places(gold: str, reply: str) -> list[tuple[int, int]]:
    if (value := number_in(gold)) is not None:
        return [found.span() for found in NUMBER.finditer(reply) if number_in(found[0]) == value]
    spelt = rf"(?<!\w){re.escape(gold)}(?!\w)"
    found = list(re.finditer(spelt, reply)) or list(re.finditer(spelt, reply, re.IGNORECASE))
    return [each.span() for each in found if gold]


def number_in(text: str) -> Decimal | None:
    """The value of a text that is one number."""
    bare = text.strip().removeprefix("$")
    return Decimal(bare.replace(",", "")) if NUMBER.fullmatch(bare) and len(bare) < 25 else None


def alike(one: str, other: str) -> bool:
    """Whether a lenient reader might take them for the same answer."""
    if number_in(one) is not None and number_in(other) is not None:
        return number_in(one) == number_in(other)
    return re.sub(r"\s", "", one.casefold()) == re.sub(r"\s", "", other.casefold())


def is_gold_name(name: str) -> bool:
    return bool(_GOLD_NAME.search(folded(name)))


def prompt_of(record: Record) -> str:
    for name in PROMPT_NAMES:
        for key, value in record.items():
            if folded(key) == name and isinstance(value, str):
                return value
            if folded(key) == name and (messages := chat.messages(value)):
                return str(messages[-1].get("content") or "")
    return ""


def _each(value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [
        re.sub(r"^\$([^$]+)\$$", r"\1", str(each).strip()) for each in values if isinstance(each, str | int | float)
    ]


def _worked_out(value: Any) -> list[str]:
    """The end of a worked solution."""
    slot = slot_in(value, []) if isinstance(value, str) else None
    return [slot.answer] if slot and slot.opening else []


def _as_a_word(value: Any) -> list[str]:
    return ["yes" if value else "no"] if isinstance(value, bool) else []


def _as_a_letter(value: Any) -> list[str]:
    return ["ABCDEFGHIJ"[value]] if type(value) is int and 0 <= value < 10 else []


def _joined(separator: str) -> Callable[[Any], list[str]]:
    def join(value: Any) -> list[str]:
        if isinstance(value, list) and value and all(isinstance(row, list) for row in value):
            return ["\n".join(separator.join(_each(row)) for row in value)]
        return [separator.join(_each(value))] if isinstance(value, list) and _each(value) else []

    return join


def _as_json(value: Any) -> list[str]:
    return [json_text(value)] if isinstance(value, list | dict) else []


GoldReading = Callable[[Any], list[str]]
"""The right answers that a field's value stands for."""

GOLD_READINGS: tuple[GoldReading, ...] = (
    _worked_out,
    _each,
    _as_a_word,
    _as_a_letter,
    *map(_joined, (", ", " ", "\n")),
    _as_json,
)
