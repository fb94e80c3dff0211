"""Which of the usual conditions a constraint type gets, by the types of its facts' fields.

Their English and their reference are in the built-in spec `grounding`.
"""

from datetime import date

from selfverify.records.types import without_none
from selfverify.specs.fields import Field
from selfverify.specs.model import Condition

SPEC = "grounding"

_FIRST, _LAST = ("has_answer", "differs_from_given"), ("corroborated",)
_BY_PART = {
    "start": ("in_order", "start_mentioned", "end_mentioned"),
    "amount": ("has_amount", "amount_mentioned"),
    "places": ("places_mentioned",),
}
_BY_TYPE = {int: "value_mentioned", float: "value_mentioned", str: "words_mentioned", date: "year_mentioned"}


def usual_conditions(fact: dict[str, Field], offered: list[Condition]) -> list[Condition]:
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
