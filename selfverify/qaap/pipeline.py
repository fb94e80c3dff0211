"""The whole pipeline.

question --Parse--> query;  documents --Extract--> facts --Check--> kept --Match--> answer + evidence
"""

from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from selfverify._internal.base import Root
from selfverify.errors import BadCase, InputError, VerifierError
from selfverify.language.dates.mentions import read_month
from selfverify.llm import Model, profile_of
from selfverify.qaap.cases import MAX_PASSAGES, Case, Passage
from selfverify.qaap.decide.answer import choose
from selfverify.qaap.extract.direct import judged
from selfverify.qaap.extract.extractors import Unit
from selfverify.qaap.extract.reading import Reader
from selfverify.qaap.extract.task import ExtractionTask, Progress
from selfverify.qaap.parse.question import Parsed, Parser
from selfverify.qaap.parse.second_try import second_try
from selfverify.qaap.results import Answer, Result
from selfverify.qaap.sources.gather import BEST, Retriever, Sources
from selfverify.runtime.pool import VerifierPool


class Options(NamedTuple):
    """How questions are read and answered. With no `constraints`, the model picks among the specs with a verifier."""

    constraints: str | Sequence[str] = ()
    extract: Unit | None = None
    judge: bool = True
    today: date | None = None
    fiscal_year_start: int = 1
    root: Root = None
    max_passages: int = MAX_PASSAGES
    progress: Progress | None = None


class _Outcome(NamedTuple):
    case: Case
    result: Result
    has_unnamed: bool


class Pipeline:
    def __init__(self, model: Model, verifiers: VerifierPool, sources: Sources, options: Options) -> None:
        if options.max_passages < 1:
            raise InputError(f"max_passages={options.max_passages}: expected at least 1.")
        self._model, self._verifiers, self._sources, self._options = model, verifiers, sources, options
        self._unit = options.extract or profile_of(model).reads
        named = [options.constraints] if isinstance(options.constraints, str) else options.constraints
        fixed = [verifier.spec for verifier in verifiers.each(named)]
        if plain := [spec.name for spec in fixed if spec.kind == "plain"]:
            raise InputError(f'"{plain[0]}" is a plain spec: it has no facts to answer a question from.')
        offered = [] if fixed else verifiers.usable_specs()
        today, fiscal_year_start = options.today or date.today(), read_month(options.fiscal_year_start)
        self._parser = Parser(model, fixed, offered, today, fiscal_year_start, options.root)
        self.specs = fixed or offered

    def answer(self, question: str, claim: str | None = None, given: Sequence[Passage] = ()) -> Answer:
        """`claim` is an answer to audit, and `given` are the passages that came with the question."""
        return self.answer_parsed(self.parse(question), claim, given)

    def parse(self, question: str) -> Parsed:
        return self._parser.parse(question, self._sources.topics)

    def answer_parsed(self, parsed: Parsed, claim: str | None = None, given: Sequence[Passage] = ()) -> Answer:
        case, result, has_unnamed = self._outcome(parsed, claim, given)
        if other := second_try(self._parser, parsed, case, result, has_unnamed=has_unnamed):
            second = self._outcome(other, claim, given)
            case, result = (second.case, second.result) if second.result.answers else (case, result)
        problems, notices = tuple(self._sources.problems), tuple(self._sources.notices)
        return Answer(**dict(result), case=case, problems=problems + notices, notices=notices)

    def _outcome(self, parsed: Parsed, claim: str | None, given: Sequence[Passage]) -> _Outcome:
        """Read the best few passages, and the rest only if the answer depends on them."""
        options = self._options
        task = ExtractionTask(
            self._model,
            parsed,
            options.root,
            self._parser.fiscal_year_start,
            judge=options.judge,
            progress=options.progress,
        )
        reader = Reader(task, self._unit, self._sources, given, options.max_passages)
        case = reader.case(claim, in_full=task.needs_every_fact)
        result = self._check_and_match(case)
        if result.status == "partial" and reader.can_read_more:
            case = reader.case(claim, in_full=True)
            result = self._check_and_match(case)
        if task.is_judged:
            case, result = judged(task, case, result, reader.gathered.best(BEST), self._check_and_match)
        return _Outcome(case, result, reader.has_unnamed)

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
    max_passages: int = MAX_PASSAGES,
    progress: Progress | None = None,
) -> Answer:
    """Answer a question from files, a wiki (True, or its API's URL), your own retriever, or the model's memory.

    `check` is an answer from elsewhere, whose verdict is then in `audit`. Without `judge`, the model only extracts: it
    neither answers directly nor breaks ties. At most `max_passages` are read, and `progress` is told of each.
    """
    sources = Sources(docs=docs, wikipedia=wikipedia, retriever=retriever, memory=memory)
    options = Options(constraint, extract, judge, today, fiscal_year_start, root, max_passages, progress)
    with VerifierPool(verifier, root) as verifiers:
        return Pipeline(model, verifiers, sources, options).answer(question, None if check is None else str(check))
