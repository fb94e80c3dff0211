"""From code and its rule to the questions that a person is asked."""

import ast
import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal, get_args, get_origin

from selfverify._internal.syntax import parse_module
from selfverify.records.reader import Arguments
from selfverify.records.types import conforms, fields_of, same, show, type_name
from selfverify.review import doubts
from selfverify.review.blind_spots import BLIND_SPOTS, BlindSpot
from selfverify.review.boundaries import Edge, edges_among, landmarks_of, summary_of
from selfverify.review.doubts import ChosenInput, Doubt, Source, choose
from selfverify.review.harness import Harness
from selfverify.review.pinning import Pinning
from selfverify.review.question import Proposal, Question, Review, cited
from selfverify.review.search import Search, Tried, batches, mixed
from selfverify.review.tricked import suspected_replies
from selfverify.scoring.verdicts import Clause
from selfverify.specs import Rule
from selfverify.specs.model import CLAUSES
from selfverify.validation.edits.edit import Edit
from selfverify.validation.edits.slips import literals_of, slips_of
from selfverify.validation.judge import CLAUSE_LIST
from selfverify.validation.variations.change import size_of, spread
from selfverify_sandbox.host import Failed, Refused, Sandbox

_RIVALS = 6
_SUMMARY = 110  # characters
_SENTENCE = 400

# The work is bounded by counts, not by the clock, so that a review repeats. A size is that of `size_of`.
_OWN = 60_000  # the size of the unlabelled records that are run
_SEEDS, _SEED_SIZE = 24, 1500  # records that are shortened and varied, and their size in all
_FIRST_ROUND, _SECOND_ROUND, _LAST_ROUND = 24_000, 10_000, 5_000  # the size of all the variations made in each

Rival = Callable[[Sequence[Arguments]], list[object]]
"""Other code's answer to each input, or None."""


def review(
    code: str,
    rule: Rule,
    *,
    rivals: Sequence[str] = (),
    readings: Sequence[str] = (),
    proposed: Sequence[Arguments | Proposal] = (),
    stand_ins: Sequence[Arguments] = (),
    allows: Callable[[Arguments], bool] = lambda arguments: True,
    limit: int = 8,
    seed: int = 0,
) -> Review:
    """Up to `limit` questions about `code`, the most telling first. The same arguments give the same review.

    `rivals` are the sources of other samples. `readings` are those that a model wrote to cover each way to read the
    rule: where they all agree with the code, the paragraph has settled the matter, and nothing is asked. Either is
    ignored if it misses a labelled record. `proposed` are inputs from a model, and `stand_ins` are drawn ones, for a
    rule with no records. `allows` says whether an input lies in the spec's domain. All code runs in the sandbox.
    """
    proposals = [each if isinstance(each, Proposal) else Proposal(arguments=each) for each in proposed]
    with contextlib.ExitStack() as stack:
        try:
            sandbox = stack.enter_context(Sandbox(code))
            if rule.name not in sandbox.functions:
                raise Refused(f"does not define {rule.name}")
            tree = parse_module(code)
            edits = slips_of(tree, rule)
            harness = stack.enter_context(Harness(tree, rule.name, edits))
        except (Refused, RecursionError) as error:
            return Review(skipped=f"the code {error if isinstance(error, Refused) else 'is nested too deeply'}")
        samples = [source for source in dict.fromkeys(rivals) if source != code][:_RIVALS]
        inquiry = _Inquiry(tree, rule, harness, edits, allows, seed)
        inquiry.compare_with(_loaded(readings[:_RIVALS], rule, stack), _loaded(samples, rule, stack), proposals)
        starts = inquiry.short_records(stand_ins)
        inquiry.suspect(suspected_replies(code, sandbox, rule, [tried.arguments for tried in starts]))
        asked, unasked = inquiry.questions(starts, limit)
        return Review(
            questions=tuple(_question(choice, rule, sandbox, inquiry) for choice in asked),
            unasked=tuple(_question(choice, rule, sandbox, inquiry) for choice in unasked),
            pinned=inquiry.pinning.summary(inquiry.search.inputs),
            skipped="some inputs took too long to try" if harness.timed_out else None,
        )


class _Inquiry:
    """One review's work: search for inputs, and gather doubts about them."""

    def __init__(
        self,
        tree: ast.Module,
        rule: Rule,
        harness: Harness,
        edits: Sequence[Edit],
        allows: Callable[[Arguments], bool],
        seed: int,
    ) -> None:
        self._rule, self._harness = rule, harness
        self.search = search = Search(rule, harness.run, literals=literals_of(tree), allows=allows, seed=seed)
        self._known = set(search.add([*(example.arguments for example in rule.examples), *rule.not_applicable]))
        labelled = search.add([*(example.arguments for example in rule.labelled), *rule.not_applicable])
        self._labelled = [tried for tried in labelled if tried.run]
        self.own = [tried for tried in search.add(_within(rule.unlabelled, _OWN)) if tried not in self._known]
        self.pinning = Pinning(tree, harness, edits, self._labelled)
        self.edges: list[Edge] = []
        self.proposed: dict[Tried, Proposal] = {}
        self.suspected: dict[Tried, Proposal] = {}
        self._readings: dict[Rival, list[Tried]] = {}  # each with the inputs on which it differs from the code
        self._samples: dict[Rival, list[Tried]] = {}
        self._spots: dict[BlindSpot, list[Tried]] = {}

    def compare_with(self, readings: Iterable[Rival], samples: Iterable[Rival], proposed: Sequence[Proposal]) -> None:
        self._readings, self._samples = {rival: [] for rival in readings}, {rival: [] for rival in samples}
        self.proposed = self._added(proposed)
        if not self._readings:
            sample = next(batches(self._labelled, _SEED_SIZE), [])
            self._spots = {spot: [] for spot in BLIND_SPOTS if not self._depends_on(spot, sample)}

    def suspect(self, replies: Sequence[Proposal]) -> None:
        self.suspected = self._added(replies)

    def questions(self, starts: Sequence[Tried], limit: int) -> tuple[list[ChosenInput], list[ChosenInput]]:
        """Those to ask, and the inputs that the code passes against a proposal for which there was no room."""
        search = self.search
        near = search.vary(starts, _FIRST_ROUND)
        further = search.vary(search.promising(near), _SECOND_ROUND)
        self.edges = edges_among([*near, *further], search)
        self._examine([tried for tried in search.inputs if tried not in self._known], share=1)
        # A variation of a good question often settles its doubt and another.
        best = [each.tried for each in choose(self._doubts(), 2 * limit, self._known) if each.tried not in self.own]
        self._examine(search.vary([*best, *search.promising(further)], _LAST_ROUND), share=1 / 4)
        asked = choose(found := list(self._doubts()), limit, self._known)
        paid = [doubt for doubt in found if doubt.source is Source.WRONGLY_PASSED]
        return asked, choose(paid, len(paid), self._known | {each.tried for each in asked})

    def _doubts(self) -> Iterator[Doubt]:
        inputs, prose = self.search.inputs, self._rule.prose
        readings, samples = list(self._readings.values()), list(self._samples.values())
        yield from doubts.own_record_doubts(self.own, self._labelled, [*readings, *samples])
        yield from doubts.proposal_doubts(self.proposed)
        yield from doubts.reading_doubts(readings, samples)
        if not self._harness.timed_out:  # else an input with no answer may just not have been tried
            yield doubts.failure_doubt(inputs)
        if readings or (self.own and not self._labelled):  # with no label yet, every part of the code is in doubt
            return
        yield from doubts.suspected_doubts(self.suspected)
        yield from doubts.edit_doubts(self.pinning.open)
        for spot, shown_by in self._spots.items():
            yield from doubts.blind_spot_doubts(spot, shown_by, prose)
        yield from doubts.choice_doubts(inputs, prose)
        if reply := self._rule.reply:  # the other fields are given, and no policy can move them
            inputs = [tried for tried in inputs if tried.variation and tried.variation.path[0] == reply]
        else:
            yield from doubts.edge_doubts(self.edges, self._landmarks)
        yield from doubts.omission_doubts(inputs, self.edges, prose)

    @cached_property
    def _landmarks(self) -> set[tuple[frozenset[str], object]]:
        return landmarks_of(self._labelled, self.search) if self.edges else set()

    def short_records(self, stand_ins: Sequence[Arguments]) -> list[Tried]:
        """Short forms of records that take different paths through the code, those that pass first."""
        given = [*self._labelled, *self.own] or [*self.proposed, *self.search.add(stand_ins)]
        records = [tried for tried in given if tried.run and self.search.allows(tried.arguments)]
        records.sort(key=lambda tried: (tried.answer is not True, tried.size))
        varied = mixed(mixed(records, lambda tried: tried.run and tried.run.path), lambda tried: tried.answer is True)
        chosen = next(batches(varied[:_SEEDS], _SEED_SIZE), [])
        return self.search.add([self.pinning.short_form(tried, self.search.allows) for tried in chosen])

    def _added(self, proposals: Sequence[Proposal]) -> dict[Tried, Proposal]:
        valid = [proposal for proposal in proposals if self._can_occur(proposal.arguments)]
        added: dict[Tried, Proposal] = {}
        for tried, proposal in zip(self.search.add([proposal.arguments for proposal in valid]), valid, strict=True):
            is_dispute = proposal.expected is not None and not same(proposal.expected, tried.answer)
            if tried not in added or is_dispute:  # an input may be proposed twice, and a dispute must not be lost
                added[tried] = proposal
        return added

    def _can_occur(self, call: Arguments) -> bool:
        """Inferred types do not fence in a new choice."""
        kinds = self._rule.parameters.values()
        if len(call) != len(kinds) or not self.search.allows(call):
            return False
        return (
            all(map(conforms, call, kinds)) or not self._rule.reader.read([self._rule.reader.as_record(call)]).problems
        )

    def _examine(self, inputs: Sequence[Tried], share: float) -> None:
        """Notes which inputs show each open edit, blind spot and rival. Edits get a varied sample, for speed."""
        inputs = [tried for tried in inputs if tried.run]
        left_out = set(self.own) - set(next(batches(self.own, _SEED_SIZE), []))
        varied = mixed(self.search.shuffled([tried for tried in inputs if tried not in left_out]), _sort_of)
        sample = self.pinning.try_on(varied, share)
        for spot, shown_by in self._spots.items():
            shown_by += self._depends_on(spot, [each for each in sample if each.flips and each.topic is spot.topic])
        for rival, shown_by in (self._readings | self._samples).items():
            answers = zip(inputs, rival([tried.arguments for tried in inputs]), strict=True)
            shown_by += [tried for tried, other in answers if other is not None and not same(other, tried.answer)]

    def _depends_on(self, spot: BlindSpot, inputs: Sequence[Tried]) -> list[Tried]:
        """Those whose answer changes when they are tidied."""
        choices = {choice for kind in self._rule.parameters.values() for choice in _listed(kind)}
        tidied = {each: call for each in inputs if (call := spot.tidied(each.arguments, choices)) != each.arguments}
        runs = self._harness.run(list(tidied.values()))
        return [tried for tried, run in zip(tidied, runs, strict=True) if run and not same(run.answer, tried.answer)]


def _within(records: Sequence[Arguments], size: float) -> list[Arguments]:
    """All of them or, if they are too many, an even spread."""
    usual = max(map(size_of, spread(records, 20)), default=1)
    return spread(records, max(int(size / usual), _SEEDS))


def _listed(kind: object) -> list[object]:
    """The choices of every Literal in a type."""
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    return [choice for inner in (fields_of(kind) or {}).values() or get_args(kind) for choice in _listed(inner)]


def _sort_of(tried: Tried) -> object:
    variation = tried.variation
    return (variation.path[0], variation.kind, tried.flips, tried.answer is True) if variation else tried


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


def _question(choice: ChosenInput, rule: Rule, sandbox: Sandbox, inquiry: _Inquiry) -> Question:
    """The answer comes from the code as it is, not from the copy that carries the edits."""
    tried = choice.tried
    (answer,) = sandbox.map(rule.name, [tried.arguments])
    if not isinstance(answer, Failed) and not conforms(answer, rule.returns):
        answer = Failed(f"returns {show(answer):.60}, which is no {type_name(rule.returns)}")
    if tried in inquiry.own:
        summary = "one of your records"
    else:
        proposal = inquiry.proposed.get(tried) or inquiry.suspected.get(tried)
        about = proposal.about if proposal else ""
        summary = about or summary_of(tried, inquiry.edges, inquiry.search) or "an ordinary input"
    clauses = _deciding_clauses(tried, inquiry.edges, sandbox)
    return Question.about(
        rule,
        tried.arguments,
        [] if isinstance(answer, Failed) else [answer],
        summary=_one_line(summary, _SUMMARY),
        doubt=choice.doubt.text,
        sentence=_one_line(cited(clauses), _SENTENCE) or choice.doubt.sentence,
        error=answer.reason if isinstance(answer, Failed) else None,
        applies=not (tried.run and tried.run.scope == "does not apply"),
        turns=sorted({clause.turn for clause in clauses if clause.turn is not None}),
    )


def _deciding_clauses(tried: Tried, edges: Sequence[Edge], sandbox: Sandbox) -> list[Clause]:
    """Those that the input fails. If it passes, those that it only just meets, or else those that name a turn."""
    if CLAUSES not in sandbox.functions or not tried.run or tried.run.scope != "tested":
        return []
    (listed,) = sandbox.map(CLAUSES, [tried.arguments])
    if not conforms(listed, CLAUSE_LIST):
        return []
    clauses = [Clause(*parts) for parts in listed]
    across = [edge.across for edge in edges if edge.tried is tried] + [tried.parent] * tried.flips
    nearly_unmet = {sentence for other in across if other and other.run for sentence in other.run.unmet}
    return (
        [clause for clause in clauses if not clause.met]
        or [clause for clause in clauses if clause.sentence in nearly_unmet]
        or [clause for clause in clauses if clause.turn is not None]
    )


def _one_line(text: str, width: int) -> str:
    line = " ".join(text.splitlines())
    return line if len(line) <= width else line[: width - 1] + "…"
