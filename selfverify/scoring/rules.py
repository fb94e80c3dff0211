"""A plain spec's verifier as a Python callable over records."""

import inspect
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from selfverify._internal.base import Root
from selfverify.errors import InputError, VerifierError
from selfverify.records.columns import FieldSources, Row, column_names, listed
from selfverify.runtime.catalogue import Catalogue, Program
from selfverify.scoring.binding import Binding
from selfverify.scoring.judging import Judge
from selfverify.scoring.set_grading import grader_of
from selfverify.scoring.verdicts import Verdict, no_verdict

if TYPE_CHECKING:
    from selfverify.llm import Model


def load(
    constraint: str,
    *,
    pass_at: float | None = None,
    model: "Model | str | None" = None,
    verifier: str | Path | None = None,
    root: Root = None,
) -> "RuleVerifier":
    """The verifier of a rule over records, or of a set of them, ready to call.

    `pass_at` is for a rule that returns a number: the least that passes.
    `model`, or its name, judges the sentences that code cannot check. Without one they are an error.
    `verifier` is "reference", a Python file or a verifier's folder; the default is the locked one.
    """
    catalogue = Catalogue(verifier, root)
    return RuleVerifier(catalogue.program(catalogue.name(constraint)), pass_at, root, Judge(model) if model else None)


class RuleVerifier:
    """Call it with a record's fields for a `Verdict`, or give `batch` many records.

    Threads may share it. After a fork, or once unpickled, it starts a sandbox of its own. A pickle carries the code.
    """

    def __init__(
        self, program: Program, pass_at: float | None = None, root: Root = None, judge: Judge | None = None
    ) -> None:
        self._made_from = program, pass_at, root, judge if program.needs_model else None
        self.grader = grader_of(*self._made_from)
        self.name = self.__name__ = self.grader.name
        self._by_name = Binding.of(self.grader)
        self.fields = self._by_name.fields
        either, rule = inspect.Parameter.POSITIONAL_OR_KEYWORD, self.grader.rule
        parameters = [inspect.Parameter(name, either, annotation=kind) for name, kind in rule.parameters.items()]
        others = inspect.Parameter("_others", inspect.Parameter.VAR_KEYWORD)
        self.__signature__ = inspect.Signature([*parameters, others], return_annotation=Verdict)

    def __reduce__(self) -> tuple[Any, ...]:
        return RuleVerifier, self._made_from

    def __repr__(self) -> str:
        return f"<verifier {self.grader.rule.signature}>"

    def __call__(self, /, *arguments: Any, **fields: Any) -> Verdict:
        """Extra fields are ignored. A bad field raises InputError, and code that fails raises VerifierError."""
        return self._one(self._by_name, self._record(arguments, fields))

    def value(self, /, *arguments: Any, **fields: Any) -> Any:
        """What the rule returns, such as a count or a price."""
        return self._one(self._by_name.values_only(), self._record(arguments, fields)).value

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
        Without `reasons`, the whole rule is the reason for a failure, which scores 0.
        """
        binding = self.binding(columns, values)
        if isinstance(records, Mapping | str) or hasattr(records, "to_dict"):
            raise InputError('records: expected a list of dicts. For a data frame, pass frame.to_dict("records").')
        rows = list(records)
        all_dicts = set(map(type, rows)) <= {dict}
        usable = rows if all_dicts else [row for row in rows if isinstance(row, Mapping)]
        if usable:
            binding = _requiring(binding, usable)
        verdicts = binding.verdicts(usable, reasons=reasons)
        if all_dicts:
            return verdicts
        remaining = iter(verdicts)
        return [next(remaining) if isinstance(row, Mapping) else no_verdict("a record is a dict") for row in rows]

    def binding(self, columns: Mapping[str, str] | None = None, values: Mapping[str, Any] | None = None) -> Binding:
        sources = FieldSources(columns or {}, values or {})
        if unknown := [name for name in (*sources.columns, *sources.values) if name not in self.fields]:
            raise InputError(f'"{self.name}" has no field "{unknown[0]}". It has: {", ".join(self.fields)}.')
        return self._by_name.reading(sources)

    def close(self) -> None:
        self.grader.close()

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

    def _one(self, binding: Binding, record: Row) -> Verdict:
        binding = _requiring(binding, [record])
        read = binding.read([record])
        (verdict,) = binding.judge(read)
        if verdict.error:
            raise InputError(f'"{self.name}": {verdict.error}.') if read.problems else VerifierError(verdict.error)
        return verdict


def _requiring(binding: Binding, rows: Sequence[Row]) -> Binding:
    """A misspelt name must not read as null in every row."""
    binding = binding.located(rows)
    if missing := binding.missing(rows):
        needed, given = ", ".join(map(binding.sources.path, missing)), listed(column_names(rows))
        raise InputError(f'"{binding.name}" needs {needed}, as keywords or keys. Given: {given}.')
    return binding
