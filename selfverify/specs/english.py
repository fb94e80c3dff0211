"""Read a spec that is English alone: a paragraph over a record, or a constraint type's conditions and paragraph."""

import keyword
import re
from datetime import date
from typing import Any, Literal, NamedTuple, get_args

from selfverify.errors import SpecError
from selfverify.records.spellings import DateOrder
from selfverify.records.types import without_none
from selfverify.specs.fields import Field, RecordField
from selfverify.specs.markdown import Section, SpecText
from selfverify.specs.model import APPLIES, CLAUSES, ENTRY_POINTS, Condition, Rule

EXAMPLES = "examples.jsonl"
_TAKEN = (*ENTRY_POINTS, "failed_condition", CLAUSES, APPLIES)
_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+(?:`?([a-z]\w*)`?:\s+)?(.+)", re.DOTALL)
_TELLING_PARTS = ("name", "start", "end", "amount", "enclosing")  # the rest say how a value was written

GROUNDING = "grounding"
"""The built-in spec that has the English and the reference of the usual conditions."""
_FIRST, _LAST = ("has_answer", "differs_from_given"), ("corroborated",)
_BY_PART = {
    "start": ("in_order", "start_mentioned", "end_mentioned"),
    "amount": ("has_amount", "amount_mentioned"),
    "places": ("places_mentioned",),
}
_BY_TYPE = {int: "value_mentioned", float: "value_mentioned", str: "words_mentioned", date: "year_mentioned"}


class Outline(NamedTuple):
    """The English of a constraint type."""

    notes: str
    conditions: list[Condition]
    kind: Literal["match", "select"]
    paragraph: str
    where: str


def entry_name(spec: str) -> str:
    """Raises ValueError."""
    name = spec.replace("-", "_")
    if name in _TAKEN or keyword.iskeyword(name):
        raise ValueError(f'"{spec}" cannot name a rule, since Python or selfverify uses that word. Choose another')
    return name


def record_rule(document: SpecText, records: dict[str, Any]) -> Rule:
    """The whole body is the paragraph, exactly as it is written."""
    fields = document.mapping("record", "each field's name to its type, such as price: float")
    if not fields or not document.body.strip():
        raise document.error("record", "a rule needs its fields under record, and a paragraph below the front matter.")
    for name in fields:
        if not name.isidentifier() or keyword.iskeyword(name) or name.startswith("_"):
            raise document.error(f"record.{name}", f'"{name}" cannot name a field. Use letters, digits and _.')
    try:
        name = entry_name(document.name)
    except ValueError as error:
        raise document.error("record", f"{error}.") from None
    parameters = {field: document.type("record", field, records) for field in fields}
    rule = _paragraph_rule(document, name, parameters, document.body.strip(), document.body_start)
    return rule.model_copy(update={"returns": _returns(document, records)})


def outline(document: SpecText) -> Outline:
    """With no Match or Select heading, the text above Check is the paragraph for Match."""
    sections: dict[str, Section] = {}
    for section in document.sections[1:]:
        title = section.heading.casefold()
        if title not in ("check", "match", "select") or sections.setdefault(title, section) is not section:
            raise SpecError(
                f"{section.where}: the headings of a constraint type are Check, and Match or Select, once each. "
                'A rule written as a signature needs "match:" or "select:" in the front matter.'
            )
    if {"match", "select"} <= sections.keys():
        raise SpecError(f"{sections['select'].where}: give only one of Match and Select.")
    kind: Literal["match", "select"] = "select" if "select" in sections else "match"
    choice = sections.get(kind, document.sections[0])
    conditions = _conditions(sections["check"]) if "check" in sections else []
    return Outline(document.notes if kind in sections else "", conditions, kind, choice.text, choice.where)


def _conditions(section: Section) -> list[Condition]:
    items: list[list[str]] = []
    for line in section.lines:
        if line.starts_item:
            items.append([])
        if items:
            items[-1].append(line.text.strip())
        elif line.text.strip():
            raise SpecError(f'{line.where}: Check is a list, such as "- in_stock: The stock is above zero."')
    conditions: dict[str, Condition] = {}
    for number, item in enumerate(items, 1):
        found = _ITEM.fullmatch(" ".join(item).strip())
        name = (found and found[1]) or f"condition_{number}"
        if not found or name in conditions or name in _TAKEN or keyword.iskeyword(name):
            raise SpecError(f"{section.where}: condition {number} needs a sentence, and a name of its own.")
        conditions[name] = Condition(name=name, sentence=found[2], rule=name)
    return list(conditions.values())


def all_conditions(english: Outline, fact: dict[str, Field], offered: list[Condition]) -> list[Condition]:
    """The usual conditions and then the spec's own, unless it lists usual ones by name: then its list is the whole."""
    usual = _usual_conditions(fact, offered)
    known = {condition.name: condition for condition in (*offered, *usual)}
    listed = [known.get(condition.sentence, condition) for condition in english.conditions]
    return [*usual, *listed] if listed == english.conditions else listed


def _usual_conditions(fact: dict[str, Field], offered: list[Condition]) -> list[Condition]:
    """A condition about a field is named after both, as in price_value_mentioned."""
    known = {condition.name: condition for condition in offered}
    about_fields = [
        known[rule].model_copy(update={"name": f"{name}_{rule}", "field": name})
        for name, field in fact.items()
        for rule in _rules_for(field)
    ]
    return [*(known[name] for name in _FIRST), *about_fields, *(known[name] for name in _LAST)]


def _rules_for(field: Field) -> list[str]:
    """None for a truth value or a choice, which a passage says in other words."""
    if field.parts:
        return [rule for part in field.parts for rule in _BY_PART.get(part, ())]
    kind = without_none(field.kind)
    return [_BY_TYPE[kind]] if kind in _BY_TYPE else []


def constraint_rules(document: SpecText, english: Outline, query: Field | None, fact: dict[str, Field]) -> list[Rule]:
    """A rule for each condition, one for the paragraph, and one for the answer if Select computes that.

    Each takes the query's and the fact's values flat.
    """
    own_name = document.name.replace("-", "_")
    asked = {own_name: query} if query else {}
    if isinstance(query, RecordField):
        asked = query.fields
    stated = _flat(fact)
    if "amount" in (part for field in fact.values() for part in field.parts):  # Check has dropped facts with none
        stated = {name: without_none(kind) if name.endswith("_amount") else kind for name, kind in stated.items()}
    values = {f"query_{name}": kind for name, kind in _flat(asked).items()} | stated

    rules = []
    for condition in english.conditions:
        parameters = {"answer": str, "context": str} | values
        rule = _paragraph_rule(document, condition.name, parameters, condition.sentence, english.where)
        rules.append(rule.model_copy(update={"examples_file": f"examples.{condition.name}.jsonl"}))
    if english.kind == "select":
        stated = {"answer": str} | stated
        values |= stated | {f"all_{name}": list[kind] for name, kind in stated.items()}  # type: ignore[valid-type]
    rule = _paragraph_rule(document, f"meets_{own_name}", values, english.paragraph, english.where)
    rules.append(rule.model_copy(update={"returns": _returns(document, {})}))
    if "answer" in document.front:
        if english.kind != "select":
            raise document.error("answer", "answer is the type of what Select computes, and this spec has no Select.")
        computed = {"returns": document.type("", "answer", {}), "examples_file": "examples.result.jsonl"}
        rules.append(rule.model_copy(update={"name": f"{own_name}_result", **computed}))
    return rules


def _flat(fields: dict[str, Field]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, field in fields.items():
        parts = {f"{name}_{part}": kind for part, kind in field.parts.items() if part in _TELLING_PARTS}
        flat |= parts or {name: field.kind}
    return flat


def _returns(document: SpecText, records: dict[str, Any]) -> Any:
    return document.type("", "returns", records) if "returns" in document.front else bool


def _paragraph_rule(document: SpecText, name: str, parameters: dict[str, Any], prose: str, where: str) -> Rule:
    date_order: Any = document.text("dates")
    if date_order not in (None, *get_args(DateOrder)):
        raise document.error("dates", f"dates is {' or '.join(get_args(DateOrder))}.")
    return Rule(
        name=name,
        parameters=parameters,
        returns=bool,
        prose=prose,
        examples_file=EXAMPLES,
        inferred=True,
        date_order=date_order,
        spec=document.name,
        where=where,
    )
