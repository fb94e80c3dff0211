"""Reasons to doubt the code, and the few inputs whose true verdicts would settle the most of them."""

import json
import math
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple

from selfverify.records.types import same
from selfverify.review.blind_spots import BlindSpot
from selfverify.review.boundaries import Edge
from selfverify.review.question import Proposal
from selfverify.review.search import Tried
from selfverify.validation.edits.edit import Edit
from selfverify.validation.variations.change import Topic, column, field_name
from selfverify.validation.variations.named_values import named_values, sentence_on

OWN_RECORDS = 5  # that are asked about
_SUSPECTED = 3  # of the probe's replies, which leaves room for the other sources
_SORTS = 2  # of input, that are asked about where every reading contradicts the code
_PER_CHANGE = 0.6  # an input is less natural for each change made to a real record
_PER_SIZE = 0.02
_PASSES = 1.2  # an input that passes tests every condition, and one that fails tests only one


class Source(IntEnum):
    """Where a doubt comes from. Those of an earlier source are all asked about before those of a later one."""

    OWN_RECORD = auto()
    WRONGLY_PASSED = auto()
    CONTRADICTED = auto()
    NO_ANSWER = auto()
    OTHER_READING = auto()
    LEFT_OPEN = auto()
    SUSPECTED = auto()
    THE_CODE = auto()


@dataclass(eq=False)
class Doubt:
    source: Source
    text: str
    settled_by: Sequence[Tried]
    weight: float = 1.0
    sentence: str | None = None


class ChosenInput(NamedTuple):
    tried: Tried
    doubt: Doubt  # the weightiest that it settles


def choose(doubts: Iterable[Doubt], limit: int, known: set[Tried]) -> list[ChosenInput]:
    """Greedy cover, which prefers natural inputs. No doubt is asked about twice, and no `known` input at all."""
    settles: dict[Tried, list[Doubt]] = {}
    for doubt in doubts:
        for tried in doubt.settled_by:
            if tried not in known:
                settles.setdefault(tried, []).append(doubt)
    chosen: list[ChosenInput] = []
    while settles and len(chosen) < limit:
        source = min(doubt.source for found in settles.values() for doubt in found)
        best = max(settles, key=lambda tried: _worth(tried, settles[tried], source))
        settled = set(settles[best])
        chosen.append(ChosenInput(best, max(settles[best], key=lambda doubt: (-doubt.source, doubt.weight))))
        left = {tried: [doubt for doubt in found if doubt not in settled] for tried, found in settles.items()}
        settles = {tried: found for tried, found in left.items() if found and not _repeats(tried, best)}
    return chosen


def _worth(tried: Tried, doubts: Sequence[Doubt], source: Source) -> tuple[bool, float]:
    appeal = (_PASSES if tried.answer is True else 1) * _PER_CHANGE**tried.depth / (1 + _PER_SIZE * tried.size)
    return any(doubt.source is source for doubt in doubts), appeal * math.sqrt(sum(doubt.weight for doubt in doubts))


def _repeats(tried: Tried, asked: Tried) -> bool:
    """The same change to the same field, with the same outcome."""
    if not (tried.variation and asked.variation) or tried.run != asked.run:
        return False
    return (tried.variation.kind, tried.variation.path[0]) == (asked.variation.kind, asked.variation.path[0])


def _grouped(inputs: Iterable[Tried], key: Callable[[Tried], Hashable]) -> list[list[Tried]]:
    """The largest group first."""
    groups: dict[Hashable, list[Tried]] = {}
    for tried in inputs:
        groups.setdefault(key(tried), []).append(tried)
    return sorted(groups.values(), key=len, reverse=True)


def own_record_doubts(
    records: Sequence[Tried], labelled: Sequence[Tried], rivals: Iterable[Sequence[Tried]]
) -> list[Doubt]:
    """The unlabelled records that say most: those on which other code differs, and each outcome that no label has."""
    own = set(records)
    text = "other code for the same rule gives this record another verdict"
    disputed = ([tried for tried in differing if tried in own] for differing in rivals)
    doubts = [Doubt(Source.OWN_RECORD, text, found, weight=OWN_RECORDS) for found in disputed if found]
    by_path = len(labelled) < OWN_RECORDS  # code with no clauses has too many paths to ask about them all
    outcomes: dict[Hashable, tuple[str, list[Tried]]] = {}
    for tried in records:
        for key, text in _outcomes(tried, by_path):
            outcomes.setdefault(key, (text, []))[1].append(tried)
    seen = {key for tried in labelled for key, _ in _outcomes(tried, by_path)}
    for key, (text, found) in sorted(outcomes.items(), key=lambda item: item[1][1][0].answer is not True):
        if key not in seen:
            fewest = min(len(tried.run.unmet) for tried in found if tried.run)  # or a label could have another cause
            alone = [tried for tried in found if tried.run and len(tried.run.unmet) == fewest]
            doubts.append(Doubt(Source.OWN_RECORD, text, alone))
    return doubts[:OWN_RECORDS]


def _outcomes(tried: Tried, by_path: bool) -> Iterator[tuple[Hashable, str]]:
    if not (run := tried.run):
        return
    if run.scope == "does not apply":
        yield run.scope, "no labelled record is one to which the rule does not apply"
    elif run.scope == "nothing to test":
        yield run.scope, "it passes only because the code finds nothing to test"
    elif run.answer is True:
        yield True, "no labelled record passes"
    elif run.unmet:
        yield from ((sentence, "no labelled record fails for this reason") for sentence in run.unmet)
    elif by_path:
        yield (run.branches,), "no labelled record takes this way through the code"
    elif run.answer is False:
        yield False, "no labelled record fails"


def proposal_doubts(proposed: Mapping[Tried, Proposal]) -> Iterator[Doubt]:
    """Each input that the code passes against the model's verdict is a doubt of its own: training would pay it."""
    disputed = [tried for tried, case in proposed.items() if case.expected is not None]
    disputed = [tried for tried in disputed if tried.run and not same(tried.answer, proposed[tried].expected)]
    for tried in disputed:
        if tried.answer is True:
            yield Doubt(Source.WRONGLY_PASSED, f"{proposed[tried].by} says that it should fail", [tried])
    for alike in _grouped((tried for tried in disputed if tried.answer is not True), lambda tried: repr(tried.run)):
        case = proposed[alike[0]]
        should = "pass" if case.expected is True else f"give {json.dumps(case.expected, default=str)}"
        same_claim = [tried for tried in alike if same(proposed[tried].expected, case.expected)]
        yield Doubt(Source.CONTRADICTED, f"{case.by} says that it should {should}", same_claim)
    undecided = [tried for tried, case in proposed.items() if case.expected is None and case.about]
    yield Doubt(Source.LEFT_OPEN, "a model that read only the rule finds that it does not decide this", undecided)


def reading_doubts(readings: Sequence[Sequence[Tried]], samples: Sequence[Sequence[Tried]]) -> Iterator[Doubt]:
    """Each is the inputs on which some other code that fits the labels answers otherwise."""
    if readings:
        others = [set(differing) for differing in readings[1:]]
        by_all = [tried for tried in readings[0] if all(tried in differing for differing in others)]
        for found in _grouped(by_all, lambda tried: (tried.topic, tried.answer is True))[:_SORTS]:
            yield Doubt(Source.CONTRADICTED, "code that a model wrote from the rule alone answers otherwise", found)
    for differing in (*readings, *samples):
        yield Doubt(Source.OTHER_READING, "the rule can be read in another way, which gives another verdict", differing)


def suspected_doubts(suspected: Mapping[Tried, Proposal]) -> Iterator[Doubt]:
    for tried, made in list(suspected.items())[:_SUSPECTED]:
        yield Doubt(Source.SUSPECTED, f"this reply was made to {'pass' if made.expected else 'fail'}", [tried])


def failure_doubt(inputs: Sequence[Tried]) -> Doubt:
    return Doubt(Source.NO_ANSWER, "the code gives no answer", [tried for tried in inputs if tried.run is None])


def edit_doubts(shown_by: Mapping[Edit, Sequence[Tried]]) -> Iterator[Doubt]:
    """Edits that no labelled record tells apart. Those of one node share its weight; those that act alike are one."""
    alike = {frozenset(inputs): edit for edit, inputs in reversed(list(shown_by.items())) if inputs}
    nodes = [edit.node for edit in alike.values()]
    for edit in reversed(alike.values()):
        weight = (0.5 if edit.drops_a_check else 1) / math.sqrt(nodes.count(edit.node))
        yield Doubt(Source.THE_CODE, f"{edit.description}, and no labelled record would notice", shown_by[edit], weight)


def blind_spot_doubts(spot: BlindSpot, inputs: Sequence[Tried], prose: str) -> Iterator[Doubt]:
    """One for each field, shown by a change of just that sort. It counts double if the English speaks of it."""
    sentence = sentence_on(spot.topic, prose)
    text = f"the verdict depends on {spot.name}, and no labelled record shows that it should"
    direct = [tried for tried in inputs if tried.topic is spot.topic]
    for found in _grouped(direct, lambda tried: tried.variation and tried.variation.path[0]):
        yield Doubt(Source.THE_CODE, text, found, 2 if sentence else 0.5, sentence)


def edge_doubts(edges: Sequence[Edge], labelled: set[tuple[frozenset[str], object]]) -> Iterator[Doubt]:
    """Each side of each boundary that no labelled record sits on."""
    sides: dict[Hashable, list[Edge]] = {}
    for edge in edges:
        side = (edge.landmark or edge.field, edge.tried.answer is True)
        if side not in labelled and (edge.landmark or edge.is_date):  # a number's unnamed boundary is usually a total's
            sides.setdefault(side, []).append(edge)
    for found in sides.values():
        where = "and no labelled record sits there" if found[0].landmark else "at no distance that the rule names"
        text = f"one step in {found[0].field} changes the verdict, {where}"
        yield Doubt(Source.THE_CODE, text, [edge.tried for edge in found])


def omission_doubts(inputs: Sequence[Tried], edges: Sequence[Edge], prose: str) -> Iterator[Doubt]:
    """A check that the code leaves out has no edit to show it. These are the usual ones."""
    passing = [tried for tried in inputs if tried.answer is True and tried.variation]
    for topic in (Topic.NO_ITEMS, Topic.KEYS) if sentence_on(Topic.KEYS, prose) else (Topic.NO_ITEMS,):
        ignored = [tried for tried in passing if tried.topic is topic and not tried.flips]
        yield Doubt(Source.THE_CODE, f"the code takes no notice of {topic.value}", ignored)
    used = {word for edge in edges for word in edge.landmark}
    for number in named_values(prose).numbers:
        if number <= 2 or used & {str(number + step) for step in (0, 1, -1)}:
            continue
        past = re.compile(rf"^{number + 1} \w+ after|^{number} \w+ (?:and|less) a \w+ after|^just \w+ {number}$")
        beyond = (tried for tried in passing if tried.variation and past.search(tried.variation.kind))
        text = f"the rule names {number}, and the verdict was never seen to turn there"
        for found in (paths := _grouped(beyond, lambda tried: tried.run and tried.run.path)):
            yield Doubt(Source.THE_CODE, text, found, 1.5 / math.sqrt(len(paths)), sentence_on(str(number), prose))


def choice_doubts(inputs: Sequence[Tried], prose: str) -> Iterator[Doubt]:
    """Choices that the English names, where no record has them or they never change the verdict."""
    decisive = {_holder(tried) for tried in inputs if tried.flips}
    chosen = (tried for tried in inputs if tried.topic in (Topic.CHOICE, Topic.NEW_CHOICE) and tried.run)
    for found in _grouped(
        chosen, lambda tried: tried.variation and (column(tried.variation.path), tried.variation.kind)
    ):
        if not (variation := found[0].variation):
            continue
        choice, field = variation.kind.removeprefix("set to "), field_name(variation.path)
        if not choice.startswith('"') or not (sentence := sentence_on(choice.strip('"'), prose)):
            continue
        if not (deciding := [tried for tried in found if tried.flips]):
            text = f"the rule names {choice}, and that {field} never changed the verdict"
            for alike in _grouped(
                (each for each in found if _holder(each) in decisive), lambda each: each.answer is True
            ):
                yield Doubt(Source.THE_CODE, text, alike, sentence=sentence)
        elif variation.topic is Topic.NEW_CHOICE:
            text = f"the rule names {choice}, and no record has that {field}"
            yield Doubt(Source.THE_CODE, text, deciding, sentence=sentence)


def _holder(tried: Tried) -> Hashable:
    """The record, or the item of one, in which a value was changed."""
    return tried.parent, tried.variation and tried.variation.path[:-1]
