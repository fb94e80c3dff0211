"""Choose each task's code: any that the reference accepts, or else the best supported, once the user has been asked."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from selfverify.errors import SynthesisError
from selfverify.records.types import show, show_call
from selfverify.review.question import Question, Review
from selfverify.runtime.transcript import Event
from selfverify.specs import Example, Rule
from selfverify.synthesis import feedback
from selfverify.synthesis.accounting import declared
from selfverify.synthesis.attempts import Attempt
from selfverify.synthesis.interview import Interview
from selfverify.synthesis.publish import Support
from selfverify.synthesis.reviewing import reviewed_rule
from selfverify.synthesis.sampler import Sampler
from selfverify.synthesis.tasks import Plan, Task
from selfverify.synthesis.votes import Votes, of_one_account
from selfverify.validation.judge import Miss

FINDING, ASKED_FINDINGS = "a record that fooled an earlier sample", 3
SUSPECT_ROUNDS = 3  # after which a model that keeps contradicting one label is taken at its word


class _Compared(NamedTuple):
    task: Task
    samples: list[Attempt]  # that passed
    disputes: list[Question]


class Agreement:
    def __init__(self, sampler: Sampler, interview: Interview, *, is_reworded: bool = False) -> None:
        """`is_reworded` says that the English changed since the last lock, so that any label may be out of date."""
        self._is_reworded = is_reworded
        self._sampler, self._suite, self.interview = sampler, sampler.suite, interview
        self._heard = 0  # replies that the samples have been held to
        self._asked_about: set[str] = set()  # code
        self._suspects: dict[str, Miss] = {}  # by the label's place
        self._compared: dict[str, _Compared] = {}  # by task

    @property
    def warnings(self) -> list[str]:
        return [feedback.suspicion(miss) for miss in self._suspects.values() if not self._is_assumed(miss)]

    @property
    def rivals(self) -> list[str]:
        """All the code that passed where there is no reference."""
        return [each.task.complete(sample.code) for each in self._compared.values() for sample in each.samples]

    @property
    def disputes(self) -> list[Question]:
        """The inputs on which that code still disagrees."""
        return [question for each in self._compared.values() for question in each.disputes]

    def support(self) -> Support:
        """What the task with the least of it has. Edits that fit the labels second nothing."""
        written = [[sample for sample in each.samples if sample.copies] for each in self._compared.values()]
        if not self.disputes and all(len(samples) > 1 for samples in written):
            return Support.AGREED
        is_seconded = all(sum(sample.copies for sample in samples) > 1 for samples in written)
        return Support.SECONDED if is_seconded else Support.ALONE

    def write(self, plan: Plan) -> str:
        """The verifier's code, once each task that has none is settled."""
        for task in plan.tasks:
            if not self._sampler.tries[task.name]:
                self._sampler.report(task, "waiting")
        try:
            for task in plan.tasks:
                if task.name not in plan.accepted:
                    plan.accepted[task.name] = self.settle(task)
                    self._sampler.report(task, "accepted")
        except SynthesisError:
            self.require_answers(strict=False)  # an unsettled helper may be the cause
            raise
        self.require_answers(strict=False)
        return plan.assemble(plan.accepted)

    def settle(self, task: Task) -> str:
        if not any(map(self._suite.is_open, task.functions)):
            return min((sample.code for sample in self._gather(task)), key=len)
        votes = Votes(task, self._suite)
        while True:
            samples = of_one_account(self._gather(task), self._suite.spec)
            votes.count(samples)
            disputes = votes.disputes(samples)
            for question in disputes:
                if not self._is_left_to_review(question.rule) and self.interview.ask(question):
                    break
            if not self._apply_replies(task):
                break
        self._compared[task.name] = _Compared(task, samples, disputes)
        best = votes.best(samples)
        if not disputes:
            self._require_variety(task, votes, best)
        return best

    def consult(self, plan: Plan, code: str, review: Review) -> bool:
        """Ask the questions about this code in one sitting. After any reply, the code must be chosen again."""
        rule = reviewed_rule(self._suite)
        if rule is None or not self._is_left_to_review(rule) or code in self._asked_about:
            return False
        self._asked_about.add(code)
        self.interview.ask_all(review.questions)
        task = plan.task_of(rule.name)
        if has_replies := self._apply_replies(task):
            del plan.accepted[task.name]
        return has_replies

    def send_back(self, plan: Plan, findings: Sequence[Example]) -> None:
        """Hold all code to the probe's findings from now on."""
        task = plan.task_of(findings[0].rule)
        self.interview.assume(findings)
        refuted = self._sampler.refute(task)
        self._sampler.events.append(Event(rule=task.name, fooled_by=tuple(map(str, findings)), refuted=refuted))
        del plan.accepted[task.name]

    def with_findings(self, review: Review) -> Review:
        """A repair rests on a judge's word alone, so the user is asked about it first."""
        rules, doubt = self._suite.spec.rules, "the code was repaired to give this, on the word of a model"
        questions = [
            Question.about(rules[label.rule], label.arguments, [label.expected], summary=FINDING, doubt=doubt)
            for label in self.interview.assumed[:ASKED_FINDINGS]
        ]
        return review.model_copy(update={"questions": (*questions, *review.questions)})

    def _is_assumed(self, miss: Miss) -> bool:
        return any(label.arguments == miss.arguments for label in self.interview.assumed)

    def _is_left_to_review(self, rule: Rule) -> bool:
        """A paragraph's code is reviewed, disputes included. Of any other rule, the smallest dispute is asked."""
        reviewed = reviewed_rule(self._suite)
        return self._suite.spec.paragraph is not None and reviewed is not None and reviewed.name == rule.name

    def _gather(self, task: Task) -> list[Attempt]:
        """Sample until enough code passes. SynthesisError if none does within the budget."""
        sampler, attempts, budget = self._sampler, self._sampler.attempts[task.name], task.budget
        fruitful_rounds = 0
        while len(attempts.passed) < budget.quorum and fruitful_rounds < budget.patience and sampler.samples_left(task):
            if sampler.sample(task):
                fruitful_rounds += 1
            if not attempts.passed and not self._doubt_the_tests(task):
                break
        if not attempts.passed:
            raise sampler.defeat(task, self._advice(task))
        return attempts.passed

    def _advice(self, task: Task) -> list[str]:
        """About the labels that may be to blame for a defeat."""
        spec, closest = self._suite.spec, self._sampler.attempts[task.name].closest()
        missed = [miss.arguments for miss in closest.failure.misses] if closest and closest.failure else []
        findings = [label for label in self.interview.assumed if label.arguments in missed]
        return [
            *(feedback.suspicion(miss) for _, miss in self._sampler.suspects(task) if not self._is_assumed(miss)),
            *(feedback.unmet_finding(label, spec.rules[label.rule], spec.label) for label in findings),
        ]

    def _doubt_the_tests(self, task: Task) -> bool:
        """Ask about a label that all samples contradict, or an input that stops them all. False to give up."""
        rules, rounds = self._suite.spec.rules, self._sampler.rounds[task.name]
        may_be_outdated = self._is_reworded and rounds == 1 and not self.interview.assumed
        suspects = self._sampler.suspects(task, any_number=may_be_outdated)
        for rule, miss in suspects:
            if self.interview.ask(_about_label(rules[rule], miss)):
                self._suspects.pop(miss.where, None)
            elif not any(reply.arguments == miss.arguments for reply in self.interview.replies):
                self._suspects[miss.where] = miss
        obstacle = self._sampler.attempts[task.name].obstacle()
        if obstacle is not None and rounds > 1 and self._suite.is_open(task.name):
            self.interview.ask(Question.about(rules[task.name], obstacle, ()))
        if may_be_outdated and self._suspects:  # a repair would bend the code back to the old wording
            raise SynthesisError(feedback.out_of_date(list(self._suspects.values())))
        if self._new_replies(task):
            self._sampler.retest(task)
            return True
        return not (rounds >= SUSPECT_ROUNDS and any(miss.where in self._suspects for _, miss in suspects))

    def _apply_replies(self, task: Task) -> bool:
        """Rule out the samples that new replies contradict. Says whether there were any replies."""
        replies = self._new_replies(task)
        if replies and (refuted := self._sampler.refute(task)):
            self._sampler.events[-1] = self._sampler.events[-1].model_copy(update={"refuted": refuted})
        return bool(replies)

    def _new_replies(self, task: Task) -> list[Example]:
        replies, self._heard = self.interview.replies[self._heard :], len(self.interview.replies)
        self._sampler.events += [Event(rule=task.name, answered=str(reply)) for reply in replies]
        return replies

    def _require_variety(self, task: Task, votes: Votes, code: str) -> None:
        """Code that gives one result on every input is a check that cannot fail, unless there is a reason.

        Real records may all be alike, which the user is told, and a model may have the rest of the rule to judge.
        """
        for name in votes.trials:
            rule, results = self._suite.spec.rules[name], votes.results(code, name)
            telling = [results[at] for at, trial in votes.valid_trials(name) if self._suite.is_telling(name, trial)]
            is_excused = not task.must_agree and bool(rule.labelled or rule.unlabelled or declared(code))
            if len(outcomes := set(map(show, telling))) < 2 and not is_excused:
                raise SynthesisError(
                    f'Not locked: the samples of "{name}" agree, but give {next(iter(outcomes), "nothing"):.60} on '
                    f"every input tried, which shows nothing. At {rule.where}, declare inputs that reach another "
                    "result, or add an example with one."
                )

    def require_answers(self, *, strict: bool) -> None:
        """An open dispute is an error if other code builds on its task, and otherwise only if `strict`."""
        disputed = [each for each in self._compared.values() if each.disputes]
        if fatal := [each.disputes[0] for each in disputed if strict or each.task.must_agree]:
            raise SynthesisError(
                "Not locked: samples disagree. Run this in a terminal to answer, or add each line below to the spec "
                "with the right result. If many inputs are invalid, declare the valid ones under inputs.\n"
                + "\n".join(
                    f"{question.rule.where}: {question}\n    {self._line_to_add(question)}" for question in fatal
                )
            )

    def _line_to_add(self, question: Question) -> str:
        rule = question.rule
        if not rule.examples_file:
            return f"- {show_call(rule.name, question.arguments)} == ...   (or == invalid)"
        record = json.dumps(question.args, ensure_ascii=False)
        return f'{record[:-1]}, "{self._suite.spec.label}": ...}}   (in {rule.examples_file})'


def _about_label(rule: Rule, miss: Miss) -> Question:
    return Question.about(
        rule,
        miss.arguments,
        (miss.actual, miss.expected),
        summary=f"the record at {miss.where}",
        doubt=f"every sample contradicts its label, {show(miss.expected)}",
    )
