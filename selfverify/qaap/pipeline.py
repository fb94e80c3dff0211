"""The whole pipeline.

question --Parse--> query;  documents --Extract--> facts --Check--> kept --Match--> answer + evidence
"""

from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from selfverify._internal.base import Root, whole_characters
from selfverify.errors import BadCase, InputError, VerifierError
from selfverify.language.dates.mentions import read_month
from selfverify.llm import Model, profile_of
from selfverify.qaap.cases import Case, Passage
from selfverify.qaap.decide.answer import choose
from selfverify.qaap.extract.across_sentences import join_spells
from selfverify.qaap.extract.direct import judged
from selfverify.qaap.extract.extractors import EXTRACTORS, Unit
from selfverify.qaap.extract.task import ExtractionTask
from selfverify.qaap.facts import with_facts
from selfverify.qaap.parse.asked import read_question
from selfverify.qaap.parse.constraints import composed, pick_constraints
from selfverify.qaap.parse.events import date_events
from selfverify.qaap.parse.question import Parsed, parse
from selfverify.qaap.results import Answer, Result
from selfverify.qaap.sources.gather import Retriever, Sources
from selfverify.runtime.pool import VerifierPool


class Options(NamedTuple):
    """How questions are read and answered. With no `constraints`, the model picks among the specs with a verifier."""

    constraints: str | Sequence[str] = ()
    extract: Unit | None = None
    judge: bool = True
    today: date | None = None
    fiscal_year_start: int = 1
    root: Root = None


class Pipeline:
    def __init__(self, model: Model, verifiers: VerifierPool, sources: Sources, options: Options) -> None:
        self._model, self._verifiers, self._sources, self._root = model, verifiers, sources, options.root
        self._today, self._fiscal_year_start = options.today or date.today(), read_month(options.fiscal_year_start)
        self._extractor, self._judge = EXTRACTORS[options.extract or profile_of(model).reads], options.judge
        named = [options.constraints] if isinstance(options.constraints, str) else options.constraints
        self._fixed = [verifier.spec for verifier in verifiers.each(named)]
        self._offered = [] if self._fixed else verifiers.usable_specs()
        if plain := [spec.name for spec in self._fixed if spec.kind == "plain"]:
            raise InputError(f'"{plain[0]}" is a plain spec: it has no facts to answer a question from.')
        self.specs = self._fixed or self._offered

    def answer(self, question: str, claim: str | None = None, given: Sequence[Passage] = ()) -> Answer:
        """`claim` is an answer to audit, and `given` are the passages that came with the question."""
        return self.answer_parsed(self.parse(question), claim, given)

    def parse(self, question: str) -> Parsed:
        asked = read_question(whole_characters(question), self._today, self._fiscal_year_start)
        specs = self._fixed or pick_constraints(self._model, asked, self._offered, self._root)
        return composed(parse(self._model, asked, specs, self._root), self._offered)

    def answer_parsed(self, parsed: Parsed, claim: str | None = None, given: Sequence[Passage] = ()) -> Answer:
        task = ExtractionTask(self._model, parsed, self._root, self._fiscal_year_start, judge=self._judge)
        case = self._case(task, given).model_copy(update={"claim": claim})
        result = self._check_and_match(case)
        if task.is_judged:
            case, result = judged(task, case, result, self._check_and_match)
        problems, notices = tuple(self._sources.problems), tuple(self._sources.notices)
        return Answer(**dict(result), case=case, problems=problems + notices, notices=notices)

    def _case(self, task: ExtractionTask, given: Sequence[Passage]) -> Case:
        """The passages and their facts, so that Check and Match can be run again without the model."""
        parsed = task.parsed
        gathered = self._sources.gather(self._model, parsed, given)
        facts, skipped = self._extractor(task).extract(gathered)
        query, events = date_events(parsed, facts, lambda event: self._sources.about(event, [*given, *gathered]))
        passages, facts = join_spells(parsed, gathered, facts)
        dating = [{"name": event.name, "quote": event.quote, "meta": event.passage.meta} for event in events]
        return Case(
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

    def _check_and_match(self, case: Case) -> Result:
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
    options = Options(constraint, extract, judge, today, fiscal_year_start, root)
    with VerifierPool(verifier, root) as verifiers:
        return Pipeline(model, verifiers, sources, options).answer(question, None if check is None else str(check))
