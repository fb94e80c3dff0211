"""The samples of one task so far, and what their failures have in common."""

from dataclasses import dataclass
from typing import Any

from selfverify.records.types import same
from selfverify.validation import Failure
from selfverify.validation.judge import Miss

NEAR_MISS = 2  # labels that code may miss and still be a fair reading of the rule


@dataclass
class Attempt:
    code: str
    failure: Failure | None
    copies: int = 1  # samples that differ from it only in names and layout, itself included
    edits: tuple[str, ...] = ()  # that made it from a sample, if the model did not write it so

    def written_again(self) -> None:
        """Code that edits had made counts from now on as the model's own, and as its first copy."""
        if self.edits:
            self.edits = ()
        else:
            self.copies += 1


class Attempts:
    def __init__(self) -> None:
        self.by_fingerprint: dict[str, Attempt] = {}

    @property
    def passed(self) -> list[Attempt]:
        return [attempt for attempt in self.by_fingerprint.values() if not attempt.failure]

    @property
    def failures(self) -> list[Failure]:
        return [attempt.failure for attempt in self.by_fingerprint.values() if attempt.failure]

    def near_misses(self) -> list[Attempt]:
        """The model's own code that fails: first that which is right most often, and the latest among equals."""
        failed = [
            ((attempt.failure.passed_examples, attempt.failure.agreement), attempt)
            for attempt in reversed(self.by_fingerprint.values())
            if attempt.code and attempt.failure and not attempt.edits
        ]
        return [attempt for _, attempt in sorted(failed, key=lambda pair: pair[0], reverse=True)]

    def closest(self) -> Attempt | None:
        return next(iter(self.near_misses()), None)

    def obstacle(self) -> tuple[Any, ...] | None:
        """If nothing passes, the input with no known result that most often stops code that passes the examples."""
        stops = [
            failure.arguments
            for failure in self.failures
            if failure.passed_examples and failure.expected is None and failure.arguments is not None
        ]
        return max(stops, key=stops.count) if stops and not self.passed else None

    def suspects(self) -> list[tuple[str, Miss]]:
        """The labels that every sample contradicts alike, though one is right on nearly all the rest. With the rule."""
        ran = [attempt for attempt in self.by_fingerprint.values() if attempt.failure and attempt.failure.misses]
        failures = [attempt.failure for attempt in ran if attempt.failure]
        if self.passed or sum(attempt.copies for attempt in ran) < 2:
            return []
        best = min(failures, key=lambda failure: len(failure.misses))
        if len(best.misses) > NEAR_MISS or any(failure.passed_examples for failure in self.failures):
            return []
        return [
            (best.function or "", miss)
            for miss in best.misses
            if all(any(_is_alike(miss, other) for other in failure.misses) for failure in failures)
        ]


def _is_alike(miss: Miss, other: Miss) -> bool:
    return miss.arguments == other.arguments and same(miss.actual, other.actual)
