"""From a model's reply to one rule's code, and from rules to a self-contained verifier.py."""

import ast
import textwrap
from collections.abc import Iterable

from selfverify._internal.syntax import parse_module
from selfverify.runtime.replies import code_in, parse
from selfverify.specs import Spec
from selfverify.specs.wiring import Wiring

IMPORTS = "import math\nimport re\nfrom datetime import date, datetime, timedelta"
_PROVIDED = {
    "import math",
    "import re",
    *(f"from datetime import {name}" for name in ("date", "datetime", "timedelta")),
}
_USUAL = {"string": "import string", "Counter": "from collections import Counter"}  # that models forget to import
_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign)


def rule_code(reply: str, spec: Spec, name: str) -> str:
    """The function `name` alone. What else it needs from the reply moves inside it, so that rules cannot clash."""
    source = code_in(reply.rstrip().rstrip("`"))  # a small model may close its fence with two backticks
    tree = parse(source)
    found = [node for node in tree.body if isinstance(node, ast.FunctionDef) and node.name == name] if tree else []
    if not tree or not found:
        return source.strip("\n")  # the sandbox will say what is wrong with it
    function = found[-1]
    needed: list[ast.stmt] = []
    spare = [node for node in tree.body if isinstance(node, _DEFINITIONS) and not _binds(node) & spec.rules.keys()]
    while more := [node for node in spare if node not in needed and _binds(node) & _uses([function, *needed])]:
        needed += more
    if not needed and not function.decorator_list:
        return with_usual_imports(ast.get_source_segment(source, function) or "")
    function.body[:0] = [node for node in spare if node in needed]
    return with_usual_imports(ast.unparse(function))


def with_usual_imports(code: str) -> str:
    """One function, which now imports those of the `_USUAL` names that it uses and never defines."""
    tree = parse(code)
    if not tree or not isinstance(function := tree.body[0], ast.FunctionDef):
        return code
    defined = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    defined |= {name for node in ast.walk(function) if isinstance(node, ast.stmt) for name in _binds(node)}
    if not (missing := [line for name, line in _USUAL.items() if name in _uses([function]) - defined]):
        return code
    function.body[:0] = parse_module("\n".join(missing)).body
    return ast.unparse(function)


def _binds(node: ast.stmt) -> set[str]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        lead = f"from {node.module} import" if isinstance(node, ast.ImportFrom) else "import"
        fresh = [alias for alias in node.names if f"{lead} {ast.unparse(alias)}" not in _PROVIDED]
        return {alias.asname or alias.name.partition(".")[0] for alias in fresh}
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store)}


def _uses(nodes: Iterable[ast.AST]) -> set[str]:
    return {name.id for node in nodes for name in ast.walk(node) if isinstance(name, ast.Name)}


def fingerprint(code: str) -> str:
    """The same for code that differs only in layout, comments, annotations and the names of its variables."""
    if (tree := parse(code)) is None:
        return code
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            _unname_result(node.body)
    names: dict[str, str] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            names.setdefault(node.arg, f"v{len(names)}")
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.setdefault(node.id, f"v{len(names)}")
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg, node.annotation = names[node.arg], None
        elif isinstance(node, ast.FunctionDef):
            node.returns, node.body = None, node.body[bool(ast.get_docstring(node)) :]
    try:
        return ast.dump(tree)
    except RecursionError:
        return code


def _unname_result(body: list[ast.stmt]) -> None:
    """`x = value; return x` only gives the result a name."""
    match body[-2:]:
        case [ast.Assign(targets=[ast.Name(id=name)], value=value), ast.Return(ast.Name(id=result))] if name == result:
            body[-2:] = [ast.Return(value)]


def below_imports(code: str) -> str:
    return f"{IMPORTS}\n{code}"


def with_helpers(spec: Spec, name: str, code: str, accepted: dict[str, str]) -> str:
    """What a candidate is tested as. It comes first, so that its line numbers do not depend on its helpers."""
    earlier = list(spec.rules)[: list(spec.rules).index(name)]
    return "\n".join([below_imports(code), *(accepted[rule] for rule in earlier if rule in accepted)])


def assemble(spec: Spec, accepted: dict[str, str]) -> str:
    parts = [
        f'"""The verifier for "{spec.name}". lock.json says who wrote it and how it was tested. Do not edit."""'
        f"\n\n{IMPORTS}",
        "# ---- Rules: written by the model, each from the English above it. ----",
    ]
    for name, rule in spec.rules.items():
        english = textwrap.wrap(" ".join(rule.prose.split()), 110, initial_indent="# ", subsequent_indent="# ")
        parts.append("\n".join([*english, accepted[name]]))
    if wiring := Wiring(spec).render():
        parts += ["# ---- Wiring: rendered from the spec's front matter, not written by the model. ----", wiring]
    return "\n\n\n".join(parts) + "\n"
