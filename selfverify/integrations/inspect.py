"""A verifier as an Inspect scorer."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_origin

from selfverify._internal.base import Root
from selfverify.integrations.placing import CONVERSATION, check_usable, judge, placed
from selfverify.records.spellings import folded
from selfverify.records.types import without_none
from selfverify.records.values import nested_value
from selfverify.scoring.rubric import Constraints, Rubric
from selfverify.scoring.verdicts import Verdict

try:
    import anyio.to_thread
    from inspect_ai.model import ChatMessage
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

if TYPE_CHECKING:
    from selfverify.llm import Model

TARGET = "target"


@metric(scores="unreduced")
def error_rate() -> Metric:
    """The share of samples with no verdict, over all epochs. They count as incorrect."""

    def compute(scores: list[SampleScore]) -> float:
        return sum(bool((each.score.metadata or {}).get("error")) for each in scores) / max(len(scores), 1)

    return compute


_METRICS = [accuracy(), stderr(), error_rate()]


@scorer(metrics=_METRICS)
def rule_scorer(
    constraint: Constraints,
    *,
    columns: Mapping[str, str] | None = None,
    values: Mapping[str, Any] | None = None,
    partial_credit: bool = False,
    pass_at: float | None = None,
    model: "Model | str | None" = None,
    verifier: str | Path | None = None,
    root: Root = None,
) -> Scorer:
    """Score the model's output with one rule or several. The explanation is the sentence that failed.

    The other fields come from the sample's metadata, or from the columns `prompt` and `target`; one field that the
    metadata lacks is the target. Of several targets, any one will do, unless the field takes a list.
    The value is CORRECT or INCORRECT, or the verdict's score with `partial_credit`.
    A sample that the rule does not apply to is unscored, which leaves it out of the metrics.
    """
    rubric = Rubric.load(
        constraint, columns=columns, values=values, pass_at=pass_at, model=model, verifier=verifier, root=root
    )
    check_usable(rubric, has_model=bool(model))

    async def score(state: TaskState, target: Target) -> Score:
        verdict = await anyio.to_thread.run_sync(_verdict, rubric, state, target)
        if not verdict.applies:
            return Score.unscored(answer=state.output.completion, explanation=str(verdict))
        return Score(
            value=verdict.score if partial_credit else CORRECT if verdict.passed else INCORRECT,
            answer=state.output.completion,
            explanation=verdict.reason or str(verdict),
            metadata=verdict.model_dump(mode="json"),
        )

    return score


def _from_a_log(**options: Any) -> Scorer:
    return rule_scorer(**options)


# A log names the scorer without its package, and `inspect score` looks for just that name. Inspect registers a
# function so only if it belongs to no package.
_from_a_log.__module__ = "selfverify_log"
scorer(metrics=_METRICS, name="rule_scorer")(_from_a_log)


def _verdict(rubric: Rubric, state: TaskState, target: Target) -> Verdict:
    asked = state.input if isinstance(state.input, str) else list(map(_message, state.input))
    targets = [text for text in target if text]
    given: dict[str, Any] = {"prompt": asked, "input": asked} | ({TARGET: targets} if targets else {})
    rubric = placed(rubric, [given | state.metadata], TARGET)
    rows = [given | {TARGET: each} for each in _alternatives(rubric, targets)] if targets else [given]
    rows = [row | state.metadata | {CONVERSATION: list(map(_message, state.messages))} for row in rows]
    verdicts = [judged.overall for judged in judge(rubric, [_completion(state)] * len(rows), rows)]
    return max(verdicts, key=lambda verdict: (verdict.passed, verdict.error is None, verdict.score))


def _alternatives(rubric: Rubric, targets: list[str]) -> list[Any]:
    """The values of the column `target` to try."""
    kinds = [
        without_none(kind)
        for binding in rubric.bindings
        for name, kind in binding.fields.items()
        if folded(binding.sources.path(name)) == TARGET
    ]
    if any(get_origin(kind) is list for kind in kinds):
        is_written_as_list = len(targets) == 1 and isinstance(nested_value(targets[0]), list)
        return list(targets) if is_written_as_list else [targets]
    return list(targets if kinds else targets[:1])


def _completion(state: TaskState) -> list[dict[str, Any]]:
    """A solver may have set the output's text without its message."""
    said = _message(state.output.message) if state.output.choices else {"role": "assistant"}
    return [said | {"content": state.output.completion}]


def _message(message: ChatMessage) -> dict[str, Any]:
    """In OpenAI's layout, which is that of most people's records."""
    written: dict[str, Any] = {"role": message.role, "content": message.text}
    parts = () if isinstance(message.content, str) else message.content
    if reasoning := [part.reasoning for part in parts if part.type == "reasoning" and not part.redacted]:
        written["reasoning_content"] = "\n".join(reasoning)
    if message.role == "assistant" and message.tool_calls:
        written["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.function, "arguments": call.arguments},
            }
            for call in message.tool_calls
        ]
    if message.role == "tool":
        written |= {"tool_call_id": message.tool_call_id, "name": message.function}
    return written
