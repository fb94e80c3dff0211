"""Search near some records for small inputs on which two checkers differ."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from selfverify.records.reader import Arguments
from selfverify.records.types import same
from selfverify.review.boundaries import edges_among, summary_of
from selfverify.review.search import Run, Search, Tried, mixed
from selfverify.specs import Rule
from selfverify.validation.variations.change import spread

Checker = Callable[[Sequence[Arguments]], Sequence[Any]]
"""The answer to each input, or None where there is none."""

_RECORDS = 200  # that are run
_STARTS = 12  # of those, that are shortened and varied


class Disagreement(NamedTuple):
    arguments: Arguments
    first: Any
    second: Any
    summary: str  # what is special about the input
    kind: str  # what the change that led to it was about


class Disagreements(NamedTuple):
    tried: int  # inputs that were made
    differing: int
    found: list[Disagreement]  # one for each kind of change and its direction, the most telling first


def disagreements(
    rule: Rule,
    first: Checker,
    second: Checker,
    starts: Sequence[Arguments],
    *,
    fields: Collection[str] | None = None,
    allows: Callable[[Arguments], bool] = lambda arguments: True,
    budget: float = 24_000,
    seed: int = 0,
) -> Disagreements:
    """Vary the `fields` of `starts`, aiming at what the rule's English names.

    `budget` is the total size of the inputs, where a short one is about 5. The starts themselves are not reported.
    """

    def run(calls: Sequence[Arguments]) -> list[Run | None]:
        """The search's answer is the pair, so its boundaries are those of either checker."""
        return [Run(pair) for pair in zip(first(calls), second(calls), strict=True)]

    rule = rule.model_copy(update={"unlabelled": (*rule.unlabelled, *starts)})
    search = Search(rule, run, fields=fields, allows=allows, seed=seed)
    real = search.add(spread(starts, _RECORDS))
    varied = mixed(sorted(real, key=lambda tried: tried.size), lambda tried: repr(tried.answer))[:_STARTS]
    short = [search.shortest(tried) for tried in varied]
    near = search.vary(short, budget * 2 / 3)
    further = search.vary(search.promising(near), budget / 3)
    edges = sorted(edges_among([*near, *further], search), key=lambda edge: bool(edge.landmark))
    edge_of = {edge.tried: edge for edge in edges}

    def rank(tried: Tried) -> tuple[Any, ...]:
        edge = edge_of.get(tried)
        return not (edge and edge.landmark), not edge, tried.depth, tried.size

    made = [tried for tried in search.inputs if tried not in real]
    differing = [tried for tried in made if not same(*tried.answer)]
    # The telling ones are those just across a boundary, or one change away from an input on which the two agree.
    telling = [tried for tried in differing if tried in edge_of or tried.flips or tried in short] or differing
    unlike: dict[object, Disagreement] = {}
    for tried in mixed(sorted(telling, key=rank), lambda tried: tried.answer[1] is True):
        edge = edge_of.get(tried)
        kind = f"a boundary of {edge.field}" if edge else tried.topic.value if tried.topic else "the length"
        summary = summary_of(tried, [edge] if edge else [], search) or "a record, shortened"
        found = Disagreement(tried.arguments, tried.answer[0], tried.answer[1], summary, kind)
        unlike.setdefault((kind, edge and edge.landmark, found.second is True), found)
    return Disagreements(len(made), len(differing), list({each.summary: each for each in unlike.values()}.values()))
