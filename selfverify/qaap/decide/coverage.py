"""An answer that depends on all the facts is verified only if all were read, and each can be placed."""

import itertools
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

from selfverify.language.dates.mentions import find_dates
from selfverify.language.dates.period import Period
from selfverify.language.text.asking import Wanted, tells_of_a_start
from selfverify.language.text.entries import speaks_for_entry
from selfverify.qaap.cases import Case, Coverage
from selfverify.qaap.decide.checked import Checked, distinct_answers
from selfverify.qaap.decide.choice import Choice
from selfverify.qaap.decide.names import is_shorter_form
from selfverify.qaap.facts import fold
from selfverify.specs import Spec
from selfverify.specs.fields import EffectiveField, PeriodField

NEARLY_EVERY = 0.75


def needs_every_fact(specs: Sequence[Spec], wanted: Wanted) -> bool:
    """As a list, a count or an order does. One fact may settle a lookup, a date or a length of time."""

    def reads_off_dates(spec: Spec) -> bool:
        return bool(spec.answer) and all(isinstance(field, PeriodField) for field in spec.fact.values())

    chooses = any(spec.kind == "select" and not reads_off_dates(spec) for spec in specs)
    return chooses or wanted in ("all", "how many", "how often")


def with_coverage(choice: Choice, case: Case, asked: Period, *, every_fact: bool) -> Choice:
    """The status is `partial` if what was not read could change the answer."""
    coverage = case.coverage or Coverage(read=0, total=0)
    later = (f"a later document was not read: {each.source} ({each.date})" for each in case.unread_versions)
    gap = next(later, coverage.gap)
    if gap and (every_fact or not choice.answers or _could_be_bettered(choice, case, asked)):
        return choice._replace(status="partial", reason=gap)
    if coverage.is_searched and every_fact and choice.answers:
        return choice._replace(status="partial", reason="a search gave the passages, and there may be others")
    return choice


def _could_be_bettered(choice: Choice, case: Case, asked: Period) -> bool:
    """A fact that states both its ends holds whatever else is written. The nearest, or one still open, may not."""
    if not choice.evidence:
        return False
    best = choice.evidence[0]
    if asked:
        return case.events or not best.is_closed or not (asked.start and asked.end)
    return best.score < 1 or any(period.start and not period.end for period in best.fact.periods.values())


def doubt_about_the_rest(
    choice: Choice, facts: Sequence[Checked], asked: Period, case: Case, specs: Sequence[Spec]
) -> str | None:
    """For an answer that needs every fact: why one that it did not use might belong in it, or one that it did not."""
    sound = {fold(checked.answer) for checked in facts if not checked.failed and not checked.doubt}
    for checked in facts:
        is_unplaced = checked.fact.periods and (checked.doubt or not any(checked.fact.periods.values()))
        is_read = checked.fact.span.passage.source == "document" and checked.failed != "is_the_anchor"
        if is_unplaced and is_read and checked.answer and (case.events or fold(checked.answer) not in sound):
            return f"{checked.answer} cannot be placed: {checked.doubt or 'the text gives it no date'}"
    if doubt := _two_names(choice, [c for c in facts if not c.failed and _meets(_period(c), asked)], case):
        return doubt
    if not case.events:
        is_in_force = any(isinstance(field, EffectiveField) for spec in specs for field in spec.fact.values())
        return None if is_in_force else _doubt_about_lasting(choice, asked)
    for checked in choice.evidence if case.today and not asked.end else ():
        if str(_period(checked).first) > (case.today or ""):
            return f"{checked.answer} is dated {_period(checked).start}, which is still to come"
    meeting = [checked for checked in facts if not checked.failed and _meets(_period(checked), asked)]
    return _doubt_about_events(choice, meeting, asked) or _entry_passed_over(case, facts, asked)


def _two_names(choice: Choice, meeting: Sequence[Checked], case: Case) -> str | None:
    """ "Rell" and "Ana Rell" may be one person. That matters where names are counted or put in order."""
    names = distinct_answers(meeting)
    counts_names = choice.answers[0] == len(names)
    orders_names = not case.events and choice.basis == "selection" and choice.answers[0] in names
    if not counts_names and not orders_names:
        return None
    by_word = defaultdict(list)
    for name in names:
        for word in fold(name).split():
            by_word[word].append(name)
    for name in names:
        for other in min((by_word[word] for word in fold(name).split()), key=len, default=[]):
            if is_shorter_form(name, other):
                return f"{name} and {other} may be two names for one thing"
    return None


def _entry_passed_over(case: Case, facts: Sequence[Checked], asked: Period) -> str | None:
    """Where nearly every entry of a log gave a fact, the model may have skipped one that gave none."""
    fruitful = {(c.fact.span.index, bisect_right(c.fact.span.passage.entries, c.position or 0)) for c in facts}
    entries, fruitless = 0, []
    for index, passage in enumerate(case.passages or ()):
        has_facts = bool(passage.facts)
        for number, bounds in enumerate(itertools.pairwise([*passage.entries, len(passage.text)]), 1):
            entries += has_facts
            if has_facts and (index, number) not in fruitful:
                fruitless.append(passage.text[slice(*bounds)].splitlines())
    for lines in fruitless if len(fruitless) <= entries * (1 - NEARLY_EVERY) else ():
        dates = [Period.of(day.start, day.end) for line in filter(speaks_for_entry, lines) for day in find_dates(line)]
        if any(_meets(known, asked) for known in dates):
            return f'no fact was extracted from the entry "{lines[0]}"'
    return None


def _doubt_about_events(choice: Choice, meeting: Sequence[Checked], asked: Period) -> str | None:
    for checked in meeting:
        if _period(checked).first < asked.first or _period(checked).last > asked.last:
            return f"{checked.answer} is not dated closely enough to fall within the period"
    used, is_counted = {id(checked.fact) for checked in choice.evidence}, isinstance(choice.answers[0], int)
    by_start = sorted(meeting, key=lambda checked: (_period(checked).first, -_period(checked).last.toordinal()))
    longest = None  # of those so far, the one that reaches furthest
    for checked in by_start:
        is_relevant = longest and used & {id(longest.fact), id(checked.fact)}
        if longest and is_relevant and (doubt := _doubt_about_pair(longest, checked, is_counted=is_counted)):
            return doubt
        if not longest or _period(checked).last > _period(longest).last:
            longest = checked
    return None


def _doubt_about_pair(one: Checked, other: Checked, *, is_counted: bool) -> str | None:
    if fold(one.answer) == fold(other.answer) or not _meets(_period(one), _period(other)):
        return None
    if is_counted and one.evidence == other.evidence:
        return f"{one.answer} and {other.answer} may be one event, since one sentence tells of both"
    if is_counted:
        files = {(checked.fact.span.passage.meta or {}).get("file") for checked in (one, other)}
        return f"{one.answer} and {other.answer} may be one event, told in two documents" if len(files) > 1 else None
    return f"the dates do not put {one.answer} and {other.answer} in order" if _period(one) != _period(other) else None


def _doubt_about_lasting(choice: Choice, asked: Period) -> str | None:
    """An event that was taken for the start of something would last for ever."""
    for checked in choice.evidence if asked.start else ():
        own = _period(checked)
        is_open = own.start and not own.start.implied_by and not own.end and len(checked.fact.values) == 1
        if is_open and own.start and own.start.last < asked.first and not tells_of_a_start(checked.evidence):
            return f"{checked.answer} is dated {own.start}, and the text does not say that it lasted"
    return None


def _period(checked: Checked) -> Period:
    return next(iter(checked.fact.periods.values()), Period())


def _meets(one: Period, other: Period) -> bool:
    return one.first <= other.last and other.first <= one.last
