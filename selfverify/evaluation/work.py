"""The model's work on each item: extracting its case, and the baselines' answers."""

import functools
import json
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from selfverify._internal.base import digest, whole_characters
from selfverify._internal.store import Store
from selfverify.errors import BadReply, InputError, ModelError, SelfverifyError, SpecError
from selfverify.evaluation.datasets import Item
from selfverify.evaluation.metrics import Stage
from selfverify.evaluation.verifiers import Verifiers
from selfverify.qaap.cases import Passage
from selfverify.qaap.results import Result

if TYPE_CHECKING:
    from selfverify.llm import Model
    from selfverify.qaap.pipeline import Pipeline
    from selfverify.qaap.sources.gather import Sources

ON_CASES = ("pipeline", "model-choice")
CASE = "case"
FAILURES_IN_A_ROW = 10


def check_methods(methods: Sequence[str]) -> None:
    if list(methods) != ["pipeline"]:  # scoring cases imports no model stack
        from selfverify.evaluation.baselines import BASELINES

        if not methods or not {"pipeline", *BASELINES}.issuperset(methods):
            raise InputError(f"The methods are: pipeline, {', '.join(BASELINES)}.")


class Lost(SelfverifyError):
    """A step failed on one item."""

    def __init__(self, message: str, stage: Stage = "error") -> None:
        super().__init__(message)
        self.stage = stage


class WorkedItem(NamedTuple):
    """An item, and by step (`CASE` or a baseline) what came of it."""

    item: Item
    outcomes: dict[str, Any]
    errors: dict[str, tuple[str, Stage]]

    def outcome(self, step: str) -> Any:
        if self.item.problem:
            raise Lost(self.item.problem)
        if step in self.errors:
            raise Lost(*self.errors[step])
        return self.outcomes[step]


class _Stack(NamedTuple):
    model: "Model"
    sources: "Sources"
    pipeline: "Pipeline"
    store: Store
    settings: str  # a digest of what, the sources aside, the saved work depends on


class ModelWork:
    """Each step is saved as it finishes: in the file `store`, or in the cache folder."""

    def __init__(
        self,
        methods: Sequence[str],
        verifiers: Verifiers,
        model: "Callable[[], Model]",
        store: Path | None,
        sources: dict[str, Any],
        options: dict[str, Any],
    ) -> None:
        self._extracts = any(method in ON_CASES for method in methods)
        self._baselines = [method for method in methods if method != "pipeline"]
        self._verifiers, self._get_model, self._store = verifiers, model, store
        self._sources, self._options = sources, options
        self._starting, self._failures = threading.Lock(), 0
        self.problems: list[str] = []  # unreadable documents
        self.notices: list[str] = []  # files that were passed over
        self.model: Model | None = None

    @functools.cached_property
    def _stack(self) -> _Stack:
        """Case files need none of this, so it is made, and imported, only for the first question."""
        from selfverify.llm import profile_of
        from selfverify.qaap.pipeline import Options, Pipeline
        from selfverify.qaap.sources.gather import Sources

        self.model, sources = self._get_model(), Sources(**self._sources)
        self.problems, self.notices = sources.problems, sources.notices
        pipeline = Pipeline(self.model, self._verifiers.pool, sources, Options(**self._options))
        store = Store(self._store) if self._store else Store.cached("work")
        settings = [
            self.model.name,
            profile_of(self.model).reads,
            self._options,
            [spec.hash for spec in pipeline.specs],
        ]
        return _Stack(self.model, sources, pipeline, store, digest(json.dumps(settings, default=str)))

    def is_needed(self, item: Item) -> bool:
        return not item.problem and (item.case is None or bool(self._baselines))

    def attempt(self, item: Item) -> WorkedItem:
        attempt = WorkedItem(item, {CASE: item.case}, {})
        if self.is_needed(item):
            with self._starting:
                _ = self._stack  # a mistake in the settings ends the run, rather than failing each record
            for step in [CASE] * (self._extracts and item.case is None) + self._baselines:
                try:
                    attempt.outcomes[step] = self._step(attempt, step)
                except SpecError:
                    raise
                except SelfverifyError as error:
                    attempt.errors[step] = str(error), error.stage if isinstance(error, Lost) else "error"
        return attempt

    def _step(self, attempt: WorkedItem, step: str) -> Any:
        item = attempt.item
        if step == CASE:
            return self._saved(item, step, lambda: self._case(item))
        checked = self._checked(attempt) if step in ON_CASES else None
        return self._saved(item, step, lambda: self._baseline(attempt, step), checked)

    def _saved(self, item: Item, step: str, compute: Callable[[], Any], after: Result | None = None) -> Any:
        _, sources, _, work, fixed = self._stack
        settings = [fixed, sources.fingerprint(item.question or ""), after and after.model_dump()]
        key = digest(json.dumps([step, item.model_dump(exclude={"line"}), settings], default=str))
        if (stored := work.get(key)) is None:
            if self._failures >= FAILURES_IN_A_ROW:
                raise ModelError(
                    f"not tried, since the model failed {FAILURES_IN_A_ROW} times in a row. Run again to resume."
                )
            try:
                work.put(key, stored := json.dumps(compute(), default=str))
            except ModelError as error:
                self._failures += not isinstance(error, BadReply)  # the endpoint is alive
                raise
            self._failures = 0
        return json.loads(stored)

    def _given(self, item: Item) -> list[Passage]:
        from selfverify.qaap.sources.passages import passages

        return list(self._verifiers.case(item.case).passages or ()) if item.case else passages(item.context)

    def _case(self, item: Item) -> dict[str, Any]:
        stage: Stage = "parse"
        try:
            parsed = self._stack.pipeline.parse(item.question or "")
            stage = "extract"
            case = self._stack.pipeline.answer_parsed(parsed, given=self._given(item)).case
        except SpecError:
            raise
        except (InputError, BadReply) as error:
            raise Lost(str(error), stage) from None
        meta = (case.meta or {}) | ({"type": item.types} if item.types else {})
        known = {"id": item.id, "answers": item.gold, "meta": meta or None}
        return case.model_copy(update=known).model_dump(exclude_none=True)

    def _baseline(self, attempt: WorkedItem, method: str) -> Any:
        from selfverify.evaluation.baselines import BASELINES, Setting

        item, stack = attempt.item, self._stack
        if not (question := whole_characters(item.question or "")):
            raise InputError(f"question: missing, and the method {method} needs it")

        def search(entity: str) -> list[Passage]:
            return stack.sources.documents(question, entity, self._given(item))

        return BASELINES[method](Setting(stack.model, question, search, lambda: self._checked(attempt)))

    def _checked(self, attempt: WorkedItem) -> Result:
        return self._verifiers.verify(attempt.outcome(CASE))
