"""Reasons to doubt the code, each with the inputs whose true verdict would settle it."""

import json
import math
import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from selfverify.records.types import same
from selfverify.review.blind_spots import BlindSpot
from selfverify.review.edges import Edge
from selfverify.review.edits import Edit
from selfverify.review.pool import Pool, Probe
from selfverify.review.results import Proposal
from selfverify.validation.variations import Topic, Variation
from selfverify.validation.variations.change import field_name, value_at
from selfverify.validation.variations.named_values import read_wording, sentences

# How much a doubt of each source weighs, beside one edit of the code that no label tells apart. These weights and
# those of the topics were set by hand, and adjusted on the development rules of docs/results/questions.md.
_DISPUTED = 40.0
_RIVAL = 20.0
_FAILURE = 10.0
_LONE_CLAUSE = 1.5
_BLIND_SPOT = 1.2
_IDLE_FIELD = _UNUSED_NUMBER = 1.5
_EDIT = _PROPOSED = _EDGE = 1.0
_UNNAMED_EDGE = 1.2
_DROPPED_CHECK = _BRANCH = 0.5
_EDGE_ON_A_PATH = 0.3
_FLIPS, _STAYS = 0.7, 0.8  # times the topic's own figure

_MENTIONED = 2.0  # a factor, if the English speaks of the topic
_EXPLAINED = 0.4  # if the labels show that the topic matters
_STAYS_FALSE = 0.3  # if the input may be false for some other reason
_INHERITED = 0.8  # if a later change was made on top
_ALWAYS_NOTABLE = (Topic.NAMED, Topic.KEYS, Topic.STRUCTURE, Topic.NO_ITEMS, Topic.MIXTURE)

# For each topic: how often a change of it that alters the answer should not have, how often one that leaves the
# answer alone should have altered it, and the words by which a rule speaks of it.
_TOPICS: dict[Topic, tuple[float, float, str]] = {
    Topic.CASE: (1.0, 0.5, r"\bcase|capital|upper|lower"),
    Topic.WHITESPACE: (1.0, 0.5, r"space|indent|blank|\btabs?\b"),
    Topic.LINES: (1.0, 0.5, r"\blines?\b|paragraph"),
    Topic.PUNCTUATION: (1.0, 0.5, r"punctuat|symbol|comma|bracket|asterisk"),
    Topic.QUOTES: (0.7, 0.5, r"quot"),
    Topic.SPELLING: (1.0, 0.5, r"whole word|hyphen|apostroph|inside|part of|letters\b"),
    Topic.NUMERALS: (1.0, 0.5, r"digit|number|decimal|negative"),
    Topic.CONTENT: (0.5, 0.3, r"anywhere"),
    Topic.POSITION: (0.7, 0.5, r"\b(?:first|last|final|begins?|starts?|ends?|nothing)\b"),
    Topic.ORDER: (0.7, 0.5, r"\bin (?:\w+ )?order|sorted|sequence"),
    Topic.REPEAT: (1.0, 0.7, r"repeat|duplicat|distinct|different|unique|twice|once"),
    Topic.EMPTY: (0.5, 2.0, r"empty|blank|missing"),
    Topic.MIXTURE: (0.3, 1.0, r"\b(?:any|every|each|all)\b"),
    Topic.NO_ITEMS: (0.5, 2.0, r"empty|at least one|one or more"),
    Topic.SIZE: (0.3, 0.3, r"exactly"),
    Topic.LENGTH: (1.5, 1.5, r"characters|words|\blong|length"),
    Topic.BOUNDARY: (0.5, 0.3, r"at least|at most|within|inclu|exactly|itself"),
    Topic.CALENDAR: (0.5, 0.3, r"month|year|week"),
    Topic.CHOICE: (1.0, 0.3, r"unless|except|regardless"),
    Topic.KEYS: (0.7, 3.0, r"\bkeys?\b|\bfields?\b"),
    Topic.STRUCTURE: (0.3, 1.0, r"\b(?:string|number|integer|list|array|object|boolean)s?\b"),
    Topic.FENCE: (1.0, 0.5, r"fence|markdown|code block"),
    Topic.NAMED: (1.0, 0.5, r"(?!)"),
}


@dataclass(eq=False)
class Doubt:
    text: str
    weight: float
    settled_by: dict[Probe, float] = field(default_factory=dict)  # how surely, from 0 to 1
    sentence: str | None = None


def edit_doubts(shown_by: Mapping[Edit, Sequence[Probe]]) -> Iterator[Doubt]:
    """Edits that no labelled record tells apart. Those of one node share its weight; those that act alike are one."""
    alike = {frozenset(probes): edit for edit, probes in reversed(list(shown_by.items())) if probes}
    nodes = [edit.node for edit in alike.values()]
    for edit in reversed(alike.values()):
        weight = (_DROPPED_CHECK if edit.drops_a_check else _EDIT) / math.sqrt(nodes.count(edit.node))
        yield Doubt(
            f"{edit.description}, and no labelled record would notice", weight, dict.fromkeys(shown_by[edit], 1)
        )


def blind_spot_doubts(
    spot: BlindSpot, probes: Sequence[Probe], prose: str, surprise: Mapping[Probe, float]
) -> Iterator[Doubt]:
    """One for each field. Best shown by a change of just that sort, where other changes leave the answer alone."""
    sentence = _sentence_on(spot.topic, prose)
    by_field: dict[str, dict[Probe, float]] = {}
    for probe in probes:
        if probe.variation:
            telling = max(surprise.get(probe, 0), 0.6 if sentence else 0.2) / (1 if probe.topic is spot.topic else 2)
            by_field.setdefault(field_name(probe.variation.path), {})[probe] = telling
    named = [name for name in by_field if name.replace("_", " ") in (sentence or "").lower()] or list(by_field)
    text = f"the answer depends on {spot.name}, and no labelled record shows that it should"
    for name, found in by_field.items():
        best = max(found.values())
        weight = best * _BLIND_SPOT * (_MENTIONED if sentence and name in named else 1)
        yield Doubt(text, weight, {probe: telling / best for probe, telling in found.items()}, sentence)


def rival_doubts(probes: Sequence[Probe]) -> Iterator[Doubt]:
    """Two readings may differ in several ways, so each sort of input that shows it is worth something more."""
    text = "another reading of the rule, which also fits every labelled record, answers otherwise"
    yield Doubt(text, _RIVAL, dict.fromkeys(probes, 1))
    sorts: dict[Hashable, list[Probe]] = {}
    for probe in probes:
        sorts.setdefault((probe.topic, probe.answer is True), []).append(probe)
    yield from (Doubt(text, _RIVAL / 4 / math.sqrt(len(sorts)), dict.fromkeys(found, 1)) for found in sorts.values())


def proposal_doubts(proposed: Mapping[Probe, Proposal]) -> Iterator[Doubt]:
    """The first dispute on each path through the code weighs most, since the rest often have the same cause."""
    disputed = set()
    for probe, proposal in proposed.items():
        if proposal.expected is None or same(probe.answer, proposal.expected):
            if proposal.about:
                yield Doubt("a model that read only the rule proposed it as an edge case", _PROPOSED, {probe: 1})
            continue
        text = f"a model that read only the rule expects {json.dumps(proposal.expected, default=str)}"
        yield Doubt(text, _DISPUTED / (10 if repr(probe.run) in disputed else 1), {probe: 1})
        disputed.add(repr(probe.run))


def branch_doubts(probes: Sequence[Probe], reached: int, conditions: Sequence[str]) -> Iterator[Doubt]:
    for bit in range(2 * len(conditions)):
        if not reached >> bit & 1 and (found := [p for p in probes if p.run and p.run.branches >> bit & 1]):
            text = f"{conditions[bit // 2]} is {('false', 'true')[bit % 2]} for no labelled record"
            yield Doubt(text, _BRANCH, dict.fromkeys(found, 1))


def clause_doubts(probes: Sequence[Probe], labelled: Sequence[Probe]) -> Iterator[Doubt]:
    seen = {probe.run.failed for probe in labelled if probe.run}
    alone: dict[int, list[Probe]] = {}
    for probe in probes:
        if probe.run and probe.run.failed.bit_count() == 1 and probe.run.failed not in seen:
            alone.setdefault(probe.run.failed, []).append(probe)
    for found in alone.values():
        yield Doubt("no labelled record fails for this reason alone", _LONE_CLAUSE, dict.fromkeys(found, 1))


def edge_doubts(edges: Sequence[Edge], labelled: set[tuple[frozenset[str], object]]) -> Iterator[Doubt]:
    """Each side of each boundary that no labelled record sits on, and then the same on each path through the code."""
    found: dict[Hashable, Doubt] = {}
    for probe, _, name, landmark, _, is_date in edges:
        side = (landmark or name, probe.answer is True)
        if side not in labelled and (landmark or is_date):  # a number's unnamed boundary is usually a total's
            where = "and no labelled record sits there" if landmark else "at no distance that the rule names"
            doubt = Doubt(f"one step in {name} changes the answer, {where}", _EDGE if landmark else _UNNAMED_EDGE)
            found.setdefault(side, doubt).settled_by[probe] = 1
        doubt = Doubt(f"one step in {name} changes the answer", _EDGE_ON_A_PATH)
        found.setdefault((side, probe.run and probe.run.branches), doubt).settled_by[probe] = 1
    yield from found.values()


def failure_doubts(probes: Sequence[Probe]) -> Iterator[Doubt]:
    if failing := [probe for probe in probes if probe.run is None]:
        yield Doubt("the code gives no answer", _FAILURE, dict.fromkeys(failing, 1))


def idle_doubts(pool: Pool, prose: str) -> Iterator[Doubt]:
    """Fields that never change the answer, although the rule names them or one of their values."""
    changed: dict[str, dict[Probe, bool]] = {}  # whether the rule names the field or the new value
    words = set(re.findall(r"[^\W_]+", prose.lower()))
    for probe in pool.probes:
        if probe.variation and probe.run:
            name, value = field_name(probe.variation.path), value_at(pool.record(probe), probe.variation.path)
            is_named = re.split("[._]", name)[-1] in words or (
                probe.topic is Topic.CHOICE and str(value).lower() in words
            )
            changed.setdefault(name, {})[probe] = is_named
    for name, probes in changed.items():
        if not any(probe.flips for probe in probes):
            for passes in (True, False):
                found = {p: 1.0 for p, is_named in probes.items() if is_named and (p.answer is True) == passes}
                yield Doubt(f"no change to {name} changed the answer", _IDLE_FIELD, found)


def unused_number_doubts(probes: Sequence[Probe], edges: Sequence[Edge], prose: str) -> Iterator[Doubt]:
    """Numbers of the English at which the answer never turns, asked about just past them on each path that passes."""
    used = {word for edge in edges for word in edge.landmark}
    for number in read_wording(prose).numbers:
        if number <= 2 or used & {str(number + step) for step in (0, 1, -1)}:
            continue
        past = re.compile(rf"^{number + 1} \w+ after|^{number} \w+ (?:and|less) a \w+ after|^just \w+ {number}$")
        paths: dict[Hashable, dict[Probe, float]] = {}
        for probe in probes:
            if probe.run and probe.answer is True and probe.variation and past.search(probe.variation.kind):
                paths.setdefault(probe.run.branches, {})[probe] = 1
        sentence = next((text for text in sentences(prose) if str(number) in text), None)
        for found in paths.values():
            text = f"the rule names {number}, and the answer was never seen to turn there"
            yield Doubt(text, _UNUSED_NUMBER / math.sqrt(len(paths)), found, sentence)


def surprises(pool: Pool) -> dict[Probe, float]:
    """For each variation, the share of the changes at the same place that had the opposite effect.

    If twenty changes to a word leave the answer alone and a hyphen does not, the hyphen is worth asking about. So is
    the one change at the end of a text that the code lets through.
    """
    places: dict[Hashable, list[Probe]] = {}
    for probe in pool.probes:
        if probe.variation and probe.run:
            places.setdefault((probe.parent, probe.variation.path, probe.variation.at), []).append(probe)
    found: dict[Probe, float] = {}
    for siblings in places.values():
        share = sum(probe.flips for probe in siblings) / len(siblings)
        found |= {probe: 1 - share if probe.flips else share for probe in siblings}
    return found


def change_doubts(surprise: Mapping[Probe, float], prose: str, explained: set[Topic]) -> Iterator[Doubt]:
    """One for each kind of change and its effect. `explained` are topics that the labels show to matter."""
    doubts: dict[Hashable, Doubt] = {}
    groups: dict[Hashable, list[Doubt]] = {}
    own: dict[Probe, Doubt] = {}
    for probe, share in surprise.items():
        if not (variation := probe.variation):
            continue
        field = field_name(variation.path)
        key = (field, variation.kind, probe.flips, probe.answer is False)
        if key not in doubts:
            doubts[key] = _change_doubt(probe, variation, prose, explained)
            groups.setdefault((field, variation.topic, probe.flips), []).append(doubts[key])
        own[probe] = doubts[key]
        surely = max(share, 0.5 if variation.topic in _ALWAYS_NOTABLE else 0.05)
        stays_false = probe.answer is False and not probe.flips  # perhaps for some other reason
        own[probe].settled_by[probe] = surely * (_STAYS_FALSE if stays_false else 1)
    for probe in own:
        if (parent := probe.parent) in own and parent and _keeps_parents_change(probe):
            own[parent].settled_by.setdefault(probe, _INHERITED * own[parent].settled_by[parent])
    for group in groups.values():  # many kinds of one topic must not outweigh all else
        total = sum(max(doubt.settled_by.values()) for doubt in group)
        for doubt in group:
            best = max(doubt.settled_by.values())  # its best input settles it, so that it is not asked about twice
            doubt.weight *= best / math.sqrt(max(total, 1))
            doubt.settled_by = {probe: surely / best for probe, surely in doubt.settled_by.items()}
    yield from doubts.values()


def _change_doubt(probe: Probe, variation: Variation, prose: str, explained: set[Topic]) -> Doubt:
    if_it_flips, if_it_stays, _ = _TOPICS[variation.topic]
    sentence = _sentence_on(variation.topic, prose)
    weight = _FLIPS * if_it_flips if probe.flips else _STAYS * if_it_stays
    weight *= _MENTIONED if sentence or variation.topic is Topic.NAMED else 1
    weight *= _EXPLAINED if probe.flips and variation.topic in explained else 1
    effect = "here the answer turns on" if probe.flips else "here the code takes no notice of"
    return Doubt(f"{effect} {variation.topic.value}", weight, sentence=sentence)


def _keeps_parents_change(probe: Probe) -> bool:
    """An input that passes with two changes asks about both: were either wrong to let through, it would fail."""
    if not (probe.parent and (first := probe.parent.variation) and (second := probe.variation)):
        return False
    if (
        probe.answer is not True
        or probe.flips
        or second.topic in (Topic.SIZE, Topic.EMPTY, Topic.NO_ITEMS, Topic.CONTENT)
    ):
        return False
    return first.path[0] != second.path[0] or (second.at not in (None, first.at) and first.path == second.path)


def _sentence_on(topic: Topic, prose: str) -> str | None:
    return next((text for text in sentences(prose) if re.search(_TOPICS[topic][2], text, re.IGNORECASE)), None)
