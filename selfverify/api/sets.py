"""Write the verifiers of a whole policy, or of a data set with an instruction in each row, under one name."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from selfverify._internal.base import Root, file_errors
from selfverify.errors import InputError, SynthesisError
from selfverify.llm import Model
from selfverify.records.inference import parameter_name
from selfverify.scoring.rules import load
from selfverify.scoring.verdicts import of_set
from selfverify.specs import Spec, is_own, load_spec
from selfverify.specs.drafting import new_spec
from selfverify.specs.load import load_texts
from selfverify.specs.sets import RuleSet, current_set, is_set, source_hash
from selfverify.synthesis.interview import Oracle
from selfverify.synthesis.sets import members, policy, rows
from selfverify.synthesis.sets.document import is_long
from selfverify.synthesis.sets.field_naming import fields_for
from selfverify.synthesis.sets.members import MemberResult, Writer
from selfverify.synthesis.sets.summary import Dispute, SetResult
from selfverify.synthesis.validating import retest

__all__ = ["SetResult", "fields_for", "is_policy", "recheck_set", "synthesize_policy", "synthesize_rows"]

_ROWS_RULE = "The reply meets what its own instruction, in the column {column}, asks of its form."


def is_policy(name: str, root: Root = None) -> bool:
    """Whether the spec is a policy already, or is a long document that has no single verifier.

    InputError if it has a rule for each row, since only `synthesize_rows` may write that again.
    """
    if is_set(name, root):
        return members.opened(name, "policy", root).kind == "policy"
    spec = load_texts(name, root=root)
    if spec.kind != "plain" or spec.paragraph is None or spec.entry_rule.returns is not bool:
        return False
    return is_long(spec.paragraph) and not (Path(root or "") / "generated" / name / "lock.json").exists()


@file_errors()
def synthesize_policy(
    name: str,
    model: Model,
    *,
    set_aside: Sequence[str] = (),
    seed: int = 0,
    samples: int = 1,
    root: Root = None,
    oracle: Oracle | None = None,
    progress: Callable[[str], None] = lambda line: None,
) -> SetResult:
    """Split the spec's document into rules, write a verifier for each, and lock them under its name.

    Only the rules that an edit touches are written again. `set_aside` has names of rules, or words of sentences, that
    may go unchecked. If the result is not `locked`, its summary says why, and what was written is kept.
    """
    spec = load_spec(name, root=root)
    if spec.kind != "plain" or spec.paragraph is None or spec.entry_rule.returns is not bool:
        raise InputError(f'"{name}" cannot be a policy, which is English that a record passes or fails.')
    if not policy.records_of(spec):
        raise InputError("A policy needs records to test its rules on, labelled or not: --examples FILE.")
    progress("Splitting the policy into rules")
    before = members.opened(name, "policy", root)
    rule_set = policy.split(before, spec, model, seed=seed)
    members.require_known(set_aside, [*rule_set.members, *rule_set.set_aside])
    rule_set = members.without_set_aside(rule_set, set_aside)
    if not rule_set.members:
        raise SynthesisError(f'No sentence of "{name}" is left for a verifier to check.')
    if before.source and before.members != rule_set.members:
        rule_set = rule_set.changed(earlier=before.members)
    rule_set = members.begin(rule_set)
    outcomes = Writer(model, set_aside, seed, samples, oracle, progress).write(rule_set, policy.drafts(rule_set, spec))
    disputes = [] if _any_failed(outcomes) else list(_disputes(rule_set, spec))
    return _finished(rule_set, outcomes, disputes, root)


@file_errors()
def synthesize_rows(
    name: str,
    model: Model,
    *,
    examples: str | Path,
    column: str,
    reply: str | None = None,
    set_aside: Sequence[str] = (),
    seed: int = 0,
    samples: int = 1,
    root: Root = None,
    progress: Callable[[str], None] = lambda line: None,
) -> SetResult:
    """Write the verifiers for the instruction that each row of `examples` has in `column`, and lock them as `name`.

    Rows that differ only in their numbers or words share a verifier. What earlier runs did is kept, so a run that was
    stopped goes on, and another file adds its rows. Any replies, in the column `reply`, serve as test inputs.
    """
    given = rows.instructions(Path(examples), column, reply)
    rule_set, column = members.opened(name, "rows", root), parameter_name(column)
    if rule_set.column not in (None, column):
        raise InputError(f'"{name}" has its instructions in the column "{rule_set.column}". Choose another name.')
    if not (is_set(name, root) and is_own(name, root)):
        fields = {rows.REPLY: "str", column: "str"}
        new_spec(name, rule=_ROWS_RULE.format(column=column), fields=fields, reply=rows.REPLY, root=root)
    rule_set = members.begin(rule_set.changed(column=column))
    for batch in rows.batches(rule_set, given):
        progress(f"Reading the instructions: {len(given) - len(rows.unsorted(rule_set, given))} of {len(given)} done")
        rule_set = rows.sort(rule_set, batch, model, seed=seed)
        rule_set.save()
    if left := rows.unsorted(rule_set, given):
        raise SynthesisError(
            f"{model.name} gave no usable rules for {len(left)} of the instructions, the first at {left[0].where}. "
            "The rest are kept. To ask about those again, run this again with another --seed."
        )
    members.require_known(set_aside, [*rule_set.members, *rule_set.set_aside])
    rule_set = members.without_set_aside(rule_set, set_aside)
    rule_set = members.begin(rows.without_rules(rule_set, [member.name for member in rule_set.set_aside]))
    outcomes = Writer(model, set_aside, seed, samples, None, progress).write(rule_set, rows.drafts(rule_set, given))
    return _finished(rule_set, outcomes, [], root)


def recheck_set(name: str, root: Root = None, *, seed: int = 0) -> SetResult:
    """Test each rule of a locked set again, with no model. VerifierError if the set or a rule is out of date."""
    rule_set, outcomes = current_set(name, root), []
    for member in rule_set.members:
        result = retest(member.name, seed=seed, root=rule_set.folder)
        problem = "" if result.passed else str(result.verdict.failure)
        outcomes.append(MemberResult(member, "failed" if problem else "kept", result.sentences, problem))
    return SetResult(rule_set.changed(source=None) if _any_failed(outcomes) else rule_set, tuple(outcomes))


def _any_failed(outcomes: Sequence[MemberResult]) -> bool:
    return any(outcome.state == "failed" for outcome in outcomes)


def _finished(rule_set: RuleSet, outcomes: list[MemberResult], disputes: list[Dispute], root: Root) -> SetResult:
    if not (_any_failed(outcomes) or disputes):
        name = rule_set.name
        rule_set = rule_set.changed(source=source_hash(name, root), spec=load_texts(name, root=root).texts)
        rule_set.save()
    return SetResult(rule_set, tuple(outcomes), tuple(disputes))


def _disputes(rule_set: RuleSet, spec: Spec) -> Iterator[Dispute]:
    """A label is about the whole policy. Where the verdict would take a model's judgement, it is not disputed."""
    rule = spec.entry_rule
    if not (records := [rule.reader.as_record(example.arguments) for example in rule.labelled]):
        return
    by_rule = {}
    for member in rule_set.members:
        with load(member.name, root=rule_set.folder) as verifier:
            by_rule[member.name] = verifier.batch(records)
    for at, example in enumerate(rule.labelled):
        verdict = of_set({name: verdicts[at] for name, verdicts in by_rule.items()})
        if example.expected and verdict.outcome == "failed":
            yield Dispute(example.where, "as passing", f"fails {verdict.reason}")
        elif not example.expected and verdict.outcome in ("passed", "not_applicable") and not rule_set.set_aside:
            yield Dispute(example.where, "as failing", "breaks no rule")
