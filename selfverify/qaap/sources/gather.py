"""Gather the passages for a question from wherever the user said to look."""

import functools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Protocol

from pydantic import ValidationError

from selfverify._internal.base import digest, explain
from selfverify.errors import InputError
from selfverify.language.dates.period import Period
from selfverify.language.text.sentences import unwrapped
from selfverify.llm import Message, Model, Request
from selfverify.qaap.cases import Passage, UnreadVersion
from selfverify.qaap.parse.question import Parsed
from selfverify.qaap.prompting import render, reply_text
from selfverify.qaap.sources.documents import load_documents
from selfverify.qaap.sources.kept import kept_index
from selfverify.qaap.sources.passages import PASSAGES, PassageIndex, origin, passages

WIKI_PAGES = 2
RECENT_QUESTIONS = 512  # whose retrieved passages are kept, since each step of a run asks for them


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
        paths = [Path(path) for path in ([docs] if isinstance(docs, str | Path) else docs)]
        loaded = load_documents(paths)
        found, self.problems, self.notices = loaded.passages, loaded.problems, loaded.notices
        content, name = digest(repr(found)), digest(repr([path.resolve() for path in paths]))
        self._index = PassageIndex(found, functools.partial(kept_index, name, content)) if paths else PassageIndex([])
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

    def documents(
        self,
        question: str,
        entities: Sequence[str],
        words: str,
        given: Sequence[Passage] = (),
        period: Period | None = None,
    ) -> list[Passage]:
        """`given` are the passages that came with the question."""
        found = [*given, *self._index.best(entities[0], words, period)]
        if self._wiki:
            for entity in entities[:WIKI_PAGES]:
                found += [passage for passage in self._wiki.passages(entity, question) if passage not in found]
        if len(found) > PASSAGES:
            found = PassageIndex(found).best("", f"{entities[0]} {words}", period)
        return found + self._retrieved(question)

    def _retrieve(self, question: str) -> list[Passage]:
        found = []
        for item in self._retriever(question) if self._retriever else ():
            try:
                passage = Passage(text=item) if isinstance(item, str) else Passage.model_validate(item)
            except ValidationError as error:
                raise InputError(f"The retriever returned a bad passage: {explain(error)}.") from None
            parts = passages(unwrapped(passage.text))
            found += [passage.model_copy(update={"text": part.text, "facts": ()}) for part in parts]
        return found

    def unread_versions(
        self, parsed: Parsed, gathered: Sequence[Passage], skipped: Sequence[Passage]
    ) -> tuple[UnreadVersion, ...]:
        """The newest dated document that bears on the question, and that was not `gathered` or was `skipped`."""
        read = [passage for passage in gathered if passage not in skipped]
        bearing = self._index.versions(parsed.entities[0], parsed.relation, parsed.period)
        bearing += PassageIndex(skipped).versions("", parsed.relation, parsed.period)
        unread = [
            UnreadVersion(source=origin(passage) or str(passage.id or "a passage"), date=str(passage.dated))
            for passage in bearing
            if passage not in read
        ]
        return tuple(sorted(unread, key=lambda version: version.date)[-1:])

    def about(self, event: str, given: Sequence[Passage]) -> list[Passage]:
        """Passages that may say when an event was."""
        return self.documents(f"When was {event}?", [event], "", given)

    def gather(self, model: Model, parsed: Parsed, given: Sequence[Passage] = ()) -> list[Passage]:
        found = self.documents(parsed.question, parsed.entities, parsed.relation, given, parsed.period)
        if self._memory or (self._memory is None and not self._any and not given):
            prompt = render("background.j2", entity=parsed.entities[0], relation=parsed.relation)
            request = Request(messages=(Message(role="user", content=prompt),), max_tokens=200)
            found.append(Passage(source="model", text=reply_text(model, request).strip()))
        return found
