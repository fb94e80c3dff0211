"""Accept a rule that has no reference: when different samples agree, and the user has settled where they did not."""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any, ClassVar

from selfverify._base import Frozen, Root
from selfverify.errors import InputError, SynthesisError
from selfverify.specs import Example, Rule, load_spec
from selfverify.specs.labelling import add_example
from selfverify.specs.signatures import parse_python
from selfverify.specs.types import conforms, parse_value, same, show, show_call
from selfverify.specs.values import read_plain
from selfverify.synthesis.sampler import Sampler, Task
from selfverify.validation import Suite
from selfverify.validation.suite import Arguments, Trial
from selfverify_sandbox.host import Sandbox

QUORUM = 3
QUESTIONS = 5  # for each rule


class Question(Frozen):
    """An input on which samples disagree, or all fail. The reply is the right result, or `Question.INVALID`."""

    INVALID: ClassVar[object] = object()

    rule: Rule
    arguments: tuple[Any, ...]
    options: tuple[Any, ...]

    def __str__(self) -> str:
        options = " or ".join(map(show, self.options)) or "the samples fail on this. What is the result"
        return f"{show_call(self.rule.name, self.arguments)}: {options}?"


Oracle = Callable[[Question], Any]


class Agreement:
    """Settles the rules of one spec. The oracle's replies are saved into the spec, and the suite learns them."""

    def __init__(self, sampler: Sampler, suite: Suite, oracle: Oracle | None, root: Root) -> None:
        self._sampler, self._suite, self._oracle, self._root = sampler, suite, oracle, root
        self._replies: dict[str, dict[str, Any]] = defaultdict(dict)  # by rule, then by a trial's key
        self.open: dict[str, Question] = {}  # by rule: what nobody was there to answer

    def settle(self, task: Task) -> str:
        """The shortest of at least three samples that behave alike, once no other sample behaves otherwise.

        If a question stays open, one of the majority, so that later rules can be tried and all asked about at once.
        """
        rule = self._suite.spec.rules[task.name]
        batches = self._sampler.passing(task, functools.partial(self._ask_about_failure, rule))
        trials = list(self._suite.trials(rule.name))
        samples: dict[str, list[Any]] = {}  # the results of each, trial by trial
        while True:
            while len(samples) < QUORUM:
                samples |= {code: _run(task, code, trials) for code in next(batches)}
                samples = self._consistent(samples, trials, rule)
            ruled_out = [key for key, reply in self._replies[rule.name].items() if reply is Question.INVALID]
            valid = [at for at, trial in enumerate(trials) if trial.key not in ruled_out]
            splits = {at: split for at in valid if any(split := _split(samples, at))}
            if not splits:
                results = next(iter(samples.values()))
                _require_variety(rule, [results[at] for at in valid if self._suite.is_telling(rule.name, trials[at])])
                return min(samples, key=len)
            at = min(splits, key=lambda at: (len(trials[at].key), trials[at].key))
            options = tuple(results[at] for index, results in enumerate(samples.values()) if splits[at][index] == index)
            question = Question(rule=rule, arguments=trials[at].arguments, options=options)
            if not (record := self._ask(question)):
                self.open[rule.name] = question
                return list(samples)[Counter(splits[at]).most_common(1)[0][0]]
            left = self._consistent(samples, trials, rule)
            record["refuted"], samples = [code for code in samples if code not in left], left

    def _consistent(self, samples: dict[str, list[Any]], trials: list[Trial], rule: Rule) -> dict[str, list[Any]]:
        replies = self._replies[rule.name]
        known = {at: replies[trial.key] for at, trial in enumerate(trials) if trial.key in replies}
        return {
            code: results
            for code, results in samples.items()
            if all(reply is Question.INVALID or same(results[at], reply) for at, reply in known.items())
        }

    def _ask_about_failure(self, rule: Rule, arguments: Arguments) -> bool:
        return bool(self._ask(Question(rule=rule, arguments=arguments, options=())))

    def _ask(self, question: Question) -> dict[str, Any] | None:
        """The transcript's record of the reply; None if nobody can be asked, or the rule has had its questions."""
        rule = question.rule
        if self._oracle is None or len(self._replies[rule.name]) >= QUESTIONS:
            return None
        reply = self._oracle(question)
        if (valid := reply is not Question.INVALID) and not conforms(reply, rule.returns):
            raise InputError(f"{show(reply)} cannot be a result of {rule.signature}.")
        self._replies[rule.name][repr(question.arguments)] = reply
        example = Example(rule=rule.name, arguments=question.arguments, expected=reply if valid else None, valid=valid)
        add_example(self._suite.spec, example)
        self._suite.learn(load_spec(self._suite.spec.name, root=self._root))
        self._sampler.records.append(record := {"rule": rule.name, "answered": str(example)})
        return record

    def require_answers(self) -> None:
        lines = [
            f"{question.rule.where}: {question}\n    - {show_call(name, question.arguments)} == ..."
            for name, question in self.open.items()
        ]
        if lines:
            raise SynthesisError(
                "No winner: samples disagree. Run this in a terminal to answer, or add each line below to the spec "
                "with the right result, or with `invalid`. If many inputs are invalid, declare the valid ones under "
                "inputs.\n" + "\n".join(lines)
            )


def _run(task: Task, code: str, trials: list[Trial]) -> list[Any]:
    with Sandbox(task.complete(code)) as sandbox:
        return sandbox.map(task.name, [trial.arguments for trial in trials])


def _split(samples: dict[str, list[Any]], at: int) -> list[int]:
    """For each sample, the index of the first that gives the same result on this trial. All zero if they agree."""
    column = [results[at] for results in samples.values()]
    return [next((index for index, other in enumerate(column) if same(other, value)), 0) for value in column]


def _require_variety(rule: Rule, results: list[Any]) -> None:
    outcomes = set(map(show, results))
    if len(outcomes) < 2:
        usual = next(iter(outcomes), "nothing")
        raise SynthesisError(
            f'No winner: the samples of "{rule.name}" agree, but give {usual:.60} on every input '
            f"tried, which shows nothing. At {rule.where}, declare inputs that reach another result, "
            "or add an example with one."
        )


def read_reply(question: Question, text: str) -> Any:
    """A value as an example would spell it. Raises ValueError."""
    try:
        statement = parse_python(text.strip())
        return read_plain(parse_value(statement.value), question.rule.returns)  # type: ignore[attr-defined]
    except (SyntaxError, IndexError, AttributeError, TypeError, ArithmeticError):
        raise ValueError('write a value such as "text", 1.5, True or date(2024, 3, 1)') from None
