"""Reasons to doubt the code, each with the inputs whose true verdict would settle it."""

import json
import math
import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from selfverify.validation.questions.blind_spots import BlindSpot
from selfverify.validation.questions.edges import Edge
from selfverify.validation.questions.edits import Edit
from selfverify.validation.questions.pool import Pool, Probe
from selfverify.validation.variations import Topic, Variation
from selfverify.validation.variations.change import field_name
from selfverify.validation.variations.wording import sentences

# How likely a doubt of each source is to be a real mistake, beside one untested edit of the code.
W = {
    "edit": 1.0,
    "blind": 1.5,
    "flip": 1.0,
    "stay": 0.5,
    "mention": 2.0,
    "named": 2.0,
    "branch": 1.0,
    "alone": 1.5,
    "crash": 10.0,
    "ruled": 0.4,
    "site": 0.5,
    "group": 0.5,
    "surprise": 1.0,
    "calendar": 1.0,
    "idle": 1.0,
    "floor": 0.2,
    "floor2": 0.6,
    "least": 0.05,
    "least2": 0.5,
    "false": 0.3,
    "stack": 0.8,
    "turn": 1.0,
    "odd": 2.0,
    "context": 0.5,
}
_RIVAL, _DISPUTED, _PROPOSED = 20.0, 40.0, 1.0

# For each topic: how often a change of it that alters the answer should not have, how often one that leaves the
# answer alone should have altered it, and the words by which a rule speaks of it.
_TOPICS: dict[Topic, tuple[float, float, str]] = {
    Topic.CASE: (1.0, 0.5, r"\bcase|capital|upper|lower"),
    Topic.WHITESPACE: (1.0, 0.5, r"space|indent|blank|\btabs?\b"),
    Topic.LINES: (1.0, 0.5, r"\blines?\b|paragraph"),
    Topic.PUNCTUATION: (1.0, 0.5, r"punctuat|symbol|comma|bracket|asterisk"),
    Topic.QUOTES: (0.7, 0.5, r"quot"),
    Topic.SPELLING: (1.0, 0.5, r"whole word|hyphen|apostroph|inside|part of|letters\b|character"),
    Topic.NUMERALS: (1.0, 0.5, r"digit|number|decimal|negative"),
    Topic.CONTENT: (0.5, 0.3, r"anywhere"),
    Topic.POSITION: (0.7, 0.5, r"\b(?:first|last|final|begins?|starts?|ends?|nothing)\b"),
    Topic.ORDER: (0.7, 0.5, r"\bin (?:\w+ )?order|sorted|sequence"),
    Topic.REPEAT: (1.0, 0.7, r"repeat|duplicat|distinct|different|unique|twice|once"),
    Topic.EMPTY: (0.5, 1.0, r"empty|blank|missing|at least one"),
    Topic.SIZE: (0.3, 0.3, r"exactly"),
    Topic.BOUNDARY: (0.5, 0.3, r"at least|at most|within|inclu|exactly|itself"),
    Topic.CALENDAR: (0.5, 0.3, r"month|year|week"),
    Topic.CHOICE: (1.0, 0.3, r"unless|except|regardless"),
    Topic.STRUCTURE: (0.7, 1.5, r"json|\bkeys?\b"),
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
        weight = W["edit"] / nodes.count(edit.node) ** W["site"]
        yield Doubt(
            f"{edit.description}, and no labelled record would notice", weight, dict.fromkeys(shown_by[edit], 1)
        )


def blind_spot_doubt(spot: BlindSpot, probes: Sequence[Probe], prose: str, surprise: Mapping[Probe, float]) -> Doubt:
    """Unless the rule speaks of it, it says little at a place where almost any change alters the answer."""
    sentence = _sentence_on(spot.topic, prose)
    text = f"the answer depends on {spot.name}, and no labelled record shows that it should"
    settled_by = {probe: max(surprise.get(probe, 0), W["floor2"] if sentence else W["floor"]) for probe in probes}
    return Doubt(text, W["blind"] * (W["mention"] if sentence else 1), settled_by, sentence)


def rival_doubt(probes: Sequence[Probe]) -> Doubt:
    text = "another reading of the rule, which also fits every labelled record, answers otherwise"
    return Doubt(text, _RIVAL, dict.fromkeys(probes, 1))


def proposal_doubt(probe: Probe, expected: object, *, disputed: bool) -> Doubt:
    if disputed:
        return Doubt(
            f"a model that read only the rule expects {json.dumps(expected, default=str)}", _DISPUTED, {probe: 1}
        )
    return Doubt("a model that read only the rule proposed it as an edge case", _PROPOSED, {probe: 1})


def branch_doubts(probes: Sequence[Probe], reached: int, conditions: Sequence[str]) -> Iterator[Doubt]:
    for bit in range(2 * len(conditions)):
        if not reached >> bit & 1 and (found := [p for p in probes if p.run and p.run.branches >> bit & 1]):
            text = f"{conditions[bit // 2]} is {('false', 'true')[bit % 2]} for no labelled record"
            yield Doubt(text, W["branch"], dict.fromkeys(found, 1))


def clause_doubts(probes: Sequence[Probe], labelled: Sequence[Probe]) -> Iterator[Doubt]:
    seen = {probe.run.failed for probe in labelled if probe.run}
    alone: dict[int, list[Probe]] = {}
    for probe in probes:
        if probe.run and probe.run.failed.bit_count() == 1 and probe.run.failed not in seen:
            alone.setdefault(probe.run.failed, []).append(probe)
    for found in alone.values():
        yield Doubt("no labelled record fails for this reason alone", W["alone"], dict.fromkeys(found, 1))


def edge_doubts(edges: Sequence[Edge], labelled: set[tuple[frozenset[str], object]]) -> Iterator[Doubt]:
    """Each side of each boundary that no labelled record sits on, and then the same on each path through the code."""
    found: dict[Hashable, Doubt] = {}
    for probe, _, name, landmark, _ in edges:
        side = (landmark or name, probe.answer is True)
        if side not in labelled:
            where = "no labelled record sits there" if landmark else "the rule names no such boundary"
            doubt = Doubt(f"one step in {name} changes the answer, and {where}", W["turn"] if landmark else W["odd"])
            found.setdefault(side, doubt).settled_by[probe] = 1
        doubt = Doubt(f"one step in {name} changes the answer", W["context"])
        found.setdefault((side, probe.run and probe.run.branches), doubt).settled_by[probe] = 1
    yield from found.values()


def failure_doubts(probes: Sequence[Probe]) -> Iterator[Doubt]:
    if failing := [probe for probe in probes if probe.run is None]:
        yield Doubt("the code gives no answer", W["crash"], dict.fromkeys(failing, 1))


def idle_doubts(pool: Pool) -> Iterator[Doubt]:
    """Fields that never change the answer."""
    changed: dict[str, list[Probe]] = {}
    for probe in pool.probes:
        if probe.variation and probe.run:
            changed.setdefault(field_name(probe.variation.path), []).append(probe)
    for name, probes in changed.items():
        if not any(probe.flips for probe in probes):
            settled_by = {probe: 1.0 if probe.answer else 0.5 for probe in probes}
            yield Doubt(f"no change to {name} changed the answer", W["idle"], settled_by)


def surprises(pool: Pool) -> dict[Probe, float]:
    """For each variation, the share of the changes at the same place that had the opposite effect.

    If twenty changes to a word leave the answer alone and a hyphen does not, the hyphen is worth asking about. So is
    the one change at the end of a text that the code lets through.
    """
    places: dict[Hashable, list[Probe]] = {}
    for probe in pool.probes:
        if probe.variation and probe.run:
            places.setdefault((probe.parent, probe.variation.path, probe.variation.at), []).append(probe)
    found = {}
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
        surely = max(share, W["least2"] if variation.topic in (Topic.NAMED, Topic.STRUCTURE) else W["least"])
        stays_false = probe.answer is False and not probe.flips  # perhaps for some other reason
        own[probe].settled_by[probe] = surely * (W["false"] if stays_false else 1)
    for probe in own:
        if (parent := probe.parent) in own and parent and _keeps_parents_change(probe):
            own[parent].settled_by.setdefault(probe, W["stack"] * own[parent].settled_by[parent])
    for group in groups.values():
        total = sum(max(doubt.settled_by.values()) for doubt in group)
        for doubt in group:
            doubt.weight /= math.pow(max(total, 1), W["group"])
    yield from doubts.values()


def _change_doubt(probe: Probe, variation: Variation, prose: str, explained: set[Topic]) -> Doubt:
    if_it_flips, if_it_stays, _ = _TOPICS[variation.topic]
    sentence = _sentence_on(variation.topic, prose)
    weight = W["flip"] * if_it_flips if probe.flips else W["stay"] * if_it_stays
    weight *= W["mention"] if sentence else W["named"] if variation.topic is Topic.NAMED else 1
    weight *= W["ruled"] if probe.flips and variation.topic in explained else 1
    effect = "changes the answer" if probe.flips else "makes no difference to the answer"
    return Doubt(f"here {variation.topic.value} {effect}", weight, sentence=sentence)


def _keeps_parents_change(probe: Probe) -> bool:
    """An input that passes with two changes asks about both: were either wrong to let through, it would fail."""
    if not (probe.parent and (first := probe.parent.variation) and (second := probe.variation)):
        return False
    if probe.answer is not True or probe.flips or second.topic in (Topic.SIZE, Topic.EMPTY, Topic.CONTENT):
        return False
    return first.path[0] != second.path[0] or (second.at not in (None, first.at) and first.path == second.path)


def _sentence_on(topic: Topic, prose: str) -> str | None:
    return next((text for text in sentences(prose) if re.search(_TOPICS[topic][2], text, re.IGNORECASE)), None)
