"""Several rules over the same rows, and where each one's fields come from."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from selfverify._internal.base import Root
from selfverify.errors import InputError
from selfverify.records.columns import FieldSources, Row
from selfverify.records.tables import folded
from selfverify.records.values import BadValue
from selfverify.runtime.catalogue import Catalogue
from selfverify.runtime.verifier import start
from selfverify.scoring.rules import RuleVerifier
from selfverify.scoring.verdicts import Verdict
from selfverify.specs.arguments import read_column

Constraints = str | Sequence[str]


class Rubric:
    """A key of `columns` or `values` is a field of any of the rules, or `NAME.FIELD` for one rule's alone."""

    def __init__(
        self,
        constraints: Constraints,
        *,
        columns: Mapping[str, str] | None = None,
        values: Mapping[str, Any] | None = None,
        pass_at: float | None = None,
        verifier: str | Path | None = None,
        root: Root = None,
    ) -> None:
        catalogue = Catalogue(verifier, root)
        names = dict.fromkeys(map(catalogue.name, [constraints] if isinstance(constraints, str) else constraints))
        if not names:
            raise InputError("Name at least one constraint.")
        self.rules = [RuleVerifier(start(catalogue.program(name), root), pass_at) for name in names]
        if pass_at is not None and not any(rule.grader.scale in ("share", "number") for rule in self.rules):
            raise InputError(f"A pass mark is for a rule that returns a number, unlike {' and '.join(names)}.")
        paths, fixed = self._by_rule(columns or {}), self._by_rule(values or {})
        self.sources = {name: FieldSources(paths[name], fixed[name]) for name in names}
        for rule in self.rules:
            _check_values(rule, fixed[rule.name])

    def verdicts(self, rows: Sequence[Row], *, cells: bool = False, reasons: bool = True) -> list[dict[str, Verdict]]:
        """For each row, each rule's verdict by name."""
        by_rule = [rule.verdicts(rows, self.sources[rule.name], cells=cells, reasons=reasons) for rule in self.rules]
        return [dict(zip(self.sources, verdicts, strict=True)) for verdicts in zip(*by_rule, strict=True)]

    def missing(self, rule: RuleVerifier, rows: Sequence[Row]) -> list[str]:
        """The rule's fields that none of the rows has."""
        return [field for field in rule.fields if not self.sources[rule.name].finds(field, rows)]

    def close(self) -> None:
        for rule in self.rules:
            rule.close()

    def _by_rule(self, given: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
        found: dict[str, dict[str, Any]] = {rule.name: {} for rule in self.rules}
        for key in sorted(given, key=lambda key: "." in key):  # what is said of one rule comes last, and wins
            owner, _, name = key.rpartition(".")
            meant = [
                (rule, field)
                for rule in self.rules
                for field in rule.fields
                if folded(field) == folded(name) and folded(owner) in ("", folded(rule.name))
            ]
            if not meant:
                known = "; ".join(f'"{rule.name}" has {", ".join(rule.fields)}' for rule in self.rules)
                raise InputError(f'No field is named "{key:.80}": {known}.')
            for rule, field in meant:
                found[rule.name][field] = given[key]
        return found


def _check_values(rule: RuleVerifier, values: Mapping[str, Any]) -> None:
    """A fixed value that is wrong would spoil every row."""
    for field, raw in values.items():
        (value,), _ = read_column(rule.grader.rule, rule.fields[field], [raw])
        if isinstance(value, BadValue):
            raise InputError(f"The value of {field}{value.where}: {value}.")
