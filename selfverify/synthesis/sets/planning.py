"""Ask a model for a plan in JSON, and once more if the plan has faults."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from selfverify._internal.base import explain
from selfverify._internal.templates import renderer
from selfverify.errors import SynthesisError
from selfverify.llm import Message, Model, Request, complete, profile_of
from selfverify.llm.json_reply import json_objects

REPLY_TOKENS = 16_000
TYPES = 'str, int, float, bool, date, datetime, list[str], list[int], or choices such as Literal["a", "b"]'

Plan = TypeVar("Plan", bound=BaseModel)

_render = renderer(Path(__file__).with_name("templates"))


def ask(
    model: Model, template: str, shape: type[Plan], *, faults: Callable[[Plan], list[str]], seed: int, **values: Any
) -> Plan:
    """The second plan may still have faults. Raises SynthesisError if neither reply holds a plan."""
    if profile_of(model).needs_steps:
        raise SynthesisError(f"{model.name} is too small for this. Name a capable model: --model or --model-command.")
    messages = [Message(role="user", content=_render(template, types=TYPES, **values))]
    plan: Plan | None = None
    for _ in range(2):
        request = Request(messages=tuple(messages), max_tokens=REPLY_TOKENS, seed=seed)
        (reply,) = complete(model, request, usable=lambda reply: isinstance(_read(reply.text, shape), shape))
        read = _read(reply.text, shape)
        plan, found = (plan, [read]) if isinstance(read, str) else (read, faults(read))
        if not found:
            break
        again = "\n".join(["That has faults. Give the whole JSON object again, with these put right:", *found])
        messages += [Message(role="assistant", content=reply.text), Message(role="user", content=again)]
    if plan is None:
        raise SynthesisError(f"The reply of {model.name} could not be used. {found[0]} Run the command again.")
    return plan


def _read(text: str, shape: type[Plan]) -> Plan | str:
    """The plan, or what is wrong with the text."""
    if not (objects := json_objects(text)):
        return "It holds no whole JSON object."
    try:
        return shape.model_validate_json(max(objects, key=len))
    except ValidationError as error:
        return f"{explain(error)}."
