"""Commands that test verifiers, and show their state."""

from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

import selfverify
from selfverify.cli.options import (
    BaseUrl,
    Json,
    ModelCommand,
    ModelOptions,
    Seed,
    Timeout,
    say,
    show,
    show_json,
)
from selfverify.cli.terminal import Terminal, is_attended
from selfverify.cli.writing import Ask, SetAside
from selfverify.errors import InputError, VerifierError
from selfverify.report import winners

if TYPE_CHECKING:
    from selfverify.llm import Model
    from selfverify.synthesis.validating import Validation


def validate(
    file: Annotated[Path | None, Argument(help="A .py file or a saved chat reply; - reads stdin.")] = None,
    constraint: Annotated[str | None, Option("--constraint", "-c", metavar="NAME", help="The spec's name.")] = None,
    adopt: Annotated[bool, Option("--adopt", help="Lock FILE as the verifier if it passes.")] = False,
    author: Annotated[str | None, Option(metavar="WHO", help="Who wrote FILE, for the lock.")] = None,
    relock: Annotated[
        bool, Option("--relock", help="Lock a verifier that is out of date again, if it passes.")
    ] = False,
    same_meaning: Annotated[
        bool, Option("--same-meaning", help="With --relock: the English was reworded, and means what it meant.")
    ] = False,
    mutants: Annotated[
        bool, Option("--mutants", help="Also count the deliberate mistakes that the tests catch.")
    ] = False,
    ask: Ask = None,
    set_aside: SetAside = None,
    model: Annotated[str | None, Option("--model", help="A capable model, to help find the questions.")] = None,
    base_url: BaseUrl = None,
    model_command: ModelCommand = None,
    timeout: Timeout = 600,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Test anyone's verifier, and show the inputs still in doubt. With no FILE, test your locked ones again."""
    from selfverify.api.sets import recheck_set
    from selfverify.report.progress import if_slow
    from selfverify.runtime.lock import own_winner_names
    from selfverify.runtime.replies import read_reply
    from selfverify.specs.sets import is_set

    if adopt != (author is not None) or (adopt and not file):
        raise InputError("To adopt a verifier, give all of FILE, --adopt and --author WHO.")
    if (file or relock) and not constraint:
        raise InputError("Say which spec to test against: --constraint NAME.")
    if file and relock:
        raise InputError("--relock takes no FILE. To lock FILE, use --adopt --author WHO.")
    if same_meaning and not relock:
        raise InputError("--same-meaning goes with --relock.")
    if set_aside and not (adopt or relock):
        raise InputError("--set-aside goes with --adopt or --relock.")
    if not constraint and not own_winner_names():
        raise InputError("There is no verifier in ./generated. To test a built-in one, give --constraint NAME.")

    def test(name: str, client: "Model | None", oracle: Terminal | None) -> "Validation":
        aside = set_aside or ()
        if relock:
            return selfverify.relock(name, seed=seed, same_meaning=same_meaning, set_aside=aside)
        if not file:
            return selfverify.retest(name, seed=seed, mutants=mutants, model=client, oracle=oracle)
        code = read_reply(file)
        if author is None:
            return selfverify.validate(code, name, seed=seed, mutants=mutants, model=client, oracle=oracle)
        return selfverify.adopt(code, name, author=author, set_aside=aside, seed=seed, model=client, oracle=oracle)

    wants_model = model or base_url or model_command
    results, problems = [], []
    models = ModelOptions(model, base_url, model_command, timeout=timeout)
    with models.connect() if wants_model else nullcontext() as client:
        oracle = _reviewer(ask, constraint if not json else None)
        for name in [constraint] if constraint else own_winner_names():
            try:
                if is_set(name) and not file:
                    rechecked = recheck_set(name, seed=seed)
                    problems += [] if rechecked.locked else [rechecked.summary()]
                    (say if json else show)(rechecked.summary())
                    continue
                with nullcontext() if oracle else if_slow(f"Testing {name}."):
                    result = test(name, client, oracle)
            except VerifierError as error:
                problems.append(str(error))
                say(f"error: {error}")
                continue
            results.append(result)
            if not json:
                show(winners.validation(result, winner=not file))
            if file and result.replies and not result.locked:
                _warn_of_stale_winner(name)
    passed = not problems and all(result.passed for result in results)
    if json:
        questions = [question.model_dump() for result in results for question in result.questions]
        show_json(passed=passed, questions=questions, results=[item.model_dump() for item in results], errors=problems)
    raise Exit(0 if passed else 1)


def _warn_of_stale_winner(name: str) -> None:
    """Replies about other code are saved into the spec, which the locked winner then no longer matches."""
    from selfverify.runtime.lock import find_winner

    with suppress(VerifierError):
        if (winner := find_winner(name)) and (changed := winner.changes()):
            say(f"warning: {winner.complaint(changed)}")


def _reviewer(ask: bool | None, constraint: str | None) -> Terminal | None:
    """Unbidden, `validate` asks only about one named paragraph, so that a script run from a terminal never waits."""
    from selfverify.specs import is_own, load_spec

    if ask is None and constraint and is_attended() and is_own(constraint):
        ask = load_spec(constraint).paragraph is not None
    return Terminal() if ask else None


def list_specs(json: Json = False) -> None:
    """Show the rules, the state of their verifiers, and the sandbox layers in force."""
    found = selfverify.inventory()
    show_json(found) if json else show(winners.inventory(found))
