"""Ask a model about the sentences of a rule that code cannot check. The model stack is imported only to do that."""

import functools
import itertools
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, StrictBool, ValidationError

from selfverify._internal.base import digest, json_text, whole_characters
from selfverify._internal.ordered import in_threads
from selfverify.errors import BadReply, InputError, ModelError
from selfverify.records import chat
from selfverify.scoring.clauses import DETAIL_CHARACTERS
from selfverify.scoring.verdicts import PASSED, Clause, Verdict, by_clauses, no_verdict

if TYPE_CHECKING:
    from selfverify.llm import Model, Reply

REQUESTS_AT_ONCE = 8
FAILURES_IN_A_ROW = 10  # after which the rest of a batch is not sent
RECORD_CHARACTERS = 400_000
_TOKENS, _TOKENS_FOR_A_SENTENCE = 300, 150


class _Answer(BaseModel):
    model_config = ConfigDict(json_schema_extra={"additionalProperties": False}, defer_build=True)

    number: int
    why: str
    turn: int | None
    kept: StrictBool


class _Answers(BaseModel):
    model_config = ConfigDict(json_schema_extra={"additionalProperties": False}, defer_build=True)

    sentences: list[_Answer]


class Open(NamedTuple):
    """What a rule's code leaves to a model."""

    rule: str  # all of its English
    sentences: Sequence[str]


Case = tuple[Mapping[str, Any], Sequence[Open]]  # a record, and the rules whose code it has passed


class Judge:
    """The user's model, or its name for `connect`. Only one that is given by name can be pickled."""

    def __init__(self, model: "Model | str") -> None:
        self._given, self._connecting = model, threading.Lock()
        self._model = None if isinstance(model, str) else model

    def __reduce__(self) -> tuple[Any, ...]:
        if not isinstance(self._given, str):
            raise InputError('A connected model cannot be sent to another process. Give its name: model="NAME".')
        return Judge, (self._given,)

    def verdicts(self, cases: Sequence[Case]) -> list[list[Verdict]]:
        """One request for each record gives a verdict for each of its rules. With no answer, those are errors."""
        model, failures = self._connected(), 0

        def judged(case: Case) -> list[Verdict]:
            nonlocal failures
            record, rules = case
            if failures >= FAILURES_IN_A_ROW:
                cause = f"the model was not asked, since it failed {FAILURES_IN_A_ROW} times in a row"
                return [no_verdict(cause)] * len(rules)
            try:
                clauses = iter(_ask(model, rules, record))
            except (ModelError, InputError) as error:
                failures += type(error) is ModelError
                return [no_verdict(f"the model gave no verdict: {error}")] * len(rules)
            failures = 0
            by_rule = [tuple(itertools.islice(clauses, len(each.sentences))) for each in rules]
            return [PASSED if all(clause.met for clause in own) else by_clauses(own) for own in by_rule]

        return list(in_threads(judged, cases, REQUESTS_AT_ONCE, slow=lambda case: True))

    def _connected(self) -> "Model":
        with self._connecting:
            if self._model is None:
                from selfverify.llm import connect

                self._model = connect(str(self._given))
            return self._model


def after_judging(by_code: Verdict, by_model: Verdict) -> Verdict:
    """The verdict on a record that passed the code."""
    return by_code.model_copy(update={"nothing_to_test": False}) if by_model.passed else by_model


def needs_model(sentences: Sequence[str]) -> str:
    return f'needs a model (--model, or model= in Python) to judge: "{sentences[0]:.200}"'


def ask_model(model: "Model", rule: str, sentences: Sequence[str], record: Mapping[str, Any]) -> tuple[Clause, ...]:
    """Whether the record keeps each of these sentences of `rule`. Raises ModelError."""
    return _ask(model, [Open(rule, sentences)], record)


def _ask(model: "Model", rules: Sequence[Open], record: Mapping[str, Any]) -> tuple[Clause, ...]:
    """A clause for each open sentence of the rules. No part of the record is left unread."""
    from selfverify.llm import Message, Request, complete

    fields = {name: _shown(value) for name, value in record.items()}
    if sum(map(len, fields.values())) > RECORD_CHARACTERS:
        raise InputError(f"the record is longer than the limit of {RECORD_CHARACTERS:,} characters")
    fence = f"RECORD-{digest(repr(fields))[:12]}"  # which the record cannot hold, so it cannot seem to end early
    sentences = [sentence for each in rules for sentence in each.sentences]
    prompt = _renderer()("judge.j2", rules=rules, fields=fields, fence=fence)
    request = Request(
        messages=(Message(role="user", content=whole_characters(prompt)),),
        max_tokens=_TOKENS + _TOKENS_FOR_A_SENTENCE * len(sentences),
        json_schema=_Answers.model_json_schema(),
    )
    (reply,) = complete(model, request, usable=lambda reply: _answers(reply, len(sentences)) is not None)
    if (answers := _answers(reply, len(sentences))) is None:
        raise BadReply(f"the reply {reply.problem or 'does not answer for each sentence'}")
    has_turns = any(map(_conversation, record.values()))
    return tuple(
        Clause(sentence, answer.kept, answer.why[:DETAIL_CHARACTERS], answer.turn if has_turns else None)
        for sentence, answer in zip(sentences, answers, strict=True)
    )


@functools.cache
def _renderer() -> Callable[..., str]:
    from selfverify._internal.templates import renderer

    return renderer(Path(__file__).with_name("templates"))


def _answers(reply: "Reply", count: int) -> list[_Answer] | None:
    """From the last object, since a model may first quote one that the record holds."""
    from selfverify.llm.json_reply import json_objects

    found = [] if reply.cut_off else json_objects(reply.text)
    try:
        answers = sorted(_Answers.model_validate_json(found[-1]).sentences, key=lambda answer: answer.number)
    except (IndexError, ValidationError):
        return None
    return answers if [answer.number for answer in answers] == list(range(1, count + 1)) else None


def _conversation(value: Any) -> list[chat.Message] | None:
    messages = chat.messages(value) if isinstance(value, list) else None
    return messages if messages and chat.names_its_roles(messages) else None


def _shown(value: Any) -> str:
    if conversation := _conversation(value):
        turns = enumerate(conversation)
        return "\n".join(f"[turn {at}, {chat.role(message)}] {chat.as_text([message])}" for at, message in turns)
    return value if isinstance(value, str) else json_text(value)
