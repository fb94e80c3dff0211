"""Search near the user's records for small inputs on which two verifiers differ."""

from collections.abc import Callable, Sequence

from selfverify.review.diff_results import Comparison, Difference
from selfverify.review.edges import edges_among, summary_of
from selfverify.review.harness import Arguments, Run
from selfverify.review.pair import ComparedRecord, VerifierPair, differ
from selfverify.review.pool import Pool, Probe, mixed
from selfverify.review.shorten import shortened
from selfverify.specs.values import as_record
from selfverify.validation.variations.change import spread

SHOWN = 8
_SEEDS = 12
_BUDGETS = (16_000, 8_000)  # for variations of the records, and for variations of those; in the sizes of `Pool.vary`


def generated_differences(
    pair: VerifierPair, records: Sequence[Arguments], allows: Callable[[Arguments], bool]
) -> Comparison:
    """`records` have the later rule's types. Variations aim at what either wording names."""
    rule, found = pair.after.rule, dict[str, Difference]()

    def run(calls: Sequence[Arguments]) -> list[Run | None]:
        """The pool's "answer" is the pair of outcomes, so its boundaries are those of either verifier."""
        runs: list[Run | None] = []
        for call, each in zip(
            calls, pair.outcomes([ComparedRecord(as_record(rule, call)) for call in calls]), strict=True
        ):
            if not isinstance(each, str):
                found[repr(call)] = each
            runs.append(None if isinstance(each, str) else Run(repr((each.before.answer, each.after.answer)), 0, 0))
        return runs

    def short(probe: Probe) -> Arguments:
        def first_alike(calls: list[Arguments]) -> int | None:
            return next((at for at, each in enumerate(run(calls)) if each == probe.run and allows(calls[at])), None)

        return shortened(probe.arguments, first_alike)

    prose = f"{rule.prose}\n\n{pair.before.rule.prose}"
    pool = Pool(rule.model_copy(update={"prose": prose, "unlabelled": tuple(records)}), run, allows, seed=0)
    real = pool.add(spread(records, 200))
    seeds = mixed(sorted((p for p in real if p.run), key=lambda p: p.size), lambda p: p.answer)[:_SEEDS]
    starts = pool.add([short(probe) for probe in seeds])
    near = pool.vary(starts, _BUDGETS[0])
    further = pool.vary(pool.promising(near), _BUDGETS[1])
    edges = {edge.probe: edge for edge in sorted(edges_among([*near, *further], pool), key=lambda e: bool(e.landmark))}

    tried = {probe: found[repr(probe.arguments)] for probe in pool.probes if probe.run and probe not in real}
    changed = [probe for probe, each in tried.items() if differ(each.before, each.after)]
    # The telling ones are those just across a boundary, or one change away from an input on which the two agree.
    telling = [probe for probe in changed if probe in edges or probe.flips or probe in starts] or changed
    telling.sort(key=lambda p: (not (p in edges and edges[p].landmark), p not in edges, p.depth, p.size))
    unlike: dict[object, Difference] = {}
    for probe in mixed(telling, lambda p: p.answer if isinstance(tried[p].after.answer, bool) else None):
        edge = edges.get(probe)
        sort = (edge.landmark or edge.field) if edge else probe.topic
        summary = summary_of(probe, [edge] if edge else [], pool) or "a record, shortened"
        unlike.setdefault(
            (sort, tried[probe].after.answer is True), tried[probe].model_copy(update={"summary": summary})
        )
    shown = tuple({each.summary: each for each in unlike.values()}.values())[:SHOWN]
    return Comparison(source="generated", compared=len(tried), changed=len(changed), differences=shown)
