"""What a run made of a set of rules, and how to say it."""

import shlex
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from selfverify.runtime import sentence_checks
from selfverify.specs.sets import RuleSet
from selfverify.synthesis.sets.members import MemberResult

_CHECKERS = {"code": "checked by code", "both": "by code and a model", "model": "by a model", "nothing": "set aside"}


class Dispute(NamedTuple):
    """A labelled record on which the policy's verifiers say otherwise."""

    where: str
    label: str
    verdict: str


@dataclass(frozen=True)
class SetResult:
    rule_set: RuleSet
    outcomes: tuple[MemberResult, ...]  # for each rule
    disputes: tuple[Dispute, ...] = ()

    @property
    def locked(self) -> bool:
        return self.rule_set.source is not None

    @property
    def sentences(self) -> Counter[str]:
        """How many of the sentences are checked by "code", a "model", "both" or "nothing", or are "background"."""
        locked = {outcome.member.name: outcome.sentences for outcome in self.outcomes}
        return Counter(map(sentence_checks.checked_by, sentence_checks.accounts(self.rule_set, locked).values()))

    def summary(self) -> str:
        """For a terminal: the outcome, the rules, and the next step."""
        name, failed = self.rule_set.name, [outcome for outcome in self.outcomes if outcome.state == "failed"]
        if failed:
            lead = f'"{name}" is not locked: {len(failed)} of its {len(self.outcomes)} rules have no verifier.'
            advice = "The others are kept. Run this again to go on, or leave a rule unchecked with --set-aside RULE."
            return "\n".join([lead, *(line for outcome in failed for line in _failure(outcome)), "", advice])
        if self.disputes:
            return "\n".join(self._disputed())
        written = sum(outcome.state == "written" for outcome in self.outcomes)
        rules = f"{len(self.outcomes)} rule" + "s" * (len(self.outcomes) != 1)
        lead = f'"{name}" is locked, with {rules}: {written} written now, the rest as they were.'
        lead = f'"{name}" is locked, with {rules}.' if written == len(self.outcomes) else lead
        judged = any(each.checked_by == "model" for outcome in self.outcomes for each in outcome.sentences)
        step = f"Next: selfverify score FILE --constraint {name}" + " --model NAME" * judged
        return "\n".join([lead, *self._coverage(), "", *self._table(), *self._background(), "", step])

    def _coverage(self) -> list[str]:
        rule_set = self.rule_set
        if rule_set.kind == "policy":
            counts = self.sentences
            parts = [f"{counts[key]} {words}" for key, words in _CHECKERS.items() if counts[key]]
            parts += [f"{counts['background']} ask for nothing"] * bool(counts["background"])
            return [f"Of its {counts.total()} sentences: {', '.join(parts)}."]
        whole = len(rule_set.rows.keys() - rule_set.unchecked.keys())
        total = whole + len(rule_set.unchecked)
        lines = [f"They check what {whole} of {total} instructions ask of a reply's form, not their tasks."]
        reasons = Counter(rule_set.unchecked.values())
        lines += ["No reply to the others can pass:"] * bool(reasons)
        lines += [
            f"  {count} rows: {reason}" if count > 1 else f"  {reason}" for reason, count in reasons.most_common(10)
        ]
        return lines + [f"  and more, listed in {rule_set.folder}/set.json"] * (len(reasons) > 10)

    def _table(self) -> list[str]:
        rows = Counter(use.rule for uses in self.rule_set.rows.values() for use in uses)
        width = max((len(outcome.member.name) for outcome in self.outcomes), default=0)
        lines = []
        for member, state, sentences, _, _ in self.outcomes:
            checker = sentence_checks.checked_by([sentence_checks.Account(member.name, sentences)])
            by = "code, model" if checker == "both" else checker
            count = f"{rows[member.name]:>5} {'rows' if rows[member.name] > 1 else 'row '}  " if rows else ""
            mark = " (written now)" if state == "written" and any(o.state == "kept" for o in self.outcomes) else ""
            lines.append(f"  {member.name:<{width}}  {by:<11}  {count}{_cut(member.title, 70)}{mark}")
        return lines + [f"  {member.name:<{width}}  set aside" for member in self.rule_set.set_aside]

    def _background(self) -> list[str]:
        """Only the model says that these need no check, so the user should see them."""
        texts = dict.fromkeys(quote.text for quote in self.rule_set.background)
        return ["", "Taken to ask for nothing:", *(f"  {_cut(text, 110)}" for text in texts)] if texts else []

    def _disputed(self) -> list[str]:
        name = self.rule_set.name
        return [
            f'"{name}" is not locked: {len(self.disputes)} labels disagree with the policy as it now reads.',
            *(f"  {where}: labelled {label}, but it {verdict}" for where, label, verdict in self.disputes),
            "",
            "If an edit changed these verdicts, the labels are out of date: change or remove them, and run this again.",
            f"If a verifier is wrong, add the labelled record to {self.rule_set.folder}/specs/RULE/examples.jsonl.",
        ]


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def _failure(outcome: MemberResult) -> list[str]:
    lines = [f"  {outcome.member.name}: {outcome.problem or 'nothing can check all of it.'}".replace("\n", "\n    ")]
    return lines + [f"    To lock it without this: --set-aside {shlex.quote(text)}" for text in outcome.unchecked]
