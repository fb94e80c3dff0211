"""The page of a policy, or of a data set's rules: what checks each sentence, and each rule's code."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from selfverify.report import code, evidence
from selfverify.report.html import render

if TYPE_CHECKING:
    from selfverify.runtime.lock import Winner
    from selfverify.runtime.sentence_checks import Covered
    from selfverify.specs.sets import Member, RuleSet


class SetRule(NamedTuple):
    member: Member
    winner: Winner | None  # None if it has no verifier, or one that is out of date


def of_rules(rule_set: RuleSet, rules: Sequence[SetRule], lines: Sequence[Covered], problem: str | None) -> str:
    """`problem` says why the set cannot be used as it is."""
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
