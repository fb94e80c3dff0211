"""Find the questions about code that has passed, with the help of other samples and of a model's opinion."""

from collections.abc import Sequence

from selfverify.errors import ModelError
from selfverify.llm import Model, profile_of
from selfverify.review import Proposal, Question, Review, review
from selfverify.specs import Rule
from selfverify.specs.values import as_record
from selfverify.synthesis.held_out import HeldOut
from selfverify.synthesis.interview import QUESTIONS
from selfverify.synthesis.opinions import second_opinions
from selfverify.synthesis.prompts import SHOWN_RECORDS, room_for_records
from selfverify.synthesis.votes import Split
from selfverify.validation import Judgement, Suite


class Reviewer:
    def __init__(self, suite: Suite, model: Model | None = None, held_out: HeldOut | None = None) -> None:
        self._suite, self._held_out = suite, held_out or HeldOut(suite.spec)
        self._model = model if model and not profile_of(model).needs_steps else None
        self._samples: list[str] = []
        self._splits: list[Split] = []
        self._opinions: tuple[list[str], list[Proposal]] = [], []
        self.warnings: list[str] = []

    @property
    def rule(self) -> Rule | None:
        """The rule that gives the verdict, if it has no reference and takes values that a person can read."""
        spec = self._suite.spec
        rule = spec.main_rule
        is_readable = spec.kind == "plain" or rule.is_paragraph
        return rule if is_readable and self._suite.is_open(rule.name) and not self._suite.reference.complete else None

    def compare(self, samples: Sequence[str], splits: Sequence[Split]) -> None:
        """Take note of all the code that passed, and of where it disagrees."""
        self._samples, self._splits = list(samples), list(splits)

    def review(self, code: str, verdict: Judgement | None = None, earlier: Sequence[Question] = ()) -> Review:
        """The `earlier` questions about this code come first, for as long as they are open."""
        if not (rule := self.rule):
            return Review()
        found = self._search(code, rule, verdict)
        answered = [as_record(rule, example.arguments) for example in rule.examples]
        still_open = [
            item for item in earlier if item.args not in answered and list(item.args) == list(rule.parameters)
        ]
        new = [item for item in found.questions if all(item.args != other.args for other in still_open)]
        return found.model_copy(update={"questions": tuple(still_open + new)[:QUESTIONS]})

    def _search(self, code: str, rule: Rule, verdict: Judgement | None) -> Review:
        self._ask_for_opinions(rule)
        readings, cases = self._opinions
        doubtful = [split.arguments for split in self._splits if split.rule == rule.name]
        doubtful += [
            failure.arguments
            for failure in (verdict.raised if verdict else ())
            if failure.function == rule.name and failure.arguments
        ]
        return review(
            code,
            self._suite.inputs.with_records(rule),
            rivals=[
                *(sample for sample in self._samples if sample != code and f"def {rule.name}(" in sample),
                *readings,
            ],
            proposed=[*(Proposal(arguments=arguments) for arguments in doubtful), *cases],
            allows=lambda arguments: self._suite.inputs.allows(rule.name, arguments),
            seed=self._suite.seed,
        )

    def _ask_for_opinions(self, rule: Rule) -> None:
        """Once. A signature's sentence leans on other rules, so only a paragraph can be read alone."""
        model, self._model = self._model, None
        if model is None or not rule.is_paragraph:
            return
        shown = self._held_out.first_records(rule, count=SHOWN_RECORDS, characters=room_for_records(profile_of(model)))
        try:
            self._opinions = second_opinions(rule, model, shown=shown, seed=self._suite.seed)
        except ModelError as error:
            self.warnings.append(f"The model gave no second opinion, so fewer questions were found. {error}")
