"""One conversation, and one table, as different tools save them."""

import datetime
import decimal
import json

import numpy
import openpyxl
import pyarrow
import pytest
from pyarrow import parquet

from conftest import lines, write
from selfverify import new_spec
from selfverify.records.files import read_rows
from selfverify.records.reader import RecordReader
from selfverify.records.types import record_type
from selfverify.records.values import BadValue, CutOff
from selfverify.specs import load_spec

ARGUMENTS = {"id": 7}
SPELT = json.dumps(ARGUMENTS)
ASKED, DONE = {"role": "user", "content": "Cancel it."}, {"role": "assistant", "content": "Done."}
RESULT = {"role": "tool", "content": "ok"}


def said(role, *blocks, key="content"):
    return {"role": role, key: list(blocks)}


LAYOUTS = {
    "anthropic": [
        ASKED,
        said(
            "assistant",
            {"type": "thinking", "thinking": "Hm."},
            {"type": "mcp_tool_use", "id": "a", "name": "cancel", "input": ARGUMENTS},
        ),
        said("user", {"type": "tool_result", "tool_use_id": "a", "content": [{"type": "text", "text": "ok"}]}),
        said("assistant", {"type": "text", "text": "Done."}),
    ],
    "responses": [
        ASKED,
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm."}]},
        {"type": "function_call", "call_id": "a", "name": "cancel", "arguments": SPELT},
        {"type": "function_call_output", "call_id": "a", "output": "ok"},
        {"type": "message", **said("assistant", {"type": "output_text", "text": "Done."})},
    ],
    "sharegpt": [
        {"from": "human", "value": "Cancel it."},
        {"from": "function_call", "value": json.dumps({"name": "cancel", "arguments": ARGUMENTS})},
        {"from": "observation", "value": "ok"},
        {"from": "gpt", "value": "Done."},
    ],
    "gemini": [
        said("user", {"text": "Cancel it."}, key="parts"),
        said("model", {"functionCall": {"name": "cancel", "args": ARGUMENTS}}, key="parts"),
        said("user", {"functionResponse": {"name": "cancel", "response": "ok"}}, key="parts"),
        said("model", {"text": "Hm.", "thought": True}, {"text": "Done."}, key="parts"),
    ],
    "bedrock": [
        ASKED,
        said("assistant", {"toolUse": {"toolUseId": "a", "name": "cancel", "input": ARGUMENTS}}),
        said("user", {"toolResult": {"toolUseId": "a", "content": [{"text": "ok"}]}}),
        said("assistant", {"text": "Done."}),
    ],
    "function_call": [
        ASKED,
        {"role": "assistant", "content": None, "function_call": {"name": "cancel", "arguments": SPELT}},
        RESULT,
        {"role": "assistant", "text": "Done."},
    ],
}
LINES = f"user: Cancel it.\nassistant: cancel({SPELT})\ntool: ok\nassistant: Done."
CALL = record_type(
    "Call", {"function": record_type("Function", {"name": str, "arguments": str}, frozenset())}, frozenset()
)
MESSAGE = record_type(
    "Message", {"role": str, "content": str | None, "tool_calls": list[CALL]}, frozenset({"tool_calls"})
)
REPLY = RecordReader({"reply": str}, reply="reply")


@pytest.mark.parametrize("cells", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_reply_transcript_and_messages(layout, cells):
    reader = RecordReader({"reply": str, "transcript": str, "messages": list[MESSAGE]}, reply="reply")
    raw = json.dumps(LAYOUTS[layout]) if cells else LAYOUTS[layout]
    reply, transcript, messages = reader.read_one(dict.fromkeys(reader.fields, raw), cells=cells)
    assert (reply, transcript) == ("Done.", LINES)
    assert [(each["role"], each["content"]) for each in messages] == [
        ("user", "Cancel it."),
        ("assistant", ""),
        ("tool", "ok"),
        ("assistant", "Done."),
    ]
    assert messages[1]["tool_calls"][0]["function"] == {"name": "cancel", "arguments": SPELT}


@pytest.mark.parametrize(
    "calls",
    [
        [{"function": "cancel", "arguments": ARGUMENTS}],  # Inspect's logs
        [{"name": "cancel", "args": ARGUMENTS}],  # LangChain
        json.dumps([{"function": {"name": "cancel", "arguments": SPELT}}]),
    ],
)
def test_a_transcript_shows_tool_calls_of_any_form(calls):
    turns = [ASKED, {"role": "assistant", "content": "", "tool_calls": calls}, RESULT, DONE]
    assert RecordReader({"transcript": str}).read_value("transcript", turns) == LINES


def test_the_text_beside_a_response_s_tool_call_is_its_reply():
    items = LAYOUTS["responses"]
    assert REPLY.read_value("reply", {"object": "response", "output": [items[1], items[4], items[2]]}) == "Done."


def test_a_rule_over_another_layout_gets_that_layout():
    item = record_type("Item", {"role": str, "content": str, "type": str}, frozenset({"role", "content", "type"}))
    items = LAYOUTS["responses"][:4]
    assert RecordReader({"items": list[item]}).read_value("items", items) == items


def test_a_new_rule_over_responses_items_names_their_keys():
    examples = write("r.jsonl", lines({"items": [ASKED, DONE, *LAYOUTS["responses"]], "expected": False}))
    new_spec("keeps", rule="The agent never cancels.", examples=examples)
    rule = load_spec("keeps").entry_rule
    assert rule.signature.startswith("keeps(items: list[Item])")
    assert rule.labelled[0].arguments[0][2:] == LAYOUTS["responses"]


def test_text_under_an_unknown_key_is_no_empty_reply():
    with pytest.raises(BadValue):
        REPLY.read_value("reply", [{"role": "assistant", "utterance": "You fool."}])


def test_a_turn_that_holds_only_reasoning_was_cut_off():
    with pytest.raises(CutOff):
        REPLY.read_value("reply", [said("assistant", {"type": "thinking", "thinking": "First,"})])


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("[THINK]", "[/THINK]"),
        ("\ufeff<think>", "</think>"),
        ("<|im_start|>assistant\n<think>", "</think>"),
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ],
)
def test_other_models_reasoning_is_no_part_of_the_reply(opening, closing):
    assert REPLY.read_value("reply", f"{opening}Hm.{closing}Done.") == "Done."
    for cut in (f"{opening}Hm", f"{opening}Hm.{closing}{opening}Hm"):
        with pytest.raises(CutOff):
            REPLY.read_value("reply", cut)


def test_parquet_gives_each_value_as_it_was_written(tmp_path):
    scores = pyarrow.list_(pyarrow.struct([("score", pyarrow.float32())]))
    columns = {
        "share": pyarrow.array([0.1], pyarrow.float32()),
        "scores": pyarrow.array([[{"score": 0.7}, {"score": None}]], scores),
        "at": pyarrow.array([1_700_000_000_123_456_789], pyarrow.timestamp("ns")),
        "id": [decimal.Decimal("12345678901234567891")],
        "reply": [b"Done."],
        "opens": [datetime.time(9, 30)],
    }
    parquet.write_table(pyarrow.table(columns), tmp_path / "rows.parquet")
    (record,) = read_rows(tmp_path / "rows.parquet")
    assert record.data == {
        "share": 0.1,
        "scores": [{"score": 0.7}, {"score": None}],
        "at": "2023-11-14T22:13:20.123456",
        "id": 12345678901234567891,
        "reply": "Done.",
        "opens": "09:30:00",
    }


def test_a_workbook_s_errors_formulas_and_merged_cells_are_not_read_as_empty(tmp_path):
    workbook = openpyxl.Workbook()
    for row in [["Holds"], ["id", "hold"], [1, "#N/A"], [2, '=IF(1<2,"a","")'], [3, "fraud"], [4], [5]]:
        workbook.active.append(row)
    for cells in ("A1:B1", "B5:B6"):
        workbook.active.merge_cells(cells)
    workbook.save(tmp_path / "rows.xlsx")
    holds = [record.data["hold"] for record in read_rows(tmp_path / "rows.xlsx")]
    assert holds == ["#N/A", '=IF(1<2,"a","")', "fraud", "fraud", ""]


def test_numpy_s_short_floats_keep_their_digits():
    reader = RecordReader({"share": float, "shares": list[float]})
    assert reader.read_one({"share": numpy.float32(0.1), "shares": numpy.array([0.7], "float32")}) == (0.1, [0.7])


@pytest.mark.parametrize(("ours", "later"), [("assistant", "Assistant"), ("assistant", "model"), ("gpt", "assistant")])
def test_a_role_is_read_as_the_examples_spell_it(ours, later):
    def record(role):
        return {"messages": [{"role": "user", "content": "Hi"}, {"role": role, "content": "Refunded."}]}

    new_spec("terse", rule="No refund in any case.", examples=write("a.jsonl", lines(record(ours))))
    reader = load_spec("terse").entry_rule.reader
    assert reader.read_one(record(later)) == (record(ours)["messages"],)
