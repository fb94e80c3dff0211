"""Reasons to doubt the code, and the few inputs whose true verdicts would settle the most of them."""

import json
import math
import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from selfverify.language.text.sentences import sentences, unwrapped
from selfverify.records.types import same
from selfverify.review.blind_spots import BlindSpot
from selfverify.review.boundaries import Edge
from selfverify.review.question import Proposal
from selfverify.review.search import Search, Tried
from selfverify.validation.edits.edit import Edit
from selfverify.validation.variations.change import Topic, field_name
from selfverify.validation.variations.named_values import named_values

# How much a doubt of each source weighs, beside one edit of the code that no label tells apart. These weights
# were set by hand, and adjusted on the development rules of docs/results/questions.md.
_DISPUTED = 40.0
_RIVAL = 20.0
_FAILURE = 10.0
_BLIND_SPOT = 1.2
_UNUSED_NUMBER = 1.5
_EDIT = _PROPOSED = _EDGE = 1.0
_UNNAMED_EDGE = 1.2
_DROPPED_CHECK = 0.5
_EDGE_ON_A_PATH = 0.3

_MENTIONED = 2.0  # a factor, if the English speaks of the topic
_LEFT = 0.15  # of a doubt, once a question has settled it: the real mistake may only resemble it
_WORTH_ASKING = 0.25
_PER_CHANGE = 0.9  # an input is less natural for each change made to a real record
_PER_SIZE = 0.02
_PASSES = 1.2  # an input that passes tests every condition, and one that fails tests only one

# The words by which a rule speaks of a blind spot's topic.
_SPOKEN_OF = {
    Topic.CASE: r"\bcase|capital|upper|lower",
    Topic.WHITESPACE: r"space|indent|blank|\btabs?\b",
    Topic.LINES: r"\blines?\b|paragraph",
    Topic.PUNCTUATION: r"punctuat|symbol|comma|bracket|asterisk",
    Topic.QUOTES: r"quot",
    Topic.SPELLING: r"whole word|hyphen|apostroph|inside|part of|letters\b",
    Topic.NUMERALS: r"digit|number|decimal|negative",
    Topic.ORDER: r"\bin (?:\w+ )?order|sorted|sequence",
    Topic.REPEAT: r"repeat|duplicat|distinct|different|unique|twice|once",
    Topic.FENCE: r"fence|markdown|code block",
}


@dataclass(eq=False)
class Doubt:
    text: str
    weight: float
    settled_by: dict[Tried, float] = field(default_factory=dict)  # how surely, from 0 to 1
    sentence: str | None = None


class ChosenInput(NamedTuple):
    tried: Tried
    doubt: Doubt  # the weightiest that it settles


def choose(doubts: Iterable[Doubt], limit: int, known: set[Tried]) -> list[ChosenInput]:
    """Greedy weighted cover. `known` inputs are never chosen."""
    left: dict[Doubt, float] = {}
    settles: dict[Tried, list[tuple[Doubt, float]]] = {}
    for doubt in doubts:
        left[doubt] = doubt.weight
        for tried, surely in doubt.settled_by.items():
            if tried not in known:
                settles.setdefault(tried, []).append((doubt, surely))
    appeal = {tried: _appeal(tried) for tried in settles}

    def worth(tried: Tried) -> float:
        return appeal[tried] * sum(left[doubt] * surely for doubt, surely in settles[tried])

    chosen: list[ChosenInput] = []
    while settles and len(chosen) < limit and worth(best := max(settles, key=worth)) >= _WORTH_ASKING:
        settled = settles.pop(best)
        chosen.append(ChosenInput(best, max(settled, key=lambda pair: left[pair[0]] * pair[1])[0]))
        for doubt, surely in settled:
            left[doubt] *= 1 - surely * (1 - _LEFT)
    return chosen


def _appeal(tried: Tried) -> float:
    return (_PASSES if tried.answer is True else 1) * _PER_CHANGE**tried.depth / (1 + _PER_SIZE * tried.size)


def edit_doubts(shown_by: Mapping[Edit, Sequence[Tried]]) -> Iterator[Doubt]:
    """Edits that no labelled record tells apart. Those of one node share its weight; those that act alike are one."""
    alike = {frozenset(inputs): edit for edit, inputs in reversed(list(shown_by.items())) if inputs}
    nodes = [edit.node for edit in alike.values()]
    for edit in reversed(alike.values()):
        weight = (_DROPPED_CHECK if edit.drops_a_check else _EDIT) / math.sqrt(nodes.count(edit.node))
        yield Doubt(
            f"{edit.description}, and no labelled record would notice", weight, dict.fromkeys(shown_by[edit], 1)
        )


def blind_spot_doubts(
    spot: BlindSpot, inputs: Sequence[Tried], prose: str, surprise: Mapping[Tried, float]
) -> Iterator[Doubt]:
    """One for each field. Best shown by a change of just that sort, where other changes leave the answer alone."""
    sentence = _sentence_on(spot.topic, prose)
    by_field: dict[str, dict[Tried, float]] = {}
    for tried in inputs:
        if tried.variation:
            telling = max(surprise.get(tried, 0), 0.6 if sentence else 0.2) / (1 if tried.topic is spot.topic else 2)
            by_field.setdefault(field_name(tried.variation.path), {})[tried] = telling
    named = [name for name in by_field if name.replace("_", " ") in (sentence or "").lower()] or list(by_field)
    text = f"the answer depends on {spot.name}, and no labelled record shows that it should"
    for name, found in by_field.items():
        best = max(found.values())
        weight = best * _BLIND_SPOT * (_MENTIONED if sentence and name in named else 1)
        yield Doubt(text, weight, {tried: telling / best for tried, telling in found.items()}, sentence)


def rival_doubts(inputs: Sequence[Tried]) -> Iterator[Doubt]:
    """Two readings may differ in several ways, so each sort of input that shows it is worth something more."""
    text = "another reading of the rule, which also fits every labelled record, answers otherwise"
    yield Doubt(text, _RIVAL, dict.fromkeys(inputs, 1))
    sorts: dict[Hashable, list[Tried]] = {}
    for tried in inputs:
        sorts.setdefault((tried.topic, tried.answer is True), []).append(tried)
    yield from (Doubt(text, _RIVAL / 4 / math.sqrt(len(sorts)), dict.fromkeys(found, 1)) for found in sorts.values())


def proposal_doubts(proposed: Mapping[Tried, Proposal]) -> Iterator[Doubt]:
    """The first dispute on each path through the code weighs most, since the rest often have the same cause."""
    disputed = set()
    for tried, proposal in proposed.items():
        if proposal.expected is None or same(tried.answer, proposal.expected):
            if proposal.about:
                yield Doubt("a model that read only the rule proposed it as an edge case", _PROPOSED, {tried: 1})
            continue
        text = f"a model that read only the rule expects {json.dumps(proposal.expected, default=str)}"
        yield Doubt(text, _DISPUTED / (10 if repr(tried.run) in disputed else 1), {tried: 1})
        disputed.add(repr(tried.run))


def edge_doubts(edges: Sequence[Edge], labelled: set[tuple[frozenset[str], object]]) -> Iterator[Doubt]:
    """Each side of each boundary that no labelled record sits on, and then the same on each path through the code."""
    found: dict[Hashable, Doubt] = {}
    for tried, _, name, landmark, _, is_date in edges:
        side = (landmark or name, tried.answer is True)
        if side not in labelled and (landmark or is_date):  # a number's unnamed boundary is usually a total's
            where = "and no labelled record sits there" if landmark else "at no distance that the rule names"
            doubt = Doubt(f"one step in {name} changes the answer, {where}", _EDGE if landmark else _UNNAMED_EDGE)
            found.setdefault(side, doubt).settled_by[tried] = 1
        doubt = Doubt(f"one step in {name} changes the answer", _EDGE_ON_A_PATH)
        found.setdefault((side, tried.run and tried.run.branches), doubt).settled_by[tried] = 1
    yield from found.values()


def failure_doubts(inputs: Sequence[Tried]) -> Iterator[Doubt]:
    if failing := [tried for tried in inputs if tried.run is None]:
        yield Doubt("the code gives no answer", _FAILURE, dict.fromkeys(failing, 1))


def shape_doubts(inputs: Sequence[Tried]) -> Iterator[Doubt]:
    """A check that the code leaves out has no edit to show it. The usual ones are of JSON's keys and empty lists."""
    for topic in (Topic.KEYS, Topic.NO_ITEMS):
        passing = [tried for tried in inputs if tried.topic is topic and tried.answer is True and not tried.flips]
        yield Doubt(f"the code takes no notice of {topic.value}", _EDIT, dict.fromkeys(passing, 1))


def unused_number_doubts(inputs: Sequence[Tried], edges: Sequence[Edge], prose: str) -> Iterator[Doubt]:
    """Numbers of the English at which the answer never turns, asked about just past them on each path that passes."""
    used = {word for edge in edges for word in edge.landmark}
    for number in named_values(prose).numbers:
        if number <= 2 or used & {str(number + step) for step in (0, 1, -1)}:
            continue
        past = re.compile(rf"^{number + 1} \w+ after|^{number} \w+ (?:and|less) a \w+ after|^just \w+ {number}$")
        paths: dict[Hashable, dict[Tried, float]] = {}
        for tried in inputs:
            if tried.run and tried.answer is True and tried.variation and past.search(tried.variation.kind):
                paths.setdefault(tried.run.branches, {})[tried] = 1
        sentence = next((text for text in sentences(unwrapped(prose)) if str(number) in text), None)
        for found in paths.values():
            text = f"the rule names {number}, and the answer was never seen to turn there"
            yield Doubt(text, _UNUSED_NUMBER / math.sqrt(len(paths)), found, sentence)


def surprises(search: Search) -> dict[Tried, float]:
    """For each variation, the share of the changes at the same place that had the opposite effect.

    If twenty changes to a word leave the answer alone and a hyphen does not, the hyphen is worth asking about. So is
    the one change at the end of a text that the code lets through.
    """
    places: dict[Hashable, list[Tried]] = {}
    for tried in search.inputs:
        if tried.variation and tried.run:
            places.setdefault((tried.parent, tried.variation.path, tried.variation.at), []).append(tried)
    found: dict[Tried, float] = {}
    for siblings in places.values():
        share = sum(tried.flips for tried in siblings) / len(siblings)
        found |= {tried: 1 - share if tried.flips else share for tried in siblings}
    return found


def _sentence_on(topic: Topic, prose: str) -> str | None:
    return next(
        (text for text in sentences(unwrapped(prose)) if re.search(_SPOKEN_OF[topic], text, re.IGNORECASE)), None
    )
