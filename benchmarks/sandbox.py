"""Check and Match calls a second in the sandbox, beside other ways to run the same code.

    pip install ".[bench]"
    python benchmarks/sandbox.py CASES.jsonl

The bare run executes the committed `time` winner in this process, as the limit to compare with.
"""

import functools
import itertools
import pickle
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any

import psutil

from selfverify._internal.base import builtin_root
from selfverify.qaap.cases import Case
from selfverify.qaap.decide.wall import plain_facts, plain_query
from selfverify.qaap.facts import read_case
from selfverify.records.files import read_records
from selfverify.report.text import table
from selfverify.specs import load_spec
from selfverify_sandbox.host import Sandbox

Calls = list[tuple[Any, ...]]
Runner = Callable[[str, Calls], list[Any]]
ROUNDS = 5
ROUND_SECONDS = 2
CODE = (builtin_root() / "generated/time/verifier.py").read_text(encoding="utf-8")


def batches(path: Path) -> list[tuple[str, Calls]]:
    """One batch for each case and function, as `verify` sends them."""
    specs = [load_spec("time")]
    found: list[tuple[str, Calls]] = []
    for record in read_records(path):
        asked, stated = read_case(Case.model_validate(record.data), specs)
        query, facts = plain_query(asked, specs), plain_facts(stated, specs)
        contexts = [fact.span.passage.text for fact in stated]
        checks = [(query, fact, asked.answer_key, text, None) for fact, text in zip(facts, contexts, strict=True)]
        found += [("check", checks), ("match", [(query, fact) for fact in facts])]
    return found


def bare() -> Runner:
    namespace: dict[str, Any] = {}
    exec(CODE, namespace)
    return lambda function, calls: [namespace[function](*arguments) for arguments in calls]


def subprocess_per_call() -> Runner:
    script = f"{CODE}\nimport pickle, sys\nname, given = pickle.load(sys.stdin.buffer)\nprint(globals()[name](*given))"

    def call(function: str, arguments: tuple[Any, ...]) -> Any:
        given = pickle.dumps((function, arguments))
        text = subprocess.run([sys.executable, "-IS", "-c", script], input=given, capture_output=True).stdout
        return text.strip() == b"True" if function == "check" else float(text)

    return lambda function, calls: [call(function, arguments) for arguments in calls]


def smolagents() -> Runner:
    from smolagents import LocalPythonExecutor

    executor = LocalPythonExecutor(additional_authorized_imports=[])
    executor.send_tools({})
    executor(CODE)

    def run(function: str, calls: Calls) -> list[Any]:
        executor.send_variables({"calls": calls})
        return list(executor(f"[{function}(*arguments) for arguments in calls]").output)

    return run


def monty() -> Runner:
    import pydantic_monty

    session = pydantic_monty.Monty().__enter__().checkout().__enter__()
    # Monty's dates have no min and max constants, which it can be given as plain names.
    session.feed_run(
        CODE.replace("date.min", "MIN").replace("date.max", "MAX"), inputs={"MIN": date.min, "MAX": date.max}
    )
    return lambda function, calls: list(session.feed_run(f"[{function}(*a) for a in calls]", inputs={"calls": calls}))


def cpu_seconds() -> float:
    """Of this process and all that it has started, running or ended."""
    me = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in [me, *me.children(recursive=True)])


def rate(runner: Runner, work: list[tuple[str, Calls]], expected: list[list[Any]]) -> float:
    """Calls for each second of CPU. A fast runner repeats the work, and a slow one gets as far as it can."""
    calls, began, deadline = 0, cpu_seconds(), time.monotonic() + ROUND_SECONDS
    for (function, batch), results in itertools.cycle(zip(work, expected, strict=True)):
        if runner(function, batch) != results:
            raise ValueError("its results differ")
        calls += len(batch)
        if time.monotonic() > deadline:
            break
    return calls / (cpu_seconds() - began)


def main() -> None:
    work, plain = batches(Path(sys.argv[1])), bare()
    joined = [
        (name, [call for function, calls in work if function == name for call in calls]) for name in ("check", "match")
    ]
    sandbox = functools.cache(lambda: Sandbox(CODE).map)
    contenders: dict[str, tuple[Callable[[], Runner], list[tuple[str, Calls]]]] = {
        "bare Python": (bare, work),
        "sandbox, a batch for each case": (sandbox, work),
        "sandbox, one batch": (sandbox, joined),
        "pydantic-monty": (monty, work),
        "smolagents LocalPythonExecutor": (smolagents, work),
        "a subprocess for each call": (subprocess_per_call, work),
    }
    rounds: dict[str, Callable[[], float]] = {}
    for name, (make, calls) in contenders.items():
        try:
            rounds[name] = functools.partial(rate, make(), calls, [plain(*batch) for batch in calls])
        except Exception as error:
            print(f"{name} cannot run the verifier: {error!r:.300}")
    measured = [{name: run() for name, run in rounds.items()} for _ in range(ROUNDS)]
    rates = {name: statistics.median(found[name] for found in measured) for name in rounds}
    print(f"{sum(len(calls) for _, calls in work):,} calls")
    rows = [(name, f"{value:,.0f}", f"{rates['bare Python'] / value:,.1f}") for name, value in rates.items()]
    print(table([("runner", "calls a CPU second", "times bare Python's cost"), *rows]))


if __name__ == "__main__":
    main()
