"""Search near some records for small inputs on which two checkers differ."""

from collections.abc import Callable, Collection, Hashable, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from selfverify.records.reader import Arguments
from selfverify.records.types import same
from selfverify.review.boundaries import Edge, edges_among, summary_of
from selfverify.review.search import Run, Search, Tried, batches, mixed
from selfverify.specs import Rule
from selfverify.validation.variations.change import Topic, field_name, spread

Checker = Callable[[Sequence[Arguments]], Sequence[Any]]
"""The answer to each input, or None where there is none."""

_RECORDS = 200  # that are run
_STARTS, _START_SIZE = 12, 1500  # of those, that are shortened and varied, and their size in all


class Disagreement(NamedTuple):
    arguments: Arguments
    first: Any
    second: Any
    summary: str  # what is special about the input
    kind: str  # what the change that led to it was about


class Disagreements(NamedTuple):
    tried: int  # inputs that were made
    differing: list[Arguments]
    found: list[Disagreement]  # one for each cause and kind of change, the most telling first


def disagreements(
    rule: Rule,
    first: Checker,
    second: Checker,
    starts: Sequence[Arguments],
    *,
    fields: Collection[str] | None = None,
    literals: Collection[str] = (),
    cause: Callable[[Arguments], Hashable] = lambda arguments: None,
    allows: Callable[[Arguments], bool] = lambda arguments: True,
    budget: float = 24_000,
    seed: int = 0,
) -> Disagreements:
    """Vary the `fields` of `starts`, aiming at what the rule's English names.

    `literals` are texts in the checkers' code. `cause` says why they differ on an input, where the caller knows.
    `budget` is the total size of the inputs, where a short one is about 5. The starts themselves are not reported.
    """

    def run(calls: Sequence[Arguments]) -> list[Run | None]:
        """The search's answer is the pair, so its boundaries are those of either checker."""
        return [Run(pair) for pair in zip(first(calls), second(calls), strict=True)]

    rule = rule.model_copy(update={"unlabelled": (*rule.unlabelled, *starts)})
    search = Search(rule, run, fields=fields, literals=literals, allows=allows, seed=seed)
    real = search.add(spread(starts, _RECORDS))
    varied = mixed(sorted(real, key=lambda tried: tried.size), lambda tried: repr(tried.answer))[:_STARTS]
    short = [search.shortest(tried) for tried in next(batches(varied, _START_SIZE), [])]
    near = search.vary(short, budget * 2 / 3)
    further = search.vary(search.promising(near), budget / 3)
    made = [tried for tried in search.inputs if tried not in real]
    differing = [tried for tried in made if not same(*tried.answer)]
    groups: dict[Hashable, list[Tried]] = {}
    for tried in differing:
        groups.setdefault((cause(tried.arguments), tried.answer[1] is True), []).append(tried)
    edges = edges_among([*near, *further], search)
    by_group = [_unlike(group, edges, search) for group in groups.values()]
    found = [each for row in zip_longest(*by_group) for each in row if each]
    return Disagreements(len(made), [tried.arguments for tried in differing], found)


def _unlike(group: Sequence[Tried], edges: Sequence[Edge], search: Search) -> list[Disagreement]:
    """Of inputs that differ for one cause, one for each change that is to blame for it.

    A change is to blame if both checkers passed the input without it. A change after which one of them passes what
    both failed, such as a higher price beside a disputed weight, may only have uncovered the difference.
    """
    members = set(group)
    steps: list[tuple[Tried, Tried, Edge | None]] = [(edge.tried, edge.across, edge) for edge in edges]
    steps += [(tried, tried.parent, None) for tried in group if tried.parent]
    steps = [(tried, before, edge) for tried, before, edge in steps if tried in members and same(*before.answer)]
    blamed = {_field(tried, edge) for tried, before, edge in steps if before.answer[0] is not False}
    steps = [(tried, before, edge) for tried, before, edge in steps if not blamed or _field(tried, edge) in blamed]
    steps.sort(key=lambda step: (not (step[2] and step[2].landmark), not step[2], step[0].depth, step[0].size))
    bounded = {edge.field for _, _, edge in steps if edge}
    unlike: dict[Hashable, Disagreement] = {}
    for tried, before, edge in steps:
        key: Hashable
        if edge:
            kind, key = f"a boundary of {edge.field}", (edge.field, edge.landmark or before.answer[0] is True)
        elif tried.topic and not (tried.topic in (Topic.BOUNDARY, Topic.CALENDAR) and _field(tried, None) in bounded):
            kind, key = tried.topic.value, (_field(tried, None), tried.topic)
        else:
            continue
        summary = summary_of(tried, [edge] if edge else [], search) or ""
        unlike.setdefault(key, Disagreement(tried.arguments, tried.answer[0], tried.answer[1], summary, kind))
    if not unlike:
        tried = min(group, key=lambda tried: (tried.depth, tried.size))
        return [Disagreement(tried.arguments, tried.answer[0], tried.answer[1], "an ordinary input", "the content")]
    distinct = {repr(each.arguments): each for each in unlike.values()}
    return list({each.summary: each for each in distinct.values()}.values())


def _field(tried: Tried, edge: Edge | None) -> str:
    return edge.field if edge else field_name(tried.variation.path) if tried.variation else ""
