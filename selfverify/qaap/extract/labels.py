"""Fill a field that is one of a few words. Inside JSON a small model repeats one word; asked on its own, it chooses."""

import json
import re
from collections.abc import Sequence
from typing import Any, Literal, get_args, get_origin

from selfverify.llm import Message, Model, Request
from selfverify.qaap.few_shot import ExampleSentence
from selfverify.qaap.plain_reply import reply_text
from selfverify.qaap.structured import render
from selfverify.specs import Spec
from selfverify.specs.fields import Field


def options(field: Field) -> tuple[str, ...]:
    """Empty unless the field is one of a few words."""
    words = get_args(field.kind) if get_origin(field.kind) is Literal else ()
    return words if all(isinstance(word, str) for word in words) else ()


class Labeller:
    def __init__(
        self, model: Model, name: str, words: Sequence[str], specs: Sequence[Spec], examples: Sequence[ExampleSentence]
    ) -> None:
        self._model, self._name, self._words = model, name, words
        self._lead = [Message(role="system", content=render("label.j2", name=name, words=words, specs=specs))]
        for example in examples:
            for fact in example.facts:
                self._lead.append(self._task(example.text, fact, len(example.facts)))
                self._lead.append(Message(role="assistant", content=str(fact[name])))

    def label(self, sentence: str, facts: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
        """A reply that is none of the words leaves the field empty, and Check then drops the fact."""
        return [fact | {self._name: self._word(self._task(sentence, fact, len(facts)))} for fact in facts]

    def _task(self, sentence: str, fact: dict[str, Any], facts: int) -> Message:
        which = ", ".join(str(value) for name, value in fact.items() if name != self._name)
        return Message(role="user", content=sentence if facts == 1 else f"{sentence}\nOnly for: {which}")

    def _word(self, task: Message) -> str | None:
        grammar = "root ::= " + " | ".join(json.dumps(word, ensure_ascii=False) for word in self._words)
        reply = reply_text(self._model, Request(messages=(*self._lead, task), max_tokens=20, grammar=grammar))
        said = re.findall(r"\w+", reply.casefold())
        return next((word for word in self._words if re.findall(r"\w+", word.casefold()) == said), None)
