"""Find the questions about code that has passed, with the help of other samples and of a model's opinion."""

from collections.abc import Sequence

from selfverify.errors import ModelError
from selfverify.llm import Model, profile_of
from selfverify.review.question import Proposal, Question, Review
from selfverify.review.questioning import review
from selfverify.runtime.lock import Sentence
from selfverify.specs import Rule
from selfverify.synthesis.accounting import for_the_code
from selfverify.synthesis.held_out import HeldOut
from selfverify.synthesis.interview import QUESTIONS
from selfverify.synthesis.opinions import Opinions, second_opinions
from selfverify.validation.judge import Judgement
from selfverify.validation.suite import Suite


def reviewed_rule(suite: Suite) -> Rule | None:
    """The rule that gives the verdict, if it has no reference and takes values that a person can read."""
    if suite.reference.complete:
        return None
    rule = suite.spec.main_rule
    return rule if suite.is_open(rule.name) and rule.name in suite.spec.record_rules else None


class Reviewer:
    def __init__(
        self, suite: Suite, model: Model | None = None, held_out: HeldOut | None = None, *, is_wanted: bool = True
    ) -> None:
        self._is_wanted = is_wanted
        self._suite, self._model, self._held_out = suite, model, held_out
        self._opinions: Opinions | None = None
        self.warnings: list[str] = []

    def review(
        self,
        code: str,
        verdict: Judgement,
        sentences: Sequence[Sentence],
        *,
        rivals: Sequence[str] = (),
        disputes: Sequence[Question] = (),
        doubts: Sequence[Proposal] = (),
        earlier: Review | None = None,
    ) -> Review:
        """The questions of an `earlier` review of this code stay until they are answered. Only a model adds to them."""
        if not self._is_wanted or not (rule := reviewed_rule(self._suite)):
            return Review()
        self._opinions = self._opinions or self._ask_for_opinions(for_the_code(rule, sentences))
        doubtful = [question.arguments for question in disputes if question.rule.name == rule.name]
        doubtful += [raised.arguments for raised in verdict.raised if raised.function == rule.name and raised.arguments]
        found = review(
            code,
            rule,
            rivals=[rival for rival in rivals if f"def {rule.name}(" in rival],
            readings=self._opinions.readings,
            stand_ins=self._suite.inputs.stand_ins(rule),
            proposed=[*doubts, *(Proposal(arguments=arguments) for arguments in doubtful), *self._opinions.cases],
            allows=lambda arguments: self._suite.inputs.allows(rule.name, arguments),
            seed=self._suite.seed,
        )
        if earlier is None:
            return found
        answered = [*(example.arguments for example in rule.examples), *rule.not_applicable]
        still_open = [item for item in (*earlier.questions, *earlier.unasked) if item.arguments not in answered]
        sought = (*found.questions, *found.unasked) if self._model else ()
        merged = (*still_open, *(item for item in sought if all(item.args != old.args for old in still_open)))
        passes = tuple(item for item in merged[QUESTIONS:] if item.answer is True)
        return found.model_copy(update={"questions": merged[:QUESTIONS], "unasked": passes})

    def _ask_for_opinions(self, rule: Rule) -> Opinions:
        """A signature's sentence leans on other rules, so only a paragraph can be read alone."""
        if self._model is None or profile_of(self._model).needs_steps or self._suite.spec.paragraph is None:
            return Opinions()
        held_out = self._held_out or HeldOut(self._suite.spec, profile_of(self._model))
        try:
            return second_opinions(rule, self._model, shown=held_out.first_records(rule), seed=self._suite.seed)
        except ModelError as error:
            self.warnings.append(f"The model gave no second opinion, so fewer questions were found. {error}")
            return Opinions()
