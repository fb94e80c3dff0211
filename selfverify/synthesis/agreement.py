"""Choose a task's code: any that the reference accepts, or else the best supported, once the user has been asked."""

import json

from selfverify import review as questions
from selfverify._internal.base import Root
from selfverify.errors import SynthesisError
from selfverify.records.types import show, show_call
from selfverify.specs import Example, Rule
from selfverify.specs.values import as_json, as_record
from selfverify.synthesis import feedback
from selfverify.synthesis.attempts import Attempt
from selfverify.synthesis.interview import Interview, Oracle, Question
from selfverify.synthesis.reviewing import Reviewer
from selfverify.synthesis.sampler import Sampler
from selfverify.synthesis.tasks import Task
from selfverify.synthesis.votes import Votes
from selfverify.validation import Suite
from selfverify.validation.judge import Miss

SUSPECT_ROUNDS = 3  # after which a capable model that keeps contradicting one label is taken at its word


class Agreement:
    def __init__(self, sampler: Sampler, suite: Suite, oracle: Oracle | None, root: Root) -> None:
        self._sampler, self._suite, self._interview = sampler, suite, Interview(suite, oracle, root)
        self._heard = 0  # replies that the samples have been held to
        self._suspects: dict[str, Miss] = {}  # by the label's place
        self.reviewer = Reviewer(suite, sampler.model, sampler.held_out)
        self.open: dict[str, Question] = {}  # by task: a disagreement that nobody settled
        self.lone: set[str] = set()  # tasks for which the model found one way only
        self.single: set[str] = set()  # those of them for which it did so only once

    @property
    def warnings(self) -> list[str]:
        return [*map(feedback.suspicion, self._suspects.values()), *self.reviewer.warnings]

    def settle(self, task: Task) -> str:
        if not any(map(self._suite.is_open, task.functions)):
            return min((sample.code for sample in self._gather(task)), key=len)
        votes = Votes(task, self._suite)
        while True:
            samples = self._gather(task)
            best, splits = votes.best(samples), votes.splits(samples)
            self.reviewer.compare([task.complete(sample.code) for sample in samples], splits)
            disputes = [
                Question(rule=self._suite.spec.rules[split.rule], arguments=split.arguments, options=split.results)
                for split in splits
            ]
            self._consult(task, task.complete(best), disputes)
            if not self._apply_replies(task, votes):
                break
        self.open.pop(task.name, None)
        if disputes:
            self.open[task.name] = disputes[0]
        else:
            self._require_variety(votes, best)
        written = [sample for sample in samples if not sample.edits]  # edits that fit the labels second nothing
        if len(written) < 2:
            self.lone.add(task.name)
        if sum(sample.copies for sample in written) < 2:
            self.single.add(task.name)
        return best

    def _gather(self, task: Task) -> list[Attempt]:
        """Sample until enough code passes. SynthesisError if none does within the budget."""
        sampler, attempts = self._sampler, self._sampler.attempts[task.name]
        fruitful = 0  # rounds that gave passing code
        if not attempts.passed and sampler.mend(task):  # a reply may have ruled out all that had passed
            fruitful += 1
        while len(attempts.passed) < task.quorum and fruitful < task.patience and sampler.samples_left(task):
            any_passed = sampler.sample(task)
            any_mended = sampler.mend(task)  # even beside a passing sample, to have its rivals
            if any_passed or any_mended:
                fruitful += 1
            if not attempts.passed and not self._doubt_the_tests(task):
                break
        if not attempts.passed:
            raise sampler.defeat(task)
        return attempts.passed

    def _doubt_the_tests(self, task: Task) -> bool:
        """Ask about a label that all samples contradict, or an input that stops them all. False to give up."""
        attempts, rounds = self._sampler.attempts[task.name], self._sampler.rounds[task.name]
        rules = self._suite.spec.rules
        # A small model's samples often share a mistake, so theirs is no reason to doubt a label.
        suspects = [] if self._sampler.profile.needs_steps else attempts.suspects()
        suspects = [(rule, miss) for rule, miss in suspects if self._suite.is_open(rule) and rules[rule].is_paragraph]
        for rule, miss in suspects:
            if self._interview.ask(_about_label(rules[rule], miss)):
                self._suspects.pop(miss.where, None)
            elif not any(reply.arguments == miss.arguments for reply in self._interview.replies):
                self._suspects[miss.where] = miss
        obstacle = attempts.obstacle() if rounds > 1 and self._suite.is_open(task.name) else None
        if obstacle is not None:
            self._interview.ask(Question(rule=rules[task.name], arguments=obstacle, options=()))
        if self._note_replies(task):
            self._sampler.retest(task)
            return True
        return not (rounds >= SUSPECT_ROUNDS and any(miss.where in self._suspects for _, miss in suspects))

    def _consult(self, task: Task, code: str, disputes: list[Question]) -> None:
        """A paragraph's code is reviewed, disputes included. Of any other rule, only the smallest dispute is asked."""
        rule = self.reviewer.rule
        if rule and rule.is_paragraph and rule.name in task.functions and self._interview.left(rule.name):
            if self._interview.review(rule, self.reviewer.review(code)):
                return
            disputes = [question for question in disputes if question.rule.name != rule.name]
        for question in disputes:
            if self._interview.ask(question):
                return

    def _apply_replies(self, task: Task, votes: Votes) -> bool:
        """Rule out the samples that new replies contradict. Says whether there were any replies."""
        replies = self._note_replies(task)
        if replies and (refuted := votes.contradicting(self._sampler.attempts[task.name].passed, replies)):
            self._sampler.records[-1]["refuted"] = refuted
            self._sampler.retest(task, refuted)
        return bool(replies)

    def _note_replies(self, task: Task) -> list[Example]:
        replies, self._heard = self._interview.replies[self._heard :], len(self._interview.replies)
        self._sampler.records += [{"rule": task.name, "answered": str(reply)} for reply in replies]
        return replies

    def _require_variety(self, votes: Votes, code: str) -> None:
        for name in votes.trials:
            rule, results = self._suite.spec.rules[name], votes.results(code, name)
            telling = [results[at] for at, trial in votes.valid_trials(name) if self._suite.is_telling(name, trial)]
            if len(outcomes := set(map(show, telling))) < 2 and not (rule.is_paragraph and rule.labelled):
                raise SynthesisError(
                    f'No winner: the samples of "{name}" agree, but give {next(iter(outcomes), "nothing"):.60} on '
                    f"every input tried, which shows nothing. At {rule.where}, declare inputs that reach another "
                    "result, or add an example with one."
                )

    def require_answers(self, *, strict: bool) -> None:
        """A signature's open dispute is an error, as later rules build on it. Any other is one only if `strict`."""
        fatal = [
            question
            for task, question in self.open.items()
            if strict or (task == question.rule.name and not question.rule.is_paragraph)
        ]
        if fatal:
            raise SynthesisError(
                "No winner: samples disagree. Run this in a terminal to answer, or add each line below to the spec "
                "with the right result. If many inputs are invalid, declare the valid ones under inputs.\n"
                + "\n".join(
                    f"{question.rule.where}: {question}\n    {self._line_to_add(question)}" for question in fatal
                )
            )

    def _line_to_add(self, question: Question) -> str:
        rule = question.rule
        if not rule.is_paragraph:
            return f"- {show_call(rule.name, question.arguments)} == ...   (or == invalid)"
        record = json.dumps(as_record(rule, question.arguments), ensure_ascii=False)
        return f'{record[:-1]}, "{self._suite.spec.label}": ...}}   (in {rule.examples_file})'


def _about_label(rule: Rule, miss: Miss) -> Question:
    finding = questions.Question(
        args=as_record(rule, miss.arguments),
        answer=as_json(miss.actual),
        summary=f"the record at {miss.where}",
        doubt=f"its label, {show(miss.expected)}, which every sample contradicts",
    )
    return Question(rule=rule, arguments=miss.arguments, options=(miss.actual, miss.expected), finding=finding)
