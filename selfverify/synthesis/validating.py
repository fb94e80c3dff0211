"""Judge anyone's verifier, find the questions that remain about it, and lock it if asked to."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from selfverify._internal.base import Frozen, Root, digest, read_text
from selfverify.errors import InputError, VerifierError
from selfverify.llm import Model
from selfverify.review.question import Question, Review
from selfverify.runtime import lock as locks
from selfverify.runtime.lock import Evidence, Hashes, Labels, Origin, RecordCounts, Sentence, Winner
from selfverify.runtime.replies import code_in
from selfverify.runtime.transcript import TRANSCRIPT_FORMAT, Event, as_lines
from selfverify.specs import folders, load_spec
from selfverify.specs.wiring import Wiring
from selfverify.synthesis.accounting import settled_account, with_set_aside
from selfverify.synthesis.interview import Interview, Oracle
from selfverify.synthesis.publish import (
    PassingCode,
    Support,
    count_labels,
    evidence,
    publish,
    readable_winner,
    require_no_rows,
    setting_aside,
)
from selfverify.synthesis.reviewing import Reviewer
from selfverify.synthesis.trying import judge_with_model, tally
from selfverify.validation.judge import Judgement
from selfverify.validation.strength import Strength, measure
from selfverify.validation.suite import Suite
from selfverify_sandbox import wire

TRANSCRIPT_BYTES = 1 << 30


class Validation(Frozen):
    constraint: str
    evidence: Evidence
    verdict: Judgement
    review: Review = Review()  # of code that passed, where there is no reference
    sentences: tuple[Sentence, ...] = ()  # of the rule, each with what checks it
    failing_record: dict[str, Any] | None = None  # the failure's input, by field
    labels: Labels | None = None
    records: RecordCounts | None = None
    replies: int = 0  # that were saved as labelled records
    strength: Strength | None = None
    locked: Path | None = None  # the winner's folder, if one was written

    @property
    def passed(self) -> bool:
        return self.verdict.failure is None

    @property
    def questions(self) -> tuple[Question, ...]:
        return self.review.questions


def validate(
    text: str,
    constraint: str,
    *,
    seed: int = 0,
    mutants: bool = False,
    model: Model | None = None,
    oracle: Oracle | None = None,
    root: Root = None,
) -> Validation:
    """Test Python source, or a chat reply that holds it. Only the entry points are required.

    A capable `model` helps to find the questions. An `oracle` is asked them, and its replies are saved into the spec.
    """
    code, suite = code_in(text), _suite(constraint, seed, root)
    sentences = settled_account(suite, code, setting_aside((), constraint, root), reader=model)
    return _validate(code, suite, sentences, root, mutants=mutants, model=model, oracle=oracle)


def retest(
    constraint: str,
    *,
    seed: int = 0,
    mutants: bool = False,
    model: Model | None = None,
    oracle: Oracle | None = None,
    root: Root = None,
) -> Validation:
    """Test the locked winner again; if it agrees with new replies, lock it again. VerifierError if missing or stale."""
    winner, suite = locks.current_winner(constraint, root), _suite(constraint, seed, root)
    agreed = _was_agreed(winner, suite)
    result = _validate(
        winner.code,
        suite,
        winner.lock.sentences,
        root,
        mutants=mutants,
        model=model,
        oracle=oracle,
        agreed=agreed,
        earlier=_earlier_review(winner),
        is_unchanged=True,
    )
    if not (result.replies and result.passed):
        return result
    return _lock(winner.code, suite, result, winner.lock.origin, _transcript(winner), root)


def adopt(
    text: str,
    constraint: str,
    *,
    author: str,
    set_aside: Sequence[str | int] = (),
    seed: int = 0,
    model: Model | None = None,
    oracle: Oracle | None = None,
    root: Root = None,
) -> Validation:
    """Validate, and on a pass make the code the winner, credited to `author`.

    A sentence that nothing checks raises UncheckedSentences, unless `set_aside` has its number or some of its words.
    """
    if not author.strip():
        raise InputError("Say who wrote the verifier, such as the name of the model: --author WHO.")
    require_no_rows(constraint, root)
    code, suite, replaced = code_in(text), _suite(constraint, seed, root), readable_winner(constraint, root)
    is_old_code = replaced is not None and digest(code) == replaced.lock.hashes.code
    reworded = replaced is not None and is_old_code and (replaced.lock.origin.reworded or replaced.is_reworded(root))
    origin = Origin(method="adopted", author=author.strip(), reworded=reworded)
    header = Event(format=TRANSCRIPT_FORMAT, constraint=constraint, author=author)
    before = replaced.lock.sentences if replaced and is_old_code and not model else ()
    sentences = settled_account(suite, code, setting_aside(set_aside, constraint, root), reader=model, before=before)
    result = _validate(code, suite, sentences, root, model=model, oracle=oracle)
    return _lock(code, suite, result, origin, as_lines([header, Event(reply=text)]), root)


def relock(
    constraint: str,
    *,
    seed: int = 0,
    same_meaning: bool = False,
    set_aside: Sequence[str | int] = (),
    root: Root = None,
) -> Validation:
    """Test a stale winner against today's spec, and on a pass lock it again. No model is involved.

    No test shows that old code suits new English. So that is a VerifierError, unless you vouch for `same_meaning`.
    """
    winner = locks.find_winner(constraint, root) or locks.current_winner(constraint, root)
    has_new_code = digest(winner.code) != winner.lock.hashes.code
    is_reworded = winner.is_reworded(root) and not has_new_code
    if is_reworded and not same_meaning:
        raise VerifierError(f'"{constraint}" cannot be re-locked. {locks.reworded_advice(constraint)}')
    suite, before = _suite(constraint, seed, root), winner.lock.origin
    if Wiring(suite.spec).render() != Wiring(winner.spec).render() and not suite.reference.complete:
        raise VerifierError(
            f"The wiring changed, and no reference tests it. Run: selfverify synthesize --constraint {constraint}"
        )
    origin = before.model_copy(
        update={
            "edited": before.edited or has_new_code,
            "reworded": is_reworded or (before.reworded and not has_new_code),
            "steps": before.steps or (before.method == "rules" and bool(suite.spec.steps)),
        }
    )
    # The samples agreed on this code, and on the rules as they were then worded.
    agreed = _was_agreed(winner, suite) and not has_new_code and not is_reworded
    is_same_rule = not has_new_code and Hashes.of(suite.spec, winner.code).spec == winner.lock.hashes.spec
    earlier = _earlier_review(winner) if is_same_rule else None
    aside = setting_aside(set_aside, constraint, root)
    if is_same_rule and winner.lock.sentences:
        sentences = with_set_aside(winner.lock.sentences, aside)
    else:
        sentences = settled_account(suite, winner.code, aside, before=winner.lock.sentences)
    result = _validate(winner.code, suite, sentences, root, agreed=agreed, earlier=earlier)
    return _lock(winner.code, suite, result, origin, _transcript(winner), root)


def recorded_review(winner: Winner) -> Review:
    stored = winner.lock.tested.review
    return Review.stored(stored, winner.spec.main_rule) if stored else Review()


def _earlier_review(winner: Winner) -> Review | None:
    return recorded_review(winner) if winner.lock.tested.review else None


def _was_agreed(winner: Winner, suite: Suite) -> bool:
    """With no labels, "agreement" may have been a majority's. It does not carry over once there are labels."""
    return winner.lock.evidence == evidence(suite, Support.AGREED)


def _transcript(winner: Winner) -> str:
    path = winner.folder / locks.TRANSCRIPT
    return read_text(path, limit=TRANSCRIPT_BYTES) if path.exists() else ""


def _suite(constraint: str, seed: int, root: Root) -> Suite:
    """A suite that first replays the counterexamples in the winner's lock, if they were found under the same spec."""
    winner = readable_winner(constraint, root)
    spec = winner.spec if winner and constraint not in folders(root) else load_spec(constraint, root=root)
    if not spec.folders and spec.paragraph:
        raise VerifierError(f'The records that test "{constraint}" are in specs/{constraint}, which is not here.')
    suite = Suite(spec.runnable(), seed=seed)
    if winner and winner.lock.hashes == Hashes.of(spec, winner.code):
        for function, inputs in winner.lock.counterexamples.items():
            known = suite.counterexamples.setdefault(function, [])
            known += [arguments for arguments in map(wire.loads, inputs) if arguments not in known]
    return suite


def _validate(
    code: str,
    suite: Suite,
    sentences: Sequence[Sentence],
    root: Root,
    *,
    mutants: bool = False,
    model: Model | None = None,
    oracle: Oracle | None = None,
    agreed: bool = False,
    earlier: Review | None = None,
    is_unchanged: bool = False,
) -> Validation:
    """`is_unchanged` says that the `earlier` review had the same labels, so that there is no need to search again."""
    reviewer, interview = Reviewer(suite, model), Interview(suite, oracle, root)
    left_out = [sentence for sentence in sentences if sentence.checked_by == "model" or sentence.set_aside]

    def tested() -> tuple[Judgement, Review]:
        verdict = judge_with_model(code, suite, suite.functions, left_out, model, shrink=True)
        if verdict.failure:
            return verdict, Review()
        if earlier and is_unchanged and not model and not interview.replies:
            return verdict, earlier
        return verdict, reviewer.review(code, verdict, sentences, earlier=earlier)

    verdict, review = tested()
    interview.ask_all(review.questions)
    if interview.replies:  # they change the tests, and the questions that remain
        verdict, review = tested()
    failing_record = None
    if (failure := verdict.failure) and failure.function and failure.arguments is not None:
        suite.remember(failure.function, failure.arguments)
        if rule := suite.spec.record_rules.get(failure.function):
            failing_record = rule.reader.as_record(failure.arguments)
    return Validation(
        constraint=suite.spec.name,
        evidence=evidence(suite, Support.AGREED if agreed else Support.ALONE),
        verdict=verdict.model_copy(update={"warnings": (*verdict.warnings, *reviewer.warnings)}),
        review=review,
        sentences=tuple(sentences),
        failing_record=failing_record,
        labels=None if verdict.failure else count_labels(suite.spec, verdict),
        records=None if verdict.failure else tally(code, suite.spec),
        replies=len(interview.replies),
        strength=measure(suite) if mutants else None,
    )


def _lock(code: str, suite: Suite, result: Validation, origin: Origin, transcript: str, root: Root) -> Validation:
    if not result.passed:
        return result
    support = Support.AGREED if "agreement" in result.evidence else Support.ALONE
    candidate = PassingCode(code, suite, result.verdict, result.review, support, result.sentences)
    if (before := readable_winner(suite.spec.name, root)) and before.lock.hashes.code == digest(code):
        candidate = candidate._replace(probed=before.lock.tested.probed, repaired=before.lock.tested.repaired)
    winner = publish(candidate, origin, transcript, root=root)
    return result.model_copy(update={"locked": winner.folder, "strength": Strength(**winner.lock.tested.mutation)})
