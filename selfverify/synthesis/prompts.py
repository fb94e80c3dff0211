"""The prompts of synthesis. They may show a reference's results, never its source."""

import json
from pathlib import Path
from typing import Any

from selfverify._internal.base import Root
from selfverify._internal.templates import renderer
from selfverify.llm import CAPABLE, Message, Profile, Request
from selfverify.records.types import field_names, records_in, show, show_call, type_name
from selfverify.specs import Rule, load_spec
from selfverify.specs.fields import Field, RecordField
from selfverify.specs.model import CLAUSES
from selfverify.specs.wiring import Wiring
from selfverify.synthesis.held_out import HeldOut
from selfverify.synthesis.sets.outline import tool_lines
from selfverify.validation.suite import UNKNOWN, Suite
from selfverify_sandbox.library import EXPORTS

render = renderer(Path(__file__).with_name("templates"))


def fenced(code: str) -> str:
    return f"```python\n{code.rstrip()}\n```"


def whole_request(suite: Suite, profile: Profile, held_out: HeldOut, *, has_usual_conditions: bool = False) -> Request:
    """Asks for the whole verifier in one reply. Of a spec that has steps, it shows the English alone."""
    spec = suite.spec
    if spec.paragraph is None or suite.needs_steps:
        task = _from_signatures(suite)
    elif spec.kind == "plain":
        task = _from_paragraph(spec.entry_rule, held_out)
    else:
        task = _from_constraint_type(suite, held_out, has_usual_conditions)
    messages = (Message(role="user", content=task),)
    return Request(messages=messages, max_tokens=profile.reply_tokens, opening="```python", stop=("```",))


def one_shot_prompt(constraint: str, *, root: Root = None) -> str:
    """The prompt that asks for a whole verifier, for a chat window or a coding agent."""
    spec = load_spec(constraint, root=root).runnable()
    return whole_request(Suite(spec), CAPABLE, HeldOut(spec, CAPABLE)).messages[0].content


def _from_paragraph(rule: Rule, held_out: HeldOut) -> str:
    examples = held_out.first_records(rule)
    return render(
        "paragraph.j2",
        tools=tool_lines([*rule.unlabelled, *(example.arguments for example in held_out.seen(rule))]),
        rule=rule,
        types={name: type_name(kind) for name, kind in rule.parameters.items()},
        records=record_types([rule]),
        returns="True if the rule holds, and otherwise False" if rule.returns is bool else type_name(rule.returns),
        examples=examples,
        clauses=CLAUSES if rule.returns is bool else None,
        modules=modules(),
    )


def _from_constraint_type(suite: Suite, held_out: HeldOut, has_usual_conditions: bool) -> str:
    spec, wiring = suite.spec, Wiring(suite.spec)
    paragraphs = [spec.rules[name] for name in suite.functions if name in spec.rules]
    source = wiring.render()
    values = _paths(f"query[{json.dumps(spec.name)}]", spec.query) if spec.query else {}
    for name, field in spec.fact.items():
        values |= _paths(f"fact[{json.dumps(name)}]", field)
    cases: list[Any] = [
        _example_call(suite, entry) for entry in spec.entry_points if entry in suite.reference.functions
    ]
    return render(
        "constraint.j2",
        spec=spec,
        values=values,
        wiring=wiring,
        has_usual_conditions=has_usual_conditions,
        paragraphs=paragraphs,
        chooser=next((rule for rule in paragraphs if rule.name in (spec.match, spec.select)), None),
        chooser_wiring=source[source.index(f"def {spec.kind}(") :],
        cases=cases + [example for rule in paragraphs for example in held_out.first_records(rule)],
        modules=modules(),
    )


def _paths(path: str, field: Field) -> dict[str, str]:
    """Where each of a field's values is found, and its type."""
    if isinstance(field, RecordField):
        inner = (_paths(f"{path}[{json.dumps(name)}]", part) for name, part in field.fields.items())
        return {key: kind for paths in inner for key, kind in paths.items()}
    parts = ", ".join(f'"{part}" ({type_name(kind)})' for part, kind in field.parts.items())
    return {path: f"a dict with {parts}" if parts else type_name(field.kind)}


def _from_signatures(suite: Suite) -> str:
    spec, wiring = suite.spec, Wiring(suite.spec)
    fields = wiring.checking.fields | wiring.choosing.fields
    wanted = [name for rule in spec.rules.values() if rule.name in wiring.rules for name in rule.parameters]
    wanted = [form for name in wanted for form in (name, name.removeprefix("all_"), name.removeprefix("all_")[:-1])]
    return render(
        "signatures.j2",
        spec=spec,
        records=record_types(list(spec.rules.values())),
        has_reference=suite.reference.complete,
        bindings={name: fields[name].code for name in wanted if name in fields},
        per_fact=getattr(wiring.answer, "per_fact", False),
        cases=[_example_call(suite, entry) for entry in spec.entry_points if entry not in spec.rules],
        modules=modules(),
    )


def record_types(rules: list[Rule]) -> dict[str, dict[str, str]]:
    kinds = [kind for rule in rules for kind in (*rule.parameters.values(), rule.returns)]
    return {record.__name__: field_names(record) for record in records_in(*kinds)}


def modules() -> list[str]:
    return [name for name in EXPORTS if not name.startswith("_")]


def _example_call(suite: Suite, entry: str) -> str:
    trial = suite.illustration(entry)
    result = "" if trial.expected is UNKNOWN else f" == {show(trial.expected)}"
    return f"{show_call(entry, trial.arguments)}{result}"


def with_repair(request: Request, code: str, failure: str, *, step: str | None) -> Request:
    """`step` names the one function that was asked for, if it was not the whole verifier."""
    turns = (
        Message(role="assistant", content=fenced(code)),
        Message(role="user", content=render("repair.j2", failure=failure, wanted=step, is_step=bool(step))),
    )
    return request.model_copy(update={"messages": request.messages + turns})
