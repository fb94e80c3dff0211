"""How far can agreement be trusted? Each built-in rule is written with its reference hidden, then judged by it.

    python benchmarks/hidden_reference.py --seed 101

The specs are copied without their reference.py, so the examples are those that are committed. The reference only
replies to the questions of agreement, and repair is off, so none of its results reaches a prompt. A rule that several
specs share is written once. The baseline is the first sample of the same run that passed the committed examples.
"""

import argparse
import functools
import json
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import selfverify
from selfverify._internal.base import builtin_root
from selfverify.llm import Model, profile_of
from selfverify.records.types import same
from selfverify.report.text import table
from selfverify.review.question import Question
from selfverify.specs import load_spec
from selfverify.synthesis.agreement import Agreement
from selfverify.synthesis.interview import Interview
from selfverify.synthesis.sampler import Limits, Sampler
from selfverify.synthesis.small import assembly
from selfverify.synthesis.small.plan import rule_task
from selfverify.validation.judge import judge
from selfverify.validation.suite import Suite, Trial
from selfverify_sandbox.host import Refused, Sandbox


def reply(truth: Suite, question: Question) -> Any:
    try:
        trial: Trial | None = truth.trial(question.rule.name, question.arguments)
    except selfverify.SpecError:  # the reference crashes, on an input that the wiring never passes
        trial = None
    return trial.expected if trial else Question.INVALID


def passes_examples(truth: Suite, name: str, source: str) -> bool:
    examples = [example for example in truth.spec.rules[name].examples if example.valid]
    try:
        with Sandbox(source) as sandbox:
            results = sandbox.map(name, [example.arguments for example in examples])
    except Refused:
        return False
    return all(same(result, example.expected) for result, example in zip(results, examples, strict=True))


def write_rule(
    model: Model, name: str, hidden: Suite, truth: Suite, chosen: dict[str, dict[str, str]], options: argparse.Namespace
) -> dict[str, Any]:
    """Each way of choosing is judged with the helpers that it chose itself."""
    sampler = Sampler(model, hidden, Limits(samples=options.max_samples, repair=False), progress=lambda _: None)
    agreement = Agreement(sampler, Interview(hidden, functools.partial(reply, truth), options.root))
    agreed, first, cause = chosen["agreement"], chosen["first"], None
    try:
        agreed[name] = agreement.settle(
            rule_task(hidden, hidden.spec.rules[name], profile_of(model), sampler.held_out, agreed)
        )
        cause = f"still open: {agreement.disputes[0]}" if agreement.disputes else None
    except selfverify.SynthesisError as error:
        cause = str(error).splitlines()[0]
    samples = [event.code for event in sampler.events if event.code]
    complete = functools.partial(assembly.with_helpers, truth.spec, name)
    if code := next((code for code in samples if passes_examples(truth, name, complete(code, first))), None):
        first[name] = code
        agreed.setdefault(name, code)  # not accepted, but later rules need something to call
    faults = {
        way: judge(complete(codes[name], codes), truth, [name]).failure if name in codes else "no sample"
        for way, codes in chosen.items()
    }
    return {
        "rule": name,
        "samples": sampler.tries[name],
        "questions": sum(bool(event.answered) for event in sampler.events),
        "accepted": not cause,
        "accepted and right": not cause and not faults["agreement"],
        "has a first sample": name in first,
        "first sample right": not faults["first"],
        "why": cause or (faults["agreement"] and str(faults["agreement"])),
        "code": agreed.get(name),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specs", nargs="*", help="default: all")
    parser.add_argument("--seed", type=int, default=101)
    parser.add_argument("--max-samples", type=int, default=60, help="for each rule")
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    options = parser.parse_args()
    names = options.specs or ["time", "relative", "ordinal", "when", "count", "as_of", "number", "location"]
    chosen: dict[str, dict[str, str]] = {"agreement": {}, "first": {}}
    rows: dict[str, dict[str, Any]] = {}
    with (
        tempfile.TemporaryDirectory() as scratch,
        selfverify.connect(options.model, base_url=options.base_url, progress=True) as model,
    ):
        options.root = Path(scratch)
        shutil.copytree(builtin_root() / "specs", options.root / "specs", ignore=shutil.ignore_patterns("reference.py"))
        for spec in names:
            truth = Suite(load_spec(spec, root=builtin_root()), seed=options.seed + 1)
            hidden = Suite(load_spec(spec, root=options.root), seed=options.seed, replay=False)
            for name in (name for name in truth.spec.rules if name not in rows):
                rows[name] = write_rule(model, name, hidden, truth, chosen, options)
                print(json.dumps(rows[name]), flush=True)
    totals = Counter({"rules": len(rows)})
    for row in rows.values():
        totals.update({key: value for key, value in row.items() if isinstance(value, int)})
    print(table(list(totals.items())))


if __name__ == "__main__":
    main()
