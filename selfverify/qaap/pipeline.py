"""The whole pipeline.

question --Parse--> query;  documents --Extract--> facts --Check--> kept --Match--> answer + evidence
"""

from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

from selfverify._internal.base import Root
from selfverify.errors import BadCase, InputError, VerifierError
from selfverify.language.dates.mentions import read_month
from selfverify.language.text.sentences import whole_characters
from selfverify.llm import Model, profile_of
from selfverify.qaap.casefile import with_facts
from selfverify.qaap.cases import Case, Passage
from selfverify.qaap.compose import composed
from selfverify.qaap.decide.answer import choose
from selfverify.qaap.extract.across_sentences import join_spells
from selfverify.qaap.extract.extractors import EXTRACTORS, Unit
from selfverify.qaap.extract.task import ExtractionTask
from selfverify.qaap.judge import judged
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
        constraints: str | Sequence[str] = (),
        extract: Unit | None = None,
        judge: bool = True,
        today: date | None = None,
        fiscal_year_start: int = 1,
        root: Root = None,
    ) -> None:
        self._model, self._verifiers, self._sources, self._root = model, verifiers, sources, root
        self._today, self._fiscal_year_start = today or date.today(), read_month(fiscal_year_start)
        self._extractor, self._judge = EXTRACTORS[extract or profile_of(model).reads], judge
        named = verifiers.each([constraints] if isinstance(constraints, str) else constraints)
        self._fixed = [verifier.spec for verifier in named]
        self._offered = [] if self._fixed else verifiers.usable_specs()
        if plain := [spec.name for spec in self._fixed if spec.kind == "plain"]:
            raise InputError(f'"{plain[0]}" is a plain spec: it has no facts to answer a question from.')
        self.specs = self._fixed or self._offered

    def answer(self, question: str, claim: str | None = None) -> Answer:
        parsed = self.parse(question)
        case = self.case(parsed).model_copy(update={"claim": claim})
        result = self.check_and_match(case)
        problems, notices = tuple(self._sources.problems), tuple(self._sources.notices)
        return Answer(**dict(result), case=case, problems=problems + notices, notices=notices)

    def parse(self, question: str) -> Parsed:
        asked = read_question(whole_characters(question), self._today, self._fiscal_year_start)
        specs = self._fixed or pick_constraints(self._model, asked, self._offered, self._root)
        return composed(parse(self._model, asked, specs, self._root), self._offered)

    def case(self, parsed: Parsed, given: Sequence[Passage] = ()) -> Case:
        """All of the model's work, so that the rest can be done again without it. `given` came with the question."""
        task = ExtractionTask(self._model, parsed, self._root, self._fiscal_year_start, judge=self._judge)
        gathered = self._sources.gather(self._model, parsed, given)
        facts, skipped = self._extractor(task).extract(gathered)
        query, events = date_events(parsed, facts, lambda event: self._sources.about(event, [*given, *gathered]))
        passages, facts = join_spells(parsed, gathered, facts)
        dating = [{"name": event.name, "quote": event.quote, "meta": event.passage.meta} for event in events]
        case = Case(
            question=parsed.question,
            constraint=tuple(spec.name for spec in parsed.specs),
            answer_key=query.answer_key,
            query=dict(query.written),
            passages=with_facts(passages, facts),
            reading=parsed.reading,
            unread=(*parsed.unread, *task.unread),
            unread_versions=self._sources.unread_versions(parsed, gathered, skipped),
            meta={"events": dating} if dating else None,
        )
        return judged(task, case, self.check_and_match) if task.is_judged else case

    def check_and_match(self, case: Case) -> Result:
        try:
            return choose(case, self._verifiers.each(case.constraint))
        except (BadCase, VerifierError) as error:
            return Result(status="error", error=str(error))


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
    check: str | None = None,
    judge: bool = True,
    fiscal_year_start: int = 1,
) -> Answer:
    """Answer a question from files, a wiki (True, or its API's URL), your own retriever, or the model's memory.

    `check` is an answer from elsewhere, whose verdict is then in `audit`. Without `judge`, the model only extracts: it
    neither answers directly nor breaks ties.
    """
    sources = Sources(docs=docs, wikipedia=wikipedia, retriever=retriever, memory=memory)
    with VerifierPool(verifier, root) as verifiers:
        pipeline = Pipeline(
            model,
            verifiers,
            sources,
            constraints=constraint,
            extract=extract,
            judge=judge,
            today=today,
            fiscal_year_start=fiscal_year_start,
            root=root,
        )
        return pipeline.answer(question, None if check is None else str(check))
