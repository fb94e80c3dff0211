"""Gather the passages for a question from wherever the user said to look."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from pydantic import ValidationError

from selfverify._internal.base import digest, explain
from selfverify.errors import InputError
from selfverify.language.text.sentences import unwrapped
from selfverify.llm import Message, Model, Request
from selfverify.qaap.cases import Passage
from selfverify.qaap.prompting import render, reply_text
from selfverify.qaap.sources.documents import load_documents
from selfverify.qaap.sources.kept import KeptTopics, kept_index
from selfverify.qaap.sources.passages import passages
from selfverify.qaap.sources.shortlist import PassageIndex, Sought

BEST = 5  # passages that are read first, where one fact may settle the question
WIKI_PAGES = 2
RECENT_QUESTIONS = 512  # whose retrieved passages are kept, since each step of a run asks for them


class Retriever(Protocol):
    """Any function will do. To read a new kind of source, write one and pass it as `retriever`."""

    def __call__(self, question: str, /) -> Iterable[str | Passage | dict[str, Any]]:
        """The question's passages: texts, or dicts with `text` and optional `id` and `meta`."""


class Gathered(NamedTuple):
    """All the passages that there are for one question."""

    passages: list[Passage]
    likely: list[int]  # the indices of those that could hold a fact, best first
    possible: list[int]  # and of those that could, though their document never names the entity in full
    retrieved: list[Passage]  # the user's retriever chose these, so none is ruled out

    def best(self, count: int, *, widely: bool = False) -> list[Passage]:
        """In their own order, and then what was retrieved."""
        ranked = self.likely + self.possible if widely else self.likely
        return [self.passages[at] for at in sorted(ranked[:count])] + self.retrieved

    @property
    def total(self) -> int:
        return len(self.passages) + len(self.retrieved)

    @property
    def ruled_out(self) -> int:
        return len(self.passages) - len(self.likely) - len(self.possible)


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
        paths = [Path(path) for path in ([docs] if isinstance(docs, str | Path) else docs)]
        loaded = load_documents(paths)
        found, self.problems, self.notices = loaded.passages, loaded.problems, loaded.notices
        content, name = digest(repr(found)), digest(repr([path.resolve() for path in paths]))
        self._index = PassageIndex(found, functools.partial(kept_index, name, content)) if paths else PassageIndex([])
        self._found, self.topics = found, KeptTopics(name if paths else None)
        self.unread_files, self.is_searched = loaded.unread, bool(wikipedia or retriever)
        self._retriever, self._memory, self._wiki = retriever, memory, None
        self._any = bool(found or wikipedia or retriever)
        self._settings = digest(repr([content, wikipedia, memory]))
        self._retrieved = functools.lru_cache(RECENT_QUESTIONS)(self._retrieve)
        if wikipedia:
            from selfverify.qaap.sources.wikipedia import Wiki

            self._wiki = Wiki() if wikipedia is True else Wiki(wikipedia)

    def fingerprint(self, question: str) -> str:
        """Differs wherever the question's passages would. A retriever is known only by what it returns."""
        return digest(repr([self._settings, self._retrieved(question)]))

    def documents(self, question: str, entity: str, given: Sequence[Passage] = ()) -> list[Passage]:
        """The few best passages about an entity. `given` are those that came with the question."""
        return self.gather(question, Sought(entity), [entity], given).best(BEST)

    def gather(self, question: str, sought: Sought, entities: Sequence[str], given: Sequence[Passage]) -> Gathered:
        own = list(given)
        if self._wiki:
            for entity in entities[:WIKI_PAGES]:
                own += [passage for passage in self._wiki.passages(entity, question) if passage not in own]
        of_own, of_files = PassageIndex(own).shortlist(sought, by_entity=False), self._index.shortlist(sought)
        ranked = itertools.zip_longest(of_own.likely, [len(own) + at for at in of_files.likely])
        return Gathered(
            passages=[*own, *self._found],
            likely=[at for pair in ranked for at in pair if at is not None],
            possible=[len(own) + at for at in of_files.possible],
            retrieved=self._retrieved(question),
        )

    def _retrieve(self, question: str) -> list[Passage]:
        found = []
        for item in self._retriever(question) if self._retriever else ():
            try:
                passage = Passage(text=item) if isinstance(item, str) else Passage.model_validate(item)
            except ValidationError as error:
                raise InputError(f"The retriever returned a bad passage: {explain(error)}.") from None
            parts = passages(unwrapped(passage.text))
            found += [
                passage.model_copy(update={"text": part.text, "entries": part.entries, "facts": ()}) for part in parts
            ]
        return found

    def remembered(self, model: Model, sought: Sought, given: Sequence[Passage]) -> list[Passage]:
        """A passage that the model writes from its own knowledge, if one is wanted."""
        if not (self._memory or (self._memory is None and not self._any and not given)):
            return []
        prompt = render("background.j2", entity=sought.entity, relation=sought.relation)
        request = Request(messages=(Message(role="user", content=prompt),), max_tokens=200)
        return [Passage(source="model", text=reply_text(model, request).strip())]
