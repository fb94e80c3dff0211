"""Infer the types of a rule's fields from the user's records."""

import keyword
import re
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date, datetime, time
from functools import reduce
from operator import or_
from types import NoneType
from typing import Any, Literal, NamedTuple

from selfverify.errors import InputError
from selfverify.records import chat, spellings
from selfverify.records.columns import PROMPT_NAMES, column_for
from selfverify.records.reader import chat_in_cell
from selfverify.records.spellings import DateOrder, DecimalMark, folded
from selfverify.records.types import BUILT_IN_NAMES, record_type
from selfverify.records.values import BadValue, is_blank, nested_value

DEPTH = 20
# A text field is one of a few choices if it has at most this many short values, each seen this often on average.
CHOICES, CHOICE_LENGTH, CHOICE_REPEATS = 6, 30, 3
ODD_SHARE = 0.2  # up to this share of a field's values, those of another type look like mistakes
_ABOUT_LETTER_CASE = re.compile(r"(letter|upper|lower|same|ignor\w+|any)[- ]?case|case[- ](in)?sensitiv|capital", re.I)
_ABOUT_VERSIONS = re.compile(r"version|release|section|chapter|clause", re.IGNORECASE)


class ExampleRow(NamedTuple):
    where: str
    data: dict[str, Any]
    cells: bool = False


class Seen(NamedTuple):
    where: str
    value: Any


class Inferred(NamedTuple):
    fields: dict[str, Any]
    returns: Any
    date_order: DateOrder | None
    remarks: list[str]  # on values that look like mistakes


def infer(
    rows: Sequence[ExampleRow], columns: Sequence[str], label: str, paragraph: str, reply: str | None = None
) -> Inferred:
    """`reply` is the field that holds the text under test, if that is known."""
    inference = _Inference(paragraph, _decimal_mark(rows, columns, reply), keeps_spelling=len(columns) == 1)
    fields: dict[str, Any] = {}
    for column in columns:
        name = parameter_name(column)
        if name in fields:
            raise InputError(f'The column "{column}" needs a name of its own. Rename it, or leave it out: --ignore.')
        seen = [Seen(row.where, _cell(row, column)) for row in rows]
        if _is_plain_text(name, seen, is_reply=name == reply):
            fields[name] = str | None if any(item.value is None for item in seen) else str
        else:
            fields[name] = inference.of_cells(name, seen) if rows[0].cells else inference.of_values(name, seen)
    labels = [Seen(row.where, _cell(row, label)) for row in rows if not is_blank(_cell(row, label))]
    for row in rows:
        if row.cells and is_blank(_cell(row, label)) and any(is_blank(_cell(row, column)) for column in columns):
            inference.remarks.append(f"{row.where} has no label and an empty cell. If it is no record, delete it.")
            break
    date_order = spellings.evident_order_of(inference.written_dates)
    return Inferred(fields, _result_type(labels, label), date_order, inference.remarks)


def _decimal_mark(rows: Sequence[ExampleRow], columns: Sequence[str], reply: str | None) -> DecimalMark | None:
    """What a table's columns of numbers show together."""
    numbers: list[str] = []
    for column in columns:
        texts = [cell for row in rows if row.cells and not is_blank(cell := _cell(row, column))]
        if parameter_name(column) != reply and all(map(_is_number, texts)):
            numbers += texts
    return spellings.evident_mark(numbers)


def _is_plain_text(name: str, seen: list[Seen], *, is_reply: bool) -> bool:
    """A reply stays text, whatever it spells. It, and a prompt, may be given as messages."""
    values = [chat_in_cell(item.value) for item in seen if item.value is not None]
    chats = [chat.messages(value) for value in values if not isinstance(value, str)]
    if is_reply:
        return all(chats)
    are_requests = all(messages and chat.only_request(messages) is not None for messages in chats)
    return folded(name) in PROMPT_NAMES and bool(chats) and are_requests


def parameter_name(column: str) -> str:
    name = re.sub(r"\W+", "_", column).strip("_")
    if not name.isidentifier():
        raise InputError(f'The column "{column}" must start with a letter. Rename it, or leave it out: --ignore.')
    return f"{name}_" if keyword.iskeyword(name) else name


def _cell(row: ExampleRow, column: str) -> Any:
    try:
        return row.data.get(column_for(column, row.data) or column)
    except BadValue as error:
        raise InputError(f"{row.where}: {error.described}.") from None


def _result_type(labels: list[Seen], column: str) -> Any:
    """What most labels are. One that is something else is refused later, with its line."""
    texts = [str(item.value) for item in labels]
    if all(spellings.truth(text) is not None or spellings.does_not_apply(text) for text in texts):
        return bool
    mark = spellings.evident_mark(texts)
    numbers = [_number(item, column, mark) for item in labels]
    truths = sum(spellings.truth(text) is not None for text in texts)
    known = [number for number in numbers if number is not None]
    if 2 * len(known) > len(labels) and not set(known) <= {0, 1}:
        return int | float if all(isinstance(number, int) for number in known) else float
    if 2 * truths >= len(labels):
        return bool
    if all(isinstance(item.value, str) for item in labels):
        return Literal[tuple(sorted(set(texts)))] if _are_choices(texts) else str
    raise InputError(f"{labels[0].where}: {column}: a label is true or false, a number or a word.")


def _number(item: Seen, name: str, mark: DecimalMark | None) -> int | float | None:
    try:
        return None if spellings.is_code(str(item.value)) else spellings.number(str(item.value), mark)
    except ValueError as error:
        raise InputError(f"{item.where}: {name}: {error}.") from None


def _is_number(text: str) -> bool:
    return not spellings.is_code(text) and _all_spell(spellings.number, [text])


def _are_choices(texts: list[str]) -> bool:
    distinct = set(texts)
    is_short = all(0 < len(text) <= CHOICE_LENGTH and text.isprintable() and text == text.strip() for text in distinct)
    are_few = 2 <= len(distinct) <= CHOICES and len(texts) >= CHOICE_REPEATS * len(distinct)
    return is_short and are_few


class _Inference:
    def __init__(self, paragraph: str, mark: DecimalMark | None, *, keeps_spelling: bool) -> None:
        self._mark = mark
        self._paragraph = paragraph
        self._keeps_spelling = keeps_spelling  # a rule's only field is what it tests
        # Choices are read in any letter case, and a cell's JSON as its value, unless the rule is about just that.
        self._keeps_case = bool(_ABOUT_LETTER_CASE.search(paragraph))
        self._keeps_json = "json" in paragraph.casefold()
        self._record_names = set(BUILT_IN_NAMES)
        self.written_dates: list[str] = []
        self.remarks: list[str] = []

    def of_cells(self, name: str, cells: list[Seen]) -> Any:
        """The first type that every filled cell spells."""
        filled = [cell for cell in cells if not is_blank(cell.value)]
        if not filled:
            return str | None
        filled = [cell for cell in filled if cell.value.strip().casefold() not in spellings.NOTHING] or filled
        kind = self._spelt_by_all(name, filled)
        if kind is None:
            texts = [cell for cell in cells if cell.value]
            kind = self._of_texts(name, texts if self._is_about_spelling(texts) else _spelt_alike(texts))
            return kind if kind is str or len(texts) == len(cells) else kind | None
        return kind | None if len(filled) < len(cells) else kind

    def _spelt_by_all(self, name: str, cells: list[Seen]) -> Any:
        texts = [cell.value.strip() for cell in cells]
        words = {text.casefold() for text in texts}
        are_truths = all(spellings.truth(word) is not None for word in words) and not all(map(_is_number, words))
        if are_truths and (words <= {"true", "false"} or len(words) > 2) and not self._is_about_spelling(cells):
            return bool
        if all(map(_is_number, texts)):
            if self._are_versions(name, texts):
                self.remarks.append(f"{name} is read as text, since as numbers 1.10 and 1.1 would be the same.")
                return str
            mark = spellings.evident_mark(texts) or self._mark
            return self.of_values(name, [Seen(cell.where, _number(cell, name, mark)) for cell in cells])
        if all(map(str.isdigit, texts)):  # codes, some with a leading zero
            return None
        if _all_spell(spellings.moment, texts):
            return self._of_moments(name, cells)
        if not self._keeps_json and _all_spell(nested_value, texts):
            return self.of_values(name, [Seen(cell.where, nested_value(cell.value)) for cell in cells])
        self._remark_on_odd(name, cells, _is_number, "number")
        return None

    def _are_versions(self, name: str, texts: list[str]) -> bool:
        """Amounts are written with one count of decimals, or with no needless zero. 1.9 beside 1.10 is neither."""
        if not all(re.fullmatch(r"\d+(\.\d+)?", text) for text in texts):
            return False
        minors = [text.partition(".")[2] for text in texts if "." in text]
        widths = set(map(len, minors))
        if minors and (_ABOUT_VERSIONS.search(name) or ("version" in self._paragraph.casefold() and 1 in widths)):
            return True
        loses_a_zero = any(re.fullmatch(r"[1-9]\d*0", minor) for minor in minors)
        return loses_a_zero and 1 in widths and not any(re.fullmatch(r"0\d+", minor) for minor in minors)

    def _is_about_spelling(self, seen: list[Seen]) -> bool:
        """Whether the rule asks for one of these values exactly, so that none may be tidied."""
        said = " ".join(re.findall(r"(?:exactly|precisely|verbatim)((?:\W+\w+){1,5})", self._paragraph.casefold()))
        words = {word for word in re.findall(r"\w+", said) if not word.isdigit()}
        return self._keeps_spelling or any(item.value.strip().casefold() in words for item in seen)

    def _of_moments(self, name: str, cells: list[Seen]) -> Any:
        """A date such as 25/04/2024 settles the order of day and month for the whole table."""
        self.written_dates += [cell.value for cell in cells]
        has_times = any(":" in cell.value or spellings.ISO_TIME.match(cell.value.strip()) for cell in cells)
        moments = [spellings.moment(cell.value, spellings.evident_order(cell.value) or "day first") for cell in cells]
        return datetime if has_times and any(moment and moment.time() != time() for moment in moments) else date

    def of_values(self, name: str, seen: list[Seen], depth: int = 0) -> Any:
        if not seen or depth > DEPTH or all(item.value is None for item in seen):
            return Any
        groups: dict[type, list[Seen]] = {}
        for item in seen:
            groups.setdefault(float if type(item.value) is int else type(item.value), []).append(item)
        empty = [NoneType] if groups.pop(NoneType, None) else []
        if len(groups) > 1 and len(rarest := min(groups.values(), key=len)) <= ODD_SHARE * len(seen):
            self.remarks.append(f"{name} has values of more than one type: {_holds(rarest[0])}.")
        kinds = [self._of_alike(name, kind, items, depth) for kind, items in groups.items()]
        return reduce(or_, kinds + empty)

    def _of_alike(self, name: str, kind: type, seen: list[Seen], depth: int) -> Any:
        if kind is float:
            return int if all(type(item.value) is int for item in seen) else float
        if kind is str:
            return self._of_texts(name, seen)
        if kind is list:
            items = [Seen(item.where, value) for item in seen for value in item.value]
            return list[self.of_values(singular(name), items, depth + 1)]  # type: ignore[misc]
        if kind not in (dict, bool):
            raise InputError(f"{seen[0].where}: {name} holds {kind.__name__}, which no rule takes. Use --ignore.")
        return self._of_objects(name, seen, depth) if kind is dict else kind

    def _of_texts(self, name: str, seen: list[Seen]) -> Any:
        texts = [item.value for item in seen]
        if all(map(spellings.iso_moment, texts)):
            return date if all(map(spellings.ISO_DATE.fullmatch, texts)) else datetime
        self._remark_on_odd(name, seen, lambda text: spellings.iso_moment(text) is not None, "date")
        distinct = sorted(set(texts))
        words = {text.casefold() for text in distinct}
        if self._is_about_spelling(seen) or len(words) < len(distinct):
            return str
        if words == {"yes", "no"}:  # as choices, they are also read from TRUE, Y or 1
            return Literal[tuple(distinct)]
        return str if self._keeps_case or not _are_choices(texts) else Literal[tuple(distinct)]

    def _of_objects(self, name: str, seen: list[Seen], depth: int) -> Any:
        """A record if some key is in most of the objects, and otherwise a map with any keys."""
        seen = _keyed_alike(seen)
        counts = Counter(key for item in seen for key in item.value)
        usual = [key for key, count in counts.items() if 4 * count >= 3 * len(seen)]
        are_turns = "role" in counts and chat.messages([item.value for item in seen])  # some of which have no role
        if not (usual or are_turns) or any(key.endswith("?") for key in counts):
            values = [Seen(item.where, value) for item in seen for value in item.value.values()]
            return dict[str, self.of_values(singular(name), values, depth + 1)]  # type: ignore[misc]
        fields = {
            key: self.of_values(
                key, [Seen(item.where, item.value[key]) for item in seen if key in item.value], depth + 1
            )
            for key in counts
        }
        if are_turns and fields["role"] is str and not re.search(r"\broles?\b", self._paragraph, re.IGNORECASE):
            roles = {item.value["role"] for item in seen if "role" in item.value}
            fields["role"] = Literal[tuple(sorted(roles))]  # so that a later "Assistant" or "model" is read as ours
        optional = frozenset(key for key, count in counts.items() if count < len(seen))
        return record_type(self._record_name(name), fields, optional)

    def _record_name(self, field: str) -> str:
        name = "".join(word.capitalize() for word in re.findall(r"[^\W\d_]+", field))
        name = name if name.isidentifier() and not keyword.iskeyword(name) else "Record"
        while name in self._record_names:
            name += "Record"
        self._record_names.add(name)
        return name

    def _remark_on_odd(self, name: str, seen: list[Seen], fits: Callable[[str], bool], what: str) -> None:
        odd = [item for item in seen if not fits(item.value)]
        if 0 < len(odd) <= ODD_SHARE * len(seen):
            self.remarks.append(f"{name} is read as text, because one value is no {what}: {_holds(odd[0])}.")


def _spelt_alike(cells: list[Seen]) -> list[Seen]:
    """People type one choice in several ways. Each cell gets the commonest spelling of its own."""
    usual: dict[str, str] = {}
    for text, _ in Counter(cell.value.strip() for cell in cells).most_common():
        usual.setdefault(text.casefold(), text)
    return [Seen(cell.where, usual[cell.value.strip().casefold()]) for cell in cells]


def _keyed_alike(objects: list[Seen]) -> list[Seen]:
    """`holdReason` is the key `hold_reason` of the other objects, unless an object has both."""
    usual: dict[str, str] = {}
    for key, _ in Counter(key for item in objects for key in item.value).most_common():
        usual.setdefault(folded(key), key)
    renamed = [Seen(where, {usual[folded(key)]: item for key, item in value.items()}) for where, value in objects]
    loses_keys = any(len(new.value) < len(old.value) for new, old in zip(renamed, objects, strict=True))
    return objects if loses_keys else renamed


def _all_spell(read: Callable[[str], Any], texts: list[str]) -> bool:
    for text in texts:
        try:
            if read(text) is None:
                return False
        except ValueError:
            continue  # it is one, and what is wrong with it is said when the record is read
    return True


def _holds(item: Seen) -> str:
    return f"{item.where} holds {item.value!r:.40}"


def singular(name: str) -> str:
    return re.sub(r"(?<=[^s])s$", "", re.sub(r"ies$", "y", name))
