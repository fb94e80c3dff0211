"""Several rules over the same rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from selfverify._internal.base import Root
from selfverify.errors import InputError
from selfverify.records.columns import FieldSources
from selfverify.records.files import Record
from selfverify.records.spellings import folded
from selfverify.runtime.catalogue import Catalogue
from selfverify.scoring.binding import Binding
from selfverify.scoring.judging import Judge
from selfverify.scoring.set_grading import grader_of
from selfverify.scoring.verdicts import Judged, Verdict, combined, no_verdict

if TYPE_CHECKING:
    from selfverify.llm import Model

Constraints = str | Sequence[str]


@dataclass(frozen=True)
class Rubric:
    """A record passes if it passes every rule. A pickled copy carries the rules' code."""

    bindings: tuple[Binding, ...]

    @classmethod
    def load(
        cls,
        constraints: Constraints,
        *,
        columns: Mapping[str, str] | None = None,
        values: Mapping[str, Any] | None = None,
        pass_at: float | None = None,
        model: "Model | str | None" = None,
        verifier: str | Path | None = None,
        root: Root = None,
    ) -> "Rubric":
        """A key of `columns` or `values` is a field of any of the rules, or `NAME.FIELD` for one rule's alone."""
        catalogue = Catalogue(verifier, root)
        names = dict.fromkeys(map(catalogue.name, [constraints] if isinstance(constraints, str) else constraints))
        if not names:
            raise InputError("Name at least one rule.")
        judge = Judge(model) if model else None
        rules = [Binding.of(grader_of(catalogue.program(name), pass_at, root, judge)) for name in names]
        if pass_at is not None and not any(rule.grader.scale in ("share", "number") for rule in rules):
            raise InputError(f"A pass mark is for a rule that returns a number, unlike {' and '.join(names)}.")
        paths, fixed = _by_rule(rules, columns or {}), _by_rule(rules, values or {})
        return cls(tuple(rule.reading(FieldSources(paths[rule.name], fixed[rule.name])) for rule in rules))

    @property
    def names(self) -> list[str]:
        return [binding.name for binding in self.bindings]

    @property
    def needs_model(self) -> bool:
        return any(binding.grader.program.needs_model for binding in self.bindings)

    def values_only(self) -> "Rubric":
        return Rubric(tuple(binding.values_only() for binding in self.bindings))

    def judge(self, chunk: Sequence[Record], *, trace: bool = False) -> list[Judged]:
        """Some records of one file. One that could not be read has that one error for all its rules."""
        rows, cells = [record.data for record in chunk if not record.problem], any(record.cells for record in chunk)
        judged = iter(self.together([binding.verdicts(rows, cells=cells, trace=trace) for binding in self.bindings]))
        return [self._unread(record.problem) if record.problem else next(judged) for record in chunk]

    def together(self, by_rule: Sequence[Sequence[Verdict]]) -> list[Judged]:
        """From each rule's verdicts on some rows to each row's verdicts."""
        names = self.names
        by_row = (dict(zip(names, verdicts, strict=True)) for verdicts in zip(*by_rule, strict=True))
        return [Judged(combined(verdicts), verdicts) for verdicts in by_row]

    def close(self) -> None:
        for binding in self.bindings:
            binding.grader.close()

    def _unread(self, problem: str) -> Judged:
        verdict = no_verdict(problem)
        return Judged(verdict, dict.fromkeys(self.names, verdict))


def _by_rule(rules: Sequence[Binding], given: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {rule.name: {} for rule in rules}
    for key in sorted(given, key=lambda key: "." in key):  # what is said of one rule comes last, and wins
        owner, _, name = key.rpartition(".")
        meant = [
            (rule, field)
            for rule in rules
            for field in rule.fields
            if folded(field) == folded(name) and folded(owner) in ("", folded(rule.name))
        ]
        if not meant:
            known = "; ".join(f'"{rule.name}" has {", ".join(rule.fields)}' for rule in rules)
            raise InputError(f'No field is named "{key:.80}": {known}.')
        for rule, field in meant:
            found[rule.name][field] = given[key]
    return found
