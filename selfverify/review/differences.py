"""Search near the user's records for small inputs on which two verifiers differ."""

from collections.abc import Callable, Sequence

from selfverify.review.boundaries import edges_among, summary_of
from selfverify.review.diff_results import Comparison, Difference
from selfverify.review.pair import ComparedRecord, VerifierPair, differ
from selfverify.review.search import Run, Search, Tried, mixed
from selfverify.review.shorten import shortened
from selfverify.specs.values import as_record
from selfverify.validation.variations.change import Arguments, spread

SHOWN = 8
_SEEDS = 12
_BUDGETS = (16_000, 8_000)  # for variations of the records, and for variations of those; in the sizes of `Search.vary`


def generated_differences(
    pair: VerifierPair, records: Sequence[Arguments], allows: Callable[[Arguments], bool]
) -> Comparison:
    """`records` have the later rule's types. Variations aim at what either wording names."""
    rule, found = pair.after.rule, dict[str, Difference]()

    def run(calls: Sequence[Arguments]) -> list[Run | None]:
        """The search's "answer" is the pair of outcomes, so its boundaries are those of either verifier."""
        runs: list[Run | None] = []
        for call, each in zip(
            calls, pair.outcomes([ComparedRecord(as_record(rule, call)) for call in calls]), strict=True
        ):
            if not isinstance(each, str):
                found[repr(call)] = each
            runs.append(None if isinstance(each, str) else Run(repr((each.before.answer, each.after.answer)), 0, 0))
        return runs

    def short(tried: Tried) -> Arguments:
        def first_alike(calls: list[Arguments]) -> int | None:
            return next((at for at, each in enumerate(run(calls)) if each == tried.run and allows(calls[at])), None)

        return shortened(tried.arguments, first_alike)

    prose = f"{rule.prose}\n\n{pair.before.rule.prose}"
    search = Search(rule.model_copy(update={"prose": prose, "unlabelled": tuple(records)}), run, allows, seed=0)
    real = search.add(spread(records, 200))
    seeds = mixed(sorted((p for p in real if p.run), key=lambda p: p.size), lambda p: p.answer)[:_SEEDS]
    starts = search.add([short(tried) for tried in seeds])
    near = search.vary(starts, _BUDGETS[0])
    further = search.vary(search.promising(near), _BUDGETS[1])
    edges = {
        edge.tried: edge for edge in sorted(edges_among([*near, *further], search), key=lambda e: bool(e.landmark))
    }

    outcomes = {tried: found[repr(tried.arguments)] for tried in search.inputs if tried.run and tried not in real}
    changed = [tried for tried, each in outcomes.items() if differ(each.before, each.after)]
    # The telling ones are those just across a boundary, or one change away from an input on which the two agree.
    telling = [tried for tried in changed if tried in edges or tried.flips or tried in starts] or changed
    telling.sort(key=lambda p: (not (p in edges and edges[p].landmark), p not in edges, p.depth, p.size))
    unlike: dict[object, Difference] = {}
    for tried in mixed(telling, lambda p: p.answer if isinstance(outcomes[p].after.answer, bool) else None):
        edge = edges.get(tried)
        sort = (edge.landmark or edge.field) if edge else tried.topic
        summary = summary_of(tried, [edge] if edge else [], search) or "a record, shortened"
        unlike.setdefault(
            (sort, outcomes[tried].after.answer is True), outcomes[tried].model_copy(update={"summary": summary})
        )
    shown = tuple({each.summary: each for each in unlike.values()}.values())[:SHOWN]
    return Comparison(source="generated", compared=len(outcomes), changed=len(changed), differences=shown)
