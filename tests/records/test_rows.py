import csv
import gzip
import io
import json
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as arrow
import pytest
from pyarrow import parquet

from selfverify.errors import InputError
from selfverify.records import files as _records
from selfverify.records.files import read_rows
from selfverify.records.tables import as_cell

ROWS = [{"reply": 'One, "two";\nthree | four', "n": "3"}, {"reply": " five", "n": ""}, {"reply": "six", "n": "1"}]
CLEAN = 'reply,n\n"One, ""two"";\nthree | four",3\n five,\nsix,1\n'


def with_separator(mark):
    return f'reply{mark}n\n"One, ""two"";\nthree | four"{mark}3\n five{mark}\nsix{mark}1\n'


def read(tmp_path, text, name="rows.csv", **options):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return list(read_rows(tmp_path / name, **options))


@pytest.mark.parametrize("columns", [(), ("Reply", "n"), ("absent",)])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n").replace(";\r\n", ";\n"),
        *map(with_separator, ";\t|"),
        "sep=;\n" + with_separator(";"),
        "\n,\n" + CLEAN.replace("six", ",\n\nsix") + ",\n",
        "Replies of March\n\n" + CLEAN,
        "Replies of March,\n,\n" + CLEAN,
        "Replies, March\n" + with_separator(";"),
        CLEAN.replace("reply,n", "reply ,n ,,"),
        CLEAN.replace("six", "reply,n\nsix"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, columns):
    assert [record.data for record in read(tmp_path, text, columns=columns)] == ROWS


def test_the_kind_of_file_comes_from_its_ending_or_else_its_start(tmp_path):
    lines = "".join(json.dumps(row) + "\n" for row in ROWS)
    for name, text, cells in [
        ("a.jsonl", lines, False),
        ("a.json", json.dumps(ROWS, indent=1), False),
        ("a.txt", "\ufeff" + lines, False),
        ("b.txt", CLEAN, True),
        ("a.TSV.gz", gzip.compress(with_separator("\t").encode()), True),
    ]:
        assert [(record.data, record.cells) for record in read(tmp_path, text, name)] == [(row, cells) for row in ROWS]
    assert read(tmp_path, '{"a": 1}\n3\n', "a.jsonl")[1].problem == "a record is a JSON object"
    assert read(tmp_path, "") == []


@pytest.mark.parametrize("text", ['{"a": 1,\n "b": [2]}', '{"a": 1, "b": [\r\n2]}\r\n', '{"a": 1\n, "b": [2]\n}'])
def test_an_object_may_be_wrapped_by_hand_in_a_json_file(tmp_path, text):
    assert [record.data for record in read(tmp_path, text, "a.json")] == [{"a": 1, "b": [2]}]


@pytest.mark.parametrize(("name", "first"), [("a.jsonl", '{"a": 1,'), ("a.json", '{"a": oops}')])
def test_a_damaged_first_line_costs_only_its_record(tmp_path, name, first):
    assert [record.data for record in read(tmp_path, first + '\n{"a": 2}\n', name)] == [None, {"a": 2}]


def test_the_header_is_found_by_the_names_that_match_a_field(tmp_path):
    text = "Orders,by month\nStartMonth,Price ($)\n4,2\n"
    records = read(tmp_path, text, columns=["start_month", "price"])
    assert [record.data for record in records] == [{"StartMonth": "4", "Price ($)": "2"}]
    with pytest.raises(InputError, match="given twice"):
        read(tmp_path, "StartMonth,StartMonth\n4,5\n", columns=["start_month"])


def test_one_column_of_prose_is_not_split(tmp_path):
    records = read(tmp_path, "reply\nYes, sir\nNo, sir\n", columns=["reply"])
    assert [record.data for record in records] == [{"reply": "Yes, sir"}, {"reply": "No, sir"}]


def test_a_table_typed_with_spaces(tmp_path):
    assert read(tmp_path, 'a, "b", c\n1, "x, y", z \n')[0].data == {"a": "1", "b": "x, y", "c": "z"}


def test_a_bad_row_is_named_and_the_rest_still_come(tmp_path):
    short, long, latin, after, good, unclosed = read(tmp_path, b'a,b\n1\n1,2,3\n\xe9,2\n"1"x,2\n1,2\n"1,2\n3,4\n5,6\n')
    assert (short.data, good.data, good.line) == ({"a": "1"}, {"a": "1", "b": "2"}, 6)
    assert "more cells than the header's 2" in long.problem and "UTF-8" in latin.problem
    assert "follows a closing quote" in after.problem
    assert unclosed.line == 7 and "swallowed 2 more lines, up to line 9" in unclosed.problem


def test_long_cells(tmp_path):
    limit = _records.RECORD_CHARACTERS
    long, too_long, last = read(tmp_path, f"a,b\n{'x' * 500_000},1\n{'x' * limit},2\ny,3\n")
    assert len(long.data["a"]) == 500_000 and "longer than the limit" in too_long.problem
    assert (last.line, last.data) == (4, {"a": "y", "b": "3"})


def test_repeated_and_missing_names(tmp_path):
    text = ",a,note,note\n0,1,x,y\n"
    assert read(tmp_path, text, columns=["a"])[0].data == {
        "column 1": "0",
        "a": "1",
        "note": "x",
        "note (column 4)": "y",
    }
    for columns in ((), ["Note"]):
        with pytest.raises(InputError, match='1: the column "note" is given twice'):
            read(tmp_path, text, columns=columns)
    with pytest.raises(InputError, match="UTF-8"):
        read(tmp_path, CLEAN.encode("utf-16"))


def replies(tmp_path, text, name="rows.csv"):
    return [record.data and record.data["reply"] for record in read(tmp_path, text, name, columns=["reply"])]


def test_a_lone_column_keeps_its_empty_cells_and_a_cell_its_line_endings(tmp_path):
    assert replies(tmp_path, 'reply\r\nhi\r\n""\r\n""\r\nreply\r\n\r\n"a\r\nb"\r\n') == [
        "hi",
        "",
        "",
        "reply",
        "a\r\nb",
    ]


@pytest.mark.parametrize("layout", ["{0}\t{1}\n", "{1}\t{0}\n"])
def test_a_quote_in_a_raw_tsv_is_text(tmp_path, layout):
    texts = ['"Well, it opens', "plain", 'and closes"', '"Whole"', '"Half" of it', '"never closed', "last"]
    text = layout.format("reply", "n") + "".join(layout.format(text, 1) for text in texts)
    assert replies(tmp_path, text, "rows.tsv") == texts


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_a_scored_table_reads_back_as_it_was(tmp_path, separator, quoting):
    texts = ["- a", "'- a", "=1+1", "'tis", "-3", '"Whole"', "two\nlines", "a\tb", "", "one, two"]
    writer = csv.writer(file := io.StringIO(), delimiter=separator, quoting=quoting)
    writer.writerows([["reply", "passed", "reason", "line"], *([as_cell(text), "true", "", 1] for text in texts)])
    assert replies(tmp_path, file.getvalue()) == texts
    assert replies(tmp_path, "reply,n\n'- a,1\n") == ["'- a"]


@pytest.mark.parametrize("separator", ",\t")
def test_an_oversize_cell_of_many_lines_costs_one_row(tmp_path, separator):
    cell = ("x" * 999 + "\n") * (_records.RECORD_CHARACTERS // 900)
    assert replies(tmp_path, f'reply,n\na,1\n"{cell}",2\nb,3\n'.replace(",", separator)) == ["a", None, "b"]


def test_a_number_too_large_to_hold_is_refused(tmp_path):
    assert "too large" in read(tmp_path, '{"a": 1e999}\n', "a.jsonl")[0].problem


def test_parquet(tmp_path):
    row = {"info": {"tags": ["a"]}, "day": date(2024, 5, 6), "price": Decimal("1.50"), "kg": float("nan")}
    parquet.write_table(arrow.Table.from_pylist([row]), tmp_path / "a.parquet")
    (record,) = read_rows(tmp_path / "a.parquet")
    assert record.data == {"info": {"tags": ["a"]}, "day": "2024-05-06", "price": 1.5, "kg": None}
    with pytest.raises(InputError, match="Parquet"):
        read(tmp_path, "a,b\n", "b.parquet")


def test_a_workbook(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes"])
    sheet = workbook.create_sheet("Labels")
    for row in (["March"], [], ["code", "n", "at", "expected"], ["007", 3, datetime(2024, 5, 6, 10), True], []):
        sheet.append(row)
    workbook.save(tmp_path / "a.xlsx")
    (record,) = read_rows(tmp_path / "a.xlsx", columns=["expected"])
    assert (record.line, record.data) == (4, {"code": "007", "n": "3", "at": "2024-05-06T10:00:00", "expected": "TRUE"})
    with pytest.raises(InputError, match="Labels"):
        list(read_rows(tmp_path / "a.xlsx"))
    with pytest.raises(InputError, match="workbook"):
        read(tmp_path, "a,b\n", "b.xlsx")
