"""Bind each rule's parameters by name, and render the entry points that result. The wiring holds no logic.

A parameter names a field, or an earlier rule, whose value it then receives. Under `select`, `all_x` receives the
list of `x` over all facts.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from selfverify.records.types import fits, type_name
from selfverify.specs.fields import Field, RecordField
from selfverify.specs.model import Spec

# Names that the rendered code uses, which a rule must not hide.
RESERVED = (
    "query",
    "fact",
    "facts",
    "answer_key",
    "context",
    "external_answers",
    "failed_condition",
    "i",
    "used",
    "date",
)


class WiringError(Exception):
    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


@dataclass(frozen=True)
class Bound:
    code: str
    kind: Any
    per_fact: bool = False


class Scope:
    """The names that rules can ask for inside one entry point, and the steps that compute them."""

    def __init__(self, spec: Spec, entry: str) -> None:
        self._spec, self._entry = spec, entry
        self.rules: set[str] = set()
        self.steps: dict[str, str] = {}
        self.fields = _fields(spec, entry)

    def value(self, name: str, key: str, wanted: Any = None, field: str | None = None) -> Bound:
        """The result of the rule `name`, which the front matter lists under `key`.

        Given a fact's `field`, a parameter called `value` receives it, and one named after a part receives its part.
        """
        if name not in self._spec.rules:
            raise WiringError(key, f'{key} names "{name}", which is not a rule. Rules: {", ".join(self._spec.rules)}.')
        rule = self._spec.rules[name]
        if wanted and rule.returns not in wanted:
            raise WiringError(key, f'"{name}" must return {type_name(wanted[0])} to be used under {key}.')
        self.rules.add(name)
        arguments = []
        for parameter, kind in rule.parameters.items():
            of_field = field and self.fields.get(field if parameter == "value" else f"{field}_{parameter}")
            bound = of_field or self._bind(parameter, name, key)
            if not fits(bound.kind, kind):
                raise WiringError(
                    key, f'rule "{name}" takes {parameter}: {type_name(kind)}, but that is {type_name(bound.kind)}.'
                )
            arguments.append(bound)
        call = f"{name}({', '.join(argument.code for argument in arguments)})"
        result = Bound(call, rule.returns, any(argument.per_fact for argument in arguments))
        if self._entry == "check":  # inline, so that a failed condition keeps later ones from running
            return result
        if self._entry == "select" and result.per_fact:
            return Bound(f"{self.column(name, result)}[i]", rule.returns, per_fact=True)
        self.steps[f"{name}_value"] = call
        return Bound(f"{name}_value", rule.returns)

    def column(self, name: str, bound: Bound) -> str:
        if bound.code != f"all_{name}[i]":
            self.steps[f"all_{name}"] = f"[{bound.code} for i, fact in enumerate(facts)]"
        return f"all_{name}"

    def _bind(self, parameter: str, rule: str, key: str) -> Bound:
        order = list(self._spec.rules)
        known = [*self.fields, *order[: order.index(rule)]]
        if parameter in known:
            return self.fields.get(parameter) or self.value(parameter, key)
        if self._entry == "select" and parameter.startswith("all_"):
            for name in (parameter[4:], parameter[4:].removesuffix("s")):
                if name in known:
                    bound = self._bind(name, rule, key)
                    return Bound(self.column(name, bound), list[bound.kind])  # type: ignore[name-defined]
        raise WiringError(
            key,
            f'rule "{rule}" takes "{parameter}", which is neither an earlier rule nor a field under {self._entry}. '
            f"Fields: {', '.join(self.fields)}.",
        )


def _fields(spec: Spec, entry: str) -> dict[str, Bound]:
    names = {side: Bound(f'fact["{side}"]', str | None, True) for side in ("subject", "relation", "object")}
    names |= {f"query_{side}": Bound(f'query["{side}"]', str | None) for side in list(names)}
    if entry != "match":
        names["answer"] = Bound("fact[answer_key]", str | None, True)
        names["given"] = Bound('query["object" if answer_key == "subject" else "subject"]', str)
    if entry == "check":
        names |= {"context": Bound("context", str), "external_answers": Bound("external_answers", list[str] | None)}
    for name, field in spec.fact.items():
        _add(names, "", name, field, f"fact[{json.dumps(name)}]")
    value = f"query[{json.dumps(spec.name)}]"
    if isinstance(spec.query, RecordField):
        for name, field in spec.query.fields.items():
            _add(names, "query_", name, field, f"{value}[{json.dumps(name)}]")
    elif spec.query:
        _add(names, "query_", spec.name.replace("-", "_"), spec.query, value)
    return names


def _add(names: dict[str, Bound], prefix: str, name: str, field: Field, code: str) -> None:
    """A part of a field goes by `time_start`, and by `start` alone if it is the first of that name."""
    if not field.parts:
        names[prefix + name] = Bound(code, field.kind, not prefix)
    for part, kind in field.parts.items():
        bound = Bound(f'{code}["{part}"]', kind, not prefix)
        names.setdefault(prefix + part, bound)
        names[f"{prefix}{name}_{part}"] = bound


class Wiring:
    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.checking, self.choosing = Scope(spec, "check"), Scope(spec, spec.kind)
        self.conditions = {
            condition.name: self.checking.value(condition.rule, "check", [bool], condition.field).code
            for condition in spec.conditions
        }
        self.score = spec.match and self.choosing.value(spec.match, "match", [float, bool])
        self.use = spec.select and self.choosing.value(spec.select, "select", [bool])
        self.answer = spec.answer and self.choosing.value(spec.answer, "answer")
        if spec.entry and spec.entry not in spec.rules:
            raise WiringError(
                "entry", f'entry names "{spec.entry}", which is not a rule. Rules: {", ".join(spec.rules)}.'
            )
        self.rules = self.checking.rules | self.choosing.rules | ({spec.entry} if spec.entry else set())

    def rules_of(self, entry: str) -> set[str]:
        """The rules that an entry point calls itself."""
        return self.checking.rules if entry == "check" else self.choosing.rules

    def render(self) -> str:
        """The source of the entry points; empty for a plain spec."""
        from selfverify._internal.templates import renderer

        return renderer(Path(__file__).parent)("wiring.py.j2", **vars(self)) if self.conditions else ""

    def render_check(self) -> str:
        """The source of `failed_condition` and `check` alone."""
        return self.render().partition(f"def {self.spec.kind}(")[0].rstrip()
