"""One edit of a function, and the parts of code that can be edited."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from selfverify._internal.syntax import parse_expression
from selfverify.validation.edits.patterns import looks_like_pattern

_SHOWN = 60  # characters of code in a description


@dataclass(frozen=True)
class Edit:
    node: ast.expr | ast.stmt
    variant: ast.expr | ast.stmt

    @property
    def drops_a_check(self) -> bool:
        """A check was written on purpose, so it is less often the mistake than its absence is."""
        is_constant = isinstance(self.variant, ast.Constant) and isinstance(self.variant.value, bool)
        return is_constant or isinstance(self.node, ast.BoolOp)

    @property
    def description(self) -> str:
        old, new = self._old_and_new()
        if (text_of(self.node) or "").replace("_", "").isalpha():
            return f"line {self.node.lineno}: `{old}` could be misspelt"
        return f"line {self.node.lineno}: `{old}` could be {f'`{new}`' if new else 'left out'}"

    @property
    def as_made(self) -> str:
        old, new = self._old_and_new()
        return f"`{old}` became `{new}`" if new else f"`{old}` was left out"

    def applied_to(self, function: ast.FunctionDef) -> ast.FunctionDef:
        """Seeding deepcopy's memo makes the copy hold the variant where the original holds the node."""
        return copy.deepcopy(function, {id(self.node): self.variant})

    def _old_and_new(self) -> tuple[str, str]:
        old, new = (" ".join(ast.unparse(node).split()) for node in (self.node, self.variant))
        if isinstance(self.variant, ast.Pass):
            return _cut(old, 0), ""
        start = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
        return _cut(old, start), _cut(new, start)


@dataclass(frozen=True)
class Insertion(Edit):
    """Statements before `node`. An edit is one node, so the variant is an `if True:` that holds them and `node`."""

    added: tuple[ast.stmt, ...]

    @property
    def as_made(self) -> str:
        return f"`{'; '.join(map(ast.unparse, self.added))}` was put first"

    def applied_to(self, function: ast.FunctionDef) -> ast.FunctionDef:
        edited = copy.deepcopy(function)
        edited.body[:0] = self.added
        return edited


def logic(node: ast.AST) -> Iterator[ast.expr | ast.stmt]:
    """The parts that can bear on the answer: no annotation, docstring, error message or wording of a clause."""
    match node:
        case ast.Raise() | ast.Assert() | ast.pattern() | ast.Expr(value=ast.Constant()):
            return
        case ast.Assign(targets=[ast.Name(id="LEFT_OUT")]):
            return
        case ast.IfExp(body=body, orelse=otherwise) if is_message(body) or is_message(otherwise):
            return
        case ast.Tuple(elts=[sentence, met, _] | [sentence, met, _, _]) if (
            is_message(sentence) and text_of(met) is None
        ):
            yield from logic(met)
            return
    if isinstance(node, ast.expr | ast.stmt):
        yield node
    if isinstance(node, ast.JoinedStr):
        return
    for field, value in ast.iter_fields(node):
        is_key = field == "slice" and text_of(value) is not None
        if field not in ("annotation", "returns", "decorator_list", "bases") and not is_key:
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from logic(child)


def tests_of(node: ast.AST) -> list[ast.expr]:
    """The conditions by which a node chooses what to do."""
    if isinstance(node, ast.If | ast.IfExp):
        return [node.test]
    return [test for loop in getattr(node, "generators", ()) for test in loop.ifs]


def text_of(node: ast.AST) -> str | None:
    if isinstance(node, ast.JoinedStr):
        return " ".join(str(part.value) for part in node.values if isinstance(part, ast.Constant))
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def is_message(node: ast.AST) -> bool:
    text = text_of(node) or ""
    return len(text.split()) >= 2 and any(map(str.isalpha, text)) and not looks_like_pattern(text)


def changed_node(node: ast.expr, **changes: Any) -> ast.expr:
    changed = copy.copy(node)
    vars(changed).update(changes)
    return changed


def filled_in(form: str, *parts: ast.expr, of: ast.Call | None = None) -> ast.expr:
    """The expression that `form` spells, with `parts` in its numbered gaps and the method that `of` calls as {name}."""
    name = getattr(of.func, "attr", "") if of else ""
    sources = (f"({ast.unparse(part)})" for part in parts)
    try:
        return parse_expression(form.format(*sources, name=name))
    except SyntaxError:  # a part such as `*items` cannot stand alone
        return ast.Constant(None)


def _cut(code: str, around: int) -> str:
    start = max(0, min(around - _SHOWN // 2, len(code) - _SHOWN))
    return "…" * (start > 0) + code[start : start + _SHOWN] + "…" * (start + _SHOWN < len(code))
