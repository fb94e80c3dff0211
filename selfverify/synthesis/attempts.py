"""The samples of one task so far, and what their failures have in common."""

import ast
from dataclasses import dataclass
from typing import Any

from selfverify.records.types import same
from selfverify.runtime.replies import parse
from selfverify.validation.judge import Failure, Miss

NEAR_MISS = 2  # labels that code may miss and still be a fair reading of the rule


@dataclass
class Attempt:
    code: str
    failure: Failure | None
    copies: int = 1  # the model's samples that are this code, names and layout aside; none if edits made it

    @property
    def votes(self) -> int:
        return max(self.copies, 1)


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
            if attempt.code and attempt.failure and attempt.copies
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

    def suspects(self, *, any_number: bool) -> list[tuple[str, Miss]]:
        """The labels that every sample contradicts alike, each with its rule.

        Unless `any_number` of labels may be wrong, some sample must be right on nearly all the rest.
        """
        ran = [attempt for attempt in self.by_fingerprint.values() if attempt.failure and attempt.failure.misses]
        failures = [attempt.failure for attempt in ran if attempt.failure]
        if self.passed or sum(attempt.copies for attempt in ran) < 2:
            return []
        best = min(failures, key=lambda failure: len(failure.misses))
        if (len(best.misses) > NEAR_MISS and not any_number) or any(
            failure.passed_examples for failure in self.failures
        ):
            return []
        return [
            (best.function or "", miss)
            for miss in best.misses
            if all(any(_is_alike(miss, other) for other in failure.misses) for failure in failures)
        ]


def _is_alike(miss: Miss, other: Miss) -> bool:
    return miss.arguments == other.arguments and same(miss.actual, other.actual)


def fingerprint(code: str) -> str:
    """The same for code that differs only in layout, comments, annotations and the names of its variables."""
    if (tree := parse(code)) is None:
        return code
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            _unname_result(node.body)
    names: dict[str, str] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            names.setdefault(node.arg, f"v{len(names)}")
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.setdefault(node.id, f"v{len(names)}")
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg, node.annotation = names[node.arg], None
        elif isinstance(node, ast.FunctionDef):
            node.returns, node.body = None, node.body[bool(ast.get_docstring(node)) :]
    try:
        return ast.dump(tree)
    except RecursionError:
        return code


def _unname_result(body: list[ast.stmt]) -> None:
    """`x = value; return x` only gives the result a name."""
    match body[-2:]:
        case [ast.Assign(targets=[ast.Name(id=name)], value=value), ast.Return(ast.Name(id=result))] if name == result:
            body[-2:] = [ast.Return(value)]
