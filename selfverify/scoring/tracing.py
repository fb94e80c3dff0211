"""For code with no clauses, work out from a run which of its conditions decided a record.

A copy of the code notes the last value of each part of its conditions. From the `return` that was reached, those
values lead back through `and`, `not`, variables and helpers to one condition. The copy never gives a verdict.
"""

import ast
import copy
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from selfverify._internal.syntax import parse_module
from selfverify.scoring.clauses import DETAIL_CHARACTERS
from selfverify.scoring.verdicts import NOTHING_TO_TEST, Clause, Verdict, by_clauses
from selfverify_sandbox.host import Failed, Refused, Sandbox, Unavailable

TRACED = "selfverify_traced"
"""The copy's entry point. It gives the result, then the site, truth and text of each value, the latest last."""
CODE_CHARACTERS = 160

_DRIVER = """

def {traced}(*arguments):
    selfverify_noted.clear()
    result = {entry}(*arguments)
    noted = selfverify_noted.items()
    return [result, *[part for site, value in noted for part in (site, bool(value), selfverify_brief(value))]]
"""
_HELPERS = """
selfverify_noted = {}

def selfverify_note(site, value):
    selfverify_noted.pop(site, None)
    selfverify_noted[site] = value
    return value

def selfverify_brief(value):
    if isinstance(value, str):
        return repr(value) if len(value) <= 60 else repr(value[:30] + " ... " + value[-25:])
    if isinstance(value, (list, tuple, set, frozenset, dict)):
        return str(value) if len(value) <= 8 and len(str(value)) <= 120 else f"{len(value)} items"
    return str(value)[:80] if value is None or isinstance(value, (int, float)) or hasattr(value, "isoformat") else ""
"""
_COMPREHENSIONS = (ast.GeneratorExp, ast.ListComp)
_FUNCTIONS = (ast.FunctionDef, ast.Lambda)


class _Noted(NamedTuple):
    order: int
    truth: bool
    text: str


Run = dict[ast.AST, _Noted]


class _Condition(NamedTuple):
    node: ast.expr
    truth: bool


class TracedCode:
    """The noting copy of some code, in a sandbox of its own."""

    def __init__(self, tracer: "Tracer") -> None:
        self._tracer, self._sandbox = tracer, Sandbox(tracer.code)

    @classmethod
    def of(cls, code: str, entry: str) -> "TracedCode | None":
        """None if the copy cannot be made or run. The whole rule then stays the reason."""
        try:
            return cls(Tracer(code, entry))
        except (SyntaxError, ValueError, RecursionError, Refused, Unavailable):
            return None

    def explained(self, calls: Sequence[tuple[Any, ...]], verdicts: Sequence[Verdict]) -> list[Verdict]:
        """The same verdicts, each failure with its cause, and each pass marked if it tested nothing."""
        wanted = (False, True) if self._tracer.may_test_nothing else (False,)
        chosen = [at for at, verdict in enumerate(verdicts) if not verdict.error and verdict.value in wanted]
        explained = list(verdicts)
        for at, result in zip(chosen, self._sandbox.map(TRACED, [calls[at] for at in chosen]), strict=True):
            if isinstance(result, Failed) or result[0] is not verdicts[at].value:
                continue
            run = self._tracer.read(result[1:])
            if result[0] and self._tracer.tested_nothing(run):
                explained[at] = NOTHING_TO_TEST
            elif not result[0] and (cause := self._tracer.cause(run)):
                explained[at] = by_clauses((cause,))
        return explained

    def close(self) -> None:
        self._sandbox.close()


class Tracer:
    """Raises SyntaxError if the code is not Python."""

    def __init__(self, code: str, entry: str) -> None:
        module = parse_module(code)
        self._functions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
        self._entry = self._functions.get(entry)
        self._parents = {child: node for node in ast.walk(module) for child in ast.iter_child_nodes(node)}
        self._sites = list(dict.fromkeys(site for node in self._functions.values() for site in _sites(node)))
        self._failure_sites = self._sites_that_can_fail(self._entry) if self._entry else None
        self.code = _noting(module, self._sites) + _DRIVER.format(traced=TRACED, entry=entry)

    @property
    def may_test_nothing(self) -> bool:
        return bool(self._failure_sites)

    def read(self, flat: Sequence[Any]) -> Run:
        """From what TRACED gives after its result."""
        noted = zip(flat[::3], flat[1::3], flat[2::3], strict=True)
        return {self._sites[site]: _Noted(order, truth, text) for order, (site, truth, text) in enumerate(noted)}

    def tested_nothing(self, run: Run) -> bool:
        """Whether a record passed without reaching any condition that could have failed it."""
        return self.may_test_nothing and not any(site in run for site in self._failure_sites or ())

    def cause(self, run: Run) -> Clause | None:
        """The condition that failed a record, as the one clause that it did not meet."""
        returned = _latest(_returned(self._entry), run) if self._entry else None
        if returned is None:
            return None
        node, truth = self._blame(_Condition(returned, False), run)
        if isinstance(node, ast.Constant):
            return Clause(f"Line {node.lineno} of the code gives False", met=False)
        sentence = f"Line {node.lineno} of the code finds `{_source(node)}` {'true' if truth else 'false'}"
        values = (f"{_source(part):.40} is {run[part].text}" for part in _values(node, run))
        return Clause(sentence, met=False, detail="; ".join(dict.fromkeys(values))[:DETAIL_CHARACTERS])

    def _blame(self, condition: _Condition, run: Run) -> _Condition:
        """Each step goes to something that was worked out earlier, so this ends."""
        while (cause := self._cause_of(condition, run)) and cause.node in run:
            if run[cause.node].truth != cause.truth or run[cause.node].order >= run[condition.node].order:
                break  # a later call has overwritten its value
            condition = cause
        return condition

    def _cause_of(self, condition: _Condition, run: Run) -> _Condition | None:
        node, truth = condition
        match node:
            case ast.UnaryOp(op=ast.Not(), operand=operand) if not _is_data(operand, run):
                return _Condition(operand, not truth)
            case ast.BoolOp(op=operator, values=operands) if isinstance(operator, ast.Or) == truth:
                return _first(operands, truth, run)
            case ast.IfExp(test=test, body=body, orelse=other):
                return _Condition(body if run[test].truth else other, truth)
            case ast.Call(func=ast.Name(id="bool"), args=[inner]):
                return _Condition(inner, truth)
            case ast.Call(func=ast.Name(id="all" | "any" as name), args=[items]) if (name == "any") == truth:
                if isinstance(items, ast.Name):
                    items = self._assigned(items, run) or items
                if isinstance(items, ast.GeneratorExp):
                    return _Condition(items.elt, truth)
                return _first(items.elts, truth, run) if isinstance(items, ast.List | ast.Tuple) else None
            case ast.Call(func=ast.Name(id=name)) if name in self._functions and not _is_data(node, run):
                returned = _latest(_returned(self._functions[name]), run)
                return _Condition(returned, truth) if returned else None
            case ast.Name() if not _is_data(node, run):
                assigned = self._assigned(node, run)
                return _Condition(assigned, truth) if assigned else None
            case ast.Constant():
                return self._leading_to(node, run)
        return None

    def _assigned(self, name: ast.Name, run: Run) -> ast.expr | None:
        function = next(node for node in self._ancestors(name) if isinstance(node, _FUNCTIONS))
        assignments = [node for node in _own_nodes(function) if isinstance(node, ast.Assign)]
        return _latest([node.value for node in assignments if ast.unparse(node.targets[0]) == name.id], run)

    def _leading_to(self, constant: ast.Constant, run: Run) -> _Condition | None:
        """The test of the branch that holds a True or False, or else the last test that let the code reach it."""
        test = self._guard(constant)
        if test is None:
            function = next(node for node in self._ancestors(constant) if isinstance(node, _FUNCTIONS))
            if any(isinstance(node, ast.ExceptHandler) for node in self._ancestors(constant)):
                return None
            exits = (node for node in _own_nodes(function) if isinstance(node, ast.If) and _may_leave(node))
            test = _latest([node.test for node in exits], run)
        return _Condition(test, run[test].truth) if test and test in run else None

    def _guard(self, node: ast.AST) -> ast.expr | None:
        for outer in self._ancestors(node):
            if isinstance(outer, ast.If | ast.IfExp) and outer.test is not node:
                return outer.test
            if isinstance(outer, (ast.ExceptHandler, *_FUNCTIONS)):
                break
        return None

    def _ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parents:
            node = self._parents[node]
            yield node

    def _sites_that_can_fail(self, entry: ast.FunctionDef) -> list[ast.expr] | None:
        """None if the code can fail a record outside any condition, since then every record is tested."""
        sites = []
        for returned in _returned(entry):
            if not isinstance(returned, ast.Constant):
                sites.append(_repeated_part(returned))
            elif returned.value is not True:
                if not (test := self._guard(returned)):
                    return None
                sites.append(_repeated_part(test))
        return sites


def _own_nodes(function: ast.AST) -> Iterator[ast.AST]:
    """Without those of the functions inside it."""
    for child in ast.iter_child_nodes(function):
        yield child
        if not isinstance(child, _FUNCTIONS):
            yield from _own_nodes(child)


def _returned(function: ast.FunctionDef) -> list[ast.expr]:
    return [node.value for node in _own_nodes(function) if isinstance(node, ast.Return) and node.value]


def _may_leave(branch: ast.If) -> bool:
    return any(isinstance(node, ast.Return | ast.Assign | ast.Break) for node in _own_nodes(branch))


def _repeated_part(node: ast.expr) -> ast.expr:
    """What `all` or `any` asks of each item, if no item means a pass. Any other condition is its own."""
    match node:
        case ast.Call(func=ast.Name(id="all" | "any"), args=[ast.GeneratorExp(elt=item)]):
            return item
        case ast.UnaryOp(op=ast.Not(), operand=ast.Call() as call) if _repeated_part(call) is not call:
            return _repeated_part(call)
    return node


def _sites(function: ast.FunctionDef) -> Iterator[ast.expr]:
    for node in ast.walk(function):
        match node:
            case ast.If(test=root) | ast.Return(value=ast.expr() as root) | ast.Assign(value=root):
                yield from _parts(root)


def _parts(node: ast.expr) -> Iterator[ast.expr]:
    """The expression, and those inside it that a reason may name."""
    inside: Sequence[ast.expr] = ()
    match node:
        case ast.BoolOp(values=inside) | ast.List(elts=inside) | ast.Tuple(elts=inside):
            pass
        case ast.UnaryOp(operand=operand) | ast.NamedExpr(value=operand):
            inside = [operand]
        case ast.IfExp(test=test, body=body, orelse=other):
            inside = [test, body, other]
        case ast.Compare(left=left, comparators=others):
            inside = [part for part in (left, *others) if not isinstance(part, ast.Constant)]
        case ast.Call(func=function, args=arguments):
            receiver = [function.value] if isinstance(function, ast.Attribute) else []
            inside = [part for part in (*receiver, *arguments) if not isinstance(part, ast.Constant)]
        case ast.GeneratorExp(elt=item) | ast.Subscript(value=ast.Name() as item):
            inside = [item]
    if not isinstance(node, ast.Starred):
        yield node
    for part in inside:
        yield from _parts(part)


def _noting(module: ast.Module, sites: Sequence[ast.expr]) -> str:
    copies: dict[int, Any] = {}
    noting = copy.deepcopy(module, copies)
    _Noting({copies[id(site)]: number for number, site in enumerate(sites)}).visit(noting)
    # The helpers go first, since the top level may call a function. Only `from __future__` must go before them.
    start = sum(isinstance(node, ast.ImportFrom) and node.module == "__future__" for node in noting.body)
    start += ast.get_docstring(noting) is not None
    noting.body[start:start] = ast.parse(_HELPERS).body
    return ast.unparse(ast.fix_missing_locations(noting))


class _Noting(ast.NodeTransformer):
    def __init__(self, numbers: dict[ast.AST, int]) -> None:
        self._numbers = numbers

    def visit(self, node: ast.AST) -> ast.AST:
        self.generic_visit(node)
        if node not in self._numbers or not isinstance(node, ast.expr):
            return node
        return ast.Call(ast.Name("selfverify_note", ast.Load()), [ast.Constant(self._numbers[node]), node], [])


def _latest(sites: Sequence[ast.expr], run: Run) -> ast.expr | None:
    return max((site for site in sites if site in run), key=lambda site: run[site].order, default=None)


def _first(operands: Sequence[ast.expr], truth: bool, run: Run) -> _Condition | None:
    return next((_Condition(node, truth) for node in operands if node in run and run[node].truth == truth), None)


def _is_data(node: ast.expr, run: Run) -> bool:
    """A list or a match, say, that is only tested for being there."""
    return node in run and run[node].text not in ("True", "False")


def _values(condition: ast.expr, run: Run) -> Iterator[ast.expr]:
    """The outermost parts that are more than true or false, and whose value their code does not already show."""
    for part in ast.iter_child_nodes(condition):
        if not isinstance(part, ast.expr) or isinstance(part, (ast.Constant, *_COMPREHENSIONS)):
            continue
        is_literal = all(not isinstance(node, ast.Name) for node in ast.walk(part))
        if _is_data(part, run) and run[part].text not in ("", _source(part)) and not is_literal:
            yield part
        else:
            yield from _values(part, run)


def _source(node: ast.expr) -> str:
    text = ast.unparse(node)
    return text if len(text) <= CODE_CHARACTERS else f"{text[:CODE_CHARACTERS]} ..."
