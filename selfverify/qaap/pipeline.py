"""The whole pipeline: Parse, gather, Extract, then the verifiers' Check and Match."""

from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

from selfverify._base import Root
from selfverify.errors import InputError
from selfverify.llm import Model
from selfverify.qaap.cases import Case, Passage
from selfverify.qaap.extract.extractor import Extractor, Unit
from selfverify.qaap.extract.timeline import merged
from selfverify.qaap.parse.events import date_events
from selfverify.qaap.parse.question import Parsed, parse, pick_constraints, read_question
from selfverify.qaap.results import Result
from selfverify.qaap.sources.gather import Retriever, Sources
from selfverify.qaap.verifiers import Verifiers


class Answer(Result):
    """A result, with the case that it came from and a message for each document that could not be read."""

    case: Case
    problems: tuple[str, ...] = ()


class Pipeline:
    """Turns questions into cases. With no `constraints`, the model picks among the specs that have a verifier."""

    def __init__(
        self,
        model: Model,
        verifiers: Verifiers,
        sources: Sources,
        *,
        constraints: Sequence[str] = (),
        extract: Unit | None = None,
        today: date | None = None,
        root: Root = None,
    ) -> None:
        self._model, self._sources, self._root, self._today = model, sources, root, today or date.today()
        self._unit: Unit = extract or ("sentence" if getattr(model, "embedded", False) else "passage")
        self._fixed = bool(constraints)
        self._specs = [
            found.spec for found in dict.fromkeys(verifiers[name] for name in constraints)
        ] or verifiers.usable_specs()
        if plain := [spec.name for spec in self._specs if spec.kind == "plain"]:
            raise InputError(f'"{plain[0]}" is a plain spec: it has no facts to answer a question from.')

    def parse(self, question: str) -> Parsed:
        asked = read_question(question, self._today)
        specs = self._specs if self._fixed else pick_constraints(self._model, asked, self._specs, self._root)
        return parse(self._model, asked, specs, self._root)

    def extract(self, parsed: Parsed, passages: Sequence[Passage] = ()) -> Case:
        """`passages` came with the question."""
        specs = [spec for name in parsed.constraints for spec in self._specs if spec.name == name]
        gathered = self._sources.gather(self._model, parsed, passages)
        extracted = Extractor(self._model, parsed, specs, self._root).run(gathered, self._unit)

        def search(event: str) -> list[Passage]:
            return self._sources.documents(f"When was {event}?", [event], "", [*passages, *extracted])

        query, events = date_events(parsed, specs, extracted, search)
        return Case(
            question=parsed.question,
            constraint=parsed.constraints,
            answer_key=parsed.answer_key,
            query=query,
            passages=tuple(merged(extracted, specs, parsed.answer_key)),
            meta={"events": events} if events else None,
        )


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
    with Verifiers(verifier=verifier, root=root) as verifiers:
        pipeline = Pipeline(model, verifiers, sources, constraints=constraints, extract=extract, today=today, root=root)
        case = pipeline.extract(pipeline.parse(question))
        return Answer(**dict(verifiers.verify(case)), case=case, problems=tuple(sources.problems))
