"""A loaded spec."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import InstanceOf

from selfverify._base import Frozen, digest
from selfverify.errors import SpecError
from selfverify.specs.domains import Domain
from selfverify.specs.fields import Field
from selfverify.specs.types import show, show_call, type_name

ENTRY_POINTS = {
    "check": ("query", "fact", "answer_key", "context", "external_answers"),
    "match": ("query", "fact"),
    "select": ("query", "facts", "answer_key"),
}


class Example(Frozen):
    rule: str
    arguments: tuple[Any, ...]
    expected: Any = None
    valid: bool = True  # False for "is not a valid input"
    where: str = ""

    def __str__(self) -> str:
        return show_call(self.rule, self.arguments) + (f" == {show(self.expected)}" if self.valid else " == invalid")


class Rule(Frozen):
    name: str
    parameters: dict[str, Any]
    returns: Any
    prose: str
    examples: tuple[Example, ...]
    calls: tuple[str, ...] = ()  # earlier rules that the prose names
    spec: str
    where: str

    @property
    def signature(self) -> str:
        parameters = ", ".join(f"{name}: {type_name(kind)}" for name, kind in self.parameters.items())
        return f"{self.name}({parameters}) -> {type_name(self.returns)}"


class Spec(Frozen):
    name: str
    description: str = ""
    cue: str | None = None  # a regular expression that a question must hold for the spec to be considered
    words: dict[str, dict[Any, str]] = {}  # by field of the query: each value, with the pattern that says it
    notes: str = ""  # the text above the first rule, which tells a model what the fields mean
    rules: dict[str, Rule]  # all that a verifier needs, its own and borrowed, each after those that it depends on
    query: InstanceOf[Field] | None = None
    fact: dict[str, InstanceOf[Field]] = {}
    check: tuple[str, ...] = ()
    match: str | None = None
    select: str | None = None
    answer: str | None = None
    entry: str | None = None
    inputs: dict[str, Domain] = {}  # by the name of a parameter
    texts: dict[str, str]  # spec.md of each spec that it uses, then its own
    folders: dict[str, Path] = {}  # where those are; empty for a spec read out of a lock

    @property
    def kind(self) -> Literal["match", "select", "plain", "library"]:
        return "match" if self.match else "select" if self.select else "plain" if self.entry else "library"

    @property
    def entry_points(self) -> tuple[str, ...]:
        return {"plain": (self.entry or "",), "library": ()}.get(self.kind, ("check", self.kind))

    @property
    def hash(self) -> str:
        return digest(json.dumps(self.texts, sort_keys=True))

    def runnable(self) -> "Spec":
        """Itself, unless it only lends rules to other specs."""
        if self.kind == "library":
            raise SpecError(
                f'"{self.name}" only lends rules to other specs: its front matter has no match, select or entry.'
            )
        return self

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
