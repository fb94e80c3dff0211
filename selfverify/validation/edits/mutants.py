"""The classic edits of mutation testing: one operator, constant or call at a time."""

import ast
from collections.abc import Iterator
from typing import Any, NamedTuple

from selfverify._internal.syntax import parse_module
from selfverify.validation.edits.edit import Edit, changed_node

_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Lt: (ast.LtE, ast.GtE),
    ast.LtE: (ast.Lt, ast.Gt),
    ast.Gt: (ast.GtE, ast.LtE),
    ast.GtE: (ast.Gt, ast.Lt),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
}
_NAMES = {"min": "max", "max": "min", "any": "all", "all": "any", "casefold": "lower", "strip": "lstrip"}


class Mutant(NamedTuple):
    function: str
    line: int
    change: str
    source: str  # of the mutated function alone


def mutants(source: str) -> Iterator[Mutant]:
    for function in parse_module(source).body:
        if not isinstance(function, ast.FunctionDef):
            continue
        seen = {ast.unparse(function)}
        for node in _expressions(function.body[bool(ast.get_docstring(function)) :]):
            for variant in variants(node):
                text = ast.unparse(Edit(node, variant).applied_to(function))
                if text not in seen:
                    seen.add(text)
                    yield Mutant(function.name, node.lineno, f"{ast.unparse(node)}  ->  {ast.unparse(variant)}", text)


def _expressions(nodes: list[Any]) -> Iterator[ast.expr]:
    """All but annotations, messages and dict keys, whose mutants would pad the score or mean nothing."""
    for node in nodes:
        if isinstance(node, ast.expr):
            yield node
        if isinstance(node, ast.AnnAssign):
            yield from _expressions([node.value] if node.value else [])
        elif isinstance(node, ast.Subscript) and isinstance(getattr(node.slice, "value", None), str):
            yield from _expressions([node.value])
        elif not isinstance(node, ast.Raise | ast.JoinedStr):
            yield from _expressions(list(ast.iter_child_nodes(node)))


def variants(node: ast.expr) -> Iterator[ast.expr]:
    match node:
        case ast.Compare(ops=operators):
            for at, operator in enumerate(operators):
                for other in _OPERATORS[type(operator)]:
                    yield changed_node(node, ops=[*operators[:at], other(), *operators[at + 1 :]])
        case ast.BoolOp(op=operator, values=values):
            yield changed_node(node, op=_OPERATORS[type(operator)][0]())
            yield from (changed_node(node, values=values[:at] + values[at + 1 :]) for at in range(len(values)))
        case ast.BinOp(op=operator, left=left, right=right):
            yield from (changed_node(node, op=other()) for other in _OPERATORS.get(type(operator), ()))
            if isinstance(operator, ast.Sub | ast.Div):
                yield changed_node(node, left=right, right=left)
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.IfExp(body=body, orelse=otherwise):
            yield from (body, otherwise)
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(value=str(value)):
            yield ast.Constant(value[:-1] if value else "x")
        case ast.Name(id=name) if name in _NAMES:
            yield changed_node(node, id=_NAMES[name])
        case ast.Attribute(attr=name) if name in _NAMES:
            yield changed_node(node, attr=_NAMES[name])
        case ast.Call(func=ast.Attribute(value=value), args=[]) | ast.Call(func=ast.Name(), args=[value]):
            yield value
        case ast.Call(func=function, args=[_, _, *_] as given) if ast.unparse(function) not in ("min", "max"):
            for at in range(len(given) - 1):
                yield changed_node(node, args=[*given[:at], given[at + 1], given[at], *given[at + 2 :]])
