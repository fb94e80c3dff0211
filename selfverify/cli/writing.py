"""Commands that write a spec and have its verifier written."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

from typer import Exit, Option

import selfverify
from selfverify.cli.options import (
    Constraint,
    Json,
    ModelOptions,
    Seed,
    say,
    show,
    show_json,
    with_option_groups,
)
from selfverify.cli.terminal import Terminal, is_attended
from selfverify.errors import InputError, VerifierError
from selfverify.report import text, winners

if TYPE_CHECKING:
    from selfverify.api.sets import SetResult
    from selfverify.llm import Client, Usage
    from selfverify.runtime.lock import Winner

Ask = Annotated[
    bool | None, Option("--ask/--no-ask", help="Read replies to the questions from stdin. Default: in a terminal.")
]

SetAside = Annotated[
    list[str] | None,
    Option(
        metavar="SENTENCE", help="Lock with nothing checking this sentence: its number, or words of it. Repeatable."
    ),
]


@dataclass(frozen=True)
class SpecOptions:
    """What a spec is written from."""

    rule: Annotated[
        str | None, Option("--rule", metavar="TEXT", help="The rule in English, or a file that holds it.")
    ] = None
    examples: Annotated[
        Path | None, Option(metavar="FILE", help="Records: JSON Lines, JSON, CSV, TSV, Parquet or Excel.")
    ] = None
    label: Annotated[str | None, Option(metavar="COLUMN", help="The column of the labels. Default: expected.")] = None
    ignore: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="A column that is no field, such as an id. Repeatable.")
    ] = None
    reply: Annotated[
        str | None, Option(metavar="FIELD", help="The field that holds a model's reply, if its name does not say so.")
    ] = None
    reasoning: Annotated[
        bool | None, Option("--reasoning/--no-reasoning", help="Whether the rule sees a reply's <think> block.")
    ] = None

    field: Annotated[
        list[str] | None,
        Option(metavar="FIELD:TYPE", help="With no --examples: a field of the records. Repeatable."),
    ] = None

    def write(self, name: str, *, fields: dict[str, str] | None = None, **more: Any) -> str:
        """Writes the spec, and describes it."""
        from selfverify.specs import load_spec
        from selfverify.specs.drafting import remarks_in

        path = selfverify.new_spec(
            name,
            rule=self.rule,
            examples=self.examples,
            label=self.label,
            ignore=_names(self.ignore),
            reply=self.reply,
            reasoning=self.reasoning,
            fields=fields or _typed_fields(self.field),
            **more,
        )
        return winners.drafted(path, load_spec(name), remarks_in(path))


@with_option_groups
def new(
    name: str,
    *,
    source: SpecOptions,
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
    """Write a spec in ./specs from a paragraph, and records if you have some. Needs no model."""
    show(source.write(name, plain=plain, query=_typed_fields(query), fact=_typed_fields(fact)))
    show(f"Next, read it, and have a model write its verifier: selfverify synthesize --constraint {name}")


def _names(options: list[str] | None) -> list[str]:
    return [name.strip() for option in options or () for name in option.split(",") if name.strip()]


def _typed_fields(options: list[str] | None) -> dict[str, str]:
    pairs = [option.partition(":") for option in options or ()]
    if not all(name.strip() and kind.strip() for name, _, kind in pairs):
        raise InputError("Write a field as its name, a colon and its type, such as year:int or time:period.")
    return {name.strip(): kind.strip() for name, _, kind in pairs}


@with_option_groups
def synthesize(
    constraint: Constraint,
    *,
    source: SpecOptions,
    rule_column: Annotated[
        str | None, Option(metavar="COLUMN", help="Write verifiers for the instruction that each row has here.")
    ] = None,
    policy: Annotated[
        bool | None, Option("--policy/--no-policy", help="Split the text into rules. Default: if it is long.")
    ] = None,
    models: ModelOptions,
    seed: Seed = 0,
    ask: Ask = None,
    set_aside: SetAside = None,
    strict: Annotated[bool, Option("--strict", help="Exit 1 if samples disagree and nobody has settled it.")] = False,
    whole: Annotated[bool, Option("--whole", help="Ask even a small model for everything in one reply.")] = False,
    repair: Annotated[bool, Option(help="Feed counterexamples back to the model.")] = True,
    probe: Annotated[bool, Option(help="Try to fool the code before locking it.")] = True,
    samples: Annotated[
        int | None, Option(min=1, help="To ask for at once. Default: 3, or 1 for a set of rules.")
    ] = None,
    max_samples: Annotated[
        int | None, Option(min=1, help="For each rule. Default: 18 for a paragraph, or 48 with a small model.")
    ] = None,
    max_tokens: Annotated[int | None, Option(min=1, help="Give up once the model has generated this many.")] = None,
    json: Json = False,
) -> None:
    """Have a model write a verifier, test it, and lock it in ./generated. With --rule, first write the spec."""
    from selfverify.api import sets
    from selfverify.report.progress import synthesis_progress

    if rule_column and (source.rule or policy or not source.examples):
        raise InputError("--rule-column goes with --examples FILE, and takes the place of --rule and --policy.")
    replaced, terminal = _current_code(constraint), Terminal() if ask or (ask is None and is_attended()) else None
    each_rule: dict[str, Any] = {"set_aside": set_aside or (), "seed": seed, "samples": samples or 1, "progress": say}
    with _counted(models) as client:
        if rule_column and source.examples:
            rows = sets.synthesize_rows(
                constraint, client, examples=source.examples, column=rule_column, reply=source.reply, **each_rule
            )
            _show_set(rows, json=json)
        if source != SpecOptions():
            say(source.write(constraint, fields=_fields_by_model(constraint, source, client), update=True))
        if policy or (policy is None and sets.is_policy(constraint)):
            oracle = terminal if ask else None  # questions would have its many rules written one at a time
            _show_set(sets.synthesize_policy(constraint, client, oracle=oracle, **each_rule), json=json)
        with synthesis_progress() as (progress, paused):
            winner = selfverify.synthesize(
                constraint,
                client,
                seed=seed,
                whole=whole,
                repair=repair,
                strict=strict,
                set_aside=set_aside or (),
                probe=probe,
                samples=samples,
                max_samples=max_samples,
                max_tokens=max_tokens,
                oracle=paused(terminal) if terminal else None,
                progress=progress,
            )
    _show_winner(winner, replaced, client.usage, json=json)


@contextmanager
def _counted(models: ModelOptions) -> Iterator["Client"]:
    """Says what the model was used for, however the work ends."""
    with models.connect() as client:
        try:
            yield client
        finally:
            if client.usage.calls or client.usage.cached:
                say(text.usage(client.usage))


def _fields_by_model(name: str, source: SpecOptions, model: "Client") -> dict[str, str] | None:
    """For a new rule that comes with no records and no fields."""
    from selfverify.api.sets import fields_for
    from selfverify.specs import is_own
    from selfverify.specs.drafting import rule_text

    if source.rule is None or source.examples or source.field or is_own(name):
        return None
    return fields_for(rule_text(source.rule), model)


def _show_set(result: "SetResult", *, json: bool) -> NoReturn:
    if json:
        rules = [{"name": each.member.name, "state": each.state, "problem": each.problem} for each in result.outcomes]
        show_json(locked=result.locked, rules=rules)
    else:
        show(result.summary())
    raise Exit(0 if result.locked else 1)


def _show_winner(winner: "Winner", replaced: tuple[str, str] | None, usage: "Usage", *, json: bool) -> None:
    from selfverify.synthesis.validating import recorded_review

    review = recorded_review(winner)
    if json:
        questions = [question.model_dump() for question in review.questions]
        show_json(winner.lock, folder=winner.folder, questions=questions, usage=usage.model_dump())
        return
    show(winners.winner(winner, review))
    if replaced and replaced != (winner.code, winner.lock.hashes.spec):
        _show_changes(winner.lock.constraint)


def _current_code(constraint: str) -> tuple[str, str] | None:
    """The user's own winner, if there is one, with the hash of its spec."""
    from selfverify.runtime.lock import read_winner

    try:
        winner = read_winner(Path("generated", constraint))
    except VerifierError:
        return None
    return winner.code, winner.lock.hashes.spec


def _show_changes(constraint: str) -> None:
    from selfverify.report.diff import short_lines

    try:
        show("\n".join(["", *short_lines(selfverify.diff(constraint))]))
    except VerifierError as error:
        say(f"warning: it cannot be compared with the verifier before it. {error}")


def label(
    constraint: Constraint,
    out: Annotated[Path | None, Option(metavar="FILE", help="Default: NAME.label.report.html.")] = None,
) -> None:
    """Write a page on which you label a rule's records with the keyboard. Needs no model."""
    from selfverify.api.reports import write_labelling_page

    show(f"Wrote {write_labelling_page(constraint, out)}. Open it in a browser, label some records, and save.")
    show(f"Next: selfverify synthesize --constraint {constraint} --examples {constraint}.labels.jsonl")


def prompt(constraint: Constraint) -> None:
    """Print a prompt that asks a chat model or a coding agent for the whole verifier."""
    show(selfverify.one_shot_prompt(constraint))
