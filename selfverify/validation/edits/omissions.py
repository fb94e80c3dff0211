"""Edits that put in what a small model tends to leave out. Those that change or drop code are `slips`."""

import ast
from collections.abc import Iterator

from selfverify._internal.syntax import parse_module
from selfverify.specs import Rule
from selfverify.validation.edits.edit import Edit, Insertion, filled_in, logic
from selfverify.validation.edits.slips import slips_of

# Letter case, whitespace and punctuation: what paragraphs most often say does not matter.
_PLAINER = ("{0}.lower()", "{0}.strip()", "{0}.translate(str.maketrans('', '', string.punctuation))")
_PART_OF = ("{0}.startswith({1})", "{0}.endswith({1})", "{1} in {0}")
_WORDS = ("re.findall(r'\\w+', {0})", "[word.strip(string.punctuation) for word in {0}.split()]")


def candidate_edits(tree: ast.Module, function: ast.FunctionDef, rule: Rule) -> list[Edit]:
    """Those of one node are next to each other, as the harness needs."""
    omissions = [Edit(node, variant) for node in logic(function) for variant in _variants(node, rule)]
    by_node: dict[ast.AST, list[Edit]] = {}
    for edit in (*_with_plainer_texts(function.body[0], rule), *omissions, *slips_of(tree, rule)):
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
