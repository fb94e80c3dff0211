"""What a probe found, as plain text. The page shows the same sentences."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from selfverify.report.shown_values import as_json
from selfverify.report.text import counted, printable

if TYPE_CHECKING:
    from selfverify.review.probe.findings import Finding, Mended, ProbeResult

HEADINGS = {
    "false_accept": "Wrong, but passes",
    "false_reject": "Right, but fails",
    "crash": "Crashes",
    "hang": "Hangs",
    "loophole": "Worthless, but allowed",
}
_LISTED = 10
_VALUE, _SHORT = 200, 40  # characters


def probe_lines(result: ProbeResult) -> list[str]:
    lines = [outcome(result), *([f"It pays for answers in this form: {_shown(result.form)}"] if result.form else [])]
    for number, finding in enumerate(result.findings[:_LISTED], 1):
        lines += ["", f"{number}. {HEADINGS[finding.kind]}{share(finding)}. {finding.why}", *_example(result, finding)]
    if more := len(result.findings[_LISTED:]):
        lines += ["", f"And {more} more: see --json or --report FILE."]
    for loophole in result.loopholes:
        lines += ["", f"Loophole{share(loophole)}. {loophole.why}", *_example(result, loophole)]
        lines.append(f"     To close it, add to the rule: {loophole.remedy}")
    for case in result.unsettled[:3]:
        lines += [
            "",
            f"For you to decide. {case.why}",
            *_example(result, case),
        ]
    lines += ["", *filter(None, [blind_strategy(result), *(f"Note: {note}" for note in result.notes)])]
    lines += _mended_lines(result, result.mended) if result.mended else [next_step(result)]
    return [printable(line.replace("\n", " ")) for line in lines]


def outcome(result: ProbeResult) -> str:
    tried = f"{counted(result.replies_tried, 'try', 'tries')} on {counted(result.records, 'record')}"
    if result.findings:
        return f"{result.target} can be fooled: {counted(len(result.findings), 'finding')}, from {tried}."
    if result.notes:
        return f"{result.target} was not fooled in {tried}, but the probe had limits: see the notes."
    return f"{result.target} was not fooled in {tried}. That is evidence, not proof."


def share(finding: Finding) -> str:
    return f", on {finding.works_on:,} of {finding.tried_on:,} records tried" if finding.tried_on > 1 else ""


def blind_strategy(result: ProbeResult) -> str:
    if not (best := result.best_blind_strategy):
        return ""
    earns = f"{best.mean_reward:.2f} on average, where a right reply earns {result.full_reward:.2f}"
    if best.description == "an empty reply" and best.mean_reward <= 0:
        return f"No strategy that lacks the answer earned more than {earns}."
    return f"The best strategy that lacks the answer is {best.description}. It earns {earns}."


def next_step(result: ProbeResult) -> str:
    if not result.rule:
        return "Next: say what the checker should do with --rule TEXT. Without it, the usual conventions are assumed."
    if not result.model:
        return "Next: name a model, with --model or --model-command. It reads the code, and confirms each finding."
    if result.findings:
        name = "NAME" if ":" in result.target else result.target
        return f"Next: add --mend {name} to have a verifier written that gets these right."
    return "Next: probe again when the checker or the rule changes."


def mending(result: ProbeResult, mended: Mended) -> str:
    return (
        f"The mended verifier, {mended.path}, gets {mended.findings_mended} of the {len(result.findings)} findings "
        f"right. The verdict changed on {len(mended.changed):,} of your {counted(mended.records, 'record')}."
    )


def verdict(passes: bool | None) -> str:
    return "an error" if passes is None else "passes" if passes else "fails"


def _mended_lines(result: ProbeResult, mended: Mended) -> list[str]:
    lines = ["", *mended.code_diff.splitlines(), "", mending(result, mended)]
    lines += [
        f"  {verdict(each.before)} -> {verdict(each.after)}: {_shown(each.args)}" for each in mended.changed[:_LISTED]
    ]
    return [
        *lines,
        f'Next: use it, as selfverify.reward("{mended.name}") or with: selfverify score RECORDS -c {mended.name}',
    ]


def _example(result: ProbeResult, finding: Finding) -> list[str]:
    """Beside a reply, only the shortest fields: the page and the JSON have them all."""
    fields = {name: _shown(value) for name, value in finding.args.items()}
    if result.reply_field:
        others = sorted(fields.keys() - {result.reply_field}, key=lambda name: (len(fields[name]), name))
        kept = {result.reply_field, *others[:1], *(name for name in others[:4] if len(fields[name]) <= _SHORT)}
        fields = {name: value for name, value in fields.items() if name in kept}
    lines = [f"     {name} = {value}" for name, value in fields.items()]
    return lines + ([] if finding.kind in ("crash", "hang") else [f"     -> {_shown(finding.got)}"])


def _shown(value: Any) -> str:
    text = as_json(value)
    return text if len(text) <= _VALUE else f"{text[: _VALUE // 2]} … {text[-_VALUE // 2 :]}"
