"""An anchor that names none of the facts is an event. The sub-question "When was it?" dates it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from selfverify.language.dates import find_dates
from selfverify.language.periods import Period, stated_period
from selfverify.language.sentences import sentences
from selfverify.qaap.cases import Passage
from selfverify.qaap.choose.resolve import names_same
from selfverify.qaap.parse.question import Parsed
from selfverify.qaap.sources.index import Index
from selfverify.specs import Spec
from selfverify.specs.fields import AnchorField, Field, RecordField


def date_events(
    parsed: Parsed, specs: Sequence[Spec], extracted: Sequence[Passage], search: Callable[[str], Sequence[Passage]]
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The query with its events dated, and for each of them the quote that dates it."""
    answers = [fact[parsed.answer_key] for passage in extracted for fact in passage.facts]
    events = []

    def dated(value: Any, field: Field) -> Any:
        if isinstance(field, RecordField):
            return {name: dated(value[name], part) for name, part in field.fields.items()}
        if not isinstance(field, AnchorField) or any(names_same(answer, value, answers) for answer in answers):
            return value
        if not (found := _when(value, [passage for passage in search(value) if passage.source == "document"])):
            return value
        period, quote, passage = found
        events.append({"name": value, "quote": quote, "meta": passage.meta})
        return {"name": value, **period}

    return parsed.query | {
        spec.name: dated(parsed.query[spec.name], spec.query) for spec in specs if spec.query
    }, events


def _when(event: str, passages: Sequence[Passage]) -> tuple[Period, str, Passage] | None:
    """From the dated sentence that best names the event. It must hold most of the event's words."""
    dated = [(text, passage) for passage in passages for text in sentences(passage.text) if find_dates(text)]
    words = {word for word in re.findall(r"\w+", event.casefold()) if word not in ("the", "a", "an", "of")}
    index = Index(text for text, _ in dated)
    holding = Counter(at for word in words for at in index.search(word))
    for at in sorted(index.search(" ".join(words)), key=lambda at: -holding[at]):
        text, passage = dated[at]
        if holding[at] > len(words) / 2:
            place = min((found for word in words if (found := text.casefold().find(word)) >= 0), default=0)
            if any((period := stated_period(text, place, place + 1)).values()):
                return period, text, passage
    return None
