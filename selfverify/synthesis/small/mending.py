"""Try small edits of near misses on the labelled records, in the sandbox. Hundreds cost less than one more sample."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from selfverify._internal.syntax import parse_module
from selfverify.review.harness import Harness
from selfverify.runtime.replies import parse
from selfverify.specs import Rule
from selfverify.synthesis.assembly import IMPORTS, fingerprint, with_usual_imports
from selfverify.synthesis.small.slips import candidate_edits
from selfverify_sandbox.host import Refused

FEWEST_LABELS = 10  # with fewer, some edit of any code would fit them
DEPTH = 2  # edits of one sample
KEPT = 3  # edits that are kept of each piece of code: those that miss the fewest labels
BEAM = 4  # edited samples that are edited again


class Mended(NamedTuple):
    misses: int
    code: str
    edits: tuple[str, ...]


def can_mend(rule: Rule) -> bool:
    """The labels must be many and varied enough to tell a mended sample from a bent one."""
    results = {repr(example.expected) for example in rule.labelled}
    return rule.is_paragraph and not rule.calls and len(rule.labelled) >= FEWEST_LABELS and len(results) > 1


def mend(samples: Sequence[str], rule: Rule) -> list[Mended]:
    """Edited samples that agree with every label, by as few edits as will do. Those of the first sample come first."""
    starts = [Mended(len(rule.labelled), code, ()) for code in samples]
    for _ in range(DEPTH):
        found = {fingerprint(mended.code): mended for start in starts for mended in _improved(start, rule)}
        closest = sorted(found.values(), key=lambda mended: mended.misses)
        if passing := [mended for mended in closest if not mended.misses]:
            return passing
        starts = closest[:BEAM]
    return []


def _improved(start: Mended, rule: Rule) -> list[Mended]:
    sample = parse(start.code)
    if not sample or len(sample.body) != 1 or not isinstance(function := sample.body[0], ast.FunctionDef):
        return []
    tree = ast.Module([*parse_module(f"{IMPORTS}\nimport string").body, function], [])
    edits = candidate_edits(tree, function, rule)
    calls, labels = [record.arguments for record in rule.labelled], [record.expected for record in rule.labelled]
    try:
        with Harness(tree, rule.name, edits) as harness:
            results = harness.compare(edits, calls, labels)
    except Refused:
        return []
    misses = {edit: len(result.differs) for edit, result in zip(edits, results, strict=True) if not result.fails}
    best = sorted((edit for edit in misses if misses[edit] < start.misses), key=misses.__getitem__)[:KEPT]
    codes = {edit: with_usual_imports(ast.unparse(edit.applied_to(function))) for edit in best}
    return [Mended(misses[edit], code, (*start.edits, edit.as_made)) for edit, code in codes.items()]
