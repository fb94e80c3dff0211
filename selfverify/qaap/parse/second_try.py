"""Parse does not see the documents. Where they tell things otherwise than it expected, the query is put another way."""

from dataclasses import replace

from selfverify.qaap.cases import Case
from selfverify.qaap.parse.constraints import counts_facts, filters_by_period, takes_period
from selfverify.qaap.parse.question import Parsed, Parser
from selfverify.qaap.results import Result
from selfverify.specs import Spec
from selfverify.specs.fields import PlaceField


def second_try(parser: Parser, parsed: Parsed, case: Case, result: Result, *, has_unnamed: bool) -> Parsed | None:
    """`has_unnamed` says that the text sums things up, as in "scored 30 goals", and does not name each."""
    parts = parsed.parts
    if not parser.offered or result.error:
        return None
    if has_unnamed and any(map(counts_facts, parts.specs)) and len(result.evidence) <= 1:
        specs = tuple(filter(filters_by_period, parser.offered))[:1]
        relation = f"stated number of: {parts.relation}"
        return parser.query(replace(parts, specs=specs, relation=relation), as_given=True) if specs else None
    if result.answers:
        return None
    keeps_a_total = [spec for spec in parts.specs if spec.answer and takes_period(spec)]
    if keeps_a_total and (counting := [*filter(counts_facts, parser.offered)][:1]):
        return parser.query(replace(parts, specs=(*(s for s in parts.specs if not s.answer), *counting)))
    if unstated := next((spec for spec in parts.specs if _lacks_places(spec, case)), None):
        without = parser.query(replace(parts, specs=tuple(spec for spec in parts.specs if spec is not unstated)))
        return replace(without, unread=(*without.unread, f"the text does not give the {unstated.name} of the answer"))
    return None


def _lacks_places(spec: Spec, case: Case) -> bool:
    """A question often names a place in passing, which the text then has no need to repeat."""
    places = [name for name, field in spec.fact.items() if isinstance(field, PlaceField)]
    return any(not fact.get(name) for passage in case.passages or () for fact in passage.facts for name in places)
