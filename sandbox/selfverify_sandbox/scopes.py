"""What each name in a piece of code is bound to, as far as its syntax shows."""

import ast
from collections import defaultdict

from selfverify_sandbox.library import EXPORTS

# A dotted name that was imported, an expression that was assigned, or None for any other way of binding a name.
Binding = str | ast.expr | None


class Scope:
    def __init__(self, node: ast.AST, parent: "Scope | None") -> None:
        self.node, self.parent = node, parent
        self.bindings: defaultdict[str, list[Binding]] = defaultdict(list)
        self.is_function = isinstance(node, ast.FunctionDef | ast.Lambda)
        self.runs_in_calls: bool = self.is_function or bool(parent and parent.runs_in_calls)


class Scopes:
    """A comprehension counts as part of the scope around it."""

    def __init__(self, tree: ast.Module) -> None:
        self.of: dict[ast.AST, Scope] = {}  # every node, with the scope in which it is evaluated
        self._assigned: dict[ast.AST, ast.expr] = {}
        self._updated: set[ast.AST] = set()
        waiting: list[tuple[ast.AST, Scope]] = [(tree, Scope(tree, None))]
        while waiting:
            node, scope = waiting.pop()
            self.of[node] = scope
            self._bind(node, scope)
            if isinstance(node, ast.FunctionDef | ast.Lambda | ast.ClassDef):
                inner, body = _inner_scope(node, scope), node.body if isinstance(node.body, list) else [node.body]
                waiting += [(child, inner if child in body else scope) for child in ast.iter_child_nodes(node)]
            else:
                waiting += [(child, scope) for child in ast.iter_child_nodes(node)]

    def _bind(self, node: ast.AST, scope: Scope) -> None:
        match node:
            case ast.Name(id=name, ctx=ast.Store()):
                bindings = scope.bindings[name]
                if node not in self._updated:
                    bindings.append(self._assigned.get(node))
            case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                if not any(isinstance(item, ast.Starred) for item in targets + values):
                    self._assigned.update(zip(targets, values, strict=False))
            case ast.Assign(targets=targets, value=value):
                self._assigned.update(dict.fromkeys(targets, value))
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._assigned[target] = value
            case ast.AugAssign(target=target):
                self._updated.add(target)
            case ast.Import(names=aliases):
                for alias in aliases:
                    package = alias.name.partition(".")[0]
                    scope.bindings[alias.asname or package].append(alias.name if alias.asname else package)
            case ast.ImportFrom(module=str(module), names=[ast.alias(name="*")]):
                for name in EXPORTS.get(module, "").split():
                    scope.bindings[name].append(f"{module}.{name}")
            case ast.ImportFrom(module=module, names=aliases):
                for alias in aliases:
                    scope.bindings[alias.asname or alias.name].append(f"{module}.{alias.name}")
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.MatchMapping(rest=str(name)):
                scope.bindings[name].append(None)
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
                scope.bindings[name].append(None)

    def origin(self, node: ast.AST) -> str | None:
        """The dotted name that an expression stands for, such as "re.compile" or "builtins.open", if that is sure."""
        if isinstance(node, ast.Attribute):
            owner = self.origin(node.value)
            return owner and f"{owner}.{node.attr}"
        if not isinstance(node, ast.Name) or node not in self.of:
            return None
        scope: Scope | None = self.of[node]
        while scope:
            is_visible = scope is self.of[node] or not isinstance(scope.node, ast.ClassDef)
            if is_visible and node.id in scope.bindings:
                first, *others = scope.bindings[node.id] or [None]
                return first if isinstance(first, str) and all(other == first for other in others) else None
            scope = scope.parent
        return f"builtins.{node.id}"


def _inner_scope(node: ast.FunctionDef | ast.Lambda | ast.ClassDef, outer: Scope) -> Scope:
    scope = Scope(node, outer)
    if not isinstance(node, ast.ClassDef):
        given = node.args
        for parameter in filter(None, [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]):
            scope.bindings[parameter.arg].append(None)
    return scope
