"""Two verifiers of one rule, called on the same records although their fields may differ."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product
from pathlib import Path
from types import NoneType
from typing import Any, Literal, NamedTuple, get_args, get_origin

from selfverify._internal.syntax import parse_module
from selfverify.errors import InputError
from selfverify.records.columns import FieldSources, Row
from selfverify.records.reader import Arguments
from selfverify.records.spellings import does_not_apply, folded
from selfverify.records.types import choices, same, type_name
from selfverify.records.values import BadValue, CutOff, as_json, is_blank
from selfverify.review.diff_results import KEPT, NOT_APPLICABLE, SHOWN, Cause, Comparison, Difference, Outcome, Source
from selfverify.review.disagreements import disagreements
from selfverify.review.question import cited
from selfverify.scoring.binding import Binding
from selfverify.scoring.record_file import RecordFile
from selfverify.scoring.rubric import Rubric
from selfverify.scoring.verdicts import CUT_OFF, Verdict
from selfverify.specs import Rule
from selfverify.specs.model import LABEL
from selfverify.validation.edits.slips import literals_of

BUDGET = 24_000  # the size of all the generated inputs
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
    return before.verdict != after.verdict or not same(before.answer, after.answer)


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
        labelled = [(example.arguments, example.where, as_json(example.expected)) for example in own.labelled]
        labelled += [(arguments, "a labelled record", NOT_APPLICABLE) for arguments in own.not_applicable]
        rows = [own.reader.as_record(arguments) for arguments, _, _ in labelled]
        for (_, where, label), both in zip(labelled, self._outcomes(self._after, rows), strict=True):
            tally.add(_difference(both, where, label))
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
                label = None if record.problem else self._label(record.data)
                tally.add(_difference(record.problem or next(found), f"{path}:{record.line}", label))
        return tally.comparison()

    def on_generated(self, rows: Sequence[Row], allows: Callable[[Arguments], bool]) -> Comparison:
        """Variations of `rows`, aimed at what either wording names."""
        reader, known = self.rule.reader, dict[str, _Both | str]()

        def outcomes(calls: Sequence[Arguments]) -> list[_Both | None]:
            keys = list(map(repr, calls))
            new = {key: reader.as_record(call) for key, call in zip(keys, calls, strict=True) if key not in known}
            known.update(zip(new, self._outcomes(self._after, list(new.values())), strict=True))
            return [None if isinstance(both := known[key], str) else both for key in keys]

        def cause(call: Arguments) -> Cause | None:
            found = _difference(known[repr(call)], "")
            return None if isinstance(found, str) else found.cause

        searched = disagreements(
            self.rule.model_copy(update={"prose": f"{self.rule.prose}\n\n{self._before.grader.rule.prose}"}),
            lambda calls: [both and _answer(both.before) for both in outcomes(calls)],
            lambda calls: [both and _answer(both.after) for both in outcomes(calls)],
            reader.read(rows).arguments,
            literals=[text for each in (self._after, self._before) for text in _literals(each)],
            cause=cause,
            budget=BUDGET,
            allows=allows,
        )
        found = (_difference(known[repr(each.arguments)], each.summary) for each in searched.found[:SHOWN])
        shown = tuple(each for each in found if isinstance(each, Difference))
        return Comparison(
            source="generated",
            compared=searched.tried,
            changed=len(searched.differing),
            differences=shown,
            causes=tuple(Counter(filter(None, map(cause, searched.differing))).most_common()),
        )

    def _label(self, row: Row) -> Any:
        """One that cannot be read is shown as it stands, since `score` would take the row."""
        names = [name for name in (self._after.grader.spec.label, LABEL) if name not in self.rule.parameters]
        raw = next((value for name in names if not is_blank(value := FieldSources().take(name, [row])[0])), None)
        if raw is None or does_not_apply(raw):
            return raw and NOT_APPLICABLE
        try:
            return as_json(self.rule.reader.read_label(raw, self.rule.returns))
        except BadValue:
            return str(raw)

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
    for at, verdict in enumerate(binding.judge(read, trace=True)):
        if at not in read.problems:
            yield _Judged(binding.reader.as_record(next(calls)), _outcome(verdict))
        elif isinstance(problem := read.problems[at], CutOff):  # a failure, and no fault of the file
            yield _Judged({}, Outcome(answer=False, unmet=(CUT_OFF,), reason=CUT_OFF))
        else:
            yield problem


def _outcome(verdict: Verdict) -> Outcome:
    if verdict.error or not verdict.applies:
        return Outcome(error=verdict.error, applies=verdict.applies)
    if verdict.value is not False:
        return answered(verdict.value)
    unmet = [clause for clause in verdict.clauses if not clause.met]
    return Outcome(
        answer=False,
        unmet=tuple(dict.fromkeys(clause.sentence for clause in unmet)),
        reason=cited(unmet),
        turns=tuple(clause.turn for clause in unmet if clause.turn is not None),
    )


def _answer(outcome: Outcome) -> Any:
    return outcome.answer if outcome.applies else NOT_APPLICABLE


def _literals(binding: Binding) -> list[str]:
    return literals_of(parse_module(binding.grader.program.code or ""))


def _difference(both: _Both | str, where: str, expected: Any = None) -> Difference | str:
    if isinstance(both, str):
        return f"{where}: {both}"
    return Difference(args=both.args, before=both.before, after=both.after, summary=where, expected=expected)


class DiffTally:
    def __init__(self, source: Source) -> None:
        self._source, self._compared, self._changed, self._left_out = source, 0, 0, 0
        self._differences: list[Difference] = []
        self._problems: list[str] = []
        self._causes: Counter[Cause] = Counter()
        self._now_right = self._now_wrong = 0

    def add(self, found: Difference | str) -> None:
        if isinstance(found, str):
            self._left_out += 1
            if self._left_out <= _PROBLEMS:
                self._problems.append(found)
            return
        self._compared += 1
        if differ(found.before, found.after):
            self._changed += 1
            self._causes[found.cause] += 1
            was_right, is_right = found.before.fits(found.expected), found.after.fits(found.expected)
            self._now_right += bool(is_right and not was_right)
            self._now_wrong += bool(was_right and not is_right)
            if self._changed <= KEPT:
                self._differences.append(found)

    def comparison(self) -> Comparison:
        return Comparison(
            source=self._source,
            compared=self._compared,
            changed=self._changed,
            differences=tuple(self._differences),
            causes=tuple(self._causes.most_common()),
            now_right=self._now_right,
            now_wrong=self._now_wrong,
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
