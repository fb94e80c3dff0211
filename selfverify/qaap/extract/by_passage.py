"""A capable model reads a whole passage, and gives the quotes and dates itself."""

from collections.abc import Sequence

from selfverify.language.dates.story import has_relative_year
from selfverify.language.text.phrases import SearchableText, holds
from selfverify.language.text.sentences import sentences
from selfverify.language.text.statements import YEAR
from selfverify.qaap.cases import Passage
from selfverify.qaap.extract.task import Draft, Extraction, ExtractionTask
from selfverify.qaap.sources.index import Index
from selfverify.qaap.sources.passages import PASSAGE_WORDS, is_long

Reading = dict[int, str]
"""What one request shows: text, by the index of its passage."""


class PassageExtractor:
    def __init__(self, task: ExtractionTask) -> None:
        self._task = task

    def extract(self, passages: Sequence[Passage]) -> Extraction:
        task, facts = self._task, []
        # Undated sentences verify nothing, and the direct answer reads them. Of a long text they are not read twice.
        if task.is_judged and task.parsed.period and not task.selects and is_long(passages):
            readings = _dated_parts(passages)
        else:
            readings = [{index: passage.text} for index, passage in enumerate(passages)]
        for reading in readings:
            for draft in task.drafts("\n".join(reading.values()), list(task.fields), quoting=True):
                index = _source(reading, draft)
                quote = true_quote(passages[index].text, draft["answer"], draft["quote"])
                facts += task.facts([draft | {"quote": quote}], passages[index], index)
        return Extraction(facts)


def _dated_parts(passages: Sequence[Passage]) -> list[Reading]:
    """The sentences that give a year, up to a passage's length at once. A document's own date dates all of it."""
    readings: list[Reading] = []
    for index, passage in enumerate(passages):
        text = passage.text if passage.dated else "\n".join(filter(_gives_a_year, sentences(passage.text)))
        if not text:
            continue
        last = readings[-1] if readings else {}
        is_same_document = any(
            passages[at].source == passage.source and passages[at].meta == passage.meta for at in last
        )
        if is_same_document and len(" ".join([*last.values(), text]).split()) <= PASSAGE_WORDS:
            last[index] = text
        else:
            readings.append({index: text})
    return readings


def _gives_a_year(sentence: str) -> bool:
    return bool(YEAR.search(sentence)) or has_relative_year(sentence)


def _source(reading: Reading, draft: Draft) -> int:
    """The passage that holds its quote, or else its answer."""
    return max(reading, key=lambda at: (holds(reading[at], draft["quote"]), holds(reading[at], draft["answer"])))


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
