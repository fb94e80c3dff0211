"""Fill in what a stored result leaves out, so that the results of every release can be shown alike.

Earlier releases kept neither a fact's period as it was scored, nor its place in its passage, nor a condition's English.
Today's keep the place only of facts that were examined. No verifier is run, so no outcome changes.
"""

import contextlib
import functools
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from selfverify._internal.base import Root
from selfverify.errors import SelfverifyError
from selfverify.evaluation.metrics import EvalRow
from selfverify.language.dates.period import SIDES, Period
from selfverify.language.text.statements import PassageText, states_date
from selfverify.qaap.cases import Case, Passage
from selfverify.qaap.decide.check import sentence_of
from selfverify.qaap.decide.versions import BY_DOCUMENT
from selfverify.qaap.results import Candidate, Dates, Dropped, Implied, Result, Sourced
from selfverify.runtime.lock import find_winner
from selfverify.specs import Spec, load_spec
from selfverify.specs.fields import EffectiveField

MENTIONS = 50  # of an answer, among which the one that states most of its dates is sought
_BLANKED = re.compile(r"its (start|end) \(.*\) is not in the passage, and was left blank")

S = TypeVar("S", bound=Sourced)


def completed(rows: Iterable[EvalRow], root: Root) -> Iterator[EvalRow]:
    spec_named = functools.cache(functools.partial(_spec, root=root))
    for row in rows:
        if row.case and (row.result.candidates or row.result.dropped):
            specs = list(filter(None, map(spec_named, row.case.constraint)))
            row = row.model_copy(update={"result": _completed(row.result, row.case, specs)})
        yield row


def _spec(name: str, root: Root) -> Spec | None:
    """None if the run was brought here without its specs."""
    with contextlib.suppress(SelfverifyError):
        return load_spec(name, root=root)
    with contextlib.suppress(SelfverifyError):
        if winner := find_winner(name, root):
            return winner.spec
    return None


def _completed(result: Result, case: Case, specs: Sequence[Spec]) -> Result:
    passages = case.passages or ()
    texts = [PassageText(passage.text) for passage in passages]
    is_effective = any(isinstance(field, EffectiveField) for spec in specs for field in spec.fact.values())

    def located(fact: S) -> S:
        answer = str(fact.fact.get(case.answer_key or "object") or "")
        return fact if fact.span else fact.model_copy(update={"span": _span(fact, answer, texts[fact.passage])})

    def kept(fact: Candidate) -> Candidate:
        if result.why is None:  # from an earlier release
            fact = _as_scored(fact, passages[fact.passage], is_effective)
        return located(fact)

    def dropped(fact: Dropped) -> Dropped:
        return located(fact.model_copy(update={"sentence": fact.sentence or sentence_of(fact.condition, specs)}))

    return result.model_copy(
        update={"candidates": tuple(map(kept, result.candidates)), "dropped": tuple(map(dropped, result.dropped))}
    )


def _stated(fact: dict[str, Any]) -> Period | None:
    for value in fact.values():
        if isinstance(value, dict) and value.keys() <= set(SIDES):
            with contextlib.suppress(ValueError):
                return Period.of(value.get("start"), value.get("end"))
    return None


def _as_scored(fact: Candidate, passage: Passage, is_effective: bool) -> Candidate:
    stated, implied = _stated(fact.fact), fact.implied
    if stated is None and not implied and not is_effective:
        return fact
    stated = stated or Period()
    if is_effective and not stated.start and not implied and passage.dated and passage.dated.first <= stated.last:
        implied = (Implied(side="start", date=str(passage.dated), reason=BY_DOCUMENT),)
    blanked = {found[1]: None} if (found := _BLANKED.fullmatch(fact.note or "")) else {}
    period = Dates(**(stated.spelt() | blanked | {date.side: date.date for date in implied}))
    return fact.model_copy(update={"period": period, "implied": implied})


def _span(fact: Sourced, answer: str, text: PassageText) -> tuple[int, int] | None:
    """Its quote, or else the first of the statements that name its answer and state most of its dates."""
    if fact.quote and fact.quote.strip():
        return text.first(fact.quote)
    dates = (_stated(fact.fact) or Period()).dates.values()
    statements = itertools.starmap(text.statement, itertools.islice(text.find(answer), MENTIONS))
    return max(statements, key=lambda at: sum(states_date(text.text[slice(*at)], day) for day in dates), default=None)
