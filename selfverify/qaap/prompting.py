"""Ask a model for data of a given shape, with worked examples, or for plain text. No reply is ever executed."""

import functools
import json
import re
import threading
import weakref
from collections.abc import Collection, Hashable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from selfverify._internal.base import Root, explain
from selfverify._internal.templates import renderer
from selfverify.errors import BadReply, SpecError
from selfverify.language.text.phrases import holds
from selfverify.language.text.sentences import sentences
from selfverify.llm import Message, Model, Reply, Request, complete
from selfverify.llm.json_reply import json_objects
from selfverify.qaap.cases import Case
from selfverify.qaap.facts import fact_fields
from selfverify.qaap.field_values import as_in_a_reply
from selfverify.records.files import read_records
from selfverify.specs import Spec, folders

CASES, SENTENCES = 3, 6  # of a spec's own cases.jsonl, that a prompt shows as examples
TEMPLATES = Path(__file__).with_name("templates")
render = renderer(TEMPLATES)

_TURNS: "weakref.WeakValueDictionary[Hashable, threading.Lock]" = weakref.WeakValueDictionary()
_TURNS_TURN = threading.Lock()


def _closed(schema: dict[str, Any]) -> None:
    schema |= {"additionalProperties": False, "required": list(schema["properties"])}
    for field in schema["properties"].values():
        field.pop("default", None)
        field.pop("title", None)


class Shape(BaseModel):
    """Its schema is closed and asks for every key, as strict servers demand. A reply's extra keys are ignored."""

    model_config = ConfigDict(json_schema_extra=_closed)


S = TypeVar("S", bound=Shape)


def shape_of(title: str, base: type[Shape] = Shape, /, **fields: Any) -> type[Shape]:
    """A shape whose fields are known only once a spec is loaded."""
    required: dict[str, Any] = {name: (kind, ...) for name, kind in fields.items()}
    return create_model(title, __base__=base, **required)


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

    with _turn_of((id(model), messages)):
        try:
            return ask(request)
        except BadReply:
            return ask(request.model_copy(update={"temperature": 0.4, "seed": 1, "max_tokens": 2 * max_tokens}))


def _turn_of(request: Hashable) -> threading.Lock:
    """Two questions in flight may need the same reply. The second waits, and then finds it in the cache."""
    with _TURNS_TURN:
        return _TURNS.setdefault(request, threading.Lock())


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


def reply_text(model: Model, request: Request) -> str:
    """A reply that the service emptied or stopped is an error, so that no run keeps it as finished work."""
    (reply,) = model.complete(request)
    if reply.problem:
        raise BadReply(f"The reply of {model.name} {reply.problem}.")
    return reply.text


@functools.cache
def general_examples(name: str) -> Any:
    return yaml.safe_load((TEMPLATES / f"{name}.yaml").read_bytes())


class ExampleSentence(NamedTuple):
    """A sentence of an example case, with the facts that quote it. Each fact has its `answer`."""

    entity: str
    relation: str
    text: str
    facts: list[dict[str, Any]]


def example_sentences(specs: Sequence[Spec], fields: Sequence[str], root: Root) -> list[ExampleSentence]:
    """The first few whose facts have all these fields."""
    types = fact_fields(specs)
    found: dict[str, ExampleSentence] = {}
    for case in (case for spec in specs for case in example_cases(spec, root)):
        query = case.query or {}
        about = query.get("subject") or query.get("object") or "", query.get("relation") or ""
        for fact in (fact for passage in case.passages or () for fact in passage.facts):
            if (text := fact.get("quote")) and all(name in fact for name in fields):
                answer = {"answer": fact.get(case.answer_key or "object")}
                found.setdefault(text, ExampleSentence(*about, text, [])).facts.append(
                    answer | {name: as_in_a_reply(types[name], fact[name]) for name in fields}
                )
    return list(found.values())[:SENTENCES]


def example_cases(spec: Spec, root: Root) -> list[Case]:
    """The first few that have a question."""
    folder = folders(root).get(spec.name)
    if not folder or not (path := folder / "cases.jsonl").exists():
        return []
    cases = []
    for record in read_records(path):
        try:
            cases.append(Case.model_validate(record.data))
        except ValueError:
            raise SpecError(f"{path}:{record.line}: not a case. For the cause, run: selfverify verify {path}") from None
    return [case for case in cases if case.question and case.query][:CASES]


def notes_on(spec: Spec, fields: Collection[str], *, other: Collection[str]) -> str:
    """The sentences of a spec's notes that bear on these fields: not those that name only the `other` stage's."""
    if not fields:
        return ""
    told = list(sentences(" ".join(spec.notes.split())))
    return " ".join(
        text for text in told if any(holds(text, n) for n in fields) or not any(holds(text, n) for n in other)
    )
