"""Ask a model for data of a given shape. What comes back is checked by pydantic and never executed."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from selfverify._internal.base import explain
from selfverify._internal.templates import renderer
from selfverify.errors import BadReply
from selfverify.llm import Message, Model, Reply, Request, complete
from selfverify.llm.json_reply import json_objects

TEMPLATES = Path(__file__).with_name("templates")
render = renderer(TEMPLATES)


class Shape(BaseModel):
    """Its schema is closed, as strict servers demand. A reply's extra keys are still ignored."""

    model_config = ConfigDict(json_schema_extra={"additionalProperties": False})


S = TypeVar("S", bound=Shape)


def shape_of(title: str, /, **fields: Any) -> type[Shape]:
    """A shape whose fields are known only once a spec is loaded."""
    required: dict[str, Any] = {name: (kind, ...) for name, kind in fields.items()}
    return create_model(title, __base__=Shape, **required)


def list_of(kind: Any) -> Any:
    return list[kind]


def conversation(instructions: str, shown: Sequence[tuple[str, Any]], task: str) -> tuple[Message, ...]:
    """Instructions and worked examples come first, so that a server's prompt cache pays for them once."""
    messages = [Message(role="system", content=instructions)]
    for given, reply in shown:
        messages += [
            Message(role="user", content=given),
            Message(role="assistant", content=json.dumps(reply, ensure_ascii=False)),
        ]
    return (*messages, Message(role="user", content=task))


def request_data(model: Model, shape: type[S], messages: tuple[Message, ...], *, max_tokens: int, **steering: Any) -> S:
    """A reply that does not fit is asked for once more, and is not cached."""
    request = Request(messages=messages, max_tokens=max_tokens, json_schema=shape.model_json_schema(), **steering)

    def fits(reply: Reply) -> bool:
        try:
            _read(reply, shape)
        except BadReply:
            return False
        return True

    def ask(request: Request) -> S:
        (reply,) = complete(model, request, usable=fits)
        try:
            return _read(reply, shape)
        except BadReply as cause:
            raise BadReply(
                f"{model.name} did not reply with the JSON asked for ({cause}): {reply.text[:120]!r}"
            ) from None

    try:
        return ask(request)
    except BadReply:
        return ask(request.model_copy(update={"temperature": 0.4, "seed": 1, "max_tokens": 2 * max_tokens}))


def _read(reply: Reply, shape: type[S]) -> S:
    """The one object of this shape in the reply, whatever stands around it."""
    found: list[S] = []
    cause = "it holds no whole JSON object" if reply.text.strip() else f"it {reply.problem or 'was empty'}"
    for text in json_objects(reply.text):
        try:
            found.append(shape.model_validate_json(text))
        except ValidationError as error:
            cause = explain(error)
    if not found:
        raise BadReply("it was cut off" if reply.cut_off else cause)
    if any(other != found[0] for other in found):
        raise BadReply("it holds several answers that differ")
    return found[0]


def span_grammar(text: str) -> str:
    """llama.cpp grammar rules by which `span` is a JSON string of whole words copied from `text`."""
    pieces = re.findall(r"\s*(?:\w+|\S)", " ".join(text.split()))
    literals = [json.dumps(json.dumps(piece, ensure_ascii=False)[1:-1], ensure_ascii=False) for piece in pieces]
    rules = [f"w{at} ::= {literal} w{at + 1}?" for at, literal in enumerate(literals)] + [f'w{len(pieces)} ::= ""']
    starts = [
        f"{json.dumps(piece.strip(), ensure_ascii=False)} w{at + 1}?"
        for at, piece in enumerate(pieces)
        if piece[-1].isalnum()
    ]
    return "\n".join([f'span ::= "\\"" ({" | ".join(starts) or "w0"}) "\\""', *rules])
