"""A verifier as an Inspect scorer."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from selfverify._internal.base import Root
from selfverify.integrations.completion_fields import judge
from selfverify.scoring.rubric import Constraints, Rubric
from selfverify.scoring.verdicts import combined

try:
    import anyio.to_thread
    from inspect_ai.scorer import (
        CORRECT,
        INCORRECT,
        Metric,
        SampleScore,
        Score,
        Scorer,
        Target,
        accuracy,
        metric,
        scorer,
        stderr,
    )
    from inspect_ai.solver import TaskState
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'The scorer needs Inspect. In a clone of selfverify, run: pip install ".[inspect]"', name=error.name
    ) from None

TARGET = "target"


@metric
def error_rate() -> Metric:
    """The share of samples with no verdict. They count as incorrect."""

    def compute(scores: list[SampleScore]) -> float:
        return sum(bool((each.score.metadata or {}).get("error")) for each in scores) / max(len(scores), 1)

    return compute


@scorer(metrics=[accuracy(), stderr(), error_rate()])
def rule_scorer(
    constraint: Constraints,
    *,
    columns: Mapping[str, str] | None = None,
    values: Mapping[str, Any] | None = None,
    partial_credit: bool = False,
    pass_at: float | None = None,
    verifier: str | Path | None = None,
    root: Root = None,
) -> Scorer:
    """Score the model's output with one rule or several. The explanation is the sentence that failed.

    The other fields come from the sample's metadata, or from the columns `prompt` and `target`; one field that the
    metadata lacks is the target. The value is CORRECT or INCORRECT, or the verdict's score with `partial_credit`.
    """
    rubric = Rubric(constraint, columns=columns, values=values, pass_at=pass_at, verifier=verifier, root=root)

    async def score(state: TaskState, target: Target) -> Score:
        completion, row = state.output.completion, _row(state, target)
        (verdicts,) = await anyio.to_thread.run_sync(lambda: judge(rubric, [completion], [row], gold=TARGET))
        verdict = combined(verdicts)
        return Score(
            value=verdict.score if partial_credit else CORRECT if verdict.passed else INCORRECT,
            answer=completion,
            explanation=verdict.reason or str(verdict),
            metadata=verdict.model_dump(mode="json"),
        )

    return score


def _row(state: TaskState, target: Target) -> dict[str, Any]:
    asked = state.input if isinstance(state.input, str) else [message.model_dump() for message in state.input]
    row: dict[str, Any] = {"prompt": asked, "input": asked}
    if any(target):
        row[TARGET] = target.text if len(target) == 1 else list(target)
    return row | state.metadata
