"""What checks each sentence of a set of rules."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from selfverify.runtime.lock import Sentence
from selfverify.specs.sets import Quote, RuleSet


class Account(NamedTuple):
    """What one rule does about one sentence."""

    rule: str
    entries: tuple[Sentence, ...]  # of its lock. There are none if it is set aside, or has no verifier


class Covered(NamedTuple):
    """A sentence of a policy, or a rule for rows, with what checks it."""

    section: str
    text: str
    accounts: list[Account]

    @property
    def checked_by(self) -> str:
        return checked_by(self.accounts)


def lines(rule_set: RuleSet, locked: Mapping[str, Sequence[Sentence]]) -> list[Covered]:
    """A policy's are in the order of its document."""
    if rule_set.kind == "rows":
        members = (*rule_set.members, *rule_set.set_aside)
        return [Covered("", each.title, [Account(each.name, tuple(locked.get(each.name, ())))]) for each in members]
    document = " ".join(rule_set.spec.get(rule_set.name, "").split())

    def place(quote: Quote) -> tuple[int, int]:
        heading = max(document.find(f"# {quote.section} "), 0)
        return heading, document.find(quote.text, heading)

    found = accounts(rule_set, locked)
    return [Covered(quote.section, quote.text, found[quote]) for quote in sorted(found, key=place)]


def accounts(rule_set: RuleSet, locked: Mapping[str, Sequence[Sentence]]) -> dict[Quote, list[Account]]:
    """For each sentence of a policy, given the sentences in each rule's lock. One that asks for nothing has none."""
    found: dict[Quote, list[Account]] = {quote: [] for quote in rule_set.background}
    for member in (*rule_set.members, *rule_set.set_aside):
        for quote in member.quotes:
            own = [each for each in locked.get(member.name, ()) if each.text in quote.text or quote.text in each.text]
            found.setdefault(quote, []).append(Account(member.name, tuple(own)))
    return found


def checked_by(given: Collection[Account]) -> str:
    """One of "code", "model", "both", "nothing" and "background"."""
    entries = [entry for account in given for entry in account.entries]
    by_code = any(entry.checked_by == "code" or entry.part for entry in entries)
    if any(entry.checked_by == "model" for entry in entries):
        return "both" if by_code else "model"
    if by_code:
        return "code"
    is_unchecked = any(entry.checked_by == "nothing" for entry in entries) or not all(each.entries for each in given)
    return "nothing" if is_unchecked else "background"
