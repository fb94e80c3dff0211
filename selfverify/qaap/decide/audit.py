"""Judge an answer that came from elsewhere by a case's result. When in doubt, the verdict is undetermined."""

import re
from collections.abc import Sequence
from typing import Any

from selfverify.language.dates.mentions import find_dates
from selfverify.language.text.phrases import holds
from selfverify.qaap.cases import Case
from selfverify.qaap.decide.names import amounts_differ, is_alike, numbers_in, telling_words
from selfverify.qaap.facts import fold
from selfverify.qaap.results import Audit, Candidate, Result, Verdict

_NEGATION = re.compile(r"\b(?:not|never|no|nobody|neither|nor|except|or)\b|n't\b", re.IGNORECASE)


def audit(case: Case, result: Result, *, any_match: bool) -> Audit:
    """With `any_match`, each fact that meets the constraint is a right answer, and not only the best."""
    claim = (case.claim or "").strip()

    def verdict(found: Verdict, reason: str, fact: Candidate | None = None) -> Audit:
        answer = result.answer if result.status == "verified" else None
        return Audit(verdict=found, claim=claim, reason=reason, answer=answer, quote=fact.quote if fact else None)

    if case.unread:
        return verdict("undetermined", f"not understood: {case.unread[0]}")
    if result.status == "partial":
        return verdict("undetermined", result.reason or "not all was read")
    if not telling_words(claim):
        return verdict("undetermined", "the answer is blank")
    best = next(iter(result.evidence), None)
    if result.answers and result.answer not in {kept.answer for kept in result.candidates}:  # a date or a count
        agrees = _agrees(claim, result.answers) if result.status == "verified" else None
        if agrees is None:
            return verdict("undetermined", result.reason or "the answer cannot be compared with what the facts give")
        return verdict("supported" if agrees else "contradicted", f"the facts give {_listed(result.answers)}", best)

    named = _named(claim, result.candidates)
    if _NEGATION.search(claim) and not any(fold(claim) == answer for answer in named):
        return verdict("undetermined", "the answer denies or hedges")
    top = max((kept.score for kept in result.candidates), default=0) if result.status != "verified" else result.score
    backing = [
        next((c for c in facts if not c.note and c.score > 0 and (any_match or c.score >= top)), None)
        for facts in named.values()
    ]
    is_outvoted = result.status in ("chosen", "none") and fold(str(result.answer)) not in named
    if is_outvoted:  # a fact that meets the question only by an open end is no support against the model's reading
        backing = [kept if kept and kept.is_closed else None for kept in backing]
    if backing and all(backing) and (result.status != "unverified" or any_match):
        return verdict("supported", "a fact that passed Check gives it, and meets the constraint", backing[0])
    excluded = [facts for facts in named.values() if all(c.score == 0 and not c.note for c in facts)]
    is_sentence_about_both = any(backing) and not any_match  # "Bo, who followed Ada"
    if result.status == "verified" and not is_sentence_about_both:
        if excluded or not (named or any(is_alike(claim, str(answer)) for answer in result.answers)):
            return verdict(
                "contradicted", f"the facts give {_listed(result.answers if any_match else [result.answer])}", best
            )
    elif excluded and len(excluded) == len(named) and all(c.excluded_by == "stated" for c in excluded[0]):
        return verdict("contradicted", "what is stated of it does not meet the constraint", excluded[0][0])
    return verdict("undetermined", result.reason or "the facts neither give it nor rule it out")


def _listed(answers: Sequence[Any]) -> str:
    return ", ".join(map(str, answers))


def _named(claim: str, candidates: Sequence[Candidate]) -> dict[str, list[Candidate]]:
    """The facts of each answer that the claim is, or holds, or is a part of that fits no other answer."""
    by_answer: dict[str, list[Candidate]] = {}
    for candidate in candidates:
        by_answer.setdefault(fold(candidate.answer), []).append(candidate)
    if fold(claim) in by_answer:
        return {fold(claim): by_answer[fold(claim)]}
    possible = [answer for answer in by_answer if not amounts_differ(claim, answer)]
    held = [
        answer for answer in by_answer if holds(claim, answer) and (answer in possible or len(telling_words(claim)) > 3)
    ]
    longest = [answer for answer in held if not any(other != answer and holds(other, answer) for other in held)]
    wider = [answer for answer in possible if holds(answer, claim.rstrip("."))]
    return {answer: by_answer[answer] for answer in longest or (wider if len(wider) == 1 else [])}


def _agrees(claim: str, answers: Sequence[Any]) -> bool | None:
    """For computed answers. None if the claim cannot be compared, or is more precise than they are."""
    if _NEGATION.search(claim):
        return None
    if any(fold(claim) == fold(str(answer)) for answer in answers):
        return True
    if all(type(answer) in (int, float) for answer in answers):
        numbers = numbers_in(claim)
        return numbers <= set(answers) if len(numbers) == 1 else None
    dates = [mention.start for mention in find_dates(claim) if mention.start == mention.end and not mention.problem]
    if not dates:
        return None
    fits = [any(str(answer).startswith(day) for answer in answers) for day in dates]
    more_precise = any(day.startswith(str(answer)) for day in dates for answer in answers)
    return True if all(fits) else None if any(fits) or more_precise else False
