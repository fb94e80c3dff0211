"""`selfverify.load`: verdicts, their reasons, and how fields are read."""

import inspect
import os
import pickle
import shutil
from datetime import date, datetime

import numpy as np
import pytest

import selfverify
from conftest import ROOT, write
from rule_files import BOTH, FINAL, GOOD, LATE, REFUND, RULES, TOO_LATE, UNDELIVERED, make


def load(name, **options):
    return selfverify.load(name, **make(name), **options)


def test_a_failure_has_its_sentence_its_values_and_partial_credit():
    refund = load("refund")
    good, late, both, undelivered = refund.batch([GOOD, TOO_LATE, BOTH, UNDELIVERED])
    assert good and undelivered and (good.score, good.reason) == (1, None)
    assert not late and (late.score, late.reason) == (0.5, f"{LATE} (requested 31 days after delivery)")
    assert both.score == 0 and f"{FINAL} (A1)" in both.reason and LATE in both.reason
    assert refund(**TOO_LATE, note="extra") == late == refund(date(2024, 3, 1), date(2024, 4, 1), GOOD["items"])
    assert [verdict.score for verdict in refund.batch([GOOD, TOO_LATE], reasons=False)] == [1, 0]
    assert inspect.signature(refund).parameters["requested"].annotation is date


@pytest.mark.parametrize("clauses", ['[("a", True, "")]', "[]", "1 / 0", '[("a", 0, ""), ("b", 1, "")]', "None"])
def test_the_entry_point_alone_decides(clauses):
    make("short")
    code = write("own.py", f"{RULES['short'][1]}\ndef rule_clauses(reply, n):\n    return {clauses}\n")
    verdict = selfverify.load("short", verifier=code)("a b c", 2)
    assert (verdict.passed, verdict.score, verdict.reason) == (False, 0, RULES["short"][0])


def test_a_released_plain_spec_gives_its_description_as_the_reason():
    shutil.copytree(ROOT / "tests/released/stored", ".", dirs_exist_ok=True)
    verdict = selfverify.load("BULLETS")(reply="- a", n=2, limit=3)
    assert (verdict.score, verdict.reason) == (0, "The reply has exactly n bullets, each under a number of words.")


def test_an_error_raises_in_a_call_and_stays_in_its_row_in_a_batch():
    cites, good = load("cites"), {"reply": '["a"]', "source": "a"}
    verdicts = cites.batch([good | {"reply": "[" * 5000}, good | {"source": [3]}, 7, {"reply": "[]"}, good])
    assert [(verdict.passed, verdict.score) for verdict in verdicts] == [(False, 0)] * 4 + [(True, 1)]
    for verdict, cause in zip(
        verdicts, ["Recursion", "source: expected str", "a dict", "source: missing"], strict=False
    ):
        assert cause in verdict.error
    with pytest.raises(selfverify.VerifierError, match="JSONDecodeError"):
        cites("not JSON", "a")
    for mistake, cause in [
        (lambda: cites(reply="[]", source=[3]), "source: expected str"),
        (lambda: cites("[]", "a", "b"), "3 values"),
        (lambda: cites("[]", reply="[]"), "twice"),
        (lambda: cites.batch(good), "a list of dicts"),
        (lambda: cites.batch([good], columns={"replay": "x"}), 'no field "replay"'),
        (lambda: selfverify.load("time"), "not a rule over records"),
    ]:
        with pytest.raises(selfverify.InputError, match=cause):
            mistake()


def test_a_result_that_is_only_truthy_is_no_pass():
    make("short")
    code = write("own.py", "def short(reply, n):\n    return 1\n")
    (verdict,) = selfverify.load("short", verifier=code).batch([{"reply": "", "n": 1}])
    assert not verdict and "must be of type bool" in verdict.error


def test_a_misspelt_field_that_may_be_null_is_not_read_as_null():
    refund, late = load("refund"), {key.replace("delivered", "delivery"): value for key, value in TOO_LATE.items()}
    for call in (lambda: refund(**late), lambda: refund.batch([late])):
        with pytest.raises(selfverify.InputError, match="needs delivered"):
            call()
    assert refund.batch([late], columns={"delivered": "delivery"})[0].score == 0.5


def test_a_share_is_its_own_score():
    options = make("covers")
    rows = [{"summary": summary, "words": ["a", "b"]} for summary in ("a b", "a", "a a a")]
    whole, half, too_much = selfverify.load("covers", **options).batch(rows)
    assert (whole.passed, half.passed, half.score) == (True, False, 0.5) and "0.5, below 1" in half.reason
    assert "shares from 0 to 1" in too_much.error
    half = selfverify.load("covers", pass_at=0.5, **options)(**rows[1])
    assert (half.passed, half.score) == (True, 0.5)


def test_another_number_passes_by_being_right_or_by_a_mark():
    options = make("price")
    price = selfverify.load("price", **options)
    assert price.value("a b") == 3 and price("a b", expected=3)
    wrong = price(text="a b", expected=4.5)
    assert (wrong.passed, wrong.score) == (False, 0) and "gives 3.0, not 4.5" in wrong.reason
    with pytest.raises(selfverify.InputError, match="needs expected"):
        price("a b")
    marked = selfverify.load("price", pass_at=3, **options)
    assert [(verdict.passed, verdict.score) for verdict in map(marked, ("a", "a b c"))] == [(False, 0), (True, 1)]


def test_a_winner_without_its_spec_still_knows_that_its_number_is_no_share():
    make("price")
    assert selfverify.adopt(RULES["price"][1], "price", author="a tester").passed
    shutil.rmtree("specs")
    assert selfverify.load("price")("a b", expected=3)


def test_chats_and_numpy_values_are_read():
    user, said = {"role": "user", "content": "one two three four"}, {"role": "assistant", "content": "one"}
    parts = {"role": "assistant", "content": [{"type": "reasoning", "text": "a b c"}, {"type": "text", "text": "one"}]}
    chats = [[user, said], said, [user, parts], {"choices": [{"message": said}]}, [{"from": "gpt", "value": "one"}]]
    short = load("short")
    assert all(short.batch([{"reply": reply, "n": np.int64(2)} for reply in [*chats, np.str_("one")]]))
    assert "from the assistant" in short.batch([{"reply": [user], "n": 9}])[0].error
    assert load("refund")(float("nan"), datetime(2024, 3, 1), np.array(GOOD["items"]))


def test_a_pickle_carries_the_code():
    refund = load("refund")
    packed = pickle.dumps(refund)
    refund.close()
    shutil.rmtree("specs")
    write("code.py", REFUND.replace("30", "99"))
    assert pickle.loads(packed)(**TOO_LATE).score == 0.5


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_parent_and_child_both_use_it_after_a_fork():
    refund = load("refund")
    assert refund(**GOOD)
    if not (child := os.fork()):
        status = 1
        try:
            status = 0 if all(refund(**TOO_LATE).score == 0.5 for _ in range(50)) else 1
            refund.close()
        finally:
            os._exit(status)
    assert all(refund(**GOOD) for _ in range(50))
    assert os.waitpid(child, 0)[1] == 0 and refund(**GOOD)
