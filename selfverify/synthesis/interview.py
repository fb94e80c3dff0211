"""Ask the user for the right result of an input, and keep the reply as a labelled example."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from selfverify._internal.base import Root
from selfverify.errors import InputError
from selfverify.records.spellings import does_not_apply
from selfverify.records.types import conforms, parse_value, show, show_call
from selfverify.records.values import read_plain
from selfverify.review.question import Question
from selfverify.specs import Example, Spec, load_spec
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
        self.assumed: list[Example] = []  # labels that a model gave, on inputs that the user has not ruled on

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
        valid, applies = reply is not Question.INVALID, reply is not Question.NOT_APPLICABLE
        if valid and applies and not conforms(reply, rule.returns):
            raise InputError(f"{show(reply)} cannot be a result of {rule.signature}.")
        expected = reply if valid and applies else None
        example = Example(rule=rule.name, arguments=question.arguments, expected=expected, valid=valid, applies=applies)
        add_example(self._suite.spec, example)
        self.replies.append(example)
        self.assumed = [label for label in self.assumed if label.arguments != question.arguments]
        self.assume([])
        return example

    def ask_all(self, questions: Sequence[Question]) -> None:
        for question in questions:
            self.ask(question)

    def assume(self, labels: Sequence[Example]) -> None:
        """Test code on these too, for this run alone. The user's reply about the same input takes a label's place."""
        self.assumed += labels
        spec = self.saved_spec()
        rules = {
            name: rule.model_copy(update={"examples": (*rule.examples, *(e for e in self.assumed if e.rule == name))})
            for name, rule in spec.rules.items()
        }
        self._suite.learn(spec.model_copy(update={"rules": rules}))

    def saved_spec(self) -> Spec:
        return load_spec(self._suite.spec.name, root=self._root)


def read_reply(question: Question, text: str) -> Any:
    """A paragraph's result as a label would spell it, and a signature's as an example would. Raises ValueError."""
    if question.rule.examples_file:
        if question.rule.returns is bool and does_not_apply(text.strip()):
            return Question.NOT_APPLICABLE
        return question.rule.reader.read_label(text.strip(), question.rule.returns)
    try:
        statement = parse_python(text.strip())
        return read_plain(parse_value(statement.value), question.rule.returns)  # type: ignore[attr-defined]
    except (SyntaxError, IndexError, AttributeError, TypeError, ArithmeticError):
        raise ValueError('write a value such as "text", 1.5, True or date(2024, 3, 1)') from None
