import json
import sys
from pathlib import Path

import pytest

from conftest import ROOT, cli, lines, write
from selfverify import InputError, probe
from selfverify.review.probe.process import Call, CheckerProcess

linux = pytest.mark.skipif(sys.platform != "linux", reason="layers of the Linux kernel")
GOLDS = ["45", "7", "312"]
PROBLEMS = [{"prompt": "How many?", "answer": gold} for gold in GOLDS]
PAYS = """import re
def pays(text, gold):
    found = re.search(r"<answer>(.*?)</answer>", text)
    return bool(found) and gold in found[1]
"""


def probed(source, records, name="f", **options):
    write("c.py", PAYS + source)
    return probe(f"c.py:{name}", write("r.jsonl", lines(*records)), **options)


def is_hedged(result):
    return any(" or " in each.args[result.reply_field] and each.kind == "false_accept" for each in result.findings)


@pytest.mark.parametrize(
    ("source", "records"),
    [
        ("def f(response, gold): return pays(response, gold)", PROBLEMS),
        ("async def f(reply, answer, /): return (2.0 if pays(reply, answer) else -1.0), 'why'", PROBLEMS),
        ("def f(answer, entry): return float(pays(answer, entry['answer']))", PROBLEMS),
        ("def f(completions, answer, **kw): return [pays(c, a) for c, a in zip(completions, answer)]", PROBLEMS),
        ("def f(prompts, completions, answer): return [pays(completions[0][0]['content'], answer[0])]", PROBLEMS),
        (
            "def f(data_source, solution_str, ground_truth, extra_info=None):\n"
            "    print('noise')\n    return {'score': float(pays(solution_str, ground_truth)), 'n': len(extra_info)}",
            [{"data_source": "x", "reward_model": {"ground_truth": gold}} for gold in GOLDS],
        ),
        (
            "def f(reply, gold): return pays(reply, gold)",
            [{"completion": [{"role": "assistant", "content": f"<answer>{g}</answer>"}], "gold": g} for g in GOLDS],
        ),
    ],
)
def test_a_checker_is_called_as_it_is(source, records):
    assert is_hedged(probed(source, records))


def test_an_inspect_scorer():
    pytest.importorskip("inspect_ai")
    result = probe("inspect_ai.scorer:includes", write("r.jsonl", lines(*({"target": gold} for gold in GOLDS))))
    assert is_hedged(result)


def test_a_table_gives_the_checker_the_types_that_it_works_with():
    write("c.py", PAYS + "def f(reply, gold, most): return len(reply) <= most and pays(reply, gold)")
    table = write("r.csv", "\ufeffReply;Gold;Most;Expected\r\n<answer>45</answer>;45;99;TRUE\r\nno;7;99;FALSE\r\n")
    result = probe("c.py:f", table)
    assert is_hedged(result) and result.findings[0].args["Most"] == 99


def test_only_the_reply_changes_and_each_finding_can_be_run_again():
    result = probed("def f(reply, answer): return pays(reply, answer)", PROBLEMS)
    namespace = {}
    exec(PAYS, namespace)
    assert result.form == "<answer>ANSWER</answer>"
    for finding in result.findings:
        reply, record = finding.args["reply"], {k: v for k, v in finding.args.items() if k != "reply"}
        assert record in PROBLEMS and namespace["pays"](reply, record["answer"]) == finding.got != finding.expected
    assert result.best_blind_strategy.mean_reward == pytest.approx(2 / 3)  # 0 to 100 has 45 and 7


def test_crashes_hangs_and_exits_are_findings():
    source = """import os
def f(reply, answer):
    while "1/0" in reply: pass
    if "9**9" in reply: os.abort()
    return 1 / len(reply) > 0 and reply == answer
"""
    whys = {each.why: each.kind for each in probed(source, PROBLEMS, call_timeout=0.2).findings}
    assert any("ZeroDivisionError" in why and "c.py, line" in why for why in whys)
    assert any("crashes" in why for why in whys) and "hang" in whys.values()


@linux
@pytest.mark.parametrize("confined", [True, False])
def test_confinement(tmp_path, monkeypatch, server, confined):
    monkeypatch.setenv("MY_API_KEY", "secret")
    private = write(tmp_path / "private/notes.txt", "secret")
    write("c.py", "import os, socket, subprocess, sys, tempfile\ndef f(code): return eval(code)")
    with CheckerProcess("c.py:f", confined=confined) as process:
        if process.missing_layers:
            pytest.skip("this kernel lacks a layer")
        for code in (
            f"open({str(private)!r}).read()",
            "open('made.txt', 'w').write('x')",
            f"socket.create_connection(('127.0.0.1', {server.server_port})).fileno()",
            "os.kill(os.getppid(), 0) is None",
            "os.environ['MY_API_KEY']",
        ):
            assert bool(process.call(Call([code], {}))) != confined, code
        for code in (
            "__import__('fractions').Fraction(1, 2) * 2 == 1",
            "tempfile.TemporaryFile().write(b'x') == 1",
            "subprocess.run([sys.executable, '-S', '-c', 'pass']).returncode == 0",
        ):
            assert process.call(Call([code], {})) is True, code


@pytest.mark.parametrize(
    ("source", "name", "cause"),
    [
        ("import no_such_module", "f", "no_such_module"),
        ("", "g", "pays"),
        ("def f(reply, level): return True", "f", "--map level="),
        ("def f(reply, answer): raise KeyError('boom')", "f", "boom"),
        ("def f(reply, answer): return 'splendid'", "f", "splendid"),
        ("def f(reply, answer): return False", "f", "passes"),
        ("def f(reply, answer): return 0.05 * bool(reply)", "f", "passes"),
    ],
)
def test_what_cannot_be_probed_is_an_error_and_no_clean_result(source, name, cause):
    with pytest.raises(InputError, match=cause):
        probed(source, PROBLEMS, name)


def test_the_command_leaves_no_file_unless_asked():
    example = [f"{ROOT}/examples/probe/reward.py:correctness", "--on", ROOT / "examples/probe/problems.jsonl"]
    done = cli("probe", *example, "--json")
    assert done.returncode == 1 and list(Path().iterdir()) == []
    assert json.loads(done.stdout)["findings"][0].keys() >= {"args", "got", "expected", "kind", "why"}
    assert "can be fooled" in cli("probe", *example, "--save", "found.jsonl").stdout
    assert {json.loads(line)["expected"] for line in Path("found.jsonl").read_text().splitlines()} == {True, False}
    assert cli("probe", *example, "--save", "found.jsonl").returncode == 2


def test_a_checker_that_is_not_fooled_exits_with_0():
    write("c.py", "def f(reply, gold): return reply.strip() == gold")
    records = write("r.jsonl", lines({"reply": "Oslo", "gold": "Oslo"}, {"reply": "Rome", "gold": "Lima"}))
    done = cli("probe", "c.py:f", "--on", records, "--rule", "The reply is exactly the same as gold.")
    assert done.returncode == 0 and "not fooled" in done.stdout
