"""Accept a rule that has no reference: when different samples agree, and the user has settled where they did not."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

from selfverify._base import Frozen
from selfverify.errors import InputError, SynthesisError
from selfverify.specs import Example, Rule
from selfverify.specs.fields import read_plain
from selfverify.specs.markdown import parse_python
from selfverify.specs.types import conforms, parse_value, same, show, show_call
from selfverify.validation import Suite
from selfverify.validation.suite import Trial
from selfverify_sandbox.host import Sandbox

QUORUM = 3
QUESTIONS = 5  # for each rule


class Question(Frozen):
    """An input on which samples disagree. The reply is the right result, or `Question.INVALID`."""

    INVALID: ClassVar[object] = object()

    rule: Rule
    arguments: tuple[Any, ...]
    options: tuple[Any, ...]

    def __str__(self) -> str:
        return f"{show_call(self.rule.name, self.arguments)}: {' or '.join(map(show, self.options))}?"


Oracle = Callable[[Question], Any]


class Open(SynthesisError):
    """A question that nobody was there to answer."""

    def __init__(self, question: Question, leader: str) -> None:
        super().__init__(str(question))
        self.question, self.leader = question, leader


def agreed(
    rule: Rule,
    passing: Iterator[str],
    complete: Callable[[str], str],
    suite: Suite,
    oracle: Oracle | None,
    save: Callable[[Example], None],
) -> str:
    """The shortest of at least three samples that behave alike, once no other sample behaves otherwise.

    `passing` gives distinct samples that pass the examples, and `save` makes an answer one more example.
    """
    trials = list(suite.trials(rule.name))
    samples: dict[str, list[Any]] = {}  # the results of each, trial by trial
    ignored: set[int] = set()
    answers: dict[int, Any] = {}
    while True:
        while len(samples) < QUORUM:
            code = next(passing)
            with Sandbox(complete(code)) as sandbox:
                results = sandbox.map(rule.name, [trial.arguments for trial in trials])
            if all(same(results[at], reply) for at, reply in answers.items()):
                samples[code] = results
        splits = {at: split for at in range(len(trials)) if at not in ignored and any(split := _split(samples, at))}
        if not splits:
            _require_variety(samples, trials, ignored, rule)
            return min(samples, key=len)
        at = min(splits, key=lambda at: (len(trials[at].key), trials[at].key))
        options = tuple(results[at] for index, results in enumerate(samples.values()) if splits[at][index] == index)
        question = Question(rule=rule, arguments=trials[at].arguments, options=options)
        if oracle is None or len(answers) + len(ignored) == QUESTIONS:
            usual = Counter(splits[at]).most_common(1)[0][0]
            raise Open(question, list(samples)[usual])
        reply = oracle(question)
        valid = reply is not Question.INVALID
        if valid and not conforms(reply, rule.returns):
            raise InputError(f"{show(reply)} cannot be a result of {rule.signature}.")
        save(Example(rule=rule.name, arguments=question.arguments, expected=reply if valid else None, valid=valid))
        if not valid:
            ignored.add(at)
        else:
            answers[at] = reply
            samples = {code: results for code, results in samples.items() if same(results[at], reply)}


def _split(samples: dict[str, list[Any]], at: int) -> list[int]:
    """For each sample, the index of the first that gives the same result on this trial. All zero if they agree."""
    column = [results[at] for results in samples.values()]
    return [next((index for index, other in enumerate(column) if same(other, value)), 0) for value in column]


def _require_variety(samples: dict[str, list[Any]], trials: list[Trial], ignored: set[int], rule: Rule) -> None:
    results = next(iter(samples.values()))
    outcomes = {show(results[at]) for at, trial in enumerate(trials) if at not in ignored and trial.origin != "example"}
    if len(outcomes) < 2:
        usual = next(iter(outcomes), "nothing")
        raise SynthesisError(
            f'No winner: the samples of "{rule.name}" agree, but give {usual:.60} on every input '
            f"tried, which shows nothing. At {rule.where}, add an example with another result, or declare inputs."
        )


def open_questions(questions: list[Question]) -> str:
    lines = [
        f"{question.rule.where}: {question}\n    - {show_call(question.rule.name, question.arguments)} == ..."
        for question in questions
    ]
    return (
        "No winner: samples disagree. Run this in a terminal to answer, or add each line below to the spec with "
        "the right result, or with `invalid`. If many inputs are invalid, declare the valid ones under inputs.\n"
        + "\n".join(lines)
    )


def read_reply(question: Question, text: str) -> Any:
    """A value as an example would spell it. Raises ValueError."""
    try:
        statement = parse_python(text.strip())
        return read_plain(parse_value(statement.value), question.rule.returns)  # type: ignore[attr-defined]
    except (SyntaxError, IndexError, AttributeError, TypeError, ArithmeticError):
        raise ValueError('write a value such as "text", 1.5, True or date(2024, 3, 1)') from None
