"""A verifier as a reward function, as TRL and verl call one."""

import logging
import math
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from selfverify._internal.base import Root
from selfverify.errors import InputError
from selfverify.integrations.placing import EMPTY, check_usable, judge, placed
from selfverify.records.values import nested_value
from selfverify.scoring.rubric import Constraints, Rubric
from selfverify.scoring.verdicts import CUT_OFF, Judged, Verdict, no_verdict

if TYPE_CHECKING:
    from selfverify.llm import Model

Basis = Literal["score", "passed", "value"]

GROUND_TRUTH = "ground_truth"
_log = logging.getLogger("selfverify")


def reward(
    constraint: Constraints,
    *,
    columns: Mapping[str, str] | None = None,
    values: Mapping[str, Any] | None = None,
    basis: Basis = "passed",
    error_reward: float | None = 0.0,
    pass_at: float | None = None,
    model: "Model | str | None" = None,
    verifier: str | Path | None = None,
    root: Root = None,
) -> "Reward":
    """A reward function of one rule or several.

    The completion goes to the field that the spec names as the reply; `columns={"FIELD": "completion"}` names another.
    Other fields come from the columns of their names, from `columns`, or from `values`. A fault in those raises.

    `basis` is "passed" for 1 or 0, "score" for partial credit, or "value" for the number that the rule returns.
    An empty reply is never paid, nor one that was cut off while it was still reasoning.
    A completion with no verdict gets `error_reward`. One that the rule does not apply to gets None, or in verl 0.
    `model`, or its name, judges the sentences that code cannot check.
    """
    if basis not in get_args(Basis):
        raise InputError(f"basis={basis!r}: expected one of {', '.join(get_args(Basis))}.")
    if basis == "value":
        pass_at = -math.inf  # any number will do, so no expected value is needed
    rubric = Rubric.load(
        constraint, columns=columns, values=values, pass_at=pass_at, model=model, verifier=verifier, root=root
    )
    check_usable(rubric, has_model=bool(model))
    return Reward(rubric, basis, None if error_reward is None else float(error_reward))


class Reward:
    """Call it as TRL does, or hand verl its `compute_score`. It can be pickled, and shared by threads.

    `completions` and `errors` count what this process has scored.
    """

    def __init__(self, rubric: Rubric, basis: Basis, error_reward: float | None) -> None:
        self._rubric, self._basis, self.error_reward = rubric, basis, error_reward
        self.__name__ = "_and_".join(rubric.names)  # TRL names its metrics after the function
        self.completions = self.errors = 0
        self.last_error: str | None = None
        self._counting = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Reward, (self._rubric, self._basis, self.error_reward)

    def __call__(self, /, completions: Sequence[Any], **others: Any) -> list[float | None]:
        """Each completion is text or chat messages. Each keyword that has a value for every completion is a column."""
        if isinstance(completions, str | Mapping):
            raise InputError("completions: expected a list, with one item for each completion.")
        columns = {name: column for name, column in others.items() if _is_column(column, len(completions))}
        for name in others.keys() - columns.keys():
            if any(name in rule.fields for rule in self._rubric.bindings):
                raise InputError(f"{name}: expected a list of {len(completions)}, one value for each completion.")
        if "prompts" in columns:
            columns.setdefault("prompt", columns["prompts"])  # the data set's own name for it
        rows = [{name: column[at] for name, column in columns.items()} for at in range(len(completions))]
        rewards, verdicts = self._rewards(completions, rows, reasons="log_extra" in others)
        if verdicts and callable(log_metric := others.get("log_metric")):
            for name, share in _shares(verdicts).items():
                log_metric(f"rewards/{self.__name__}/{name}", share)
        if verdicts and callable(log_extra := others.get("log_extra")):
            log_extra(f"{self.__name__}_verdict", list(map(str, verdicts)))
        return rewards

    def compute_score(
        self,
        data_source: Any = None,
        solution_str: str | None = None,
        ground_truth: Any = None,
        extra_info: Mapping[str, Any] | None = None,
        *,
        details: bool = False,
        **others: Any,
    ) -> Any:
        """verl's form. The fields come from `ground_truth` and `extra_info`.

        With `details` the result is a dict with `score`, `acc` and `error`, each of which verl logs.
        verl's batch manager gives the same four names in the plural, and gets a list.
        """
        if self.error_reward is None:
            raise InputError("error_reward=None: verl needs a number for every completion.")
        if "solution_strs" in others:
            solutions = others["solution_strs"]
            given = [others[name] for name in ("data_sources", "ground_truths", "extra_infos")]
        else:
            solutions, given = [solution_str], [[data_source], [ground_truth], [extra_info]]
        rewards, verdicts = self._rewards(solutions, [_verl_row(*parts) for parts in zip(*given, strict=True)])
        numbers = [reward or 0.0 for reward in rewards]  # TRL's sum counts a None so too
        results = [
            {"score": value, "acc": float(verdict.passed), "error": float(bool(verdict.error))} if details else value
            for value, verdict in zip(numbers, verdicts, strict=True)
        ]
        return results if "solution_strs" in others else results[0]

    def close(self) -> None:
        self._rubric.close()

    def _rewards(
        self, completions: Sequence[Any], rows: list[dict[str, Any]], *, reasons: bool = False
    ) -> tuple[list[float | None], list[Verdict]]:
        if not rows:
            return [], []
        rubric = placed(self._rubric, rows, GROUND_TRUTH)
        judged = judge(rubric, completions, rows, reasons=reasons or self._basis == "score")
        verdicts = [_summed(each) if self._basis == "value" else each.overall for each in judged]
        self._count(verdicts)
        return list(map(self._paid, verdicts)), verdicts

    def _paid(self, verdict: Verdict) -> float | None:
        if verdict.error:
            return self.error_reward
        return float(getattr(verdict, self._basis)) if verdict.applies else None

    def _count(self, verdicts: list[Verdict]) -> None:
        errors = [verdict.error for verdict in verdicts if verdict.error]
        with self._counting:
            self.completions += len(verdicts)
            for error in errors:
                self.errors += 1
                self.last_error = error
                if math.log10(self.errors).is_integer():  # the 1st, the 10th, the 100th: a long run's log stays short
                    _log.warning(
                        "%s: %d of %d completions had no verdict, and got the reward %s. The latest: %r",
                        *(self.__name__, self.errors, self.completions, self.error_reward, error),
                    )


def _is_column(value: Any, length: int) -> bool:
    is_sequence = isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0
    return is_sequence and len(value) == length


def _verl_row(data_source: Any, ground_truth: Any, extra_info: Mapping[str, Any] | None) -> dict[str, Any]:
    """A ground truth that is an object, or the JSON of one, holds fields by name."""
    inside = nested_value(ground_truth) if isinstance(ground_truth, str) else ground_truth
    fields = inside if isinstance(inside, Mapping) else {}
    row = {"data_source": data_source, "extra_info": extra_info, **(extra_info or {}), **fields}
    return row if ground_truth is None else row | {GROUND_TRUTH: ground_truth}


def _summed(judged: Judged) -> Verdict:
    """With the total of the rules' numbers as its value. A reply that says nothing may be fined, but is not paid."""
    verdict, numbers = judged.overall, [each.value for each in judged.by_rule.values() if each.applies]
    if verdict.error or not verdict.applies:
        return verdict
    if any(each.reason in (EMPTY, CUT_OFF) for each in judged.by_rule.values()):
        numbers = [min(0, sum(number or 0 for number in numbers))]
    # Trainers hold rewards as 32-bit floats, and one infinity spoils a whole group's advantages.
    if not all(isinstance(number, int | float) and abs(number) < 1e38 for number in numbers):
        return no_verdict("the rule gives no finite number")
    return verdict.model_copy(update={"value": sum(numbers)})


def _shares(verdicts: list[Verdict]) -> dict[str, float]:
    applicable = sum(verdict.applies for verdict in verdicts)
    return {
        "pass_rate": sum(verdict.passed for verdict in verdicts) / max(applicable, 1),
        "error_rate": sum(bool(verdict.error) for verdict in verdicts) / len(verdicts),
    }
