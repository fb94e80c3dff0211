"""One review's work: try edits on the labelled records, grow a pool of inputs, and gather doubts about it."""

import ast
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from operator import or_
from typing import Literal, get_args, get_origin

from selfverify.records.types import conforms, fields_of, same
from selfverify.review import doubts
from selfverify.review.blind_spots import BLIND_SPOTS, BlindSpot
from selfverify.review.choose import ChosenInput, choose
from selfverify.review.doubts import Doubt
from selfverify.review.edges import Edge, edges_among, landmarks_of
from selfverify.review.edits import Edit, builds_patterns
from selfverify.review.harness import Arguments, Harness, conditions_of
from selfverify.review.pool import Pool, Probe, mixed, size_of
from selfverify.review.results import Pinned, Proposal
from selfverify.review.shorten import shortened
from selfverify.specs import Rule
from selfverify.validation.variations import Topic
from selfverify.validation.variations.change import spread
from selfverify.validation.variations.habits import records_of

# The work is bounded by counts, not by the clock, so that a review repeats. A size is that of `size_of`.
_SEEDS = 24
_FIRST_ROUND, _SECOND_ROUND, _LAST_ROUND = 24_000, 10_000, 5_000  # the size of all the variations made in each
_CALLS = 100_000  # of edits on those, for code of up to `_NODES` nodes; longer code gets fewer
_NODES = 400
_FEW_EDITS = 25  # with fewer open, each is still tried on no more inputs
_TIDIED = 1000  # inputs on which a blind spot is tried
_KEPT = 0.7
_WITNESSES = 16  # edits that a record tells apart, of which its short form must keep `_KEPT`
_LABELLED = 4000  # size of the records tried at a time; an edit that they tell apart is not tried on the rest

Rival = Callable[[Sequence[Arguments]], list[object]]
"""Other code's answer to each input, or None."""


class Search:
    def __init__(self, tree: ast.Module, rule: Rule, harness: Harness, allows: Callable[[Arguments], bool], seed: int):
        self._tree, self._rule, self._harness, self._allows = tree, rule, harness, allows
        self._choices = {choice for kind in rule.parameters.values() for choice in _listed(kind)}
        self.edges: list[Edge] = []
        self._landmarks: set[tuple[frozenset[str], object]] = set()
        self.pool = Pool(rule, harness.run, allows, seed)
        self._known = set(self.pool.add([example.arguments for example in rule.examples]))
        labelled = self.pool.add([example.arguments for example in rule.examples if example.valid])
        self._labelled = [probe for probe in labelled if probe.run]
        self._told: dict[Edit, list[Probe]] = {}  # edits that labelled records tell apart, and which do
        self._open: dict[Edit, list[Probe]] = {}  # the others, and the inputs that would
        self._spots: dict[BlindSpot, list[Probe]] = {}  # likewise
        self._explained: set[Topic] = set()
        self._rivals: dict[Rival, list[Probe]] = {}
        self._proposed: dict[Probe, Proposal] = {}

    def questions(
        self, edits: Sequence[Edit], rivals: Sequence[Rival], proposed: Sequence[Proposal], limit: int
    ) -> list[ChosenInput]:
        self._try_on_labels(edits)
        self._rivals = {rival: [] for rival in rivals}
        calls = _CALLS * _NODES // max(len(list(ast.walk(self._tree))), _NODES)
        calls //= 3 if builds_patterns(self._tree) else 1
        seeds = self._short_records()
        self._add_proposals(proposed)
        near = self.pool.vary(seeds, _FIRST_ROUND)
        further = self.pool.vary(self.pool.promising(near), _SECOND_ROUND)
        self.edges = edges_among([*near, *further], self.pool)
        self._landmarks = landmarks_of(self._labelled, self.pool) if self.edges else set()
        self._examine([probe for probe in self.pool.probes if probe not in self._known], calls)
        # A variation of a good question often settles its doubt and another.
        best = [choice.probe for choice in choose(self.doubts(), 2 * limit, self._known)]
        self._examine(self.pool.vary([*best, *self.pool.promising(further)], _LAST_ROUND), calls // 4)
        return choose(self.doubts(), limit, self._known)

    def pinned(self) -> Pinned:
        return Pinned(
            edits=len(self._told) + sum(map(bool, self._open.values())),
            told_apart=len(self._told),
            branches=_branches(self.pool.probes).bit_count(),
            reached=_branches(self._labelled).bit_count(),
        )

    def doubts(self) -> Iterator[Doubt]:
        probes, prose = self.pool.probes, self._rule.prose
        conditions = [f"line {node.lineno}: `{ast.unparse(node):.80}`" for node in conditions_of(self._tree)]
        surprise = doubts.surprises(self.pool)
        yield from doubts.proposal_doubts(self._proposed)
        for shown_by in self._rivals.values():
            yield from doubts.rival_doubts(shown_by)
        yield from doubts.edit_doubts(self._open)
        for spot, shown_by in self._spots.items():
            yield from doubts.blind_spot_doubts(spot, shown_by, prose, surprise)
        yield from doubts.branch_doubts(probes, _branches(self._labelled), conditions)
        yield from doubts.clause_doubts(probes, self._labelled)
        yield from doubts.edge_doubts(self.edges, self._landmarks)
        if not self._harness.timed_out:  # else an input with no answer may just not have been tried
            yield from doubts.failure_doubts(probes)
        yield from doubts.idle_doubts(self.pool, prose)
        yield from doubts.unused_number_doubts(probes, self.edges, prose)
        yield from doubts.change_doubts(surprise, prose, self._explained)

    def _try_on_labels(self, edits: Sequence[Edit]) -> None:
        """An edit that makes the code fail on a labelled record is no rival to it, and counts for nothing."""
        waiting = list(edits)
        for batch in _batches(self._labelled, _LABELLED):
            found = self._harness.compare(waiting, [p.arguments for p in batch], [p.answer for p in batch])
            sound = [(edit, result.differs) for edit, result in zip(waiting, found, strict=True) if not result.fails]
            self._told |= {edit: [batch[at] for at in differs] for edit, differs in sound if differs}
            waiting = [edit for edit, differs in sound if not differs]
        self._open = {edit: [] for edit in waiting}
        for spot in BLIND_SPOTS:
            if self._depends_on(spot, self._labelled):
                self._explained.add(spot.topic)
            else:
                self._spots[spot] = []

    def _short_records(self) -> list[Probe]:
        """Short forms of records that take different paths through the code, those that pass first."""
        records = self.pool.add(spread([call for call in records_of(self._rule) if self._allows(call)], 200))
        usable = sorted((p for p in records if p.run), key=lambda p: (p.answer is not True, size_of(p.arguments)))
        chosen = mixed(mixed(usable, lambda p: p.run and p.run[1:]), lambda p: p.answer is True)[:_SEEDS]
        return self.pool.add([self._shortened(probe) for probe in chosen])

    def _shortened(self, probe: Probe) -> Arguments:
        witnesses = spread([edit for edit, told_by in self._told.items() if probe in told_by], _WITNESSES)

        def first_alike(calls: list[Arguments]) -> int | None:
            usable = [at for at, call in enumerate(calls) if self._is_valid(call)]
            needed = int(_KEPT * len(witnesses))
            at = probe.run and self._harness.first_alike([calls[at] for at in usable], probe.run, witnesses, needed)
            return None if at is None else usable[at]

        return shortened(probe.arguments, first_alike)

    def _is_valid(self, call: Arguments) -> bool:
        kinds = self._rule.parameters.values()
        return len(call) == len(kinds) and all(map(conforms, call, kinds)) and self._allows(call)

    def _add_proposals(self, proposed: Sequence[Proposal]) -> None:
        valid = [proposal for proposal in proposed if self._is_valid(proposal.arguments)]
        self._proposed = dict(zip(self.pool.add([proposal.arguments for proposal in valid]), valid, strict=True))

    def _examine(self, probes: Sequence[Probe], calls: int) -> None:
        """Notes which inputs show each open edit, blind spot and rival. Edits get a varied sample, for speed."""
        probes = [probe for probe in probes if probe.run]
        sample = mixed(self.pool.shuffled(probes), _sort_of)[: calls // max(len(self._open), _FEW_EDITS)]
        found = self._harness.compare(list(self._open), [p.arguments for p in sample], [p.answer for p in sample])
        for shown_by, result in zip(self._open.values(), found, strict=True):
            shown_by += [sample[at] for at in result.differs]
        for spot, shown_by in self._spots.items():
            shown_by += self._depends_on(spot, [p for p in sample if p.flips][:_TIDIED])
        for rival, shown_by in self._rivals.items():
            answers = rival([probe.arguments for probe in probes])
            shown_by += [
                p for p, other in zip(probes, answers, strict=True) if other is not None and not same(other, p.answer)
            ]

    def _depends_on(self, spot: BlindSpot, probes: Sequence[Probe]) -> list[Probe]:
        """Those whose answer changes when they are tidied."""
        tidied = {p: call for p in probes if (call := spot.tidied(p.arguments, self._choices)) != p.arguments}
        runs = self._harness.run(list(tidied.values()))
        return [probe for probe, run in zip(tidied, runs, strict=True) if run and not same(run.answer, probe.answer)]


def _listed(kind: object) -> list[object]:
    """The choices of every Literal in a type."""
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    return [choice for inner in (fields_of(kind) or {}).values() or get_args(kind) for choice in _listed(inner)]


def _sort_of(probe: Probe) -> object:
    variation = probe.variation
    return (variation.path[0], variation.kind, probe.flips, probe.answer is True) if variation else probe


def _branches(probes: Sequence[Probe]) -> int:
    return reduce(or_, (probe.run.branches for probe in probes if probe.run), 0)


def _batches(probes: Sequence[Probe], size: float) -> Iterator[list[Probe]]:
    batch: list[Probe] = []
    total = 0.0
    for probe in probes:
        batch.append(probe)
        if (total := total + size_of(probe.arguments)) >= size:
            yield batch
            batch, total = [], 0.0
    if batch:
        yield batch
