"""Read the passages that a question needs, and keep count of those that were not read."""

from collections.abc import Sequence

from selfverify.qaap.cases import Case, Coverage, Passage
from selfverify.qaap.extract.across_sentences import join_spells, without_retellings
from selfverify.qaap.extract.extractors import EXTRACTORS, Unit
from selfverify.qaap.extract.task import Extraction, ExtractionTask
from selfverify.qaap.facts import with_facts
from selfverify.qaap.parse.anchors import date_events, with_names_as_extracted
from selfverify.qaap.sources.gather import BEST, Sources
from selfverify.qaap.sources.passages import is_long
from selfverify.qaap.sources.shortlist import Sought


class Reader:
    """For one question. It gives a case, from which Check and Match can be run again without the model."""

    def __init__(
        self, task: ExtractionTask, unit: Unit, sources: Sources, given: Sequence[Passage], max_passages: int
    ) -> None:
        self._task, self._sources, self._given, self._max_passages = task, sources, given, max_passages
        self._extractor = EXTRACTORS[unit](task)
        # A model that reads by the sentence cannot tell one entity's facts from another's, and is too slow to search.
        self._reads_widely = unit == "passage"
        parsed = task.parsed
        names = tuple(parsed.named_answers.values()) or parsed.identifiers
        sought = Sought(parsed.entities[0], parsed.relation, parsed.period, task.events, names)
        self.gathered = sources.gather(parsed.question, sought, parsed.entities, given)
        self._remembered = sources.remembered(task.model, sought, given)
        self.can_read_more = self.has_unnamed = False

    def case(self, claim: str | None, *, in_full: bool) -> Case:
        """From the best few passages or, `in_full`, from all that could hold a fact, within the budget."""
        task = self._task
        whole = self.gathered.best(self._max_passages, widely=self._reads_widely)[: self._max_passages]
        documents = whole if in_full else self.gathered.best(BEST)[: self._max_passages]
        self.can_read_more = len(documents) < len(whole) and (self._reads_widely or not is_long(whole))
        passages = [*documents, *self._remembered]
        extraction = self._extractor.extract(passages, in_full=in_full)
        self.has_unnamed = bool(extraction.unnamed)

        facts = without_retellings(task.parsed, extraction.facts) if task.events else extraction.facts
        parsed = with_names_as_extracted(task.parsed, facts)
        query, events = date_events(parsed, facts, lambda event: self._about(event, documents))
        passages, facts = join_spells(parsed, passages, facts)
        dating = [{"name": event.name, "quote": event.quote, "meta": event.passage.meta} for event in events]
        summed = [f'"{words}", which sums up facts and does not name each' for words in extraction.unnamed[:1]]
        return Case(
            question=parsed.question,
            constraint=tuple(spec.name for spec in parsed.specs),
            answer_key=query.answer_key,
            query=dict(query.written),
            passages=with_facts(passages, facts),
            wants=parsed.parts.wants,
            events=task.events,
            today=str(parsed.today) if task.events else None,
            coverage=self._coverage(documents, extraction),
            reading=parsed.reading,
            unread=tuple(dict.fromkeys([*parsed.unread, *task.unread, *(summed if self._lists_facts else ())])),
            claim=claim,
            meta={"events": dating} if dating else None,
        )

    @property
    def _lists_facts(self) -> bool:
        """Whether the answer needs each fact by name, as opposed to numbers that the text states."""
        task = self._task
        only_dates = len(task.periods) == len(task.fields)
        counts_stated = task.parsed.parts.wants in ("how many", "how often") and not task.selects
        return task.needs_every_fact and only_dates and not counts_stated

    def _about(self, event: str, documents: Sequence[Passage]) -> list[Passage]:
        """Passages that may say when an event was."""
        return self._sources.documents(f"When was {event}?", event, [*self._given, *documents])

    def _coverage(self, documents: Sequence[Passage], extraction: Extraction) -> Coverage:
        read = len(documents) - sum(passage.source == "document" for passage in extraction.skipped)
        could_hold = self.gathered.total - self.gathered.ruled_out
        gap = extraction.gap
        if len(documents) < could_hold:
            advice = " (raise --max-passages)" if len(documents) == self._max_passages else ""
            gap = f"{could_hold - read:,} of the passages that could hold a fact went unread{advice}"
        elif unreadable := self._sources.unread_files:
            gap = f"{unreadable[0]} could not be read in full"
        return Coverage(
            read=read,
            total=self.gathered.total,
            ruled_out=self.gathered.ruled_out,
            gap=gap,
            is_searched=self._sources.is_searched,
        )
