"""Score kept facts with each `match` spec, and put them in order."""

import json
from bisect import bisect_left
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from selfverify.qaap.choose.items import Item, fold
from selfverify.qaap.choose.resolve import asked_values
from selfverify.runtime.verifier import Verifier
from selfverify.specs.fields import PeriodField
from selfverify.specs.periods import narrow, period


def ranked(kept: list[Item], query: dict[str, Any], verifiers: Sequence[Verifier]) -> list[Item]:
    """Best first, in an order that does not depend on the order of the facts."""
    for item in kept:
        item.score = item.rank = 1.0
    for verifier in (verifier for verifier in verifiers if verifier.spec.kind == "match"):

        def scores(facts: dict[int, dict[str, Any]], verifier: Verifier = verifier) -> dict[int, float]:
            return dict(zip(facts, verifier.map("match", [(query, fact) for fact in facts.values()]), strict=True))

        stated = scores({at: item.fact for at, item in enumerate(kept)})
        claimed = scores({at: item.claimed for at, item in enumerate(kept) if item.claimed})
        settled = scores(_handed_over(kept, query, verifier))
        for at, item in enumerate(kept):
            item.score *= stated[at] if claimed.get(at, 1) else 0  # blanking a date must not stretch a fact
            item.rank *= settled.get(at, stated[at]) if item.score else 0

    def order(item: Item) -> tuple[Any, ...]:
        best = (-float(f"{value:.9e}") for value in (item.rank, item.score))
        written = json.dumps([item.raw, item.passage.id, item.passage.meta], sort_keys=True, default=str)
        return *best, item.note is not None, fold(item.answer), item.answer, item.passage.source, written

    return sorted(kept, key=order)


def _handed_over(kept: list[Item], query: dict[str, Any], verifier: Verifier) -> dict[int, dict[str, Any]]:
    """Where one fact ends in the year or month in which another begins, a question from then on is about the successor.

    Gives the earlier facts, cut short at the hand-over, by their index.
    """
    asked = [value["start"] for value in asked_values(query, verifier.spec, PeriodField) if "name" not in value]
    cut = {}
    for name, field in verifier.spec.fact.items():
        if not (isinstance(field, PeriodField) and asked and asked[0]):
            continue
        starts = sorted((item.fact[name]["start"], fold(item.answer)) for item in kept if item.fact[name]["start"])
        for at, item in enumerate(kept):
            own = item.fact[name]
            if not own["end"] or not own["end_earliest"] <= asked[0] <= own["end"]:
                continue
            for day, answer in starts[bisect_left(starts, (own["end_earliest"],)) :]:
                if day > asked[0]:
                    break
                if answer != fold(item.answer) and day.toordinal() > (own["start"].toordinal() if own["start"] else 1):
                    cut[at] = item.fact | {
                        name: period(narrow(own["start"], own["start_precision"]), str(day - timedelta(days=1)))
                    }
                    break
    return cut
