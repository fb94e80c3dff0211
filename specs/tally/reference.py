"""Reference semantics of `tally`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from specs.dated.reference import Record, computed, distinct_events, is_event
    from specs.text.reference import fold


def select(query: Record, facts: list[Record], answer_key: str) -> Record | None:
    told = [(fold(fact[answer_key]), fact["time"]) for fact in facts]
    answers = {answer for answer, _ in told}
    dated = [(answer, time) for answer, time in told if time["start"] or time["end"]]
    lasting = {(answer, time["start"], time["end"]) for answer, time in dated if not is_event(time)}
    never_dated = answers - {answer for answer, _ in dated}
    events = len(distinct_events(facts, answer_key)) + len(lasting) + len(never_dated)
    number = events if query["tally"]["of"] == "events" else len(answers)
    return computed({at: number for at, _ in enumerate(facts)})
