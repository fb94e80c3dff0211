"""A plain spec's verifier as a Python callable over records."""

import inspect
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from selfverify._internal.base import Root
from selfverify.errors import InputError, VerifierError
from selfverify.records.columns import FieldSources, Row, column_names, listed
from selfverify.records.values import BadValue
from selfverify.runtime.catalogue import Catalogue
from selfverify.runtime.verifier import Verifier, start
from selfverify.scoring.grading import Grader
from selfverify.scoring.verdicts import Verdict, no_verdict
from selfverify.specs.arguments import read_column, speaker


def load(
    constraint: str, *, pass_at: float | None = None, verifier: str | Path | None = None, root: Root = None
) -> "RuleVerifier":
    """The verifier of a rule over records, ready to call.

    `pass_at` is for a rule that returns a number: the least that passes.
    `verifier` is "reference", a Python file or a winner's folder; the default is the generated winner.
    """
    catalogue = Catalogue(verifier, root)
    return RuleVerifier(start(catalogue.program(catalogue.name(constraint)), root), pass_at)


class RuleVerifier:
    """Call it with a record's fields for a `Verdict`, or give `batch` many records.

    Threads may share it. After a fork, or once unpickled, it starts a sandbox of its own. A pickle carries the code.
    """

    def __init__(self, verifier: Verifier, pass_at: float | None = None) -> None:
        self.grader, self._pass_at = Grader(verifier, pass_at=pass_at), pass_at
        self.name = self.__name__ = verifier.spec.name
        rule = self.grader.rule
        self.fields: dict[str, Any] = dict(rule.parameters)  # with their types
        if self.grader.scale == "value":  # it can only pass by giving the right value
            self.fields[verifier.spec.label] = rule.returns
        either = inspect.Parameter.POSITIONAL_OR_KEYWORD
        parameters = [inspect.Parameter(name, either, annotation=kind) for name, kind in rule.parameters.items()]
        others = inspect.Parameter("_others", inspect.Parameter.VAR_KEYWORD)
        self.__signature__ = inspect.Signature([*parameters, others], return_annotation=Verdict)

    def __reduce__(self) -> tuple[Any, ...]:
        return RuleVerifier, (self.grader.verifier, self._pass_at)

    def __repr__(self) -> str:
        return f"<verifier {self.grader.rule.signature}>"

    def __call__(self, /, *arguments: Any, **fields: Any) -> Verdict:
        """Extra fields are ignored. A bad field raises InputError, and code that fails raises VerifierError."""
        return self._one(self._record(arguments, fields), self.fields)

    def value(self, /, *arguments: Any, **fields: Any) -> Any:
        """What the rule returns, such as a count or a price."""
        return self._one(self._record(arguments, fields), self.grader.rule.parameters).value

    def batch(
        self,
        records: Iterable[Mapping[str, Any]],
        *,
        columns: Mapping[str, str] | None = None,
        values: Mapping[str, Any] | None = None,
        reasons: bool = True,
    ) -> list[Verdict]:
        """A verdict for each record. A bad one gets an error verdict; a field that none has raises InputError.

        `columns` gives a field another key or a nested path, and `values` the same value in every record.
        Without `reasons` the clauses are not run, so a false rule scores 0.
        """
        sources = FieldSources(columns or {}, values or {})
        if unknown := [name for name in (*sources.columns, *sources.values) if name not in self.fields]:
            raise InputError(f'"{self.name}" has no field "{unknown[0]}". It has: {", ".join(self.fields)}.')
        if isinstance(records, Mapping | str) or hasattr(records, "to_dict"):
            raise InputError('records: expected a list of dicts. For a data frame, pass frame.to_dict("records").')
        rows = list(records)
        all_dicts = set(map(type, rows)) <= {dict}
        usable = rows if all_dicts else [row for row in rows if isinstance(row, Mapping)]
        if usable:
            self._require(self.fields, usable, sources)
        verdicts = self.verdicts(usable, sources, reasons=reasons)
        if all_dicts:
            return verdicts
        remaining = iter(verdicts)
        return [next(remaining) if isinstance(row, Mapping) else no_verdict("a record is a dict") for row in rows]

    def verdicts(
        self, rows: Sequence[Row], sources: FieldSources, *, cells: bool = False, reasons: bool = True
    ) -> list[Verdict]:
        """As `batch`, for a caller that has looked for missing columns. With `cells`, values are a table's text."""
        read, problems = self._read(self.fields, rows, sources, cells)
        verdicts = self._graded(read, reasons)
        if not problems:
            return verdicts
        remaining = iter(verdicts)
        return [no_verdict(problems[at]) if at in problems else next(remaining) for at in range(len(rows))]

    def close(self) -> None:
        self.grader.verifier.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _record(self, arguments: tuple[Any, ...], fields: dict[str, Any]) -> Row:
        if len(arguments) > len(self.fields):
            raise InputError(f"{len(arguments)} values do not fit {self.grader.rule.signature}.")
        record = dict(zip(self.fields, arguments, strict=False))
        if twice := record.keys() & fields.keys():
            raise InputError(f"{min(twice)}: given twice.")
        return record | fields

    def _one(self, record: Row, fields: Mapping[str, Any]) -> Verdict:
        self._require(fields, [record], FieldSources())
        read, problems = self._read(fields, [record], FieldSources(), cells=False)
        if problems:
            raise InputError(f'"{self.name}": {problems[0]}.')
        (verdict,) = self._graded(read, reasons=True)
        if verdict.error:
            raise VerifierError(verdict.error)
        return verdict

    def _require(self, fields: Iterable[str], rows: Sequence[Row], sources: FieldSources) -> None:
        """A misspelt name must not read as null in every row."""
        if missing := [sources.path(name) for name in fields if not sources.finds(name, rows)]:
            given = listed(column_names(rows))
            raise InputError(f'"{self.name}" needs {", ".join(missing)}, as keywords or keys. Given: {given}.')

    def _read(
        self, fields: Mapping[str, Any], rows: Sequence[Row], sources: FieldSources, cells: bool
    ) -> tuple[list[list[Any]], dict[int, str]]:
        """A column for each field, without the rows that cannot be read; and their problems, by position."""
        rule, columns, problems = self.grader.rule, [], dict[int, str]()
        if sources.date_order:
            rule = rule.model_copy(update={"date_order": sources.date_order})
        for name, kind in fields.items():
            role = speaker(name, sources.path(name))
            column, may_be_bad = read_column(rule, kind, sources.take(name, rows), cells=cells, role=role)
            columns.append(column)
            for at, value in enumerate(column if may_be_bad else ()):
                if isinstance(value, BadValue):
                    problems.setdefault(at, f"{sources.path(name)}{value.where}: {value}")
        if problems:
            columns = [[value for at, value in enumerate(column) if at not in problems] for column in columns]
        return columns, problems

    def _graded(self, columns: list[list[Any]], reasons: bool) -> list[Verdict]:
        count = len(self.grader.rule.parameters)
        expected = columns[count] if len(columns) > count else None
        return self.grader.verdicts(list(zip(*columns[:count], strict=True)), expected, reasons=reasons)
