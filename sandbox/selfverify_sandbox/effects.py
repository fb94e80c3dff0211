"""What a call might change, judged from the syntax. Any doubt counts as a change, which costs only speed."""

import ast
from typing import NamedTuple

from selfverify_sandbox.environment import STATEFUL_NAMES
from selfverify_sandbox.guards import OPERATORS, is_closed
from selfverify_sandbox.scopes import Scopes

# Every method and library function that can change a list, dict or set that it is given.
_MUTATING_METHODS = frozenset(
    "add append clear difference_update discard extend insert intersection_update pop popitem remove reverse "  # noqa: SIM905
    "setdefault sort subtract symmetric_difference_update update".split()
)
_MUTATING_FUNCTIONS = frozenset(
    "deepcopy delitem heapify heapify_max heappop heappop_max heappush heappush_max heappushpop heappushpop_max "  # noqa: SIM905
    "heapreplace heapreplace_max iadd iand iconcat imul insort insort_left insort_right ior isub ixor setitem "
    "UserDict UserList".split()
)
_BY_COMPUTED_NAME = frozenset({"attrgetter", "getattr", "methodcaller", "setattr"})

_NEW_VALUES = (
    *(ast.List, ast.Dict, ast.Set, ast.Tuple, ast.ListComp, ast.DictComp, ast.SetComp),
    *(ast.Constant, ast.JoinedStr, ast.BinOp, ast.UnaryOp, ast.Compare),
)
_CONSTRUCTORS = frozenset(
    [f"builtins.{name}" for name in ("dict", "float", "int", "len", "list", "set", "sorted", "str")]
    + [f"collections.{name}" for name in ("Counter", "OrderedDict", "defaultdict", "deque")]
)


class Effects(NamedTuple):
    """The defaults assume the worst."""

    changes_containers: bool = True  # other than those that the changing function has just made
    rebinds_closures: bool = True
    uses_library_state: bool = True
    computes_names: bool = True  # of attributes, as with getattr
    names: frozenset[str] = frozenset()  # all that stand in the code
    names_in_calls: frozenset[str] | None = None  # those that stand in functions

    def may_name(self, attribute: str) -> bool:
        unmangled = attribute[attribute.find("__", 1) :]  # a class stores its `__x` as `_Class__x`
        return attribute in self.names or unmangled in self.names or (self.computes_names and not is_closed(attribute))

    def may_use(self, variable: str) -> bool:
        return self.names_in_calls is None or variable in self.names_in_calls


def effects_of(scopes: Scopes) -> Effects:
    names = {name for node in scopes.of for name in _names_in(node)}
    outer_names = {name for node in scopes.of if isinstance(node, ast.Nonlocal) for name in node.names}
    computes_names = bool(names & _BY_COMPUTED_NAME)
    return Effects(
        changes_containers=computes_names
        or bool(names & (_MUTATING_FUNCTIONS | OPERATORS))  # with its own operators, code can make `a + b` anything
        or _changes_in_place(scopes, outer_names),
        rebinds_closures=bool(outer_names),
        uses_library_state=any(
            module.partition(".")[0] in names and (computes_names or names & stateful)
            for module, stateful in STATEFUL_NAMES.items()
        ),
        computes_names=computes_names,
        names=frozenset(names),
        names_in_calls=frozenset(
            node.id for node, scope in scopes.of.items() if isinstance(node, ast.Name) and scope.runs_in_calls
        ),
    )


def _names_in(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.alias(name=name) | ast.ImportFrom(module=str(name)):
            return name.split(".")
        case ast.MatchClass(kwd_attrs=attributes):
            return attributes
    return []


def _changes_in_place(scopes: Scopes, outer_names: set[str]) -> bool:
    called = {node.func for node in scopes.of if isinstance(node, ast.Call)}
    for node, scope in scopes.of.items():
        match node:
            case ast.Attribute(attr=name, value=target) if name in _MUTATING_METHODS:
                if node not in called:
                    return True  # the method is kept, and may be called anywhere
            case ast.MatchClass(kwd_attrs=attributes) if _MUTATING_METHODS.intersection(attributes):
                return True
            case ast.Subscript(ctx=ast.Store() | ast.Del(), value=target):
                pass
            case ast.AugAssign(op=ast.Add() | ast.Sub(), value=ast.Constant(value=int() | float())):
                continue  # only a number takes this; a subscript on the left is a node of its own
            case ast.AugAssign(target=target):
                pass
            case _:
                continue
        if scope.runs_in_calls and not _is_new_local(target, scopes, outer_names):
            return True
    return False


def _is_new_local(node: ast.expr, scopes: Scopes, outer_names: set[str]) -> bool:
    """Whether this is a local variable that only ever holds what its own function has made."""
    scope = scopes.of[node]
    if not (isinstance(node, ast.Name) and scope.is_function and node.id in scope.bindings) or node.id in outer_names:
        return False
    return all(
        isinstance(value, _NEW_VALUES) or (isinstance(value, ast.Call) and scopes.origin(value.func) in _CONSTRUCTORS)
        for value in scope.bindings[node.id]
    )
