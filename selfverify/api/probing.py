"""Try to fool a checker, and have a mended verifier written from what was found."""

import difflib
import json
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from selfverify._internal.base import Root, file_errors
from selfverify._internal.replacing import replacing
from selfverify.errors import InputError
from selfverify.records.columns import FieldSources
from selfverify.records.values import as_json
from selfverify.report import probe_page
from selfverify.report.page_file import given_file, write_page
from selfverify.review.probe import targets
from selfverify.review.probe.examining import examine
from selfverify.review.probe.findings import ChangedVerdict, Mended, ProbeResult
from selfverify.review.probe.process import CALL_SECONDS
from selfverify.review.probe.trials import LABEL, Record, Trials
from selfverify.specs import is_own, load_spec
from selfverify.specs.drafting import new_spec, rule_text
from selfverify.specs.labelling import add_example
from selfverify.specs.model import Example

if TYPE_CHECKING:
    from selfverify.llm import Model


@file_errors()
def probe(
    target: str,
    on: str | Path,
    *,
    rule: str | Path | None = None,
    model: "Model | None" = None,
    reply: str | None = None,
    columns: Mapping[str, str] | None = None,
    values: Mapping[str, Any] | None = None,
    pass_at: float | None = None,
    call_timeout: float = CALL_SECONDS,
    confined: bool = True,
    save: str | Path | None = None,
    mend: str | None = None,
    report: str | Path | None = None,
    seed: int = 0,
    root: Root = None,
    progress: Callable[[str], None] = lambda message: None,
) -> ProbeResult:
    """Find replies that fool `target`: a verifier's name, "FILE.py:FUNCTION" or "MODULE:FUNCTION".

    `on` is a file of records, and `rule` says what the checker should do, as text or in a file. `reply` names the
    parameter or column of the reply, and `columns` and `values` fill the checker's other parameters.
    `save` gets the records and the findings as a new file of labelled records. With `mend`, the model writes a verifier
    of that name from those. `report` gets an HTML page.
    """
    page = given_file(report) if report else None
    text = rule_text(rule) if rule is not None else ""
    is_ours = ":" not in target
    _check_request(target, text, model, save, mend, root)
    rows, sources = targets.read(Path(on)), FieldSources(columns or {}, values or {})
    with (
        targets.own_verifier(target, rows, sources, pass_at, root)
        if is_ours
        else targets.users_checker(
            target, rows, sources, reply=reply, rule=text, seconds=call_timeout, confined=confined
        )
    ) as opened:
        if opened.reply_field is None and model is None:
            raise InputError(f"{target} takes no reply, so only a model can probe it. Name one, or give --reply FIELD.")
        result = examine(
            opened.target,
            opened.records,
            reply_field=opened.reply_field,
            rule=text or opened.rule,
            model=model,
            pass_at=None if is_ours else pass_at,
            seed=seed,
            progress=progress,
        )
        result = result.model_copy(update={"notes": (*opened.notes, *result.notes)})
        if not result.records and not result.findings:
            raise InputError(f"No reply that was tried passes {target}. Add a record with a reply that does.")
        if save:
            _write(Path(save), _labelled_records(opened, result))
        if mend and model and result.findings:
            progress(f'Writing "{mend}" from the rule and the findings.')
            result = result.model_copy(update={"mended": _mended(mend, opened, result, model, seed, root)})
    if page:
        write_page(page, probe_page.findings(result))
    return result


def _check_request(
    target: str, rule: str, model: "Model | None", save: str | Path | None, mend: str | None, root: Root
) -> None:
    """Before any work is done."""
    if target.endswith(".py"):
        raise InputError(f"Name the function too: {target}:FUNCTION.")
    if save and Path(save).exists():
        raise InputError(f"{save} exists, and would be replaced. Choose another file.")
    if model:
        from selfverify.llm import profile_of

        if profile_of(model).needs_steps:
            raise InputError(f"{model.name} is too small to judge findings. Name a capable model, or none.")
    if mend and not model:
        raise InputError("--mend needs a model: give --model, --base-url or --model-command.")
    if mend and ":" in target and not rule:
        raise InputError("--mend needs the rule in English: --rule TEXT.")
    if (
        mend
        and mend != target
        and is_own(mend, root)
        and (load_spec(mend, root=root).paragraph or "").split() != rule.split()
    ):
        raise InputError(f'"{mend}" is another rule already. Give --mend a new name.')


def _own_records(opened: targets.Opened) -> list[Record]:
    field = opened.reply_field
    return [record for record in opened.records if field is None or record.get(field) is not None]


def _labelled_records(opened: targets.Opened, result: ProbeResult) -> list[Record]:
    """The user's own records keep their labels, or their lack of one: the checker's verdicts are no labels."""
    made = [record | {LABEL: True} for record in result.examples]
    found = [finding.args | {LABEL: finding.expected} for finding in result.findings]
    return list({repr(sorted(record.items())): record for record in (*_own_records(opened), *made, *found)}.values())


def _write(path: Path, records: list[Record]) -> None:
    with replacing(path) as staged:
        staged.write_text("".join(json.dumps(as_json(record)) + "\n" for record in records), encoding="utf-8")


def _mended(name: str, opened: targets.Opened, result: ProbeResult, model: "Model", seed: int, root: Root) -> Mended:
    from selfverify.synthesis.loop import synthesize

    if is_own(name, root):
        spec = load_spec(name, root=root)
        rule = spec.entry_rule
        for finding in result.findings:
            arguments = rule.reader.read_one(finding.args)
            add_example(spec, Example(rule=rule.name, arguments=arguments, expected=finding.expected, where="probe"))
    else:
        with tempfile.TemporaryDirectory() as folder:
            _write(examples := Path(folder, "probe.jsonl"), _labelled_records(opened, result))
            new_spec(name, rule=result.rule, examples=examples, reply=result.reply_field, root=root)
    winner = synthesize(name, model, seed=seed, root=root)

    own = [{key: value for key, value in record.items() if key != LABEL} for record in _own_records(opened)]
    own = own or list(result.examples)
    rows = targets.Rows([*own, *(finding.args for finding in result.findings)], False, [])
    with targets.own_verifier(name, rows, FieldSources(), None, root) as mended:
        after = Trials(mended.target.run).verdicts(mended.records)
    before = Trials(opened.target.run, result.pass_at).verdicts(own)
    lines = difflib.unified_diff(
        opened.target.source.splitlines(), winner.code.splitlines(), result.target, name, lineterm=""
    )
    return Mended(
        name=name,
        path=str(winner.folder / "verifier.py"),
        findings_mended=sum(now is each.expected for now, each in zip(after[len(own) :], result.findings, strict=True)),
        records=len(own),
        changed=tuple(
            ChangedVerdict(args=as_json(record), before=old, after=new)
            for record, old, new in zip(own, before, after, strict=False)
            if old is not new
        ),
        code_diff="\n".join(lines),
    )
