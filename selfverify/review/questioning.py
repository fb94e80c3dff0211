"""From code and its rule to the questions that a person is asked."""

import ast
import contextlib
import json
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from operator import or_
from typing import Any, Literal, get_args, get_origin

from selfverify._internal.syntax import parse_module
from selfverify.records.reader import Arguments
from selfverify.records.types import conforms, fields_of, same, show, type_name
from selfverify.review import doubts
from selfverify.review.blind_spots import BLIND_SPOTS, BlindSpot
from selfverify.review.boundaries import Edge, edges_among, landmarks_of, summary_of
from selfverify.review.doubts import ChosenInput, Doubt, choose
from selfverify.review.harness import Harness
from selfverify.review.question import Pinned, Proposal, Question, Review
from selfverify.review.search import Search, Tried, mixed, size_of
from selfverify.review.shorten import shortened
from selfverify.specs import Rule
from selfverify.specs.model import CLAUSES
from selfverify.validation.edits.edit import Edit
from selfverify.validation.edits.slips import builds_patterns, slips_of
from selfverify.validation.variations.change import spread
from selfverify.validation.variations.habits import records_of
from selfverify_sandbox.host import Failed, Refused, Sandbox

_RIVALS = 6
_SUMMARY = 110  # characters
_SENTENCE = 400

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


def review(
    code: str,
    rule: Rule,
    *,
    rivals: Sequence[str] = (),
    proposed: Sequence[Arguments | Proposal] = (),
    allows: Callable[[Arguments], bool] = lambda arguments: True,
    limit: int = 8,
    seed: int = 0,
) -> Review:
    """Up to `limit` questions about `code`, the most telling first. The same arguments give the same review.

    `rivals` are the sources of other verifiers for the rule; one that misses a labelled record is ignored. `proposed`
    are inputs from a model. `allows` says whether an input lies in the spec's domain. All code runs in the sandbox.
    """
    proposals = [each if isinstance(each, Proposal) else Proposal(arguments=each) for each in proposed]
    with contextlib.ExitStack() as stack:
        try:
            sandbox = stack.enter_context(Sandbox(code))
            if rule.name not in sandbox.functions:
                raise Refused(f"does not define {rule.name}")
            tree = parse_module(code)
            edits = slips_of(tree)
            harness = stack.enter_context(Harness(tree, rule.name, edits))
        except (Refused, RecursionError) as error:
            return Review(skipped=f"the code {error if isinstance(error, Refused) else 'is nested too deeply'}")
        inquiry = _Inquiry(tree, rule, harness, allows, seed)
        others = [source for source in dict.fromkeys(rivals) if source != code]
        chosen = inquiry.questions(edits, list(_loaded(others[:_RIVALS], rule, stack)), proposals, limit)
        about = {repr(proposal.arguments): proposal.about for proposal in proposals}
        return Review(
            questions=tuple(
                _question(each, rule, sandbox, inquiry, about.get(repr(each.tried.arguments), "")) for each in chosen
            ),
            pinned=inquiry.pinned(),
            skipped="some inputs or edits took too long to try" if harness.timed_out else None,
        )


class _Inquiry:
    """One review's work: try edits on the labelled records, search for inputs, and gather doubts about them."""

    def __init__(self, tree: ast.Module, rule: Rule, harness: Harness, allows: Callable[[Arguments], bool], seed: int):
        self._tree, self._rule, self._harness, self._allows = tree, rule, harness, allows
        self._choices = {choice for kind in rule.parameters.values() for choice in _listed(kind)}
        self.edges: list[Edge] = []
        self._landmarks: set[tuple[frozenset[str], object]] = set()
        self.search = Search(rule, harness.run, allows=allows, seed=seed)
        self._known = set(self.search.add([example.arguments for example in rule.examples]))
        labelled = self.search.add([example.arguments for example in rule.examples if example.valid])
        self._labelled = [tried for tried in labelled if tried.run]
        self._told: dict[Edit, list[Tried]] = {}  # edits that labelled records tell apart, and which do
        self._open: dict[Edit, list[Tried]] = {}  # the others, and the inputs that would
        self._spots: dict[BlindSpot, list[Tried]] = {}  # likewise
        self._rivals: dict[Rival, list[Tried]] = {}
        self._proposed: dict[Tried, Proposal] = {}

    def questions(
        self, edits: Sequence[Edit], rivals: Sequence[Rival], proposed: Sequence[Proposal], limit: int
    ) -> list[ChosenInput]:
        self._try_on_labels(edits)
        self._rivals = {rival: [] for rival in rivals}
        calls = _CALLS * _NODES // max(len(list(ast.walk(self._tree))), _NODES)
        calls //= 3 if builds_patterns(self._tree) else 1
        seeds = self._short_records()
        self._add_proposals(proposed)
        near = self.search.vary(seeds, _FIRST_ROUND)
        further = self.search.vary(self.search.promising(near), _SECOND_ROUND)
        self.edges = edges_among([*near, *further], self.search)
        self._landmarks = landmarks_of(self._labelled, self.search) if self.edges else set()
        self._examine([tried for tried in self.search.inputs if tried not in self._known], calls)
        # A variation of a good question often settles its doubt and another.
        best = [choice.tried for choice in choose(self.doubts(), 2 * limit, self._known)]
        self._examine(self.search.vary([*best, *self.search.promising(further)], _LAST_ROUND), calls // 4)
        return choose(self.doubts(), limit, self._known)

    def pinned(self) -> Pinned:
        return Pinned(
            edits=len(self._told) + sum(map(bool, self._open.values())),
            told_apart=len(self._told),
            branches=_branches(self.search.inputs).bit_count(),
            reached=_branches(self._labelled).bit_count(),
        )

    def doubts(self) -> Iterator[Doubt]:
        inputs, prose = self.search.inputs, self._rule.prose
        surprise = doubts.surprises(self.search)
        yield from doubts.proposal_doubts(self._proposed)
        for shown_by in self._rivals.values():
            yield from doubts.rival_doubts(shown_by)
        yield from doubts.edit_doubts(self._open)
        for spot, shown_by in self._spots.items():
            yield from doubts.blind_spot_doubts(spot, shown_by, prose, surprise)
        yield from doubts.edge_doubts(self.edges, self._landmarks)
        if not self._harness.timed_out:  # else an input with no answer may just not have been tried
            yield from doubts.failure_doubts(inputs)
        yield from doubts.shape_doubts(inputs)
        yield from doubts.unused_number_doubts(inputs, self.edges, prose)

    def _try_on_labels(self, edits: Sequence[Edit]) -> None:
        """An edit that makes the code fail on a labelled record is no rival to it, and counts for nothing."""
        waiting = list(edits)
        for batch in _batches(self._labelled, _LABELLED):
            found = self._harness.compare(waiting, [p.arguments for p in batch], [p.answer for p in batch])
            sound = [(edit, result.differs) for edit, result in zip(waiting, found, strict=True) if not result.fails]
            self._told |= {edit: [batch[at] for at in differs] for edit, differs in sound if differs}
            waiting = [edit for edit, differs in sound if not differs]
        self._open = {edit: [] for edit in waiting}
        self._spots = {spot: [] for spot in BLIND_SPOTS if not self._depends_on(spot, self._labelled)}

    def _short_records(self) -> list[Tried]:
        """Short forms of records that take different paths through the code, those that pass first."""
        records = self.search.add(spread([call for call in records_of(self._rule) if self._allows(call)], 200))
        usable = sorted((p for p in records if p.run), key=lambda p: (p.answer is not True, size_of(p.arguments)))
        chosen = mixed(mixed(usable, lambda p: p.run and p.run[1:]), lambda p: p.answer is True)[:_SEEDS]
        return self.search.add([self._shortened(tried) for tried in chosen])

    def _shortened(self, tried: Tried) -> Arguments:
        witnesses = spread([edit for edit, told_by in self._told.items() if tried in told_by], _WITNESSES)

        def keeps(calls: list[Arguments]) -> list[bool]:
            usable = [at for at, call in enumerate(calls) if self._is_valid(call)]
            needed = int(_KEPT * len(witnesses))
            at = tried.run and self._harness.first_alike([calls[at] for at in usable], tried.run, witnesses, needed)
            return [] if at is None else [False] * usable[at] + [True]

        return shortened(tried.arguments, keeps)

    def _is_valid(self, call: Arguments) -> bool:
        kinds = self._rule.parameters.values()
        return len(call) == len(kinds) and all(map(conforms, call, kinds)) and self._allows(call)

    def _add_proposals(self, proposed: Sequence[Proposal]) -> None:
        valid = [proposal for proposal in proposed if self._is_valid(proposal.arguments)]
        self._proposed = dict(zip(self.search.add([proposal.arguments for proposal in valid]), valid, strict=True))

    def _examine(self, inputs: Sequence[Tried], calls: int) -> None:
        """Notes which inputs show each open edit, blind spot and rival. Edits get a varied sample, for speed."""
        inputs = [tried for tried in inputs if tried.run]
        sample = mixed(self.search.shuffled(inputs), _sort_of)[: calls // max(len(self._open), _FEW_EDITS)]
        found = self._harness.compare(list(self._open), [p.arguments for p in sample], [p.answer for p in sample])
        for shown_by, result in zip(self._open.values(), found, strict=True):
            shown_by += [sample[at] for at in result.differs]
        for spot, shown_by in self._spots.items():
            shown_by += self._depends_on(spot, [p for p in sample if p.flips][:_TIDIED])
        for rival, shown_by in self._rivals.items():
            answers = rival([tried.arguments for tried in inputs])
            shown_by += [
                p for p, other in zip(inputs, answers, strict=True) if other is not None and not same(other, p.answer)
            ]

    def _depends_on(self, spot: BlindSpot, inputs: Sequence[Tried]) -> list[Tried]:
        """Those whose answer changes when they are tidied."""
        tidied = {p: call for p in inputs if (call := spot.tidied(p.arguments, self._choices)) != p.arguments}
        runs = self._harness.run(list(tidied.values()))
        return [tried for tried, run in zip(tidied, runs, strict=True) if run and not same(run.answer, tried.answer)]


def _listed(kind: object) -> list[object]:
    """The choices of every Literal in a type."""
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    return [choice for inner in (fields_of(kind) or {}).values() or get_args(kind) for choice in _listed(inner)]


def _sort_of(tried: Tried) -> object:
    variation = tried.variation
    return (variation.path[0], variation.kind, tried.flips, tried.answer is True) if variation else tried


def _branches(inputs: Sequence[Tried]) -> int:
    return reduce(or_, (tried.run.branches for tried in inputs if tried.run), 0)


def _batches(inputs: Sequence[Tried], size: float) -> Iterator[list[Tried]]:
    batch: list[Tried] = []
    total = 0.0
    for tried in inputs:
        batch.append(tried)
        if (total := total + size_of(tried.arguments)) >= size:
            yield batch
            batch, total = [], 0.0
    if batch:
        yield batch


def _loaded(sources: Sequence[str], rule: Rule, stack: contextlib.ExitStack) -> Iterator[Rival]:
    labelled = [example for example in rule.examples if example.valid]
    for source in sources:
        with contextlib.suppress(Refused):
            rival = _rival(stack.enter_context(Sandbox(source)), rule)
            answers = rival([example.arguments for example in labelled])
            if all(same(answer, example.expected) for answer, example in zip(answers, labelled, strict=True)):
                yield rival


def _rival(sandbox: Sandbox, rule: Rule) -> Rival:
    def answers(calls: Sequence[Arguments]) -> list[object]:
        return [answer if conforms(answer, rule.returns) else None for answer in sandbox.map(rule.name, calls)]

    return answers


def _question(choice: ChosenInput, rule: Rule, sandbox: Sandbox, inquiry: _Inquiry, about: str) -> Question:
    """The answer comes from the code as it is, not from the copy that carries the edits."""
    tried = choice.tried
    (answer,) = sandbox.map(rule.name, [tried.arguments])
    if not isinstance(answer, Failed) and not conforms(answer, rule.returns):
        answer = Failed(f"returns {show(answer):.60}, which is no {type_name(rule.returns)}")
    return Question.about(
        rule,
        tried.arguments,
        [] if isinstance(answer, Failed) else [answer],
        summary=_one_line(
            about or summary_of(tried, inquiry.edges, inquiry.search) or _inline(rule.reader.as_record(tried.arguments))
        ),
        doubt=choice.doubt.text,
        sentence=_deciding_clause(tried, inquiry.edges, sandbox) or choice.doubt.sentence,
        error=answer.reason if isinstance(answer, Failed) else None,
    )


def _deciding_clause(tried: Tried, edges: Sequence[Edge], sandbox: Sandbox) -> str | None:
    """The clause that the input fails or, if it passes, the one that it only just meets."""
    across = [edge.across for edge in edges if edge.tried is tried] + [tried.parent] * tried.flips
    for failing in filter(None, [tried, *across]):
        if failing.run and failing.run.failed:
            at = failing.run.failed.bit_length() - 1
            match sandbox.map(CLAUSES, [tried.arguments]):
                case [[*clauses]] if at < len(clauses) and conforms(clauses[at], tuple[str, bool, str]):
                    sentence, _, detail = clauses[at]
                    return _one_line(sentence, _SENTENCE) + (f" ({_one_line(detail)})" if detail else "")
    return None


def _inline(args: dict[str, Any]) -> str:
    """A long input is shown whole below its summary, so a part of it would add nothing."""
    text = ", ".join(f"{name} {json.dumps(value, ensure_ascii=False)}" for name, value in args.items())
    return text if len(text) <= _SUMMARY // 2 else "this input"


def _one_line(text: str, width: int = _SUMMARY) -> str:
    line = " ".join(text.splitlines())
    return line if len(line) <= width else line[: width - 1] + "…"
