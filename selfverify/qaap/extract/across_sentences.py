"""Join what separate sentences say about one answer: "joined in 1990" here and "left in 1995" there are one fact."""

from collections import defaultdict
from collections.abc import Sequence

from selfverify.language.dates.period import Period
from selfverify.qaap.cases import Passage
from selfverify.qaap.decide.names import is_shorter_form
from selfverify.qaap.facts import Fact, fact_fields, fold, read_facts
from selfverify.qaap.parse.question import Parsed
from selfverify.specs.fields import PeriodField


def join_spells(parsed: Parsed, passages: Sequence[Passage], facts: Sequence[Fact]) -> tuple[list[Passage], list[Fact]]:
    """A joined fact gets a passage of its own that holds both texts. `meta.also` gives the second quote and source."""
    passages, facts, key = list(passages), list(facts), parsed.query.answer_key
    match list(fact_fields(parsed.specs).items()):
        case [(name, PeriodField())]:
            quoted = [fact for fact in facts if fact.span.text and fact.span.passage.source == "document"]
        case _:
            return passages, facts
    starts = [fact for fact in quoted if list(fact.periods[name].dates) == ["start"]]
    ends = [fact for fact in quoted if list(fact.periods[name].dates) == ["end"]]
    for ending in sorted(ends, key=lambda fact: fact.periods[name].last):
        same = [fact for fact in starts if fact in facts and fold(fact.answer(key)) == fold(ending.answer(key))]
        if begun := [fact for fact in same if fact.periods[name].first <= ending.periods[name].last]:
            opening = min(begun, key=lambda fact: fact.periods[name].first)
            period = Period(opening.periods[name].start, ending.periods[name].end)
            passages.append(_both_passages(opening, ending))
            facts = [fact for fact in facts if fact != ending and fact not in begun]
            joined = {**opening.written, name: period.spelt()}
            facts += read_facts([joined], parsed.specs, passages[-1], len(passages) - 1)
    return passages, facts


def _both_passages(opening: Fact, ending: Fact) -> Passage:
    first, second = opening.span.passage, ending.span.passage
    meta = (first.meta or {}) | {"also": (second.meta or {}) | {"quote": ending.quote}}
    text = first.text if first is second else f"{first.text}\n{second.text}"
    return first.model_copy(update={"text": text, "meta": meta, "entries": ()})


def without_retellings(parsed: Parsed, facts: Sequence[Fact]) -> list[Fact]:
    """An event may be told again with a shorter name, or named in passing with no date. Only its fullest fact stays."""
    key, on_date = parsed.query.answer_key, defaultdict(set)
    for fact in facts:
        on_date[tuple(fact.periods.values())].add(fact.answer(key))
    dated = {fold(fact.answer(key)) for fact in facts if any(fact.periods.values())}

    def is_retold(fact: Fact) -> bool:
        if not any(fact.periods.values()):
            return fold(fact.answer(key)) in dated
        return any(is_shorter_form(fact.answer(key), other) for other in on_date[tuple(fact.periods.values())])

    return [fact for fact in facts if not is_retold(fact)]
