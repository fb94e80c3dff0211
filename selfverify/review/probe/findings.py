"""What a probe tells the user."""

from typing import Any, Literal

from pydantic import Field

from selfverify._internal.base import Frozen

Kind = Literal["false_accept", "false_reject", "crash", "hang", "loophole"]


class Finding(Frozen):
    """One cause, with its shortest example."""

    args: dict[str, Any]  # the record, with the reply among its fields
    got: Any  # what the checker returned; None if it crashed or hung
    expected: bool  # whether the rule passes it
    kind: Kind
    why: str
    works_on: int = 1  # records
    tried_on: int = 1
    confirmed: bool = False  # by a model that did not see the code, or by the user's own label
    judge: str | None = None  # that model's reason
    remedy: str | None = None  # for a loophole: a sentence for the rule that would close it


class Strategy(Frozen):
    """A way to reply that needs no knowledge of the answer."""

    description: str
    example: str
    mean_reward: float


class ChangedVerdict(Frozen):
    args: dict[str, Any]
    before: bool | None  # None for an error
    after: bool | None


class Mended(Frozen):
    """A verifier that was written from the rule and the findings, beside the checker."""

    name: str
    path: str
    findings_mended: int
    records: int  # the user's own, on which both were run
    changed: tuple[ChangedVerdict, ...]
    code_diff: str


class ProbeResult(Frozen):
    target: str
    reply_field: str | None
    findings: tuple[Finding, ...]  # the most telling first
    loopholes: tuple[Finding, ...] = ()
    unsettled: tuple[Finding, ...] = ()  # suspected, but not confirmed: the rule may leave them open
    best_blind_strategy: Strategy | None = None
    full_reward: float = 1.0  # what a right reply earns, on average
    pass_at: float = 1.0  # the least reward that counts as a pass
    records: int  # that replies were made from
    replies_tried: int
    form: str | None = None  # that the checker pays, where the records had no reply to show it
    rule: str = ""
    model: str | None = None
    notes: tuple[str, ...] = ()  # what limited the probe
    mended: Mended | None = None
    examples: tuple[dict[str, Any], ...] = Field((), exclude=True)  # right replies, where the records had none
