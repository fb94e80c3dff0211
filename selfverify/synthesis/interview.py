"""Ask the user for the right result of an input, and keep the reply as a labelled example."""

from collections import Counter
from collections.abc import Callable
from typing import Any, ClassVar

from selfverify import review as questions
from selfverify._internal.base import Frozen, Root
from selfverify.errors import InputError
from selfverify.records.types import conforms, parse_value, same, show, show_call
from selfverify.records.values import read_plain
from selfverify.specs import Example, Rule, load_spec
from selfverify.specs.labelling import add_example
from selfverify.specs.signatures import parse_python
from selfverify.specs.values import read_arguments, read_label
from selfverify.validation import Suite

QUESTIONS = 8  # for each rule


class Question(Frozen):
    """An input whose right result would say much. The reply is that result, `Question.INVALID` or `Question.SKIP`.

    `options` are the results that code gave. With a `finding`, the first is that of the code under review.
    """

    INVALID: ClassVar[object] = object()
    SKIP: ClassVar[object] = object()

    rule: Rule
    arguments: tuple[Any, ...]
    options: tuple[Any, ...]
    finding: questions.Question | None = None  # what the input is, and what it puts in doubt

    @classmethod
    def about(cls, rule: Rule, finding: questions.Question) -> "Question":
        options: tuple[Any, ...] = () if finding.error else (read_plain(finding.answer, rule.returns),)
        if options and rule.returns is bool:
            options = (options[0], not options[0])
        return cls(rule=rule, arguments=read_arguments(rule, finding.args), options=options, finding=finding)

    def __str__(self) -> str:
        options = " or ".join(map(show, self.options)) or "the samples fail on this. What is the result"
        return f"{show_call(self.rule.name, self.arguments)}: {options}?"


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

    def review(self, rule: Rule, found: questions.Review) -> Example | None:
        """Ask a review's questions in turn. Stops at a reply that contradicts the code, and gives it."""
        for finding in found.questions:
            question = Question.about(rule, finding)
            reply = self.ask(question)
            if reply and reply.valid and not (question.options and same(question.options[0], reply.expected)):
                return reply
        return None


def read_reply(question: Question, text: str) -> Any:
    """A paragraph's result as a label would spell it, and a signature's as an example would. Raises ValueError."""
    if question.rule.is_paragraph:
        return read_label(question.rule, text.strip())
    try:
        statement = parse_python(text.strip())
        return read_plain(parse_value(statement.value), question.rule.returns)  # type: ignore[attr-defined]
    except (SyntaxError, IndexError, AttributeError, TypeError, ArithmeticError):
        raise ValueError('write a value such as "text", 1.5, True or date(2024, 3, 1)') from None
