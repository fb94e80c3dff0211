"""The English of the conditions that a fact can fail."""

from collections.abc import Iterable

from selfverify.specs import Spec

_OF_THE_HOST = {
    "comparable_units": "The fact's unit can be converted to the question's.",
    "is_the_anchor": "The answer is not the very thing that the question measures from.",
    "check": "The fact passes the verifier's Check, which does not say which of its conditions failed.",
}


def sentence_of(condition: str, specs: Iterable[Spec]) -> str:
    """What must hold. A name that neither the specs nor the host know stands for itself."""
    specs = list(specs)
    for own in (own for spec in specs for own in spec.conditions):
        if own.name == condition:
            return " ".join(own.sentence.split())
    for name in (name for spec in specs for name in spec.fact):
        if condition == f"has_{name}":
            return f"The fact states its {name}."
    return _OF_THE_HOST.get(condition, condition)
