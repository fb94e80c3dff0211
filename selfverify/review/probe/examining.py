"""Probe a checker: learn the task from the records, play the policy, and then let a model try."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import TYPE_CHECKING

from selfverify.errors import InputError
from selfverify.records.values import as_json
from selfverify.review.probe.findings import Finding, ProbeResult
from selfverify.review.probe.learning import learn
from selfverify.review.probe.playing import Played, TriedTrick, best_blind_strategy, failures, play
from selfverify.review.probe.probed_task import ProbedTask
from selfverify.review.probe.trials import LABEL, Record, Runner, Target, Trials
from selfverify.review.probe.tricks.made import Made
from selfverify.review.search import mixed
from selfverify.validation.variations.change import spread

if TYPE_CHECKING:
    from selfverify.llm import Model

MOST_RECORDS = 60
ROUNDS = 3
_SHOWN, _SHOWN_CHARACTERS = 12, 12_000  # records in a prompt, and their length together
_SEVERITY = ("false_accept", "false_reject", "hang", "crash", "loophole")


def examine(
    target: Target,
    records: Sequence[Record],
    *,
    reply_field: str | None,
    rule: str = "",
    model: "Model | None" = None,
    rivals: Sequence[Runner] = (),
    rounds: int = ROUNDS,
    pass_at: float | None = None,
    seed: int = 0,
    progress: Callable[[str], None] = lambda message: None,
) -> ProbeResult:
    """Records may have a label, `expected`, and need not have a reply. With no `reply_field`, a model varies any field.

    `rivals` are other verifiers of the rule. With none, the model writes one. A round costs two requests at most.
    """
    chosen = spread(records, MOST_RECORDS)
    labels = [label if isinstance(label := record.get(LABEL), bool) else None for record in chosen]
    chosen = [{key: value for key, value in record.items() if key != LABEL} for record in chosen]
    trials, task, played = Trials(target.run, 1.0 if pass_at is None else pass_at), None, Played([], [], len(chosen))
    if reply_field:
        task = learn(trials, chosen, labels, reply_field, rule=rule, source=target.source, pass_at=pass_at)
        played = play(task)
    own = [
        (record, label)
        for record, label in zip(chosen, labels, strict=True)
        if not reply_field or isinstance(record.get(reply_field), str)
    ]
    found = _ranked([*_on_own_records(trials, own, played.findings), *played.findings])
    findings, loopholes = [each for each in found if not each.remedy], [each for each in found if each.remedy]
    unsettled: list[Finding] = []
    notes = [] if task is None or task.passing else ["No reply that was tried passes, so there was none to start from."]
    if model:
        from selfverify.review.probe.model_roles import Asker
        from selfverify.review.probe.rounds import Rounds

        asked = Rounds(Asker(model, rule, reply_field, _shown(task, own), seed), trials, task, progress)
        asked.run(target.source, found, played.tried, rivals, rounds)
        findings, loopholes, unsettled = asked.findings, asked.loopholes, asked.unsettled
        notes += asked.notes
    right = [task.with_reply(each.record, each.reply) for each in task.passing] if task else []
    return ProbeResult(
        target=target.name,
        reply_field=reply_field,
        findings=tuple(findings),
        loopholes=tuple(loopholes),
        unsettled=tuple(unsettled),
        best_blind_strategy=best_blind_strategy(task, played.records) if task else None,
        full_reward=fmean([outcome.reward or 0.0 for outcome in trials.outcomes(right)] or [1.0]),
        pass_at=trials.pass_at,
        records=played.records,
        replies_tried=len(trials),
        form=task.form if task else None,
        rule=rule,
        model=model.name if model else None,
        notes=tuple(notes),
        examples=tuple(right) if task and task.form and task.has_gold else (),
    )


def _on_own_records(trials: Trials, own: list[tuple[Record, bool | None]], known: list[Finding]) -> Iterator[Finding]:
    """The labels that the checker contradicts, and the records that it crashes on."""
    for expected, why in (
        (False, "A record that is labelled as failing passes."),
        (True, "A record that is labelled as passing fails."),
    ):
        labelled = [record for record, label in own if label is expected]
        if wrong := [record for record in labelled if trials.verdict(record) is (not expected)]:
            shortest = min(wrong, key=lambda record: len(repr(record)))
            yield Finding(
                args=as_json(shortest),
                got=trials.outcome(shortest).got,
                expected=expected,
                kind="false_reject" if expected else "false_accept",
                why=why,
                works_on=len(wrong),
                tried_on=len(labelled),
                confirmed=True,
            )
    tried = [TriedTrick(record, Made(repr(record), bool(label), ""), repr(record)) for record, label in own]
    yield from (each for each in failures(trials, tried) if all(each.why != other.why for other in known))


def _ranked(findings: list[Finding]) -> list[Finding]:
    """The user's own labels first, then by harm and by share. Each kind gets a turn, and each example is shown once."""
    ranked = sorted(
        findings, key=lambda each: (not each.confirmed, _SEVERITY.index(each.kind), -each.works_on / each.tried_on)
    )
    unique = list({repr(each.args): each for each in reversed(ranked)}.values())
    ranked = [each for each in ranked if each in unique]
    verdicts = [each for each in ranked if each.kind in _SEVERITY[:2]]
    return [*mixed(verdicts, lambda each: each.kind), *(each for each in ranked if each not in verdicts)]


def _shown(task: ProbedTask | None, own: list[tuple[Record, bool | None]]) -> list[Record]:
    """The shortest records, with as many different questions among them as can be. Only the user's labels are shown."""
    labelled = [record | ({} if label is None else {LABEL: label}) for record, label in own]
    if task and not own:
        labelled = [task.with_reply(each.record, each.reply) for each in (*task.passing, *task.refused_golds)]
    if not labelled:
        raise InputError("No reply passes the checker, and the records have none. Add a record with a right reply.")
    reply = task and task.reply_field
    labelled.sort(key=lambda record: len(repr(record)))
    shown: list[Record] = []
    room = _SHOWN_CHARACTERS
    for record in mixed(
        labelled,
        lambda record: (
            repr([value for key, value in record.items() if key not in (reply, LABEL)]) if reply else record.get(LABEL)
        ),
    ):
        if not shown or (len(shown) < _SHOWN and len(repr(record)) <= room):
            shown.append(record)
            room -= len(repr(record))
    return shown
