"""The page of a policy, or of a data set's rules: what checks each sentence, and each rule's code."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from selfverify.report import code, evidence
from selfverify.report.html import render
from selfverify.runtime import coverage

if TYPE_CHECKING:
    from selfverify.runtime.lock import Sentence, Winner
    from selfverify.specs.sets import Member, Quote, RuleSet


class SetRule(NamedTuple):
    member: Member
    winner: Winner | None  # None if it has no verifier, or one that is out of date


class Line(NamedTuple):
    section: str
    text: str
    accounts: list[coverage.Account]

    @property
    def checked_by(self) -> str:
        return coverage.checked_by(self.accounts)


def of_rules(rule_set: RuleSet, rules: Sequence[SetRule], problem: str | None) -> str:
    """`problem` says why the set cannot be used as it is."""
    locked = {member.name: winner.lock.sentences for member, winner in rules if winner}
    lines = _of_policy(rule_set, locked) if rule_set.kind == "policy" else _of_rows(rule_set, locked)
    return render(
        "set.html.j2",
        rule_set=rule_set,
        rules=rules,
        problem=problem,
        lines=lines,
        counts=Counter(line.checked_by for line in lines),
        set_aside={member.name for member in rule_set.set_aside},
        uses=Counter(rule for uses in rule_set.rows.values() for rule in {use.rule for use in uses}),
        whole_rows=len(rule_set.rows.keys() - rule_set.unchecked.keys()),
        gaps=Counter(rule_set.unchecked.values()).most_common(),
        evidence=evidence,
        numbered=code.numbered,
    )


def _of_policy(rule_set: RuleSet, locked: dict[str, tuple[Sentence, ...]]) -> list[Line]:
    """In the document's order."""
    document = " ".join(rule_set.spec.get(rule_set.name, "").split())

    def place(quote: Quote) -> tuple[int, int]:
        heading = max(document.find(f"# {quote.section} "), 0)
        return heading, document.find(quote.text, heading)

    found = coverage.accounts(rule_set, locked)
    return [Line(quote.section, quote.text, found[quote]) for quote in sorted(found, key=place)]


def _of_rows(rule_set: RuleSet, locked: dict[str, tuple[Sentence, ...]]) -> list[Line]:
    return [
        Line("", member.title, [coverage.Account(member.name, locked.get(member.name, ()))])
        for member in (*rule_set.members, *rule_set.set_aside)
    ]
