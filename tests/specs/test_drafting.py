"""From a paragraph and records to a spec."""

import json
from datetime import date, datetime
from pathlib import Path

import pytest

from conftest import cli, lines, write
from selfverify import InputError, SpecError, new_spec
from selfverify.records.types import field_names, fields_of
from selfverify.records.values import BadValue
from selfverify.specs import load_spec

RULE = "A loan is late after 14 days, unless any book has on_hold set.\n\n```\n## not_a_rule(x: int) -> bool\n```"
LOANS = [
    {
        "id": number,
        "out": f"2024-03-{number + 12}",
        "back": None if number == 1 else f"2024-04-{number + 12}T09:30",
        "branch": ["north", "south"][number % 2],
        "books": [{"on_hold": number > 3, "fee": number / 2} | ({"note": "torn"} if number == 2 else {})],
        "expected": number > 3,
    }
    for number in range(8)
]
SIGNATURE = 'late(out: date, back: datetime | None, branch: Literal["north", "south"], books: list[Book]) -> bool'


def late(path, **more):
    new_spec("late", rule=RULE, examples=path, ignore=["id"], **more)
    return load_spec("late").entry_rule


def table(separator=",", day="{:%Y-%m-%d}", header="id,out,back,branch,books,expected"):
    rows = [header.split(",")]
    for loan in LOANS:
        books = json.dumps(loan["books"]).replace('"', '""')
        out = day.format(date.fromisoformat(loan["out"]))
        rows.append(
            [str(loan["id"]), f'"{out}"', loan["back"] or "", loan["branch"], f'"{books}"', str(loan["expected"])]
        )
    return "".join(separator.join(row) + "\r\n" for row in rows)


def test_types_are_inferred_and_the_paragraph_stays_as_written():
    rule = late(write("loans.jsonl", lines(*LOANS, {key: LOANS[0][key] for key in ("out", "branch", "books")})))
    assert (rule.signature, rule.prose, len(rule.labelled), len(rule.unlabelled)) == (SIGNATURE, RULE, 8, 1)
    assert field_names(rule.parameters["books"].__args__[0]) == {"on_hold": "bool", "fee": "float", "note?": "str"}
    assert rule.labelled[0].arguments[:2] == (date(2024, 3, 12), datetime(2024, 4, 12, 9, 30))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("loans.json", json.dumps(LOANS, indent=1)),
        ("loans.csv", table()),
        ("loans.csv", table().replace("north", " NORTH", 1)),
        ("loans.csv", "\ufeffLoans in March\r\n\r\n" + table(";", "{:%d.%m.%Y}").replace("True", "YES")),
        ("loans.tsv", table("\t", "{:%B %d, %Y}")),
        ("loans.csv", table(day="{:%m/%d/%Y}")),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_rule(name, text):
    clean = late(write("clean.jsonl", lines(*LOANS)), root=None)
    new_spec("late", rule=RULE, examples=write(name, text), ignore=["ID"], root="other")
    rule = load_spec("late", root="other").entry_rule
    assert rule.signature == clean.signature
    assert [(e.arguments, e.expected) for e in rule.labelled] == [(e.arguments, e.expected) for e in clean.labelled]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("day,expected\n03/04/2024,yes\n05/06/2024,no\n", "r.csv:2: day: .*day or its month first"),
        ('n,expected\n"1,200",yes\n5,no\n', "r.csv:2: n: .*thousands or decimals"),
        ("n,expected\n1,yes\n2,no\n3,maybe\n", "r.csv:4: expected: expected bool"),
        ("n,expected\n1,yes\n1,no\n", "r.csv:3: .*contradicts the one at r.csv:2"),
        ("n,verdict\n1,yes\n", "--label. The columns are: n, verdict"),
        ("expected\nyes\n", "no field"),
    ],
)
def test_bad_records_are_named_and_nothing_is_written(text, message):
    with pytest.raises(InputError, match=message):
        new_spec("rule", rule="It holds.", examples=write("r.csv", text))
    assert not Path("specs").exists()


def test_the_command_takes_a_rule_file_and_a_label_and_warns_of_an_odd_value():
    days = [f"2024-01-1{number}" for number in range(6)] + ["2024-13-01"]
    write("r.jsonl", lines(*({"Due day": day, "Fee": 2.5 * at, "row": at} for at, day in enumerate(days))))
    done = cli(
        "new", "late-fee", "--rule", write("rule.txt", "\ufeffThe fee.\r\n"), "--examples", "r.jsonl", "--label", "fee",
        "--ignore", "row",
    )  # fmt: skip
    assert "late_fee(Due_day: str) -> float" in done.stdout and "r.jsonl:7 holds '2024-13-01'" in done.stdout
    assert load_spec("late-fee").paragraph == "The fee."
    assert "No such file" in cli("new", "other", "--rule", "rul.txt", "--examples", "r.jsonl").stderr


def test_keys_in_another_letter_case_are_one_field_unless_a_record_has_both():
    records = [{"n": 1, "N": 2, "Text": "a", "expected": True}, {"n": 3, "N": 4, "text": "b", "Expected": False}]
    new_spec("rule", rule="é" * 200, examples=write("r.jsonl", lines(*records)))
    assert [example.arguments for example in load_spec("rule").entry_rule.labelled] == [(1, 2, "a"), (3, 4, "b")]


def test_a_later_record_may_bring_new_values_but_must_fit():
    rule = late(write("loans.jsonl", lines(*LOANS)))
    later = {"Out": "2025-01-02", "branch": "east", "books": [{"on_hold": False, "fee": 1, "new": 1}], "more": 1}
    assert rule.reader.read_one(later) == (date(2025, 1, 2), None, "east", later["books"])
    assert rule.reader.read_one(later | {"branch": " North"})[2] == "north"
    for change, where in [({"books": [{"fee": 1}]}, ".books[0].on_hold"), ({"Out": "2025"}, ".out")]:
        with pytest.raises(BadValue) as caught:
            rule.reader.read_one(later | change)
        assert caught.value.where == where


def test_an_update_replaces_copied_records_and_keeps_replies_and_edits():
    late(write("loans.jsonl", lines(*LOANS)))
    spec, stored = Path("specs/late/spec.md"), Path("specs/late/examples.jsonl")
    write(spec, spec.read_text().replace('"south"]', '"south", "west"]'))
    write(stored, stored.read_text() + lines(LOANS[0] | {"branch": "west"}))
    new_spec(
        "late", rule="Late after 7 days.", examples=write("few.jsonl", lines(*LOANS[3:])), ignore=["id"], update=True
    )
    rule = load_spec("late").entry_rule
    assert (rule.prose, len(rule.labelled), '"west"' in rule.signature) == ("Late after 7 days.", 6, True)


def test_an_edited_type_that_a_record_does_not_fit_names_its_line_and_field():
    late(write("loans.jsonl", lines(*LOANS)))
    spec = Path("specs/late/spec.md")
    write(spec, spec.read_text().replace("note?: str", "note?: int"))
    with pytest.raises(SpecError, match=r"examples.jsonl:3 \(from loans.jsonl:3\): books\[0\].note: expected int"):
        load_spec("late")
    write(spec, spec.read_text().replace("note?: int", "note?: text"))
    with pytest.raises(SpecError, match=r'spec.md:12: unknown type "text"'):
        load_spec("late")


def test_signatures_take_record_types_and_plain_prose():
    front = "format: 2\nentry: is_open\ntypes:\n  Item: {final_sale: bool, sold: date | int}"
    prose = "No item has final_sale set.\n```\n## example(x: int) -> bool\n- other(1)\n```"
    example = '- is_open([{"final_sale": False, "sold": "2024-01-02"}]) == True'
    write("specs/shop/spec.md", f"---\n{front}\n---\n## is_open(items: list[Item]) -> bool\n{prose}\n{example}\n")
    rule = load_spec("shop").entry_rule
    assert rule.prose == prose and list(fields_of(rule.parameters["items"].__args__[0])) == ["final_sale", "sold"]
    assert rule.examples[0].arguments[0][0]["sold"] == date(2024, 1, 2)
    assert rule.reader.read_one({"items": [{"final_sale": True, "sold": 1990}]})[0][0]["sold"] == 1990


def test_a_constraint_type_gets_the_usual_conditions_of_each_field():
    new_spec("lease", rule="It is cheap.", query={"most": "float"}, fact={"term": "period", "rent": "float"})
    assert load_spec("lease").check == (
        *("has_answer", "differs_from_given", "term_in_order", "term_start_mentioned", "term_end_mentioned"),
        *("rent_value_mentioned", "corroborated"),
    )


def drafted(text, rule="It holds.", name="r.csv", **options):
    new_spec("rule", rule=rule, examples=write(name, text), **options)
    return load_spec("rule").entry_rule


@pytest.mark.parametrize(
    ("column", "cells", "values"),
    [
        ("needs", ["1.9", "1.10"], ["1.9", "1.10"]),
        ("version", ["1.2", "2.0"], ["1.2", "2.0"]),
        ("price", ["12.50", "3.00"], [12.5, 3.0]),
        ("phone", ["+4915112345678", "+4915112345679"], ["+4915112345678", "+4915112345679"]),
        ("zip", ["01234", "20240506"], ["01234", "20240506"]),
        ("price", ["1.200,50", "3,5", "1.200"], [1200.5, 3.5, 1200]),
        ("member", ["yes", "N", "TRUE"], [True, False, True]),
        ("reply", ["4", "2024-05-06", " no "], ["4", "2024-05-06", " no "]),
    ],
)
def test_no_value_loses_its_meaning(column, cells, values):
    rule = drafted(f"{column};n;expected\n" + "".join(f"{cell};1;1.0\n" for cell in cells))
    assert [(example.arguments[0], example.expected) for example in rule.labelled] == [(v, True) for v in values]


def test_a_column_of_yes_and_no_takes_other_spellings_later():
    reader = drafted("member,n,expected\nyes,1,true\nno,1,false\n").reader
    assert [reader.read_value("member", raw) for raw in ("TRUE", "Y", 1, "n")] == ["yes", "yes", "yes", "no"]


@pytest.mark.parametrize("field", ["reply", "answer"])
def test_a_text_that_must_be_exact_is_not_a_choice(field):
    rows = [{"n": at, field: word, "expected": 1.0} for at, word in enumerate(["YES", "NO"] * 4)]
    rule = drafted(lines(*rows), "It is exactly YES or NO.", "r.jsonl")
    assert rule.reader.read_value(field, "  nO \n") == "  nO \n"


@pytest.mark.parametrize(
    ("fields", "options", "reply"),
    [
        ("question,response", {}, "response"),
        ("question,answer", {}, None),
        ("question,answer", {"reply": "Answer"}, "answer"),
        ("text,summary", {}, None),
        ("output,reply", {}, None),
    ],
)
def test_the_reply_is_named_and_never_guessed(fields, options, reply):
    assert drafted(f"{fields},expected\na,b,yes\n", **options).reply == reply


def test_the_spec_says_whether_the_rule_sees_the_reasoning():
    rows = lines({"reply": "<think>a</think>b", "expected": True}, {"reply": "<think>a", "expected": False})
    assert [example.arguments for example in drafted(rows, name="r.jsonl").labelled] == [("b",)]
    assert "reasoning: hidden" in Path("specs/rule/spec.md").read_text()
    new_spec("rule", rule="It opens with a <think> block.", update=True)
    assert load_spec("rule").entry_rule.labelled[0].arguments == ("<think>a</think>b",)


def test_a_failed_write_leaves_nothing(monkeypatch):
    path, write_bytes = write("r.csv", "n,expected\n1,yes\n"), Path.write_bytes

    def fill_the_disk(file, content):
        if file.suffix == ".jsonl":
            raise OSError(28, "No space left on device")
        return write_bytes(file, content)

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(InputError, match="No space"):
        new_spec("rule", rule="It holds.", examples=path)
    assert not Path("specs").exists()


@pytest.mark.parametrize("count", ["1.200", "1 200"])
def test_one_column_shows_how_another_marks_its_thousands(count):
    rule = drafted(f"price;count;expected\n3,5;{count};yes\n2;3;no\n")
    assert rule.labelled[0].arguments == (3.5, 1200)


def test_records_need_no_labels_and_a_label_may_say_that_the_rule_does_not_apply():
    rule = drafted("n,expected\n1,\n2,N/A\n3,does not apply\n")
    assert (rule.returns, rule.examples, rule.unlabelled, rule.not_applicable) == (bool, (), ((1,),), ((2,), (3,)))
    assert drafted("n\n4\n", update=True).unlabelled == ((4,),)


def test_a_paragraph_alone_is_about_a_reply_unless_its_fields_are_given():
    new_spec("brief", rule="It is brief.")
    new_spec("light", rule="It is light.", fields={"limit": "float", "items": [{"kg": "float"}]})
    assert load_spec("brief").entry_rule.reply == "reply"
    assert load_spec("light").entry_rule.reader.read_one({"limit": 2, "items": [{"KG": 1}]}) == (2, [{"kg": 1}])
