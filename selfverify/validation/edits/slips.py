"""What the author might have meant instead: small edits of a verifier, each a slip that programmers really make."""

import ast
import re
import string
from collections.abc import Iterator
from datetime import date, datetime

from selfverify.records.types import without_none
from selfverify.specs import Rule
from selfverify.validation.edits.edit import Edit, changed_node, filled_in, is_message, logic, tests_of, text_of
from selfverify.validation.edits.mutants import variants
from selfverify.validation.edits.patterns import looks_like_pattern, pattern_edits
from selfverify.validation.variations.change import spread
from selfverify_sandbox.library import lacks

_MOST = 700
_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Eq: (ast.GtE, ast.LtE),
    ast.NotEq: (ast.Gt, ast.Lt),
    ast.GtE: (ast.Eq,),
    ast.LtE: (ast.Eq,),
    ast.Gt: (ast.NotEq,),
    ast.Lt: (ast.NotEq,),
}
_SIMILAR = (
    "find rfind",
    "index rindex",
    "split rsplit",
    "partition rpartition",
    "strip lstrip rstrip",
    "search match fullmatch",
    "isalpha isalnum isdigit",
    "floor ceil",
)
_SEARCHES = frozenset({"compile", "search", "match", "fullmatch", "findall", "finditer", "split", "sub"})
_COUNTERS = frozenset({"len", "sum", "count", "int", "float", "round", "abs"})
_CLEANERS = frozenset({"strip", "lstrip", "rstrip", "replace", "translate", "removeprefix", "removesuffix"})
_AROUND_A_PATTERN = (
    ("(?i)", ""),
    ("(?m)", ""),
    ("(?s)", ""),
    (r"(?<!\w)", ""),
    ("", r"(?!\w)"),
    (r"(?<!\S)", ""),
    ("", r"(?!\S)"),
    ("^", ""),
    ("", "$"),
)


def slips_of(tree: ast.Module, rule: Rule) -> list[Edit]:
    """Those of one node are next to each other."""
    numbers = {name for name, kind in rule.parameters.items() if without_none(kind) in (int, float, date, datetime)}
    patterns = {id(part) for node in ast.walk(tree) if (pattern := _pattern_of(node)) for part in ast.walk(pattern)}
    tests = {id(test) for node in logic(tree) for test in tests_of(node)}
    imports = (alias for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names)
    modules = {alias.asname or alias.name: alias.name for alias in imports}
    found = []
    for node in logic(tree):
        others: list[ast.expr | ast.stmt] = []
        if isinstance(node, ast.stmt):
            others += _statement_variants(node)
        elif (text := text_of(node)) is not None:
            others += _text_variants(node, id(node) in patterns or looks_like_pattern(text))
        elif isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            others += [*variants(node), *_expression_variants(node), *_other_comparisons(node, numbers)]
            others += [ast.Constant(True), ast.Constant(False)] if id(node) in tests else []
        if others:
            distinct = {ast.unparse(other): other for other in others if _is_available(other, modules)}
            distinct.pop(ast.unparse(node), None)
            found += [Edit(node, other) for other in distinct.values()]
    return spread(found, _MOST)


def _is_available(variant: ast.AST, modules: dict[str, str]) -> bool:
    """One name that its module lacks, such as `re.rsplit`, would have the sandbox refuse all the edits."""
    return not any(
        isinstance(node, ast.Attribute)
        and (module := modules.get(getattr(node.value, "id", "")))
        and lacks(module, node.attr)
        for node in ast.walk(variant)
    )


def builds_patterns(tree: ast.Module) -> bool:
    """Whether it makes regular expressions as it runs. Compiling one costs far more than the rest of a call."""
    return any((pattern := _pattern_of(node)) and not isinstance(pattern, ast.Constant) for node in ast.walk(tree))


def _pattern_of(node: ast.AST) -> ast.expr | None:
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Name(id="re"), attr=name), args=[pattern, *_]) if name in _SEARCHES:
            return pattern
    return None


def _text_variants(node: ast.expr, is_pattern: bool) -> Iterator[ast.expr]:
    if isinstance(node, ast.JoinedStr):
        for at, part in enumerate(node.values):
            if is_pattern and isinstance(part, ast.Constant):
                for other in _text_variants(part, is_pattern):
                    yield ast.JoinedStr([*node.values[:at], other, *node.values[at + 1 :]])
        return
    text = text_of(node) or ""
    if is_pattern:
        yield from map(ast.Constant, pattern_edits(text))
    elif not is_message(node):
        yield from variants(node)
        if 1 < len(text) <= 40 and (len(set(text.lower())) * 2 >= len(text)):  # may be a set of characters
            yield from (ast.Constant(text[:at] + text[at + 1 :]) for at in spread(range(len(text)), 8))
        if text and not any(map(str.isalnum, text)):
            yield from (ast.Constant(text + more) for more in (string.punctuation, " "))


def _other_comparisons(node: ast.expr, numbers: set[str]) -> Iterator[ast.expr]:
    """Nobody writes `tier <= "gold"` for `tier == "gold"`, so an equality must be seen to compare amounts."""
    if not isinstance(node, ast.Compare):
        return
    has_amounts = any(_is_amount(side, numbers) for side in (node.left, *node.comparators))
    for at, old in enumerate(node.ops):
        if has_amounts or not isinstance(old, ast.Eq | ast.NotEq):
            for other in _OPERATORS.get(type(old), ()):
                yield changed_node(node, ops=[*node.ops[:at], other(), *node.ops[at + 1 :]])


def _is_amount(node: ast.expr, numbers: set[str]) -> bool:
    match node:
        case ast.Constant(value=value):
            return type(value) in (int, float)
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name in _COUNTERS
    return isinstance(node, ast.Name) and node.id in numbers


def literals_of(tree: ast.Module) -> list[str]:
    """The short texts that it compares with, or has in a table: the choices that it knows."""
    found: list[ast.expr | None] = []
    for node in logic(tree):
        match node:
            case ast.Compare(left=left, comparators=others):
                found += [left, *others]
            case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items):
                found += items
            case ast.Dict(keys=keys):
                found += keys
    found += [node.value for node in ast.walk(tree) if isinstance(node, ast.MatchValue)]
    texts = (text_of(node) for node in found if isinstance(node, ast.Constant))
    return [text for text in dict.fromkeys(texts) if text and re.fullmatch(r"[^\W\d][\w -]{1,19}", text)]


def _expression_variants(node: ast.expr) -> Iterator[ast.expr]:
    match node:
        case ast.Compare(left=left, ops=[ast.In() | ast.NotIn() as operator], comparators=[right]):
            negation = "not " * isinstance(operator, ast.NotIn)
            for form in (
                "{1}.startswith({0})",
                "{1}.endswith({0})",
                "{0} in {1}.split()",
                "{0}.lower() in {1}",
                "{1}.count({0})",
            ):
                yield filled_in(negation + form, left, right)
        case ast.Compare(ops=[_, _] as operators):
            yield ast.Compare(node.left, operators[:1], node.comparators[:1])
            yield ast.Compare(node.comparators[0], operators[1:], node.comparators[1:])
        case ast.BinOp(left=left, op=operator, right=right):
            yield from (left, right)
            if isinstance(operator, ast.FloorDiv):
                yield changed_node(node, op=ast.Div())
        case ast.Constant(value=float(value)):
            yield from (ast.Constant(round(value * share, 6)) for share in (1.05, 0.95))
        case ast.Subscript(value=value, slice=ast.Slice()):
            yield value
        case ast.Subscript(value=value, slice=index) if ast.unparse(index) in ("0", "-1"):
            yield filled_in("{0}[-1]" if ast.unparse(index) == "0" else "{0}[0]", value)
        case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items) if 1 < len(items) <= 12:
            yield from (changed_node(node, elts=items[:at] + items[at + 1 :]) for at in range(len(items)))
        case ast.Attribute(value=ast.Name(id="string"), attr="punctuation"):
            yield from (ast.Constant(".,!?;:"), filled_in("{0} + '“”‘’—…'", node))
        case ast.Attribute(value=ast.Name(id="re"), attr=flag) if flag.isupper():
            yield ast.Constant(0)
        case ast.Attribute(attr=name):
            similar = next((names for group in _SIMILAR if name in (names := group.split())), [])
            yield from (changed_node(node, attr=other) for other in similar)
        case ast.Call():
            yield from _call_variants(node)
    for at, loop in enumerate(loops := getattr(node, "generators", ())):
        for form in ("list({0})[1:]", "list({0})[:-1]"):
            shorter = ast.comprehension(loop.target, filled_in(form, loop.iter), loop.ifs, 0)
            yield changed_node(node, generators=[*loops[:at], shorter, *loops[at + 1 :]])


def _call_variants(call: ast.Call) -> Iterator[ast.expr]:
    if pattern := _pattern_of(call):
        if not isinstance(pattern, ast.Constant):
            yield changed_node(call, args=[filled_in("re.escape({0})", pattern), *call.args[1:]])
        for before, after in _AROUND_A_PATTERN:
            if (text := text_of(pattern)) is not None and isinstance(pattern, ast.Constant):
                wider: ast.expr = ast.Constant(before + text + after)
            else:
                wider = filled_in(
                    "{0} + {1}", *((ast.Constant(before), pattern) if before else (pattern, ast.Constant(after)))
                )
            yield changed_node(call, args=[wider, *call.args[1:]])
    match call:
        case ast.Call(func=ast.Attribute(value=ast.Name(id="re"), attr="escape" | "sub"), args=[*_, text_node]):
            yield text_node
        case ast.Call(func=ast.Name(id="len"), args=[value]):
            yield filled_in("len(set({0}))", value)
        case ast.Call(func=ast.Name(id="round" | "sorted"), args=[value, *_]):
            yield value
        case ast.Call(func=ast.Name(id="int"), args=[value]):
            yield from (filled_in("round({0})", value), filled_in("float({0})", value))
        case ast.Call(func=ast.Name(id="isinstance"), args=[value, kind]):
            yield from (ast.Constant(True), filled_in("{0} and type({1}) is not bool", call, value))
            yield filled_in("isinstance({0}, ({1}, float))", value, kind)
        case ast.Call(func=ast.Attribute(value=value, attr="split" | "splitlines"), args=given):
            if given:
                yield from (filled_in("{0}.split()", value), filled_in("{0}.splitlines()", value))
            else:
                yield filled_in("{0}.split(' ')", value)
            yield filled_in("[part for part in {0} if part.strip()]", call)
            yield filled_in("[part.strip() for part in {0}]", call)
            yield filled_in("[part for part in {0} if any(map(str.isalnum, part))]", call)
        case ast.Call(func=ast.Attribute(value=value, attr="startswith" | "endswith"), args=[part]):
            yield from (
                filled_in("{1} in {0}", value, part),
                filled_in("{0}.strip().{name}({1})", value, part, of=call),
            )
        case ast.Call(func=ast.Attribute(value=value, attr="count"), args=[part]):
            yield filled_in("{0}.split().count({1})", value, part)
        case ast.Call(func=ast.Attribute(value=value, attr="isupper" | "islower" as name)):
            yield filled_in(f"{{0}} == {{0}}.{name[2:]}()", value)
        case ast.Call(func=ast.Attribute(value=value, attr=name), args=[_, *_]) if name in _CLEANERS:
            yield from (value, changed_node(call, args=[]))


def _statement_variants(node: ast.stmt) -> Iterator[ast.stmt]:
    match node:
        case ast.Continue():
            yield ast.Break()
        case ast.Break():
            yield ast.Continue()
        case ast.Expr() | ast.AugAssign():
            yield ast.Pass()
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            if any(isinstance(part, ast.Name) and part.id == name for part in ast.walk(value)):
                yield ast.Pass()
        case ast.Return(value=ast.expr() as value) if not isinstance(value, ast.Constant | ast.List):
            # An early return may skip conditions that were meant to apply as well.
            yield ast.If(ast.UnaryOp(ast.Not(), value), [ast.Return(ast.Constant(False))], [])
        case ast.If(test=test, body=body, orelse=[_, *_] as otherwise):
            yield ast.If(test, [*body, *otherwise], otherwise)
