"""The whole pipeline: Parse, gather, Extract, then the verifiers' Check and Match."""

from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

from selfverify.errors import InputError
from selfverify.llm import Model
from selfverify.qaap.events import date_events
from selfverify.qaap.extract import Extractor, Unit
from selfverify.qaap.parse import parse, pick_constraints, read_question
from selfverify.qaap.sources import Retriever, Sources
from selfverify.qaap.timeline import merged
from selfverify.verifiers import Case, Passage, Result, Verifiers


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
        root: Path | None = None,
    ) -> None:
        self._model, self._sources, self._root, self._today = model, sources, root, today or date.today()
        self._unit: Unit = extract or ("sentence" if getattr(model, "embedded", False) else "passage")
        self._fixed = bool(constraints)
        self._specs = [verifiers[name].spec for name in constraints] or verifiers.usable_specs()
        if plain := [spec.name for spec in self._specs if spec.kind == "plain"]:
            raise InputError(f'"{plain[0]}" is a plain spec: it has no facts to answer a question from.')

    def case(self, question: str, passages: Sequence[Passage] = ()) -> Case:
        asked = read_question(question, self._today)
        specs = self._specs if self._fixed else pick_constraints(self._model, asked, self._specs, self._root)
        parsed = parse(self._model, asked, specs, self._root)
        gathered = self._sources.gather(self._model, parsed, passages)
        extracted = Extractor(self._model, parsed, specs, self._root).run(gathered, self._unit)

        def search(event: str) -> list[Passage]:
            return self._sources.documents(f"When was {event}?", [event], "", [*passages, *extracted])

        query, events = date_events(parsed, specs, extracted, search)
        return Case(
            question=asked.text,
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
    root: Path | None = None,
) -> Answer:
    """Answer a question from files, a wiki (True, or its API's URL), your own retriever, or the model's memory."""
    sources = Sources(docs=docs, wikipedia=wikipedia, retriever=retriever, memory=memory)
    constraints = [constraint] if isinstance(constraint, str) else constraint
    with Verifiers(verifier=verifier, root=root) as verifiers:
        pipeline = Pipeline(model, verifiers, sources, constraints=constraints, extract=extract, today=today, root=root)
        case = pipeline.case(question)
        return Answer(**dict(verifiers.verify(case)), case=case, problems=tuple(sources.problems))
