"""Two verifiers of one plain rule, called on the same records although their fields may differ."""

import json
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, product
from types import NoneType
from typing import Any, Literal, NamedTuple, get_args, get_origin

from selfverify.records.reader import Arguments
from selfverify.records.tables import folded
from selfverify.records.types import choices, same, type_name
from selfverify.records.values import BadValue
from selfverify.review.diff_results import KEPT, Comparison, Difference, Outcome, Source
from selfverify.review.disagreements import disagreements
from selfverify.specs import Rule
from selfverify.specs.values import as_json, as_record, column_for, read_arguments
from selfverify_sandbox.host import Failed, Sandbox

SHOWN = 8
_BATCH = 1000
_STAND_INS = 16
_PROBLEMS = 10


class ComparedRecord(NamedTuple):
    data: dict[str, Any]
    where: str = ""
    cells: bool = False
    expected: Any = None
    problem: str | None = None


class Side(NamedTuple):
    rule: Rule
    sandbox: Sandbox


def outcome(result: Any) -> Outcome:
    if isinstance(result, Failed):
        return Outcome(error=f"the code {result.reason}")
    return Outcome(
        answer=result if type(result) in (bool, int) else json.loads(json.dumps(as_json(result), default=str))
    )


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
    def __init__(self, before: Side, after: Side) -> None:
        self.before, self.after = before, after
        self._renamed = renamed(before.rule, after.rule)

    def outcomes(self, rows: Sequence[ComparedRecord]) -> list[Difference | str]:
        """For each row both outcomes, equal or not, or else why it cannot be read."""
        read = [self._read(row) for row in rows]
        usable = [each for each in read if not isinstance(each, str)]
        afters = iter(self.after.sandbox.map(self.after.rule.name, [new for new, _ in usable]))
        befores = iter(self.before.sandbox.map(self.before.rule.name, [old for _, olds in usable for old in olds]))
        found: list[Difference | str] = []
        for row, each in zip(rows, read, strict=True):
            if isinstance(each, str):
                found.append(each)
                continue
            after, tried = outcome(next(afters)), [(old, outcome(next(befores))) for old in each[1]]
            old, before = next((pair for pair in tried if differ(pair[1], after)), tried[0])
            args = as_record(self.after.rule, each[0])
            for name, value in zip(self.before.rule.parameters, old, strict=True):
                if name not in self._renamed and column_for(name, args) is None:
                    args[name] = as_json(value)
            found.append(Difference(args=args, before=before, after=after, summary=row.where, expected=row.expected))
        return found

    def compare(self, source: Source, rows: Iterable[ComparedRecord]) -> Comparison:
        tally, waiting = DiffTally(source), iter(rows)
        while batch := list(islice(waiting, _BATCH)):
            for found in self.outcomes(batch):
                tally.add(found)
        return tally.comparison()

    def generated(self, records: Sequence[Arguments], allows: Callable[[Arguments], bool]) -> Comparison:
        """`records` have the later rule's types. Variations aim at what either wording names."""
        rule, known = self.after.rule, dict[str, Difference | str]()

        def answers(side: str, calls: Sequence[Arguments]) -> list[Any]:
            new = [call for call in calls if repr(call) not in known]
            known.update(
                zip(map(repr, new), self.outcomes([ComparedRecord(as_record(rule, c)) for c in new]), strict=True)
            )
            return [None if isinstance(each := known[repr(c)], str) else getattr(each, side).answer for c in calls]

        both = rule.model_copy(update={"prose": f"{rule.prose}\n\n{self.before.rule.prose}"})
        result = disagreements(
            both, lambda c: answers("before", c), lambda c: answers("after", c), records, allows=allows
        )
        shown = [
            each.model_copy(update={"summary": found.summary})
            for found in result.found[:SHOWN]
            if not isinstance(each := known[repr(found.arguments)], str)
        ]
        return Comparison(source="generated", compared=result.tried, changed=result.differing, differences=tuple(shown))

    def _read(self, row: ComparedRecord) -> tuple[tuple[Any, ...], list[tuple[Any, ...]]] | str:
        """The later rule's arguments, and the earlier one's with each value that a field now gone could have had."""
        if row.problem:
            return f"{row.where}: {row.problem}"
        try:
            data = dict(row.data)
            for names in self._renamed.items():
                if given := next(filter(None, (column_for(name, data) for name in names)), None):
                    data |= {name: data[given] for name in names if column_for(name, data) is None}
            new = read_arguments(self.after.rule, data, cells=row.cells)
        except BadValue as error:
            return f"{row.where}: {error.where.lstrip('.')}: {error}"
        try:
            gone = {
                name: _stand_ins(kind)
                for name, kind in self.before.rule.parameters.items()
                if not column_for(name, data)
            }
            fillings = (dict(zip(gone, values, strict=True)) for values in islice(product(*gone.values()), _STAND_INS))
            return new, [read_arguments(self.before.rule, data | more, cells=row.cells) for more in fillings]
        except BadValue as error:
            return f"{row.where}: the earlier verifier cannot read {error.where.lstrip('.')}: {error}"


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
