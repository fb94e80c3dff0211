"""The sandbox's wall. Queries and facts go in as plain dicts, and each result is checked as it comes out."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

from selfverify.qaap.facts import Fact, Query, fact_fields
from selfverify.qaap.field_values import plain_value
from selfverify.runtime.verifier import Verifier
from selfverify.specs import Spec
from selfverify.specs.return_types import result_problem


class Claim(NamedTuple):
    """What Check is given about one fact."""

    fact: Fact
    context: str
    external_answers: list[str] | None


class Selection(NamedTuple):
    answer: Any
    answers: list[Any]
    score: float
    used: list[int]  # the indices of the facts that it rests on


def plain_query(query: Query, specs: Sequence[Spec]) -> dict[str, Any]:
    values = {spec.name: plain_value(spec.query, query.values[spec.name]) for spec in specs if spec.query}
    return {"subject": query.subject, "relation": query.relation, "object": query.object, **values}


def plain_facts(facts: Sequence[Fact], specs: Sequence[Spec]) -> list[dict[str, Any]]:
    fields = fact_fields(specs).items()
    return [
        {"subject": fact.subject, "relation": fact.relation, "object": fact.object}
        | {name: plain_value(field, fact.values[name]) for name, field in fields}
        for fact in facts
    ]


class Constraint:
    """One of a case's verifiers. `specs` are all of the case's, since a verifier sees every field.

    "When did they last win?" orders the wins, and not the cups. So a spec that chooses `by_spell`, for another to
    compute the answer, sees each period of an answer under a name of its own.
    """

    def __init__(self, verifier: Verifier, specs: Sequence[Spec], *, by_spell: bool = False) -> None:
        self._verifier, self._specs, self._by_spell, self.spec = verifier, specs, by_spell, verifier.spec

    def check(self, query: Query, claims: Sequence[Claim]) -> list[str | None]:
        """For each claim, the first condition that it fails, or None."""
        asked, facts = plain_query(query, self._specs), plain_facts([claim.fact for claim in claims], self._specs)
        if self._by_spell:  # a spell may be one of the question's own subject
            asked["object" if query.answer_key == "subject" else "subject"] = f"each spell of {query.given}"
        calls = [
            (asked, fact, query.answer_key, claim.context, claim.external_answers)
            for fact, claim in zip(facts, claims, strict=True)
        ]
        failed = [None if passed else "check" for passed in self._map("check", calls)]
        if self._verifier.defines("failed_condition"):
            refused = [at for at, condition in enumerate(failed) if condition]
            for at, name in zip(refused, self._map("failed_condition", [calls[at] for at in refused]), strict=True):
                failed[at] = name or failed[at]
        return failed

    def match(self, query: Query, facts: Sequence[Fact]) -> list[float]:
        asked = plain_query(query, self._specs)
        return self._map("match", [(asked, fact) for fact in plain_facts(facts, self._specs)])

    def select(self, query: Query, facts: Sequence[Fact]) -> Selection | None:
        plain = plain_facts(facts, self._specs)
        for fact, shown in zip(facts, plain, strict=True) if self._by_spell else ():
            shown[query.answer_key] = f"{fact.answer(query.answer_key)} {[p.spelt() for p in fact.periods.values()]}"
        (chosen,) = self._map("select", [(plain_query(query, self._specs), plain, query.answer_key)])
        if not chosen or chosen["score"] == 0:
            return None
        answers = chosen.get("answers") or [chosen["answer"]]
        return Selection(chosen["answer"], answers, float(chosen["score"]), sorted(chosen["used"]))

    def _map(self, function: str, calls: Sequence[tuple[Any, ...]]) -> list[Any]:
        if not calls:
            return []
        return self._verifier.map(
            function, calls, result_problem=functools.partial(result_problem, self.spec, function)
        )
