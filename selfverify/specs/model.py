"""A loaded spec."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import InstanceOf

from selfverify._internal.base import Frozen, digest
from selfverify.errors import SpecError
from selfverify.records.reader import RecordReader
from selfverify.records.spellings import DateOrder
from selfverify.records.types import show, show_call, type_name
from selfverify.specs.domains import Domain
from selfverify.specs.fields import Field

ENTRY_POINTS = {
    "check": ("query", "fact", "answer_key", "context", "external_answers"),
    "match": ("query", "fact"),
    "select": ("query", "facts", "answer_key"),
}
CLAUSES = "rule_clauses"
"""The optional function that gives a true-or-false rule's reasons: a (sentence, met, detail) for each clause."""
APPLIES = "rule_applies"
"""The optional function that says whether the rule applies to a record."""
LABEL = "expected"


class Example(Frozen):
    rule: str
    arguments: tuple[Any, ...]
    expected: Any = None
    valid: bool = True  # False for "is not a valid input"
    applies: bool = True  # False for "the rule does not apply"
    where: str = ""

    def __str__(self) -> str:
        return show_call(self.rule, self.arguments) + (f" == {show(self.expected)}" if self.valid else " == invalid")


class Rule(Frozen):
    """One function to write: a paragraph over a record's fields, or a typed signature with its sentence."""

    name: str
    parameters: dict[str, Any]
    returns: Any
    prose: str
    examples: tuple[Example, ...] = ()
    unlabelled: tuple[tuple[Any, ...], ...] = ()  # real inputs whose result nobody gave
    not_applicable: tuple[tuple[Any, ...], ...] = ()  # inputs that it is said not to apply to
    calls: tuple[str, ...] = ()  # earlier rules that it may call
    examples_file: str | None = None  # where a paragraph keeps its records, beside spec.md
    reply: str | None = None  # the field that holds the text under test
    sees_reasoning: bool = False
    inferred: bool = False  # its types come from records, so they do not fence in later ones
    date_order: DateOrder | None = None
    spec: str
    where: str

    @property
    def reader(self) -> RecordReader:
        """Turns raw records into its arguments."""
        return RecordReader(self.parameters, self.reply, self.sees_reasoning, self.inferred, self.date_order)

    @property
    def labelled(self) -> list[Example]:
        return [example for example in self.examples if example.valid]

    @property
    def signature(self) -> str:
        parameters = ", ".join(f"{name}: {type_name(kind)}" for name, kind in self.parameters.items())
        return f"{self.name}({parameters}) -> {type_name(self.returns)}"


class Condition(Frozen):
    """One of Check's conditions, and the rule that computes it."""

    name: str
    sentence: str
    rule: str
    field: str | None = None  # the fact's field that the sentence is about, where it could be about any


class Spec(Frozen):
    name: str
    description: str = ""
    cue: str | None = None  # a regular expression for words that suggest this spec
    words: dict[str, dict[Any, str]] = {}  # by field of the query: each value, with the pattern that says it
    notes: str = ""  # the text above the first rule, which tells a model what the fields mean
    over_records: tuple[str, ...] = ()  # see `record_rules`
    paragraph: str | None = None  # the English of the entry, Match or Select; None in a spec made of signatures
    rules: dict[str, Rule]  # all that a verifier needs, its own and borrowed, each after those that it depends on
    query: InstanceOf[Field] | None = None
    fact: dict[str, InstanceOf[Field]] = {}
    conditions: tuple[Condition, ...] = ()
    match: str | None = None
    select: str | None = None
    answer: str | None = None
    entry: str | None = None
    offers: tuple[str, ...] = ()  # the usual conditions, in the spec whose verifier lends their code to others
    label: str = LABEL  # the column of a record's label
    inputs: dict[str, Domain] = {}  # by the name of a parameter
    texts: dict[str, str]  # of it and each spec that it uses: spec.md under NAME, steps.md under NAME/steps.md
    folders: dict[str, Path] = {}  # where those specs are; empty for a spec read out of a lock

    @property
    def kind(self) -> Literal["match", "select", "plain", "library"]:
        return "match" if self.match else "select" if self.select else "plain" if self.entry else "library"

    @property
    def check(self) -> tuple[str, ...]:
        return tuple(condition.name for condition in self.conditions)

    @property
    def entry_points(self) -> tuple[str, ...]:
        return {"plain": (self.entry or "",), "library": self.offers}.get(self.kind, ("check", self.kind))

    @property
    def entry_rule(self) -> Rule:
        """The rule of a plain spec."""
        if not self.entry:
            raise SpecError(f'"{self.name}" is about facts, so it has no rule over records.')
        return self.rules[self.entry]

    @property
    def main_rule(self) -> Rule:
        """The rule that decides: a plain spec's entry, or a constraint type's rule for Match or Select."""
        spec = self.runnable()
        return spec.rules[spec.entry or spec.match or spec.select or ""]

    @property
    def record_rules(self) -> dict[str, Rule]:
        """The whole rules, each over a record's fields: a plain spec's entry, and a constraint type's own English."""
        return {name: self.rules[name] for name in self.over_records}

    @property
    def steps(self) -> list[str]:
        """The rules that only help a small model. In a spec made of signatures there are none: each is the English."""
        return [name for name in self.rules if self.paragraph and name not in self.over_records]

    @property
    def hash(self) -> str:
        return digest(json.dumps(self.texts, sort_keys=True))

    def runnable(self) -> "Spec":
        """Itself, unless it only lends rules to other specs."""
        if not self.entry_points:
            raise SpecError(
                f'"{self.name}" only lends rules to other specs: its front matter has no record, fact, match, select '
                "or entry."
            )
        return self

    def records_path(self, rule: Rule) -> Path | None:
        """Where a rule's records are kept; None if they stand under its signature, or the spec is a lock's copy."""
        return self.folders[rule.spec] / rule.examples_file if rule.examples_file and self.folders else None

    def parameters(self, function: str) -> tuple[str, ...]:
        return tuple(self.rules[function].parameters) if function in self.rules else ENTRY_POINTS[function]

    def helpers(self, names: Iterable[str]) -> list[str]:
        """The rules that these may call, directly or not, in the spec's order."""
        found: set[str] = set()
        waiting = [helper for name in names for helper in self.rules[name].calls]
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                waiting += self.rules[name].calls
        return [name for name in self.rules if name in found]
