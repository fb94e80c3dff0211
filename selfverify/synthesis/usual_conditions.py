"""Build a constraint type's Check from the locked code of the usual conditions, so that no model writes them again."""

import ast
from typing import NamedTuple

from selfverify._internal.base import Root
from selfverify._internal.syntax import parse_module
from selfverify.runtime.lock import current_winner
from selfverify.specs import Spec
from selfverify.specs.english import GROUNDING
from selfverify.specs.wiring import Wiring


class UsualConditions(NamedTuple):
    """What stands around the code that a model writes."""

    code: str
    wiring: str

    def around(self, written: str) -> str:
        return "\n\n\n".join([self.code, "# ---- Written by the model. ----\n" + written.rstrip(), self.wiring])


def borrowed(spec: Spec) -> set[str]:
    """The usual conditions that a spec takes. A spec whose steps wire its Check has all its conditions written anew."""
    rules = {condition.rule for condition in spec.conditions}
    return rules - set(spec.over_records) if GROUNDING in spec.texts and spec.over_records else set()


def usual_conditions(spec: Spec, root: Root) -> UsualConditions | None:
    if not (names := borrowed(spec)):
        return None
    winner = current_winner(GROUNDING, root)
    return UsualConditions(
        code=f'# ---- The usual conditions, from the verifier "{GROUNDING}", written by {winner.lock.origin}. ----\n'
        + _definitions(winner.code, names),
        wiring=f"# ---- Wiring: rendered from the spec, with no model. ----\n{Wiring(spec).render_check()}\n",
    )


def _definitions(source: str, wanted: set[str]) -> str:
    """The source without the functions that the wanted ones do not need."""
    statements = parse_module(source).body
    kept: list[ast.stmt] = []
    while more := [
        statement
        for statement in statements
        if statement not in kept and (not isinstance(statement, ast.FunctionDef) or statement.name in wanted)
    ]:
        kept += more
        wanted = wanted | {node.id for each in more for node in ast.walk(each) if isinstance(node, ast.Name)}
    return "\n\n".join(ast.unparse(statement) for statement in statements if statement in kept)
