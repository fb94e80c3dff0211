"""Try code on a rule's own records, including those whose verdict is not the code's alone."""

from collections.abc import Sequence
from contextlib import closing

from selfverify._internal.ordered import in_threads
from selfverify.llm import Model, profile_of
from selfverify.runtime.catalogue import Program
from selfverify.runtime.lock import RecordCounts, Sentence
from selfverify.scoring.grading import RuleGrader
from selfverify.scoring.judging import REQUESTS_AT_ONCE, ask_model
from selfverify.specs import Spec
from selfverify.synthesis.accounting import LEFT_OUT, is_unreadable
from selfverify.validation.judge import Failure, Judgement, Miss, judge
from selfverify.validation.suite import Suite


def judge_with_model(
    code: str,
    suite: Suite,
    functions: Sequence[str],
    left_out: Sequence[Sentence],
    model: Model | None,
    *,
    shrink: bool = False,
) -> Judgement:
    """As `judge`, but a record may be labelled as failing for a sentence that is `left_out` of the code.

    The model must then fail that record. If it is not asked, or some sentence is set aside, it may stay `deferred`.
    """
    if is_unreadable(code):
        form = 'a literal list of (words, who, reason), where who is "model", "nothing" or "background"'
        return Judgement(failure=Failure(problem=f"defines {LEFT_OUT}, but not as {form}"))
    verdict = judge(code, suite, functions, shrink=shrink, in_part=bool(left_out))
    words = [sentence.words for sentence in left_out if sentence.checked_by == "model"]
    if verdict.failure or not verdict.deferred or not words or not model or profile_of(model).needs_steps:
        return verdict
    rule = suite.spec.entry_rule

    def is_passed(miss: Miss) -> bool:
        return all(clause.met for clause in ask_model(model, rule.prose, words, rule.reader.as_record(miss.arguments)))

    passed = in_threads(is_passed, verdict.deferred, REQUESTS_AT_ONCE, slow=lambda miss: True)
    misses = [miss for miss, is_wrong in zip(verdict.deferred, passed, strict=True) if is_wrong]
    if not misses or len(words) < len(left_out):
        return verdict.model_copy(update={"deferred": tuple(misses)})
    failure = Failure(
        function=rule.name,
        arguments=misses[0].arguments,
        problem="returns True, and the model finds no fault in what the code leaves to it",
        expected="False",
        actual="True",
        where=misses[0].where,
        misses=tuple(misses),
        agreement=1 - len(misses) / len(rule.labelled),
    )
    return Judgement(failure=failure)


def tally(code: str, spec: Spec) -> RecordCounts | None:
    """What a true-or-false rule's code says of all its real records, labelled or not."""
    if spec.kind != "plain" or (rule := spec.entry_rule).returns is not bool or not rule.examples_file:
        return None
    calls = [*(example.arguments for example in rule.labelled), *rule.unlabelled, *rule.not_applicable]
    if not calls:
        return None
    with closing(
        RuleGrader(Program(constraint=spec.name, spec=spec.texts, code=code, evidence_level="untested"))
    ) as grader:
        verdicts = grader.verdicts(calls, trace=True)
    return RecordCounts(
        records=len(verdicts),
        passed=sum(verdict.passed for verdict in verdicts),
        nothing_to_test=sum(verdict.nothing_to_test for verdict in verdicts),
        not_applicable=sum(not verdict.applies for verdict in verdicts),
    )
