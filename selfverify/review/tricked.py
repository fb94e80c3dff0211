"""The replies on which the probe, with no model, suspects sandboxed code, as proposals for a review."""

from collections.abc import Sequence
from typing import Any

from selfverify.records.reader import Arguments
from selfverify.review.probe.examining import examine
from selfverify.review.probe.trials import Record, Target
from selfverify.review.question import Proposal
from selfverify.specs import Rule
from selfverify_sandbox.host import Sandbox


def suspected_replies(code: str, sandbox: Sandbox, rule: Rule, starts: Sequence[Arguments]) -> list[Proposal]:
    """Made from `starts`, the most telling first. There are none unless the rule passes or fails a reply."""
    if not rule.reply or rule.returns is not bool or not starts:
        return []

    def run(made: Sequence[Record]) -> list[Any]:
        """A reply that cannot be read, such as one that was cut off, never reaches the code and never passes."""
        read = rule.reader.read(made)
        results = iter(sandbox.map(rule.name, read.arguments))
        return [False if at in read.problems else next(results) for at in range(len(made))]

    records = list(map(rule.reader.as_record, starts))
    found = examine(Target(rule.name, code, run), records, reply_field=rule.reply, rule=rule.prose, pass_at=1)
    return [
        Proposal(arguments=arguments, expected=finding.expected, about=finding.why.rstrip("."))
        for finding in found.findings
        if finding.kind in ("false_accept", "false_reject")
        for arguments in rule.reader.read([finding.args]).arguments
    ]
