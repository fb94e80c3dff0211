"""The `score` command and its function."""

import csv
import io
import json
import re
from pathlib import Path

import pytest

import selfverify
from conftest import ROOT, cli, lines, write
from rule_files import BOTH, FINAL, GOOD, LATE, TOO_LATE, UNDELIVERED, make, read_lines
from selfverify.report.scores import percent
from selfverify.scoring import record_file, scored_rows

ORDERS = [GOOD, TOO_LATE, BOTH, UNDELIVERED]


def table(rows, separator=","):
    text = io.StringIO()
    cells = [[json.dumps(value) if isinstance(value, list | dict) else value for value in row.values()] for row in rows]
    csv.writer(text, delimiter=separator).writerows([rows[0], *cells])
    return text.getvalue()


def read_table(path, separator=","):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))


def counts(summary):
    return summary.n, summary.passed, summary.failed, summary.errors


def test_the_command_gives_a_rate_reasons_and_exit_codes():
    options = ("-c", "refund", "--verifier", make("refund")["verifier"])
    done = cli("score", write("orders.jsonl", lines(*ORDERS)), *options)
    assert done.returncode == 0 and all(fact in done.stdout for fact in ("2 of 4", "50.0%", "15.0%", "85.0%"))
    assert done.stdout.index(f"2  {LATE}") < done.stdout.index("line 2: requested 31") < done.stdout.index(FINAL)

    text = lines(*ORDERS) + "{oops\n"
    done = cli("score", "-", *options, "--json", stdin=text)
    assert [json.loads(done.stdout)[key] for key in ("n", "passed", "failed", "errors")] == [5, 2, 2, 1]
    assert done.returncode == 1 and "-:5: not JSON" in done.stderr
    codes = [
        cli("score", "-", *options, "--fail-under", share, stdin=text).returncode for share in ("40%", "0.41", "40")
    ]
    assert codes == [0, 1, 2]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", json.dumps(ORDERS, indent=2)),
        (
            "a.csv",
            "Orders of March\n\n" + table([{"ID": 1} | {k.upper(): v for k, v in row.items()} for row in ORDERS]),
        ),
        ("a.csv", "\ufeff" + table(ORDERS, ";")),
        ("a.csv", re.sub(r"2024-(..)-(..)", r"\2/\1/2024", table(ORDERS))),
        ("a.csv", re.sub(r"2024-(..)-(..)", r"\1/\2/2024", table(ORDERS))),
        ("a.tsv", table(ORDERS, "\t")),
        ("a.jsonl", lines(*({k.title(): v for k, v in row.items() if v} | {"expected": "?"} for row in ORDERS))),
    ],
)
def test_each_kind_of_file_scores_the_same(name, text):
    summary = selfverify.score(write(name, text), "refund", **make("refund"))
    assert counts(summary) == (4, 2, 2, 0) and summary.mean_score == 2.5 / 4


@pytest.mark.parametrize("save", [lambda rows: ("a.jsonl", lines(*rows)), lambda rows: ("a.csv", table(rows))])
def test_chats_paths_and_fixed_values(save):
    chat = [{"role": "user", "content": "Say it in one word"}, {"role": "assistant", "content": "Yes"}]
    rows = [{"prompt": chat[:1], "messages": chat, "kwargs": [{"n": n}], "a.b": 9} for n in (2, 1)]
    path, options = write(*save(rows)), make("short")
    for columns, values, passed in [
        ({"n": "kwargs[0].n"}, {}, 1),
        ({"N": "KWARGS.-1.n", "reply": "messages.0.content"}, {}, 0),
        ({"n": "a.b"}, {}, 2),
        ({}, {"n": "2"}, 2),
    ]:
        summary = selfverify.score(path, "short", columns=columns, values=values, **options)
        assert (summary.passed, summary.errors) == (passed, 0)


def test_mistakes_are_named_once_before_any_work():
    options = make("short", "price")
    path = write("a.jsonl", lines(*[{"response": "a", "meta": {"n": 1}, "text": "a"}] * 50))
    earlier = write("out.csv", "earlier")
    for constraint, more, cause in [
        ("short", {}, r'no column "reply" or "n"\. It has: response, meta, text\. .*reply=response.*n=meta\.n'),
        ("short", {"columns": {"reply": "response", "n": "meta.m"}}, 'no column "meta.m"'),
        ("short", {"columns": {"words": "x"}}, 'No field is named "words": "short" has reply, n'),
        ("short", {"values": {"n": "few"}}, "The value of n: expected int"),
        ("short", {"pass_at": 1}, "returns a number"),
        ("price", {}, "--map expected=COLUMN, or give --pass-at"),
        ("price", {"out": path}, "being scored"),
        ("price", {"out": "a.xlsx"}, "must end in"),
    ]:
        with pytest.raises(selfverify.InputError, match=cause):
            selfverify.score(path, constraint, **({"out": earlier} | options | more))
    assert earlier.read_text() == "earlier" and not list(Path().glob(".out*"))
    with pytest.raises(selfverify.InputError, match="holds no rows"):
        selfverify.score(write("empty.csv", "reply,n\n"), "short", **options)


def test_several_constraints_and_the_rows_written_back():
    rows = [{"id": 1, "reply": '["a"]'}, {"reply": '["a", "b"]', "late": "key"}, {"reply": "[" * 5000}]
    deep = '{"reply": "[]", "x": ' + "[" * 900 + "]" * 900 + "}\n"
    options = make("short", "cites") | {"values": {"source": "a", "short.n": 2}}
    summary = selfverify.score(write("a.jsonl", lines(*rows) + deep), ["short", "cites"], out="b.jsonl", **options)
    assert counts(summary) == (4, 1, 1, 2) and counts(summary.constraints["short"]) == (4, 2, 1, 1)
    first, second, third, fourth = read_lines("b.jsonl")
    assert first.items() >= (rows[0] | {"passed": True, "score": 1, "reason": None, "line": 1}).items()
    assert second["score"] == 0.5 and second["reason"].startswith("short:") and "n is 2" in second["reason"]
    assert second["verdicts"]["cites"]["passed"] and third["error"].startswith("cites:") and third["score"] == 0
    assert "nested deeper" in fourth["error"]

    selfverify.score("a.jsonl", ["short", "cites"], out="b.tsv", **options)
    written = read_table("b.tsv", "\t")
    assert list(written[0])[:4] == ["id", "reply", "late", "passed"] and written[1]["cites_passed"] == "true"
    selfverify.score("a.jsonl", ["short", "cites"], out="b.json", **options)
    assert json.loads(Path("b.json").read_text()) == read_lines("b.jsonl")


def test_text_stays_text_in_a_spreadsheet_and_the_users_columns_stay():
    replies = ["=1+1", " @SUM(A1)", "- item", "+x", "\tx", "-5", "a;=b", "é"]
    path = write("a.jsonl", lines(*({"reply": reply, "n": -1, "Score": 7, "=x": None} for reply in replies)))
    selfverify.score(path, "short", out="b.csv", **make("short"))
    written = read_table("b.csv")
    assert [row["reply"] for row in written] == [f"'{reply}" for reply in replies[:5]] + replies[5:]
    assert written[0].items() >= {"n": "-1", "Score": "7", "'=x": "", "selfverify_score": "0.0"}.items()


def test_a_failed_write_leaves_nothing_behind(monkeypatch):
    path, options = write("a.jsonl", lines(*ORDERS)), make("refund")
    before = set(Path().iterdir())

    def full_disk(*arguments, **options):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(scored_rows, "_write_json", full_disk)
    with pytest.raises(selfverify.InputError, match="jsonl: No space"):
        selfverify.score(path, "refund", out="new/b.jsonl", **options)
    assert {each for each in Path().iterdir() if each.name != "cache"} <= before


def test_half_an_emoji_in_a_reason_is_written_out():
    row = BOTH | {"items": [{"sku": "\ud83d\x1b[2J", "final": True}]}
    path, code = write("a.jsonl", lines(row)), make("refund")["verifier"]
    done = cli("score", path, "-c", "refund", "--verifier", code, "--out", "b.jsonl")
    assert done.returncode == 0 and "\\x1b[2J" in done.stdout and "\x1b" not in done.stdout
    assert read_lines("b.jsonl")[0].items() >= row.items()


def test_workers_give_the_same_rows(monkeypatch):
    monkeypatch.setattr(record_file, "CHUNK_ROWS", 7)
    monkeypatch.setattr(record_file, "CHUNKS_HERE", 1)
    path, options = write("a.jsonl", (lines(*ORDERS) + "bad\n") * 20), make("refund")
    alone, spread = (selfverify.score(path, "refund", out=f"{n}.jsonl", workers=n, **options) for n in (1, 2))
    assert counts(spread) == (100, 40, 40, 20) and alone.reasons == spread.reasons
    assert read_lines("1.jsonl") == read_lines("2.jsonl")


def test_a_cluster_gives_the_same_totals():
    distributed = pytest.importorskip("distributed")
    path, options = write("a.jsonl", lines(*ORDERS)), make("refund")
    with distributed.LocalCluster(
        n_workers=1, processes=False, dashboard_address=None, host="127.0.0.1", protocol="tcp"
    ) as cluster:
        assert counts(selfverify.score(path, "refund", scheduler=cluster.scheduler_address, **options)) == (4, 2, 2, 0)


def test_the_example_file():
    path = ROOT / "examples/scoring/replies.csv"
    summary = selfverify.score(path, "bullets", columns={"reply": "response"}, root=ROOT / "examples")
    assert counts(summary) == (4, 2, 2, 0)


def test_a_rate_is_never_rounded_to_all_or_none():
    assert list(map(percent, (1, 0.99999, 0.00001, 0))) == ["100.0%", ">99.9%", "<0.1%", "0.0%"]
