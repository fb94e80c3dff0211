"""A case: a parsed question with extracted facts, as it is written in a file."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StrictInt

from selfverify._base import Frozen
from selfverify.errors import BadCase
from selfverify.specs import Spec
from selfverify.specs.fields import read_object
from selfverify.specs.load import SIDES
from selfverify.specs.values import BadValue, read_plain

FACTS = 10_000

_AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
_OneOrMany = BeforeValidator(lambda value: [value] if isinstance(value, str | int | float) else value)


class Passage(Frozen):
    source: Annotated[Literal["document", "model"], _AnyCase] = "document"
    text: str
    facts: tuple[dict[str, Any], ...] = ()
    id: str | StrictInt | None = None
    meta: dict[str, Any] | None = None


class Case(Frozen):
    id: str | StrictInt | None = None
    question: str | None = None
    constraint: Annotated[tuple[str, ...], _OneOrMany, Field(min_length=1)]
    answer_key: Annotated[Literal["subject", "object"] | None, _AnyCase] = None
    query: dict[str, Any] | None = None
    passages: tuple[Passage, ...] | None = None
    answers: Annotated[tuple[str | StrictInt | float, ...] | None, _OneOrMany] = None
    args: dict[str, Any] | list[Any] | None = None
    expected: Any = None
    meta: dict[str, Any] | None = None


def read_query(case: Case, specs: Sequence[Spec]) -> dict[str, Any]:
    """The query as verifiers receive it."""
    for name in ("query", "answer_key", "passages"):
        if getattr(case, name) is None:
            raise BadCase(f"{name}: missing")
    if case.args is not None:
        raise BadCase("args: only a case of a plain spec has args")
    if sum(len(passage.facts) for passage in case.passages or ()) > FACTS:
        raise BadCase(f"passages: more than the limit of {FACTS:,} facts")
    query = _read(case.query, {spec.name: spec.query.read_asked for spec in specs if spec.query}, "query")
    given = "object" if case.answer_key == "subject" else "subject"
    if not (query[given] or "").strip():
        raise BadCase(f"query.{given}: missing. The question asks for the {case.answer_key}, so it must give this side")
    return query


def read_fact(raw: dict[str, Any], specs: Sequence[Spec], where: str) -> dict[str, Any]:
    """A fact as verifiers receive it."""
    readers = {name: field.read for spec in specs for name, field in spec.fact.items()}
    fact = _read(raw, readers | {"quote": _text}, where)
    del fact["quote"]
    return fact


def read_args(case: Case, spec: Spec) -> tuple[Any, ...]:
    """The arguments of a plain spec's rule, from a list or from an object by name."""
    rule = spec.rules[spec.entry_points[0]]
    if case.query is not None or case.passages is not None or case.args is None:
        raise BadCase(f"args: a case of a plain spec has args for {rule.signature}, and no query or passages")
    if isinstance(case.args, list) and len(case.args) != len(rule.parameters):
        raise BadCase(f"args: {len(case.args)} values do not fit {rule.signature}")
    given = case.args if isinstance(case.args, dict) else dict(zip(rule.parameters, case.args, strict=True))
    readers = {name: lambda raw, kind=kind: read_plain(raw, kind) for name, kind in rule.parameters.items()}
    return tuple(_read(given, readers, "args", sides=()).values())


def _text(raw: Any) -> str | None:
    if raw is None or isinstance(raw, str):
        return raw
    raise BadValue(f"expected text or null, not {raw!r:.60}")


def _read(raw: Any, readers: dict[str, Any], where: str, sides: tuple[str, ...] = SIDES) -> dict[str, Any]:
    readers, value, name = dict.fromkeys(sides, _text) | readers, {}, ""
    try:
        raw = read_object(raw, tuple(readers))
        for name, read in readers.items():
            value[name] = read(raw.get(name))
    except BadValue as error:
        raise BadCase(f"{where}{name and '.'}{name}{error.where}: {error}") from None
    return value
