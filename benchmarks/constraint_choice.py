"""How Parse chooses constraints, against the kinds that a data set's authors labelled.

    python benchmarks/constraint_choice.py dev.json --half odd --tokenizer tokenizer.json
    python benchmarks/constraint_choice.py TempQuestions.json --limit 100 --model NAME --base-url URL

With no model it measures what code decides, for each profile. A question's kinds are *offered* if each is among the
specs that the model is shown, or among those that a cue settles on. With a model it also counts the picks that are
*right*: they hold a labelled kind, and no other.
"""

import argparse
import functools
import random
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path

import selfverify
from selfverify.evaluation.datasets import Item, read_items
from selfverify.llm import CAPABLE, SMALL, Model, Profile, Reply, Request
from selfverify.qaap.parse.asked import Asked, read_question
from selfverify.qaap.parse.constraints import pick_constraints, suggested
from selfverify.report.text import table
from selfverify.specs import Spec, load_spec

KINDS = {"time": "Explicit", "as_of": "Explicit", "relative": "Implicit", "ordinal": "Ordinal", "when": "Temp.Ans"}
SPECS = (*KINDS, "count", "location", "number")
TODAY = date(2024, 6, 12)


class Recorder:
    """Stands where the model would, to see what it is asked. Its reply is not scored."""

    name = "recorder"

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.requests: list[Request] = []

    def complete(self, request: Request) -> list[Reply]:
        self.requests.append(request)
        return [Reply(text='{"constraints": []}')]


def kinds(specs: Sequence[Spec]) -> set[str | None]:
    return {KINDS.get(spec.name) for spec in specs}


def without_model(
    questions: Sequence[tuple[Item, Asked]],
    specs: Sequence[Spec],
    profile: Profile,
    tokens: Callable[[str], int] | None,
) -> tuple[object, ...]:
    counts: Counter[str] = Counter()
    for item, asked in questions:
        recorder = Recorder(profile)
        offered = pick_constraints(recorder, asked, specs, None)
        for request in recorder.requests:
            offered = [spec for spec in specs if f"- {spec.name}:" in request.messages[0].content]
            counts.update(calls=1, tokens=sum(tokens(message.content) for message in request.messages) if tokens else 0)
        counts.update(
            offered=kinds(offered) >= set(item.types), hinted=kinds(suggested(asked, specs)) >= set(item.types)
        )
    n = len(questions)
    shares = (f"{100 * counts[name] / n:.1f}%" for name in ("offered", "hinted"))
    return profile.name, n, *shares, f"{counts['calls'] / n:.2f}", round(counts["tokens"] / n) if tokens else "-"


def with_model(questions: Sequence[tuple[Item, Asked]], specs: Sequence[Spec], model: Model) -> str:
    right = sum(kinds(pick_constraints(model, asked, specs, None)) <= set(item.types) for item, asked in questions)
    return f"{model.name} picked right for {right} of {len(questions)}"


def token_counter(path: str) -> Callable[[str], int]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(path)
    return functools.cache(lambda text: len(tokenizer.encode(text).ids))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--half", choices=["even", "odd"], help="only the questions with such an id")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tokenizer", help="a tokenizer.json, to count prompt tokens")
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    options = parser.parse_args()
    items = [
        item
        for item in read_items(options.file)
        if not options.half or int(item.id or 0) % 2 == (options.half == "odd")
    ]
    items = random.Random(options.seed).sample(items, options.limit) if options.limit else items
    questions = []
    for item in items:
        try:
            questions.append((item, read_question(item.question or "", TODAY)))
        except selfverify.InputError:
            continue
    unread = sum(bool(asked.unread) for _, asked in questions)
    print(f"{len(items)} questions: {len(items) - len(questions)} refused for a date, {unread} with an unread date")
    specs = [load_spec(name) for name in SPECS]
    tokens = token_counter(options.tokenizer) if options.tokenizer else None
    rows = [without_model(questions, specs, profile, tokens) for profile in (CAPABLE, SMALL)]
    print(table([("profile", "n", "offered", "hinted", "calls a question", "prompt tokens a question"), *rows]))
    if options.model or options.base_url:
        with selfverify.connect(options.model, base_url=options.base_url, progress=True) as model:
            print(with_model(questions, specs, model))


if __name__ == "__main__":
    main()
