"""The whole pipeline: Parse, gather, Extract, then the verifiers' Check and Match."""

from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

from selfverify.errors import InputError
from selfverify.llm import Model
from selfverify.qaap.extract import Extractor, Unit
from selfverify.qaap.parse import Parsed, checked, parse, pick_constraints
from selfverify.qaap.sources import Retriever, Sources
from selfverify.qaap.timeline import event_period, merged
from selfverify.specs import Spec
from selfverify.specs.fields import AnchorField, RecordField
from selfverify.verifiers import Case, Passage, Result, Verifiers
from selfverify.verifiers.resolving import names_same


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
        question = checked(question)
        specs: Sequence[Spec] = self._specs
        if not self._fixed:
            specs = pick_constraints(self._model, question, specs, today=self._today, root=self._root)
        parsed = parse(self._model, question, specs, today=self._today, root=self._root)
        gathered = self._sources.gather(self._model, parsed, passages)
        extracted = Extractor(self._model, parsed, specs, self._root).run(gathered, self._unit)
        for spec in specs:
            self._date_events(parsed, spec, extracted, passages)
        return Case(
            question=question,
            constraint=parsed.constraints,
            answer_key=parsed.answer_key,
            query=parsed.query,
            passages=tuple(merged(extracted, specs, parsed.answer_key)),
        )

    def _date_events(self, parsed: Parsed, spec: Spec, extracted: Sequence[Passage], given: Sequence[Passage]) -> None:
        """An anchor that names none of the facts is an event. The sub-question "When was it?" dates it."""
        fields = spec.query.fields if isinstance(spec.query, RecordField) else {}
        answers = [fact[parsed.answer_key] for passage in extracted for fact in passage.facts]
        for name in (name for name, field in fields.items() if isinstance(field, AnchorField)):
            event = parsed.query[spec.name][name]
            if any(names_same(answer, event, answers) for answer in answers):
                continue
            documents = self._sources.documents(f"When was {event}?", [event], "", [*given, *extracted])
            if dates := event_period(event, [passage for passage in documents if passage.source == "document"]):
                parsed.query[spec.name][name] = {"name": event, **dates}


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
