"""Run a verifier and hundreds of edits of it in one sandbox.

The module's body is wrapped in a function of `sv_pick`, and each edited node becomes a choice on that number. So the
source is compiled once, and one call tries an edit on a whole list of inputs.
"""

import ast
import time
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, Self

from selfverify._internal.syntax import parse_expression, parse_module
from selfverify._internal.templates import renderer
from selfverify.records.reader import Arguments
from selfverify.review.search import Run
from selfverify.specs.model import APPLIES, CLAUSES
from selfverify.validation.edits.edit import Edit, logic, tests_of
from selfverify_sandbox.host import Failed, Limits, Sandbox

_LIMITS = Limits(seconds=3.0, longest_seconds=3.0, wall_seconds=60.0, source=4 << 20, output=16 << 20)
_FUEL = 5_000  # turns of `while` loops in one call of an edit
_CALLS = 500  # in one request
_EDITS = 10
_TIMEOUTS = 3
_PATIENCE = 180  # seconds. Counts bound the work; this only ends it for code that is very slow

_render = renderer(Path(__file__).parent)


class EditResult(NamedTuple):
    differs: list[int]  # positions of the inputs
    fails: bool


def conditions_of(tree: ast.Module) -> list[ast.expr]:
    found = (
        condition
        for statement in tree.body
        if isinstance(statement, ast.FunctionDef | ast.ClassDef)
        for node in logic(statement)
        for condition in [*tests_of(node), *(node.values if isinstance(node, ast.BoolOp) else ())]
        + [node] * isinstance(node, ast.Compare)
    )
    return [node for node in dict.fromkeys(found) if isinstance(node, ast.expr) and not isinstance(node, ast.BoolOp)]


class Harness:
    """Raises `Refused` if the sandbox does not load the code."""

    def __init__(self, tree: ast.Module, entry: str, edits: Sequence[Edit]) -> None:
        self._picks = {edit: pick for pick, edit in enumerate(edits)}
        self._sandbox = Sandbox(_source(tree, entry, edits), limits=_LIMITS)
        self._timeouts, self._deadline = 0, time.monotonic() + _PATIENCE

    @property
    def timed_out(self) -> bool:
        """Whether some inputs or edits went untried because the code, or an edit of it, was too slow."""
        return bool(self._timeouts) or self._gave_up

    @property
    def _gave_up(self) -> bool:
        return self._timeouts >= _TIMEOUTS or time.monotonic() > self._deadline

    def run(self, calls: Sequence[Arguments]) -> list[Run | None]:
        """None where the code fails."""
        runs: list[Run | None] = []
        for start in range(0, len(calls), _CALLS):
            batch = calls[start : start + _CALLS]
            runs += [
                _as_run(*found) if found else None for found in self._call("sv_trace", batch) or [None] * len(batch)
            ]
        return runs

    def compare(self, edits: Sequence[Edit], calls: Sequence[Arguments], answers: Sequence[Any]) -> list[EditResult]:
        """Where each edit departs from `answers`."""
        differs: dict[Edit, list[int]] = {edit: [] for edit in edits}
        failing: set[Edit] = set()
        for first in range(0, len(edits), _EDITS):
            group = edits[first : first + _EDITS]
            for start in range(0, len(calls), _CALLS):
                batch = slice(start, start + _CALLS)
                found = self._call("sv_compare", [self._picks[edit] for edit in group], calls[batch], answers[batch])
                if found is None:
                    failing.update(group)
                    break
                for edit, (positions, fails) in zip(group, found, strict=True):
                    differs[edit] += [start + at for at in positions]
                    failing.update([edit] * fails)
        return [EditResult(differs[edit], edit in failing) for edit in edits]

    def first_alike(self, calls: Sequence[Arguments], model: Run, edits: Sequence[Edit], needed: int) -> int | None:
        """The first call that runs as `model` did, and that tells at least `needed` of the edits apart."""
        parts = [model.answer, model.branches, list(model.unmet), model.scope]
        found: int | None = self._call("sv_first_alike", calls, parts, [self._picks[e] for e in edits], needed)
        return found

    def _call(self, function: str, *arguments: Any) -> Any:
        if self._gave_up:
            return None
        (result,) = self._sandbox.map(function, [arguments])
        self._timeouts += isinstance(result, Failed)
        return None if isinstance(result, Failed) else result

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._sandbox.close()


def _as_run(answer: Any, branches: int, unmet: list[str], scope: Any) -> Run:
    return Run(answer, branches, tuple(unmet), scope)


def _source(tree: ast.Module, entry: str, edits: Sequence[Edit]) -> str:
    imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    body = [node for node in tree.body if node not in imports and not _is_main_guard(node)]
    defined = {node.name for node in body if isinstance(node, ast.FunctionDef)}
    optional = ", ".join(name if name in defined else "None" for name in (CLAUSES, APPLIES))
    numbers = {node: number for number, node in enumerate(conditions_of(tree))}
    choices = {node: list(group) for node, group in groupby(enumerate(edits), key=lambda pair: pair[1].node)}

    def traced(old: ast.AST, new: Any) -> Any:
        return ast.Call(ast.Name("sv_saw"), [ast.Constant(numbers[old]), new], []) if old in numbers else new

    def edited(old: ast.AST, new: Any) -> Any:
        if isinstance(new, ast.While):
            new.test = ast.BoolOp(ast.And(), [ast.Call(ast.Name("sv_burn"), [], []), new.test])
        if old not in choices:
            return new
        return _either(f"{choices[old][0][0]} <= sv_pick <= {choices[old][-1][0]}", _choice(choices[old]), new)

    def wrapped(signature: str, change: Callable[[ast.AST, Any], Any]) -> ast.stmt:
        function: Any = parse_module(f"def {signature}: return {entry}, {optional}").body[0]
        function.body[:0] = _rebuilt(body, change)
        return function  # type: ignore[no-any-return]

    functions = [wrapped("sv_traced(sv_saw)", traced), wrapped("sv_edited(sv_pick, sv_burn)", edited)]
    module = ast.fix_missing_locations(ast.Module([*imports, *functions], []))
    return f"{ast.unparse(module)}\n\n{_render('driver.py.j2', fuel=_FUEL)}\n"


def _is_main_guard(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and "__main__" in ast.unparse(node.test)


def _rebuilt(node: Any, change: Callable[[ast.AST, Any], Any]) -> Any:
    """A copy of the tree, in which `change(original, copy)` stands for each node."""
    if isinstance(node, list):
        return [_rebuilt(item, change) for item in node]
    if not isinstance(node, ast.AST):
        return node
    return change(node, type(node)(**{field: _rebuilt(value, change) for field, value in ast.iter_fields(node)}))


def _choice(edits: list[tuple[int, Edit]]) -> Any:
    """By halves, since a long chain of conditions would be too deep to compile."""
    if len(edits) == 1:
        return edits[0][1].variant
    half = len(edits) // 2
    return _either(f"sv_pick < {edits[half][0]}", _choice(edits[:half]), _choice(edits[half:]))


def _either(test: str, first: Any, second: Any) -> ast.AST:
    condition = parse_expression(test)
    return ast.If(condition, [first], [second]) if isinstance(first, ast.stmt) else ast.IfExp(condition, first, second)
