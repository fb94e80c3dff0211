"""A dated document says how things stand from its date on, until a later version says otherwise."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import timedelta

from selfverify.errors import BadCase
from selfverify.language.dates.period import PartialDate, Period
from selfverify.language.dates.story import is_present
from selfverify.language.text.statements import YEAR
from selfverify.qaap.cases import DATE_KEYS
from selfverify.qaap.decide.checked import Checked
from selfverify.qaap.facts import Fact, Query
from selfverify.specs import Spec
from selfverify.specs.fields import EffectiveField, PeriodField

BY_DOCUMENT = "the date of its document"


def without_copied_dates(facts: Sequence[Fact], specs: Sequence[Spec]) -> list[Fact]:
    """An extractor may give a fact its document's date as a start. It is taken out, to come back as implied."""
    if any(spec.answer for spec in specs):
        return list(facts)

    def own(fact: Fact) -> Fact:
        for name, period in fact.periods.items() if fact.quote and fact.span.passage.date else ():
            is_copied = period.start and period.start == fact.span.passage.dated and not period.end
            if is_copied and not YEAR.search(fact.quote or ""):
                fact = fact.with_value(name, Period())
        return fact

    return list(map(own, facts))


def date_by_documents(query: Query, facts: Sequence[Checked], specs: Sequence[Spec]) -> list[Checked]:
    """An effective period always starts at its document's date. Another does if it is undated, and in the present."""
    facts = list(facts)
    asks_for_date = any(spec.answer and not list(query.asked(spec.name, Period)) for spec in specs)
    for name, field in (pair for spec in specs for pair in spec.fact.items()):
        if isinstance(field, EffectiveField):
            facts = [_from_document(checked, name, strict=True) for checked in facts]
        elif isinstance(field, PeriodField) and not asks_for_date:  # a document's date does not say when things began
            facts = [
                _from_document(c, name) if not c.fact.values[name] and is_present(c.evidence) else c for c in facts
            ]
    return facts


def _from_document(checked: Checked, name: str, *, strict: bool = False) -> Checked:
    span, period = checked.fact.span, checked.fact.values[name]
    if period.start or not span.passage.date:
        return checked
    try:
        start = PartialDate.read(span.passage.date)
    except ValueError as error:
        if not strict:
            return checked
        key = next(key for key in DATE_KEYS if (span.passage.meta or {}).get(key))
        raise BadCase(f"passages[{span.index}].meta.{key}: {error}") from None
    dated = Period(start and start.implied(BY_DOCUMENT), period.end)
    if not dated.is_ordered:  # a document may also tell of what ended before it
        return checked
    return checked.with_value(name, dated)._replace(unwritten=(*checked.unwritten, (name, "start")))


def with_superseded(query: Query, kept: Sequence[Checked], specs: Sequence[Spec]) -> list[Checked]:
    """What a document's date began ends at the next document's. An order or a count keeps to the facts' own dates."""
    dates = {checked.fact.span.passage.dated for checked in kept if checked.position is not None}
    versions = sorted(filter(None, dates), key=lambda version: (version.first, version.last))
    asks_for_period = any(any(query.asked(spec.name, Period)) for spec in specs)
    if not versions or not asks_for_period or any(spec.kind == "select" for spec in specs):
        return list(kept)

    def bounded(checked: Checked) -> Checked:
        for name, period in checked.fact.periods.items():
            if period.start and period.start.implied_by == BY_DOCUMENT and not period.end:
                at = bisect_right(versions, period.first, key=lambda version: version.first)
                for later in versions[at : at + 1]:
                    day = later.first - timedelta(days=1)
                    end = PartialDate(day, day, "day", f"a later document, of {later}, supersedes it")
                    checked = checked._replace(bounded=checked.fact.with_value(name, Period(period.start, end)))
        return checked

    return list(map(bounded, kept))
