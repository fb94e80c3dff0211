"""The prompts of synthesis. They may show a reference's results, never its source."""

import functools
import textwrap
from pathlib import Path
from typing import Any

import yaml

from selfverify._base import Root
from selfverify._templates import renderer
from selfverify.llm import Message, Request
from selfverify.specs import Rule, Spec, load_spec
from selfverify.specs.types import show, show_call
from selfverify.specs.wiring import Wiring
from selfverify.validation import Suite
from selfverify.validation.suite import UNKNOWN
from selfverify_sandbox.library import EXPORTS

TEMPLATES = Path(__file__).with_name("templates")
SHOWN_EXAMPLES = 8
render = renderer(TEMPLATES)


def fenced(code: str) -> str:
    return f"```python\n{code.rstrip()}\n```"


@functools.cache
def _preamble() -> tuple[Message, ...]:
    """First in every prompt, so that a server's prompt cache pays for it once."""
    messages = [Message(role="system", content=render("system.j2"))]
    for worked in yaml.safe_load((TEMPLATES / "worked.yaml").read_bytes()):
        code = f"def {worked['signature']}:\n{textwrap.indent(worked['body'], '    ')}"
        messages.append(Message(role="user", content=render("rule.j2", **{"helpers": []} | worked)))
        messages.append(Message(role="assistant", content=fenced(code)))
    return tuple(messages)


def rule_request(spec: Spec, rule: Rule) -> Request:
    task = render(
        "rule.j2",
        helpers=[spec.rules[name].signature for name in rule.calls],
        signature=rule.signature,
        prose=rule.prose,
        examples=[example for example in rule.examples if example.valid][:SHOWN_EXAMPLES],
    )
    return Request(
        messages=(*_preamble(), Message(role="user", content=task)),
        max_tokens=160,
        opening=f"```python\ndef {rule.signature}:",
        stop=("```", "\ndef ", "\nprint", "\nassert"),
        banned=() if "#" in task else ("#", " #", ' """'),
    )


def whole_request(suite: Suite) -> Request:
    spec, wiring = suite.spec, Wiring(suite.spec)
    fields = wiring.checking.fields | wiring.choosing.fields
    wanted = [name for rule in spec.rules.values() if rule.name in wiring.rules for name in rule.parameters]
    wanted = [form for name in wanted for form in (name, name.removeprefix("all_"), name.removeprefix("all_")[:-1])]
    task = render(
        "whole.j2",
        spec=spec,
        modules=EXPORTS,
        has_reference=suite.reference.complete,
        bindings={name: fields[name].code for name in wanted if name in fields},
        per_fact=getattr(wiring.answer, "per_fact", False),
        cases=[_example_call(suite, entry) for entry in spec.entry_points if entry not in spec.rules],
    )
    return Request(messages=(Message(role="user", content=task),), max_tokens=1200, opening="```python", stop=("```",))


def _example_call(suite: Suite, entry: str) -> str:
    trial = suite.illustration(entry)
    result: Any = "" if trial.expected is UNKNOWN else f" == {show(trial.expected)}"
    return f"{show_call(entry, trial.arguments)}{result}"


def with_repair(request: Request, wanted: str, code: str, failure: str) -> Request:
    turns = (
        Message(role="assistant", content=fenced(code)),
        Message(role="user", content=render("repair.j2", failure=failure, wanted=wanted)),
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


def one_shot_prompt(constraint: str, *, root: Root = None) -> str:
    """The prompt that asks for a whole verifier, for a chat window or a coding agent."""
    return whole_request(Suite(load_spec(constraint, root=root).runnable())).messages[0].content
