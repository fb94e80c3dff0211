"""Edits that put in what a small model tends to leave out. Those that change or drop code are in `edits_of`."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass

from selfverify._internal.syntax import parse_module
from selfverify.review.edits import Edit, edits_of, filled_in, logic
from selfverify.specs import Rule

# Letter case, whitespace and punctuation: what paragraphs most often say does not matter.
_PLAINER = ("{0}.lower()", "{0}.strip()", "{0}.translate(str.maketrans('', '', string.punctuation))")
_PART_OF = ("{0}.startswith({1})", "{0}.endswith({1})", "{1} in {0}")
_WORDS = ("re.findall(r'\\w+', {0})", "[word.strip(string.punctuation) for word in {0}.split()]")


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


def candidate_edits(tree: ast.Module, function: ast.FunctionDef, rule: Rule) -> list[Edit]:
    """Those of one node are next to each other, as the harness needs."""
    omissions = [Edit(node, variant) for node in logic(function) for variant in _variants(node, rule)]
    by_node: dict[ast.AST, list[Edit]] = {}
    for edit in (*_with_plainer_texts(function.body[0], rule), *omissions, *edits_of(tree)):
        by_node.setdefault(edit.node, []).append(edit)
    return [edit for edits in by_node.values() for edit in edits]


def _with_plainer_texts(first: ast.stmt, rule: Rule) -> Iterator[Edit]:
    """One of the text parameters, or all of them."""
    texts = [name for name, kind in rule.parameters.items() if kind is str]
    for names in [[name] for name in texts] + ([texts] if len(texts) > 1 else []):
        for form in _PLAINER:
            added = parse_module("\n".join(f"{name} = {form.format(name)}" for name in names)).body
            yield Insertion(first, ast.If(ast.Constant(True), [*added, first], []), tuple(added))


def _variants(node: ast.expr | ast.stmt, rule: Rule) -> Iterator[ast.expr | ast.stmt]:
    match node:
        case ast.Return(value=ast.expr() as value) if rule.returns is bool and not isinstance(value, ast.Constant):
            yield from (ast.Return(filled_in(form, value)) for form in ("bool({0})", "not {0}"))
        case ast.Call(func=ast.Attribute(value=value, attr="split"), args=[]):
            yield from (filled_in(form, value) for form in _WORDS)
        case ast.Compare(left=left, ops=[ast.Eq()], comparators=[right]) if str in rule.parameters.values():
            yield from (filled_in(form, *sides) for form in _PART_OF for sides in ((left, right), (right, left)))
        case ast.Name(id=name, ctx=ast.Load()) if rule.parameters.get(name) is int:
            yield from (filled_in(form, node) for form in ("{0} + 1", "{0} - 1"))
