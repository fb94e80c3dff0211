"""The package as a library: from threads, asyncio and a notebook."""

import asyncio
import gc
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import nbclient
import nbformat
import psutil
import pytest

import selfverify
from conftest import ROOT, Scripted, case, fact, knows_budget, write
from scripted_readers import DOCS, QUESTION, reader

EXAMPLES = ROOT / "examples"


def workers():
    return {child.pid for child in psutil.Process().children()}


def test_every_public_name_resolves():
    assert all(callable(getattr(selfverify, name)) for name in dir(selfverify))


def test_the_example_of_a_filter():
    done = subprocess.run([sys.executable, EXAMPLES / "filter_after_retrieval.py"], capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == ("Lena Voss chaired Borel Labs from 1990 to 1995.", "")


def test_threads_share_one_verifier_and_its_worker_ends():
    before, names = workers(), [f"P{number}" for number in range(200)]
    with selfverify.Verifiers() as verifiers, ThreadPoolExecutor(8) as threads:
        results = threads.map(lambda name: verifiers.verify(case([fact(name, "1990")])), names)
        assert [result.answer for result in results] == names and len(workers() - before) == 1
    assert workers() <= before
    assert selfverify.Verifiers().verify(case([fact("Ada", "1990")])).answer == "Ada"
    gc.collect()
    assert workers() <= before


def test_the_three_uses_run_in_an_event_loop_and_print_nothing(budget, capfd):
    async def uses():
        answers = [selfverify.ask(QUESTION, reader(), docs=DOCS)]
        winner, *more = await asyncio.gather(
            asyncio.to_thread(selfverify.synthesize, "budget", Scripted(knows_budget), root="."),
            *(asyncio.to_thread(selfverify.ask, QUESTION, reader(), docs=DOCS) for _ in range(3)),
        )
        return winner.lock.evidence, {answer.answer for answer in answers + more}

    before = workers()
    assert asyncio.run(uses()) == ("reference", {"Lena Voss"})
    assert capfd.readouterr() == ("", "") and workers() <= before


def test_the_manuals_example_runs_in_a_notebook():
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/reference/api.md").read_text(), re.DOTALL)[1]
    awaited = "import asyncio\n(await asyncio.to_thread(selfverify.Verifiers().verify, case)).answer"
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, (example, awaited))))
    nbclient.NotebookClient(notebook, kernel_name="python3", timeout=120).execute()
    assert [[out["data"]["text/plain"] for out in cell.outputs] for cell in notebook.cells] == [[], ["'Lena Voss'"]]


def test_mistakes_raise_our_own_exceptions():
    write("file", "")
    with selfverify.Verifiers(root=str(EXAMPLES)) as verifiers:
        for mistake, cause in [
            (lambda: selfverify.load("time"), "not a rule over records"),
            (lambda: selfverify.load("nothing"), "no spec is named"),
            (lambda: list(verifiers.verify_file("absent.jsonl")), "absent.jsonl"),
            (lambda: list(verifiers.verify_file("file", workers=0)), "workers=0"),
            (lambda: selfverify.Verifiers(checks="al"), "checks='al'"),
            (lambda: selfverify.new_spec("mine", root="file"), "file"),
            (lambda: selfverify.evaluate(EXAMPLES / "time.jsonl", out="file"), "file"),
            (lambda: selfverify.evaluate(EXAMPLES / "time.jsonl", concurrency=0), "concurrency"),
            (lambda: selfverify.write_report("time", "file/report.html"), "file"),
        ]:
            with pytest.raises(selfverify.InputError, match=cause):
                mistake()


def test_the_examples_winner_still_passes():
    assert selfverify.retest("bullets", root=EXAMPLES).passed
