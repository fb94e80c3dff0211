"""Choose the few inputs that settle the most doubt, preferring those that are easy to read."""

from collections.abc import Iterable
from typing import NamedTuple

from selfverify.validation.questions.doubts import Doubt
from selfverify.validation.questions.pool import Probe

C = {"left": 0.25, "step": 0.9, "size": 0.02, "worth": 0.25, "true": 1.0, "power": 1.0}


class Choice(NamedTuple):
    probe: Probe
    doubt: Doubt  # the weightiest that it settles


def choose(doubts: Iterable[Doubt], limit: int, known: set[Probe]) -> list[Choice]:
    """Greedy weighted cover. A doubt is never settled outright: the real mistake may only resemble it."""
    left: dict[Doubt, float] = {}
    settles: dict[Probe, list[tuple[Doubt, float]]] = {}
    for doubt in doubts:
        left[doubt] = doubt.weight
        for probe, surely in doubt.settled_by.items():
            if probe not in known:
                settles.setdefault(probe, []).append((doubt, surely))
    ease = {probe: _ease(probe) for probe in settles}

    def worth(probe: Probe) -> float:
        return ease[probe] * sum((left[doubt] * surely) ** C["power"] for doubt, surely in settles[probe]) ** (
            1 / C["power"]
        )

    chosen: list[Choice] = []
    while settles and len(chosen) < limit and worth(best := max(settles, key=worth)) >= C["worth"]:
        settled = settles.pop(best)
        chosen.append(Choice(best, max(settled, key=lambda pair: left[pair[0]] * pair[1])[0]))
        for doubt, surely in settled:
            left[doubt] *= 1 - surely * (1 - C["left"])
    return chosen


def _ease(probe: Probe) -> float:
    return float(C["step"] ** probe.depth / (1 + C["size"] * probe.size)) * (C["true"] if probe.answer is True else 1)
