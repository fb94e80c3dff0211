"""How strong a suite is: the share of the reference's mutants that it refuses."""

import ast

from selfverify._internal.base import Frozen
from selfverify._internal.syntax import parse_module
from selfverify.specs import trusted
from selfverify.specs.wiring import Wiring
from selfverify.validation.edits.mutants import mutants
from selfverify.validation.judge import judge, refutes
from selfverify.validation.suite import Suite
from selfverify_sandbox.host import Sandbox


class Strength(Frozen):
    mutants: int = 0
    killed: int = 0
    survivors: tuple[str, ...] = ()
    skipped: str | None = None  # why nothing was measured


def measure(suite: Suite) -> Strength:
    """A mutant of a rule faces that rule's tests, as a model's sample does; any other faces the entry points' tests."""
    spec, files = suite.spec, trusted.sources(suite.spec, trusted.REFERENCE)
    if not suite.reference.complete:
        return Strength(skipped="there is no reference to mutate")
    own = files.get(spec.folders[spec.name] / trusted.REFERENCE, "")
    # Later definitions win: another spec's entry points, then the wired ones, then this spec's own.
    base = "\n".join([*(text for text in files.values() if text is not own), Wiring(spec).render(), own])
    targets = [name for name in (*spec.rules, *spec.entry_points) if name in suite.reference.functions]
    if failure := judge(base, suite, targets).failure:
        return Strength(skipped=f"the reference does not pass in the sandbox. {failure}")
    own_functions = {node.name for node in parse_module(own).body if isinstance(node, ast.FunctionDef)}
    candidates = [
        (f"{path.parent.name}/{path.name}", mutant)
        for path, text in files.items()
        for mutant in mutants(text)
        if mutant.function in (own_functions if text is own else spec.rules)
    ]

    survivors = []
    with Sandbox(base) as sandbox:
        for file, mutant in candidates:
            sandbox.swap(f"{base}\n{mutant.source}")
            if not refutes(sandbox, suite, [mutant.function] if mutant.function in targets else spec.entry_points):
                survivors.append(f"{file}:{mutant.line} {mutant.function}: {mutant.change}")
    return Strength(mutants=len(candidates), killed=len(candidates) - len(survivors), survivors=tuple(survivors))
