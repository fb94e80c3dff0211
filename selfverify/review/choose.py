"""Choose the few inputs that settle the most doubt, preferring those that are easy to read."""

from collections.abc import Iterable
from typing import NamedTuple

from selfverify.review.doubts import Doubt
from selfverify.review.pool import Probe

_LEFT = 0.15  # of a doubt, once a question has settled it: the real mistake may only resemble it
_WORTH_ASKING = 0.25
_PER_CHANGE = 0.9  # an input is less natural for each change made to a real record
_PER_SIZE = 0.02
_PASSES = 1.2  # an input that passes tests every condition, and one that fails tests only one


class ChosenInput(NamedTuple):
    probe: Probe
    doubt: Doubt  # the weightiest that it settles


def choose(doubts: Iterable[Doubt], limit: int, known: set[Probe]) -> list[ChosenInput]:
    """Greedy weighted cover. `known` inputs are never chosen."""
    left: dict[Doubt, float] = {}
    settles: dict[Probe, list[tuple[Doubt, float]]] = {}
    for doubt in doubts:
        left[doubt] = doubt.weight
        for probe, surely in doubt.settled_by.items():
            if probe not in known:
                settles.setdefault(probe, []).append((doubt, surely))
    appeal = {probe: _appeal(probe) for probe in settles}

    def worth(probe: Probe) -> float:
        return appeal[probe] * sum(left[doubt] * surely for doubt, surely in settles[probe])

    chosen: list[ChosenInput] = []
    while settles and len(chosen) < limit and worth(best := max(settles, key=worth)) >= _WORTH_ASKING:
        settled = settles.pop(best)
        chosen.append(ChosenInput(best, max(settled, key=lambda pair: left[pair[0]] * pair[1])[0]))
        for doubt, surely in settled:
            left[doubt] *= 1 - surely * (1 - _LEFT)
    return chosen


def _appeal(probe: Probe) -> float:
    return (_PASSES if probe.answer is True else 1) * _PER_CHANGE**probe.depth / (1 + _PER_SIZE * probe.size)
