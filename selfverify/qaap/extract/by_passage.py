"""A capable model reads a whole passage, and gives the quotes and dates itself."""

from collections.abc import Sequence

from selfverify.language.phrases import SearchableText, holds
from selfverify.language.sentences import sentences
from selfverify.qaap.cases import Passage
from selfverify.qaap.extract.task import Extraction, Task
from selfverify.qaap.sources.index import Index


class PassageExtractor:
    def __init__(self, task: Task) -> None:
        self._task = task

    def extract(self, passages: Sequence[Passage]) -> Extraction:
        facts = []
        for index, passage in enumerate(passages):
            drafts = self._task.drafts(passage.text, list(self._task.fields), quoting=True)
            quoted = [draft | {"quote": true_quote(passage.text, draft["answer"], draft["quote"])} for draft in drafts]
            facts += self._task.facts(quoted, passage, index)
        return Extraction(facts)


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
