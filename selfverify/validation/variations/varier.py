"""Walk a record and change one thing at a time, in the ways that suit each value."""

import functools
import re
from collections.abc import Collection, Iterable, Iterator
from datetime import date, datetime
from typing import Any, Literal, NamedTuple, get_args, get_origin

from selfverify.records.reader import Arguments
from selfverify.records.types import choices, conforms, fields_of
from selfverify.specs import Rule
from selfverify.validation.variations import moments, texts
from selfverify.validation.variations.change import (
    Change,
    Path,
    Topic,
    column,
    field_name,
    is_number,
    name_of,
    quoted,
    replaced,
    spread,
    value_at,
    walk,
)
from selfverify.validation.variations.habits import Habits, moments_of
from selfverify.validation.variations.json_text import find_json, json_changes
from selfverify.validation.variations.named_values import named_choices, named_values, sentence_on

_PLACES = 60  # values changed in one record
_OTHERS = 6  # other values that one is set beside, or borrows from
_LONGEST_LIST = 50
_LARGEST_COUNT = 20
_ITSELF = "its value"
_ANYWHERE = (
    "at zero",
    "just above zero",
    f"at {_ITSELF}",
    "rounded down",
    "on a Saturday",
    "on a Sunday",
)  # true of too many values to be notable
_PIECE = 400  # characters of another field that are put into a text

_Record = dict[str, Any]


class Variation(NamedTuple):
    arguments: Arguments
    change: str  # for a person: "requested 30 days after delivered"
    topic: Topic
    kind: str  # the same for like changes at other places and of other records
    path: Path  # of the value that changed
    at: int | str | None = None  # where in it, for a text or a list


def neighbours(value: Any) -> list[Any]:
    """The value and those just beside it, where boundaries lie: the changes that need no record around it."""
    changes: Iterable[Change] = ()
    if is_number(value):
        step = _step(isinstance(value, float))
        return [round(target, 6) for target, _ in _beside(value, step)]
    if isinstance(value, str):
        changes = texts.any_text_changes(value)
    elif moment := moments.as_moment(value):
        changes = moments.moment_changes(value, moment, ())
    elif isinstance(value, list):
        changes = _rearrangements(value)
    return [value, *(change.value for change in changes)]


class Varier:
    """Reads the rule's English and records once, for the variations of many records.

    Only `fields` are changed, or else any. `literals` are texts in the code, which may be choices that no record has.
    `natural` variations are those worth a person's time: a code keeps its form, and a gold answer its spelling.
    """

    def __init__(
        self,
        rule: Rule,
        fields: Collection[str] | None = None,
        literals: Collection[str] = (),
        *,
        natural: bool = False,
    ) -> None:
        self._rule, self._named, self._habits = rule, named_values(rule.prose), Habits(rule)
        self._fixed = set() if fields is None else rule.parameters.keys() - fields
        self._literals, self._natural = literals, natural
        self._spares_accents = natural and not re.search(r"(?i)accent|ascii|unicode|alphabet", rule.prose)
        self._kinds, self.new_choices = functools.cache(self._kinds_of), functools.cache(self._new_choices)

    def of(self, arguments: Arguments) -> Iterator[Variation]:
        """Each differs from `arguments` in one respect and conforms to the rule's types. The order never changes."""
        record = dict(zip(self._rule.parameters, arguments, strict=True))
        was_usual, seen = self._habits.allows_dates(record), {repr(arguments)}
        for path, changed, change in self._changed_records(record):
            if any(changed[name] is not record[name] for name in self._fixed):
                continue
            if not self._conforms(path, value_at(changed, path)) or (self._spares_accents and "accent" in change.kind):
                continue
            is_moved = change.topic in (Topic.BOUNDARY, Topic.CALENDAR)
            if was_usual and is_moved and not self._habits.allows_dates(changed):
                continue
            if (key := repr(new := tuple(changed.values()))) not in seen:
                seen.add(key)
                phrase = f"{name_of(path)} {change.phrase}".strip()
                yield Variation(new, phrase, change.topic, change.kind, path, change.at)

    def landmark(self, arguments: Arguments, path: Path) -> Change | None:
        """What is special about a number, date or time as it stands, such as "30 days after delivered"."""
        record = dict(zip(self._rule.parameters, arguments, strict=True))
        value = value_at(record, path)
        others = [(other, item) for other, item in spread(list(walk(record)), _PLACES) if other != path]
        found = (change for change in self._changes(path, value, others) if change.value == value)
        return next((c for c in found if c.topic in (Topic.BOUNDARY, Topic.CALENDAR) and c.kind not in _ANYWHERE), None)

    def _changed_records(self, record: _Record) -> Iterator[tuple[Path, _Record, Change]]:
        places = spread(list(walk(record)), _PLACES)
        for path, value in places:
            if path[0] in self._fixed:
                continue
            others = [(other, item) for other, item in places if other != path]
            for change in self._changes(path, value, others):
                yield path, replaced(record, path, change.value), change
            if isinstance(value, str) and not self._listed(path):
                yield from self._changed_in_both(record, path, value, others)
            elif is_number(value):
                yield from self._renumbered(record, path, value, others)
        yield from self._moved_together(record)

    def _changes(self, path: Path, value: Any, others: list[tuple[Path, Any]]) -> Iterator[Change]:
        yield Change(None, Topic.EMPTY, "left blank", "left blank")
        listed = self._listed(path)
        yield from (_set_to(choice, Topic.CHOICE) for choice in listed)
        yield from (_set_to(choice, Topic.NEW_CHOICE) for choice in self.new_choices(column(path)))
        if listed:
            return
        if isinstance(value, bool):
            yield _set_to(not value, Topic.CHOICE)
        elif is_number(value) and abs(value) < 1e300:
            yield from self._number_changes(path, value, others)
        elif moment := moments.as_moment(value):
            yield from self._moment_changes(value, moment, others)
        elif isinstance(value, str):
            yield from self._text_changes(path, value, others)
        elif isinstance(value, list):
            yield from self._list_changes(path, value)
        elif isinstance(value, dict):
            for key in spread(list(value), _OTHERS):
                rest = {other: item for other, item in value.items() if other != key}
                yield Change(rest, Topic.EMPTY, f"without {key}", f"without {quoted(str(key))}")
        if not isinstance(value, list | dict) and not moments.as_moment(value):
            topic = Topic.CHOICE if self._habits.is_choice(path) else Topic.CONTENT
            yield from (
                _set_to(seen, topic) for seen in spread(self._habits.seen(path), _OTHERS) if len(str(seen)) < 80
            )

    def _kinds_of(self, path: Path) -> list[Any]:
        """The types that a value there may have. There are none inside a value of any type."""
        kinds = [self._rule.parameters[str(path[0])]]
        for step in path[1:]:
            kinds = [inner for kind in kinds for choice in choices(kind) for inner in _inside(choice, step)]
        return kinds

    def _conforms(self, path: Path, value: Any) -> bool:
        kinds = self._kinds(path)
        return not kinds or any(conforms(value, kind) for kind in kinds) or value in self.new_choices(column(path))

    def _listed(self, path: Path) -> list[Any]:
        """The choices of a Literal."""
        kinds = (one for kind in self._kinds(path) for one in choices(kind))
        return [item for one in kinds if get_origin(one) is Literal for item in get_args(one)]

    def _new_choices(self, path: Path) -> list[str]:
        """Those that the English names and no record has. A declared Literal has no others."""
        listed = self._listed(path)
        if not (self._rule.inferred if listed else self._habits.is_choice(path)):
            return []
        known = [choice for choice in [*listed, *self._habits.seen(path)] if isinstance(choice, str)]
        if not known or "assistant" in known or any(map(moments.as_moment, known)):  # a role is not the rule's to name
            return []
        named = named_choices(self._rule.prose, field_name(path).rpartition(".")[2], known, self._literals)
        return [choice for choice in named if not self._habits.has(choice)]

    def _number_changes(self, path: Path, value: float, others: list[tuple[Path, Any]]) -> Iterator[Change]:
        is_float = any(isinstance(seen, float) for seen in [value, *self._habits.seen(path)])
        step = _step(is_float)
        marks = {str(number): number for number in self._named.numbers} | _measures(others)
        marks |= {"zero": 0}
        targets = [(mark + off, f"{side} {name}") for name, mark in marks.items() for off, side in _sides(step)]
        targets += [*_beside(value, step), (-value, "negated")]
        if is_float:
            targets += [(value + 0.5, "half higher"), (value // 1, "rounded down")]
        for target, kind in targets:
            if self._habits.allows_number(path, target) and (is_float or target == int(target)):
                number = round(float(target), 6) if is_float else int(target)
                yield Change(number, Topic.BOUNDARY, kind, f"set to {number}")

    def _moment_changes(self, value: Any, moment: datetime, others: list[tuple[Path, Any]]) -> Iterator[Change]:
        counts = [*self._named.numbers, *(item for _, item in others if type(item) is int)][: 2 * _OTHERS]
        units = self._named.units or moments.units_of(value)[:1]
        distances = [(int(count), unit) for count in counts if 0 < count < 1000 for unit in units]
        for other, item in spread([pair for pair in others if moments.as_moment(pair[1])], _OTHERS):
            if (there := moments.as_moment(item)) and isinstance(item, date) == isinstance(value, date):
                yield from moments.distance_changes(value, there, name_of(other), distances)
        yield from moments.moment_changes(value, moment, self._named.clock_times)

    def _text_changes(self, path: Path, text: str, others: list[tuple[Path, Any]]) -> Iterator[Change]:
        pieces = {
            item: field_name(other)
            for other, item in spread([pair for pair in others if isinstance(pair[1], str)], _OTHERS)
            if 0 < len(item) <= _PIECE and other[0] != path[0] and not self._listed(other)
        }
        counts = [*self._named.numbers, *(item for _, item in others if type(item) is int)]
        lengths = [int(count) for count in counts[:_OTHERS] if self._named.counts_text]
        is_given = self._rule.reply != path[0] and (self._rule.reply is not None or self._habits.is_choice(path))
        if self._natural and is_given:  # by the data set, which spells it right unless the rule expects otherwise
            spoken_of = [topic for topic in (Topic.CASE, Topic.WHITESPACE) if sentence_on(topic, self._rule.prose)]
            yield from (change for change in texts.any_text_changes(text) if change.topic in spoken_of)
            return
        yield from texts.any_text_changes(text)
        if self._habits.is_choice(path):
            return
        if found := find_json(text):
            yield from json_changes(found, pieces)
            if 2 * len(found.before + found.after) < len(text):  # changed as words, it would mostly stop being JSON
                yield from texts.framing_changes(text)
                return
        if found or self._habits.is_prose(path, text):
            yield from texts.prose_changes(text, [*pieces, *self._named.examples])
            yield from texts.length_changes(text, lengths)
            for piece, name in pieces.items():
                yield from texts.insertions(text, piece, name, Topic.CONTENT)
            for example in self._named.examples:
                yield from texts.insertions(text, example, quoted(example), Topic.NAMED)
            return
        for change in self._token_changes(text, pieces, lengths):
            if not self._natural or path[0] == self._rule.reply or self._habits.allows_token(path, change.value):
                yield change

    def _token_changes(self, text: str, pieces: dict[str, str], lengths: list[int]) -> Iterator[Change]:
        yield from texts.token_changes(text, lengths)
        for piece, name in (pieces | {example: quoted(example) for example in self._named.examples}).items():
            if len(piece.split()) == 1:
                topic = Topic.CONTENT if piece in pieces else Topic.NAMED
                yield Change(piece, topic, f"set to {name}", f"set to {quoted(piece)}")
                for how, new in (("ending in", text + piece), ("starting with", piece + text)):
                    yield Change(new, topic, f"{how} {name}", f"{how} {quoted(piece)}")
                yield Change(
                    text + piece.swapcase(), Topic.CASE, f"holding {name}", f"holding {quoted(piece)} re-cased"
                )

    def _list_changes(self, path: Path, items: list[Any]) -> Iterator[Change]:
        yield from _rearrangements(items)
        for at in spread(range(len(items)), _OTHERS):
            if isinstance(item := items[at], dict):
                flags = {key: value for key, value in item.items() if isinstance(value, bool)}
                for key, value in flags.items():
                    how = f"with a copy of item {at + 1} whose {key} is {str(not value).lower()}"
                    yield Change([*items, item | {key: not value}], Topic.MIXTURE, f"{flags} but for {key}", how, at)
        known = self._listed((*path, 0)) or self._habits.seen((*path, 0))
        fresh = [item for item in known if item not in items]
        for item in spread(fresh, _OTHERS):
            yield Change([*items, item], Topic.SIZE, "an item added", "with an item added at the end")
            yield Change([item, *items], Topic.SIZE, "an item added", "with an item added at the start")
        for count in self._named.numbers:
            for length in (int(count) - 1, int(count), int(count) + 1):
                if 0 < length <= min(_LONGEST_LIST, 2 * max(map(len, filter(None, self._lists(path))), default=1) + 2):
                    stretched = ((items + fresh) * length)[:length]
                    yield Change(stretched, Topic.BOUNDARY, f"{length} items", f"with {length} items")

    def _lists(self, path: Path) -> list[list[Any]]:
        return [value for value in self._habits.seen(path) if isinstance(value, list)]

    def _changed_in_both(
        self, record: _Record, path: Path, piece: str, others: list[tuple[Path, Any]]
    ) -> Iterator[tuple[Path, _Record, Change]]:
        """A field that a longer text quotes, such as a keyword, changed there too."""
        if self._habits.is_choice(path) or moments.as_moment(piece):
            return
        for other, text in others:
            if other[0] == path[0]:
                continue
            if isinstance(text, str) and len(text) > len(piece) and (pattern := texts.occurrences(text, piece)):
                for topic, how, new in _rewordings(piece.strip(), self._named.examples):
                    both = replaced(replaced(record, path, new), other, new.join(pattern.split(text)))
                    yield path, both, Change(None, topic, f"{how}, in both", f"{how}, there and in {name_of(other)}")

    def _renumbered(
        self, record: _Record, path: Path, number: float, others: list[tuple[Path, Any]]
    ) -> Iterator[tuple[Path, _Record, Change]]:
        """A number that a text states, changed there too. A small whole number is more likely a count."""
        if all(
            type(seen) is int and 0 <= seen <= _LARGEST_COUNT for seen in self._habits.seen(path) if seen is not None
        ):
            return
        for other, text in others:
            for written, value, new in texts.renumberings(text, number) if isinstance(text, str) else ():
                how = f"set to {value}, and written {written} in {name_of(other)}"
                yield (
                    path,
                    replaced(replaced(record, path, value), other, new),
                    Change(None, Topic.NUMERALS, how, how, written),
                )

    def _moved_together(self, record: _Record) -> Iterator[tuple[Path, _Record, Change]]:
        """The dates of one object, such as a booking's start and end, and then all the dates, keeping their gaps."""
        found = moments_of(record)[:_PLACES]
        values = dict(walk(record))

        def moved(group: list[tuple[Path, datetime]], start: datetime, end: datetime) -> _Record:
            changed = record
            for path, moment in group:
                there = moments.shifted(moment, int((end - start).total_seconds()), "second")
                changed = replaced(changed, path, moments.written_like(values[path], there))
            return changed

        for parent in spread(list(dict.fromkeys(path[:-1] for path, _ in found)), _OTHERS):
            group = [pair for pair in found if pair[0][:-1] == parent]
            for path, start in group if len(group) == 2 else ():
                for other, end in spread([pair for pair in found if pair not in group], _OTHERS):
                    how = f"at {name_of(other)}, with its period as long as before"
                    yield path, moved(group, start, end), Change(None, Topic.BOUNDARY, "a period moved", how)
        days = [pair for pair in found if isinstance(values[pair[0]], date)]
        for path, start in days[:_OTHERS] if len(days) > 1 else ():
            for how, edge in moments.calendar_edges(start).items():
                phrase = f"{how}, and the other dates moved with it"
                yield path, moved(days, start, edge), Change(None, Topic.CALENDAR, f"all moved, {how}", phrase)


def _inside(kind: Any, step: str | int) -> list[Any]:
    """The type of a container's item, if `kind` is such a container."""
    if (fields := fields_of(kind)) is not None:
        return [field for name, field in fields.items() if name == step]
    inner = get_args(kind)
    if get_origin(kind) is tuple and isinstance(step, int):
        return list(inner[step : step + 1])
    return list(inner[-1:]) if get_origin(kind) in (list, dict) else []


def _set_to(value: Any, topic: Topic) -> Change:
    shown = quoted(value) if isinstance(value, str) else str(value).lower()
    return Change(value, topic, "another record's" if topic is Topic.CONTENT else f"set to {shown}", f"set to {shown}")


def _rearrangements(items: list[Any]) -> Iterator[Change]:
    yield Change([], Topic.NO_ITEMS, "emptied", "emptied")
    yield Change(items[::-1], Topic.ORDER, "reversed", "reversed")
    yield Change(items[1:] + items[:1], Topic.ORDER, "rotated", "with its first item last")
    for at in spread(range(len(items)), _OTHERS):
        yield Change(items[:at] + items[at + 1 :], Topic.SIZE, "an item taken out", f"without item {at + 1}", at)
        yield Change([*items, items[at]], Topic.REPEAT, "an item repeated", f"with item {at + 1} repeated", at)
        yield Change([items[at]], Topic.SIZE, "one item", f"with item {at + 1} alone", at)


def _step(is_float: bool) -> float:
    return 0.01 if is_float else 1


def _beside(number: float, step: float) -> list[tuple[float, str]]:
    close = [(number + off, f"{side} {_ITSELF}") for off, side in _sides(step)]
    return [*close, (number + 1, "one higher"), (number - 1, "one lower"), (number * 2, "doubled")]


def _sides(step: float) -> list[tuple[float, str]]:
    return [(0, "at"), (step, "just above"), (-step, "just below")]


def _measures(others: list[tuple[Path, Any]]) -> dict[str, float]:
    """The numbers that other fields hold or imply: their values, lengths and totals."""
    found: dict[str, float] = {}
    for path, value in others:
        name = field_name(path)
        if is_number(value) and abs(value) < 1e300:
            found.setdefault(name, value)
            if any(isinstance(step, int) for step in path):
                found[f"the total of {name}"] = found.get(f"the total of {name}", 0) + value
        elif isinstance(value, list):
            found[f"the length of {name}"] = len(value)
        elif isinstance(value, str) and " " in value:
            found[f"the words of {name}"] = len(value.split())
        elif isinstance(value, date):
            found[f"the year of {name}"], found[f"the month of {name}"] = value.year, value.month
    return found


def _rewordings(piece: str, examples: tuple[str, ...]) -> Iterator[tuple[Topic, str, str]]:
    yield Topic.CASE, "in capitals", piece.upper()
    yield Topic.PUNCTUATION, "ending in a question mark", f"{piece.rstrip('.!?')}?"
    yield Topic.PUNCTUATION, "ending in a symbol", f"{piece}++"
    yield Topic.PUNCTUATION, "with a part in brackets", f"{piece} (new)"
    yield Topic.QUOTES, "ending in a quotation", f'{piece} "now"'
    yield Topic.SPELLING, "hyphenated", f"{piece}-based"
    yield Topic.SIZE, "a word longer", f"{piece} again"
    if " " in piece:
        yield Topic.LINES, "on two lines", "\n".join(piece.rsplit(" ", 1))
    for example in examples:
        yield Topic.NAMED, f"set to {quoted(example)}", example
