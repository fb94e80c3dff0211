"""Say in words why a choice came out as it did.

Nothing here decides. The verifiers have scored the facts and the host has ordered them; this describes the outcome, and
names a cause only where it can be seen in the facts themselves.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from selfverify.language.amounts.quantities import Quantity
from selfverify.language.dates.period import Period
from selfverify.qaap.decide.checked import Checked, distinct_answers
from selfverify.qaap.decide.choice import Choice
from selfverify.qaap.facts import Query, fold
from selfverify.qaap.field_values import Anchor
from selfverify.specs import Spec
from selfverify.specs.fields import Place

NAMED = 4  # answers that a sentence lists before it says "and 3 more"
CURRENCY_SIGNS = ("$", "£", "€", "¥")  # which stand before their amount


def why(query: Query, choice: Choice, kept: Sequence[Checked], dropped: int, specs: Sequence[Spec]) -> str:
    """`kept` are the facts that passed Check, best first, and `dropped` is the number that did not."""
    meeting = [checked for checked in kept if checked.score > 0]
    if choice.basis == "model":
        return _by_model(choice, meeting)
    if not choice.answers:
        return _nothing(kept, dropped, specs)
    if choice.basis == "selection":
        return _selected(query, choice, kept, specs)
    if choice.basis == "count":
        counted = f": {_listed([_told(checked) for checked in meeting])}" if meeting else ""
        return f"This counts what meets the question{counted}.{_the_rest(kept, dropped)}"
    if choice.basis == "every match":
        return (
            f"The question asks for all that meet it: {_listed(distinct_answers(meeting))}.{_the_rest(kept, dropped)}"
        )
    return _best(query, meeting) or f"Only {_told(meeting[0])} meets the question.{_the_rest(kept, dropped)}"


def asked_period(query: Query) -> Period:
    """The period that the question names, or else that of the fact or event that it refers to."""
    periods = [period for name in query.values for period in query.asked(name, Period)]
    periods += [anchor.period for name in query.values for anchor in query.asked(name, Anchor)]
    return next(filter(None, periods), Period())


def scored_period(checked: Checked) -> Period:
    """With the ends that were implied, and without one that was blanked."""
    return next(iter((checked.bounded or checked.fact).periods.values()), Period())


def _best(query: Query, meeting: Sequence[Checked]) -> str | None:
    """Against the runner-up, and against a later answer that has a higher score. None if there is no other answer."""
    best = meeting[0]
    rivals = [checked for checked in meeting if fold(checked.answer) != fold(best.answer)]
    if not rivals:
        return None
    if not (against := _against(query, best, rivals[0], _told(best))):
        tied = [best, *(rival for rival in rivals if not _exceeds(best.score, rival.score))]
        return f"{_listed([_told(c) for c in tied])} fit the question equally well. Nothing in the facts decides."
    highest = max(rivals, key=lambda rival: rival.score)
    if highest is not rivals[0] and _exceeds(highest.score, best.score):
        return f"{against} {_against(query, best, highest, best.answer)}"
    return against


def _against(query: Query, best: Checked, rival: Checked, name: str) -> str | None:
    """The first thing on which `best_first` tells the two apart, if any does. `name` is what to call the better one."""
    if rival.position is None and best.position is not None:
        return f"{name} comes before {_told(rival)}, which its passage never names."
    if _exceeds(rival.score, rival.rank) and not _exceeds(best.score, rival.score):
        return (
            f"{name} comes before {_told(rival)}, which hands over in {scored_period(rival).end}: "
            "a question from then on is taken to be about the successor."
        )
    if _exceeds(best.rank, rival.rank) or _exceeds(best.score, rival.score):
        return f"{name} fits the question better than {_told(rival)}{_closer(query, best, rival)}."
    if rival.doubt and not best.doubt:
        tie = f"{name} and {_told(rival)} fit the question equally well."
        return f"{tie} {best.answer} is put first since {rival.answer} is in doubt: {rival.doubt}."
    return None


def _exceeds(score: float, other: float) -> bool:
    return score > other and not math.isclose(score, other, rel_tol=1e-9)


def _closer(query: Query, best: Checked, rival: Checked) -> str:
    """How the better fact's dates lie closer to the question's, if they do and nothing else was asked."""
    asked = asked_period(query)
    if not asked or len(query.values) > 1 or len(best.fact.values) > 1 or not best.fact.periods:
        return ""
    own, other = (next(iter(checked.fact.periods.values())) for checked in (best, rival))
    anchor = next((anchor for name in query.values for anchor in query.asked(name, Anchor)), None)
    is_nearer = abs(own.first - asked.first) < abs(other.first - asked.first)
    if anchor:
        is_beside = (own.end and own.end.first <= asked.first) or (own.start and own.start.last >= asked.last)
        how = ": it starts nearer to" if is_beside and is_nearer and own.start and other.start else ", measured against"
        return f"{how} {anchor.name} ({_spelt(asked)})"
    if not asked.end:
        return f": it starts nearer to {asked.start}" if is_nearer else ""
    if not asked.start:
        return f": it ends nearer to {asked.end}" if abs(own.last - asked.last) < abs(other.last - asked.last) else ""
    if _shared(own, asked) > _shared(other, asked):
        return f": it covers more of the period asked about ({_spelt(asked)})"
    if own.start and own.end and not (other.start and other.end):
        return f", for which no {'end' if other.start else 'start' if other.end else 'date'} was extracted"
    if _outside(own, asked) < _outside(other, asked):
        return f": less of it lies outside the period asked about ({_spelt(asked)})"
    return ""


def _shared(period: Period, asked: Period) -> int:
    """In days."""
    return max(0, (min(period.last, asked.last) - max(period.first, asked.first)).days + 1)


def _outside(period: Period, asked: Period) -> int:
    return (period.last - period.first).days + 1 - _shared(period, asked)


def _selected(query: Query, choice: Choice, kept: Sequence[Checked], specs: Sequence[Spec]) -> str:
    used = _listed([_told(checked) for checked in choice.evidence])
    rules = " and then ".join(f'"{spec.name}"' for spec in specs if spec.kind == "select" and not spec.answer)
    if computing := next((spec for spec in specs if spec.answer), None):
        chosen = f", which the rule {rules} chose" if rules else ""
        differing = " They give different answers." if choice.status == "ambiguous" else ""
        return f'The rule "{computing.name}" works the answer out from {used}{chosen}.{differing}'
    if len(choice.answers) > 1:
        return f"The rule {rules} chooses {used} alike. Nothing in the facts decides between them."
    if len(kept) == len(choice.evidence):
        return f"The rule {rules} chooses {used}. No other fact passed Check."
    return f"The rule {rules} chooses {used}.{_place_in_time(query, choice.evidence, kept)}"


def _place_in_time(query: Query, chosen: Sequence[Checked], kept: Sequence[Checked]) -> str:
    """Among the other facts that have a start. Under a period, among those that have begun by its end."""
    own, asked = scored_period(chosen[0]), asked_period(query)
    used = set(map(id, chosen))
    others = [c for c in kept if id(c) not in used and scored_period(c).start]
    if own.start == own.end:  # an event is placed among those of the period
        others = [checked for checked in others if scored_period(checked).last >= asked.first]
    if not own.start or not others:
        return ""
    others.sort(key=lambda checked: scored_period(checked).first)
    earlier = [checked for checked in others if scored_period(checked).first < own.first]
    later = [checked for checked in others if scored_period(checked).first > own.first]
    if asked.end and own.first <= asked.last and all(scored_period(c).first > asked.last for c in later):
        if earlier:
            return f" It is the last to start by {asked.end}, after {_told(earlier[-1])}."
        return f" It has started by {asked.end}, and {_told(later[0])} has not." if later else ""
    if earlier and later:
        return f" It starts after {_told(earlier[-1])} and before {_told(later[0])}."
    if later:
        return f" It is the first to start, before {_told(later[0])}."
    return f" It is the last to start, after {_told(earlier[-1])}." if earlier else ""


def _by_model(choice: Choice, meeting: Sequence[Checked]) -> str:
    if not choice.evidence:
        unsettled = _listed(distinct_answers(meeting))
        return f"The model read the text and found no answer. The dates do not settle on {unsettled}."
    chosen = choice.evidence[0]
    others = distinct_answers(checked for checked in meeting if fold(checked.answer) != fold(chosen.answer))
    over = f" over {_listed(others)}" if others else ""
    return f"The model read the text and chose {_told(chosen)}{over}. No stated date rules it out."


def _nothing(kept: Sequence[Checked], dropped: int, specs: Sequence[Spec]) -> str:
    if not kept:
        return f"Check dropped {_facts(dropped)}, and none was left." if dropped else "No fact was extracted."
    if selecting := [f'"{spec.name}"' for spec in specs if spec.kind == "select"]:
        return f"{_facts(len(kept))} passed Check, and the rule {' and '.join(selecting)} chooses none."
    return f"No fact meets the question.{_the_rest(kept, dropped)}"


def _the_rest(kept: Sequence[Checked], dropped: int) -> str:
    """What became of the facts that do not meet the question."""
    excluded = [checked for checked in kept if not checked.score]
    implied = sum(checked.excluded_by == "implied" for checked in excluded)
    lacking = Counter(checked.lacks for checked in excluded if checked.lacks)
    counts = {
        "by what the text states": len(excluded) - implied - lacking.total(),
        "by an implied date": implied,
        **{f"with no {name} extracted": count for name, count in sorted(lacking.items())},
        "by Check": dropped,
    }
    parts = [f"{_facts(count)} {how}" for how, count in counts.items() if count]
    return f" Ruled out: {', '.join(parts)}." if parts else ""


def _facts(count: int) -> str:
    return f"{count:,} fact{'' if count == 1 else 's'}"


def _listed(items: Sequence[str]) -> str:
    items = list(dict.fromkeys(items))
    named = [*items[:NAMED], f"{len(items) - NAMED:,} more"] if len(items) > NAMED + 1 else items
    return " and ".join(filter(None, [", ".join(named[:-1]), *named[-1:]]))


def _told(checked: Checked) -> str:
    """An answer with its values, such as "Ada (1990 to 1995)"."""
    values = [_spelt(value) for value in (checked.bounded or checked.fact).values.values() if value is not None]
    return f"{checked.answer} ({', '.join(values)})" if values else checked.answer


def _spelt(value: Any) -> str:
    if isinstance(value, Quantity):
        amount = f"{round(value.amount, 3):,.15g}" if abs(value.amount) >= 1 else f"{value.amount:.3g}"
        return f"{value.unit}{amount}" if value.unit in CURRENCY_SIGNS else f"{amount} {value.unit}".strip()
    if isinstance(value, Place):
        return ", ".join(value.enclosing)
    if not isinstance(value, Period):
        return str(value)
    start, end = (known and f"{known}{' implied' if known.implied_by else ''}" for known in (value.start, value.end))
    if start and end:
        return start if start == end else f"{start} to {end}"
    return f"from {start}" if start else f"until {end}" if end else "undated"
