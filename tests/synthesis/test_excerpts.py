"""What a prompt shows of long records."""

from conftest import Scripted, lines, write
from selfverify import new_spec, one_shot_prompt
from selfverify.llm import CAPABLE
from selfverify.specs import load_spec
from selfverify.synthesis.held_out import HeldOut
from selfverify.synthesis.long_records import Excerpts
from selfverify.synthesis.opinions import second_opinions


def transcript(tool):
    talk = [{"role": role, "content": "Let me see. " * 40} for role in ("user", "assistant") * 20]
    call = {"role": "assistant", "content": None, "tool_calls": [{"name": tool, "arguments": '{"order": 77}'}]}
    result = {"role": "tool", "name": tool, "content": '{"status": "done"}'}
    return [{"role": "system", "content": "Be good. " * 2000}, *talk, call, result, *talk]


def test_both_prompts_show_the_rare_turns_that_the_rule_is_about():
    tools = [*["look_up"] * 12, "refund_order", *(f"tool_{letter}" for letter in "abcdef")]
    records = write("t.jsonl", lines(*({"messages": transcript(tool), "n": n} for n, tool in enumerate(tools))))
    new_spec("refunds", rule="The agent never refunds an order twice.", examples=records)
    prompt = one_shot_prompt("refunds")
    assert prompt.count('"refund_order"') >= 2 and '{"order": 77}' in prompt and "tool_f" in prompt
    assert len(prompt) < 1.2 * CAPABLE.context_tokens

    spec, model = load_spec("refunds"), Scripted(lambda request: "No.")
    second_opinions(spec.entry_rule, model, shown=HeldOut(spec, CAPABLE).first_records(spec.entry_rule))
    assert "refund_order" in model.prompts


def test_a_cut_is_marked_and_a_record_that_fits_is_whole():
    record = ("start " + "x" * 5000 + " end", 3)
    text, number = Excerpts("").of(record, 500)
    assert text.startswith("start") and text.endswith("end") and "characters cut" in text and number == 3
    assert Excerpts("").of(record, 6000) == record
