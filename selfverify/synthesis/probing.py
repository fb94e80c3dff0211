"""Try to fool code that has passed its tests, before it is locked."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

from selfverify.errors import InputError, ModelError
from selfverify.llm import Model, profile_of
from selfverify.records.values import BadValue
from selfverify.review.probe.examining import examine
from selfverify.review.probe.findings import Finding, ProbeResult
from selfverify.review.probe.trials import LABEL, Record, Runner, Target
from selfverify.review.question import Proposal
from selfverify.runtime.lock import Sentence
from selfverify.specs import Example, Rule
from selfverify.synthesis.accounting import for_the_code
from selfverify.synthesis.held_out import HeldOut
from selfverify.synthesis.reviewing import reviewed_rule
from selfverify.validation.suite import Suite
from selfverify_sandbox.host import Failed, Sandbox

PROBES = 2  # of the first code that passes, and of its repair
RIVALS, LOOPHOLES = 3, 2
FOUND_AT = "the probe"


class Prober:
    def __init__(self, suite: Suite, model: Model, held_out: HeldOut, *, is_wanted: bool) -> None:
        self._suite, self._model, self._held_out = suite, model, held_out
        self._is_wanted = is_wanted and not profile_of(model).needs_steps  # the review tries what needs no model
        self._tried: set[str] = set()  # code
        self.has_probed = False
        self.doubts: list[Proposal] = []  # findings that no judge confirmed, which become questions
        self.warnings: list[str] = []

    def will_probe(self, code: str) -> bool:
        rule = reviewed_rule(self._suite)
        return rule is not None and self._can_probe(rule) and code not in self._tried and len(self._tried) < PROBES

    def confirmed(self, code: str, sentences: Sequence[Sentence], rivals: Sequence[str]) -> list[Example]:
        """The records that fool this code, with the verdict that a judge gave them without seeing the code."""
        rule = self._suite.spec.main_rule
        self._tried.add(code)
        try:
            result = self._examine(for_the_code(rule, sentences), code, [rival for rival in rivals if rival != code])
        except (ModelError, InputError) as error:
            self.has_probed, self.warnings = False, [f"The code was not probed. {error}"]
            return []
        self.has_probed = not result.notes
        self.warnings = [f"The probe was incomplete. {note}" for note in result.notes] + [
            f"The rule itself allows a worthless reply. {loophole.why} To close that, add: {loophole.remedy}"
            for loophole in result.loopholes[:LOOPHOLES]
        ]
        found = list(_unruled(rule, [*result.findings, *result.unsettled]))
        self.doubts += [
            Proposal(arguments=arguments, expected=finding.expected, about=finding.why, by=FOUND_AT)
            for arguments, finding in found
            if not finding.confirmed and finding.kind not in ("crash", "hang")
        ]
        return [
            Example(rule=rule.name, arguments=arguments, expected=finding.expected, where=FOUND_AT)
            for arguments, finding in found
            if finding.confirmed
        ]

    def _can_probe(self, rule: Rule) -> bool:
        spec = self._suite.spec
        is_checker = spec.kind == "plain" and spec.paragraph is not None and rule.returns is bool
        return self._is_wanted and is_checker

    def _examine(self, rule: Rule, code: str, rivals: Sequence[str]) -> ProbeResult:
        """No record that is held out is given, since the model is shown them and a finding goes into a repair."""
        as_record = rule.reader.as_record
        records = [
            as_record(seen.arguments)
            | ({LABEL: True} if seen.expected else {})  # a failure may not be the code's to find
            for seen in self._held_out.seen(rule)
        ]
        records += map(as_record, rule.unlabelled or (() if records else self._suite.inputs.stand_ins(rule)))
        with contextlib.ExitStack() as stack:
            own, *others = (_runner(rule, stack.enter_context(Sandbox(each))) for each in [code, *rivals[:RIVALS]])
            return examine(
                Target(name=rule.name, source=code, run=own),
                records,
                reply_field=rule.reply,
                rule=rule.prose,
                model=self._model,
                rivals=others,
                rounds=1,
                seed=self._suite.seed,
            )


def _runner(rule: Rule, sandbox: Sandbox) -> Runner:
    """A record is read as `score` would read it."""

    def run(records: Sequence[Record]) -> list[Any]:
        calls = [_arguments(rule, record) for record in records]
        results = iter(sandbox.map(rule.name, [call for call in calls if call is not None]))
        return [Failed("gets a record that cannot be read") if call is None else next(results) for call in calls]

    return run


def _unruled(rule: Rule, findings: Sequence[Finding]) -> Iterator[tuple[tuple[Any, ...], Finding]]:
    """Those on which the user has not ruled already, each with its arguments."""
    known = [*(example.arguments for example in rule.examples), *rule.not_applicable]
    for finding in findings:
        if (arguments := _arguments(rule, finding.args)) is not None and arguments not in known:
            known.append(arguments)
            yield arguments, finding


def _arguments(rule: Rule, record: Record) -> tuple[Any, ...] | None:
    try:
        return rule.reader.read_one(record)
    except BadValue:
        return None
