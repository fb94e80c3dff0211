"""The RestrictedPython policy: ordinary Python passes, and each refusal says what to write instead."""

import ast
import re
from types import CodeType
from typing import Any

from RestrictedPython.transformer import RestrictingNodeTransformer

from selfverify_sandbox import guards, library
from selfverify_sandbox.effects import Effects, effects_of
from selfverify_sandbox.environment import WITHHELD_BUILTINS, why_no_builtin
from selfverify_sandbox.scopes import Scopes

_SHOWN_REFUSALS = 5
_ASSIGNABLE = frozenset({"__all__", "__author__", "__doc__", "__slots__", "__version__"}) | guards.ENUM_API
_READABLE = _ASSIGNABLE | {"__debug__", "__name__"}
_MAIN_GUARDS = ("__name__ == '__main__'", "'__main__' == __name__")
_WRITERS_BY_NAME = ("builtins.setattr", "builtins.delattr")
_READERS_BY_NAME = ("builtins.getattr", "builtins.hasattr")


def compile_restricted(source: str) -> tuple[CodeType, Effects]:
    """Raises SyntaxError with the reasons for which the code is refused."""
    errors: list[str] = []
    try:
        tree = ast.parse(source, library.FILENAME)
        tree.body = [kept for statement in tree.body for kept in _without_main_guard(statement)]
        scopes = Scopes(tree)
        effects = effects_of(scopes)
        tree = Policy(errors, scopes).visit(tree)
        if not errors:
            return compile(tree, library.FILENAME, "exec", dont_inherit=True), effects
    except SyntaxError as error:
        errors.append(f"Line {error.lineno}: {error.msg}.")
    raise SyntaxError(" ".join(list(dict.fromkeys(errors))[:_SHOWN_REFUSALS]))


def _without_main_guard(node: ast.stmt) -> list[ast.stmt]:
    return node.orelse if isinstance(node, ast.If) and ast.unparse(node.test) in _MAIN_GUARDS else [node]


def _located(new: Any, old: ast.AST) -> Any:
    return ast.fix_missing_locations(ast.copy_location(new, old))


def _guard_call(guard: str, place: ast.AST, *arguments: ast.expr | str) -> Any:
    """A call of one of the helpers that `environment` puts among the builtins."""
    given = [ast.Constant(argument) if isinstance(argument, str) else argument for argument in arguments]
    return _located(ast.Call(ast.Name(guard, ast.Load()), given, []), place)


def _before_handling(place: ast.AST) -> Any:
    return _located(ast.Expr(_guard_call("_before_handling_", place)), place)


class Policy(RestrictingNodeTransformer):
    """Any syntax that neither this class nor its base names is refused.

    The base wraps subscripts, loops and unpacking in guards so that a host can hide its own objects. Only plain data
    ever enters here, so those guards would allow everything, and are left out for speed.
    """

    def __init__(self, errors: list[str], scopes: Scopes) -> None:
        super().__init__(errors)
        self._scopes = scopes
        self._postpones_annotations = False
        self._own_attributes = _own_attributes(scopes)

    def _allow(self, node: Any) -> Any:
        return self.node_contents_visit(node)

    guard_iter = visit_Subscript = visit_AugAssign = visit_Nonlocal = visit_Module = _allow
    visit_Match = visit_match_case = visit_MatchValue = visit_MatchSingleton = visit_MatchSequence = _allow
    visit_MatchOr = visit_TypeAlias = visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = _allow

    def not_allowed(self, node: ast.AST) -> None:
        self.error(node, f"{type(node).__name__} is not supported. Use plain functions, conditions and loops.")

    # Names

    def check_name(self, node: Any, name: str | None, allow_magic_methods: bool = False) -> None:
        """Names with an underscore at each end are Python's own, or the guards'."""
        if not (name and name.strip("_") and name.startswith("_") and name.endswith("_")):
            return
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and name in _READABLE:
            return
        if name not in _ASSIGNABLE and not (name in guards.DEFINABLE and self._is_in_class(node)):
            self.error(node, f'the name "{name}" is reserved. Use a name without those underscores.')

    def _is_in_class(self, node: ast.AST) -> bool:
        return isinstance(self._scopes.of[node].node, ast.ClassDef)

    def visit_Name(self, node: ast.Name) -> Any:
        self.check_name(node, node.id)
        if node.id in WITHHELD_BUILTINS and self._scopes.origin(node) == f"builtins.{node.id}":
            if node.id == "hash" and getattr(self._scopes.of[node].node, "name", None) == "__hash__":
                return _located(ast.Name("_hash_", ast.Load()), node)
            self.error(node, why_no_builtin(node.id))
        return node

    def visit_Global(self, node: ast.Global) -> Any:
        self.error(node, "global keeps state between calls. Use local variables and return values.")
        return node

    def visit_MatchAs(self, node: Any) -> Any:
        self.check_name(node, node.rest if isinstance(node, ast.MatchMapping) else node.name)
        return self._allow(node)

    visit_MatchStar = visit_MatchMapping = visit_TypeVar = visit_TypeVarTuple = visit_ParamSpec = visit_MatchAs

    # Attributes

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        name, is_read = node.attr, isinstance(node.ctx, ast.Load)
        match node:  # the two everyday uses of __class__
            case ast.Attribute(attr="__class__", value=ast.Name(id="self" | "other"), ctx=ast.Load()):
                return _guard_call("_type_", node, node.value)
            case ast.Attribute(attr="__name__", value=ast.Attribute(attr="__class__", value=owner), ctx=ast.Load()):
                node.value = _guard_call("_type_", node, self.visit(owner))
                return node
        self._check_attribute(node, node.value, name, is_read=is_read)
        node.value = self.visit(node.value)
        if not is_read:
            node.value = _guard_call("_writable_", node, node.value, name)
        elif name in guards.FORMATTERS and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
            if problem := guards.template_problem(node.value.value):
                self.error(node, problem)
        elif name in guards.FORMATTERS or name in guards.INITIALISERS:
            return _guard_call("_getattr_", node, node.value, name)
        elif not guards.is_open(name):
            node.value = _guard_call("_readable_", node, node.value, name)
        return node

    def _check_attribute(self, node: ast.AST, owner: ast.expr | None, name: str, *, is_read: bool = True) -> None:
        origin = self._scopes.origin(owner) if owner else None
        is_imported = origin is not None and not origin.startswith("builtins.")
        is_own = name in self._own_attributes and not is_imported
        if guards.is_closed(name) or (guards.needs_owner(name) and not is_own):
            self.error(node, guards.why_not(name))
        elif is_imported and not is_read:
            self.error(node, f"{origin} cannot be changed. Use a local variable.")
        elif origin in library.MODULES and (problem := library.lacks(origin, name)):
            self.error(node, problem)

    def visit_Call(self, node: ast.Call) -> Any:
        """What would be refused when the call runs is refused now, where the arguments show it."""
        function = self._scopes.origin(node.func)
        match node.args:
            case [_, _, _] if function == "builtins.type":
                self.error(node, "type() cannot make a class. Use a class statement.")
            case [owner, ast.Constant(value=str(name)), *_] if function in _WRITERS_BY_NAME:
                self._own_attributes.add(name)
                self._check_attribute(node, owner, name, is_read=False)
            case [owner, ast.Constant(value=str(name)), *_] if function in _READERS_BY_NAME:
                self._check_attribute(node, owner, name)
            case [ast.Constant(value=str(path)), *_] if function in ("operator.attrgetter", "operator.methodcaller"):
                for name in path.split("."):
                    self._check_attribute(node, None, name)
        return self._allow(node)

    def visit_MatchClass(self, node: ast.MatchClass) -> Any:
        self._check_pattern_attributes(node, node.kwd_attrs)
        return self._allow(node)

    def visit_Assign(self, node: ast.Assign) -> Any:
        match node:
            case ast.Assign(targets=[ast.Name(id="__match_args__")], value=ast.Tuple(elts=items)):
                names = [item.value if isinstance(item, ast.Constant) else None for item in items]
                if all(isinstance(name, str) for name in names):
                    self._check_pattern_attributes(node, names)
                    return node
        return self._allow(node)

    def _check_pattern_attributes(self, node: ast.AST, names: list[Any]) -> None:
        """A pattern reads attributes where no guard can be put."""
        for name in names:
            if not guards.is_open(name):
                self.error(node, f'a pattern cannot read "{name}". Use a condition.')

    # Classes and annotations

    def visit_ClassDef(self, node: ast.ClassDef) -> Any:
        self.check_name(node, node.name)
        if any(keyword.arg in ("metaclass", None) for keyword in node.keywords):
            self.error(node, "a class cannot take a metaclass. Use a plain class, or inherit from abc.ABC.")
        return self._allow(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        """Annotations are dropped, so they may name anything. Only singledispatch's `register` reads them."""
        node.returns = None
        if not any(isinstance(item, ast.Attribute) and item.attr == "register" for item in node.decorator_list):
            for parameter in ast.iter_child_nodes(node.args):
                if isinstance(parameter, ast.arg):
                    parameter.annotation = None
        return super().visit_FunctionDef(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        annotation, node.annotation = node.annotation, _located(ast.Constant(None), node)
        self._allow(node)
        if self._is_in_class(node):
            node.annotation = self._field_annotation(annotation)
        return node

    def _field_annotation(self, annotation: ast.expr) -> Any:
        """Dataclasses read these. One that cannot be evaluated stays as text."""
        text, known_errors = ast.unparse(annotation), len(self.errors)
        checked = self.visit(annotation)
        if self._postpones_annotations or len(self.errors) > known_errors:
            del self.errors[known_errors:]
            return _located(ast.Constant(text), annotation)
        no_parameters = ast.arguments([], [], None, [], [], None, [])
        return _guard_call("_annotation_", annotation, ast.Lambda(no_parameters, checked), text)

    def visit_If(self, node: ast.If) -> Any:
        if self._scopes.origin(node.test) in ("typing.TYPE_CHECKING", "builtins.TYPE_CHECKING"):
            node.orelse = [self.visit(statement) for statement in node.orelse]
            node.test, node.body = _located(ast.Constant(False), node), [_located(ast.Pass(), node)]
            return node
        return self._allow(node)

    # Imports

    def visit_Import(self, node: ast.Import) -> Any:
        for alias in node.names:
            self._check_import(node, alias.name, alias)
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Any:
        module = "." * node.level + (node.module or "")
        if module == "__future__":
            self._postpones_annotations |= any(alias.name == "annotations" for alias in node.names)
            return _located(ast.Pass(), node)
        for alias in node.names:
            self._check_import(node, module, alias)
            if module in library.MODULES and alias.name != "*" and (problem := library.lacks(module, alias.name)):
                self.error(node, problem)
        return node

    def _check_import(self, node: ast.stmt, module: str, alias: ast.alias) -> None:
        if getattr(node, "is_lazy", False):
            self.error(node, "a lazy import is not supported. Use a plain import.")
        self.check_name(node, alias.asname or alias.name)
        if module not in library.MODULES:
            self.error(node, library.cannot_import(module))

    # Handlers

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> Any:
        super().visit_ExceptHandler(node)
        node.body.insert(0, _before_handling(node))
        return node

    def visit_Try(self, node: Any) -> Any:
        self._allow(node)
        if node.finalbody:
            node.finalbody.insert(0, _before_handling(node))
        return node

    visit_TryStar = visit_Try

    def visit_With(self, node: ast.With) -> Any:
        self._allow(node)
        body = node.body
        for item in reversed(node.items):  # an earlier item's __exit__ also sees what a later item raises
            body = [_located(ast.With([item], [ast.Try(body, [], [], [_before_handling(node)])]), node)]
        return body


def _own_attributes(scopes: Scopes) -> set[str]:
    """The attributes that the code sets, or defines in a class or a named tuple."""
    names = {node.attr for node in scopes.of if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)}
    for scope in set(scopes.of.values()):
        if isinstance(scope.node, ast.ClassDef):
            names.update(scope.bindings)
    for node in scopes.of:
        if isinstance(node, ast.Call) and scopes.origin(node.func) in ("collections.namedtuple", "typing.NamedTuple"):
            names.update(re.findall(r"\w+", ast.unparse(node)))
    return names
