"""The RestrictedPython policy: ordinary Python passes, and each refusal says what to write instead."""

import ast
import re
import warnings
from types import CodeType
from typing import Any

from RestrictedPython.transformer import ALLOWED_FUNC_NAMES, INSPECT_ATTRIBUTES, RestrictingNodeTransformer

from selfverify_sandbox.library import CLOCK, EXPORTS

FILENAME = "<verifier>"

_RESERVED = re.compile(r"__.*|_.*[^_]_")  # Python's own names, and the guards'
_HARMLESS = frozenset({"__name__", "__all__", "__"})
_METHODS = ALLOWED_FUNC_NAMES | {"__post_init__", "__repr__", "__str__", "__len__", "__bool__", "__iter__"}
_UNAVAILABLE = frozenset(
    "open input eval exec compile globals locals vars dir breakpoint exit quit setattr delattr id hash".split()  # noqa: SIM905
)


def compile_restricted(source: str) -> CodeType:
    """Raises SyntaxError with every reason for which the code is refused."""
    errors: list[str] = []
    with warnings.catch_warnings(action="ignore"):
        try:
            tree = ast.parse(source, FILENAME)
            tree.body = [statement for statement in tree.body if not _is_main_guard(statement)]
            tree = Policy(errors, _bound_names(tree)).visit(tree)
            if not errors:
                return compile(ast.fix_missing_locations(tree), FILENAME, "exec", dont_inherit=True)
        except SyntaxError as error:
            errors.append(f"Line {error.lineno}: {error.msg}.")
    raise SyntaxError(" ".join(list(dict.fromkeys(errors))[:5]))


def _is_main_guard(node: ast.stmt) -> bool:
    guards = ("__name__ == '__main__'", "'__main__' == __name__")
    return isinstance(node, ast.If) and not node.orelse and ast.unparse(node.test) in guards


def _bound_names(tree: ast.AST) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.FunctionDef | ast.alias):
            names.add(node.name)
    return names


class Policy(RestrictingNodeTransformer):
    """Any syntax that neither this class nor its base names is refused.

    The base wraps subscripts, loops and unpacking in guards so that a host can hide its own objects. Only plain data
    ever enters here, so those guards would allow everything, and are left out for speed.
    """

    def __init__(self, errors: list[str], bound: set[str]) -> None:
        super().__init__(errors)
        self._unavailable = _UNAVAILABLE - bound

    def _allow(self, node: Any) -> Any:
        return self.node_contents_visit(node)

    guard_iter = visit_Subscript = visit_Assign = visit_AugAssign = visit_Call = visit_With = visit_Nonlocal = _allow
    visit_Match = visit_match_case = visit_MatchValue = visit_MatchSingleton = visit_MatchSequence = _allow
    visit_MatchOr = _allow

    def check_name(self, node: Any, name: str | None, allow_magic_methods: bool = False) -> None:
        is_method = allow_magic_methods and name in _METHODS and node.col_offset > 0
        if name and _RESERVED.fullmatch(name) and name not in _HARMLESS and not is_method:
            self.error(node, f'the name "{name}" is reserved. Use a name without those underscores.')

    def not_allowed(self, node: ast.AST) -> None:
        self.error(node, f"{type(node).__name__} is not supported. Use plain functions, conditions and loops.")

    def visit_Name(self, node: ast.Name) -> Any:
        if node.id in self._unavailable:
            self.error(node, f"{node.id} is not available. Compute the result from the arguments alone.")
        self.check_name(node, node.id)
        return node

    def visit_Global(self, node: ast.Global) -> Any:
        self.error(node, "global keeps state between calls. Use local variables and return values.")
        return node

    def _check_attribute(self, node: Any, name: str) -> None:
        if name in CLOCK:
            self.error(node, f"{name} reads the clock. Compute the result from the arguments alone.")
        elif (name.startswith("_") and name != "__name__") or name in INSPECT_ATTRIBUTES:
            self.error(node, f'the attribute "{name}" is private. Use public attributes only.')

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        self._check_attribute(node, node.attr)
        if node.attr in ("format", "format_map") or not isinstance(node.ctx, ast.Load):
            return super().visit_Attribute(node)  # guarded at run time; other reads are settled by their name
        return self._allow(node)

    def visit_MatchClass(self, node: ast.MatchClass) -> Any:
        for name in node.kwd_attrs:
            self._check_attribute(node, name)
            if name in ("format", "format_map"):
                self.error(node, f'a pattern cannot read "{name}". Use an f-string.')
        return self._allow(node)

    def visit_MatchAs(self, node: Any) -> Any:
        self.check_name(node, node.rest if isinstance(node, ast.MatchMapping) else node.name)
        return self._allow(node)

    visit_MatchStar = visit_MatchMapping = visit_MatchAs

    def visit_ClassDef(self, node: ast.ClassDef) -> Any:
        self.check_name(node, node.name)
        if any(keyword.arg != "total" for keyword in node.keywords):
            self.error(node, "a class cannot take keywords such as metaclass. Use a plain class.")
        return self._allow(node)

    # Annotations are never evaluated, so they may name anything.

    def visit_arg(self, node: ast.arg) -> Any:
        node.annotation = None
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        node.returns = None
        return super().visit_FunctionDef(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        node.annotation = ast.Constant(None)
        return self._allow(node)

    def visit_Import(self, node: ast.Import) -> Any:
        for alias in node.names:
            self._check_import(node, alias.name, alias)
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Any:
        if node.module == "__future__":
            return ast.Pass()
        for alias in node.names:
            self._check_import(node, "." * node.level + (node.module or ""), alias)
            offered = EXPORTS.get(node.module or "", alias.name).split()
            if alias.name != "*" and alias.name not in offered and (node.module, alias.name) != ("collections", "abc"):
                self.error(node, f"{node.module}.{alias.name} is not available. Choose from: {', '.join(offered)}.")
        return node

    def _check_import(self, node: ast.stmt, module: str, alias: ast.alias) -> None:
        self.check_name(node, alias.asname)
        if module not in EXPORTS:
            self.error(node, f"{module} cannot be imported. Allowed modules: {', '.join(EXPORTS)}.")

    def visit_If(self, node: ast.If) -> Any:
        if ast.unparse(node.test) in ("TYPE_CHECKING", "typing.TYPE_CHECKING"):
            node.test, node.body = ast.Constant(False), [ast.Pass()]
        return self._allow(node)
