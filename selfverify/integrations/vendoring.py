"""Copy the code that reads records into an exported module, so that it reads them as selfverify does.

Each of our modules becomes a function that returns its names, which keeps them apart from the verifier's own.
"""

import ast
import importlib
import inspect
from collections.abc import Collection

PACKAGE = "selfverify"


def namespace_of(module: str) -> str:
    """The exported module's variable that stands for one of ours."""
    return "_" + module.replace(".", "_")


def vendored(modules: Collection[str], used: Collection[str]) -> str:
    """Source that needs only the standard library: what the names in `used` reach, from those modules."""
    bodies: dict[str, list[ast.stmt]] = {}
    for module in modules:
        _collect(module, bodies)
    needed = _reached([statement for body in bodies.values() for statement in body], set(used))
    parts = []
    for module, body in bodies.items():
        kept = [statement for statement in body if _defined(statement) & needed]
        (function,) = ast.parse("def _load():\n    import types\n    return types.SimpleNamespace(**locals())").body
        assert isinstance(function, ast.FunctionDef)
        function.body[:0] = kept
        parts.append(f"{ast.unparse(function)}\n\n\n{namespace_of(module)} = _load()\n")
    return "\n\n".join(parts)


def _collect(module: str, bodies: dict[str, list[ast.stmt]]) -> None:
    """Adds the module after those that it imports, with one statement for each name that it imports."""
    if module in bodies:
        return
    body: list[ast.stmt] = []
    for statement in ast.parse(inspect.getsource(importlib.import_module(module))).body:
        match statement:
            case ast.ImportFrom(module=str(source), names=aliases) if source.startswith(PACKAGE):
                body += [_our_import(source, alias, bodies) for alias in aliases]
            case ast.ImportFrom(module=str(source), names=aliases):
                body += [ast.ImportFrom(source, [alias], 0) for alias in aliases]
            case ast.Import(names=[ast.alias(name="typing_extensions")]):
                body.append(ast.Import([ast.alias("typing", "typing_extensions")]))
            case _:
                body.append(statement)
    bodies[module] = body


def _our_import(source: str, alias: ast.alias, bodies: dict[str, list[ast.stmt]]) -> ast.stmt:
    is_module = inspect.ismodule(getattr(importlib.import_module(source), alias.name))
    module = f"{source}.{alias.name}" if is_module else source
    _collect(module, bodies)
    value = namespace_of(module) if is_module else f"{namespace_of(module)}.{alias.name}"
    return ast.parse(f"{alias.asname or alias.name} = {value}").body[0]


def _reached(statements: list[ast.stmt], names: set[str]) -> set[str]:
    """Those names, the names that their definitions mention, and so on."""
    waiting = [(_defined(statement), _mentioned(statement)) for statement in statements]
    while new := {name for defined, mentioned in waiting if defined & names for name in mentioned} - names:
        names = names | new
    return names


def _defined(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return {(alias.asname or alias.name).partition(".")[0] for alias in aliases}
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}


def _mentioned(statement: ast.stmt) -> set[str]:
    nodes = list(ast.walk(statement))
    variables = {node.id for node in nodes if isinstance(node, ast.Name)}
    return variables | {node.attr for node in nodes if isinstance(node, ast.Attribute)}
