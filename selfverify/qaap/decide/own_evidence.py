"""Find each fact's own evidence, and see whether it states the answer, the dates and the amounts.

A verifier's Check asks only that a year be somewhere in the passage. This is the stricter test that `verified` needs.
"""

import functools
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from selfverify.language.amounts.quantities import Quantity, states_amount
from selfverify.language.dates.mentions import find_dates
from selfverify.language.dates.period import PartialDate, Side
from selfverify.language.dates.sentence_period import stated_period
from selfverify.language.dates.story import RelativeYear
from selfverify.language.dates.stray import masked
from selfverify.language.text.phrases import LONG, SearchableText
from selfverify.language.text.statements import YEAR, PassageText, states_date
from selfverify.qaap.cases import Case
from selfverify.qaap.decide.checked import Checked
from selfverify.qaap.decide.names import meant_by
from selfverify.qaap.facts import Fact, Query, fold
from selfverify.specs import Spec

MANY_FACTS = 20  # in one passage, past which Check may be given their evidence in its place
MENTIONS = 200  # of an answer that are tried as the evidence of a fact that has no quote
_NUMBER_GOES_ON = re.compile(r"(?<=\d)\.\d")  # "2.9.1" does not name 2.9
_GAP = " … "


class _Statement(NamedTuple):
    """Words that may state a fact, and the stretch of the passage that holds them."""

    start: int
    end: int
    words: str
    is_joined: bool = False  # from lines that stand apart, such as an entry's heading and its foot


class OwnEvidence:
    """Examining a fact costs more than Check and Match together, so most are examined only once they have a score."""

    def __init__(
        self,
        query: Query,
        facts: Sequence[Fact],
        texts: Sequence[PassageText],
        specs: Sequence[Spec],
        case: Case,
    ) -> None:
        direct, self._events = case.direct_answer, case.events
        self._confirmed = meant_by(direct, (fact.answer(query.answer_key) for fact in facts)) if direct else set()
        self._facts, self._texts, self._key, self._given = facts, texts, query.answer_key, fold(query.given)
        self._computes = any(spec.answer for spec in specs)

    def located(self, *, examine_all: bool) -> list[Checked]:
        """Each fact with its position. Those whose evidence Check will need are examined too."""
        located = []
        for fact in self._facts:
            checked, text = Checked(fact, fact.answer(self._key)), self._texts[fact.span.index]
            if (
                examine_all
                or not all(fact.periods.values())
                or _lacks_a_year(fact, text)
                or len(fact.span.passage.facts) > MANY_FACTS
            ):
                located.append(self.examined(checked))
            else:
                named = text.first(checked.answer)
                located.append(Checked(fact, checked.answer, position=named[0] if named else None))
        return located

    def examined(self, checked: Checked) -> Checked:
        """With its evidence, and a doubt if that does not state all of it."""
        if checked.evidence or checked.doubt:
            return checked
        # Where the result is a count, or a date of the question's own subject, the fact's answer is only a label.
        is_label = self._computes and (bool(_amounts(checked.fact)) or fold(checked.answer) == self._given)
        text = self._texts[checked.fact.span.index]
        examined = _examined(checked, text, is_label, is_event=self._events)
        for name, period in (
            checked.fact.periods.items() if examined.doubt and not (self._computes or self._events) else ()
        ):
            if period.start and period.end and (reason := self._why_it_ends(name, period.end, checked.answer)):
                begun = _examined(checked.with_value(name, period.with_date("end", None)), text, is_label)
                if not begun.doubt and all(int(year) <= period.start.year for year in YEAR.findall(begun.evidence)):
                    return begun.with_value(name, period.with_date("end", period.end.implied(reason)))
        return examined

    def _why_it_ends(self, name: str, end: PartialDate, answer: str) -> str | None:
        """An end from another sentence only narrows a fact. It counts as implied if something else speaks for it."""
        if successor := self._starting_at(name, end, answer):
            return f"{successor} follows, in {end.year}"
        return (
            "another sentence gives it, and the model's direct answer agrees"
            if fold(answer) in self._confirmed
            else None
        )

    def _starting_at(self, name: str, end: PartialDate, answer: str) -> str | None:
        """Another answer whose own evidence has it start in that year."""
        for fact in self._by_start.get((name, end.year), [])[:MANY_FACTS]:
            other = Checked(fact.with_value(name, fact.periods[name].with_date("end", None)), fact.answer(self._key))
            if fold(other.answer) != fold(answer) and not _examined(other, self._texts[fact.span.index], False).doubt:
                return other.answer
        return None

    @functools.cached_property
    def _by_start(self) -> dict[tuple[str, int], list[Fact]]:
        facts: dict[tuple[str, int], list[Fact]] = {}
        for fact in (fact for fact in self._facts if fact.span.passage.source == "document"):
            for name, period in fact.periods.items():
                if period.start:
                    facts.setdefault((name, period.start.year), []).append(fact)
        return facts


def _lacks_a_year(fact: Fact, text: PassageText) -> bool:
    for period in fact.periods.values():
        for known in (period.start, period.end):
            if known and not text.has_number(known.year):
                return True
    return False


def _examined(checked: Checked, text: PassageText, is_label: bool, *, is_event: bool = False) -> Checked:
    fact = checked.fact
    dates = {(name, side): known for name, period in fact.periods.items() for side, known in period.dates.items()}
    dates = {key: known for key, known in dates.items() if not known.implied_by}
    amounts = _amounts(fact)
    years = [str(known.year) for known in dates.values()]
    missing = dict(dates)
    tried: list[tuple[int, int, _Statement]] = []
    for statement in _statements(checked, text, years, is_label, is_event):
        words, before = statement.words, len(missing) + len(amounts)
        lines = words.split(_GAP) if statement.is_joined else [words]  # the 5 of "Vesk 3.5" is no day of its foot
        missing = {key: known for key, known in missing.items() if not any(states_date(line, known) for line in lines)}
        amounts = {name: amount for name, amount in amounts.items() if not _states_amount(words, amount)}
        tried.append((len(missing) + len(amounts) - before, len(tried), statement))
        if not missing and not amounts:
            break
    unwritten = [key for key, known in dates.items() if key not in missing and not text.has_number(known.year)]
    if not tried:
        return _without_evidence(checked, text)
    *_, best = min(tried)  # the first of those that state most
    shown = " ".join(best.words.split()) if best.is_joined or (is_event and not fact.quote) else None
    checked = checked._replace(
        evidence=best.words, position=best.start, until=best.end, shown=shown, unwritten=tuple(unwritten)
    )
    if not best.is_joined and (missing or (fact.periods and not dates)):
        checked = _with_relative_years(checked, text, list(missing))
    if (fact.quote or "").strip() and not fact.span.text:
        return checked.doubted("its quote is not in the passage")
    for (_, side), known in missing.items():
        return checked.doubted(f"its {side} ({known}) is not in its own evidence")
    for name, amount in amounts.items():
        return checked.doubted(f"its {name} ({amount}) is not in its own evidence")
    return checked


def _states_amount(words: str, amount: str | float) -> bool:
    """The 3 of "3 March" counts nothing."""
    return states_amount(words if isinstance(amount, str) else masked(words, find_dates(words)), amount)


def _statements(
    checked: Checked, text: PassageText, years: list[str], is_label: bool, is_event: bool
) -> Iterator[_Statement]:
    """Each sentence that names the answer: alone, and with each line that dates its entry or an event's document."""
    passage = checked.fact.span.passage
    for start, end in _naming(checked, text, years, is_label):
        own = text.text[start:end]
        yield _Statement(start, end, own)
        line = own.strip().partition("\n")[0]
        for low, high in text.rest_of_entry(start):
            joined = [line, text.text[low:high]] if low > start else [text.text[low:high], line]
            yield _Statement(min(start, low), max(end, high), _GAP.join(joined), is_joined=True)
        if is_event and passage.dated and not passage.entries:
            dating = (passage.meta or {}).get("date_line") or passage.dated
            yield _Statement(start, end, f"{dating}{_GAP}{own}", is_joined=True)


def _naming(checked: Checked, text: PassageText, years: list[str], is_label: bool) -> Iterator[tuple[int, int]]:
    """The places that may state a fact: those in its quote that name its answer, or with no quote any that do."""
    span = checked.fact.span
    if not span.text:
        near = [] if span.passage.entries else years
        for phrase in [checked.answer, *years] if is_label else [checked.answer]:
            whole = (at for at in text.find(phrase, near=near) if not _NUMBER_GOES_ON.match(text.text, at[1]))
            mentions: Iterable[tuple[int, int]] = itertools.islice(whole, MENTIONS)
            if span.passage.entries:  # what has an entry of its own is not dated by another that mentions it
                mentions = list(mentions)
                mentions = [at for at in mentions if text.is_in_heading(at[0])] or mentions
            yield from itertools.starmap(text.statement, mentions)
        if len(text.text) > LONG and (far_from_years := text.first(checked.answer)):
            yield text.statement(*far_from_years)
        return
    quotes = [(span.start, span.end)]
    match span.passage.meta:
        case {"also": {"quote": str(second)}} if found := text.first(second):
            quotes.append(found)
    for low, high in quotes:
        named = [(low + start, low + end) for start, end in SearchableText(text.text[low:high]).find(checked.answer)]
        if not YEAR.search(text.text, low, high):  # it may be only the part of a sentence that names the answer
            low, high = text.sentence(low, high)
        for start, end in [(low, high)] if is_label else itertools.starmap(text.statement, named):
            yield max(low, start), min(high, end)


def _without_evidence(checked: Checked, text: PassageText) -> Checked:
    if named := text.first(checked.answer):
        return checked._replace(position=named[0], doubt="its quote does not hold the answer")
    return checked._replace(doubt="its answer is not in the passage")


def _amounts(fact: Fact) -> dict[str, str | float]:
    """As the fact spells them."""
    amounts: dict[str, str | float] = {}
    for name, value in fact.values.items():
        if isinstance(value, Quantity):
            written = fact.written[name]
            amounts[name] = f"{written['value']} {written.get('unit') or ''}" if isinstance(written, dict) else written
        elif type(value) in (int, float):
            amounts[name] = abs(value)  # a loss of 6 may be written as -6
    return amounts


def _with_relative_years(checked: Checked, text: PassageText, missing: list[tuple[str, Side]]) -> Checked:
    """ "Two years later" gives an undated fact its date, or accounts for one that the extractor worked out."""
    start = checked.position or 0
    for phrase in text.relative_years(start, start + len(checked.evidence))[:1]:
        year = PartialDate.read(phrase.year)
        for name, period in checked.fact.periods.items():
            worked_out = [side for side, known in period.dates.items() if (name, side) in missing and known == year]
            for side in worked_out[:1] if period else _side_dated_by(checked, phrase):
                implied = period.with_date(side, year and year.implied(phrase.reason))
                checked = checked.with_value(name, implied)._replace(unwritten=(*checked.unwritten, (name, side)))
                checked = checked.doubted(f"its {side} ({year}) is only implied")
    return checked


def _side_dated_by(checked: Checked, phrase: RelativeYear) -> list[Side]:
    """Found by reading the sentence with the year in the phrase's place."""
    start, words = checked.position or 0, checked.evidence
    words = f"{words[: phrase.at - start]}in {phrase.year}{words[phrase.until - start :]}"
    period = stated_period(words, *SearchableText(words).first(checked.answer) or (0, 0))
    return [side for side, known in period.dates.items() if known.year == phrase.year][:1]
