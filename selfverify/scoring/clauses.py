"""Get a true-or-false rule's result and its clauses from one call in the sandbox."""

import ast
import copy
import json

from selfverify._internal.syntax import parse_module
from selfverify.scoring.verdicts import Clause
from selfverify.specs.model import CLAUSES

EXPLAINED = "selfverify_explained"
"""The function that `explaining` adds. It gives True for a pass, and for a failure its clauses as one JSON text.

That crosses the sandbox's wall several times faster than a list of tuples. It gives None for any other result.
"""
GIVEN_CLAUSES = "selfverify_entry"  # a copy of the entry point that is handed its clauses
UNTESTED = "nothing to test"  # what it gives for a pass that has no clauses
APPLIES = "rule_applies"
"""The optional function that says whether a rule applies to a record at all."""
DETAIL_CHARACTERS = 300

_decoder = json.JSONDecoder()
_CLAUSES_FIRST = """

from json import dumps as selfverify_json

{entry_given_clauses}

def {explained}({parameters}):
    selfverify_clauses = {clauses}({parameters})
    selfverify_result = {given_clauses}(selfverify_clauses, {parameters})
    if selfverify_result is False:
        return selfverify_json(selfverify_clauses)
    if selfverify_result is True:
        return {untested!r} if selfverify_clauses == [] else True
"""
_ENTRY_FIRST = """

from json import dumps as selfverify_json

def {explained}({parameters}):
    selfverify_result = {entry}({parameters})
    if selfverify_result is False:
        return selfverify_json({clauses}({parameters}))
    return selfverify_result is True or None
"""


def explaining(code: str, entry: str, parameter_count: int) -> str:
    """The code with EXPLAINED after its last line, if it has clauses."""
    try:
        module = parse_module(code)
    except (SyntaxError, ValueError, RecursionError):
        return code  # the sandbox says what is wrong with it
    parameters = ", ".join(f"selfverify_{at}" for at in range(parameter_count))
    names = {
        "explained": EXPLAINED,
        "parameters": parameters,
        "given_clauses": GIVEN_CLAUSES,
        "untested": UNTESTED,
        "clauses": CLAUSES,
        "entry": entry,
    }
    if not any(_defines(node, CLAUSES) for node in module.body):
        return code
    if given_clauses := _entry_given_clauses(module, entry):
        return code + _CLAUSES_FIRST.format(entry_given_clauses=ast.unparse(given_clauses), **names)
    return code + _ENTRY_FIRST.format(**names)


def read_clauses(text: str) -> tuple[Clause, ...] | None:
    """None if the code gave anything but a list of (sentence, met, detail), each perhaps with a turn."""
    clauses = []
    try:
        for sentence, met, detail, *more in _decoder.raw_decode(text)[0]:
            if type(sentence) is not str or type(met) is not bool or type(detail) is not str:
                return None
            turn = more[0] if more and type(more[0]) is int and more[0] >= 0 else None
            clauses.append(Clause(sentence, met, detail[:DETAIL_CHARACTERS], turn))
    except (TypeError, ValueError):
        return None
    return tuple(clauses)


def _defines(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.FunctionDef) and node.name == name


def _entry_given_clauses(module: ast.Module, name: str) -> ast.FunctionDef | None:
    """Most entry points only sum up their clauses. A copy that is handed them spares working them out twice."""
    entry = next((node for node in module.body if isinstance(node, ast.FunctionDef) and node.name == name), None)
    if entry is None or not _only_sums_up(entry) or _bindings(module, name) > 1:
        return None
    given = copy.deepcopy(entry)
    replacer = _HandOverClauses(f"{CLAUSES}({', '.join(parameter.arg for parameter in entry.args.args)})")
    replacer.visit(given)
    given.name = GIVEN_CLAUSES
    given.args.args.insert(0, ast.arg(_HandOverClauses.PARAMETER))
    return given if replacer.found else None


def _only_sums_up(entry: ast.FunctionDef) -> bool:
    """It does nothing but test and return, so its parameters are still the record when it asks for the clauses."""
    body = entry.body[1:] if ast.get_docstring(entry) else entry.body
    nodes = [node for statement in body for node in ast.walk(statement)]
    statements = {type(node) for node in nodes if isinstance(node, ast.stmt)}
    is_plain = not entry.decorator_list and not entry.args.posonlyargs and statements <= {ast.If, ast.Return}
    return is_plain and not any(_bindings(part, parameter.arg) for part in body for parameter in entry.args.args)


def _bindings(tree: ast.AST, name: str) -> int:
    return sum(
        _defines(node, name)
        or (isinstance(node, ast.arg) and node.arg == name)
        or (isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store))
        for node in ast.walk(tree)
    )


class _HandOverClauses(ast.NodeTransformer):
    PARAMETER = "selfverify_clauses"

    def __init__(self, call: str) -> None:
        self._call, self.found = call, False

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if ast.unparse(node) != self._call:
            return self.generic_visit(node)
        self.found = True
        return ast.Name(self.PARAMETER, ast.Load())
