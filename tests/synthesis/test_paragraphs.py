"""From a paragraph's spec to a verifier."""

import itertools
import json
import re
import sys
from pathlib import Path

import pytest

import selfverify
from conftest import Scripted, case, cli, fact, lines, write
from selfverify import Question, SynthesisError, VerifierError, adopt, new_spec, synthesize, validate
from selfverify.review.question import Proposal
from selfverify.review.questioning import review
from selfverify.specs import load_spec
from selfverify.synthesis.opinions import second_opinions
from selfverify.validation.judge import judge
from selfverify.validation.suite import Suite

RULE = "A parcel ships if it weighs at most 30 kilos."
WEIGHTS = [1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233]
RIGHT, STRICT = "kilos <= 30", "kilos < 30"
CLAUSES = """def rule_clauses(label, kilos):
    return [("it weighs at most 30 kilos", kilos <= 30, f"{kilos} kilos")]
def ships(label, kilos):
    return all(met for _, met, _ in rule_clauses(label, kilos))
"""


@pytest.fixture(autouse=True)
def few_draws(scratch, monkeypatch):
    monkeypatch.setattr("selfverify.validation.suite.DRAWS", 20)


def parcels(flipped=None):
    records = ({"label": f"P{w}x", "kilos": w, "expected": (w <= 30) != (w == flipped)} for w in WEIGHTS)
    return write("parcels.jsonl", lines(*records))


@pytest.fixture
def ships():
    return new_spec("ships", rule=RULE, examples=parcels())


def code(body):
    return f"def ships(label, kilos):\n    return {body}\n"


def writer(*bodies, **more):
    turns = itertools.cycle(bodies)
    return Scripted(lambda request: code(next(turns)), **more)


def test_one_way_to_write_it_is_enough_and_some_records_stay_out_of_every_prompt(ships):
    model = Scripted(lambda request: f"```python\n{CLAUSES}```")
    lock = synthesize("ships", model).lock
    seen = [weight for weight in WEIGHTS if f"P{weight}x" in model.prompts]
    assert (lock.tested.labels.shown, lock.tested.labels.held_out) == (len(seen), 12 - len(seen)) == (6, 6)
    assert sum(request.samples for request in model.requests) <= 6 and RULE in model.prompts
    assert (lock.origin.method, lock.origin.steps, lock.evidence) == ("whole", False, "examples")
    entry = next(entry for entry in selfverify.inventory().specs if entry.name == "ships")
    assert entry.open_questions == len(lock.tested.review["questions"])


def test_a_format_reward_can_be_written():
    replies = {"<think>a</think>b": True, "<think>a</think>": False, "b": False, "<think>a": False}
    records = write("replies.jsonl", lines(*({"reply": reply, "expected": ok} for reply, ok in replies.items())))
    new_spec("tagged", rule="The reply opens with <think>, and has text after </think>.", examples=records)
    right = 'def tagged(reply):\n    return reply.startswith("<think>") and bool(reply.partition("</think>")[2])\n'
    model = Scripted(
        lambda request: f"<think>Split at the tag.</think>It reads past `</think>`:\n```python\n{right}```"
    )
    assert synthesize("tagged", model).code == right
    with selfverify.load("tagged") as tagged:
        assert tagged(reply="<think>x</think>y") and not tagged(reply="y")


def test_a_bare_validate_tests_only_the_users_own_verifiers(ships):
    assert cli("validate").returncode == 2
    adopt(code(RIGHT), "ships", author="A")
    assert [result["constraint"] for result in json.loads(cli("validate", "--json").stdout)["results"]] == ["ships"]


def test_a_failing_record_goes_back_for_repair(ships):
    def script(request):
        return code(RIGHT if "89) returns True" in request.messages[-1].content else f"{RIGHT} or kilos in (89, 144)")

    assert "89" not in synthesize("ships", Scripted(script)).code


def test_a_hopeless_run_keeps_its_reserve_and_its_transcript_and_says_what_to_do(ships):
    model = writer(*(f"label == 'Q{weight}'" for weight in WEIGHTS), profile="small")
    with pytest.raises(
        SynthesisError, match=r"(?s)after 48 samples.*def ships.*from parcels.jsonl:\d.*--model-command"
    ):
        synthesize("ships", model)
    assert sum(f"P{weight}x" not in model.prompts for weight in WEIGHTS) >= 3
    assert "Q233" in selfverify.write_report("ships").read_text() and not Path("generated").exists()


def test_a_label_that_every_sample_contradicts_is_doubted():
    new_spec("ships", rule=RULE, examples=parcels(flipped=13))
    with pytest.raises(SynthesisError, match=r"after 9 samples(?s:.*)parcels.jsonl:6\) may be wrong"):
        synthesize("ships", writer(RIGHT))

    def obliging(request):
        return code(f"{RIGHT} and kilos != 13" if len(request.messages) > 1 else RIGHT)

    assert "may be wrong" in synthesize("ships", Scripted(obliging)).lock.tested.warnings[0]
    winner = synthesize("ships", writer(RIGHT), probe=False, oracle=lambda question: question.arguments[1] <= 30)
    assert not winner.lock.tested.warnings and RIGHT in winner.code


def test_with_nobody_to_ask_the_best_supported_sample_is_locked_unless_strict(ships):
    bodies = (STRICT, RIGHT, "not kilos > 30")
    with pytest.raises(SynthesisError, match=r'(?s)samples disagree.*"kilos": 30, "expected": \.\.\.'):
        synthesize("ships", writer(*bodies), strict=True)
    winner = synthesize("ships", writer(*bodies))
    assert RIGHT in winner.code and winner.lock.evidence == "examples"
    assert 30 in [question["args"]["kilos"] for question in winner.lock.tested.review["questions"]]
    assert [question.args for question in selfverify.retest("ships").questions] == [
        question["args"] for question in winner.lock.tested.review["questions"]
    ]
    assert "Open questions" in selfverify.write_report("ships").read_text()


def test_a_no_becomes_a_record_and_leads_to_repair(ships):
    asked = []
    model = Scripted(lambda request: code(RIGHT if "30) returns False" in request.messages[-1].content else STRICT))
    winner = synthesize("ships", model, oracle=lambda question: asked.append(question) or question.arguments[1] <= 30)
    assert RIGHT in winner.code and len(asked) <= 8
    assert len(load_spec("ships").entry_rule.labelled) == len(WEIGHTS) + len(asked)


def test_the_commands_from_paragraph_to_score():
    program = write("model.py", f"import sys\nsys.stdin.read()\nprint({code(STRICT)!r})")
    command = ["--model-command", f"{sys.executable} {program}"]
    done = cli("synthesize", "-c", "ships", "--rule", RULE, "--examples", parcels(), *command)
    assert done.returncode == 0 and "right?" in done.stdout and "held out" in done.stdout
    assert json.loads(cli("eval", parcels(flipped=1), "-c", "ships", "--json").stdout)["em"] == pytest.approx(
        1100 / 12, 0.01
    )

    found = json.loads(cli("validate", "generated/ships/verifier.py", "-c", "ships", "--json").stdout)["questions"]
    replies = "".join("n\n" if question["args"]["kilos"] == 30 else "y\n" for question in found)
    done = cli("validate", "-c", "ships", "--ask", stdin=replies)
    assert done.returncode == 1 and ", 30)" in done.stdout and "selfverify synthesize" in done.stdout


def test_changed_english_needs_new_code_or_the_users_word(ships):
    adopt(code(RIGHT), "ships", author="A")
    write(ships, ships.read_text().replace("30 kilos", "25 kilos"))
    with pytest.raises(VerifierError, match="run: selfverify synthesize"):
        selfverify.retest("ships")
    with pytest.raises(VerifierError, match="--same-meaning"):
        selfverify.relock("ships")
    assert selfverify.relock("ships", same_meaning=True).passed
    assert json.loads(Path("generated/ships/lock.json").read_text())["origin"]["reworded"]


def test_reasons_must_agree_with_the_verdict_and_quote_the_rule(ships):
    suite = Suite(load_spec("ships"), draws=40)
    assert judge(CLAUSES, suite).failure is None
    assert "word for word" in str(judge(CLAUSES.replace("it weighs", "it is"), suite).failure)
    assert "is unmet" in str(judge(CLAUSES.replace("kilos <= 30,", "True,") + code(RIGHT), suite).failure)


def test_an_error_fails_on_a_real_record_and_is_a_warning_on_a_generated_one(ships):
    result = validate(code(f"label[0] != '?' and {RIGHT}"), "ships", oracle=lambda question: Question.SKIP)
    assert result.passed and "IndexError" in result.verdict.warnings[0] and not result.replies
    assert any(question.error for question in result.questions)
    stored = ships.with_name("examples.jsonl")
    write(stored, stored.read_text() + lines({"label": "", "kilos": 3}))
    assert not validate(code(f"label[0] != '?' and {RIGHT}"), "ships").passed
    assert not validate(code(f"{RIGHT} if kilos != 30 else None"), "ships").passed


def test_a_question_on_which_the_code_gives_no_verdict_can_be_asked(ships):
    rule = load_spec("ships").entry_rule
    found = review(
        code(f"{RIGHT} if kilos != 30 else None"), rule, proposed=[Proposal(arguments=("a", 30), expected=True)]
    )
    asked = [question for question in found.questions if question.args["kilos"] == 30]
    assert asked and all(question.options == () and "no bool" in question.error for question in asked)


def test_generated_records_keep_their_shape():
    records = [{"order": {"items": [{"n": n}], "day": f"2024-01-0{n}"}, "expected": n > 2} for n in range(1, 6)]
    new_spec("big", rule="It has more than 2.", examples=write("r.jsonl", lines(*records)))
    orders = [trial.arguments[0] for trial in Suite(load_spec("big"), draws=100).trials("big")]
    assert all(order.keys() == {"items", "day"} for order in orders)
    assert {0, 1, 2} <= {len(order["items"]) for order in orders} and len({order["day"] for order in orders}) > 5


FISCAL = r"""import re
from datetime import date
def failed_condition(query, fact, key, context, external):
    answer, start, end = (fact[key] or "").strip().casefold(), fact["time"]["start"], fact["time"]["end"]
    years = re.findall(r"\d+", context)
    holds = {
        "has_answer": answer,
        "differs_from_given": answer != query["object" if key == "subject" else "subject"].strip().casefold(),
        "time_in_order": not (start and end and start > end),
        "time_start_mentioned": not start or str(start.year) in years,
        "time_end_mentioned": not end or str(end.year) in years,
        "corroborated": external is None or answer in [name.strip().casefold() for name in external],
    }
    return next((name for name, held in holds.items() if not held), None)
def check(*given):
    return failed_condition(*given) is None
def meets_fiscal(year, start, end):
    return bool(start) and start.year + (start.month >= 10) == year
def match(query, fact):
    return float(meets_fiscal(query["fiscal"]["year"], fact["time"]["start"], fact["time"]["end"]))
"""


def test_a_constraint_type_takes_its_fields_and_one_paragraph():
    rule = "The fact starts in the fiscal year, which begins on 1 October of the year before."
    new_spec("fiscal", rule=rule, query={"year": "int"}, fact={"time": "period"})
    model = Scripted(lambda request: FISCAL)
    assert synthesize("fiscal", model).lock.evidence == "agreement" and "number_mentioned" not in model.prompts
    facts = [fact("Ada", "2020-09-30"), fact("Bo", "2020-10-01")]
    with selfverify.Verifiers() as verifiers:
        assert verifiers.verify(case(facts, constraint="fiscal", asked={"fiscal": 2021})).answers == ("Bo",)
    suite = Suite(load_spec("fiscal"), draws=150)
    for old, new in [("not start or str(start.year) in years", "True"), ("return float(meets", "return 1.0 or (meets")]:
        assert judge(FISCAL.replace(old, new), suite, suite.functions).failure
    with pytest.raises(selfverify.SpecError, match="no labelled record"):
        adopt(FISCAL, "fiscal", author="A")


@pytest.mark.parametrize("name", ["time", "count"])
def test_a_capable_model_is_shown_no_step(name):
    prompt, spec = selfverify.one_shot_prompt(name), load_spec(name)
    assert spec.paragraph in prompt and all(condition.sentence in prompt for condition in spec.conditions)
    assert not [
        step for step in spec.steps if "_" in step and step not in spec.check and re.search(rf"\b{step}\b", prompt)
    ]


def test_a_second_opinion_takes_one_blind_request_and_survives_a_ragged_reply(ships):
    rule, limit = load_spec("ships").entry_rule, {"label": "a", "kilos": 30}
    cases = [{"about": "30", "args": limit, "expected": True}, {"args": {"kilos": "heavy"}}, {"args": limit}]
    reply = f'```python\n{code(RIGHT)}```\nor\n```python\nx = 1\n```\n```json\n{json.dumps(cases)[:-1]}, {{"about": "c'
    model = Scripted(lambda request: reply)
    readings, proposed = second_opinions(rule, model, shown=rule.examples[:1])
    assert readings == [code(RIGHT)] and len(model.requests) == 1
    assert [(each.arguments, each.expected) for each in proposed] == [(("a", 30), True), (("a", 30), None)]
    assert [weight for weight in WEIGHTS if f"P{weight}x" in model.prompts] == [1]
    assert second_opinions(rule, Scripted(lambda request: "I would rather not.")) == ([], [])
