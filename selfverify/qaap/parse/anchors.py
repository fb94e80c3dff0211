"""Tie the names in a query to the facts that were extracted.

An anchor that names none of the facts is an event. The sub-question "When was it?" dates it.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from selfverify.language.dates.mentions import find_dates
from selfverify.language.dates.period import Period
from selfverify.language.dates.sentence_period import stated_period
from selfverify.language.text.sentences import sentences
from selfverify.qaap.cases import Passage
from selfverify.qaap.decide.names import answers_named, is_shorter_form
from selfverify.qaap.facts import Fact, Query, fold, read_query
from selfverify.qaap.parse.question import Parsed
from selfverify.qaap.sources.index import Index
from selfverify.specs.fields import AnchorField, Field, RecordField


class AnchorEvent(NamedTuple):
    name: str
    period: Period
    quote: str  # the sentence that dates it
    passage: Passage


def with_names_as_extracted(parsed: Parsed, facts: Sequence[Fact]) -> Parsed:
    """The question's "Vesk 4.1" is the text's "4.1", and its "Voss" the text's "Lena Voss", if no other fits."""
    query = parsed.query
    written, answers = dict(query.written), {fact.answer(query.answer_key) for fact in facts}
    for (spec, field), name in parsed.named_answers.items():
        shorter = {answer for answer in answers if is_shorter_form(answer, name)}
        meant = answers_named(name, answers) or shorter
        if len(set(map(fold, meant))) == 1:
            written[spec] = written[spec] | {field: min(meant)}
    return replace(parsed, query=read_query(written, query.answer_key, parsed.specs))


def date_events(
    parsed: Parsed, facts: Sequence[Fact], search: Callable[[str], Sequence[Passage]]
) -> tuple[Query, list[AnchorEvent]]:
    """The query with its events dated, and those events."""
    query = parsed.query
    answers = {fact.answer(query.answer_key) for fact in facts}
    events = []

    def dated(written: Any, field: Field) -> Any:
        if isinstance(field, RecordField):
            return {name: dated(written[name], part) for name, part in field.fields.items()}
        if not isinstance(field, AnchorField) or answers_named(written, answers):
            return written
        if not (event := _when(written, [passage for passage in search(written) if passage.source == "document"])):
            return written
        events.append(event)
        return {"name": event.name, **event.period.spelt()}

    values = {spec.name: dated(query.written[spec.name], spec.query) for spec in parsed.specs if spec.query}
    return read_query({**query.written, **values}, query.answer_key, parsed.specs), events


def _when(event: str, passages: Sequence[Passage]) -> AnchorEvent | None:
    """From the dated sentence that best names the event. It must hold most of the event's words."""
    dated = [(text, passage) for passage in passages for text in sentences(passage.text) if find_dates(text)]
    words = {word for word in re.findall(r"\w+", event.casefold()) if word not in ("the", "a", "an", "of")}
    index = Index(text for text, _ in dated)
    holding = Counter(at for word in words for at in index.search(word))
    for at in sorted(index.search(" ".join(words)), key=lambda at: -holding[at]):
        text, passage = dated[at]
        if holding[at] > len(words) / 2:
            place = min((found for word in words if (found := text.casefold().find(word)) >= 0), default=0)
            if period := stated_period(text, place, place + 1):
                return AnchorEvent(event, period, text, passage)
    return None
