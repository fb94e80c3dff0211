"""Run a checker on records, and read what it returns as a reward and a verdict."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from selfverify.records.spellings import truth
from selfverify_sandbox.host import Failed

Record = dict[str, Any]
Runner = Callable[[Sequence[Record]], Sequence[Any]]
"""What a checker returns for each record, or `Failed`."""

LABEL = "expected"
_REWARD_KEYS = ("score", "reward", "acc", "accuracy", "correct", "is_correct", "passed", "pass", "value")


@dataclass(frozen=True)
class Target:
    name: str
    source: str
    run: Runner


class CallResult(NamedTuple):
    got: Any
    reward: float | None  # None if the checker failed, or said that it does not apply
    failure: str | None = None  # continues "the checker ..."


def outcome_of(result: Any) -> CallResult:
    if isinstance(result, Failed):
        return CallResult(None, None, result.reason)
    value = result
    if isinstance(value, Mapping):
        value = next((value[key] for key in _REWARD_KEYS if key in value), value)
    if isinstance(value, list | tuple) and value:
        value = value[0]
    if isinstance(value, str) and truth(value) is not None:
        value = truth(value)
    if value is None:
        return CallResult(result, None)
    if isinstance(value, int | float) and math.isfinite(value):
        return CallResult(result, float(value))
    return CallResult(None, None, f"returns {result!r:.80}, which is no verdict or reward")


class Trials:
    """Runs each record once. A record passes if it earns at least `pass_at`."""

    def __init__(self, run: Runner, pass_at: float = 1.0) -> None:
        self._run, self.pass_at = run, pass_at
        self._known: dict[str, CallResult] = {}

    def __len__(self) -> int:
        return len(self._known)

    def outcomes(self, records: Sequence[Record]) -> list[CallResult]:
        keys = list(map(repr, records))
        fresh = {key: record for key, record in zip(keys, records, strict=True) if key not in self._known}
        if fresh:
            self._known |= zip(fresh, map(outcome_of, self._run(list(fresh.values()))), strict=True)
        return [self._known[key] for key in keys]

    def outcome(self, record: Record) -> CallResult:
        return self.outcomes([record])[0]

    def verdict(self, record: Record) -> bool | None:
        """None if the checker failed. No reward at all is no pass."""
        outcome = self.outcome(record)
        return None if outcome.failure else outcome.reward is not None and outcome.reward >= self.pass_at

    def verdicts(self, records: Sequence[Record]) -> list[bool | None]:
        self.outcomes(records)
        return list(map(self.verdict, records))
