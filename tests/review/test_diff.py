import json
import shutil
from datetime import date, timedelta
from pathlib import Path

import pytest

import selfverify
from conftest import AFFORDABLE, IS_PRICED, case, cli, lines, write
from selfverify import diff
from selfverify.report.diff import diff_lines, marked_words, short_lines
from selfverify.runtime import lock
from selfverify.specs import load_spec
from selfverify.specs.sets import Member, RuleSet


@pytest.fixture(autouse=True)
def fewer_inputs(monkeypatch):
    monkeypatch.setattr("selfverify.review.pair.BUDGET", 3000)


def order(days, **more):
    delivered = date(2024, 3, 1) + timedelta(days=3 * days)
    return {"delivered": str(delivered), "requested": str(delivered + timedelta(days=days))} | more


def win(name, code):
    """Lock the code as it is: these tests are about what follows."""
    spec = load_spec(name)
    tested = lock.Tested(seed=0, inputs={}, laws=0, warnings=(), mutation={})
    origin, hashes = lock.Origin(method="adopted", author="a test"), lock.Hashes.of(spec, code)
    made = lock.Lock(constraint=name, evidence="examples", origin=origin, hashes=hashes, tested=tested, spec=spec.texts)
    lock.save_winner(made, code, "")


def refund(limit, records, test="(requested - delivered).days <= {}"):
    for path in Path("specs/refund").glob("*"):
        path.unlink()
    if Path("specs/refund").exists():
        Path("specs/refund").rmdir()
    rule = f"An order can be refunded within {limit} days of delivery."
    selfverify.new_spec("refund", rule=rule, examples=write("orders.jsonl", lines(*records)))
    fields = ", ".join(name for name in records[0] if name != "expected")
    win("refund", f"def refund({fields}):\n    return {test.format(limit)}\n")


def orders(limit, **more):
    return [order(days, **more, expected=days <= limit) for days in (1, 3, 6, 9, 20, 35, 40, 50)]


@pytest.fixture
def tightened():
    refund(30, orders(30))
    refund(14, orders(14))


def test_a_changed_limit_shows_in_the_english_the_records_and_both_boundaries(tightened):
    found = diff("refund")
    labelled, generated = found.comparisons
    assert [(each.args, each.before.answer, each.after.answer) for each in labelled.differences] == [
        (order(20), True, False)
    ]
    gaps = {
        (date.fromisoformat(each.args["requested"]) - date.fromisoformat(each.args["delivered"])).days
        for each in generated.differences
    }
    assert {15, 30} <= gaps <= set(range(15, 31))
    assert type(found).model_validate_json(found.model_dump_json()) == found
    for text in ("\n".join(diff_lines(found)), "\n".join(short_lines(found))):
        assert text.count("within [-30-]{+14+} days") == 1 and "1 of 8" in text


def test_given_records_may_be_a_table_and_a_bad_row_is_named(tightened):
    rows = ["Id;Delivered;Requested", "1;2024-01-01;2024-01-20", "2;2024-01-01;soon", "3;2024-01-01;2024-01-02"]
    given = diff("refund", on=write("more.csv", "\ufeff" + "\r\n".join(rows))).comparisons[1]
    assert (given.compared, given.changed, given.left_out) == (2, 1, 1)
    assert given.differences[0].summary == "more.csv:2" and given.problems[0].startswith("more.csv:3: requested")
    with pytest.raises(selfverify.InputError, match=r"no column.*delivered.*requested"):
        diff("refund", on=write("other.jsonl", lines({"a": 1})))


def test_a_file_is_read_as_score_reads_it(tightened):
    rows = ["got,asked", "25/01/2024,14/02/2024", "01/02/2024,03/02/2024"]
    given = diff("refund", on=write("more.csv", "\n".join(rows)), columns={"delivered": "got", "requested": "asked"})
    assert [each.args for each in given.comparisons[1].differences] == [
        {"delivered": "2024-01-25", "requested": "2024-02-14"}
    ]
    assert given.comparisons[1].compared == 2


@pytest.mark.parametrize("text", ["", "delivered,requested\n", "delivered,requested\nsoon,later\n", "a,b\n1,2\n"])
def test_the_command_fails_on_a_file_that_it_cannot_compare(tightened, text):
    assert cli("diff", "--constraint", "refund", "--on", write("more.csv", text)).returncode != 0


def test_given_records_keep_their_labels_so_that_a_fix_shows_as_one(tightened):
    rows = [order(20, expected="no"), order(25, expected=True), order(22), order(21, expected="maybe")]
    found = diff("refund", on=write("more.jsonl", lines(*rows)))
    given = found.comparisons[1]
    assert [each.expected for each in given.differences] == [False, True, None, "maybe"]
    assert (given.now_right, given.now_wrong) == (1, 1)
    assert "now right" in next(line for line in diff_lines(found) if "more.jsonl:1" in line)


def adopt_shipping(heaviest, classes):
    records = [
        {"price": price, "kg": kg, "tier": tier, "expected": price >= 28 and kg <= heaviest and tier == "gold"}
        for price, kg in ((10.5, 2.5), (40.0, 3.0), (55.5, 45.0), (29.0, 8.0), (12.0, 33.5))
        for tier in ("gold", "basic")
    ]
    rule = f"It ships free from a price of 28, up to {heaviest} kg, for {' or '.join(classes)} members."
    selfverify.new_spec("ships", rule=rule, examples=write("s.jsonl", lines(*records)), update=True)
    tests = ["price < 28", f"kg > {heaviest}", f"tier not in {classes!r}"]
    body = "".join(f"    if {test}:\n        return False\n" for test in tests)
    win("ships", f"def ships(price, kg, tier):\n{body}    return True\n")


def test_a_difference_names_the_line_that_flipped_and_not_a_bystander():
    adopt_shipping(30, ["gold"])
    adopt_shipping(20, ["gold"])
    generated = diff("ships").comparisons[-1]
    ((cause, count),) = generated.causes
    assert (cause.before, cause.after, count) == ("passes", "fails", generated.changed) and "kg > 20" in cause.clause
    assert {each.args["kg"] for each in generated.differences} == {20.01, 30.0}
    assert all(each.summary.startswith("kg") for each in generated.differences)


def test_a_choice_that_no_record_has_is_tried():
    adopt_shipping(30, ["gold"])
    adopt_shipping(30, ["gold", "staff"])
    assert {each.args["tier"] for each in diff("ships").comparisons[-1].differences} == {"staff"}


def test_a_field_that_was_added():
    refund(30, orders(30))
    records = [*orders(30, opened=False), order(2, opened=True, expected=False)]
    refund(30, records, "(requested - delivered).days <= {} and not opened")
    found = diff("refund")
    assert [(change.before, change.after) for change in found.fields] == [(None, "opened: bool")]
    assert [comparison.changed > 0 for comparison in found.comparisons] == [True, True]
    assert all(each.args["opened"] for comparison in found.comparisons for each in comparison.differences)


def test_a_field_that_was_removed_is_tried_with_each_of_its_values():
    refund(30, orders(30, opened=False), "(requested - delivered).days <= {} and not opened")
    refund(30, orders(30))
    labelled = diff("refund").comparisons[0]
    assert labelled.changed == 5 and all(each.args["opened"] and each.after.answer for each in labelled.differences)


def test_a_removed_field_with_no_stand_in_is_not_guessed():
    refund(30, orders(30, total=12.5), "(requested - delivered).days <= {} and total > 1")
    refund(30, orders(30))
    found = diff("refund", on=write("both.jsonl", lines(order(2, total=0.5))))
    labelled, given, _ = found.comparisons
    assert (labelled.compared, labelled.left_out, given.changed) == (0, 8, 1)
    assert "total" in labelled.problems[0]


def test_a_renamed_field_changes_no_verdict():
    refund(30, orders(30))
    records = [{key.replace("delivered", "arrived"): value for key, value in row.items()} for row in orders(30)]
    refund(30, records, "(requested - arrived).days <= {}")
    found = diff("refund")
    assert all(each.compared and not each.changed and not each.left_out for each in found.comparisons)
    assert [(each.before, each.after) for each in found.fields] == [("delivered: date", "arrived: date")]
    assert diff("refund", on=write("old.jsonl", lines(order(3)))).comparisons[1].compared == 1


def test_a_constraint_type_is_compared_on_cases_and_on_its_entry_points(budget):
    from selfverify.specs.wiring import Wiring

    wiring = Wiring(load_spec("budget")).render()
    win("budget", f"{IS_PRICED}\n{AFFORDABLE}\n{wiring}")
    win("budget", f"{IS_PRICED}\n{AFFORDABLE.replace('>', '>=')}\n{wiring}")
    facts = [{"subject": "Borel Labs", "relation": "chair", "object": "Oak", "price": 5}]
    cases = [case(facts, constraint="budget", asked={"budget": {"limit": limit}}) for limit in (5, 9)]
    given, generated = diff("budget", on=write("cases.jsonl", lines(*cases))).comparisons
    assert (given.compared, given.changed) == (2, 1) and given.differences[0].before.answer["answers"] == ["Oak"]
    assert generated.changed and {each.summary for each in generated.differences} == {"match"}


def test_a_policy_is_compared_rule_by_rule(tightened):
    folder = Path("generated/policy")
    for part in ("specs", "generated"):
        shutil.copytree(Path(part, "refund"), folder / part / "refund")
    members = (Member(name="refund", title="Refunds"),)
    RuleSet(name="policy", kind="policy", source="any", members=members, folder=folder).save()
    found = diff("policy", on=write("more.jsonl", lines(order(20))), report="policy.html")
    assert [(each.rule, each.changed) for each in found.comparisons[:2]] == [("refund", 1), ("refund", 1)]
    assert "refund" in Path("policy.html").read_text() and any("of refund" in line for line in diff_lines(found))


def test_with_no_earlier_winner_it_says_so():
    refund(30, orders(30))
    with pytest.raises(selfverify.VerifierError, match="no earlier one"):
        diff("refund")


def test_the_command(tightened):
    done = cli("diff", "--constraint", "refund", "--json")
    assert done.returncode == 0 and json.loads(done.stdout)["comparisons"][0]["changed"] == 1


def test_marked_words_fold_a_long_unchanged_run():
    same = " ".join(map(str, range(40)))
    assert marked_words(f"{same} old", f"{same} new one") == "0 1 2 3 4 5 … 34 35 36 37 38 39 [-old-]{+new one+}"
