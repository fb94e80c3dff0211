"""Join what separate sentences say about one answer: "joined in 1990" here and "left in 1995" there are one fact."""

from collections.abc import Sequence
from typing import Any

from selfverify.qaap.cases import Passage
from selfverify.qaap.choose.items import fold
from selfverify.specs import Spec
from selfverify.specs.fields import PeriodField


def merged(passages: Sequence[Passage], specs: Sequence[Spec], answer_key: str) -> list[Passage]:
    """A joined fact gets a passage of its own that holds both texts. `meta.also` names the second source."""
    fields = {name: field for spec in specs for name, field in spec.fact.items()}
    if len(fields) != 1 or not isinstance(*fields.values(), PeriodField):  # type: ignore[call-arg, arg-type]
        return list(passages)
    (name,) = fields
    stated = [(passage, fact) for passage in passages if passage.source == "document" for fact in passage.facts]
    stated = [(passage, fact) for passage, fact in stated if fact["quote"] in passage.text]
    starts = [pair for pair in stated if pair[1][name]["start"] and not pair[1][name]["end"]]
    ends = [pair for pair in stated if pair[1][name]["end"] and not pair[1][name]["start"]]
    used: list[dict[str, Any]] = []
    joined = []
    for passage, end in sorted(ends, key=lambda pair: pair[1][name]["end"]):
        begun = [
            pair
            for pair in starts
            if fold(pair[1][answer_key]) == fold(end[answer_key])
            and pair[1] not in used
            and pair[1][name]["start"][:4] <= end[name]["end"][:4]
        ]
        if begun:
            first, start = min(begun, key=lambda pair: pair[1][name]["start"])
            used += [end, *(fact for _, fact in begun)]
            fact = start | {name: {"start": start[name]["start"], "end": end[name]["end"]}}
            meta = (first.meta or {}) | {"also": (passage.meta or {}) | {"quote": end["quote"]}}
            text = first.text if first is passage else f"{first.text}\n{passage.text}"
            joined.append(first.model_copy(update={"text": text, "facts": (fact,), "meta": meta}))
    rest = [
        passage.model_copy(update={"facts": tuple(fact for fact in passage.facts if fact not in used)})
        for passage in passages
    ]
    return rest + joined
