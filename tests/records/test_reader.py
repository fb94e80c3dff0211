"""From raw records to a rule's arguments."""

import copy
import json
from datetime import UTC, date, datetime
from typing import Literal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selfverify.records.reader import RecordReader
from selfverify.records.types import conforms, record_type
from selfverify.records.values import BadValue, CutOff

ITEM = record_type("Item", {"hold_reason": str | None, "kg": float, "due": date}, frozenset({"due"}))
CHAT = [
    {"role": "user", "content": "Refund me."},
    {"role": "assistant", "content": [{"type": "text", "text": "I guarantee it."}]},
    {"role": "user", "content": "Thanks."},
    {"role": "assistant", "content": "Bye."},
]


def read(kind, raw, *, name="value", cells=False, **options):
    return RecordReader({name: kind}, inferred=True, **options).read_one({name: raw}, cells=cells)[0]


def reply(raw, kind=str, **options):
    return read(kind, raw, name="reply", reply="reply", **options)


@pytest.mark.parametrize(
    ("kind", "raw", "value"),
    [
        (str, 4, "4"),
        (str, np.int64(4), "4"),
        (list[str], [4, "a"], ["4", "a"]),
        (int, "1,200", 1200),
        (int, "$1200", 1200),
        (int, "025", 25),
        (float, "-€1.200,50", -1200.5),
        (float, "2.5E+300", 2.5e300),
        (bool, 1.0, True),
        (Literal["no", "yes"], "TRUE", "yes"),
        (Literal["no", "yes"], 0, "no"),
        (Literal["none", "some"] | None, "None", "none"),
        (datetime, "20240506T100000Z", datetime(2024, 5, 6, 10, tzinfo=UTC)),
        (datetime, np.datetime64("2024-05-06T10:00", "ns"), datetime(2024, 5, 6, 10)),
        (date | None, np.datetime64("NaT", "ns"), None),
        (ITEM, {"holdReason": "x", "KG": "2"}, {"hold_reason": "x", "kg": 2}),
        (list[ITEM], '[{"kg": 1, "Due": "2024-05-06"}]', [{"kg": 1, "hold_reason": None, "due": date(2024, 5, 6)}]),
    ],
)
def test_what_is_clear_is_converted(kind, raw, value):
    assert read(kind, raw) == value and type(read(kind, raw)) is type(value)


@pytest.mark.parametrize(
    ("kind", "raw"),
    [
        *[(str, raw) for raw in (True, None, 4.0, ["4"])],
        *[(float, raw) for raw in ("1,200", "1e999", "50%", "$1.2bn", "1,2,3", float("nan"))],
        (int, "1.200"),
        (ITEM, {"holdReason": "x", "Hold_Reason": "y", "kg": 1}),
    ],
)
def test_what_is_not_clear_is_refused(kind, raw):
    with pytest.raises(BadValue):
        read(kind, raw)


def test_a_fault_in_the_data_is_told_from_a_bad_reply():
    reader = RecordReader({"guess": int, "gold": int}, reply="guess")
    found = reader.read([{"guess": "x", "gold": 1}, {"guess": "x", "gold": "y"}, {"guess": " 2", "gold": 2}])
    assert [problem.field for problem in found.problems.values()] == ["guess", "gold"] and found.arguments == [(2, 2)]


def test_the_reply_is_never_altered():
    assert reply("  nO \n", Literal["NO", "YES"]) == "  nO \n"
    cell = '[{"content": "First post", "likes": 3}]'
    assert reply(cell, cells=True) == cell


@pytest.mark.parametrize(
    ("raw", "seen", "whole"),
    [
        ("<think>a</think>\n\nb", "b", None),
        ("a</think>b", "b", None),
        ("End with `</think>`.", "End with `</think>`.", None),
        ("Use <think>a</think> tags.", "Use <think>a</think> tags.", None),
        ("<think>a</think>b</think>c", "b</think>c", None),
        ([{"role": "assistant", "content": "b", "reasoning_content": "a"}], "b", "<think>a</think>b"),
        ({"role": "assistant", "tool_calls": [{"function": {"name": "f"}}]}, "", ""),
        (CHAT, "Bye.", "Bye."),
    ],
)
def test_a_rule_sees_the_reasoning_only_if_its_spec_says_so(raw, seen, whole):
    assert (reply(raw), reply(raw, sees_reasoning=True)) == (seen, raw if whole is None else whole)


def test_a_reply_that_ends_in_its_reasoning_is_not_an_empty_one():
    with pytest.raises(CutOff):
        reply("<think>and then")


def test_another_text_field_gets_the_whole_conversation():
    whole = "user: Refund me.\nassistant: I guarantee it.\nuser: Thanks.\nassistant: Bye."
    assert read(str, CHAT, name="transcript") == read(str, json.dumps(CHAT), name="transcript", cells=True) == whole
    assert read(str, [{"role": "system", "content": "Be brief."}, CHAT[0]], name="prompt") == "Refund me."


@pytest.mark.parametrize(("kind", "arguments"), [(str, '{"id": 7}'), (dict[str, int], {"id": 7})])
def test_tool_calls_read_alike_in_each_layout(kind, arguments):
    call = record_type("Call", {"function": record_type("Function", {"name": str, "arguments": kind})})
    message = record_type("Message", {"role": str, "content": str | None, "tool_calls": list[call]}, {"tool_calls"})
    for turn in (
        {"content": None, "tool_calls": [{"function": {"name": "refund", "arguments": '{"id": 7}'}}]},
        {"content": None, "tool_calls": [{"function": {"name": "refund", "arguments": {"id": 7}}}]},
        {"content": [{"type": "tool_use", "name": "refund", "input": {"id": 7}}]},
    ):
        (found,) = read(list[message], [{"role": "assistant", **turn}])
        assert found["tool_calls"][0]["function"] == {"name": "refund", "arguments": arguments}


@pytest.mark.parametrize(
    ("order", "odd", "first"),
    [
        ("month first", "14/04/2024", date(2024, 3, 4)),
        ("month first", "99/01/2024", date(2024, 3, 4)),
        (None, "99/01/2024", None),
    ],
)
def test_an_odd_date_spoils_only_its_own_row(order, odd, first):
    rows = [{"day": "03/04/2024"}, {"day": odd}]
    found = RecordReader({"day": date}, date_order=order).settled(rows).read(rows)
    assert 1 in found.problems and found.arguments == ([(first,)] if first else [])


def test_a_file_shows_its_decimal_mark():
    rows = [{"price": "1.200,50", "fee": "1.200"}, {"price": "3,5", "fee": "2"}]
    reader = RecordReader({"price": float, "fee": float})
    assert reader.settled(rows).read(rows, cells=True).arguments == [(1200.5, 1200), (3.5, 2)]
    assert list(reader.read([{"price": text, "fee": 1} for text in ("3,5", "2.5", "1.200")]).problems) == [2]


def test_a_zoned_time_beside_a_naive_one_is_the_records_fault():
    rows = [{"start": "2024-05-06T10:00Z", "end": end} for end in ("2024-05-06T11:00", "2024-05-06T11:00+02:00")]
    found = RecordReader({"start": datetime, "end": datetime}).read(rows)
    assert list(found.problems) == [0] and "zone" in found.problems[0].described


LEAVES = st.sampled_from([None, True, 1, 2.5, "", "a", "1", "2024-05-06", "[1]", float("nan")])
KEYS = st.sampled_from(["hold_reason", "holdReason", "kg", "due", "more"])
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner), max_leaves=5)
KINDS = [str, float, bool, date | None, int | str, list[int], tuple[int, str], dict[str, float], ITEM, list[ITEM]]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(VALUES, max_size=4), st.sampled_from(KINDS), st.booleans())
def test_a_row_reads_the_same_alone_as_among_others(values, kind, cells):
    reader, rows = RecordReader({"value": kind}), [{"value": value} for value in values]
    before = copy.deepcopy(rows)
    together, alone = reader.read(rows, cells=cells), [reader.read([row], cells=cells) for row in rows]
    assert repr(together.arguments) == repr([arguments for one in alone for arguments in one.arguments])
    assert list(together.problems) == [at for at, one in enumerate(alone) if one.problems]
    assert all(conforms(value, kind) for (value,) in together.arguments) and repr(rows) == repr(before)
