"""The typed query and facts that cross the pipeline's seams, and how they are read from a case's plain dicts."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from selfverify.errors import BadCase
from selfverify.language.dates.period import Period
from selfverify.language.text.phrases import SearchableText
from selfverify.qaap.cases import Case, Passage
from selfverify.qaap.field_values import read_asked, read_object, read_stated
from selfverify.records.values import BadValue
from selfverify.specs import Spec
from selfverify.specs.fields import Field

AnswerKey = Literal["subject", "object"]
T = TypeVar("T")

FACTS = 10_000  # in one case
_SIDES = ("subject", "relation", "object")


@dataclass(frozen=True, slots=True)
class Span:
    """Characters of a passage, from `start` up to `end`."""

    passage: Passage
    index: int  # of the passage in its case
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]


@dataclass(frozen=True, slots=True)
class Query:
    """What a question asks for: the side `answer_key` of a fact that meets each constraint."""

    subject: str | None
    relation: str | None
    object: str | None
    answer_key: AnswerKey
    values: Mapping[str, Any]  # by constraint: a Period, Anchor, Quantity, Place or plain value, or several by name
    written: Mapping[str, Any]  # as its case spells it

    @property
    def given(self) -> str:
        return (self.object if self.answer_key == "subject" else self.subject) or ""

    def asked(self, constraint: str, kind: type[T]) -> Iterator[T]:
        """The values of this kind that the question gives to a constraint."""
        value = self.values.get(constraint)
        return (part for part in (value.values() if isinstance(value, dict) else [value]) if isinstance(part, kind))


@dataclass(frozen=True, slots=True)
class Fact:
    """One thing that a passage is said to state."""

    subject: str | None
    relation: str | None
    object: str | None
    values: Mapping[str, Any]  # by the spec's field: a Period, Quantity, Place or plain value; None if it has none
    quote: str | None
    span: Span  # where the quote stands. It is empty if there is no quote, or the passage does not hold it
    written: Mapping[str, Any]  # as its case spells it
    periods: Mapping[str, Period] = field(init=False, compare=False)  # those of the values

    def __post_init__(self) -> None:
        object.__setattr__(self, "periods", {name: v for name, v in self.values.items() if isinstance(v, Period)})

    def answer(self, key: AnswerKey) -> str:
        return " ".join(((self.subject if key == "subject" else self.object) or "").split())

    def with_value(self, name: str, value: Any) -> "Fact":
        values = {**self.values, name: value}
        return Fact(self.subject, self.relation, self.object, values, self.quote, self.span, self.written)


def fold(text: str) -> str:
    """Two answers are the same if they fold alike. Tokenized text has a space before its marks: "T . B . Harms"."""
    return " ".join(text.casefold().split()).replace(" .", ".").replace(" ,", ",")


def fact_fields(specs: Sequence[Spec]) -> dict[str, Field]:
    return {name: field for spec in specs for name, field in spec.fact.items()}


def read_case(case: Case, specs: Sequence[Spec]) -> tuple[Query, list[Fact]]:
    """Raises BadCase, with the path of the field at fault."""
    if case.query is None or case.answer_key is None or case.passages is None:
        missing = next(name for name in ("query", "answer_key", "passages") if getattr(case, name) is None)
        raise BadCase(f"{missing}: missing")
    if case.args is not None:
        raise BadCase("args: only a case of a plain spec has args")
    if sum(len(passage.facts) for passage in case.passages) > FACTS:
        raise BadCase(f"passages: more than the limit of {FACTS:,} facts")
    query = read_query(case.query, case.answer_key, specs)
    return query, [
        fact for index, passage in enumerate(case.passages) for fact in read_facts(passage.facts, specs, passage, index)
    ]


def read_query(written: Mapping[str, Any], answer_key: AnswerKey, specs: Sequence[Spec]) -> Query:
    readers = {spec.name: functools.partial(read_asked, spec.query) for spec in specs if spec.query}
    values = _read(written, dict.fromkeys(_SIDES, _text) | readers, "query")
    query = Query(values.pop("subject"), values.pop("relation"), values.pop("object"), answer_key, values, written)
    if not query.given.strip():
        given = "object" if answer_key == "subject" else "subject"
        raise BadCase(f"query.{given}: missing. The question asks for the {answer_key}, so it must give this side")
    return query


def read_facts(written: Sequence[Mapping[str, Any]], specs: Sequence[Spec], passage: Passage, index: int) -> list[Fact]:
    """The facts of the passage at `index`."""
    stated = {name: functools.partial(read_stated, field) for name, field in fact_fields(specs).items()}
    readers = dict.fromkeys(_SIDES, _text) | stated | {"quote": _text}
    text, facts = SearchableText(passage.text), []
    for number, raw in enumerate(written):
        values = _read(raw, readers, f"passages[{index}].facts[{number}]")
        subject, relation, object_, quote = (values.pop(key) for key in (*_SIDES, "quote"))
        start, end = (quote and text.first(quote)) or (0, 0)
        facts.append(Fact(subject, relation, object_, values, quote, Span(passage, index, start, end), raw))
    return facts


def with_facts(passages: Sequence[Passage], facts: Sequence[Fact]) -> tuple[Passage, ...]:
    """The passages as a case holds them."""
    written: list[list[dict[str, Any]]] = [[] for _ in passages]
    for fact in facts:
        written[fact.span.index].append(dict(fact.written))
    return tuple(
        passage.model_copy(update={"facts": tuple(own)}) for passage, own in zip(passages, written, strict=True)
    )


def _text(raw: Any) -> str | None:
    if raw is None or isinstance(raw, str):
        return raw
    raise BadValue(f"expected text or null, not {raw!r:.60}")


def _read(raw: Any, readers: Mapping[str, Callable[[Any], Any]], where: str) -> dict[str, Any]:
    values, name = {}, ""
    try:
        if not (isinstance(raw, dict) and raw.keys() <= readers.keys()):
            raw = read_object(raw, tuple(readers))
        for name, read in readers.items():
            values[name] = read(raw.get(name))
    except BadValue as error:
        raise BadCase(f"{where}{'.' if name else ''}{name}{error.where}: {error}") from None
    return values
