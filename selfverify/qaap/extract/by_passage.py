"""A capable model reads whole passages, several at a time, and gives the quotes and dates itself."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from selfverify._internal.ordered import in_threads
from selfverify.language.text.phrases import SearchableText, holds
from selfverify.language.text.sentences import sentences
from selfverify.llm import profile_of
from selfverify.qaap.cases import Passage
from selfverify.qaap.extract.task import Draft, Extraction, ExtractionTask
from selfverify.qaap.prompting import Shape, conversation, list_of, render, request_data, shape_of
from selfverify.qaap.sources.index import Index
from selfverify.qaap.sources.passages import origin

AT_ONCE = 8  # requests in flight for one question


class _Summed(Shape):
    unnamed: str | None = None


class _Listed(NamedTuple):
    drafts: list[Draft]
    unnamed: str | None


class PassageExtractor:
    """An event needs no quote. Its name and date find its place, and the reply is half as long."""

    def __init__(self, task: ExtractionTask) -> None:
        self._task = task
        dates = task.periods if task.events else []
        fields: dict[str, Any] = {name: str | None if name in dates else f.written for name, f in task.fields.items()}
        quote = {} if dates else {"quote": str}
        self._shape = shape_of("Facts", _Summed, facts=list_of(shape_of("Fact", **quote, answer=str, **fields)))
        notes = task.notes(list(task.fields))
        self._instructions = render(
            "facts.j2", quoting=not dates, fields=task.fields, dates=dates, notes=notes, sums=True
        )
        self._listed: dict[str, _Listed] = {}  # by prompt, since a second round includes the first one's passages

    def extract(self, passages: Sequence[Passage], *, in_full: bool) -> Extraction:
        facts, unnamed = [], []
        for index, listed in enumerate(in_threads(self._read, passages, AT_ONCE, slow=lambda passage: True)):
            facts += self._task.facts(listed.drafts, passages[index], index)
            unnamed += [listed.unnamed] if listed.unnamed else []
            if self._task.progress:
                self._task.progress(index + 1, len(passages))
        return Extraction(facts, unnamed=unnamed)

    def _read(self, passage: Passage) -> _Listed:
        model, prompt = self._task.model, self._task.prompt(passage.text, _document(passage))
        if prompt not in self._listed:
            messages = conversation(self._instructions, [], prompt)
            reply = request_data(model, self._shape, messages, max_tokens=profile_of(model).reply_tokens)
            data = reply.model_dump(mode="json")
            for draft in (draft for draft in data["facts"] if "quote" in draft):
                draft["quote"] = true_quote(passage.text, draft["answer"], draft["quote"])
            self._listed[prompt] = _Listed(data["facts"], data["unnamed"])
        return self._listed[prompt]


def _document(passage: Passage) -> str:
    """A passage from the middle of a file may never say what it is about, or when it was written."""
    meta = passage.meta or {}
    name = PurePath(meta["file"]).name if isinstance(meta.get("file"), str) else origin(passage)
    return ", ".join(filter(None, [name, f"dated {passage.dated}" if passage.dated else ""]))


def true_quote(text: str, answer: str, claimed: str) -> str:
    """The passage's own words for a quote that the model may have paraphrased."""
    found = SearchableText(text).first(claimed)
    quote = text[slice(*found)] if found else ""
    if holds(quote, answer):
        return quote
    if holding := [sentence for sentence in sentences(text) if holds(sentence, answer)]:
        most_alike = next(iter(Index(holding).search(claimed)), 0)
        return holding[most_alike]
    return quote or claimed.strip() or answer  # the passage lacks the answer, so the fact will not be verified
