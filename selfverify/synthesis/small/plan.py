"""Write a verifier one rule at a time: for a small model, and for a spec that consists of signatures."""

import functools
import textwrap
from pathlib import Path

import yaml

from selfverify._internal.templates import renderer
from selfverify.llm import Message, Profile, Request
from selfverify.specs import Rule, Spec
from selfverify.synthesis import prompts
from selfverify.synthesis.held_out import HeldOut
from selfverify.synthesis.small import assembly
from selfverify.synthesis.tasks import ROUNDS, Approach, Budget, Plan, Task
from selfverify.synthesis.usual_conditions import UsualConditions
from selfverify.validation.suite import Suite

TEMPLATES = Path(__file__).with_name("templates")
SHOWN_EXAMPLES = 8  # of a step
STEPS_IN_A_PARAGRAPH = 2  # how much more room a small model gets for a paragraph than for a step

_IN_TURN = (Approach.FRESH, Approach.REPAIR)
STEP_AGAINST_REFERENCE = Budget(samples=200, batches=(2, 4, 8), approaches=_IN_TURN)
STEP_BY_AGREEMENT = Budget(samples=200, batches=(4, 8), approaches=_IN_TURN, quorum=3, patience=3)

_render = renderer(TEMPLATES)


def paragraph_budget(profile: Profile) -> Budget:
    """A small model's repairs of a paragraph do no better than fresh samples. Edits of its near misses do."""
    return Budget(samples=ROUNDS * profile.samples, batches=(profile.samples,), approaches=(Approach.FRESH,))


def needs_rule_by_rule(suite: Suite, profile: Profile) -> bool:
    return profile.needs_steps or suite.spec.paragraph is None or suite.needs_steps


def rule_by_rule(suite: Suite, profile: Profile, held_out: HeldOut, usual: UsualConditions | None) -> Plan:
    spec = suite.spec
    own = [name for name, rule in spec.rules.items() if rule.spec == spec.name]
    wanted = {*own, *spec.helpers(own)} if usual else set(spec.rules)
    assemble = functools.partial(assembly.assemble, spec, usual.code if usual else "")
    plan = Plan("rules", [], assemble, uses_steps=bool(wanted & set(spec.steps)))
    rules = [rule for rule in spec.rules.values() if rule.name in wanted]
    plan.tasks += [rule_task(suite, rule, profile, held_out, plan.accepted) for rule in rules]
    return plan


def rule_task(suite: Suite, rule: Rule, profile: Profile, held_out: HeldOut, accepted: dict[str, str]) -> Task:
    """`accepted` holds the code of the earlier rules by the time that this task is run."""
    spec, is_step = suite.spec, _is_step(suite.spec, rule)
    step_budget = STEP_BY_AGREEMENT if suite.is_open(rule.name) else STEP_AGAINST_REFERENCE
    return Task(
        name=rule.name,
        request=rule_request(spec, rule, profile, held_out),
        functions=(rule.name,),
        budget=step_budget if is_step else paragraph_budget(profile),
        extract=lambda reply: assembly.rule_code(reply, spec, rule.name),
        complete=lambda code: assembly.with_helpers(spec, rule.name, code, accepted),
        must_agree=is_step,
    )


def rule_request(spec: Spec, rule: Rule, profile: Profile, held_out: HeldOut) -> Request:
    """Asks for one function, in a form that a small model can follow."""
    is_step, records = _is_step(spec, rule), prompts.record_types([rule])
    task = _render(
        "rule.j2",
        helpers=[spec.rules[name].signature for name in rule.calls],
        signature=rule.signature,
        records=records,
        prose=rule.prose,
        examples=rule.labelled[:SHOWN_EXAMPLES] if is_step else held_out.first_records(rule),
    )
    signature = f"{rule.name}({', '.join(rule.parameters)})" if records else rule.signature
    return Request(
        messages=(*_preamble(), Message(role="user", content=task)),
        max_tokens=profile.step_tokens * (1 if is_step else STEPS_IN_A_PARAGRAPH),
        opening=f"```python\ndef {signature}:" + ("" if is_step else "\n"),
        stop=("```", "\ndef ", "\nprint", "\nassert"),
        banned=() if "#" in task else ("#", " #", ' """'),
    )


def _is_step(spec: Spec, rule: Rule) -> bool:
    """Every rule of a spec of signatures is written as a step is."""
    return spec.paragraph is None or rule.name in spec.steps


@functools.cache
def _preamble() -> tuple[Message, ...]:
    """First in every prompt, so that a server's prompt cache pays for it once."""
    messages = [Message(role="system", content=_render("system.j2"))]
    for worked in yaml.safe_load((TEMPLATES / "worked.yaml").read_bytes()):
        code = f"def {worked['signature']}:\n{textwrap.indent(worked['body'], '    ')}"
        messages.append(Message(role="user", content=_render("rule.j2", **{"helpers": [], "records": {}} | worked)))
        messages.append(Message(role="assistant", content=prompts.fenced(code)))
    return tuple(messages)
