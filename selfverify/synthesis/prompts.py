"""The prompts of synthesis. They may show a reference's results, never its source."""

import functools
import json
import textwrap
from pathlib import Path
from typing import Any

import yaml

from selfverify._internal.base import Root
from selfverify._internal.templates import renderer
from selfverify.llm import CAPABLE, Message, Profile, Request
from selfverify.records.types import field_names, records_in, show, show_call, type_name
from selfverify.specs import Example, Rule, Spec, load_spec
from selfverify.specs.fields import Field, RecordField
from selfverify.specs.model import CLAUSES
from selfverify.specs.wiring import Wiring
from selfverify.synthesis.held_out import HeldOut
from selfverify.validation import Suite
from selfverify.validation.suite import UNKNOWN
from selfverify_sandbox.library import EXPORTS

TEMPLATES = Path(__file__).with_name("templates")
SHOWN_EXAMPLES = 8  # of a signature
SHOWN_RECORDS = 6  # of a paragraph, in the first prompt
STEPS_IN_A_PARAGRAPH = 2  # how much more room a small model gets for a paragraph than for a step
render = renderer(TEMPLATES)


def fenced(code: str) -> str:
    return f"```python\n{code.rstrip()}\n```"


def room_for_records(profile: Profile) -> int:
    """In characters. A model that needs steps is also slow to read, and is confused by long inputs."""
    return 700 if profile.needs_steps else profile.context_tokens // 2


@functools.cache
def _preamble() -> tuple[Message, ...]:
    """First in every prompt, so that a server's prompt cache pays for it once."""
    messages = [Message(role="system", content=render("system.j2"))]
    for worked in yaml.safe_load((TEMPLATES / "worked.yaml").read_bytes()):
        code = f"def {worked['signature']}:\n{textwrap.indent(worked['body'], '    ')}"
        messages.append(Message(role="user", content=render("rule.j2", **{"helpers": [], "records": {}} | worked)))
        messages.append(Message(role="assistant", content=fenced(code)))
    return tuple(messages)


def rule_request(spec: Spec, rule: Rule, profile: Profile, held_out: HeldOut) -> Request:
    """Asks for one function, in a form that a small model can follow."""
    examples = _records(rule, profile, held_out) if rule.is_paragraph else rule.labelled[:SHOWN_EXAMPLES]
    signature = f"{rule.name}({', '.join(rule.parameters)})" if _record_types([rule]) else rule.signature
    task = render(
        "rule.j2",
        helpers=[spec.rules[name].signature for name in rule.calls],
        signature=rule.signature,
        records=_record_types([rule]),
        prose=rule.prose,
        examples=examples,
    )
    return Request(
        messages=(*_preamble(), Message(role="user", content=task)),
        max_tokens=profile.step_tokens * (STEPS_IN_A_PARAGRAPH if rule.is_paragraph else 1),
        opening=f"```python\ndef {signature}:" + ("\n" if rule.is_paragraph else ""),
        stop=("```", "\ndef ", "\nprint", "\nassert"),
        banned=() if "#" in task else ("#", " #", ' """'),
    )


def whole_request(suite: Suite, profile: Profile, held_out: HeldOut) -> Request:
    """Asks for the whole verifier in one reply. Of a spec that has steps, it shows the English alone."""
    spec = suite.spec
    if spec.paragraph is None or suite.needs_steps:
        task = _from_signatures(suite)
    elif spec.kind == "plain":
        task = _from_paragraph(spec.entry_rule, profile, held_out)
    else:
        task = _from_constraint_type(suite, profile, held_out)
    messages = (Message(role="user", content=task),)
    return Request(messages=messages, max_tokens=profile.reply_tokens, opening="```python", stop=("```",))


def one_shot_prompt(constraint: str, *, root: Root = None) -> str:
    """The prompt that asks for a whole verifier, for a chat window or a coding agent."""
    spec = load_spec(constraint, root=root).runnable()
    return whole_request(Suite(spec), CAPABLE, HeldOut(spec)).messages[0].content


def _from_paragraph(rule: Rule, profile: Profile, held_out: HeldOut) -> str:
    return render(
        "paragraph.j2",
        rule=rule,
        types={name: type_name(kind) for name, kind in rule.parameters.items()},
        records=_record_types([rule]),
        returns="True if the rule holds, and otherwise False" if rule.returns is bool else type_name(rule.returns),
        examples=_records(rule, profile, held_out),
        clauses=CLAUSES if rule.returns is bool else None,
        modules=_modules(),
    )


def _from_constraint_type(suite: Suite, profile: Profile, held_out: HeldOut) -> str:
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
        paragraphs=paragraphs,
        chooser=next((rule for rule in paragraphs if rule.name in (spec.match, spec.select)), None),
        chooser_wiring=source[source.index(f"def {spec.kind}(") :],
        cases=cases + [example for rule in paragraphs for example in _records(rule, profile, held_out)],
        modules=_modules(),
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
        records=_record_types(list(spec.rules.values())),
        has_reference=suite.reference.complete,
        bindings={name: fields[name].code for name in wanted if name in fields},
        per_fact=getattr(wiring.answer, "per_fact", False),
        cases=[_example_call(suite, entry) for entry in spec.entry_points if entry not in spec.rules],
        modules=_modules(),
    )


def _records(rule: Rule, profile: Profile, held_out: HeldOut) -> list[Example]:
    return held_out.first_records(rule, count=SHOWN_RECORDS, characters=room_for_records(profile))


def _record_types(rules: list[Rule]) -> dict[str, dict[str, str]]:
    kinds = [kind for rule in rules for kind in (*rule.parameters.values(), rule.returns)]
    return {record.__name__: field_names(record) for record in records_in(*kinds)}


def _modules() -> list[str]:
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


def with_variation(request: Request, wanted: str, passed: list[str]) -> Request:
    again = Message(role="user", content=render("vary.j2", wanted=wanted))
    turns = [turn for code in passed[-2:] for turn in (Message(role="assistant", content=fenced(code)), again)]
    return request.model_copy(update={"messages": (*request.messages, *turns), "max_tokens": _room(request, passed)})


def with_branch(request: Request, passed: list[str]) -> Request:
    """A small model writes a simple rule the same way every time. Made to start with `if`, it finds other ways."""
    return request.model_copy(update={"opening": f"{request.opening}\n    if", "max_tokens": _room(request, passed)})


def _room(request: Request, passed: list[str]) -> int:
    """A batch takes as long as its longest sample, and one far longer than code that passed is rambling."""
    return min([request.max_tokens, *(40 + len(code) // 3 for code in passed)])
