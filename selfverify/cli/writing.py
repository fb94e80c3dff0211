"""Commands that make and test verifiers."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import selfverify
from selfverify.cli.options import BaseUrl, Constraint, Json, ModelName, Seed, Timeout, say, show, show_json
from selfverify.errors import InputError, SynthesisError, VerifierError
from selfverify.report import text, winners

if TYPE_CHECKING:
    from selfverify.synthesis import Question


RuleText = Annotated[str | None, Option("--rule", metavar="TEXT", help="The rule in English, or a file that holds it.")]
Examples = Annotated[Path | None, Option(metavar="FILE", help="Labelled records: JSON Lines, JSON, CSV or TSV.")]
Label = Annotated[str | None, Option(metavar="COLUMN", help="The column of the labels. Default: expected.")]
Ignore = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="A column that is no field, such as an id. Repeatable.")
]


def new(
    name: str,
    rule: RuleText = None,
    examples: Examples = None,
    label: Label = None,
    ignore: Ignore = None,
    query: Annotated[
        list[str] | None, Option(metavar="FIELD:TYPE", help="For a constraint type: what a question gives. Repeatable.")
    ] = None,
    fact: Annotated[
        list[str] | None, Option(metavar="FIELD:TYPE", help="For a constraint type: what a fact states. Repeatable.")
    ] = None,
    plain: Annotated[
        bool, Option("--plain", help="With no --rule: start a rule over records, not over facts.")
    ] = False,
) -> None:
    """Write a spec in ./specs from a paragraph and labelled records. Needs no model."""
    path = selfverify.new_spec(
        name,
        plain=plain,
        rule=rule,
        examples=examples,
        label=label,
        ignore=_names(ignore),
        query=_typed_fields(query),
        fact=_typed_fields(fact),
    )
    show(_drafted(path))
    show(f"Read or edit it, then run: selfverify synthesize --constraint {name}")


def _names(options: list[str] | None) -> list[str]:
    return [name.strip() for option in options or () for name in option.split(",") if name.strip()]


def _typed_fields(options: list[str] | None) -> dict[str, str]:
    pairs = [option.partition(":") for option in options or ()]
    if not all(name.strip() and kind.strip() for name, _, kind in pairs):
        raise InputError("Write a field as its name, a colon and its type, such as year:int or time:period.")
    return {name.strip(): kind.strip() for name, _, kind in pairs}


def _drafted(path: Path) -> str:
    from selfverify.specs import load_spec
    from selfverify.specs.editing import remarks_in

    return winners.drafted(path, load_spec(path.parent.name), remarks_in(path))


def _interview(question: "Question") -> Any:
    from selfverify.synthesis.agreement import read_reply

    keys = dict(zip("abcdefgh", question.options, strict=False)) | {"x": question.INVALID, "invalid": question.INVALID}
    letters = f" {' or '.join(list(keys)[:-2])} for those in order," if question.options else ""
    say(f"\n{question}\nType the right result,{letters} or x if this is not a valid input.")
    while reply := sys.stdin.readline():
        try:
            return keys[key] if (key := reply.strip().lower()) in keys else read_reply(question, reply)
        except ValueError as error:
            say(f"That cannot be the result: {error}. Try again.")
    raise SynthesisError(f"No answer was given to: {question}")


def synthesize(
    constraint: Constraint,
    model: ModelName = None,
    base_url: BaseUrl = None,
    seed: Seed = 0,
    whole: Annotated[
        bool, Option("--whole", help="Ask for the whole verifier in one reply. For strong models.")
    ] = False,
    repair: Annotated[bool, Option(help="Feed counterexamples back to the model.")] = True,
    max_samples: Annotated[int | None, Option(min=1, help="For each rule. Default: 200, or 32 with --whole.")] = None,
    max_tokens: Annotated[int | None, Option(min=1, help="Give up once the model has generated this many.")] = None,
    timeout: Timeout = 600,
    json: Json = False,
) -> None:
    """Have a model write a verifier, test it, and lock it in ./generated."""
    from selfverify.report.progress import synthesis_progress

    with selfverify.connect(model, base_url=base_url, timeout=timeout, progress=True) as client:
        try:
            with synthesis_progress() as (progress, paused):
                winner = selfverify.synthesize(
                    constraint,
                    client,
                    seed=seed,
                    whole=whole,
                    repair=repair,
                    max_samples=max_samples,
                    max_tokens=max_tokens,
                    oracle=paused(_interview) if sys.stdin and sys.stdin.isatty() else None,
                    progress=progress,
                )
        finally:
            if client.usage.calls or client.usage.cached:
                say(text.usage(client.usage))
    if json:
        show_json(winner.lock, folder=winner.folder, usage=client.usage.model_dump())
    else:
        show(winners.winner(winner))


def validate(
    file: Annotated[Path | None, Argument(help="A .py file or a saved chat reply; - reads stdin.")] = None,
    constraint: Annotated[str | None, Option("--constraint", "-c", metavar="NAME", help="The spec's name.")] = None,
    adopt: Annotated[bool, Option("--adopt", help="Make FILE the winner if it passes.")] = False,
    author: Annotated[str | None, Option(metavar="WHO", help="Who wrote FILE, for the lock.")] = None,
    relock: Annotated[bool, Option("--relock", help="Lock a stale winner again if it still passes.")] = False,
    same_meaning: Annotated[
        bool, Option("--same-meaning", help="With --relock: the English was reworded, and means what it meant.")
    ] = False,
    mutants: Annotated[bool, Option("--mutants", help="Also measure the tests, on mutants of the reference.")] = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Test anyone's verifier against a spec. With no FILE, test the locked winners again."""
    from selfverify.runtime.lock import winner_names
    from selfverify.runtime.replies import read_reply

    if adopt != (author is not None) or (adopt and not file):
        raise InputError("To adopt a verifier, give all of FILE, --adopt and --author WHO.")
    if (file or relock) and not constraint:
        raise InputError("Say which spec to test against: --constraint NAME.")
    if file and relock:
        raise InputError("--relock takes no FILE. To make FILE the winner, use --adopt --author WHO.")
    results, problems = [], []
    for name in [constraint] if constraint else winner_names():
        try:
            if file and author is not None:
                result = selfverify.adopt(read_reply(file), name, author=author, seed=seed)
            elif file:
                result = selfverify.validate(read_reply(file), name, seed=seed, mutants=mutants)
            else:
                result = (
                    selfverify.relock(name, seed=seed, same_meaning=same_meaning)
                    if relock
                    else selfverify.retest(name, seed=seed, mutants=mutants)
                )
        except VerifierError as error:
            problems.append(str(error))
            say(f"error: {error}")
            continue
        results.append(result)
        if not json:
            show(winners.validation(result, winner=not file))
    passed = not problems and all(result.passed for result in results)
    if json:
        show_json(passed=passed, results=[result.model_dump() for result in results], errors=problems)
    raise Exit(0 if passed else 1)


def prompt(constraint: Constraint) -> None:
    """Print a prompt that asks a chat model or a coding agent for the whole verifier."""
    show(selfverify.one_shot_prompt(constraint))


def list_specs(json: Json = False) -> None:
    """Show the specs, the state of their winners, and the sandbox layers in force."""
    found = selfverify.inventory()
    show_json(found) if json else show(winners.inventory(found))
