"""The laws that a spec's properties.py names, read without running it."""

import ast
import contextlib
from typing import NamedTuple

from selfverify._internal.syntax import parse_module
from selfverify.specs import Spec, trusted


class Law(NamedTuple):
    function: str  # that it is about
    sentence: str  # its docstring or, with none, its name


def read_laws(spec: Spec) -> list[Law]:
    """Those written out in `LAWS`, as `{"match": [a_law]}`. One that code puts there is not found."""
    defined: dict[str, ast.AST] = {}
    for path, source in trusted.sources(spec, trusted.PROPERTIES).items():
        with contextlib.suppress(SyntaxError):
            defined |= _definitions(parse_module(source))
        if path.parent != spec.folders[spec.name]:
            defined.pop("LAWS", None)

    def followed(node: ast.AST | None) -> ast.AST | None:
        return defined.get(node.id) if isinstance(node, ast.Name) else node

    table, laws = followed(defined.get("LAWS")), []
    for key, value in zip(table.keys, table.values, strict=True) if isinstance(table, ast.Dict) else ():
        if isinstance(key, ast.Constant) and isinstance(listed := followed(value), ast.List | ast.Tuple):
            laws += [Law(str(key.value), _sentence(followed(item) or item)) for item in listed.elts]
    return laws


def _definitions(module: ast.Module) -> dict[str, ast.AST]:
    defined: dict[str, ast.AST] = {}
    for node in module.body:
        match node:
            case ast.FunctionDef(name=name):
                defined[name] = node
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                defined[name] = value
            case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
                defined[name] = value
    return defined


def _sentence(law: ast.AST) -> str:
    if isinstance(law, ast.FunctionDef):
        return " ".join((ast.get_docstring(law) or law.name.replace("_", " ")).split())
    return ast.unparse(law)
