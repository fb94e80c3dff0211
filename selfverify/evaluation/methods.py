"""Score each method on one item. No model is involved, so this can run on any machine."""

from collections.abc import Sequence
from pathlib import Path

from selfverify.errors import InputError, SelfverifyError, SpecError
from selfverify.evaluation.labelled import scored_again
from selfverify.evaluation.metrics import EvalRow, Stage, exact_match, f1
from selfverify.evaluation.verifiers import Verifiers
from selfverify.evaluation.work import CASE, ON_CASES, Lost, WorkedItem
from selfverify.language.text.phrases import holds
from selfverify.qaap.cases import Case
from selfverify.qaap.results import Result


def score(verifiers: Verifiers, attempt: WorkedItem, *, methods: Sequence[str], path: Path) -> list[EvalRow]:
    return [_row(verifiers, attempt, method, path) for method in methods]


def _row(verifiers: Verifiers, attempt: WorkedItem, method: str, path: Path) -> EvalRow:
    item, gold = attempt.item, attempt.item.gold
    case: Case | None = None
    stage: Stage | None
    try:
        if item.is_kept_record:
            return scored_again(verifiers, item, path)
        case = verifiers.case(attempt.outcome(CASE)) if method in ON_CASES else None
        result = _result(verifiers, attempt, method, case)
        if gold is None:
            raise InputError("answers: missing, so the case cannot be scored")
        em = exact_match(result.answer, gold, as_published=item.as_published)
        overlap = f1(result.answer, gold, as_published=item.as_published)
        stage = None if em else _lost_at(result, case, gold) if case and method == "pipeline" else "model"
    except SpecError:
        raise
    except SelfverifyError as error:
        result, em, overlap = Result(status="error", error=f"{path}:{item.line}: {error}"), False, 0.0
        stage = error.stage if isinstance(error, Lost) else "error"
    return EvalRow(
        method=method,
        question=item.question,
        gold=gold,
        types=item.types,
        em=em,
        f1=overlap,
        lost_at=stage,
        result=result.model_copy(update={"line": item.line, "id": item.id}),
        case=case,
        as_published=item.as_published,
    )


def _result(verifiers: Verifiers, attempt: WorkedItem, method: str, case: Case | None) -> Result:
    if case:
        result = verifiers.verify(case)
        if result.error:
            raise Lost(result.error, "parse" if case.question and result.error.startswith("query") else "error")
        if method == "pipeline":
            return result
    answer = attempt.outcome(method)
    return Result(status="none" if answer is None else "unverified", answer=answer)


def _lost_at(result: Result, case: Case, gold: Sequence[str]) -> Stage:
    if result.status == "partial":
        return "retrieval"
    if not gold or any(exact_match(kept.answer, gold) for kept in result.candidates):
        return "match"
    if any(exact_match(gone.fact.get(case.answer_key or ""), gold) for gone in result.dropped):
        return "check"
    is_read = any(holds(passage.text, right) for passage in case.passages or () for right in gold)
    was_left = case.coverage and (case.coverage.read < case.coverage.total or case.coverage.is_searched)
    is_computed = result.answers and result.answer not in {kept.answer for kept in result.candidates}
    return "retrieval" if was_left and not is_read and not is_computed else "extract"
