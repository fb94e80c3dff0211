"""From a case to its answer, with a status and the evidence. No model is involved, and gold answers are never read."""

from collections.abc import Sequence
from typing import Any

from selfverify.errors import BadCase
from selfverify.language.dates.period import Period
from selfverify.language.text.asking import Wanted, wanted_by
from selfverify.language.text.statements import PassageText
from selfverify.qaap.cases import Case
from selfverify.qaap.decide import choice as choices
from selfverify.qaap.decide.answer_kinds import as_precise_as_asked, is_count, wrong_kind
from selfverify.qaap.decide.audit import audit
from selfverify.qaap.decide.check import Check, Checks, sentence_of
from selfverify.qaap.decide.checked import Checked
from selfverify.qaap.decide.choice import Choice
from selfverify.qaap.decide.coverage import doubt_about_the_rest, needs_every_fact, with_coverage
from selfverify.qaap.decide.explain import asked_period, scored_period, why
from selfverify.qaap.decide.match import best_first, match
from selfverify.qaap.decide.own_evidence import OwnEvidence
from selfverify.qaap.decide.resolve import resolve_anchors, resolve_values
from selfverify.qaap.decide.select import select
from selfverify.qaap.decide.versions import date_by_documents, with_superseded, without_copied_dates
from selfverify.qaap.decide.wall import Constraint
from selfverify.qaap.facts import Query, read_case
from selfverify.qaap.field_values import Anchor
from selfverify.qaap.results import Candidate, Dates, Dropped, Implied, Result
from selfverify.runtime.verifier import LEVELS, Verifier
from selfverify.specs import Spec


def choose(case: Case, verifiers: Sequence[Verifier], checks: Checks = "all") -> Result:
    specs = [verifier.spec for verifier in verifiers]
    constraints = _in_order(verifiers)
    query, stated = read_case(case, specs)
    passages, question = case.passages or (), case.question or ""
    texts = [PassageText(passage.text, passage.entries) for passage in passages]
    wanted = case.wants or wanted_by(question)

    evidence = OwnEvidence(query, without_copied_dates(stated, specs), texts, specs, case)
    facts = evidence.located(examine_all=case.claim is not None or case.events or needs_every_fact(specs, wanted))
    query, facts = resolve_values(query, facts if case.events else date_by_documents(query, facts, specs), specs)
    query, facts = resolve_anchors(query, Check(query, passages, texts, constraints, checks).run(facts), specs)

    kept = with_superseded(query, [checked for checked in facts if not checked.failed], specs)
    kept = best_first([evidence.examined(c) if c.score else c for c in match(query, kept, constraints)])
    choice, kept = _decide(query, kept, facts, constraints, question, wanted, events=case.events)
    choice = choices.with_direct_answer(choice, kept, case.direct_answer)
    choice = choices.with_tie_broken(choice, kept, case.choice)
    choice = _with_doubts(choice, case, facts, _stated_period(query), wanted, specs)

    result = _result(case, query, choice, kept, facts, verifiers)
    if case.claim is None:
        return result
    return result.model_copy(
        update={"audit": audit(case, result, any_match=wanted == "all" or _asks_during(query, specs))}
    )


def _with_doubts(
    choice: Choice, case: Case, facts: Sequence[Checked], asked: Period, wanted: Wanted, specs: Sequence[Spec]
) -> Choice:
    """What stands against an answer, however sound its own facts are."""
    every_fact = needs_every_fact(specs, wanted)
    if case.unread and choice.status in ("verified", "unverified"):
        choice = choice._replace(status="unverified", reason=f"not understood: {case.unread[0]}")
    elif choice.status == "verified":
        doubt = wrong_kind(choice.answers[0], case.question or "", wanted)
        if not doubt and every_fact:
            doubt = doubt_about_the_rest(choice, facts, asked, case, specs)
        choice = choice._replace(status="unverified", reason=doubt) if doubt else choice
    return with_coverage(choice, case, asked, every_fact=every_fact)


def _stated_period(query: Query) -> Period:
    return next((period for name in query.values for period in query.asked(name, Period)), Period())


def _in_order(verifiers: Sequence[Verifier]) -> list[Constraint]:
    """Filter, then order, then compute the answer."""
    specs = [verifier.spec for verifier in verifiers]
    computing = [spec for spec in specs if spec.answer]
    if len(computing) > 1 or any(spec.kind == "plain" for spec in specs):
        raise BadCase("constraint: a list takes specs about facts, of which at most one computes its answer")
    return [
        Constraint(v, specs, by_spell=bool(computing) and not v.spec.answer)
        for v in sorted(verifiers, key=lambda verifier: bool(verifier.spec.answer))
    ]


def _asks_during(query: Query, specs: Sequence[Spec]) -> bool:
    """Whether all that is asked is what held in a period, so that every fact that meets it is a right answer."""
    periods = [query.values.get(spec.name) if spec.kind == "match" else None for spec in specs]
    return all(isinstance(period, Period) and period.start and period.end for period in periods)


def _decide(
    query: Query,
    kept: list[Checked],
    facts: Sequence[Checked],
    constraints: Sequence[Constraint],
    question: str,
    wanted: Wanted,
    *,
    events: bool,
) -> tuple[Choice, list[Checked]]:
    """The choice, and the kept facts with their final scores."""
    meeting = [checked for checked in kept if checked.score > 0]
    if events and _stated_period(query):  # an event with no date is not counted, and puts the count in doubt
        meeting = [checked for checked in meeting if any(checked.fact.periods.values())]
    nothing = Choice("none", reason="nothing that was read meets the constraint" if facts else "no fact was found")
    if selecting := [constraint for constraint in constraints if constraint.spec.kind == "select"]:
        selected = select(query, meeting, selecting)
        used = [checked._replace(score=selected.score) for checked in selected.used] if selected else []
        chosen = {id(checked.fact) for checked in used}
        others = [c._replace(score=0.0, excluded_by="stated") for c in kept if id(c.fact) not in chosen]
        if not selected:
            is_zero = events and wanted in ("how many", "how often") and not meeting
            return nothing._replace(status="unverified", answers=[0], basis="count") if is_zero else nothing, others
        answers = as_precise_as_asked(selected.answers, question) if selecting[-1].spec.answer else selected.answers
        return choices.selection(selected._replace(answers=answers, used=used), wanted), used + others
    # "How many staff in 2010?" is answered by a fact, and "How many trails are over 5 km?" by counting them.
    limits_things = any(not isinstance(value, Period) for value in query.values.values())
    has_anchor = any(any(query.asked(name, Anchor)) for name in query.values)
    counts = wanted == "how often" or (wanted == "how many" and limits_things and not has_anchor)
    if counts and kept and not any(is_count(checked.answer, question) for checked in kept):
        return choices.number_of_matches(meeting, facts, wanted, [c.spec for c in constraints]), kept
    if not meeting:
        return nothing, kept
    if wanted == "all":
        return choices.every_match(meeting), kept
    return choices.best_match(meeting, kept, _stated_period(query)), kept


def _result(
    case: Case,
    query: Query,
    choice: Choice,
    kept: Sequence[Checked],
    facts: Sequence[Checked],
    verifiers: Sequence[Verifier],
) -> Result:
    specs, asked = [verifier.spec for verifier in verifiers], asked_period(query)
    dropped = tuple(
        Dropped(**_sourced(c), condition=c.failed, sentence=sentence_of(c.failed, specs)) for c in facts if c.failed
    )
    candidates = {id(checked): _candidate(checked) for checked in kept}
    return Result(
        id=case.id,
        status=choice.status,
        reason=choice.reason,
        answer=choice.answers[0] if choice.answers else None,
        answers=tuple(choice.answers),
        score=choice.score,
        evidence=tuple(candidates[id(checked)] for checked in choice.evidence),
        candidates=tuple(candidates.values()),
        dropped=dropped,
        evidence_level=min((verifier.evidence_level for verifier in verifiers), key=LEVELS.index),
        why=why(query, choice, kept, len(dropped), specs),
        asked=Dates(**asked.spelt()) if asked else None,
        coverage=case.coverage,
    )


def _sourced(checked: Checked) -> dict[str, Any]:
    fact, passage = checked.fact, checked.fact.span.passage
    where = {"source": passage.source, "passage": fact.span.index, "id": passage.id, "meta": passage.meta}
    return {"fact": fact.written, "quote": checked.shown or fact.quote, "span": _span(checked), **where}


def _span(checked: Checked) -> tuple[int, int] | None:
    """Where its quote stands, or with none the sentences that were found to state it."""
    quoted = checked.fact.span
    if quoted.end:
        return quoted.start, quoted.end
    if checked.evidence and checked.position is not None:
        return checked.position, checked.until
    return None


def _candidate(checked: Checked) -> Candidate:
    implied = [
        Implied(side=side, date=str(known), reason=known.implied_by)
        for period in (checked.bounded or checked.fact).periods.values()
        for side, known in period.dates.items()
        if known.implied_by
    ]
    return Candidate(
        **_sourced(checked),
        answer=checked.answer,
        score=checked.score,
        note=checked.doubt,
        implied=tuple(implied),
        excluded_by=checked.excluded_by,
        period=Dates(**scored_period(checked).spelt()) if checked.fact.periods else None,
    )
