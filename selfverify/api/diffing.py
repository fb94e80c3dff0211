"""Compare a winner with the one that it replaced."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from selfverify._internal.base import Root, file_errors
from selfverify.errors import InputError, VerifierError
from selfverify.evaluation.verifiers import Verifiers
from selfverify.qaap.results import Result
from selfverify.records.files import read_records
from selfverify.records.types import fields_of, records_in, type_name
from selfverify.records.values import as_json
from selfverify.report.page_file import given_file, write_page
from selfverify.review.diff_results import (
    SHOWN,
    Comparison,
    Diff,
    Difference,
    FieldChange,
    Outcome,
    Rewording,
    RuleChange,
    Source,
)
from selfverify.review.pair import DiffTally, VerifierPair, answered, renamed
from selfverify.review.search import mixed
from selfverify.runtime import lock
from selfverify.runtime.catalogue import Program
from selfverify.scoring.rules import RuleVerifier
from selfverify.specs import Spec, load_spec
from selfverify.specs.sets import RuleSet, current_set, is_set
from selfverify.specs.wording import wording
from selfverify.validation.inputs import Inputs
from selfverify.validation.suite import Suite
from selfverify.validation.variations.habits import records_of
from selfverify_sandbox.host import Failed, Refused, Sandbox, Unavailable

_DRAWS = 200


class _Given(NamedTuple):
    """More records to compare on, and how to read them."""

    path: Path
    columns: Mapping[str, str] | None
    values: Mapping[str, Any] | None


@file_errors()
def diff(
    constraint: str,
    *,
    on: str | Path | None = None,
    columns: Mapping[str, str] | None = None,
    values: Mapping[str, Any] | None = None,
    report: str | Path | None = None,
    root: Root = None,
) -> Diff:
    """What changed with the last verifier: in the English, in the fields and in the verdicts.

    Verdicts are compared on the labelled records, on the records or cases in the file `on`, and on small generated
    inputs. Records are read as `score` reads them, with its `columns` and `values`. `report` gets an HTML page.
    Raises VerifierError if there is no earlier verifier.
    """
    page, path = given_file(report) if report else None, None if on is None else Path(on)
    if (columns or values) and path is None:
        raise InputError("--map and --set say how to read the records of --on, and there are none.")
    given = _Given(path, columns, values) if path else None
    if is_set(constraint, root):
        found, pairs = _of_set(current_set(constraint, root), given)
    else:
        spec = load_spec(constraint, root=root).runnable()
        after, before = lock.find_winner(spec.name, root), lock.previous_winner(spec.name, root)
        if after is None:
            raise lock.missing(spec.name)
        if before is None:
            raise _no_earlier(spec.name)
        found, pairs = _of_winners(spec, before, after, given, root), [(before, after)]
    if page:
        from selfverify.report.diff_page import differences

        write_page(page, differences(found, pairs))
    return found


def _no_earlier(name: str) -> VerifierError:
    return VerifierError(f'No verifier of "{name}" has been replaced, so there is no earlier one to compare it with.')


def _of_set(rules: RuleSet, given: _Given | None) -> tuple[Diff, list[tuple[lock.Winner, lock.Winner]]]:
    """Each rule whose verifier has been replaced, against its own earlier one; and the rules that came or went."""
    if given and rules.kind == "rows":
        raise InputError(f'"{rules.name}" has rules for each row, which --on cannot compare. Score the file instead.')
    diffs, pairs, changes = [], [], tuple(_rule_changes(rules))
    for member in rules.members:
        before, after = lock.previous_winner(member.name, rules.folder), lock.find_winner(member.name, rules.folder)
        if before and after:
            diffs.append(_of_winners(load_spec(member.name, root=rules.folder), before, after, given, rules.folder))
            pairs.append((before, after))
    if not diffs and not changes:
        raise _no_earlier(rules.name)
    joined = Diff(
        constraint=rules.name,
        before=", ".join(dict.fromkeys(each.before for each in diffs)),
        after=", ".join(dict.fromkeys(each.after for each in diffs)),
        same_code=all(each.same_code for each in diffs),
        english=tuple(part.model_copy(update={"part": each.constraint}) for each in diffs for part in each.english),
        fields=tuple(dict.fromkeys(change for each in diffs for change in each.fields)),
        comparisons=tuple(
            part.model_copy(update={"rule": each.constraint}) for each in diffs for part in each.comparisons
        ),
        rules=changes,
    )
    return joined, pairs


def _rule_changes(rules: RuleSet) -> Iterator[RuleChange]:
    if rules.earlier is None:
        return
    before, now, set_aside = ({each.name for each in part} for part in (rules.earlier, rules.members, rules.set_aside))
    for member in rules.members:
        if member.name not in before:
            yield RuleChange(rule=member.name, change="added", sentences=member.sentences)
    for member in rules.earlier:
        if member.name not in now:
            is_aside = member.name in set_aside
            yield RuleChange(
                rule=member.name, change="set aside" if is_aside else "dropped", sentences=member.sentences
            )


def _of_winners(spec: Spec, before: lock.Winner, after: lock.Winner, given: _Given | None, root: Root) -> Diff:
    old, new = before.spec, after.spec
    if len({old.kind, new.kind, spec.kind}) > 1:
        raise VerifierError(f'"{spec.name}" has become another kind of spec, so its verifiers take different inputs.')
    if spec.kind == "plain":
        with _verifier(before, root) as earlier, _verifier(after, root) as later:
            pair = VerifierPair(earlier.binding().values_only(), later.binding().values_only())
            on_file = (
                None
                if given is None
                else pair.on_file(given.path, later.binding(given.columns, given.values).values_only())
            )
            comparisons = _of_records(pair, spec, on_file)
    elif given and (given.columns or given.values):
        raise InputError(f'--map and --set are for a rule over records, and "{spec.name}" is compared on cases.')
    else:
        own = spec.folders[spec.name] / "cases.jsonl"
        files: dict[Source, Path | None] = {
            "labelled": own if own.exists() else None,
            "given": given.path if given else None,
        }
        comparisons = [_of_cases(source, file, before, after, root) for source, file in files.items() if file]
        with _loaded(before, "earlier") as old_code, _loaded(after, "current") as new_code:
            comparisons.append(_of_entry_points(spec, old_code, new_code))
    return Diff(
        constraint=spec.name,
        before=str(before.lock.origin),
        after=str(after.lock.origin),
        same_code=before.code == after.code,
        english=tuple(_rewordings(old, new)),
        fields=tuple(_field_changes(old, new)),
        comparisons=tuple(comparisons),
    )


def _verifier(winner: lock.Winner, root: Root) -> RuleVerifier:
    return RuleVerifier(Program.of(winner).code_only(), root=root)


def _loaded(winner: lock.Winner, called: str) -> Sandbox:
    try:
        return Sandbox(winner.code)
    except Unavailable as error:
        raise VerifierError(str(error)) from None
    except Refused as error:
        raise VerifierError(f"The {called} verifier, in {winner.folder}, {error}") from None


def _rewordings(old: Spec, new: Spec) -> Iterator[Rewording]:
    before, after = (wording(spec, spec.texts, steps=False) for spec in (old, new))
    seen = set()  # a paragraph is listed both as itself and as its function's rule
    for part in sorted(after | before, key=lambda part: " " not in part):
        if (texts := (before.get(part, ""), after.get(part, ""))) not in seen and texts[0] != texts[1]:
            seen.add(texts)
            yield Rewording(part=part, before=texts[0], after=texts[1])


def _field_changes(old: Spec, new: Spec) -> Iterator[FieldChange]:
    before, after = _fields(old), _fields(new)
    names = renamed(old.entry_rule, new.entry_rule) if new.kind == "plain" else {}
    for name in before:
        if before[name] != (now := after.pop(names.get(name, name), None)):
            yield FieldChange(before=before[name], after=now)
    yield from (FieldChange(before=None, after=added) for added in after.values())


def _fields(spec: Spec) -> dict[str, str]:
    if spec.kind == "plain":
        kinds = dict(spec.entry_rule.parameters)
        for record in records_in(*kinds.values()):
            kinds |= {f"{type_name(record)}.{key}": kind for key, kind in (fields_of(record) or {}).items()}
        return {name: f"{name}: {type_name(kind)}" for name, kind in kinds.items()}
    found = {f"fact.{name}": field for name, field in spec.fact.items()} | ({"query": spec.query} if spec.query else {})
    return {name: f"{name}: {_field_type(field)}" for name, field in found.items()}


def _field_type(field: Any) -> str:
    inner = {name: _field_type(part) for name, part in getattr(field, "fields", {}).items()}
    inner = inner or {name: type_name(kind) for name, kind in field.parts.items()}
    return "{" + ", ".join(f"{name}: {kind}" for name, kind in inner.items()) + "}" if inner else type_name(field.kind)


def _of_records(pair: VerifierPair, spec: Spec, given: Comparison | None) -> list[Comparison]:
    own, inputs = spec.entry_rule, Inputs(spec)
    comparisons = [pair.on_labels(own), *([given] if given else [])]
    starts = [
        *(difference.args for comparison in comparisons for difference in comparison.differences[:SHOWN]),
        *map(own.reader.as_record, records_of(own) or inputs.stand_ins(own)),
    ]
    allows = partial(inputs.allows, own.name) if own.parameters.keys() == pair.rule.parameters.keys() else bool
    return [*comparisons, pair.on_generated(starts, allows)]


def _of_cases(source: Source, path: Path, before: lock.Winner, after: lock.Winner, root: Root) -> Comparison:
    tally = DiffTally(source)
    with _answering(before, root) as old, _answering(after, root) as new:
        for record in read_records(path):
            where = f"{path}:{record.line}"
            if record.problem:
                tally.add(f"{where}: {record.problem}")
                continue
            first, second = (_answer(verifiers.verify(record.data)) for verifiers in (old, new))
            if first.error and second.error:
                tally.add(f"{where}: {second.error}")
                continue
            args = {key: record.data[key] for key in ("id", "question", "query") if key in record.data}
            tally.add(
                Difference(args=args, before=first, after=second, summary=where, expected=record.data.get("answers"))
            )
    return tally.comparison()


@contextlib.contextmanager
def _answering(winner: lock.Winner, root: Root) -> Iterator[Verifiers]:
    """The user's verifiers, with this winner for its constraint. Away from the specs, none of them is stale."""
    with tempfile.TemporaryDirectory() as scratch:
        generated = Path(scratch, "generated")
        if (own := Path(root or "", "generated")).is_dir():
            shutil.copytree(own, generated, ignore=shutil.ignore_patterns(lock.TRANSCRIPT, ".*"))
        shutil.copytree(winner.folder, generated / winner.lock.constraint, dirs_exist_ok=True)
        with Verifiers(constraint=winner.lock.constraint, root=scratch) as verifiers:
            yield verifiers


def _answer(result: Result) -> Outcome:
    if result.error:
        return Outcome(error=result.error)
    return Outcome(answer={"status": result.status, "answers": as_json(result.answers)})


def _outcome(result: Any) -> Outcome:
    return Outcome(error=f"the code {result.reason}") if isinstance(result, Failed) else answered(result)


def _of_entry_points(spec: Spec, old: Sandbox, new: Sandbox) -> Comparison:
    """On the inputs that validation draws, the smallest first."""
    tally, suite = DiffTally("generated"), Suite(spec, draws=_DRAWS)
    for function in spec.entry_points:
        calls = [trial.arguments for trial in suite.trials(function)]
        for call, first, second in zip(calls, old.map(function, calls), new.map(function, calls), strict=True):
            args = dict(zip(spec.parameters(function), map(as_json, call), strict=True))
            tally.add(Difference(args=args, before=_outcome(first), after=_outcome(second), summary=function))
    found = tally.comparison()
    varied = mixed(found.differences, lambda each: (each.summary, bool(each.before.answer), bool(each.after.answer)))
    return found.model_copy(update={"differences": tuple(varied[:SHOWN])})
