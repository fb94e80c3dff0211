"""Gather the passages for a question from wherever the user said to look."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Protocol

from pydantic import ValidationError

from selfverify._base import digest, explain
from selfverify.errors import InputError
from selfverify.llm import Message, Model, Request
from selfverify.qaap.cases import Passage
from selfverify.qaap.parse.question import Parsed
from selfverify.qaap.sources.documents import read_documents
from selfverify.qaap.sources.passages import PASSAGES, PassageIndex, passages
from selfverify.qaap.structured import render

WIKI_PAGES = 2


class Retriever(Protocol):
    """Any function will do. To read a new kind of source, write one and pass it as `retriever`."""

    def __call__(self, question: str, /) -> Iterable[str | Passage | dict[str, Any]]:
        """The question's passages: texts, or dicts with `text` and optional `id` and `meta`."""


class Sources:
    """`wikipedia` is True or the API URL of any wiki. `memory` is on by default only with nothing else to read."""

    def __init__(
        self,
        *,
        docs: Iterable[str | Path] | str | Path = (),
        wikipedia: bool | str = False,
        retriever: Retriever | None = None,
        memory: bool | None = None,
    ) -> None:
        found, self.problems = read_documents([docs] if isinstance(docs, str | Path) else docs)
        self._index, self._retriever, self._memory, self._wiki = PassageIndex(found), retriever, memory, None
        self._any = bool(found or wikipedia or retriever)
        self.fingerprint = digest(repr([found, wikipedia, memory, getattr(retriever, "__qualname__", bool(retriever))]))
        if wikipedia:
            from selfverify.qaap.sources.wikipedia import WIKIPEDIA, Wiki

            self._wiki = Wiki(WIKIPEDIA if wikipedia is True else wikipedia)

    def documents(
        self, question: str, entities: Sequence[str], words: str, given: Sequence[Passage] = ()
    ) -> list[Passage]:
        """`given` are the passages that came with the question."""
        found = [*given, *self._index.best(entities[0], words)]
        for entity in entities[:WIKI_PAGES] if self._wiki else ():
            assert self._wiki
            found += [passage for passage in self._wiki.passages(entity, question) if passage not in found]
        found = PassageIndex(found).best("", f"{entities[0]} {words}") if len(found) > PASSAGES else found
        for item in self._retriever(question) if self._retriever else ():
            try:
                passage = Passage(text=item) if isinstance(item, str) else Passage.model_validate(item)
            except ValidationError as error:
                raise InputError(f"The retriever returned a bad passage: {explain(error)}.") from None
            found += [passage.model_copy(update={"text": part.text, "facts": ()}) for part in passages(passage.text)]
        return found

    def about(self, event: str, given: Sequence[Passage]) -> list[Passage]:
        """Passages that may say when an event was."""
        return self.documents(f"When was {event}?", [event], "", given)

    def gather(self, model: Model, parsed: Parsed, given: Sequence[Passage] = ()) -> list[Passage]:
        found = self.documents(parsed.question, parsed.entities, parsed.relation, given)
        if self._memory or (self._memory is None and not self._any and not given):
            prompt = render("background.j2", entity=parsed.entities[0], relation=parsed.relation)
            (reply,) = model.complete(Request(messages=(Message(role="user", content=prompt),), max_tokens=200))
            found.append(Passage(source="model", text=reply.text.strip()))
        return found
