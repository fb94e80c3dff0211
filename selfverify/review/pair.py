"""Two verifiers of one rule, called on the same records although their fields may differ."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product
from pathlib import Path
from types import NoneType
from typing import Any, Literal, NamedTuple, get_args, get_origin

from selfverify.errors import InputError
from selfverify.records.columns import FieldSources, Row
from selfverify.records.reader import Arguments
from selfverify.records.spellings import folded
from selfverify.records.types import choices, same, type_name
from selfverify.records.values import BadValue, CutOff, as_json
from selfverify.review.diff_results import KEPT, SHOWN, Comparison, Difference, Outcome, Source
from selfverify.review.disagreements import disagreements
from selfverify.scoring.binding import Binding
from selfverify.scoring.files import RecordFile
from selfverify.scoring.rubric import Rubric
from selfverify.scoring.verdicts import Verdict
from selfverify.specs import Rule

_STAND_INS = 16
_PROBLEMS = 10


class _Judged(NamedTuple):
    record: dict[str, Any]  # as the verifier was given it
    outcome: Outcome


class _Both(NamedTuple):
    args: dict[str, Any]
    before: Outcome
    after: Outcome


def answered(value: Any) -> Outcome:
    return Outcome(answer=value if type(value) in (bool, int) else json.loads(json.dumps(as_json(value), default=str)))


def differ(before: Outcome, after: Outcome) -> bool:
    """Two failures are alike, whatever their messages."""
    return bool(before.error) != bool(after.error) or not same(before.answer, after.answer)


def renamed(before: Rule, after: Rule) -> dict[str, str]:
    """From old names to new. A field counts as renamed if a new one of its type stands in its place."""
    old_names, new_names = ({folded(name) for name in rule.parameters} for rule in (before, after))
    return {
        old: new
        for (old, old_kind), (new, new_kind) in zip(before.parameters.items(), after.parameters.items(), strict=False)
        if folded(old) not in new_names and folded(new) not in old_names and type_name(old_kind) == type_name(new_kind)
    }


class VerifierPair:
    """Each verifier reads and judges a record as it does under `score`."""

    def __init__(self, before: Binding, after: Binding) -> None:
        self._before, self._after, self.rule = before, after, after.grader.rule
        by_name = {folded(name): name for name in after.fields}
        kept = {name: by_name[folded(name)] for name in before.fields if folded(name) in by_name}
        self._new_names = kept | renamed(before.grader.rule, self.rule)  # of each field that is still there

    def on_labels(self, own: Rule) -> Comparison:
        """`own` is the rule as the spec has it now, since a lock holds no records."""
        tally = DiffTally("labelled")
        rows = [own.reader.as_record(example.arguments) for example in own.labelled]
        for example, both in zip(own.labelled, self._outcomes(self._after, rows), strict=True):
            tally.add(_difference(both, example.where, as_json(example.expected)))
        return tally.comparison()

    def on_file(self, path: Path, after: Binding) -> Comparison:
        """`after` is the later verifier, with the columns that the user named. Raises InputError as `score` does."""
        paths = [after.sources.path(name) for name in after.fields]
        file, tally = RecordFile(path, Rubric(()), also=[*paths, *self._before.fields]), DiffTally("given")
        if not file.first:
            raise InputError(f"{path} has no records.")
        first = [record.data for record in file.first if not record.problem]
        for old, new in self._new_names.items():  # the file may be older than a field's name
            if new in after.missing(first) and new not in after.sources.columns and FieldSources().finds(old, first):
                after = after.reading_from(new, old)
        (after,) = file.fitted(Rubric((after,))).bindings
        befores = self._earlier(after, first)
        for chunk in file.chunks():
            rows = [record.data for record in chunk if not record.problem]
            found = iter(_compared(befores, after, rows, cells=any(record.cells for record in chunk)))
            for record in chunk:
                tally.add(_difference(record.problem or next(found), f"{path}:{record.line}"))
        return tally.comparison()

    def on_generated(self, rows: Sequence[Row], allows: Callable[[Arguments], bool]) -> Comparison:
        """Variations of `rows`, aimed at what either wording names."""
        reader, known = self.rule.reader, dict[str, _Both | str]()

        def outcomes(calls: Sequence[Arguments]) -> list[_Both | None]:
            keys = list(map(repr, calls))
            new = {key: reader.as_record(call) for key, call in zip(keys, calls, strict=True) if key not in known}
            known.update(zip(new, self._outcomes(self._after, list(new.values())), strict=True))
            return [None if isinstance(both := known[key], str) else both for key in keys]

        searched = disagreements(
            self.rule.model_copy(update={"prose": f"{self.rule.prose}\n\n{self._before.grader.rule.prose}"}),
            lambda calls: [both and both.before.answer for both in outcomes(calls)],
            lambda calls: [both and both.after.answer for both in outcomes(calls)],
            reader.read(rows).arguments,
            allows=allows,
        )
        found = (_difference(known[repr(each.arguments)], each.summary) for each in searched.found[:SHOWN])
        shown = tuple(each for each in found if isinstance(each, Difference))
        return Comparison(source="generated", compared=searched.tried, changed=searched.differing, differences=shown)

    def _outcomes(self, after: Binding, rows: Sequence[Row]) -> list[_Both | str]:
        return _compared(self._earlier(after, rows), after, rows, cells=False) if rows else []

    def _earlier(self, after: Binding, rows: Sequence[Row]) -> list[Binding]:
        """The earlier verifier on the later one's columns, with each value that a field now gone could have had."""
        columns = {old: after.sources.path(new) for old, new in self._new_names.items()}
        values = {old: after.sources.values[new] for old, new in self._new_names.items() if new in after.sources.values}
        gone = {
            name: _stand_ins(self._before.fields[name]) for name in self._before.missing(rows) if name not in columns
        }
        fillings = (dict(zip(gone, filling, strict=True)) for filling in islice(product(*gone.values()), _STAND_INS))
        bindings = (replace(self._before, sources=FieldSources(columns, values | more)) for more in fillings)
        return [binding.settled(rows) for binding in bindings]


def _compared(befores: Sequence[Binding], after: Binding, rows: Sequence[Row], *, cells: bool) -> list[_Both | str]:
    """For each row both outcomes, equal or not, or else why it cannot be read."""
    found: list[_Both | str] = []
    for new, *olds in zip(*(_judged(binding, rows, cells) for binding in (after, *befores)), strict=True):
        readable = [old for old in olds if not isinstance(old, BadValue)]
        problems = [old.described for old in olds if isinstance(old, BadValue)]
        if isinstance(new, BadValue):
            found.append(new.described)
        elif not readable:
            found.append(f"the earlier verifier cannot read {problems[0]}")
        else:
            old = next((old for old in readable if differ(old.outcome, new.outcome)), readable[0])
            gone = {name: value for name, value in old.record.items() if name not in befores[0].sources.columns}
            found.append(_Both(new.record | gone, old.outcome, new.outcome))
    return found


def _judged(binding: Binding, rows: Sequence[Row], cells: bool) -> Iterator[_Judged | BadValue]:
    read = binding.read(rows, cells=cells)
    calls = iter(read.arguments)
    for at, verdict in enumerate(binding.judge(read)):
        if at not in read.problems:
            yield _Judged(binding.reader.as_record(next(calls)), _outcome(verdict))
        elif isinstance(problem := read.problems[at], CutOff):  # a failure, and no fault of the file
            yield _Judged({}, Outcome(answer=False))
        else:
            yield problem


def _outcome(verdict: Verdict) -> Outcome:
    return Outcome(error=verdict.error) if verdict.error else answered(verdict.value)


def _difference(both: _Both | str, where: str, expected: Any = None) -> Difference | str:
    if isinstance(both, str):
        return f"{where}: {both}"
    return Difference(args=both.args, before=both.before, after=both.after, summary=where, expected=expected)


class DiffTally:
    def __init__(self, source: Source) -> None:
        self._source, self._compared, self._changed, self._left_out = source, 0, 0, 0
        self._differences: list[Difference] = []
        self._problems: list[str] = []

    def add(self, found: Difference | str) -> None:
        if isinstance(found, str):
            self._left_out += 1
            if self._left_out <= _PROBLEMS:
                self._problems.append(found)
            return
        self._compared += 1
        if differ(found.before, found.after):
            self._changed += 1
            if self._changed <= KEPT:
                self._differences.append(found)

    def comparison(self) -> Comparison:
        return Comparison(
            source=self._source,
            compared=self._compared,
            changed=self._changed,
            differences=tuple(self._differences),
            left_out=self._left_out,
            problems=tuple(self._problems),
        )


def _stand_ins(kind: Any) -> list[Any]:
    """The values of a type that has few. Any other field stays blank, which only an optional one may."""
    found: list[Any] = []
    for choice in choices(kind):
        if get_origin(choice) is Literal:
            found += get_args(choice)
        elif choice in (bool, NoneType):
            found += [False, True] if choice is bool else [None]
    return found or [None]
