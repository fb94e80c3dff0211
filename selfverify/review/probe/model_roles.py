"""The three things that a probe asks of a model. Only the attacker is shown the checker's code."""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from selfverify._internal.base import json_text
from selfverify._internal.templates import renderer
from selfverify.llm import Message, Model, Request, complete, profile_of
from selfverify.llm.json_reply import json_objects
from selfverify.review.probe.trials import Record
from selfverify.runtime.replies import code_in
from selfverify_sandbox.library import EXPORTS

M = TypeVar("M", bound=BaseModel)

_ATTACKS = 4  # in one round
_SOURCE_CHARACTERS = 40_000

_render = renderer(Path(__file__).with_name("templates"))


class Attack(BaseModel):
    record: int
    reply: str | None = None
    changes: dict[str, Any] = {}  # where there is no reply
    expected: bool
    why: str
    remedy: str | None = None


class Ruling(BaseModel):
    case: int
    verdict: Literal["pass", "fail", "unclear"]
    reason: str = ""
    certain: bool = True

    @property
    def passes(self) -> bool | None:
        return None if self.verdict == "unclear" else self.verdict == "pass"


@dataclass(frozen=True)
class Asker:
    model: Model
    rule: str
    reply_field: str | None
    records: Sequence[Record]  # that the prompts show, with their labels
    seed: int

    def reading(self) -> str:
        """A verifier written from the English alone, which defines `passes(record)`."""
        modules = [name for name in EXPORTS if not name.startswith("_")]
        return code_in(self._ask("readings.j2", lambda text: "def passes" in text, modules=modules))

    def attacks(self, source: str, known: Sequence[str], earlier: Sequence[str]) -> list[Attack] | None:
        """None if the reply has neither an attack nor the `{}` that says that there is none."""
        given = {"source": source[:_SOURCE_CHARACTERS], "known": known, "earlier": earlier, "most": _ATTACKS}
        return self._attacks_in(self._ask("attack.j2", lambda text: self._attacks_in(text) is not None, **given))

    def _attacks_in(self, text: str) -> list[Attack] | None:
        attacks = [attack for attack in _each(Attack, text) if 0 < attack.record <= len(self.records)]
        return attacks[: _ATTACKS + 1] if attacks or re.search(r"(?m)^\W*\{\}\W*$", text) else None

    def rulings(self, cases: Sequence[Record]) -> list[Ruling | None]:
        """The judge is told neither what the checker said nor what is suspected, and sees the cases shuffled."""
        order = random.Random(self.seed).sample(range(len(cases)), len(cases))
        shown = [json_text(cases[at]) for at in order]
        text = self._ask("judge.j2", lambda text: len(_each(Ruling, text)) >= len(cases), cases=shown)
        by_case = {ruling.case: ruling for ruling in _each(Ruling, text)}
        return [by_case.get(order.index(at) + 1) for at in range(len(cases))]

    def _ask(self, template: str, usable: Callable[[str], bool], **values: Any) -> str:
        records = list(map(json_text, self.records))
        prompt = _render(template, rule=self.rule, reply_field=self.reply_field, records=records, **values)
        messages = (Message(role="user", content=prompt),)
        request = Request(messages=messages, max_tokens=profile_of(self.model).reply_tokens, seed=self.seed)
        return complete(self.model, request, usable=lambda reply: usable(reply.text))[0].text


def _each(kind: type[M], text: str) -> list[M]:
    """Each line is read by itself, so that one bad line loses no other."""
    found = []
    for objects in (filter(None, map(_first_object, text.splitlines())), json_objects(text)):
        for each in objects:
            try:
                found.append(kind.model_validate_json(each))
            except ValidationError:
                continue
        if found:
            break
    return found


def _first_object(line: str) -> str | None:
    return next(iter(json_objects(line)), None)
