"""The whole pipeline.

question --Parse--> query;  documents --Extract--> facts --Check--> kept --Match--> answer + evidence
"""

from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

from selfverify._base import Root
from selfverify.errors import BadCase, InputError, VerifierError
from selfverify.language.periods import glosses
from selfverify.llm import Model, profile_of
from selfverify.qaap.casefile import with_facts
from selfverify.qaap.cases import Case, Passage
from selfverify.qaap.choose.answer import choose
from selfverify.qaap.extract.extractors import EXTRACTORS, Unit
from selfverify.qaap.extract.joining import join_spells
from selfverify.qaap.extract.task import Task
from selfverify.qaap.parse.events import date_events
from selfverify.qaap.parse.question import Parsed, parse, pick_constraints, read_question
from selfverify.qaap.results import Answer, Result
from selfverify.qaap.sources.gather import Retriever, Sources
from selfverify.runtime.pool import VerifierPool

__all__ = ["Answer", "Pipeline", "ask"]


class Pipeline:
    """With no `constraints`, the model picks among the specs that have a verifier."""

    def __init__(
        self,
        model: Model,
        verifiers: VerifierPool,
        sources: Sources,
        *,
        constraints: Sequence[str] = (),
        extract: Unit | None = None,
        today: date | None = None,
        root: Root = None,
    ) -> None:
        self._model, self._verifiers, self._sources = model, verifiers, sources
        self._root, self._today = root, today or date.today()
        self._extractor = EXTRACTORS[extract or profile_of(model).reads]
        self._fixed = [verifier.spec for verifier in verifiers.each(constraints)]
        self._offered = [] if self._fixed else verifiers.usable_specs()
        if plain := [spec.name for spec in self._fixed if spec.kind == "plain"]:
            raise InputError(f'"{plain[0]}" is a plain spec: it has no facts to answer a question from.')

    def answer(self, question: str) -> Answer:
        parsed = self.parse(question)
        case = self.case(parsed)
        result = self.check_and_match(case)
        return Answer(**dict(result), case=case, problems=tuple(self._sources.problems))

    def parse(self, question: str) -> Parsed:
        asked = read_question(question, self._today)
        specs = self._fixed or pick_constraints(self._model, asked, self._offered, self._root)
        return parse(self._model, asked, specs, self._root)

    def case(self, parsed: Parsed, given: Sequence[Passage] = ()) -> Case:
        """All of the model's work, so that the rest can be done again without it. `given` came with the question."""
        passages = self._sources.gather(self._model, parsed, given)
        facts = self._extractor(Task(self._model, parsed, self._root)).extract(passages)
        query, events = date_events(parsed, facts, lambda event: self._sources.about(event, [*given, *passages]))
        passages, facts = join_spells(parsed, passages, facts)
        dating = [{"name": event.name, "quote": event.quote, "meta": event.passage.meta} for event in events]
        return Case(
            question=parsed.question,
            constraint=tuple(spec.name for spec in parsed.specs),
            answer_key=query.answer_key,
            query=dict(query.written),
            passages=tuple(map(_glossed, with_facts(passages, facts))),
            reading=parsed.reading,
            unread=parsed.unread,
            meta={"events": dating} if dating else None,
        )

    def check_and_match(self, case: Case) -> Result:
        try:
            return choose(case, self._verifiers.each(case.constraint))
        except (BadCase, VerifierError) as error:
            return Result(status="error", error=str(error))


def _glossed(passage: Passage) -> Passage:
    """With a note on each quoted date whose years are not written out."""
    quotes = [fact["quote"] for fact in passage.facts if fact["quote"] in passage.text]
    notes = dict.fromkeys(note for quote in quotes for note in glosses(quote))
    return passage.model_copy(update={"text": passage.text + "".join(f"\n[{note}]" for note in notes)})


def ask(
    question: str,
    model: Model,
    *,
    docs: Iterable[str | Path] | str | Path = (),
    wikipedia: bool | str = False,
    retriever: Retriever | None = None,
    memory: bool | None = None,
    constraint: str | Sequence[str] = (),
    extract: Unit | None = None,
    today: date | None = None,
    verifier: str | Path | None = None,
    root: Root = None,
) -> Answer:
    """Answer a question from files, a wiki (True, or its API's URL), your own retriever, or the model's memory."""
    sources = Sources(docs=docs, wikipedia=wikipedia, retriever=retriever, memory=memory)
    constraints = [constraint] if isinstance(constraint, str) else constraint
    with VerifierPool(verifier, root) as verifiers:
        pipeline = Pipeline(model, verifiers, sources, constraints=constraints, extract=extract, today=today, root=root)
        return pipeline.answer(question)
