"""From a model's reply to one rule's code, and from rules to a self-contained verifier.py."""

import ast
import textwrap
from collections.abc import Iterable

from selfverify.runtime.replies import code_in, parse
from selfverify.specs import Spec
from selfverify.specs.wiring import Wiring

IMPORTS = "import math, re, string\nfrom collections import Counter\nfrom datetime import date, datetime, timedelta"
_PROVIDED = {
    *(f"import {name}" for name in ("math", "re", "string")),
    "from collections import Counter",
    *(f"from datetime import {name}" for name in ("date", "datetime", "timedelta")),
}
_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign)


def rule_code(reply: str, spec: Spec, name: str) -> str:
    """The function `name` alone. What else it needs from the reply moves inside it, so that rules cannot clash."""
    source = code_in(reply)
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
        return ast.get_source_segment(source, function) or ""
    function.body[:0] = [node for node in spare if node in needed]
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


def with_helpers(spec: Spec, name: str, code: str, accepted: dict[str, str]) -> str:
    """What a candidate is tested as. It comes first, so that its line numbers do not depend on its helpers."""
    earlier = list(spec.rules)[: list(spec.rules).index(name)]
    return "\n".join([IMPORTS, code, *(accepted[rule] for rule in earlier if rule in accepted)])


def assemble(spec: Spec, usual_conditions: str, accepted: dict[str, str]) -> str:
    parts = [
        f'"""The verifier for "{spec.name}". lock.json says who wrote it and how it was tested. Do not edit."""'
        f"\n\n{IMPORTS}",
        *filter(None, [usual_conditions]),
        "# ---- Rules: written by the model, each from the English above it. ----",
    ]
    for name in filter(accepted.__contains__, spec.rules):
        prose = " ".join(spec.rules[name].prose.split())
        english = textwrap.wrap(prose, 110, initial_indent="# ", subsequent_indent="# ")
        parts.append("\n".join([*english, accepted[name]]))
    if wiring := Wiring(spec).render():
        parts += ["# ---- Wiring: rendered from the spec's front matter, not written by the model. ----", wiring]
    return "\n\n\n".join(parts) + "\n"
