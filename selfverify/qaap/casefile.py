"""From a case's plain dicts to a typed query and facts, and back."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from selfverify.errors import BadCase
from selfverify.language.text.phrases import SearchableText
from selfverify.qaap.cases import Case, Passage
from selfverify.qaap.facts import AnswerKey, Fact, Query, Span
from selfverify.qaap.field_values import read_asked, read_object, read_stated
from selfverify.records.values import BadValue
from selfverify.specs import Spec
from selfverify.specs.fields import Field

FACTS = 10_000
_SIDES = ("subject", "relation", "object")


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
