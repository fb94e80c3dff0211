"""Grade by many rules that go by one name: all those of a policy, or those that each row's instruction asks for."""

import functools
import threading
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from selfverify._internal.base import Root
from selfverify.records.values import BadValue
from selfverify.runtime.catalogue import Program
from selfverify.scoring.grading import Arguments, Grader, RuleGrader, Scale, wording_of
from selfverify.scoring.judging import Judge, Open, after_judging
from selfverify.scoring.verdicts import Verdict, no_verdict, of_set
from selfverify.specs import Rule, spec_from_texts
from selfverify.specs.sets import RuleSet

OPEN_SANDBOXES = 48  # a data set may have hundreds of rules, and each that is in use is a process

_WORST_FIRST = ("failed", "error", "passed", "not_applicable")


def grader_of(program: Program, pass_at: float | None = None, root: Root = None, judge: Judge | None = None) -> Grader:
    if program.rule_set:
        return SetGrader(program, program.rule_set, judge)
    return RuleGrader(program, pass_at, root, judge)


class SetGrader:
    """A verdict's `parts` are those of the rules. A rule's sandbox starts when a record first needs it."""

    def __init__(self, program: Program, rule_set: RuleSet, judge: Judge | None) -> None:
        self.name, self.program = program.constraint, program
        self.spec = spec_from_texts(program.constraint, program.spec)
        self.rule, self.wording = self.spec.entry_rule, wording_of(self.spec)
        self.scale: Scale = "truth"
        self._set, self._judge = rule_set, judge if program.needs_model else None
        self._members = {member.constraint: member for member in program.members}
        # The rules of a policy all read the same record, so one request can ask about them all.
        self._judged_together = {
            member.constraint: Open(wording_of(spec_from_texts(member.constraint, member.spec)), member.judged)
            for member in program.members
            if member.judged and self._judge and rule_set.kind == "policy"
        }
        self._members |= {name: self._members[name].code_only() for name in self._judged_together}
        self._open: dict[str, RuleGrader] = {}  # the one that was used longest ago first
        self._opening = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return SetGrader, (self.program, self._set, self._judge)

    def verdicts(
        self,
        calls: Sequence[Arguments],
        expected: Sequence[Any] | None = None,
        *,
        reasons: bool = True,
        trace: bool = False,
    ) -> list[Verdict]:
        records = [dict(zip(self.rule.parameters, call, strict=True)) for call in calls]
        wanted, problems = self._calls_by_rule(records)
        parts: list[dict[str, Verdict]] = [{} for _ in records]
        for name, own_calls in wanted.items():
            verdicts = self._grader(name).verdicts([call for _, call in own_calls], reasons=reasons, trace=trace)
            for (at, _), verdict in zip(own_calls, verdicts, strict=True):
                # An instruction may ask for one rule twice, with other values.
                parts[at][name] = min(parts[at].get(name, verdict), verdict, key=_badness)
        if self._judge and self._judged_together:
            self._judge_together(self._judge, records, parts)
        return [
            no_verdict(problems[at]) if at in problems else self._whole(records[at], own)
            for at, own in enumerate(parts)
        ]

    def close(self) -> None:
        with self._opening:
            while self._open:
                self._open.popitem()[1].close()

    def _judge_together(self, judge: Judge, records: Sequence[dict[str, Any]], parts: list[dict[str, Verdict]]) -> None:
        """Replaces the verdict of each rule whose code a record has passed."""
        passed = [[name for name in self._judged_together if own.get(name)] for own in parts]
        waiting = [at for at, names in enumerate(passed) if names]
        cases = [(records[at], [self._judged_together[name] for name in passed[at]]) for at in waiting]
        for at, answers in zip(waiting, judge.verdicts(cases), strict=True):
            for name, answer in zip(passed[at], answers, strict=True):
                parts[at][name] = after_judging(parts[at][name], answer)

    def _whole(self, record: dict[str, Any], parts: dict[str, Verdict]) -> Verdict:
        """A row that fails one requirement has failed, even if another cannot be checked."""
        verdict = of_set(parts)
        if verdict.outcome != "failed" and self._set.column and (gap := self._set.gap(record[self._set.column])):
            return no_verdict(gap).model_copy(update={"parts": parts})
        return verdict

    def _calls_by_rule(
        self, records: Sequence[dict[str, Any]]
    ) -> tuple[dict[str, list[tuple[int, Arguments]]], dict[int, str]]:
        """Each rule's calls, with the position of their records; and why some records have no rule."""
        wanted: dict[str, list[tuple[int, Arguments]]] = defaultdict(list)
        problems = {}
        for at, record in enumerate(records):
            try:
                calls = [(name, self._arguments(name, record, values)) for name, values in self._uses(record)]
            except BadValue as problem:
                problems[at] = problem.described
                continue
            for name, call in calls:
                wanted[name].append((at, call))
        return wanted, problems

    def _uses(self, record: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
        if self._set.column is None:
            return [(name, {}) for name in self._members]
        uses = self._set.uses(record[self._set.column])
        if not uses or any(use.rule not in self._members for use in uses):
            raise BadValue("this instruction has no verifier")
        return [(use.rule, use.values) for use in uses]

    def _arguments(self, name: str, record: dict[str, Any], values: dict[str, Any]) -> Arguments:
        """The record's fields have been read already, and are not read again."""
        reader = self._rules[name].reader
        return tuple(
            record[field] if field in record and field not in values else reader.read_value(field, values.get(field))
            for field in reader.fields
        )

    @functools.cached_property
    def _rules(self) -> dict[str, Rule]:
        return {name: spec_from_texts(name, member.spec).entry_rule for name, member in self._members.items()}

    def _grader(self, name: str) -> RuleGrader:
        """One that is dropped ends its sandbox once no thread is using it."""
        with self._opening:
            is_open = name in self._open
            self._open[name] = self._open.pop(name) if is_open else RuleGrader(self._members[name], judge=self._judge)
            if len(self._open) > OPEN_SANDBOXES:
                del self._open[next(iter(self._open))]
            return self._open[name]


def _badness(verdict: Verdict) -> int:
    return _WORST_FIRST.index(verdict.outcome)
