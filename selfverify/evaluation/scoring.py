"""Run each method on one item, and score it."""

import functools
import json
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from selfverify._base import digest
from selfverify._store import Store
from selfverify.errors import BadReply, InputError, ModelError, SelfverifyError, SpecError
from selfverify.evaluation.datasets import Item
from selfverify.evaluation.metrics import Row, Stage, exact_match, f1
from selfverify.specs.fields import BadValue, read_plain
from selfverify.specs.types import same
from selfverify.verifiers import Case, Passage, Result, Verifiers

if TYPE_CHECKING:
    from selfverify.llm import Model
    from selfverify.qaap import Pipeline
    from selfverify.qaap.sources import Sources

METHODS = ("pipeline", "direct", "cot", "cot-context", "program", "react", "model-choice")
FAILURES_IN_A_ROW = 10
NO_CASE = Result(status="none")


class Scorer:
    """The model's work on each item is saved in `work` as it finishes. Check and Match always run anew."""

    def __init__(
        self,
        path: Path,
        verifiers: Verifiers,
        model: "Callable[[], Model]",
        work: Callable[[], Store],
        sources: dict[str, Any],
        options: dict[str, Any],
    ) -> None:
        self._path, self._verifiers, self._sources, self._options = path, verifiers, sources, options
        self._get_model, self._get_work = model, work
        self._starting, self._failures = threading.Lock(), 0
        self.problems: list[str] = []  # unreadable documents
        self.model: Model | None = None

    @functools.cached_property
    def _stack(self) -> "tuple[Model, Sources, Pipeline, Store]":
        """Case files need none of this, so it is made, and imported, only for the first question."""
        from selfverify.qaap import Pipeline
        from selfverify.qaap.sources import Sources

        self.model, sources = self._get_model(), Sources(**self._sources)
        self.problems = sources.problems
        return self.model, sources, Pipeline(self.model, self._verifiers, sources, **self._options), self._get_work()

    def rows(self, item: Item, methods: Sequence[str]) -> list[Row]:
        if not item.problem and (item.case is None or list(methods) != ["pipeline"]):
            with self._starting:
                _ = self._stack  # a mistake in the settings ends the run, rather than failing each record
        return [self._row(item, method) for method in methods]

    def _row(self, item: Item, method: str) -> Row:
        case: Case | None = None
        right: bool | None = None
        try:
            if item.problem:
                raise InputError(item.problem)
            if method in ("pipeline", "model-choice"):
                case = self._verifiers.case(item.case or self._saved(item, "case", lambda: self._case(item)))
                result = self._verifiers.verify(case)
            if method != "pipeline" and not (checked := result if case else NO_CASE).error:
                answer = self._saved(item, method, lambda: self._baseline(item, method, checked), checked)
                result = Result(status="none" if answer is None else "unverified", answer=answer)
            if not result.error and case and case.args is not None:
                right = self._as_expected(case, result)
            elif not result.error and item.gold is None:
                raise InputError("answers: missing, so the case cannot be scored")
        except SpecError:
            raise
        except SelfverifyError as error:
            result = Result(status="error", error=str(error))
        where = result.error and f"{self._path}:{item.line}: {result.error}"
        result, gold = result.model_copy(update={"line": item.line, "id": item.id, "error": where}), item.gold or ()
        em = not where and (exact_match(result.answer, gold) if right is None else right)
        return Row(
            method=method,
            question=item.question,
            gold=item.gold if right is None or not case else (str(case.expected),),
            types=item.types,
            em=em,
            f1=0.0 if where else f1(result.answer, gold) if right is None else float(right),
            lost_at=None if em else _lost_at(result, case if method == "pipeline" else None, gold),
            result=result,
            case=case,
        )

    def _as_expected(self, case: Case, result: Result) -> bool:
        spec = self._verifiers[case.constraint[0]].spec
        if "expected" not in case.model_fields_set:
            raise InputError("expected: missing, so the case cannot be scored")
        try:
            return same(result.answer, read_plain(case.expected, spec.rules[spec.entry_points[0]].returns))
        except BadValue as error:
            raise InputError(f"expected: {error}") from None

    def _saved(self, item: Item, step: str, compute: Callable[[], Any], after: Result | None = None) -> Any:
        model, sources, _, work = self._stack
        settings = [model.name, sources.fingerprint, self._options, after and after.model_dump()]
        key = digest(json.dumps([step, item.model_dump(exclude={"line"}), settings], default=str))
        if (stored := work.get(key)) is None:
            if self._failures >= FAILURES_IN_A_ROW:
                raise ModelError(
                    f"not tried, since the model failed {FAILURES_IN_A_ROW} times in a row. Run again to resume."
                )
            try:
                work.put(key, stored := json.dumps(compute()))
            except ModelError as error:
                self._failures += not isinstance(error, BadReply)  # the endpoint is alive
                raise
            self._failures = 0
        return json.loads(stored)

    def _given(self, item: Item) -> list[Passage]:
        from selfverify.qaap.sentences import passages

        return list(self._verifiers.case(item.case).passages or ()) if item.case else passages(item.context)

    def _case(self, item: Item) -> dict[str, Any]:
        case = self._stack[2].case(item.question or "", self._given(item))
        meta = (case.meta or {}) | ({"type": item.types} if item.types else {})
        known = {"id": item.id, "answers": item.gold, "meta": meta or None}
        return case.model_copy(update=known).model_dump(mode="json", exclude_none=True)

    def _baseline(self, item: Item, method: str, result: Result) -> Any:
        from selfverify.evaluation import baselines

        model, sources, question = self._stack[0], self._stack[1], item.question
        if not question:
            raise InputError(f"question: missing, and the method {method} needs it")
        if method == "model-choice":
            return baselines.model_choice(model, question, result)
        if method == "cot":
            return baselines.chain_of_thought(model, question)
        if method == "react":
            return baselines.react(
                model, question, lambda entity: sources.documents(question, [entity], "", self._given(item))
            )
        found = sources.documents(question, [question], "", self._given(item))
        readers: dict[str, Callable[..., Any]] = {
            "direct": baselines.direct,
            "cot-context": baselines.chain_of_thought,
            "program": baselines.program,
        }
        return readers[method](model, question, found)


def _lost_at(result: Result, case: Case | None, gold: Sequence[str]) -> Stage:
    if result.error:
        return "parse" if case and case.question and ": query" in result.error else "error"
    if case is None:
        return "model"
    if not gold or case.args is not None or any(exact_match(kept.answer, gold) for kept in result.candidates):
        return "match"
    return (
        "check"
        if any(exact_match(gone.fact.get(case.answer_key or ""), gold) for gone in result.dropped)
        else "extract"
    )
