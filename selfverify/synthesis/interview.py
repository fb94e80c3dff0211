"""Ask the user for the right result of an input, and keep the reply as a labelled example."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from selfverify._internal.base import Root
from selfverify.errors import InputError
from selfverify.records.types import conforms, parse_value, same, show, show_call
from selfverify.records.values import read_plain
from selfverify.review.question import Question
from selfverify.specs import Example, load_spec
from selfverify.specs.labelling import add_example
from selfverify.specs.signatures import parse_python
from selfverify.validation.suite import Suite

QUESTIONS = 8  # for each rule

Oracle = Callable[[Question], Any]


class Interview:
    """The oracle's replies are saved into the spec, and the suite learns them."""

    def __init__(self, suite: Suite, oracle: Oracle | None, root: Root) -> None:
        self._suite, self._oracle, self._root = suite, oracle, root
        self._counts: Counter[str] = Counter()
        self._asked: set[str] = set()
        self.replies: list[Example] = []

    def left(self, rule: str) -> int:
        return QUESTIONS - self._counts[rule] if self._oracle else 0

    def ask(self, question: Question) -> Example | None:
        """None if nobody can be asked, the rule has had its questions, or this one was skipped."""
        rule, key = question.rule, show_call(question.rule.name, question.arguments)
        if self._oracle is None or not self.left(rule.name) or key in self._asked:
            return None
        self._counts[rule.name] += 1
        self._asked.add(key)
        reply = self._oracle(question)
        if reply is Question.SKIP:
            return None
        if (valid := reply is not Question.INVALID) and not conforms(reply, rule.returns):
            raise InputError(f"{show(reply)} cannot be a result of {rule.signature}.")
        example = Example(rule=rule.name, arguments=question.arguments, expected=reply if valid else None, valid=valid)
        add_example(self._suite.spec, example)
        self._suite.learn(load_spec(self._suite.spec.name, root=self._root))
        self.replies.append(example)
        return example

    def ask_all(self, questions: Sequence[Question]) -> None:
        """Stops at a reply that contradicts the code."""
        for question in questions:
            reply = self.ask(question)
            if reply and reply.valid and not (question.options and same(question.options[0], reply.expected)):
                return


def read_reply(question: Question, text: str) -> Any:
    """A paragraph's result as a label would spell it, and a signature's as an example would. Raises ValueError."""
    if question.rule.examples_file:
        return question.rule.reader.read_label(text.strip(), question.rule.returns)
    try:
        statement = parse_python(text.strip())
        return read_plain(parse_value(statement.value), question.rule.returns)  # type: ignore[attr-defined]
    except (SyntaxError, IndexError, AttributeError, TypeError, ArithmeticError):
        raise ValueError('write a value such as "text", 1.5, True or date(2024, 3, 1)') from None
