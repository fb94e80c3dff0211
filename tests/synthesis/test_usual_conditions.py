"""A new constraint type takes the usual conditions' code from the built-in verifier."""

import pytest

import selfverify
from conftest import Scripted, case, lines, write
from selfverify.specs import load_spec

SPEC = """---
format: 2
query: {limit: int}
fact: {price: int}
%s---
%s
"""
MEETS = "def meets_cheap(query_limit, price):\n    return price <= query_limit\n"
MATCH = 'def match(query, fact):\n    return float(meets_cheap(query["cheap"]["limit"], fact["price"]))\n'


@pytest.mark.parametrize("profile", ["capable", "small"])
def test_the_model_writes_only_what_is_new(profile, monkeypatch):
    monkeypatch.setattr("selfverify.validation.suite.DRAWS", 20)
    write("specs/cheap/spec.md", SPEC % ("", "The price is no more than the limit."))
    labels = [{"query_limit": 5, "price": price, "expected": price <= 5} for price in (1, 5, 6, 9)]
    write("specs/cheap/examples.jsonl", lines(*labels))
    model = Scripted(lambda request: f"```python\n{MEETS}{MATCH}```", profile)
    winner = selfverify.synthesize("cheap", model, review=False)

    assert "meets_cheap" in model.prompts and "corroborated" not in model.prompts
    assert 'from the verifier "grounding"' in winner.code and "places_mentioned" not in winner.code
    assert not winner.lock.origin.steps
    facts = [{"object": "Pen", "price": 4}, {"object": "Ink", "price": 3}]
    with selfverify.Verifiers() as verifiers:
        result = verifiers.verify(case(facts, text="The Pen costs 4.", constraint="cheap", asked={"cheap": 5}))
    assert (result.answer, [gone.condition for gone in result.dropped]) == ("Pen", ["price_value_mentioned"])


def test_a_spec_that_names_usual_conditions_has_only_those_that_it_lists():
    body = "## Check\n\n- has_answer\n- is_paid: The price is above zero.\n\n## Select\n\nChoose all. Sum the prices."
    write("specs/cheap/spec.md", SPEC % ("answer: int\n", body))
    spec = load_spec("cheap")
    assert spec.check == ("has_answer", "is_paid") and spec.rules[spec.answer].returns is int
    assert "cheap_result(" in selfverify.one_shot_prompt("cheap")
