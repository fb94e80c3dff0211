"""Several processes, and a real Dask cluster on loopback, give the results of one process."""

import gzip
import itertools
import json
import multiprocessing
import os
import socket
import subprocess
import sys
from pathlib import Path

import distributed
import psutil
import pytest

from conftest import Scripted, case, cli, fact, knows_budget, lines, own_copy, write
from scripted_readers import QUESTION, QUESTIONS, reader
from selfverify import InputError, VerifierError, Verifiers, ask, evaluate, synthesize
from selfverify._internal import parallel


def many(count):
    """Cases with repeated ids, and among them bad records, an unknown constraint and a stale winner."""
    write(own_copy("ordinal") / "verifier.py", "# edited")
    odd = ["{\n", lines(case([], constraint="nothing")), lines(case([], constraint="ordinal")), "\n"]
    good = (case([fact(f"P{n}", str(1990 + n % 8)), fact("Bo", "1980", "1999")], answers=["Bo"]) for n in range(count))
    return write("c.jsonl", "".join(lines(record) + (n % 97 == 0) * odd[n % 4] for n, record in enumerate(good)))


def test_workers_give_the_results_of_one_process():
    path = many(800)
    one, two = (cli("verify", path, "--workers", workers) for workers in (1, 2))
    assert (one.returncode, one.stdout, one.stderr) == (two.returncode, two.stdout, two.stderr)
    assert len(one.stdout.splitlines()) == 807 and "is out of date" in one.stderr
    assert evaluate(path, out="one") == evaluate(path, out="two", workers=2)
    assert Path("one/results.jsonl").read_bytes() == Path("two/results.jsonl").read_bytes()
    assert not multiprocessing.active_children()


def test_a_stream_is_read_only_a_little_ahead():
    read = itertools.count()
    records = (case([], id=next(read)) for _ in itertools.count())
    with Verifiers() as verifiers:
        results = parallel.spread(verifiers.verify, records, workers=2)
        assert [result.id for result in itertools.islice(results, 900)] == list(range(900))
        assert multiprocessing.active_children()
        results.close()
    assert next(read) < 2000 and not multiprocessing.active_children()


def test_a_file_that_breaks_off_loses_nothing_before_the_break():
    path = write("c.jsonl.gz", gzip.compress(many(900).read_bytes())[:-20])
    one, two = (cli("verify", path, "--workers", workers) for workers in (1, 2))
    assert one.returncode == two.returncode == 2 and one.stdout == two.stdout and one.stdout.count("\n") > 700


def test_a_reader_that_stops_early_ends_the_run_quietly():
    command = [sys.executable, "-m", "selfverify", "verify", many(3000), "--workers", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert len(list(itertools.islice(process.stdout, 700))) == 700
        process.stdout.close()
        said = process.stderr.readlines()
    assert process.returncode == 1 and said and all(line.startswith("error: c.jsonl") for line in said)
    assert max(int(line.split(":")[2]) for line in said) < 1500  # it did not go on to the end of the file


def test_a_pipe_gets_each_result_at_once():
    command = [sys.executable, "-m", "selfverify", "verify", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for number in range(parallel.HEAD + 5):
            print(json.dumps(case([], id=number)), file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["id"] == number


def test_a_killed_local_worker_costs_a_retry():
    path, results, killed = many(2000), [], []
    with Verifiers() as verifiers:
        for result in verifiers.verify_file(path, workers=2):
            results.append(result)
            if len(results) == 700:  # more batches are to come than were handed out
                killed = multiprocessing.active_children()
                for worker in killed:
                    worker.kill()
        assert killed and results == list(verifiers.verify_file(path))


def test_records_that_kill_every_worker_end_the_run():
    with pytest.raises(VerifierError, match="died 3 times"):
        list(parallel.spread(os._exit, [1], workers=2, head=0))


def test_a_killed_run_leaves_no_worker():
    command = [sys.executable, "-m", "selfverify", "verify", many(4000), "--workers", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert len(list(itertools.islice(process.stdout, 1000))) == 1000
        family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    _, left = psutil.wait_procs(family, timeout=20)
    assert len(family) >= 4 and [child for child in left if child.status() != psutil.STATUS_ZOMBIE] == []


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers, in a folder that holds no spec and no winner."""
    (home := tmp_path / "cluster").mkdir()
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", home]
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *command, *quiet], cwd=home, stderr=subprocess.DEVNULL)
        for command in (["scheduler", "--port", str(port)], worker, worker)
    ]
    try:
        with distributed.Client(address, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_local_results(cluster, budget):
    address, workers = cluster
    synthesize("budget", Scripted(knows_budget))
    own = lines(case([{"object": "Ada", "price": 3}], constraint="budget", asked={"budget": 5}, answers=["Ada"]))
    path = write("c.jsonl", own + many(3500).read_text() + own)
    with Verifiers() as verifiers:
        local, remote = list(verifiers.verify_file(path)), []
        for result in verifiers.verify_file(path, scheduler=address):
            remote.append(result)
            if len(remote) == 1000:
                assert all(psutil.Process(worker.pid).children() for worker in workers)  # both run a sandbox
                workers[0].kill()
    assert remote == local and remote[-1].answer == "Ada" and workers[0].poll() is not None

    questions = write("q.jsonl", own + lines(*QUESTIONS))
    options = {"methods": ["pipeline", "direct"]}
    assert evaluate(questions, reader(), scheduler=address, **options) == evaluate(questions, reader(), **options)
    assert json.loads(cli("eval", write("own.jsonl", own), "--scheduler", address, "--json").stdout)["em"] == 100
    assert psutil.wait_procs(psutil.Process(workers[1].pid).children(), timeout=10)[1] == []


def test_a_cluster_that_cannot_serve_is_named(monkeypatch):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            evaluate(many(1), scheduler=address)
        with pytest.raises(InputError, match="never a reference"):
            evaluate("c.jsonl", scheduler=address, verifier="reference")
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(InputError, match="pip install"):
            evaluate("c.jsonl", scheduler=address)


def test_input_past_a_limit_is_refused_and_the_rest_is_used():
    for name, size in (("docs/big.txt", 64 << 20), ("specs/big/spec.md", 256 << 10)):
        with write(name, "").open("wb") as file:
            file.truncate(size + 1)
    write("docs/small.txt", "Lena Voss chaired Borel Labs from 1990 to 1995.")
    found = ask(QUESTION, reader(), docs="docs")
    assert found.answer == "Lena Voss" and "big.txt: larger than the limit" in found.problems[0]
    assert "larger than the limit" in cli("synthesize", "-c", "big").stderr
    path = write("c.json", json.dumps([case([], text="x" * (8 << 20)), case([{}] * 10_001), case([])], indent=1))
    with Verifiers() as verifiers:
        assert ["the limit" in str(result.error) for result in verifiers.verify_file(path)] == [True, True, False]
