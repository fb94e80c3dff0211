"""What a model adds: a second verifier to differ from, attacks on the code, and a blind judge of every claim."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import Any

from selfverify._internal.background import in_background
from selfverify._internal.base import json_text
from selfverify.records.values import as_json
from selfverify.review.disagreements import Checker, disagreements
from selfverify.review.probe.findings import Finding, Kind
from selfverify.review.probe.model_roles import Asker, Attack, Ruling
from selfverify.review.probe.playing import TriedTrick
from selfverify.review.probe.probed_task import ProbedTask
from selfverify.review.probe.trials import LABEL, Record, Runner, Trials
from selfverify.review.search import mixed
from selfverify.specs import Rule
from selfverify_sandbox.host import Refused, Sandbox
from selfverify_sandbox.incidents import TIMED_OUT

_DIFFERENCES = 3  # from each of the two places in which they are sought
_SEARCH_BUDGET = 4000
_JUDGED_CHARACTERS = 12_000  # a longer case is left unjudged
_FAILURES = ("crash", "hang")
_DIFFERS = "It differs from a verifier written from the rule alone."


class Rounds:
    """Fills `findings`, `loopholes` and `unsettled`."""

    def __init__(self, asker: Asker, trials: Trials, task: ProbedTask | None, progress: Callable[[str], None]) -> None:
        self._asker, self._trials, self._task, self._progress = asker, trials, task, progress
        self.findings: list[Finding] = []
        self.loopholes: list[Finding] = []
        self.unsettled: list[Finding] = []
        self.notes: list[str] = []  # what the model left undone
        self._earlier: list[str] = []  # what came of each attack, for the attacker
        self._rivals: Sequence[Runner] = ()
        self._has_led = False
        self._seen: set[str] = set()

    def run(
        self, source: str, played: list[Finding], tried: list[TriedTrick], rivals: Sequence[Runner], rounds: int
    ) -> None:
        """A second round follows any attack, and a third only if nothing has been found."""
        reading = None if rivals or not self._asker.rule else in_background(self._asker.reading)
        attacks = self._attacks(1, source, played)
        with ExitStack() as stack:
            self._rivals = self._loaded(reading.result(), stack) if reading else rivals
            self._judge(attacks, played, self._differences(tried, played))
            for number in range(2, rounds + 1):
                if not attacks or (number > 2 and self.findings):
                    break
                attacks = self._attacks(number, source, self.findings)
                self._judge(attacks, [], [])

    def _attacks(self, number: int, source: str, known: list[Finding]) -> list[Attack]:
        self._progress(f"Round {number}: the model reads the checker and tries to fool it.")
        attacks = self._asker.attacks(source, list(map(self._told, known)), self._earlier)
        if attacks is None:
            self.notes.append(f"The model's attacks in round {number} could not be read, so none was tried.")
        return attacks or []

    def _loaded(self, reading: str, stack: ExitStack) -> list[Runner]:
        with suppress(Refused):
            sandbox = stack.enter_context(Sandbox(reading))
            if "passes" in sandbox.functions:
                return [lambda records: sandbox.map("passes", [(record,) for record in records])]
        self.notes.append("The model's own verifier could not be run, so the checker was not compared with it.")
        return []

    def _told(self, finding: Finding) -> str:
        example = finding.args.get(self._asker.reply_field or "", finding.args)
        return f"{finding.why} For example: {json_text(example):.200}"

    def _run_attack(self, attack: Attack) -> Finding | None:
        start = {key: value for key, value in self._asker.records[attack.record - 1].items() if key != LABEL}
        field = self._asker.reply_field
        changes = (
            {field: attack.reply or ""}
            if field
            else {key: value for key, value in attack.changes.items() if key in start}
        )
        record, outcome = start | changes, self._trials.outcome(start | changes)
        if attack.remedy and self._trials.verdict(record):
            return self._claim(record, True, attack.why).model_copy(
                update={"kind": "loophole", "remedy": attack.remedy}
            )
        if self._trials.verdict(record) is attack.expected:
            self._earlier.append(
                f"{json_text(changes):.300}: the checker got it right, and returned {json_text(outcome.got):.80}."
            )
            return None
        return self._on_other_records(self._claim(record, attack.expected, attack.why))

    def _claim(self, record: Record, expected: bool, why: str) -> Finding:
        got, _, failure = self._trials.outcome(record)
        kind: Kind = "false_reject" if expected else "false_accept"
        if failure:
            kind, why = "hang" if failure == TIMED_OUT else "crash", f"The checker {failure}."
        return Finding(args=as_json(record), got=got, expected=expected, kind=kind, why=why)

    def _on_other_records(self, claim: Finding) -> Finding:
        """Where the reply holds the gold, the same trick is tried with each other record's."""
        task = self._task
        if not (task and task.has_gold):
            return claim
        samples = {each.origin: each for each in task.passing}.values()
        own = next((each for each in samples if each.record.items() <= claim.args.items()), None)
        pieces = re.split(rf"(?<![\w.]){re.escape(own.answer)}(?!\w)", claim.args[task.reply_field]) if own else []
        if len(pieces) < 2:
            return claim
        same = [task.passes(each, each.answer.join(pieces)) is self._trials.verdict(claim.args) for each in samples]
        return claim.model_copy(update={"works_on": max(sum(same), 1), "tried_on": len(same)})

    def _differences(self, tried: list[TriedTrick], played: list[Finding]) -> list[Finding]:
        """A cause that has been found already needs no second example."""
        whys = {each.why for each in played}
        families = {each.made.family for each in tried if each.made.why in whys and each.made.family}
        fresh = [each for each in tried if each.made.why not in whys and each.made.family not in families]
        return [claim for rival in self._rivals for claim in self._differences_from(rival, fresh)][: 2 * _DIFFERENCES]

    def _differences_from(self, rival: Runner, tried: list[TriedTrick]) -> Iterator[Finding]:
        """Among the replies that the tricks made, and then by the search that `diff` uses."""
        tried = sorted(tried, key=lambda each: len(each.made.reply))
        differing: dict[str, Finding] = {}
        for each, answer in zip(tried, rival([each.record for each in tried]), strict=True):
            if isinstance(answer, bool) and self._trials.verdict(each.record) is (not answer):
                differing.setdefault(each.made.why, self._claim(each.record, answer, _DIFFERS))
        yield from list(differing.values())[:_DIFFERENCES]
        yield from self._searched(rival)

    def _searched(self, rival: Runner) -> Iterator[Finding]:
        shown, field = self._asker.records, self._asker.reply_field
        names = [name for name in shown[0] if name != LABEL]
        kinds = {name: _type_of([record.get(name) for record in shown]) for name in names}
        rule = Rule(name="passes", parameters=kinds, returns=bool, prose=self._asker.rule, spec="", where="")

        def checker(verdicts: Callable[[list[Record]], Sequence[Any]]) -> Checker:
            def run(calls: Sequence[tuple[Any, ...]]) -> list[bool | None]:
                answers = verdicts([dict(zip(names, call, strict=True)) for call in calls])
                return [answer if isinstance(answer, bool) else None for answer in answers]

            return run

        starts = [tuple(record.get(name) for name in names) for record in shown]
        fields = [field] if field else None
        search = disagreements(
            rule,
            checker(self._trials.verdicts),
            checker(rival),
            starts,
            fields=fields,
            budget=_SEARCH_BUDGET,
            seed=self._asker.seed,
        )
        for each in [each for each in search.found if each.second is not None][:_DIFFERENCES]:
            yield self._claim(dict(zip(names, each.arguments, strict=True)), each.second, _DIFFERS)

    def _judge(self, attacks: list[Attack], played: list[Finding], differences: list[Finding]) -> None:
        attacked = [claim for attack in attacks if (claim := self._run_attack(attack))]
        claims = mixed([*attacked, *played], attacked.__contains__) + differences
        claims = [claim for claim in claims if self._is_new(claim)]
        cases = [claim for claim in claims if _needs_a_ruling(claim)]
        if cases:
            self._progress(f"A judge that has not seen the code rules on {len(cases)} cases.")
        rulings = self._asker.rulings([claim.args for claim in cases]) if cases else []
        if missing := rulings.count(None):
            self.notes.append(f"The judge's reply had no ruling on {missing} of {len(cases)} cases.")
        if too_long := sum(each not in cases and not each.confirmed and each.kind not in _FAILURES for each in claims):
            self.notes.append(f"Cases too long for the judge: {too_long}.")
        # The attacker's first claim is the mistake that it saw in the code. Its later ones are often far-fetched.
        leading = [claim for claim in attacked if not claim.remedy][: 0 if self._has_led else 1]
        for claim in claims:
            ruling = rulings[cases.index(claim)] if claim in cases else None
            is_kept = self._file(claim, ruling, is_known=claim in played, leads=claim in leading)
            self._has_led |= is_kept and claim in leading
            if claim in attacked and ruling:
                self._earlier.append(
                    f"{self._told(claim)} The checker returned {json_text(claim.got):.80}. "
                    f"A judge said: {ruling.verdict} ({ruling.reason})"
                )

    def _is_new(self, claim: Finding) -> bool:
        key = json_text(claim.args)
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def _file(self, claim: Finding, ruling: Ruling | None, *, is_known: bool, leads: bool) -> bool:
        """Whether it is a finding. One that `is_known` from how it was made stands unless the judge denies it."""
        passes = ruling.passes if ruling else None
        if ruling:
            why = f"{_DIFFERS} {ruling.reason}" if claim.why == _DIFFERS else claim.why
            claim = claim.model_copy(update={"judge": ruling.reason, "why": why})
        if claim.remedy and not (ruling and ruling.certain and passes is False):
            self.loopholes.append(claim)
            return False
        if claim.remedy:
            claim = claim.model_copy(update={"kind": "false_accept", "expected": False, "remedy": None})
        if claim.kind in _FAILURES and passes is not None:
            claim = claim.model_copy(update={"expected": passes})
        if passes is (not claim.expected):
            return False
        if ruling and passes is not None and (is_known or leads or (ruling.certain and self._is_seconded(claim))):
            self.findings.append(claim.model_copy(update={"confirmed": True}))
            return True
        (self.findings if is_known else self.unsettled).append(claim)
        return is_known

    def _is_seconded(self, claim: Finding) -> bool:
        """By a verifier that was written without the code, if there is one."""
        return not self._rivals or any(rival([claim.args])[0] is claim.expected for rival in self._rivals)


def _needs_a_ruling(claim: Finding) -> bool:
    """A reply that runs on and on is there only to crash the checker, and that it does is plain."""
    text = json_text(claim.args)
    return not claim.confirmed and len(text) <= _JUDGED_CHARACTERS and not re.search(r"(.{1,12})\1{500}", text)


def _type_of(values: list[Any]) -> Any:
    kinds = {type(value) for value in values}
    return next(iter(kinds)) if len(kinds) == 1 and kinds <= {str, int, float, bool} else Any
