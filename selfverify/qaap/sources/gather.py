"""Gather the passages for a question from wherever the user said to look."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from selfverify._base import digest, explain
from selfverify.errors import InputError
from selfverify.language.sentences import passages
from selfverify.llm import Message, Model, Request
from selfverify.qaap.cases import Passage
from selfverify.qaap.parse.question import Parsed
from selfverify.qaap.sources.documents import read_documents
from selfverify.qaap.sources.index import Index
from selfverify.qaap.structured import render

PASSAGES = 5
WIKI_PAGES = 2

Retriever = Callable[[str], Iterable[str | Passage | dict[str, Any]]]
"""From a question to its passages: texts, or dicts with `text` and optional `id` and `meta`."""


class Shelf:
    """Passages, searchable by their text and by their file's name or page's title."""

    def __init__(self, found: Sequence[Passage]) -> None:
        self._found = found
        self._index = Index(f"{_origin(passage)} {passage.text}" for passage in found)

    def best(self, entity: str, words: str, limit: int = PASSAGES) -> list[Passage]:
        """In their own order. Documents that never name the entity are left out, unless none names it."""
        naming = {_origin(self._found[at]) for at in self._index.search(entity, every=True)}
        ranked = dict.fromkeys([*self._index.search(f"{entity} {words}"), *range(len(self._found))])
        chosen = [at for at in ranked if not naming or _origin(self._found[at]) in naming][:limit]
        return [self._found[at] for at in sorted(chosen)]


def _origin(passage: Passage) -> str:
    meta = passage.meta or {}
    return str(meta.get("file") or meta.get("title") or "")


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
        self._shelf, self._retriever, self._memory, self._wiki = Shelf(found), retriever, memory, None
        self._any = bool(found or wikipedia or retriever)
        self.fingerprint = digest(repr([found, wikipedia, memory, getattr(retriever, "__qualname__", bool(retriever))]))
        if wikipedia:
            from selfverify.qaap.sources.wikipedia import WIKIPEDIA, Wiki

            self._wiki = Wiki(WIKIPEDIA if wikipedia is True else wikipedia)

    def documents(
        self, question: str, entities: Sequence[str], words: str, given: Sequence[Passage] = ()
    ) -> list[Passage]:
        """`given` are the passages that came with the question."""
        found = [*given, *self._shelf.best(entities[0], words)]
        for entity in entities[:WIKI_PAGES] if self._wiki else ():
            assert self._wiki
            found += [passage for passage in self._wiki.passages(entity, question) if passage not in found]
        found = Shelf(found).best("", f"{entities[0]} {words}") if len(found) > PASSAGES else found
        for item in self._retriever(question) if self._retriever else ():
            try:
                passage = Passage(text=item) if isinstance(item, str) else Passage.model_validate(item)
            except ValidationError as error:
                raise InputError(f"The retriever returned a bad passage: {explain(error)}.") from None
            found += [passage.model_copy(update={"text": part.text, "facts": ()}) for part in passages(passage.text)]
        return found

    def gather(self, model: Model, parsed: Parsed, given: Sequence[Passage] = ()) -> list[Passage]:
        found = self.documents(parsed.question, parsed.entities, parsed.relation, given)
        if self._memory or (self._memory is None and not self._any and not given):
            prompt = render("background.j2", entity=parsed.entities[0], relation=parsed.relation)
            (reply,) = model.complete(Request(messages=(Message(role="user", content=prompt),), max_tokens=200))
            found.append(Passage(source="model", text=reply.text.strip()))
        return found
